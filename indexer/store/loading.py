"""Loads the records of many matches, a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice

from .. import deadline
from ..model.record import Record
from ..model.tree import Node
from .protocol import Row, Snapshot

_LOAD_BATCH = 500


def load_all(snapshot: Snapshot, rows: Iterable[Row]) -> Iterator[Record]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _LOAD_BATCH)):
        deadline.check()
        yield from snapshot.load(batch)


def matching(snapshot: Snapshot, match: Node) -> list[Record]:
    """Loads every match, oldest first."""
    return list(load_all(snapshot, snapshot.find(match).rows("oldest")))
