"""Finds the change that each commit folds under."""

from collections.abc import Iterator, Mapping, Sequence

from .changes import pull_key
from .link import History
from .rows import PULL_MESSAGE
from .structure import Structure


def find_roots(history: History) -> list[int]:
    """For each row, gives the row that leads its change."""
    table, changes = history.structure.table, history.structure.changes
    steps = history.copies.steps | history.copies.same
    for row, towards in (*_mere_picks(history), *_merged_twice(history.structure)):
        steps.setdefault(row, towards)
    ends = {row: _end_of_chain(table.keys, changes.leads, steps, row) for row in steps}
    roots = list(changes.leads)
    for row, end in ends.items():
        roots[row] = end
        for member in changes.members.get(row, ()):
            roots[member] = ends.get(member, end)
    return roots


def _mere_picks(history: History) -> Iterator[tuple[int, int]]:
    """A batch of picks that names none of them is a change of its own. Each commit folds into its origin."""
    for row, picks in history.copies.picks.items():
        is_named = row in history.claims and history.claims[row].evidence in ("trailer", "reference")
        if row in history.copies.only_picks and row in history.structure.off_main and (is_named or len(picks) == 1):
            yield row, picks[0].origin


def _merged_twice(structure: Structure) -> Iterator[tuple[int, int]]:
    """The titles must agree too, since equal numbers may come from a history that was imported."""
    table, changes = structure.table, structure.changes
    for row, number in enumerate(changes.prs):
        if number and table.shapes[row] & PULL_MESSAGE:
            first = changes.by_number.get(pull_key(table, row, number), row)
            if first != row and table.titles[first] == table.titles[row]:
                yield row, first


def _end_of_chain(keys: Sequence[str], leads: Sequence[int], steps: Mapping[int, int], row: int) -> int:
    passed: dict[int, None] = {}
    while row not in passed:
        passed[row] = None
        row = steps.get(row, leads[row])
    # Messages can name each other in a circle; any member of it will do, as long as it is always the same.
    chain = list(passed)
    return min(chain[chain.index(row) :], key=keys.__getitem__)
