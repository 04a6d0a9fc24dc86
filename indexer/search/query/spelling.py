"""Corrects misspelt words from the index's own vocabulary."""

import difflib
import string
from typing import NamedTuple

from ...store.protocol import Snapshot
from ...text.tokens import Word, words
from .plan import Plan

_SHORTEST, _LONGEST_LABEL = 4, 40
_MOST_CORRECTIONS = 4
# Histories hold typos too, so a word that is this rare may still be one, if a neighbour is this much commoner.
_RARE, _COMMONER = 3, 25
_TWO_EDITS_FROM = 7
_MOST_COMPARED = 3000


class Correction(NamedTuple):
    query: str
    words: list[Word]


def correct(snapshot: Snapshot, query: str, plan: Plan) -> Correction | None:
    typed = [(wanted.word, wanted.text) for wanted in plan.wanted if wanted.text]
    counts = snapshot.frequencies("text", {part for found, _ in typed for part in found.parts})
    replacements: dict[str, str | None] = {}
    for found, _ in typed:
        for part, spelling in zip(found.parts, found.spellings, strict=True):
            suspect = counts.get(part, 0) <= _RARE and len(spelling) >= _SHORTEST and spelling.isalpha()
            if suspect and spelling not in replacements and len(replacements) < _MOST_CORRECTIONS:
                replacements[spelling] = _likeliest(snapshot, spelling, counts.get(part, 0))
    corrected, better_words = query, []
    for found, text in reversed(typed):
        value = text.value
        for spelling in found.spellings:
            if (better := replacements.get(spelling)) and (at := value.lower().find(spelling)) >= 0:
                value = value[:at] + _cased_like(value[at : at + len(spelling)], better) + value[at + len(spelling) :]
        if value != text.value:
            corrected = corrected[: text.start] + value + corrected[text.start + len(text.value) :]
            better_words += words(value)
    return Correction(corrected, better_words) if better_words else None


def correct_label(snapshot: Snapshot, query: str, plan: Plan) -> str | None:
    for text in plan.labels:
        known, typed = snapshot.vocabulary(text.qualifier or "", "", _MOST_COMPARED), text.value.lower()
        slips = _one_edit_away(typed[:_LONGEST_LABEL]).intersection(known)
        if typed not in known and (close := difflib.get_close_matches(typed, known, 1, 0.75) or sorted(slips)):
            return query[: text.start] + close[0] + query[text.start + len(text.value) :]
    return None


def _likeliest(snapshot: Snapshot, spelling: str, own_count: int) -> str | None:
    # Only a common word can replace one that exists, so a search for a rare word need not ask all of a large index.
    counts = snapshot.frequencies("word", _one_edit_away(spelling), rough=own_count > 0)
    if not counts and not own_count:
        counts = _two_words(snapshot, spelling)
    if not counts and not own_count and len(spelling) >= _TWO_EDITS_FROM:
        known = snapshot.vocabulary("word", spelling[:3], _MOST_COMPARED)
        counts = {close: known[close] for close in difflib.get_close_matches(spelling, known, 3, 0.8)}
    best = max(sorted(counts), key=counts.__getitem__, default=None)
    return best if best and counts[best] > own_count * _COMMONER else None


def _two_words(snapshot: Snapshot, spelling: str) -> dict[str, int]:
    """A lost space: "leaderelection"."""
    splits = [(spelling[:at], spelling[at:]) for at in range(3, len(spelling) - 2)]
    known = snapshot.frequencies("word", {half for split in splits for half in split}) if splits else {}
    return {f"{one} {two}": min(known[one], known[two]) for one, two in splits if one in known and two in known}


def _one_edit_away(spelling: str) -> set[str]:
    letters = {*string.ascii_lowercase, *spelling}
    edits = set()
    for at in range(len(spelling) + 1):
        before, after = spelling[:at], spelling[at:]
        edits |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
        edits |= {before + letter + rest for letter in letters for rest in (after, after[1:])}
    return edits - {spelling}


def _cased_like(model: str, spelling: str) -> str:
    return spelling.upper() if model.isupper() else spelling.capitalize() if model[0].isupper() else spelling
