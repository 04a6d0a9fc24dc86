"""Links each revert to what it undoes."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from ..conventions.titles import SCOPED, bare_title
from ..model.record import number_for
from ..parse.message.subject import read_pull
from . import touchpoints
from .copies.settle import Copies
from .graph import added_by
from .structure import Structure


class Reverts(NamedTuple):
    """Each mapping has the row of a revert as its key."""

    undone: dict[int, list[int]]  # all that it takes out, with the commits of a merge
    reapplied: dict[int, list[int]]  # what it brings back by undoing a revert
    shown: dict[int, list[int]]  # the copies that it undid on its own line, with their merges and commits


def find_reverts(structure: Structure, copies: Copies) -> Reverts:
    reach = _Reach(structure, copies)
    targets = _targets(structure, copies, reach)
    undone: dict[int, list[int]] = {}
    reapplied: dict[int, list[int]] = {}
    for row in sorted(targets, key=structure.graph.positions.__getitem__):
        rows = [each for target in targets[row] for each in _with_commits(structure, row, target)]
        # A long chain of reverts only ever takes the first change out and in, so each names just that.
        taken_out = (each for revert in rows for each in undone.get(revert, ()))
        if again := [each for each in taken_out if each not in targets and each not in rows]:
            reapplied[row] = list(dict.fromkeys(again))
        undone[row] = list(dict.fromkeys([*rows, *(each for revert in rows for each in reapplied.get(revert, ()))]))
    shown = _shown(structure, reach, targets)
    for row, rows in (*undone.items(), *shown.items()):
        structure.asks.join(row, rows)
    return Reverts(undone, reapplied, shown)


def whole(structure: Structure, actor: int, rows: Iterable[int]) -> list[int]:
    """Undoing or redoing a merge does that to its commits, and doing it to all of its commits does it to the merge."""
    changes = structure.changes
    found = dict.fromkeys(rows)
    for lead in dict.fromkeys(changes.leads[row] for row in found):
        has_all = lead in found or all(commit in found for commit in structure.essential_commits(lead))
        if has_all and lead != changes.leads[actor]:
            found |= dict.fromkeys([lead, *changes.members.of(lead)] if lead in found else [lead])
    return list(found)


def latest_before(structure: Structure, rows: list[int], later: int) -> int | None:
    """Of rows in graph order, the last that precedes this one and is no part of it."""
    positions = structure.graph.positions
    for at in reversed(range(bisect_left(rows, positions[later], key=positions.__getitem__))):
        if rows[at] != structure.changes.leads[later] and structure.ancestry.precedes(rows[at], later):
            return rows[at]
    return None


class _Reach:
    """A revert that was itself backported still names the original, but undoes the copy on its own line."""

    def __init__(self, structure: Structure, copies: Copies) -> None:
        self._structure, self._same = structure, copies.same
        self._holders: dict[int, list[int]] = {}
        for row in sorted(copies.picks, key=structure.graph.positions.__getitem__):
            for pick in copies.picks[row]:
                if pick.is_whole:
                    self._holders.setdefault(pick.origin, []).append(row)

    def of(self, revert: int, rows: Iterable[int]) -> list[int]:
        rows = list(rows)
        self._structure.asks.join(revert, rows)
        found = (self._one(revert, row) for row in rows if row not in (-1, self._structure.changes.leads[revert]))
        return sorted({row for row in found if row is not None}, key=self._structure.graph.positions.__getitem__)

    def _one(self, revert: int, row: int) -> int | None:
        structure, origin = self._structure, self._same.get(row, row)
        for each in (row, origin):
            if structure.ancestry.precedes(each, revert):
                return each
        lead = structure.changes.leads[origin]
        for held in (origin, self._same.get(lead, lead)):
            if (holder := latest_before(structure, self._holders.get(held, []), revert)) is not None:
                return holder if self._same.get(holder) == origin else origin  # a batch's other changes stay
        return None


def _targets(structure: Structure, copies: Copies, reach: _Reach) -> dict[int, list[int]]:
    """Gives what each revert names or quotes. A copy of a revert has the same targets."""
    targets = _named(structure, reach)
    targets |= _by_title(structure, {structure.changes.leads[row] for row in targets})
    for merge in [row for row in targets if row in structure.changes.members]:
        commits = structure.commits(merge)
        if len(commits) == 1:  # a later revert may name this commit, and not its merge
            targets.setdefault(commits[0], targets[merge])
    for row, origin in copies.same.items():
        if origin in targets:
            targets.setdefault(row, targets[origin])
    return targets


def _named(structure: Structure, reach: _Reach) -> dict[int, list[int]]:
    targets = {}
    for row, said in structure.references.items():
        if said.is_revert or said.reverted_hashes:
            by_hash = (_by_hash(structure, row, commit) for commit in said.reverted_hashes)
            quoted = read_pull(said.reverted_title or "", "")
            numbers = said.reverted_pulls or ([f"#{quoted.number}"] if quoted else [])
            if found := reach.of(row, by_hash) or reach.of(row, structure.pulls(row, numbers).values()):
                targets[row] = found
    return targets


def _by_hash(structure: Structure, revert: int, commit: str) -> int:
    """A mirror's messages name upstream hashes."""
    table = structure.table
    mirrored = [row for row in structure.having(revert, touchpoints.commit(commit)) if table.upstreams[row] == commit]
    return max(mirrored, key=table.keys.__getitem__) if mirrored else structure.find(revert, commit)


