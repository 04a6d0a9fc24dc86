"""Walks the commit graph once: which commits are reachable, in what order, and which merge brought each."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .columns import Array, Column, column, flags, listed, padded
from .table import CommitTable


class Graph(NamedTuple):
    """Columns by table row. They depend on the history alone, never on the order in which rows were added."""

    order: Column  # the reachable rows, parents first, the main line before other branches
    positions: Column  # in that order; in a log, counted from the oldest. It is -1 for a row that is not reached
    depths: Column  # higher than those of all its ancestors
    mergers: Column  # the innermost merge that first brought it; -1 for none
    brought: Column  # how many commits a merge was the first to bring, with those of the merges within it
    main_size: int  # how many rows the first head contains

    def is_on_the_spine(self, row: int) -> bool:
        """The *spine* is the main line's first parents. Each of them contains just the rows up to its position."""
        return row < len(self.positions) and 0 <= self.positions[row] < self.main_size and self.mergers[row] < 0


def walk(table: CommitTable, heads: Sequence[int], earlier: Graph | None = None) -> Graph:
    """Starts where the main line leaves the spine of the earlier graph, since up to there it would find the same."""
    size = len(table.keys)
    kept = _unchanged_start(table, heads[0], earlier) if earlier and heads else listed(())
    is_kept = flags(size, kept)

    def starting(values: Column, blank: int) -> Array:
        blanks = np.full(size + 1, blank, np.int32)  # one more, so that the row -1 of a missing parent has a value
        return np.where(np.append(is_kept, False), padded(values, blanks), blanks)

    depths = starting(earlier.depths if earlier else (), 0)
    mergers = starting(earlier.mergers if earlier else (), -1)
    brought = starting(earlier.brought if earlier else (), 0)
    walked = _walk_on(table, heads, bytearray(np.append(is_kept, True)), depths.data, mergers.data, brought.data)
    order = np.append(kept, listed(walked)).astype(np.int32)
    positions = positions_in(order, size)
    main_size = int(positions[heads[0]]) + 1 if heads else 0
    depths, mergers, brought = depths[:size], mergers[:size], brought[:size]
    return Graph(column(order), column(positions), column(depths), column(mergers), column(brought), main_size)


def positions_in(order: Array, size: int) -> Array:
    positions = np.full(size, -1, np.int32)
    positions[order] = np.arange(len(order), dtype=np.int32)
    return positions


def walk_a_log(table: CommitTable) -> Graph:
    newest_first = column(np.arange(len(table.keys), 0, -1, dtype=np.int32))
    return walk(table, range(len(table.keys)))._replace(positions=newest_first, depths=newest_first, main_size=0)


def _unchanged_start(table: CommitTable, main: int, earlier: Graph) -> Array:
    row = main
    while row >= 0 and not earlier.is_on_the_spine(row):
        row = table.first_parents[row]
    return np.asarray(earlier.order)[: earlier.positions[row] + 1 if row >= 0 else 0]


def _walk_on(
    table: CommitTable,
    heads: Sequence[int],
    seen: bytearray,
    depths: memoryview,
    mergers: memoryview,
    brought: memoryview,
) -> list[int]:
    """Gives the rows that are not yet seen, in order, and fills in their values."""
    firsts, seconds = table.first_parents, table.second_parents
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
            depth = depths[firsts[row]]
            if seconds[row] >= 0 or row in table.more_parents:
                others = (seconds[row], *table.more_parents.get(row, ()))
                if unseen := [parent for parent in others if not seen[parent]]:
                    starts.setdefault(row, len(order))
                    descend(unseen[0], row)
                    continue
                depth = max(depth, *map(depths.__getitem__, others))
                brought[row] = len(order) - starts.pop(row, len(order))
            depths[row] = depth + 1
            order.append(stack.pop())
    return order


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
