"""Links each follow-up to the changes that it mends."""

from collections.abc import Iterable

from .backports import Backports
from .layout import Layout
from .pulls import pull_key, resolve_pulls
from .reverts import Reverts


def find_follows(layout: Layout, backports: Backports, reverts: Reverts) -> dict[int, list[int]]:
    """By row, the origins of what it mends. Its copies and its pull request mend those too."""
    table, graph, same = layout.table, layout.graph, backports.same
    follows: dict[int, set[int]] = {}
    for row in filter(layout.is_on_a_line, {*table.saying("mended_hashes"), *table.saying("mended_pulls")}):
        said = table.references_of(row)
        numbers = resolve_pulls(table, row, said.get("mended_pulls", ()), layout.project)
        named = (
            *map(table.find, said.get("mended_hashes", ())),
            *(graph.by_number.get(pull_key(table, row, number), -1) for number in numbers),
        )
        origin = same.get(row, row)
        own = {origin, graph.leads[origin], graph.leads[row], *graph.members.get(origin, ())}
        own.update(reverts.undoes.get(row, ()))
        earlier = (other for other in named if other >= 0 and not 0 < table.dates[row] < table.authored[other])
        if mended := {same.get(other, other) for other in earlier} - own:
            follows.setdefault(origin, set()).update(mended)
    for row, mended in list(follows.items()):
        lead = graph.leads[row]
        if outside := {other for other in mended if graph.leads[other] != lead}:
            follows.setdefault(lead, set()).update(outside)
    follows |= {copy: follows[origin] for copy, origin in same.items() if origin in follows}
    return {row: sorted(rows, key=graph.positions.__getitem__) for row, rows in follows.items()}


def whole_changes(layout: Layout, backports: Backports, rows: Iterable[int]) -> set[int]:
    """These rows with their copies; a pull request with its commits, and a commit with its pull request."""
    graph, origins = layout.graph, {backports.same.get(row, row) for row in rows}
    found = {each for row in origins for each in (row, graph.leads[row], *graph.members.get(row, ()))}
    return found | {copy for copy, origin in backports.same.items() if origin in found}