def _by_title(structure: Structure, settled: set[int]) -> dict[int, list[int]]:
    """The latest earlier commit with the quoted title. `revert(ui): x` may undo `fix(ui): x`."""
    in_scope, titled = cache(partial(_in_scope, structure)), cache(partial(_titled, structure))
    targets: dict[int, list[int]] = {}
    for row, said in structure.references.items():
        if not said.reverted_title or structure.changes.leads[row] in settled:
            continue
        title = bare_title(said.reverted_title)
        structure.asks.note(row, touchpoints.title(number_for(title)))
        options = [titled(number_for(title))]
        if said.reverted_scope:
            structure.asks.note(row, touchpoints.scope(said.reverted_scope))
            options.insert(0, in_scope(said.reverted_scope).get(title, []))
        for rows in options:
            if (target := latest_before(structure, rows, row)) is not None:
                targets.setdefault(row, [target])
    return targets


def _titled(structure: Structure, title_key: int) -> list[int]:
    table = structure.table
    rows = (row for row in table.having(touchpoints.title(title_key)) if table.title_keys[row] == title_key)
    return sorted(rows, key=structure.graph.positions.__getitem__)


def _in_scope(structure: Structure, scope: str) -> dict[str, list[int]]:
    """Gives rows in graph order, by their bare titles without the scope."""
    changes = structure.changes
    rows = changes.with_borrowers(structure.table.having(touchpoints.scope(scope)))
    found: dict[str, list[int]] = {}
    for row in sorted(rows, key=structure.graph.positions.__getitem__):
        scoped = SCOPED.match(changes.title(row))
        if scoped and scoped[1] == scope:
            found.setdefault(bare_title(scoped[2]), []).append(row)
    return found


def _with_commits(structure: Structure, revert: int, target: int) -> list[int]:
    """`git revert -m 1` takes out all that the merge brought, whatever kind of merge it was."""
    table = structure.table
    if not table.is_merge(target) or not structure.is_repository:
        return [target, *structure.changes.members.of(target)]
    named = table.says(revert).reverted_to
    base = structure.find(revert, named) if named else -1
    return added_by(
        table, structure.graph, target, base if base in table.parents(target) else table.first_parents[target]
    )


def _shown(structure: Structure, reach: _Reach, targets: Mapping[int, list[int]]) -> dict[int, list[int]]:
    """A merge is a revert if most of its commits are."""
    leads = structure.changes.leads
    shown = {}
    for row, rows in targets.items():
        if structure.is_on_a_line(row):
            shown[row] = [
                each for target in reach.of(row, rows) or rows for each in _with_commits(structure, row, target)
            ]
    for lead in dict.fromkeys(leads[row] for row in shown if leads[row] not in shown):
        commits = structure.commits(lead)
        if 2 * sum(commit in shown for commit in commits) > len(commits):
            shown[lead] = [row for commit in commits for row in shown.get(commit, ()) if leads[row] != lead]
    return {row: whole(structure, row, rows) for row, rows in shown.items() if rows}
