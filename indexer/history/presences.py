"""Packs what questions about refs need of each record: where it is contained, in effect, and of no use."""

from array import array

import numpy as np

from ..model import presence
from ..model.presence import Masks
from ..model.record import number_for, record_id
from .dirty.relink import Relinked


def pack_presences(name: str, linked: Relinked) -> bytes:
    structure, memory = linked.history.structure, linked.memory
    keys, ancestry, releases = structure.table.keys, structure.ancestry, structure.releases
    numbers = memory.findings.standing_numbers
    groups: list[tuple[Masks, int]] = []
    serials = array("q")
    if structure.is_repository:
        order = np.asarray(structure.graph.order)
        serials.frombytes(
            structure.table.numbers["serials"][order[np.argsort(numbers[order], kind="stable")]].tobytes()
        )
        groups += zip((each.masks for each in memory.standings), np.bincount(numbers[order]).tolist(), strict=True)
    loose: dict[Masks, list[int]] = {}
    for key, (release, _) in linked.notes.summary.loose.items():  # no ref contains it, but it holds from its release on
        mask = ancestry.masks[releases.tags[release]] if release else 0
        loose.setdefault(Masks(0, mask, mask, mask), []).append(number_for(record_id(name, key)))
    for masks, own in loose.items():
        groups.append((masks, len(own)))
        serials.extend(own)
    refs = {keys[row]: row for row in ancestry.named} | releases.branches | releases.tags
    places = {ref: ancestry.place(row) for ref, row in refs.items()}
    return presence.pack(places, releases.lines, releases.series, groups, serials, numbers[ancestry.named].tolist())
