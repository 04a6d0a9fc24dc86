"""Walks the commit graph once: which commits are reachable, in what order, and which merge brought each."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from .table import CommitTable


class Graph(NamedTuple):
    """Columns by table row. They depend on the history alone, never on the order in which rows were added."""

    order: list[int]  # the reachable rows, parents first, the main line before other branches
    positions: list[int]  # in that order; in a log, counted from the oldest
    depths: list[int]  # higher than those of all its ancestors
    mergers: list[int]  # the innermost merge that first brought it; -1 for none
    brought: dict[int, int]  # how many commits a merge was the first to bring, with those of the merges within it


def walk(table: CommitTable, heads: Iterable[int], *, is_log: bool) -> Graph:
    size = len(table.keys)
    firsts, seconds = table.first_parents, table.second_parents
    # One more cell, so that the row -1 of a missing parent reads as seen, at depth 0.
    seen = bytearray(size) + b"\1"
    depths = [0] * (size + 1)
    mergers = [-1] * size
    order: list[int] = []
    stack: list[int] = []
    starts: dict[int, int] = {}

    def descend(row: int, merger: int) -> None:
        while not seen[row]:
            seen[row], mergers[row] = 1, merger
            stack.append(row)
            row = firsts[row]

    for head in heads:
        descend(head, -1)
        while stack:
            row = stack[-1]
            others = (seconds[row], *table.more_parents.get(row, ()))
            if unseen := [parent for parent in others if not seen[parent]]:
                starts.setdefault(row, len(order))
                descend(unseen[0], row)
            else:
                depths[row] = 1 + max(depths[firsts[row]], *map(depths.__getitem__, others))
                order.append(stack.pop())
    positions = [0] * size
    for position, row in enumerate(order):
        positions[row] = position
    brought = {merge: positions[merge] - start for merge, start in starts.items()}
    if is_log:
        positions = depths = list(range(size, 0, -1))  # a file's rows are newest first
    return Graph(order, positions, depths[:size], mergers, brought)


def added_by(table: CommitTable, graph: Graph, merge: int, base: int) -> list[int]:
    """As `git rev-list BASE..MERGE`. Unlike `brought`, it also has what another line had merged earlier."""
    is_new = {merge: True, base: False}
    pending = [(-graph.depths[merge], merge), (-graph.depths[base], base)]  # a heap, with the deepest on top
    found = []
    undecided = 1  # how many of the pending rows count as new
    heapq.heapify(pending)
    while undecided:
        row = heapq.heappop(pending)[1]
        if is_new[row]:
            found.append(row)
            undecided -= 1
        for parent in table.parents(row):
            if parent not in is_new:
                is_new[parent] = is_new[row]
                if is_new[row]:
                    undecided += 1
                heapq.heappush(pending, (-graph.depths[parent], parent))
            elif is_new[parent] and not is_new[row] and graph.depths[parent] < graph.depths[row]:
                is_new[parent] = False
                undecided -= 1
    return found
