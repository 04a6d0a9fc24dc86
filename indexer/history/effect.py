"""Decides in which tags and branches a change is in effect. Every answer about that comes from here.

A commit *applies* its own change and those that it copies or lands again, and *undoes* what it reverts. Undoing a
revert applies again. Within a ref, the last of these events decides. A pull request is in effect where all of its
commits are, or where it arrived whole and some of it is left.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from .backports import Backports
from .layout import Layout
from .pulls import plain_commits
from .reverts import Reverts
from .standings import Standing
from .table import PULL_MESSAGE

_Acts = dict[int, bool]  # by the origin of a change: applied, or undone


class Effect(NamedTuple):
    """Masks of refs."""

    whole: int
    some: int  # where any of it is in effect


def find_effects(layout: Layout, backports: Backports, reverts: Reverts) -> dict[int, Effect]:
    """By row. A row that is left out is in effect wherever it is contained."""
    return _Judge(layout, backports, reverts).effects()


def standing_finder(
    layout: Layout, effects: Mapping[int, Effect], reverts: Reverts, follows: Mapping[int, Iterable[int]]
) -> Callable[[int], Standing]:
    masks, table, everywhere = layout.ancestry.masks, layout.table, (1 << len(layout.ancestry.named)) - 1

    def anywhere(rows: Iterable[int]) -> int:
        return reduce(or_, (effects[row].some if row in effects else masks[row] for row in rows), 0)

    def standing(row: int) -> Standing:
        needless = 0
        if table.second_parents[row] >= 0 and not table.shapes[row] & PULL_MESSAGE:
            needless = everywhere  # a plain merge has no change of its own
        elif (revert := row if row in reverts.undoes else layout.graph.leads[row]) in reverts.undoes:
            # The change that a revert of a revert brings back stands for it.
            needless = everywhere if revert in reverts.redoes else everywhere & ~anywhere(reverts.undoes[revert])
        whole, some = effects.get(row, (masks[row], masks[row]))
        return Standing(masks[row], whole, some, needless, anywhere(follows[row]) if row in follows else 0)

    return standing


class _Judge:
    def __init__(self, layout: Layout, backports: Backports, reverts: Reverts) -> None:
        self._table, self._graph, self._masks = layout.table, layout.graph, layout.ancestry.masks
        self._same, self._reverts = backports.same, reverts
        self._carried = {
            row: [pick.origin for pick in picks if pick.is_whole] for row, picks in backports.copied.items()
        }
        self._actors = sorted(
            {*self._carried, *reverts.targets, *reverts.relands}, key=self._graph.positions.__getitem__
        )
        self._own: dict[int, _Acts] = {}
        self._net: dict[int, _Acts] = {}
        self._events: dict[int, list[tuple[int, bool]]] = {}
        self._effects: dict[int, Effect] = {}

    def effects(self) -> dict[int, Effect]:
        graph = self._graph
        for row in self._actors:  # oldest first, so that a long chain of reverts never recurses far
            for change, applies in self._own_acts(row).items():
                self._events.setdefault(change, [(change, True)]).append((row, applies))
        touched = {*self._events, *self._same}
        touched |= {graph.leads[row] for row in touched}
        touched.update(member for row in list(touched) for member in graph.members.get(row, ()))
        return {row: self._effect(row) for row in sorted(touched, key=graph.positions.__getitem__)}

    def _own_acts(self, row: int) -> _Acts:
        """What landing this row does to other changes. A pull request's commits speak for themselves."""
        if row not in self._own:
            self._own[row] = {}  # messages can name each other in a circle
            acts: _Acts = {}
            for target in self._reverts.targets.get(row, ()):
                acts |= {change: not applies for change, applies in self._net_acts(target).items()}
            for origin in (*self._carried.get(row, ()), *self._reverts.relands.get(row, ())):
                acts |= self._net_acts(origin)
            self._own[row] = acts
        return self._own[row]

    def _net_acts(self, row: int) -> _Acts:
        """All that a row does, with its commits. A draft that they undo again counts for nothing."""
        if row not in self._net:
            self._net[row] = {}
            first: _Acts = {}
            last: _Acts = {}
            for each in self._graph.members.get(row, ()):
                acts = {each: True} | self._own_acts(each)
                first, last = acts | first, last | acts
            kept = {change: applies for change, applies in last.items() if first[change] == applies}
            self._net[row] = kept | self._own_acts(row) | {row: True}
        return self._net[row]

    def _last_word(self, change: int) -> int:
        mask, positions = 0, self._graph.positions
        for row, applies in sorted(self._events.get(change, [(change, True)]), key=lambda event: positions[event[0]]):
            mask = mask | self._masks[row] if applies else mask & ~self._masks[row]
        return mask

    def _effect(self, row: int) -> Effect:
        if row not in self._effects:
            own = self._last_word(row)
            self._effects[row] = Effect(own, own)
            lead = self._graph.leads[row]
            if row in self._same:
                self._effects[row] = self._effect(self._same[row])
            elif lead != row and self._table.second_parents[row] >= 0:  # it only brought its branch up to date
                self._effects[row] = self._effect(lead)
            elif parts := [self._effect(part) for part in self._parts(row)]:
                some = reduce(or_, (part.some for part in parts))
                self._effects[row] = Effect(reduce(and_, (part.whole for part in parts)) | own & some, some)
        return self._effects[row]

    def _parts(self, row: int) -> Iterable[int]:
        if row not in self._graph.members:
            return self._carried.get(row, ())
        net = self._net_acts(row)
        commits = [commit for commit in plain_commits(self._table, self._graph, row) if commit != row]
        # Nobody backports a draft that was taken back, or the commit that took it back.
        drafts = {commit for commit in commits if commit not in net}
        return [c for c in commits if c not in drafts and drafts.isdisjoint(self._reverts.targets.get(c, ()))]
