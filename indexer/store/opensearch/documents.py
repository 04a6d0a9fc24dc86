"""Records as the documents that a cluster is sent."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import numpy as np

from ...model.record import Json, Record
from ..schema.batch import Batch, Postings
from ..schema.document import PHRASE_FIELDS, WEIGHT_FIELDS, to_document
from ..schema.rows import differs, in_order
from .mapping import STORED, TERM_FIELDS, facet_field, number_field

_BATCH = 4000
_BATCH_CHARACTERS = 8 << 20


def to_documents(records: Iterable[Record]) -> Iterator[tuple[str, Json]]:
    """Yields the id and the document of each record."""
    remaining = iter(records)
    while True:
        batch = Batch()
        documents = list[tuple[str, Json]]()
        size = 0
        for record in islice(remaining, _BATCH):
            batch.add(document := to_document(record))
            fields: Json = {STORED: json.dumps(record.to_stored(), separators=(",", ":"))}
            fields |= {number_field(name): number for name, number in document.numbers.items()}
            fields |= {facet_field(name): values for name, values in document.facets.items() if values}
            documents.append((record.id, fields))
            if (size := size + len(fields[STORED])) > _BATCH_CHARACTERS:
                break
        if not documents:
            return
        for postings in batch.postings():
            for number, value in _by_record(postings):
                documents[number][1].setdefault(TERM_FIELDS[postings.field], []).extend(value)
        yield from documents


def _by_record(postings: Postings) -> Iterator[tuple[int, list[str]]]:
    """A record's keywords, its weighted terms as one text, or one of its passages."""
    numbers = np.repeat(np.arange(len(postings.terms), dtype=np.int32), np.diff(postings.starts))
    values = np.zeros_like(numbers) if postings.values is None else postings.values
    records, values, numbers = in_order([(postings.records, values, numbers)])
    terms = list(map(postings.terms.__getitem__, numbers.tolist()))
    is_first = differs(records)
    if postings.field in PHRASE_FIELDS:
        is_first[1:] |= np.diff(values) > 1
    elif postings.field in WEIGHT_FIELDS:
        terms = [f"{term}|{weight}" for term, weight in zip(terms, values.tolist(), strict=True)]
    spans = pairwise([*np.flatnonzero(is_first).tolist(), len(terms)])
    for record, (start, end) in zip(records[is_first].tolist(), spans, strict=True):
        yield record, terms[start:end] if postings.values is None else [" ".join(terms[start:end])]
