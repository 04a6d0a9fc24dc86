"""What one linking leaves for the next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...model.presence import Presences
from ..asks import Asks
from ..census import Census
from ..columns import Array, column, pack, padded, unpack
from ..graph import Graph
from ..mailmap import parse_mailmap
from ..standings import Standing
from ..structure import Outline, Structure
from .places import Roles

_GRAPH_COLUMNS = ("order", "positions", "depths", "mergers", "brought")


class Facts(NamedTuple):
    """What the first steps say of each row, besides its place in the order and its mask."""

    leads: Array
    prs: Array
    title_rows: Array
    is_off_main: Array

    @classmethod
    def of(cls, structure: Structure) -> "Facts":
        changes = structure.changes
        is_off_main = np.zeros(len(changes.leads), bool)
        is_off_main[list(structure.off_main)] = True
        return cls(np.asarray(changes.leads), np.asarray(changes.prs), np.asarray(changes.title_rows), is_off_main)


class Findings(NamedTuple):
    """What the later steps found, by row."""

    clusters: Array  # the lowest of the rows that it is joined to, however indirectly
    picked: Array  # these two are for `Elsewhere`
    is_reverted: Array
    standing_numbers: Array  # into `Memory.standings`
    entry_digests: Array

    @classmethod
    def none(cls, size: int) -> "Findings":
        zeros = np.zeros(size, np.int32)
        return cls(np.arange(size, dtype=np.int32), zeros - 1, zeros.astype(bool), zeros, zeros.astype(np.uint32))

    def for_rows(self, size: int) -> "Findings":
        """Gives a copy with room for the rows that came since."""
        return Findings(*map(padded, self, Findings.none(size)))


class Asked(NamedTuple):
    """`Asks.horizons`, in columns."""

    askers: Array
    touchpoints: Array
    horizons: Array

    @classmethod
    def of(cls, asks: Asks) -> "Asked":
        pairs = np.array(list(asks.horizons), np.int64).reshape(-1, 2)
        return cls(pairs[:, 0], pairs[:, 1].astype(np.uint32), np.array(list(asks.horizons.values()), np.int64))

    def only(self, is_kept: Array) -> "Asked":
        return Asked(*(values[is_kept] for values in self))

    def joined(self, *others: "Asked") -> "Asked":
        return Asked(*map(np.concatenate, zip(self, *others, strict=True)))


class Memory(NamedTuple):
    outline: Outline
    facts: Facts
    roles: Roles
    findings: Findings
    asked: Asked
    standings: Sequence[Standing]
    outcomes: Sequence[int]  # the digest of each standing's
    scheme: int  # a digest of the releases and lines
    settings: Sequence[object]  # what any record may depend on
    people: Mapping[str, str]  # the names that the census changes
    notes: Mapping[int, Any]  # by asker, what was found for a release's entries or for the advisories

    def to_bytes(self) -> bytes:
        """It leaves out the masks of the standings, which are the first of the stored presences."""
        graph, census = self.outline
        head = {
            "main_size": graph.main_size,
            "census": [census.counts, census.signatures, census.packages],
            "roles": self.roles,
            "standings": [standing[1:] for standing in self.standings],
            "outcomes": self.outcomes,
            "scheme": self.scheme,
            "settings": self.settings,
            "people": self.people,
            "notes": list(self.notes.items()),
        }
        arrays = {name: np.asarray(getattr(graph, name)) for name in _GRAPH_COLUMNS}
        return pack(head, arrays | self.facts._asdict() | self.findings._asdict() | self.asked._asdict())

    @classmethod
    def from_bytes(cls, data: bytes, presences: Presences, mailmap: str) -> "Memory":
        head, arrays = unpack(data)
        order, positions, depths, mergers, brought = (column(arrays[name]) for name in _GRAPH_COLUMNS)
        graph = Graph(order, positions, depths, mergers, brought, head["main_size"])
        census = Census(parse_mailmap(mailmap), *map(Counter, head["census"]))
        standings = [
            Standing(masks, is_off_main, tuple(packages))
            for masks, (is_off_main, packages) in zip(presences.every_masks(), head["standings"], strict=False)
        ]
        return cls(
            Outline(graph, census),
            Facts(*(arrays[name] for name in Facts._fields)),
            Roles(*head["roles"]),
            Findings(*(arrays[name] for name in Findings._fields)),
            Asked(*(arrays[name] for name in Asked._fields)),
            standings,
            head["outcomes"],
            head["scheme"],
            head["settings"],
            head["people"],
            dict(head["notes"]),
        )
