"""How much each term is about a record: the term-frequency half of BM25F, worked out when the record is written."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ..model.record import Record
from ..text.tokens import Word, words

HIGHEST_WEIGHT = 255


class _Field(NamedTuple):
    weight: float
    normalisation: float
    # A constant, so that a score never depends on which segment or engine holds the record.
    typical_length: int


_FIELDS = {
    "title": _Field(3.0, 0.75, 8),
    "note": _Field(2.0, 0.5, 20),
    "body": _Field(0.4, 0.75, 40),
    "branch": _Field(1.5, 0.3, 3),
    "commits": _Field(0.7, 0.75, 12),
    "paths": _Field(0.5, 0.5, 12),
}
_SATURATION = 1.5
_FLOOR = 32  # what a term is worth just for being there, so that a long body is not lost (as in BM25+)
_MOST_PATHS = 40  # a change to more files is about none of them


def term_weights(record: Record, texts: Mapping[str, list[Word]]) -> dict[str, dict[str, int]]:
    """`text` has the record's own terms; `context` has those that only its commits' titles and its paths hold."""
    frequencies: dict[str, float] = {}
    for field, found in texts.items():
        if found:
            _add(frequencies, _FIELDS[field], found)
    own = len(frequencies)
    if record.commit_titles:
        _add(frequencies, _FIELDS["commits"], words(" ".join(record.commit_titles)))
    if len(record.entry.paths) <= _MOST_PATHS:
        _add(frequencies, _FIELDS["paths"], _path_words(tuple(record.entry.paths)))
    scaled = zip(frequencies, map(_scaled, frequencies.values()), strict=True)
    return {"text": dict(islice(scaled, own)), "context": dict(scaled)}


@lru_cache(maxsize=1 << 14)  # most terms stand once, in a field of a common length
def _scaled(frequency: float) -> int:
    return _FLOOR + int((HIGHEST_WEIGHT - _FLOOR) * frequency / (frequency + _SATURATION))


@lru_cache(maxsize=64)  # a merge and its commits come together, and mostly change the same files
def _path_words(paths: tuple[str, ...]) -> list[Word]:
    steps = "/".join([path.rpartition(".")[0] or path for path in paths]).split("/")
    return words(" ".join(dict.fromkeys(steps)))


def _add(frequencies: dict[str, float], field: _Field, found: Sequence[Word]) -> None:
    terms: list[str] = []
    length = 0
    for word in found:
        terms += word.terms
        length += len(word.parts)
    share = field.weight / (1 - field.normalisation + field.normalisation * length / field.typical_length)
    for term in terms:
        frequencies[term] = frequencies[term] + share if term in frequencies else share
