"""Which tags and branches contain each commit.

Each commit that a ref names has a bit, and a row's *mask* has the bits of all that contain it.
"""

import heapq
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import numpy as np

from .columns import Array
from .graph import Graph
from .masks import lowest_place, places_in
from .table import CommitTable


class Ancestry:
    def __init__(self, table: CommitTable, graph: Graph, named: Collection[int], main: int) -> None:
        """`named` has the rows that refs name, and `main` is one of them; -1 for a log, which is all one line."""
        self._graph = graph
        # In graph order, so that the lowest bit of a mask has no other before it.
        self.named = sorted(named, key=graph.positions.__getitem__)
        self.bits = {row: 1 << place for place, row in enumerate(self.named)}
        self.main = self.bits.get(main, 1)
        # Long stretches of history have one mask. Each row has the number of its own among the distinct ones.
        self.distinct_masks, self.mask_numbers = [1], np.zeros(len(table.keys), np.int32)
        if main >= 0:
            self.distinct_masks, self.mask_numbers = _containing_masks(table, graph, self.bits)
        self.masks: list[int] = np.array(self.distinct_masks, object)[self.mask_numbers].tolist()

    def stretches(self) -> Iterator[tuple[int, int, int]]:
        """Goes through the graph's order, and gives the start, the end and the mask of each run of rows with one."""
        numbers = self.mask_numbers[np.asarray(self._graph.order)]
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        ends = [*starts[1:].tolist(), len(numbers)]
        masks = map(self.distinct_masks.__getitem__, numbers[starts].tolist())
        return zip(starts.tolist(), ends, masks, strict=False)

    def precedes(self, earlier: int, later: int) -> bool:
        """True of every ancestor. Also of a row that landed first, if no ref has the later one without it."""
        positions, masks = self._graph.positions, self.masks
        return positions[earlier] < positions[later] and masks[earlier] & masks[later] == masks[later]

    def earliest(self, mask: int) -> list[int]:
        """The named rows of a mask that contain no other."""
        rows = []
        while mask:
            rows.append(self.named[lowest_place(mask)])
            mask &= ~self.masks[rows[-1]]
        return rows

    def place(self, row: int) -> int:
        """The row must be one that a ref names."""
        return lowest_place(self.bits[row])

    def containing_others(self, row: int) -> int:
        """The mask of a named row, without its own bit."""
        return self.masks[row] ^ self.bits[row]

    def fork(self, row: int) -> int:
        """The position of the last commit of the main line that a named row contains; -1 if none."""
        return self._forks.get(self.place(row), -1)

    @cached_property
    def _forks(self) -> dict[int, int]:
        """By place."""
        forks: dict[int, int] = {}
        seen = 0
        for _, end, mask in reversed(list(self.stretches())):
            if mask & self.main and mask & ~seen:
                forks |= dict.fromkeys(places_in(mask & ~seen), end - 1)
                seen |= mask
        return forks


def _containing_masks(table: CommitTable, graph: Graph, bits: Mapping[int, int]) -> tuple[list[int], Array]:
    """Hands each bit down from child to parents. One that reaches the spine is in all earlier rows, and stops there."""
    order, positions = graph.order, graph.positions
    numbers = {0: 0}  # by mask
    by_position = np.zeros(len(order), np.int32)
    own_numbers: dict[int, int] = {}  # by position, of the rows that have more bits than the spine gives them
    handed = {positions[row]: bit for row, bit in bits.items()}  # by position
    pending = [-position for position in handed]  # a heap, with the latest on top
    heapq.heapify(pending)
    from_the_spine, spine_end = 0, 0
    while pending:
        position = -heapq.heappop(pending)
        row, mask = order[position], handed.pop(position) | from_the_spine
        if mask == from_the_spine:
            continue
        number = numbers.setdefault(mask, len(numbers))
        if position < graph.main_size and graph.mergers[row] < 0:
            by_position[position + 1 : spine_end] = numbers[from_the_spine]
            from_the_spine, spine_end = mask, position + 1
            continue
        own_numbers[position] = number
        for parent in table.parents(row):
            if (below := positions[parent]) in handed:
                handed[below] |= mask
            else:
                handed[below] = mask
                heapq.heappush(pending, -below)
    by_position[:spine_end] = numbers[from_the_spine]
    by_position[list(own_numbers)] = list(own_numbers.values())
    by_row = np.zeros(len(table.keys), np.int32)
    by_row[np.asarray(order)] = by_position
    return list(numbers), by_row
