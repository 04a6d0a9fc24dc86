"""Links each revert to what it undoes, and works out what stays undone."""

from collections.abc import Mapping
from typing import NamedTuple

from ..message.subject import SQUASH_SUFFIX, read_pull
from .backports import Backports
from .pulls import Graph, pull_key, resolve_pulls
from .table import CommitTable


class Reverts(NamedTuple):
    undoes: dict[int, list[int]]
    reverted: set[int]


def find_reverts(
    table: CommitTable, graph: Graph, backports: Backports, titles: list[str], project: str | None
) -> Reverts:
    targets = _named(table, graph, project)
    targets |= _by_title(table, graph, titles, {graph.leads[row] for row in targets})
    copies: dict[tuple[int, int], list[int]] = {}
    for row, origins in backports.origins.items():
        for origin in origins:
            copies.setdefault((origin, graph.lines[row]), []).append(row)
    for row, rows in targets.items():
        # A revert that was itself backported still names the original, but undoes the copy on its own line.
        line = graph.lines[row]
        local = ([target] if graph.lines[target] == line else copies.get((target, line), [target]) for target in rows)
        targets[row] = [target for found in local for target in found if target != row]
    for lead in sorted({graph.leads[row] for row in targets}):
        commits = _plain_members(table, graph, lead)
        if lead not in targets and 2 * sum(commit in targets for commit in commits) > len(commits):
            undone = (target for commit in commits for target in targets.get(commit, ()))
            targets[lead] = [target for target in undone if graph.leads[target] != lead]
    undoes = {row: whole for row, rows in targets.items() if (whole := _whole(table, graph, row, rows))}
    return Reverts(undoes, _still_undone(graph, backports, undoes))


def _named(table: CommitTable, graph: Graph, project: str | None) -> dict[int, list[int]]:
    upstreams = dict(sorted((said["upstream"], key) for key, said in table.references.items() if "upstream" in said))
    targets = {}
    for key, said in table.references.items():
        if not ("reverted_hashes" in said or "reverted_pulls" in said or "reverted_title" in said):
            continue
        row = table.rows[key]
        # A mirror's messages name upstream hashes.
        found = [table.find(upstreams.get(commit, commit)) for commit in said.get("reverted_hashes", ())]
        if max(found, default=-1) < 0:
            numbers = resolve_pulls(table, row, said.get("reverted_pulls", ()), project)
            if not numbers and (quoted := read_pull(said.get("reverted_title", ""), "")):
                numbers = [quoted.number]
            found = [graph.by_number.get(pull_key(table, row, number), -1) for number in numbers]
        if known := [target for target in found if target >= 0 and target != graph.leads[row]]:
            targets[row] = known
    return targets


def _by_title(table: CommitTable, graph: Graph, titles: list[str], settled: set[int]) -> dict[int, list[int]]:
    """The latest earlier commit with the quoted title, on the revert's own line or else on the main line."""
    quoted = {
        table.rows[key]: said["reverted_title"] for key, said in table.references.items() if "reverted_title" in said
    }
    quoted = {row: title for row, title in quoted.items() if graph.leads[row] not in settled}
    wanted = set(quoted.values())
    bearers: dict[str, list[int]] = {}
    for row in graph.order if wanted else ():
        title = titles[row]
        if title in wanted or (title[-1:] == ")" and (title := SQUASH_SUFFIX.sub("", title)) in wanted):
            bearers.setdefault(title, []).append(row)
    targets = {}
    for row, title in quoted.items():
        line, depth = graph.lines[row], graph.depths[graph.leads[row]]
        earlier = [
            other
            for other in bearers.get(title, ())
            if graph.depths[other] < depth and graph.lines[other] in (0, line) and other != row
        ]
        if earlier:
            targets[row] = [max(earlier, key=lambda other: (graph.lines[other] == line, graph.depths[other]))]
    return targets


def _plain_members(table: CommitTable, graph: Graph, lead: int) -> list[int]:
    return [row for row in graph.members.get(lead, ()) if table.second_parents[row] < 0]


def _whole(table: CommitTable, graph: Graph, revert: int, rows: list[int]) -> list[int]:
    """Undoing a merge undoes its commits, and undoing all of its commits undoes the merge."""
    undone = dict.fromkeys(rows)
    for lead in dict.fromkeys(graph.leads[row] for row in rows):
        if lead != graph.leads[revert] and (
            lead in undone or all(commit in undone for commit in _plain_members(table, graph, lead))
        ):
            undone |= dict.fromkeys([lead, *graph.members.get(lead, ())])
    return list(undone)


def _still_undone(graph: Graph, backports: Backports, undoes: Mapping[int, list[int]]) -> set[int]:
    reverted: set[int] = set()
    # Newest first, so that a revert's own fate is known before it counts.
    for row in sorted(undoes, key=lambda row: (-graph.depths[graph.leads[row]], -graph.depths[row], graph.lines[row])):
        if row not in reverted and graph.leads[row] not in reverted:
            is_copy = bool(backports.origins.get(row))
            reverted.update(target for target in undoes[row] if not is_copy or graph.lines[target] == graph.lines[row])
    return reverted
