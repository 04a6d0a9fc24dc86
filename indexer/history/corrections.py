"""Corrects where a change is in effect, by what the code has shown: copies made by hand, and silent reverts.

Such a commit mostly does other things too, so it counts for that one change alone, and not as a copy or a revert of it.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from ..model.refs import Correction, How
from . import touchpoints
from .copies.settle import Copies
from .effect import Effect, Judge
from .masks import EVERY_REF, union
from .structure import Structure
from .thresholds import EARLIEST_COPY


class Corrected(NamedTuple):
    """All by row."""

    effects: dict[int, Effect]
    actors: dict[int, list[tuple[int, str]]]  # the commits that made a difference: "copied", "undone" or "redone"


def correct(structure: Structure, copies: Copies, judge: Judge, corrections: Sequence[Correction]) -> Corrected:
    found = Corrected({}, {})
    by_origin = _by_origin(structure, copies, corrections)
    for origin in sorted(by_origin, key=structure.graph.positions.__getitem__):
        effect, actors = _with_actors(structure, judge, origin, by_origin[origin])
        if actors:
            found.effects[origin], found.actors[origin] = effect, actors
    if found.effects:
        _complete_merges(structure, copies, judge, found)
        _follow_in_bundles(structure, copies, judge, found)
        for row, origin in (copies.steps | copies.same).items():
            if origin in found.effects and row not in found.effects:
                found.effects[row] = found.effects[origin]
    return found


def _by_origin(structure: Structure, copies: Copies, corrections: Sequence[Correction]) -> dict[int, dict[int, How]]:
    """Gives the actors of each change. An ancestor that had the same lines is no copy of it."""
    keys = structure.table.keys
    to_link = {keys[row]: row for row in structure.rows} if corrections else {}
    found: dict[int, dict[int, How]] = {}
    for change, actor_key, how, _ in corrections:
        if change not in to_link:
            continue
        row, actor = to_link[change], keys.row(actor_key)
        # The actor counts only by its place in the history, so the two are not joined.
        structure.asks.note(row, touchpoints.commit(actor_key))
        if actor >= 0 and row not in copies.same and not _is_an_ancestor(structure, actor, row):
            found.setdefault(row, {})[actor] = how
    return found


def _is_an_ancestor(structure: Structure, row: int, of: int) -> bool:
    """A branch that took in the main line afterwards has both, so the refs alone do not tell."""
    return structure.ancestry.precedes(row, of) and structure.graph.depths[row] < structure.graph.depths[of]


def _with_actors(
    structure: Structure, judge: Judge, row: int, actors: dict[int, How]
) -> tuple[Effect, list[tuple[int, str]]]:
    """Takes the actors in turn, and keeps each that changes where the row is in effect."""
    table, ancestry, leads = structure.table, structure.ancestry, structure.changes.leads
    arrivals, undoings = judge.comings_and_goings(row)
    before = now = judge.surviving(arrivals, undoings)
    kept: list[tuple[int, str]] = []
    for actor in sorted(actors.keys() - arrivals - undoings, key=structure.graph.positions.__getitem__):
        is_redone = any(ancestry.precedes(undoing, actor) for undoing in undoings)
        if actors[actor] == "undone":
            # A merge, and any squash of it, brings only what its commits left standing.
            is_draft = leads[actor] == leads[row] != row
            trial = (arrivals - judge.arrivals_of_merge(row) if is_draft else arrivals), undoings | {actor}
        elif actors[actor] == "adapted" and (is_redone or table.dates[actor] < table.authored[row] - EARLIEST_COPY):
            continue  # where history speaks against it, it takes every line
        else:
            is_own_merge = leads[actor] == leads[row] != row
            trial = arrivals | {actor} | (judge.arrivals_of_merge(row) if is_own_merge else set()), undoings
        if (then := judge.surviving(*trial)) != now:
            (arrivals, undoings), now = trial, then
            kept.append((actor, "undone" if actors[actor] == "undone" else "redone" if is_redone else "copied"))
    gained, lost = now & ~before, before & ~now
    whole, some, reached, _ = judge.effect(row)
    reached |= union(ancestry.masks[actor] for actor, _ in kept if actor in arrivals)
    return Effect((whole | gained) & ~lost, (some | gained) & ~lost, reached, some & lost), kept


def _complete_merges(structure: Structure, copies: Copies, judge: Judge, found: Corrected) -> None:
    """A pull request is there as far as its commits were copied. That it was undone is a correction of its own."""
    leads, positions = structure.changes.leads, structure.graph.positions
    for lead in sorted({leads[row] for row in found.effects if leads[row] != row}, key=positions.__getitem__):
        parts = [copies.same.get(part, part) for part in judge.parts(lead)]
        origin = copies.same.get(lead, lead)
        whole, some, reached, undone = effect = found.effects.get(origin) or judge.effect(origin)
        with_all = EVERY_REF if parts else 0
        for part in parts:
            own = found.effects.get(part) or judge.effect(part)
            with_all &= own.whole
            some |= own.some & ~judge.effect(part).some
            reached |= own.reached
        if (completed := Effect(whole | with_all, some | with_all, reached, undone & ~with_all)) != effect:
            found.effects[origin] = completed
            copiers = (each for part in parts for each in found.actors.get(part, ()) if each[1] != "undone")
            found.actors[origin] = list(dict.fromkeys([*found.actors.get(origin, ()), *copiers]))


def _follow_in_bundles(structure: Structure, copies: Copies, judge: Judge, found: Corrected) -> None:
    """A commit that only bundles other changes is whole where they all are."""
    for row in sorted(copies.only_picks - copies.same.keys(), key=structure.graph.positions.__getitem__):
        parts = [copies.same.get(part, part) for part in judge.parts(row)]
        if not found.effects.keys().isdisjoint(parts):
            effects = [found.effects.get(part) or judge.effect(part) for part in parts]
            whole = reduce(and_, (each.whole for each in effects))
            reached = judge.effect(row).reached | union(each.reached for each in effects)
            found.effects[row] = Effect(whole, union(each.some for each in effects), reached)
