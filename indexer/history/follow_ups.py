"""Links each follow-up to the changes that it mends."""

from collections.abc import Mapping

from .reverts import Reverts
from .structure import Structure


def find_follows(structure: Structure, same: Mapping[int, int], reverts: Reverts) -> dict[int, list[int]]:
    """By row, gives the origins of what it mends. Its copies and its merge mend those too."""
    leads = structure.changes.leads
    follows: dict[int, set[int]] = {}
    for row, said in structure.references.items():
        names_any = said.mended_hashes or said.mended_pulls
        if names_any and structure.is_on_a_line(row) and (mended := _mended(structure, same, reverts, row)):
            follows.setdefault(same.get(row, row), set()).update(mended)
    for row, mended in list(follows.items()):
        if outside := {other for other in mended if leads[other] != leads[row]}:
            follows.setdefault(leads[row], set()).update(outside)
    follows |= {copy: follows[origin] for copy, origin in same.items() if origin in follows}
    return {row: sorted(rows, key=structure.graph.positions.__getitem__) for row, rows in follows.items()}


def _mended(structure: Structure, same: Mapping[int, int], reverts: Reverts, row: int) -> set[int]:
    """A commit mends neither what was written after it, nor its own change, nor what it reverts."""
    table, changes = structure.table, structure.changes
    said = table.says(row)
    named = [structure.find(row, commit) for commit in said.mended_hashes]
    named += structure.pulls(row, said.mended_pulls).values()
    structure.asks.join(row, named)
    earlier = (other for other in named if other >= 0 and not 0 < table.dates[row] < table.authored[other])
    origin = same.get(row, row)
    own = {origin, changes.leads[origin], changes.leads[row], *changes.members.of(origin)}
    return {same.get(other, other) for other in earlier} - own - set(reverts.shown.get(row, ()))
