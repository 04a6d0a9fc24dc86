"""Which tags and branches contain each commit.

Each commit that a ref names has a bit, and a row's *mask* has the bits of all that contain it.
"""

from collections.abc import Collection, Mapping

from .pulls import Graph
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
        self._forks: dict[int, int] = {}

    def precedes(self, earlier: int, later: int) -> bool:
        """True of every ancestor. Also of a row that landed first, if no ref has the later one without it."""
        positions, masks = self._graph.positions, self.masks
        return positions[earlier] < positions[later] and masks[earlier] & masks[later] == masks[later]

    def earliest(self, mask: int) -> list[int]:
        """The named rows of a mask that contain no other."""
        rows = []
        while mask:
            rows.append(self.named[(mask & -mask).bit_length() - 1])
            mask &= ~self.masks[rows[-1]]
        return rows

    def fork(self, row: int) -> int:
        """The position of the last commit of the main line that a row contains; -1 if none."""
        graph, masks = self._graph, self.masks
        if masks[row] & self.main:
            return graph.positions[row]
        if not self._forks:
            for other in graph.order:
                if not masks[other] & self.main:
                    self._forks[other] = -1
                    self._forks[other] = max(map(self.fork, self._table.parents(other)), default=-1)
        return self._forks[row]


def _containing_masks(table: CommitTable, order: list[int], bits: Mapping[int, int]) -> list[int]:
    firsts, seconds = table.first_parents, table.second_parents
    octopuses = table.octopuses()
    masks = [0] * (len(firsts) + 1)  # the last cell absorbs the row -1 of a missing parent
    for row in reversed(order):
        if row in bits:
            masks[row] |= bits[row]
        if mask := masks[row]:
            for parent in table.parents(row) if row in octopuses else (firsts[row], seconds[row]):
                known = masks[parent]
                if parent >= 0 and known is not mask:
                    # Long stretches of history share one number, instead of each holding a copy.
                    united = known | mask
                    masks[parent] = mask if united == mask else known if united == known else united
    return masks[:-1]
