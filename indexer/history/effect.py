"""Decides in which tags and branches a change is in effect. Every answer about that comes from here.

A change *arrives* with its own commit, with any copy of it or of its merge, and with the revert of its revert. It is in
effect in a ref that contains an arrival and no revert after that arrival. So a revert on a release line that is merged
into the main line takes out the line's copy alone, as it does in git.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from .copies.settle import Copies
from .masks import union
from .reverts import Reverts, latest_before
from .structure import Structure


class Effect(NamedTuple):
    """Masks of refs."""

    whole: int
    some: int  # where any of it is in effect
    reached: int  # where any of it arrived, whatever happened then
    undone: int = 0  # where only the code shows that it was taken out


def find_effects(structure: Structure, copies: Copies, judge: "Judge") -> dict[int, Effect]:
    """By row. A row that is left out is in effect wherever it is contained."""
    changes = structure.changes
    touched = {*copies.picks, *copies.steps, *judge.carriers, *judge.undoers, *judge.later_landings}
    touched |= {changes.leads[row] for row in touched}
    touched.update(member for row in list(touched) for member in changes.members.of(row))
    # The newest first, so that a long chain of landings never recurses far.
    return {row: judge.effect(row) for row in sorted(touched, key=structure.graph.positions.__getitem__, reverse=True)}


class Judge:
    def __init__(
        self, structure: Structure, copies: Copies, reverts: Reverts, relands: Mapping[int, Sequence[int]]
    ) -> None:
        self._structure, self._copies, self._reverts = structure, copies, reverts
        picked = {row: [pick.origin for pick in picks if pick.is_whole] for row, picks in copies.picks.items()}
        # These three are by origin.
        self.carriers = self._inverted(picked, reverts.reapplied)
        self.later_landings = self._inverted(relands)
        self.undoers = self._inverted(reverts.undone, _undone_landings(structure, reverts, relands))
        self._effects: dict[int, Effect] = {}

    def effect(self, row: int) -> Effect:
        row = self._copies.same.get(row, row)
        if row not in self._effects:
            self._effects[row] = Effect(0, 0, 0)  # messages can name each other in a circle
            self._effects[row] = self._judged(row)
        return self._effects[row]

    def comings_and_goings(self, row: int) -> tuple[set[int], set[int]]:
        """Gives the commits that the messages say bring the change, and those that they say take it out."""
        arrivals = self._arrivals([row])
        arrivals |= self._arrivals(later for each in arrivals for later in self.later_landings.get(each, ()))
        return arrivals, self._undoings(arrivals)

    def arrivals_of_merge(self, row: int) -> set[int]:
        return self._arrivals([self._structure.changes.leads[row]]) - {row}

    def _judged(self, row: int) -> Effect:
        structure, lead = self._structure, self._structure.changes.leads[row]
        if lead != row and structure.table.is_merge(row):  # it only brought its branch up to date
            return self.effect(lead)
        arrivals = self._arrivals([row])
        own, reached = self._as_a_unit(row, arrivals), union(structure.ancestry.masks[each] for each in arrivals)
        if row in self._copies.steps:
            whole, some, reached_by_origin, _ = self.effect(self._copies.steps[row])
            return Effect(own | whole, own | some, reached | reached_by_origin)
        if not (parts := [self.effect(part) for part in self.parts(row)]):
            return Effect(own, own, reached)
        # Nothing tells which commit of a pull request is the one that matters, so it is whole only with them all.
        whole = reduce(and_, (part.whole for part in parts))
        return Effect(whole, union(part.some for part in parts), reached | union(part.reached for part in parts))

    def parts(self, row: int) -> list[int]:
        if row not in self._structure.changes.members:
            return [pick.origin for pick in self._copies.picks[row]] if row in self._copies.only_picks else []
        # Nobody backports a draft that was taken back, or the commit that took it back.
        commits, undone = self._structure.commits(row), self._reverts.undone
        drafts = set(commits).intersection(each for commit in commits for each in undone.get(commit, ()))
        kept = (each for each in self._structure.essential_commits(row) if each not in drafts and each != row)
        return [each for each in kept if drafts.isdisjoint(undone.get(each, ()))]

    def _as_a_unit(self, row: int, arrivals: set[int]) -> int:
        members = self._structure.changes.members
        undoings = self._undoings(arrivals)
        again = [self.effect(later).whole for each in arrivals for later in self.later_landings.get(each, ())]
        merged_copies = (each for each in arrivals if each in members and each in self._copies.picks and each != row)
        again += (self._commit_by_commit(merge, undoings) for merge in merged_copies)
        return reduce(or_, again, self.surviving(arrivals, undoings))

    def _commit_by_commit(self, merge: int, undoings: set[int]) -> int:
        """A backport's pull request may be picked again, one commit at a time."""
        every = (self._arrivals([commit]) for commit in self._structure.essential_commits(merge))
        return reduce(and_, (self.surviving(each, undoings | self._undoings(each)) for each in every))

    def _undoings(self, arrivals: set[int]) -> set[int]:
        return self._arrivals(revert for each in arrivals for revert in self.undoers.get(each, ())) - arrivals

    def _arrivals(self, rows: Iterable[int]) -> set[int]:
        leads, same = self._structure.changes.leads, self._copies.same
        found, pending = set(), list(rows)
        while pending:
            if (row := pending.pop()) not in found:
                found.add(row)
                pending += [same.get(row, row), leads[row], *self.carriers.get(row, ())]
        return found

    def surviving(self, arrivals: set[int], undoings: set[int]) -> int:
        masks = self._structure.ancestry.masks
        alive: dict[int, int] = {}  # by the mask of an arrival, the refs in which it still counts
        for row in sorted(arrivals | undoings, key=self._structure.graph.positions.__getitem__):
            mask = masks[row]
            if row in arrivals:
                alive[mask] = mask
            else:
                alive = {arrival: left & ~mask if arrival & mask == mask else left for arrival, left in alive.items()}
        return reduce(or_, alive.values(), 0)

    def _inverted(self, *links: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for row, others in (pair for each in links for pair in each.items()):
            for other in others:
                found.setdefault(self._copies.same.get(other, other), []).append(row)
        return found


def _undone_landings(
    structure: Structure, reverts: Reverts, relands: Mapping[int, Sequence[int]]
) -> dict[int, list[int]]:
    """A revert that names the first landing of a change undoes the latest."""
    landings: dict[int, list[int]] = {}  # for each, the later landings of its change; one list for them all
    for again in sorted(relands, key=structure.graph.positions.__getitem__):
        for row in relands[again]:
            landings.setdefault(again, shared := landings.setdefault(row, []))
            shared.append(again)
    latest = {
        revert: [latest_before(structure, landings[row], revert) for row in rows if row in landings]
        for revert, rows in reverts.undone.items()
    }
    return {revert: [row for row in rows if row is not None] for revert, rows in latest.items()}
