"""Finds the query's words in a text and cuts the best passage. Marks are spans, never markup."""

import re
import string
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ..conventions.patterns import lazy_pattern
from .tokens import fold_accents, word

WIDTH = 220
_LEAD_IN = 40
_SPACED_LOWER_CASE = str.maketrans(f"{string.ascii_uppercase}\n\t", f"{string.ascii_lowercase}  ")  # keeps offsets
_NOT_ASCII = re.compile("[^\0-\x7f]+")
_BRIDGE = re.compile(r"[ ._/-]?")
_LINK = lazy_pattern(r"!?\[([^][]{0,200})\]\((https?://[^)\s]{1,500})\)")

Span = tuple[int, int]


class Snippet(NamedTuple):
    text: str
    marks: list[Span]
    weight: float  # of the distinct terms in it


class Highlighter:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights
        # Tokenising is slow, so only words with a piece of a term are tokenised. Stemming may change the last letter,
        # and the punctuation of a joined word may break either piece.
        stems = (term[:-1] if len(term) > 3 else term for term in weights)
        self._pieces = {piece for stem in stems for piece in (stem[:4], stem[-4:])}
        # A page's texts repeat, and so do their words.
        self._found = lru_cache(maxsize=None)(self._find)
        self._found_in_word = lru_cache(maxsize=None)(self._find_in_word)

    def marks(self, text: str) -> list[Span]:
        return _merged(text, self._found(text))

    def weight(self, text: str) -> float:
        """The sum for the distinct terms that the text has."""
        return sum(self._weights[term] for term in {term for _, _, term in self._find(text)})

    def snippet(self, text: str) -> Snippet:
        text = " ".join(text.split())
        if "](" in text:  # a link's address shows only if that is what matched
            text = _LINK.sub(lambda link: f"{link[1]} {link[2]}" if self._found(link[2]) else link[1], text)
        found = self._found(text)
        first, weight = self._best_window(found) if found else (0, 0.0)
        start = _passage_start(text, *found[first][:2]) if found else 0
        end = _passage_end(text, start)
        opening, closing = "…" if start else "", "…" if end < len(text) else ""
        shift = len(opening) - start
        inside = [mark for mark in found if start <= mark[0] < end]
        marks = [(low + shift, min(high, end) + shift) for low, high in _merged(text, inside)]
        return Snippet(opening + text[start:end] + closing, marks, weight)

    def _find(self, text: str) -> list[tuple[int, int, str]]:
        """Where each wanted term stands."""
        found: list[tuple[int, int, str]] = []
        lowered, end = text.translate(_SPACED_LOWER_CASE), 0
        for place in self._candidates(lowered):
            if place >= end:
                start = lowered.rfind(" ", 0, place) + 1
                end = lowered.find(" ", place) % (len(text) + 1)
                found += [(start + low, start + high, term) for low, high, term in self._found_in_word(text[start:end])]
        return found

    def _candidates(self, lowered: str) -> list[int]:
        places = [] if lowered.isascii() or not self._pieces else [at.start() for at in _NOT_ASCII.finditer(lowered)]
        for piece in self._pieces:
            place = lowered.find(piece)
            while place >= 0:
                places.append(place)
                place = lowered.find(piece, place + 1)
        return sorted(places)

    def _find_in_word(self, chunk: str) -> list[tuple[int, int, str]]:
        terms, wanted = word(chunk), self._weights.keys()
        if wanted.isdisjoint(terms.terms):
            return []
        folded = fold_accents(chunk).casefold()
        if len(folded) == len(chunk):
            for stems, spellings in ((terms.parts, terms.spellings), (terms.runs, terms.run_spellings)):
                found, position = [], 0
                for term, spelling in zip(stems, spellings, strict=True):
                    position = folded.find(spelling, position) + len(spelling)
                    if term in wanted:
                        found.append((position - len(spelling), position, term))
                if found:
                    return found
        term = next(term for term in terms.terms if term in wanted)
        return [(0, len(chunk), term)]

    def _best_window(self, found: list[tuple[int, int, str]]) -> tuple[int, float]:
        """The mark that starts the window with the weightiest distinct terms, and their weight."""
        best, best_weight, best_end, weight, last = 0, 0.0, 1, 0.0, 0
        counts = dict.fromkeys(self._weights, 0)
        for first, (start, _, leaving) in enumerate(found):
            while last < len(found) and (last == first or found[last][1] <= start + WIDTH - _LEAD_IN):
                entering = found[last][2]
                weight += 0 if counts[entering] else self._weights[entering]
                counts[entering] += 1
                last += 1
            if weight > best_weight + 1e-9:
                best, best_weight, best_end = first, weight, last
            counts[leaving] -= 1
            weight -= 0 if counts[leaving] else self._weights[leaving]
        # A term that comes again within the window is no reason to start so early.
        window = [term for _, _, term in found[best:best_end]]
        return best + next(place for place, term in enumerate(window) if term not in window[place + 1 :]), best_weight


def _passage_start(text: str, mark_start: int, mark_end: int) -> int:
    """A passage starts with a word a little before its first mark, unless that mark is near the text's start."""
    start = min(mark_start - _LEAD_IN, len(text) - WIDTH + _LEAD_IN)
    if mark_end <= WIDTH // 2 or start <= 0:
        return 0
    space = text.find(" ", start, mark_start)
    return space + 1 if space >= 0 else start


def _passage_end(text: str, start: int) -> int:
    end = start + WIDTH
    space = text.rfind(" ", end - 30, end) if end < len(text) else -1
    return space if space >= 0 else end


def _merged(text: str, found: list[tuple[int, int, str]]) -> list[Span]:
    spans: list[Span] = []
    for start, end, _ in found:
        if spans and _BRIDGE.fullmatch(text, spans[-1][1], start):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans
