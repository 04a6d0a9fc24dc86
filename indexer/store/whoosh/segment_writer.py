"""Writes one segment from records. Run as a module, it is the worker process that does so."""

import gc
import io
import json
import os
import pickle
import sys
import threading
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import numpy as np
import zstandard

from ...batching import batches
from ...model.qualifiers import FACETS
from ...model.record import Json, Record
from ..schema.batch import Batch
from ..schema.document import NUMBER_COLUMNS, PHRASE_FIELDS, to_document
from . import manifest
from .pages import append_checksums, mapped
from .pickles import TightPickler
from .postings import to_dictionary, write_private, write_public
from .segment import EXTENT, WHOOSH_FIELDS, Segment, to_record
from .term_list import write_term_list

_BLOCK_BYTES = 32_000  # a larger one packs better, but each hit unpacks a whole block
_LENGTH_OF_BYTE = np.round((1.033 ** np.arange(256) - 1) * 27)  # Whoosh stores a field's length in one byte


def write_segment(folder: Path, packed: Iterable[bytes]) -> Json:
    """Takes the records as they are stored, and returns the segment's entry for the manifest."""
    name = f"MAIN_{manifest.new_name()}"
    batch = Batch()
    directory = {}
    path = folder / f"{name}.seg"
    columns = {column: array("q") for column in (*NUMBER_COLUMNS, "record_places", "block_starts")}
    columns |= {f"{facet}_facet": array("H") for facet in FACETS}
    codes = {facet: defaultdict[tuple[str, ...], int](count().__next__) for facet in FACETS}
    shown = []
    with path.open("xb") as file:

        @contextmanager
        def part(extension: str) -> Iterator[None]:
            start = file.tell()
            yield
            directory[name + extension] = {"offset": start, "length": file.tell() - start, "modified": 0}

        file.write(bytes(EXTENT.size))  # for the directory's position and length
        with part(".records"):
            stored = _stored(file, packed, columns["record_places"], columns["block_starts"])
            for some in batches(stored, len):
                records = list(map(to_record, some))
                documents = list(map(to_document, records))
                batch.add(documents)
                for column in NUMBER_COLUMNS:
                    columns[column].extend([document.numbers[column] for document in documents])
                for facet, own in codes.items():
                    columns[f"{facet}_facet"].extend([own[document.facets[facet]] for document in documents])
                shown += _stored_fields(records)
        with part("._stored.col"):
            file.writelines(_column_of_bytes(shown))
            shown.clear()
        parts = {f".{column}": numbers.tobytes() for column, numbers in columns.items()}
        parts[".facets"] = json.dumps({facet: list(codes[facet]) for facet in codes}).encode()
        lengths = _invert(batch, parts)
        for extension, data in parts.items():
            with part(extension):
                file.write(data)
        # Whoosh expects its options behind the directory.
        extent = EXTENT.pack(file.tell(), file.write(pickle.dumps(directory, 2) + pickle.dumps({}, 2)))
        file.seek(0)
        file.write(extent)
    pages = append_checksums(path)
    manifest.sync(path)
    written = mapped(path)
    segment = Segment(name, batch.size, lambda start, end: written[start:end])
    return {
        "name": name,
        "count": segment.count,
        "size": len(written),
        "checksum": manifest.checksum(path),
        "stored_checksum": segment.stored_checksum,
        "pages": pages,
        "lengths": lengths,
        "deleted": [],
    }


def _stored_fields(records: Iterable[Record]) -> list[bytes]:
    """Those of a hit, which only stock Whoosh reads."""
    tight = TightPickler().dumps
    return [_as_zlib(tight({"title": record.title, "hash": record.hash or record.upstream})) for record in records]


def _as_zlib(data: bytes) -> bytes:
    """Whoosh expects zlib's format, but a title is too short to gain by it."""
    compressor = zlib.compressobj(0, wbits=9, memLevel=1)
    return compressor.compress(data) + compressor.flush()


def _column_of_bytes(values: list[bytes]) -> list[bytes]:
    """As Whoosh's `VarBytesColumn` reads them: the values, their lengths, and the type code of those."""
    return [*values, np.array(list(map(len, values)), ">u4").tobytes(), b"I"]


def _invert(batch: Batch, parts: dict[str, bytes]) -> dict[str, int]:
    """Adds the terms and postings to `parts`. Returns each text field's total length."""
    terms = io.BytesIO()
    private = io.BytesIO()
    public = io.BytesIO()
    entries = {}
    lengths = {}
    for postings in batch.postings():
        if (field := postings.field) in WHOOSH_FIELDS:
            entries[field] = list(write_public(public, postings))
        else:
            parts[f".{field}_heads"] = write_term_list(terms, write_private(private, postings))
        if field in PHRASE_FIELDS:  # only stock Whoosh ranks by these
            counts = np.bincount(postings.records, minlength=batch.size)
            parts[f"._{field}_len.col"] = _LENGTH_OF_BYTE[:-1].searchsorted(counts).astype(np.uint8).tobytes()
            lengths[field] = len(postings.records)
        del postings  # or it would stay while the next field's are made
    dictionary = to_dictionary([entry for field in WHOOSH_FIELDS for entry in entries.pop(field)])
    parts |= {".terms": terms.getvalue(), ".private": private.getvalue(), ".pst": public.getvalue(), ".trm": dictionary}
    return lengths


def _stored(file: IO[bytes], packed: Iterable[bytes], places: "array[int]", starts: "array[int]") -> Iterator[bytes]:
    """Passes them on, and writes them in compressed blocks, as `Segment.packed` reads them."""
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)  # the default saves 3%, for 40% more time
    block = bytearray()
    starts.append(0)
    for data in packed:
        if len(block) >= _BLOCK_BYTES:
            starts.append(starts[-1] + file.write(compressor.compress(block)))
            block.clear()
        places.append(len(starts) - 1 << 48 | len(block) << 28 | len(block) + len(data))
        block += data
        yield data
    starts.append(starts[-1] + file.write(compressor.compress(block)))


def _work() -> None:
    gc.disable()  # nothing here makes cycles, and collecting would cost a third of the time
    sizes: SimpleQueue[int] = SimpleQueue()

    def listen() -> None:
        while said := os.read(0, 8):
            sizes.put(int.from_bytes(said))
        os._exit(1)  # the parent is gone

    def records() -> Iterator[bytes]:
        """The parent appends chunks to a file, and tells the size of each. A size of 0 ends them."""
        start = 0
        while size := sizes.get():
            yield from pickle.loads(os.pread(int(sys.argv[2]), size, start))
            start += size

    threading.Thread(target=listen, daemon=True).start()
    try:
        result: Json | OSError = write_segment(Path(sys.argv[1]), records())
    except OSError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # freeing millions of objects one by one takes seconds


if __name__ == "__main__":
    _work()
