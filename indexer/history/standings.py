"""Where a commit stands with each ref, and what its record says of that. Most rows share theirs with many others."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from ..model.presence import Masks
from .link import History
from .links import find_redoes, home
from .masks import union
from .rows import PULL_MESSAGE
from .shipping import Shipping, find_shipping
from .structure import Structure


class Standing(NamedTuple):
    masks: Masks
    is_off_main: bool
    packages: tuple[str, ...]  # those that its change touches


class Outcomes:
    """Tells what a standing comes to, under the releases and lines as they are now."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._shipping = cache(partial(find_shipping, structure))

    def shipping(self, standing: Standing) -> Shipping:
        masks, tags = standing.masks, self._structure.releases.tag_mask
        return self._shipping(masks.contains & tags, masks.in_effect & tags, standing.packages)

    def digest(self, standing: Standing) -> int:
        masks = standing.masks
        is_at_home = masks.some_in_effect & home(self._structure, masks.contains, is_off_main=standing.is_off_main)
        return zlib.crc32(repr((self.shipping(standing), bool(is_at_home))).encode())


def find_standings(history: History) -> list[Standing]:
    """Gives one for each of the rows to link."""
    structure, masks_of = history.structure, _mask_finder(history)
    table, same = structure.table, history.copies.same
    distinct: dict[Standing, Standing] = {}
    found = []
    for row in structure.rows:
        standing = Standing(masks_of(row), row in structure.off_main, tuple(table.packages[same.get(row, row)]))
        found.append(distinct.setdefault(standing, standing))
    return found


def _mask_finder(history: History) -> Callable[[int], Masks]:
    structure, undoes, redoes = history.structure, history.reverts.shown, find_redoes(history)
    table, changes = structure.table, structure.changes
    everywhere = union(structure.ancestry.bits.values())

    def anywhere(rows: Sequence[int]) -> int:
        return union(history.effect(row).some for row in rows)

    def where_of_no_use(row: int) -> int:
        if table.is_merge(row) and not table.shapes[row] & PULL_MESSAGE and row not in changes.members:
            return everywhere  # a merge of two lines has no change of its own
        revert = row if row in undoes else changes.leads[row]
        if revert in undoes:
            if revert in history.reverts.reapplied or revert in redoes:
                return everywhere  # the change that a revert of a revert brings back stands for it
            return everywhere & ~anywhere(undoes[revert])
        if row in history.relands:
            return union(history.effect(each).whole for each in history.relands[row])
        return 0

    def masks_of(row: int) -> Masks:
        mends = anywhere(history.follows[row]) if row in history.follows else 0
        return Masks(structure.ancestry.masks[row], *history.effect(row), where_of_no_use(row), mends)

    return masks_of
