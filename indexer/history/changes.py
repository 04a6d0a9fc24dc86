"""Tells which commits form one change: a merge of a topic stands for the commits that it brought."""

from collections.abc import Iterator, Mapping, Set
from functools import cached_property

import numpy as np

from ..conventions.titles import are_alike, names_a_backport
from .columns import Array, Lookup, column, flags
from .graph import Graph
from .owning import find_imported, find_owners
from .releases.map import ReleaseMap
from .rows import EMPTY_TITLE, MERGES_A_BATCH, MIRRORED, PLAIN_MERGE_TITLE, PULL_MESSAGE, UNTITLED
from .table import CommitTable
from .thresholds import LATEST_COPY


class Members(Mapping[int, list[int]]):
    """Gives a merge's commits, oldest first."""

    def __init__(self, graph: Graph, leads: Array) -> None:
        order = np.asarray(graph.order)
        owned = order[leads[order] != order]
        self.every = owned[np.argsort(leads[owned], kind="stable")]  # by their merges
        self.counts = np.bincount(leads[owned], minlength=len(leads))
        self._every, self._counts, self._ends = column(self.every), column(self.counts), column(np.cumsum(self.counts))

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and self._counts[row] > 0

    def __getitem__(self, merge: int) -> list[int]:
        if not self._counts[merge]:
            raise KeyError(merge)
        return self.of(merge)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.counts).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.counts))

    def of(self, row: int) -> list[int]:
        """It is empty for any other row."""
        return list(self._every[self._ends[row] - self._counts[row] : self._ends[row]])


class Changes:
    def __init__(self, table: CommitTable, graph: Graph, leads: Array, prs: Array) -> None:
        self._table, self._graph = table, graph
        self.leads = column(leads)  # by row: the merge that stands for it, else the row itself
        self.prs = column(prs)  # by row: a lead's pull request; 0 for none
        self.members = Members(graph, leads)
        self.title_rows = column(_title_rows(table, self.members))  # by row, the one whose title it has
        self._pulls: dict[int, list[int]] = {}

    def title(self, row: int) -> str:
        """A merge that says nothing has its first commit's."""
        return self._table.titles[self.title_rows[row]]

    def with_borrowers(self, rows: list[int]) -> list[int]:
        """Adds the merges that have the title of one of these rows."""
        return list(dict.fromkeys([*rows, *(merge for row in rows for merge in self._borrowers[row])]))

    def pulls(self, key: int) -> list[int]:
        """Takes a `pull_key`. Gives the pull request with that number, and then any later ones, as a fork has."""
        if key not in self._pulls:
            self._pulls[key] = self._find_pulls(key)
        return self._pulls[key]

    @cached_property
    def repeated_numbers(self) -> set[int]:
        numbers = np.sort(self._numbered[0])
        return set(numbers[1:][numbers[1:] == numbers[:-1]].tolist())

    def _find_pulls(self, key: int) -> list[int]:
        table, graph = self._table, self._graph
        rows = [
            row for row in self._by_number[abs(key)] if self.leads[row] == row and pull_key(table, row, abs(key)) == key
        ]
        if len(rows) < 2:
            return rows
        # A merge wins over a subject that only cites it.
        first = min(rows, key=lambda row: (not table.is_merge(row), self._places_in_order[row]))
        on_a_line = (row for row in rows if graph.mergers[row] < 0)  # else a contributor merged it in their own fork
        later = [row for row in on_a_line if row != first and self._is_another_pull(row, first)]
        return [first, *sorted(later, key=lambda row: (table.dates[row], graph.positions[row]))]

    def _is_another_pull(self, row: int, first: int) -> bool:
        """A copy keeps the number too, and so may a subject that only cites a merge."""
        table = self._table
        age = table.dates[row] - table.dates[first]
        may_cite = table.is_merge(first) and not table.is_merge(row) and age <= LATEST_COPY
        may_copy = names_a_backport(self.title(row)) or are_alike(self.title(row), self.title(first))
        return age > 0 and not (may_cite or may_copy or table.shapes[row] & UNTITLED)

    @cached_property
    def _places_in_order(self) -> Array:
        """In a log, these are not the positions."""
        places = np.zeros(len(self.leads), np.int32)
        places[np.asarray(self._graph.order)] = np.arange(len(self._graph.order))
        return places

    @cached_property
    def _numbered(self) -> tuple[Array, Array]:
        rows = np.flatnonzero(self.prs)
        return np.asarray(self.prs)[rows], rows

    @cached_property
    def _by_number(self) -> Lookup:
        return Lookup(*self._numbered)

    @cached_property
    def _borrowers(self) -> Lookup:
        givers = np.asarray(self.title_rows)
        rows = np.flatnonzero(givers != np.arange(len(givers)))
        return Lookup(givers[rows], rows)


