"""Walks the graph once: which commits are reachable, in what order, and which pull request merged each."""

from collections.abc import Iterable
from typing import NamedTuple

from .table import MIRRORED, PULL_MESSAGE, CommitTable

# Of the commits that end in "Closes #N", the share that must tell pull requests from issues for all to be read so.
_TELLING_SHARE = 0.05
_FEWEST_CLOSING_LINES = 3


class Graph(NamedTuple):
    """Columns by table row. They depend on the history alone, never on the order in which rows were added."""

    order: list[int]  # the reachable rows, parents first, the main line before other branches
    positions: list[int]  # in that order; in a log, counted from the oldest
    depths: list[int]
    prs: list[int]  # a lead's pull request; 0 for none
    brought: dict[int, int]  # how many commits a merge added, with those of the pull requests within it
    leads: list[int]  # the merge that stands for the row's pull request, else the row itself
    members: dict[int, list[int]]  # a merge's commits, oldest first
    by_number: dict[int, int]  # see `pull_key`


def pull_key(table: CommitTable, row: int, number: int) -> int:
    """A mirror holds its own pull requests and its upstream's, which must not mix."""
    return -number if table.shapes[row] & MIRRORED else number


def walk(table: CommitTable, heads: Iterable[int], forge: str, *, is_log: bool) -> Graph:
    size, firsts, seconds, shapes = len(table.keys), table.first_parents, table.second_parents, table.shapes
    octopuses, batches = table.octopuses(), table.saying("batch")
    # Most logs give the parents of merges alone. A merge within a pull request may then bring in any of the main line.
    has_gaps = is_log and not any(first >= 0 > second for first, second in zip(firsts, seconds, strict=True))
    # One more cell, so that the row -1 of a missing parent reads as seen, at depth 0.
    seen, depths = bytearray(size) + b"\1", [0] * (size + 1)
    mergers, prs = [-1] * size, _numbers(table, forge)
    order: list[int] = []
    stack: list[int] = []
    brought: dict[int, int] = {}

    def descend(row: int, merger: int, number: int = 0) -> None:
        while not seen[row]:
            seen[row], mergers[row] = 1, merger
            if number:
                prs[row] = number
            stack.append(row)
            row = firsts[row]
            if has_gaps:
                merger = -1

    for head in heads:
        descend(head, -1)
        while stack:
            row = stack[-1]
            side = seconds[row]
            if row in octopuses:
                side = next((parent for parent in table.parents(row) if not seen[parent]), side)
            if not seen[side]:
                brought.setdefault(row, len(order))
            if seen[side]:
                if row in brought:
                    brought[row] = len(order) - brought[row]
                depths[row] = 1 + max(depths[firsts[row]], depths[side])
                order.append(stack.pop())
            elif row in batches:
                descend(side, -1, dict(zip(table.parents(row)[1:], batches[row], strict=False)).get(side, 0))
            else:
                descend(side, row if shapes[row] & PULL_MESSAGE else -1 if has_gaps else mergers[row])
    if is_log:
        positions = depths = list(range(size, 0, -1))  # a file's rows are newest first
    else:
        positions = [0] * size
        for position, row in enumerate(order):
            positions[row] = position
    return Graph(order, positions, depths[:size], prs, brought, *_pull_requests(table, order, mergers, prs))


def _numbers(table: CommitTable, forge: str) -> list[int]:
    """Where maintainers push by hand, "Closes #N" names the pull request. Elsewhere it names an issue."""
    prs, closing = list(table.prs), table.saying("closing_line")
    if forge == "github" and len(closing) > len(prs) - prs.count(0):
        is_habit = len(closing) >= max(len(prs) / 2, _FEWEST_CLOSING_LINES)
        if is_habit or len(table.saying("closes_a_pull")) >= _TELLING_SHARE * len(closing):
            for row, number in closing.items():
                prs[row] = number
    return prs


def _pull_requests(
    table: CommitTable, order: list[int], mergers: list[int], prs: list[int]
) -> tuple[list[int], dict[int, list[int]], dict[int, int]]:
    shapes = table.shapes
    leads = list(range(len(prs)))
    members: dict[int, list[int]] = {}
    squashes: dict[int, list[int]] = {}
    for row in order:
        merger = mergers[row]
        if merger >= 0 and not shapes[row] & PULL_MESSAGE:
            leads[row] = merger
            members.setdefault(merger, []).append(row)
            if prs[row] and prs[row] != prs[merger]:
                squashes.setdefault(merger, []).append(row)
    # One "(#12)" inside a merge is usually an issue. Several are squashed PRs, merged up together.
    first_with_number = {prs[row]: row for row in reversed(order) if prs[row]} if squashes else {}
    for merger, rows in squashes.items():
        own = {row for row in rows if first_with_number[prs[row]] == row}
        if len(own) > 1 or not prs[merger]:
            members[merger] = [row for row in members[merger] if row not in own]
            for row in own:
                leads[row] = row
    numbered = [row for row in reversed(order) if prs[row] and leads[row] == row]
    numbered.sort(key=lambda row: table.second_parents[row] >= 0)  # a merge wins over a subject that only cites it
    by_number = {-prs[row] if shapes[row] & MIRRORED else prs[row]: row for row in numbered}
    return leads, members, by_number


def plain_commits(table: CommitTable, graph: Graph, row: int) -> list[int]:
    """The commits that hold a row's changes: a pull request's own, else the row itself."""
    return [member for member in graph.members.get(row, ()) if table.second_parents[member] < 0] or [row]


def resolve_pulls(table: CommitTable, row: int, references: Iterable[str], project: str | None) -> list[int]:
    """The numbers among "#12" and "owner/repo#12" that belong to this repository."""
    # Only the repository's name is compared, since projects move between owners.
    name = None if project is None or table.shapes[row] & MIRRORED else project.rpartition("/")[2].lower()
    parts = (reference.partition("#") for reference in references)
    numbers = (int(number) for owner, _, number in parts if not (owner and name) or owner.lower().endswith(f"/{name}"))
    return list(dict.fromkeys(numbers))
