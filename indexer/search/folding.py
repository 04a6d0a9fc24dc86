"""Folds the matching records of each change into one result, led by the original."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..model.record import BACKPORT_PRECEDENCE
from ..model.tree import Not, Terms, all_of, term
from ..store.protocol import Matches, Row, Snapshot
from ..store.schema.document import newest_key
from .query.named import NAMED
from .query.plan import Plan

_LARGEST_BATCH = 500
_BACKPORT = term("is", "backport")


class Group(NamedTuple):
    lead: Row
    others: Sequence[Row]  # the other matches of its change
    best: Row  # the match with the highest score
    lead_matches: bool = True
    points: Mapping[str, float] | None = None  # what its score is made of
    line: tuple[str, str] | None = None  # the path and the text of the changed line that matched best


def grouped(
    snapshot: Snapshot, plan: Plan, matches: Matches, sort: str, *, fold: bool, expected: int
) -> Iterator[Group]:
    """`expected` is how many groups will be taken; 0 for all."""
    if not fold:
        return (Group(row, (), row) for row in matches.rows(sort))
    grouper = ChangeGrouper(snapshot, plan, matches)
    return grouper.by_relevance(expected) if sort == "relevance" else grouper.by_date(sort, expected)


class ChangeGrouper:
    """A backport often has the words that its original lacks. The original still leads, if it meets the filters."""

    def __init__(self, snapshot: Snapshot, plan: Plan, matches: Matches) -> None:
        self._snapshot, self._plan, self._matches = snapshot, plan, matches

    def by_relevance(self, expected: int) -> Iterator[Group]:
        """A change ranks by its best match."""
        groups: dict[int, Group | None] = {}
        for batch in _batches(self._matches.rows("relevance"), expected):
            groups |= self._groups({row.change for row in batch} - groups.keys())
            for row in batch:
                if group := groups[row.change]:
                    groups[row.change] = None
                    yield group

    def by_date(self, sort: str, expected: int) -> Iterator[Group]:
        """A change stands where its lead does, so the dates on show are in order."""

        def key(group: Group) -> tuple[int, int]:
            return group.lead.oldest if sort == "oldest" else newest_key(group.lead.oldest), group.lead.serial

        # A lead that is no match itself never comes up among the matches, so those are found beforehand.
        groups: dict[int, Group] = {}
        if self._plan.filters != self._plan.match:
            backports = self._snapshot.find(all_of(self._plan.match, _BACKPORT)).rows(sort)
            groups = self._groups({row.change for row in backports})
        outsiders = sorted((group for group in groups.values() if not group.lead_matches), key=key)

        def insiders() -> Iterator[Group]:
            for batch in _batches(self._matches.rows(sort), expected):
                groups.update(self._groups({row.change for row in batch} - groups.keys()))
                yield from (groups[row.change] for row in batch if groups[row.change].lead.serial == row.serial)

        return heapq.merge(insiders(), outsiders, key=key)

    def _groups(self, changes: Collection[int]) -> dict[int, Group]:
        groups = {change: _group(rows) for change, rows in _by_change(self._matches, changes).items()}
        led_by_backports = [change for change, group in groups.items() if _yields_to_its_original(group.lead)]
        if led_by_backports and self._plan.filters != self._plan.match:
            originals = all_of(Terms("change", tuple(map(str, led_by_backports))), Not(_BACKPORT), self._plan.filters)
            for change, rows in _by_change(self._snapshot.find(originals), led_by_backports).items():
                groups[change] = _led_by(rows[0], groups[change])
        return groups


def _group(rows: list[Row]) -> Group:
    # A record that the query names by hash or number stands for itself.
    lead = next(filter(_is_named, rows), rows[0])
    return Group(lead, [row for row in rows if row is not lead], max(rows, key=lambda row: row.score))


def _led_by(original: Row, group: Group) -> Group:
    others = [row for row in (group.lead, *group.others) if row.serial != original.serial]
    return Group(original, others, group.best, lead_matches=len(others) == len(group.others))


def _yields_to_its_original(row: Row) -> bool:
    return bool(row.precedence & BACKPORT_PRECEDENCE) and not _is_named(row)


def _is_named(row: Row) -> bool:
    return row.score >= NAMED / 2


def _by_change(matches: Matches, changes: Collection[int]) -> dict[int, list[Row]]:
    return by_change(matches.within(changes) if changes else [])


def by_change(rows: Iterable[Row]) -> dict[int, list[Row]]:
    """Each list starts with the closest to the original."""
    members: dict[int, list[Row]] = {}
    for row in sorted(rows, key=lambda row: (row.precedence, row.oldest, row.serial)):
        members.setdefault(row.change, []).append(row)
    return members


def _batches(rows: Iterator[Row], expected: int) -> Iterator[list[Row]]:
    size = min(expected + expected // 2, _LARGEST_BATCH) or _LARGEST_BATCH
    while batch := list(islice(rows, size)):
        yield batch
