"""Reads a fault's description, a bug report or one sentence, into the terms and runs of words that it is ranked by."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from ...parse.traces import places_in
from ...text.tokens import code_words, words

HEADLINE_WEIGHT = 10.0  # a report's first line is its title
JOINED_WEIGHT = 0.5  # the whole of an identifier, besides its parts
REPETITION_SATURATION = 12.0  # BM25's k3: a report repeats what it is about
STOCK_WEIGHT = 0.25  # of the words of a library's error, which many changes quote
CODE_RUN_LENGTH = 3
QUOTE_RUN_LENGTH = 4
INNERMOST_FRAMES = 4

_HINT = re.compile(r"<!--[^<]*?-->")  # of an issue's template

Run = tuple[str, ...]


class Description:
    def __init__(self, text: str, stock: Collection[str] = ()) -> None:
        """`stock` has the words, as they were typed, that stand only in a library's error."""
        self.text = _HINT.sub("", text).strip()
        # A log repeats its lines, which says nothing more about the fault.
        headline, *others = dict.fromkeys(self.text.split("\n"))
        self.headline_terms = {term for word in words(headline) for term in word.terms}
        counts: dict[str, float] = defaultdict(float)
        for chunk in headline.split():
            _count(counts, chunk, HEADLINE_WEIGHT * STOCK_WEIGHT if chunk in stock else HEADLINE_WEIGHT)
        _count(counts, " ".join(others), 1.0)
        self.shares = {term: _saturated(count) for term, count in counts.items()}
        self._own_text = " ".join(chunk for chunk in self.text.split() if chunk not in stock)

    @cached_property
    def code_runs(self) -> set[Run]:
        return code_runs_of(self.text)

    @cached_property
    def quote_runs(self) -> set[Run]:
        return quote_runs_of(self._own_text)

    @cached_property
    def functions(self) -> set[str]:
        """The functions of the innermost frames, if it holds a stack trace."""
        return {place.function for place in places_in(self.text)[:INNERMOST_FRAMES] if place.function}


def code_runs_of(text: str) -> set[Run]:
    """Code is copied letter for letter, so its words are not stemmed."""
    return set(runs_of(code_words(text), CODE_RUN_LENGTH))


def quote_runs_of(text: str) -> set[Run]:
    """Numbers are passed over, since a time or a process differs each time that a line is printed."""
    return set(runs_of([each for each in code_words(text.lower()) if each.isalpha()], QUOTE_RUN_LENGTH))


def runs_of(items: Sequence[str], length: int) -> Iterator[Run]:
    return zip(*(items[start:] for start in range(length)), strict=False)


def terms_of(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for word in words(text) for term in word.terms}


def _count(counts: dict[str, float], text: str, weight: float) -> None:
    for word in words(text):
        for place, term in enumerate(word.terms):
            counts[term] += weight if place < len(word.parts) else weight * JOINED_WEIGHT


def _saturated(count: float) -> float:
    return count * (REPETITION_SATURATION + 1) / (count + REPETITION_SATURATION)
