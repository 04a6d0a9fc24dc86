"""Which tags and branches contain each commit.

Each commit that a ref names has a bit, and a row's *mask* has the bits of all that contain it.
"""

from collections.abc import Collection, Mapping
from functools import cached_property

from .graph import Graph
from .masks import lowest_place
from .table import CommitTable


class Ancestry:
    def __init__(self, table: CommitTable, graph: Graph, named: Collection[int], main: int) -> None:
        """`named` has the rows that refs name, and `main` is one of them; -1 for a log, which is all one line."""
        self._table, self._graph = table, graph
        # In graph order, so that the lowest bit of a mask has no other before it.
        self.named = sorted(named, key=graph.positions.__getitem__)
        self.bits = {row: 1 << place for place, row in enumerate(self.named)}
        self.masks = _containing_masks(table, graph.order, self.bits) if main >= 0 else [1] * len(table.keys)
        self.main = self.bits.get(main, 1)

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
        """The position of the last commit of the main line that a row contains; -1 if none."""
        return self._forks.get(row, self._graph.positions[row])

    @cached_property
    def _forks(self) -> dict[int, int]:
        forks: dict[int, int] = {}
        for row in self._graph.order:
            if not self.masks[row] & self.main:
                parents = self._table.parents(row)
                forks[row] = max((forks.get(parent, self._graph.positions[parent]) for parent in parents), default=-1)
        return forks


def _containing_masks(table: CommitTable, order: list[int], bits: Mapping[int, int]) -> list[int]:
    firsts, seconds = table.first_parents, table.second_parents
    masks = [0] * (len(firsts) + 1)  # the last cell absorbs the row -1 of a missing parent
    for row in reversed(order):
        if row in bits:
            masks[row] |= bits[row]
        if mask := masks[row]:
            for parent in table.parents(row) if row in table.more_parents else (firsts[row], seconds[row]):
                known = masks[parent]
                if parent >= 0 and known is not mask:
                    # Long stretches of history share one number, instead of each holding a copy.
                    united = known | mask
                    if united == mask:
                        masks[parent] = mask
                    elif united != known:
                        masks[parent] = united
    return masks[:-1]
