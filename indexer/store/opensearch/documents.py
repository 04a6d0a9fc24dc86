"""Records as the documents that a cluster is sent."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from ...batching import batches
from ...model.record import Json, Record
from ..schema.batch import Batch, Postings
from ..schema.document import PHRASE_FIELDS, WEIGHT_FIELDS, Document, to_document
from ..schema.rows import differs, in_order
from .mapping import STORED, TERM_FIELDS, facet_field, number_field

_BATCH = 4000
_BATCH_CHARACTERS = 8 << 20


def to_documents(records: Iterable[Record]) -> Iterator[tuple[str, Json]]:
    """Yields the id and the document of each record."""
    stored = ((record, json.dumps(record.to_stored(), separators=(",", ":"))) for record in records)
    for some in batches(stored, lambda pair: len(pair[1]), _BATCH, _BATCH_CHARACTERS):
        documents = [to_document(record) for record, _ in some]
        sent = [{STORED: text, **_columns(document)} for (_, text), document in zip(some, documents, strict=True)]
        batch = Batch()
        batch.add(documents)
        for postings in batch.postings():
            for number, value in _by_record(postings):
                sent[number].setdefault(TERM_FIELDS[postings.field], []).extend(value)
        yield from zip((record.id for record, _ in some), sent, strict=True)


def _columns(document: Document) -> Json:
    numbers = {number_field(name): number for name, number in document.numbers.items()}
    return numbers | {facet_field(name): values for name, values in document.facets.items() if values}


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
