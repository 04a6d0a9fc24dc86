"""Links each follow-up to the changes that it mends."""

from collections.abc import Mapping

from .reverts import Reverts
from .structure import Structure


def find_follows(structure: Structure, same: Mapping[int, int], reverts: Reverts) -> dict[int, list[int]]:
    """By row, the origins of what it mends. Its copies and its merge mend those too."""
    table, leads = structure.table, structure.changes.leads
    follows: dict[int, set[int]] = {}
    for row, said in table.references.items():
        if not (said.mended_hashes or said.mended_pulls) or not structure.is_on_a_line(row):
            continue
        named = (*map(table.find, said.mended_hashes), *structure.pulls(row, said.mended_pulls).values())
        origin = same.get(row, row)
        own = {
            origin,
            leads[origin],
            leads[row],
            *structure.changes.members.get(origin, ()),
            *reverts.shown.get(row, ()),
        }
        earlier = (other for other in named if other >= 0 and not 0 < table.dates[row] < table.authored[other])
        if mended := {same.get(other, other) for other in earlier} - own:
            follows.setdefault(origin, set()).update(mended)
    for row, mended in list(follows.items()):
        if outside := {other for other in mended if leads[other] != leads[row]}:
            follows.setdefault(leads[row], set()).update(outside)
    follows |= {copy: follows[origin] for copy, origin in same.items() if origin in follows}
    return {row: sorted(rows, key=structure.graph.positions.__getitem__) for row, rows in follows.items()}
