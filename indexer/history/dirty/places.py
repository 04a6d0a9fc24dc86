"""Pairs the refs of now with those of the last linking, so that old masks can be read as new ones.

The rules ask only whether *some* ref of a role has one commit and lacks another. So each ref of either time gets a
partner of the other, of its role or a narrower one. Where partners agree on the rows that a rule read, it would decide
as it did, and a change is in effect in a new ref just where it was in its partner. Any partner is therefore right. A
near one only leaves fewer rows on which the two disagree.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ...model.presence import Masks
from ..masks import has_place, lowest_place, union
from ..standings import Standing
from ..structure import Structure
from ..table import CommitTable


class Roles(NamedTuple):
    """By place: the row that refs name, and its narrowest role. That is the main line, a line, no topic, or any."""

    named: Sequence[int]
    roles: Sequence[int]
    lines: Mapping[str, int]  # the place of each line's tip

    @classmethod
    def of(cls, structure: Structure) -> "Roles":
        ancestry, releases = structure.ancestry, structure.releases
        nested = (ancestry.main, releases.line_mask, releases.no_topic_mask)
        roles = [sum(not has_place(mask, place) for mask in nested) for place in range(len(ancestry.named))]
        return cls(ancestry.named, roles, {line: ancestry.place(releases.branches[line]) for line in releases.lines})


class Partners:
    def __init__(
        self,
        table: CommitTable,
        before: Roles,
        now: Roles,
        old_mask: Callable[[int], int],
        new_mask: Callable[[int], int],
    ) -> None:
        """The table has the commits of both times. A mask is 0 for a row that is not of its time."""
        old_partners = _partners(table, now, before, old_mask)
        pairs = [(old, new) for new, old in enumerate(old_partners)]
        pairs += enumerate(_partners(table, before, now, new_mask))
        pairs += [(before.lines[line], place) for line, place in now.lines.items() if line in before.lines]
        olds, news = zip(*dict.fromkeys(pairs), strict=True)
        self._of_old, self._of_new = cache(_gatherer(olds)), cache(_gatherer(news))
        self._translated = cache(_gatherer(old_partners))
        self._keep_their_places = old_partners == list(range(len(before.named)))

    def translated(self, standings: Sequence[Standing]) -> Sequence[Standing]:
        if self._keep_their_places:
            return standings
        return [Standing(Masks._make(map(self._translated, own.masks)), *own[1:]) for own in standings]

    def agree(self, old_mask: int, new_mask: int) -> bool:
        return self._of_old(old_mask) == self._of_new(new_mask)


def _partners(table: CommitTable, own: Roles, others: Roles, mask_there: Callable[[int], int]) -> list[int]:
    """For each place, the first of the other time that contains its latest commit of that time; else the main line."""
    within = {role: union(1 << at for at, its in enumerate(others.roles) if its <= role) for role in {0, *own.roles}}
    found = []
    for row, role in zip(own.named, own.roles, strict=True):
        while row >= 0 and not mask_there(row):
            row = table.first_parents[row]
        options = mask_there(row) & within[role] if row >= 0 else 0
        found.append(lowest_place(options or within[0]))
    return found


def _gatherer(places: Sequence[int]) -> Callable[[int], int]:
    """Makes a function that gives a mask's bits at these places, in this order. Neighbours move together."""
    runs: list[list[int]] = []  # each has where it is from, where it goes, and its length
    for goal, place in enumerate(places):
        if runs and runs[-1][0] + runs[-1][2] == place:
            runs[-1][2] += 1
        else:
            runs.append([place, goal, 1])
    moves = [(place, goal, (1 << length) - 1) for place, goal, length in runs]
    return lambda mask: union((mask >> place & ones) << goal for place, goal, ones in moves)
