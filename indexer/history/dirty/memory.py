"""What one linking leaves for the next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...model.presence import Presences
from ...store.protocol import Blobs
from ..asks import Asks
from ..census import Census
from ..columns import Array, column, pack, padded, unpack
from ..graph import Graph, positions_in
from ..mailmap import parse_mailmap
from ..pages import Pages, ReadBlob
from ..standings import Standing
from ..structure import Outline, Structure
from .notes import Summary
from .places import Roles

PAGES = Pages("memory", 1 << 14)  # for the columns in which an old row seldom changes
_GRAPH_COLUMNS = ("depths", "mergers", "brought")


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
    notes: Mapping[int, str]  # by asker, what was found for a release's entries or for the advisories
    summary: Summary

    def columns(self) -> dict[str, Array]:
        columns = {name: np.asarray(getattr(self.outline.graph, name)) for name in _GRAPH_COLUMNS}
        columns |= self.facts._asdict() | self.findings._asdict()
        del columns["standing_numbers"]  # any new ref may change them all
        return columns

    def to_bytes(self) -> bytes:
        """It leaves out the columns, and the masks of the standings, which are the first of the stored presences."""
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
            "summary": self.summary,
        }
        arrays = {"order": np.asarray(graph.order), "standing_numbers": self.findings.standing_numbers}
        return pack(head, arrays | self.asked._asdict())

    @classmethod
    def read(cls, read: ReadBlob, mailmap: str) -> "Memory | None":
        if not (data := read(PAGES.name)):
            return None
        head, arrays = unpack(data)
        arrays |= PAGES.read(read)
        order, (depths, mergers, brought) = arrays["order"], (column(arrays[name]) for name in _GRAPH_COLUMNS)
        positions = positions_in(order, len(depths))
        graph = Graph(column(order), column(positions), depths, mergers, brought, head["main_size"])
        census = Census(parse_mailmap(mailmap), *map(Counter, head["census"]))
        presences = Presences(read("presences"))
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
            Summary(*head["summary"]),
        )


def memory_blobs(memory: Memory | None, earlier: Memory | None, read: ReadBlob) -> Blobs:
    """Gives those that differ from the earlier one's. With no memory, all are deleted."""
    if not (memory and len(memory.facts.leads)):
        return {PAGES.name: None, **PAGES.deleted(read)}
    stored = earlier.columns() if earlier else {}
    return {PAGES.name: memory.to_bytes(), **PAGES.changed(memory.columns(), stored, read)}
