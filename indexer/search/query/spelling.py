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
    replacements = _replacements(snapshot, [found for found, _ in typed])
    corrected, better_words = query, []
    for found, text in reversed(typed):  # from the end, so that the earlier ones keep their places
        value = _respelled(text.value, found, replacements)
        if value != text.value:
            corrected = corrected[: text.start] + value + corrected[text.start + len(text.value) :]
            better_words += words(value)
    return Correction(corrected, better_words) if better_words else None


def _replacements(snapshot: Snapshot, typed: list[Word]) -> dict[str, str | None]:
    """For each of the first few rare spellings, a likelier one if there is any."""
    counts = snapshot.frequencies("text", {part for found in typed for part in found.parts})
    replacements: dict[str, str | None] = {}
    for found in typed:
        for part, spelling in zip(found.parts, found.spellings, strict=True):
            is_suspect = counts.get(part, 0) <= _RARE and len(spelling) >= _SHORTEST and spelling.isalpha()
            if is_suspect and spelling not in replacements and len(replacements) < _MOST_CORRECTIONS:
                replacements[spelling] = _likeliest(snapshot, spelling, counts.get(part, 0))
    return replacements


def _respelled(value: str, found: Word, replacements: dict[str, str | None]) -> str:
    for spelling in found.spellings:
        better, start = replacements.get(spelling), value.lower().find(spelling)
        if better and start >= 0:
            end = start + len(spelling)
            value = value[:start] + _cased_like(value[start:end], better) + value[end:]
    return value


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
    """Finds a lost space, as in "leaderelection"."""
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
