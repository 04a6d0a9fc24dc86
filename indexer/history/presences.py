"""Packs what questions about refs need of each record: where it is contained, in effect, and of no use."""

from collections.abc import Callable, Sequence

from ..model import presence
from ..model.presence import Masks
from ..model.record import number_for, record_id
from .link import History
from .links import find_redoes
from .masks import union
from .rows import PULL_MESSAGE


def pack_presences(name: str, history: History) -> bytes:
    structure, presence_of = history.structure, _presence_finder(history)
    keys, ancestry, releases = structure.table.keys, structure.ancestry, structure.releases
    serials: dict[Masks, list[int]] = {}
    if structure.is_repository:
        for row in structure.graph.order:
            serials.setdefault(presence_of(row), []).append(number_for(record_id(name, keys[row])))
    for entry in history.noted.loose:  # no ref contains it, but it holds from its release on
        mask = ancestry.masks[releases.tags[entry.release]] if entry.release else 0
        serials.setdefault(Masks(0, mask, mask, mask), []).append(number_for(record_id(name, entry.key)))
    refs = {keys[row]: row for row in ancestry.named} | releases.branches | releases.tags
    places = {ref: ancestry.place(row) for ref, row in refs.items()}
    return presence.pack(places, releases.lines, releases.series, serials, list(map(presence_of, ancestry.named)))


def _presence_finder(history: History) -> Callable[[int], Masks]:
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

    def presence_of(row: int) -> Masks:
        mends = anywhere(history.follows[row]) if row in history.follows else 0
        return Masks(structure.ancestry.masks[row], *history.effect(row), where_of_no_use(row), mends)

    return presence_of
