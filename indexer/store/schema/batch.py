"""Inverts many records at once: for each field, which records have each term, and where or how much.

A record is only split into words. Each distinct word is analysed once, and arrays do the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...text.tokens import analyse, without_surroundings
from .document import KEYWORD_FIELDS, Document
from .rows import Column, Lists, Rows, differs, distinct, in_order
from .term_weights import OWN_TEXTS, TEXTS, term_weights

# Each word has a list of terms in each of these forms. `text.tokens` explains them.
_FORMS = _PARTS, _RUNS, _JOINS, _TERMS, _SPELLINGS = range(5)
_WORDS_AT_ONCE = 1000


class Postings(NamedTuple):
    """Rows, by term and then by record. The rows of `terms[n]` run from `starts[n]` to `starts[n + 1]`."""

    field: str
    terms: list[str]
    starts: list[int]
    records: Column
    values: Column | None  # a weight; or a position, with a row for each


class Batch:
    """Records are numbered from 0, as they are added."""

    def __init__(self) -> None:
        self.size = 0
        self._words = Lists().numbering  # as they were written, with any punctuation around them
        self._authors = Lists()
        self._paths = Lists()
        self._texts = {field: Lists(self._words) for field in TEXTS}
        self._keywords = {field: Lists() for field in KEYWORD_FIELDS if field not in ("word", "path")}

    def add(self, documents: Sequence[Document]) -> None:
        """It takes one field of them all at a time, since a record has dozens of fields and most are tiny."""
        self.size += len(documents)
        for field, lists in self._texts.items():
            lists.add_all([(document.texts[field] or "").split() for document in documents])
        for field, lists in self._keywords.items():
            lists.add_all([document.keywords[field] for document in documents])
        self._authors.add_all([document.author_terms for document in documents])
        self._paths.add_all([document.paths for document in documents])

    def postings(self) -> Iterator[Postings]:
        """Of every field. It gives up its memory as it goes, so it can be called once."""
        for field in list(self._keywords):
            lists = self._keywords.pop(field)
            yield _keyword_postings(field, list(lists.numbering), lists.rows())
        yield self._path_postings()
        yield self._author_postings()
        yield from self._text_postings()

    def _path_postings(self) -> Postings:
        """A path is also found by each folder above it."""
        paths = self._paths
        self._paths = Lists()
        folders = Lists()
        parents = Lists(paths.numbering)
        folders.add_all([(path.rpartition("/")[0],) for path in paths.numbering])
        for number, folder in enumerate(folders.numbering):
            steps = folder.split("/") if folder else []
            parents.add(number, ["/".join(steps[: count + 1]) for count in range(len(steps))])
        files = paths.rows()
        above = parents.replace(distinct(folders.replace(files)))
        return _keyword_postings("path", list(paths.numbering), files, above)

    def _author_postings(self) -> Postings:
        rows = self._authors.rows()
        is_term = rows.items != self._authors.numbering[""]
        passages = [(rows.where(is_term), rows.places()[is_term])]
        return _phrase_postings("author", list(self._authors.numbering), passages)

    def _text_postings(self) -> Iterator[Postings]:
        bare = Lists()
        bare_numbers = bare.numbers(without_surroundings(self._words))
        self._words.clear()
        words = {field: self._texts.pop(field).rows() for field in TEXTS}
        words = {field: Rows(rows.records, bare_numbers[rows.items]) for field, rows in words.items()}
        forms = _forms_of(iter(bare.numbering))
        names = list(forms.numbering)
        del bare

        def form(field: str, which: int) -> Rows:
            return forms.replace(words[field], len(_FORMS), which)

        yield _keyword_postings("word", names, *(distinct(form(field, _SPELLINGS)) for field in OWN_TEXTS))
        lengths = [form(field, _PARTS).counts(self.size) for field in TEXTS]
        for field, *columns in term_weights((form(field, _TERMS) for field in TEXTS), lengths):
            yield _postings(field, names, *columns)
        for field in OWN_TEXTS:
            passages = self._passages(field, form(field, _PARTS), form(field, _RUNS), form(field, _JOINS))
            yield _phrase_postings(field, names, passages)

    def _passages(self, field: str, parts: Rows, runs: Rows, joins: Rows) -> Iterator[tuple[Rows, Column]]:
        """A text's parts, its runs where those differ, and each join alone. No phrase spans the gaps between them."""
        lengths = parts.counts(self.size)
        run_lengths = runs.counts(self.size)
        has_runs = run_lengths != lengths
        if field == "branch":  # it has no qualifier, so only phrases look here, and one term is no phrase
            parts = parts.where((lengths > 1)[parts.records])
            has_runs = has_runs & (run_lengths > 1)
        yield parts, parts.places()
        runs = runs.where(has_runs[runs.records])
        yield runs, (lengths + 1)[runs.records] + runs.places()
        if field != "branch":
            joins = distinct(joins)
            yield joins, (lengths + 1 + np.where(has_runs, run_lengths + 1, 0))[joins.records] + 2 * joins.places()


def _forms_of(texts: Iterator[str]) -> Lists:
    forms = Lists()
    while some := list(islice(texts, _WORDS_AT_ONCE)):
        lists: list[tuple[str, ...]] = []
        for word in map(analyse, some):
            spellings = word.spellings if word.spellings is word.run_spellings else word.spellings + word.run_spellings
            lists += (word.parts, word.runs, word.joins, word.terms, spellings)
        forms.add_all(lists)
    return forms


def _keyword_postings(field: str, names: list[str], *found: Rows) -> Postings:
    terms, records = in_order((rows.items, rows.records) for rows in found)
    once = differs(terms, records)
    return _postings(field, names, terms[once], records[once], None)


def _phrase_postings(field: str, names: list[str], passages: Iterable[tuple[Rows, Column]]) -> Postings:
    return _postings(field, names, *in_order((rows.items, rows.records, positions) for rows, positions in passages))


def _postings(field: str, names: list[str], terms: Column, records: Column, values: Column | None) -> Postings:
    starts = np.flatnonzero(differs(terms))
    named = [names[term] for term in terms[starts].tolist()]
    return Postings(field, named, [*starts.tolist(), len(terms)], records, values)