def pull_key(table: CommitTable, row: int, number: int) -> int:
    """A mirror holds its own pull requests and its upstream's, which must not mix."""
    return -number if table.shapes[row] & MIRRORED else number


def find_changes(
    table: CommitTable, graph: Graph, releases: ReleaseMap, cut_off: Set[str], *, closes_pulls: bool
) -> Changes:
    imported = flags(len(table.keys), find_imported(table, graph, cut_off) if releases.lines else ())
    prs = _numbers(table, graph, closes_pulls=closes_pulls)
    prs[imported] = 0
    return Changes(table, graph, _leads(graph, find_owners(table, graph, releases, imported), prs), prs)


def _numbers(table: CommitTable, graph: Graph, *, closes_pulls: bool) -> Array:
    prs = table.numbers["prs"].copy()
    if closes_pulls:
        closing_lines = table.numbers["closing_lines"]
        prs = np.where(closing_lines != 0, closing_lines, prs)
    for merge in np.flatnonzero(table.has_shape(MERGES_A_BATCH)).tolist():
        # bors merges several at once. Each number belongs to the parent in the same place.
        tips = list(zip(table.parents(merge)[1:], table.says(merge).batch, strict=False))
        for row, number in reversed(tips):
            while row >= 0 and graph.mergers[row] == merge:
                prs[row] = number
                row = table.first_parents[row]
    return prs


def _leads(graph: Graph, owners: Array, prs: Array) -> Array:
    """One "(#12)" inside a pull request is usually an issue. Several are squashed pull requests, merged up together."""
    order = np.asarray(graph.order)
    numbered = order[prs[order] != 0]
    firsts = numbered[np.unique(prs[numbered], return_index=True)[1]]  # the first row with each number
    squashes = firsts[(owners[firsts] >= 0) & (prs[firsts] != prs[owners[firsts]])]
    merges = owners[squashes]
    apart = squashes[(np.bincount(merges)[merges] > 1) | (prs[merges] == 0)]
    leads = np.where(owners >= 0, owners, np.arange(len(owners), dtype=np.int32))
    leads[apart] = apart
    return leads


def _title_rows(table: CommitTable, members: Members) -> Array:
    rows = np.arange(len(table.keys), dtype=np.int32)
    seconds = table.numbers["second_parents"]
    givers = seconds.copy()
    commits = seconds[members.every] < 0
    merges, first_at = np.unique(np.repeat(rows, members.counts)[commits], return_index=True)
    givers[merges] = members.every[commits][first_at]
    is_plain_merge = (members.counts > 0) & table.has_shape(PLAIN_MERGE_TITLE) & ~table.has_shape(PULL_MESSAGE)
    borrows = (table.has_shape(UNTITLED) | is_plain_merge) & (givers >= 0)
    is_empty = table.has_shape(EMPTY_TITLE) & ~borrows
    steps = np.where(borrows & ~is_empty[givers], givers, rows)
    # A giver may have borrowed its own title. Each pass doubles the steps, and ends a circle that a log may have.
    for _ in range(len(rows).bit_length()):
        further = steps[steps]
        if np.array_equal(further, steps):
            break
        steps = further
    return steps
