"""Finds the change that each commit folds under."""

from collections.abc import Iterator, Mapping, Sequence

from .copies.claims import Claim
from .copies.settle import Copies
from .keys import Keys
from .rows import PULL_MESSAGE
from .structure import Structure


def find_roots(structure: Structure, claims: Mapping[int, Claim], copies: Copies) -> dict[int, int]:
    """By row, gives the row that leads its change. One that is left out folds under its lead."""
    table, changes = structure.table, structure.changes
    steps = copies.steps | copies.same
    for row, towards in (*_mere_picks(structure, claims, copies), *_merged_twice(structure)):
        steps.setdefault(row, towards)
    ends = {row: _end_of_chain(table.keys, changes.leads, steps, row) for row in steps}
    return {member: end for row, end in ends.items() for member in changes.members.of(row)} | ends


def _mere_picks(structure: Structure, claims: Mapping[int, Claim], copies: Copies) -> Iterator[tuple[int, int]]:
    """A batch of picks that names none of them is a change of its own. Each commit folds into its origin."""
    for row, picks in copies.picks.items():
        is_named = row in claims and claims[row].evidence in ("trailer", "reference")
        if row in copies.only_picks and row in structure.off_main and (is_named or len(picks) == 1):
            yield row, picks[0].origin


def _merged_twice(structure: Structure) -> Iterator[tuple[int, int]]:
    """The titles must agree too, since equal numbers may come from a history that was imported."""
    table, changes = structure.table, structure.changes
    for row in structure.rows:
        if table.shapes[row] & PULL_MESSAGE and changes.prs[row] in changes.repeated_numbers:
            first, *_ = structure.numbered(row, changes.prs[row]) or [row]
            if first != row and table.titles[first] == table.titles[row]:
                structure.asks.join(row, [first])
                yield row, first


def _end_of_chain(keys: Keys, leads: Sequence[int], steps: Mapping[int, int], row: int) -> int:
    passed: dict[int, None] = {}
    while row not in passed:
        passed[row] = None
        row = steps.get(row, leads[row])
    # Messages can name each other in a circle; any member of it will do, as long as it is always the same.
    chain = list(passed)
    return min(chain[chain.index(row) :], key=keys.__getitem__)
