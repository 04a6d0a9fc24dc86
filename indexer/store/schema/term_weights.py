"""How much each term is about a record: the term-frequency half of BM25F, worked out when the record is written."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .document import HIGHEST_WEIGHT
from .rows import Column, Rows, differs, in_order


class _Text(NamedTuple):
    weight: float
    normalisation: float
    # A constant, so that a score never depends on which segment or engine holds the record.
    typical_length: int


OWN_TEXTS = {
    "title": _Text(3.0, 0.75, 8),
    "note": _Text(2.0, 0.5, 20),
    "body": _Text(0.4, 0.75, 40),
    "branch": _Text(1.5, 0.3, 3),
}
TEXTS = {**OWN_TEXTS, "commits": _Text(0.7, 0.75, 12), "paths": _Text(0.5, 0.5, 12)}
_SATURATION = 1.5
_FLOOR = 32  # what a term is worth just for being there, so that a long body is not lost (as in BM25+)


def term_weights(found: Iterable[Rows], lengths: Sequence[Column]) -> Iterator[tuple[str, Column, Column, Column]]:
    """Takes the terms and the lengths of each of `TEXTS`. Gives a field's terms, records and weights.

    `text` has a record's own terms; `context` has those that only its commits' titles and its paths hold.
    """
    shares = np.array(
        [
            text.weight / (1 - text.normalisation + text.normalisation * length / text.typical_length)
            for text, length in zip(TEXTS.values(), lengths, strict=True)
        ]
    )
    terms, records, texts = in_order(
        (rows.items, rows.records, np.full_like(rows.items, n)) for n, rows in enumerate(found)
    )
    is_first = differs(terms, records)
    weights = _scaled(np.bincount(np.cumsum(is_first), shares[texts, records])[1:])
    terms = terms[is_first]
    records = records[is_first]
    is_own = texts[is_first] < len(OWN_TEXTS)
    del texts, is_first  # the caller writes each field while this waits
    for field, wanted in (("text", is_own), ("context", ~is_own)):
        yield field, terms[wanted], records[wanted], weights[wanted]


def _scaled(frequencies: NDArray[Any]) -> Column:
    return np.array((HIGHEST_WEIGHT - _FLOOR) * frequencies / (frequencies + _SATURATION), np.int32) + _FLOOR
