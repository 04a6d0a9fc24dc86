"""What a compiled writer of postings would save in a build of messages. The repository is not changed.

The same build runs with our segments, with tantivy in their place, and with the records thrown away. Tantivy gets the
same texts, keywords, numbers and stored records, but splits words in its simpler way, so its time is a lower bound.
"""

import argparse
import pickle
import statistics
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import tantivy
from measure import ENVIRONMENT, print_table, processor_seconds, seconds

from indexer import Index
from indexer.model.record import Record
from indexer.store.schema.document import KEYWORD_FIELDS, NUMBER_COLUMNS, to_document
from indexer.store.schema.term_weights import TEXTS
from indexer.store.whoosh.writer import WhooshWriter

_WRITERS = ("ours", "tantivy", "none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="the writers take turns, and the median counts")
    parser.add_argument("--only", choices=_WRITERS, help="build once with this writer, and print nothing")
    arguments = parser.parse_args()
    if arguments.only:
        build(arguments.repository, arguments.only)
        return
    rounds = [[timed(arguments.repository, writer) for writer in _WRITERS] for _ in range(arguments.rounds)]
    rows = []
    for writer, own in zip(_WRITERS, zip(*rounds, strict=True), strict=True):
        rows.append([writer, *(f"{statistics.median(times):.1f}" for times in zip(*own, strict=True))])
    print_table(["writer", "build (s)", "its CPU time (s)"], rows)


def timed(repository: Path, writer: str) -> tuple[float, float]:
    before = processor_seconds()
    command = [sys.executable, __file__, repository, "--only", writer]
    took = seconds(partial(subprocess.run, command, env=ENVIRONMENT, check=True))
    return took, processor_seconds() - before


def build(repository: Path, writer: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        take = partial(write_with_tantivy, scratch) if writer == "tantivy" else partial(deque, maxlen=0)
        replaced = patch.object(WhooshWriter, "put", lambda _, records, *others: take(records))
        with nullcontext() if writer == "ours" else replaced:
            Index(Path(scratch, "index")).add(repository, diffs=False)


def write_with_tantivy(folder: str, records: Iterable[Record]) -> None:
    schema = tantivy.SchemaBuilder().add_bytes_field("record", stored=True)
    for name in (*TEXTS, "author"):
        schema.add_text_field(name, tokenizer_name="en_stem")
    for name in KEYWORD_FIELDS:
        schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in NUMBER_COLUMNS:
        schema.add_integer_field(f"{name}_number", fast=True)
    writer = tantivy.Index(schema.build(), path=folder).writer()
    for record in records:
        document = to_document(record)
        fields = {name: text for name, text in document.texts.items() if text}
        fields |= {name: list(terms) for name, terms in document.keywords.items() if terms}
        fields |= {f"{name}_number": number for name, number in document.numbers.items()}
        fields |= {"author": " ".join(document.author_terms), "path": list(document.paths)}
        writer.add_document(tantivy.Document(record=pickle.dumps(record.to_values(), 4), **fields))
    writer.commit()
    writer.wait_merging_threads()


if __name__ == "__main__":
    main()
