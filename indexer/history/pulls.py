"""Walks the graph once: which commits are reachable, in what order, and which pull request merged each."""

from collections.abc import Iterable
from typing import NamedTuple

from .table import MIRRORED, PULL_MESSAGE, CommitTable


class Graph(NamedTuple):
    """Columns by table row. They depend on the history alone, never on the order in which rows were added."""

    order: list[int]  # the reachable rows, parents first, the main line before other branches
    depths: list[int]
    lines: list[int]  # 0 is the main line; a pull request's commits are on the line that it was merged into
    leads: list[int]  # the merge that stands for the row's pull request, else the row itself
    members: dict[int, list[int]]  # a merge's commits, oldest first
    by_number: dict[int, int]  # see `pull_key`


def pull_key(table: CommitTable, row: int, number: int) -> int:
    """A mirror holds its own pull requests and its upstream's, which must not mix."""
    return -number if table.shapes[row] & MIRRORED else number


def walk(table: CommitTable, heads: Iterable[int], *, one_line: bool) -> Graph:
    """`one_line` is for logs, whose parents are too incomplete to tell branches apart."""
    size, firsts, seconds, shapes = len(table.keys), table.first_parents, table.second_parents, table.shapes
    octopuses = table.octopuses()
    # One more cell, so that the row -1 of a missing parent reads as seen, at depth 0.
    seen, depths = bytearray(size) + b"\1", [0] * (size + 1)
    mergers, lines = [-1] * size, [0] * size
    order: list[int] = []
    stack: list[int] = []
    line_count = 0

    def descend(row: int, merger: int, line: int) -> None:
        while not seen[row]:
            seen[row], mergers[row], lines[row] = 1, merger, line
            stack.append(row)
            row = firsts[row]

    for head in heads:
        descend(head, -1, line_count)
        while stack:
            row = stack[-1]
            side = seconds[row]
            if row in octopuses:
                side = next((parent for parent in table.parents(row) if not seen[parent]), side)
            if seen[side]:
                depths[row] = 1 + max(depths[firsts[row]], depths[side])
                order.append(stack.pop())
            elif shapes[row] & PULL_MESSAGE:
                descend(side, row, lines[row])
            elif mergers[row] >= 0 or one_line:
                descend(side, mergers[row], lines[row])
            else:
                line_count += 1
                descend(side, -1, line_count)
        line_count += not one_line
    leads, members, by_number = _pull_requests(table, order, mergers)
    return Graph(order, depths[:size], lines, leads, members, by_number)


def _pull_requests(
    table: CommitTable, order: list[int], mergers: list[int]
) -> tuple[list[int], dict[int, list[int]], dict[int, int]]:
    prs, shapes = table.prs, table.shapes
    leads = list(range(len(prs)))
    members: dict[int, list[int]] = {}
    squashes: dict[int, list[int]] = {}
    for row in order:
        merger = mergers[row]
        if merger >= 0 and not shapes[row] & PULL_MESSAGE:
            leads[row] = merger
            members.setdefault(merger, []).append(row)
            if prs[row]:
                squashes.setdefault(merger, []).append(row)
    # One "(#12)" inside a merge is usually an issue. Several are squashed PRs, merged up together.
    first_with_number = {prs[row]: row for row in reversed(order) if prs[row]} if squashes else {}
    for merger, rows in squashes.items():
        own = {row for row in rows if first_with_number[prs[row]] == row}
        if len(own) > 1:
            members[merger] = [row for row in members[merger] if row not in own]
            for row in own:
                leads[row] = row
    numbered = [row for row in reversed(order) if prs[row] and leads[row] == row]
    numbered.sort(key=lambda row: shapes[row] & PULL_MESSAGE)  # a merge wins over a subject that only cites it
    by_number = {-prs[row] if shapes[row] & MIRRORED else prs[row]: row for row in numbered}
    return leads, members, by_number


def resolve_pulls(table: CommitTable, row: int, references: Iterable[str], project: str | None) -> list[int]:
    """The numbers among "#12" and "owner/repo#12" that belong to this repository."""
    # Only the repository's name is compared, since projects move between owners.
    name = None if project is None or table.shapes[row] & MIRRORED else project.rpartition("/")[2].lower()
    parts = (reference.partition("#") for reference in references)
    numbers = (int(number) for owner, _, number in parts if not (owner and name) or owner.lower().endswith(f"/{name}"))
    return list(dict.fromkeys(numbers))
