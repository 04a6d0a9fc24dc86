"""Finds what a query asks for in a diff: its words, its changed lines, its functions and its paths."""

import re
from collections.abc import Collection, Iterator

from ..diff_types import DiffLine, Hunk
from ..model.qualifiers import DIFF_QUALIFIERS
from ..store.packs.patterns import Pattern
from ..store.protocol import Snapshot
from ..text.controls import readable
from ..text.snippets import Highlighter
from .query.clauses import split_query
from .query.code_filters import function_names
from .query.filters import filter_for, fits_path
from .query.parser import AllOf, AnyOf, Clause, Text, parse
from .query.paste import as_paste
from .query.plan import make_plan
from .ranking.description import Description
from .ranking.weights import rarity, weightiest

_PASTED_TERMS = 32
_TELLING_RARITY = 0.3  # as a share of the highest; a report is full of commoner words


class Finder:
    """It needs no changed lines in the index. Where a query names code, its words only mark lines."""

    def __init__(self, snapshot: Snapshot, query: str) -> None:
        paste = as_paste(query)
        texts = list(_wanted(parse(readable(paste.filters if paste else query))))
        self._highlighter = Highlighter(_pasted_terms(snapshot, paste.text) if paste else _typed_terms(snapshot, query))
        self._patterns = [
            (each.qualifier, Pattern(each.value, is_regex=each.is_regex))
            for each in texts
            if each.qualifier in DIFF_QUALIFIERS
        ]
        names = [name for each in texts if each.qualifier == "function" for name in function_names(each.value)]
        self._functions = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)") for name in names]
        self._paths = [
            filter_for(snapshot, "path", each.value, quoted=each.quoted)
            for each in texts
            if each.qualifier in ("path", "follow")
        ]

    def names(self, path: str) -> bool:
        return any(fits_path(wanted, path) for wanted in self._paths)

    def weight_of(self, hunk: Hunk) -> float:
        """How well the hunk's changed lines match. It is 0 if they do not."""
        changed = [line for line in hunk["lines"] if line["kind"] != "context"]
        if not (self._patterns or self._functions):
            return self._highlighter.weight("\n".join(line["text"] for line in changed))
        if any(map(self._pattern_spans, changed)):
            return 1
        texts = [hunk["header"], *(line["text"] for line in hunk["lines"])]
        return 1 if any(function.search(text) for function in self._functions for text in texts) else 0

    def spans(self, line: DiffLine) -> list[list[int]]:
        """They are in order, and never overlap."""
        words = [list(span) for span in self._highlighter.marks(line["text"])]
        spans: list[list[int]] = []
        for start, end in sorted([*words, *self._pattern_spans(line)]):
            if spans and start <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], end)
            else:
                spans.append([start, end])
        return spans

    def _pattern_spans(self, line: DiffLine) -> list[list[int]]:
        if line["kind"] == "context":
            return []
        fitting = (pattern for qualifier, pattern in self._patterns if qualifier in ("diff", line["kind"]))
        return [span for pattern in fitting for span in pattern.spans(line["text"])]


def _wanted(clause: Clause) -> Iterator[Text]:
    if isinstance(clause, Text):
        yield clause
    elif isinstance(clause, AllOf | AnyOf):
        for child in clause.children:
            yield from _wanted(child)


def _typed_terms(snapshot: Snapshot, query: str) -> dict[str, float]:
    plan = make_plan(snapshot, " ".join(clause["text"] for clause in split_query(query) if not clause["filter"]))
    return _rarities(snapshot, {*plan.expansions, *(term for wanted in plan.wanted for term in wanted.word.terms)})


def _pasted_terms(snapshot: Snapshot, text: str) -> dict[str, float]:
    shares = Description(text).shares
    telling = {
        term: shares[term] * each for term, each in _rarities(snapshot, shares).items() if each >= _TELLING_RARITY
    }
    return weightiest(telling, _PASTED_TERMS)


def _rarities(snapshot: Snapshot, terms: Collection[str]) -> dict[str, float]:
    """Each is from 0 to 1. A term that no message has may well be in the code, and is the rarest."""
    counts = snapshot.frequencies("text", terms) if terms else {}
    total = sum(info.records for info in snapshot.sources.values())
    return {term: rarity(counts.get(term, 0), total) / rarity(0, total) for term in terms}
