"""Which tags and branches contain each commit.

Each commit that a ref names has a bit, and a row's *mask* has the bits of all that contain it.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import numpy as np

from .columns import Array, flags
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
    """Hands each bit down from child to parents.

    A bit that reaches the spine of a branch is in all earlier rows of that branch. From there on, only the rows with
    a parent before the branch need to hand it down.
    """
    order, positions = graph.order, graph.positions
    starts = _branch_starts(table, graph)
    numbers = {0: 0}  # by mask
    # These three are by position.
    handed = {positions[row]: bit for row, bit in bits.items()}
    spine_numbers: dict[int, int] = {}  # each holds back to the one before it
    own_numbers: dict[int, int] = {}  # of the rows that have more bits than the spine gives them
    is_pending = bytearray(flags(len(order), [*handed, *_forking_positions(table, graph, starts)]))
    position, start, from_the_spine = len(order), len(order), 0
    while (position := is_pending.rfind(True, 0, position)) >= 0:
        if position < start:
            start, from_the_spine = int(starts[position]), 0
        row, mask = order[position], handed.pop(position, 0) | from_the_spine
        if graph.mergers[row] < 0:
            spine_numbers[position], from_the_spine = numbers.setdefault(mask, len(numbers)), mask
        elif mask != from_the_spine:
            own_numbers[position] = numbers.setdefault(mask, len(numbers))
        for below in map(positions.__getitem__, table.parents(row)):
            if below < start or mask != from_the_spine:
                handed[below] = handed.get(below, 0) | mask
                is_pending[below] = True
    ends, of_stretches = zip(*sorted(spine_numbers.items()), strict=True)
    by_position = np.repeat(np.array(of_stretches, np.int32), np.diff(ends, prepend=-1))
    by_position[list(own_numbers)] = list(own_numbers.values())
    by_row = np.zeros(len(table.keys), np.int32)
    by_row[np.asarray(order)] = by_position
    return list(numbers), by_row


def _branch_starts(table: CommitTable, graph: Graph) -> Array:
    """By position, where its *branch* starts: a chain of first parents, with the rows that they were first to bring."""
    later = np.asarray(graph.order)[graph.main_size :]
    spine = later[np.asarray(graph.mergers)[later] < 0]
    opens_one = np.ones(len(spine), bool)
    opens_one[1:] = table.numbers["first_parents"][spine[1:]] != spine[:-1]
    openers = spine[opens_one]
    starts = np.concatenate([[0], np.asarray(graph.positions)[openers] - np.asarray(graph.brought)[openers]])
    return np.repeat(starts, np.diff(starts, append=len(graph.order)))


def _forking_positions(table: CommitTable, graph: Graph, starts: Array) -> list[int]:
    """Gives those of the rows that may have a parent before their branch."""
    later, positions = np.asarray(graph.order)[graph.main_size :], np.asarray(graph.positions)
    found = [graph.positions[row] for row in table.more_parents]
    for parents in (table.numbers["first_parents"][later], table.numbers["second_parents"][later]):
        found += positions[later[(parents >= 0) & (positions[parents] < starts[graph.main_size :])]].tolist()
    return found
