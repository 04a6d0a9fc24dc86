"""Links each backport to the change that it copies."""

from collections import Counter
from typing import NamedTuple

from .pulls import Graph, pull_key, resolve_pulls
from .table import PULL_MESSAGE, CommitTable


class Backports(NamedTuple):
    origins: dict[int, list[int]]  # by row; empty where the message names an origin that is not indexed
    numbers: dict[int, list[int]]  # the origins' pull requests
    folds_into: dict[int, int]


def find_backports(table: CommitTable, graph: Graph, project: str | None) -> Backports:
    origins, numbers = _declared(table, graph, project)
    declared = set(numbers)
    for row, original in _silent_copies(table, graph).items():
        if not origins.get(row):
            origins[row] = [original]
    folds_into = {row: rows[0] for row, rows in origins.items() if rows}
    for lead in sorted({graph.leads[row] for row in origins}):
        members = graph.members.get(lead, [])
        if lead not in declared and not origins.get(lead):
            rows = list(dict.fromkeys(graph.leads[row] for member in members for row in origins.get(member, ())))
            origins[lead] = rows
            # A batch of picks is a change of its own; each of its commits folds into its origin.
            if len(rows) == 1 and 2 * sum(member in origins for member in members) >= len(members):
                folds_into[lead] = rows[0]
        for member in members if lead in declared else ():
            origins.setdefault(member, origins[lead])
            numbers.setdefault(member, numbers[lead])
    for row, rows in origins.items():
        if row not in numbers:
            numbers[row] = list(dict.fromkeys(filter(None, (table.prs[graph.leads[origin]] for origin in rows))))
    return Backports(origins, numbers, folds_into)


def _declared(
    table: CommitTable, graph: Graph, project: str | None
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    origins: dict[int, list[int]] = {}
    numbers: dict[int, list[int]] = {}
    for key, said in table.references.items():
        row = table.rows[key]
        found = []
        picked = said.get("picked_pulls") or (graph.lines[row] and said.get("mentioned_picks"))
        if picked and (pulls := resolve_pulls(table, row, picked, project)):
            numbers[row] = pulls
            found = [graph.by_number.get(pull_key(table, row, number), -1) for number in pulls]
        elif "picked_hashes" in said:
            found = [table.find(commit) for commit in said["picked_hashes"]]
        if found:
            origins[row] = [origin for origin in found if origin >= 0 and graph.leads[origin] != graph.leads[row]]
            # Authors also pick from their own drafts; on the main line, an unknown hash is most likely that.
            if not origins[row] and row not in numbers and not graph.lines[row] and table.first_parents[row] >= 0:
                del origins[row]
    return origins, numbers


def _silent_copies(table: CommitTable, graph: Graph) -> dict[int, int]:
    """Commits that repeat one on another line: the same authorship, or the same distinctive title and files."""
    lines, author_keys, title_path_keys = graph.lines, table.author_keys, table.title_path_keys
    off_main = [row for row in graph.order if lines[row]]
    wanted_author_keys, wanted_title_path_keys = (
        {author_keys[row] for row in off_main},
        {title_path_keys[row] for row in off_main} - {0},
    )
    first_stamped = {author_keys[row]: row for row in reversed(graph.order) if author_keys[row] in wanted_author_keys}
    scoped = [row for row in graph.order if title_path_keys[row] in wanted_title_path_keys]
    first_scoped = {title_path_keys[row]: row for row in reversed(scoped)}
    repeated = {
        scope for (scope, _), count in Counter((title_path_keys[r], lines[r]) for r in scoped).items() if count > 1
    }
    on_main = {
        author_keys[row]: row
        for row in reversed(graph.order)
        if not lines[row] and author_keys[row] in wanted_author_keys
    }
    copies = {}
    for row in off_main:
        if table.second_parents[row] >= 0 and not table.shapes[row] & PULL_MESSAGE:
            continue
        original = on_main.get(author_keys[row], first_stamped[author_keys[row]])
        if original == row and title_path_keys[row] and title_path_keys[row] not in repeated:
            original = first_scoped[title_path_keys[row]]
        if lines[original] != lines[row]:
            copies[row] = original
    return copies
