"""Finds the sources that share a change. They are linked together, so one writer holds them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from ..model.record import is_hash
from ..model.tree import Node, Prefix, Terms, any_of
from ..store.protocol import Snapshot, SourceInfo, Writer

if TYPE_CHECKING:
    from ..history.table import CommitTable
    from .source_update import SourceUpdate

_BATCH = 10_000


def related_group(sources: Mapping[str, SourceInfo], names: Iterable[str]) -> set[str]:
    """These sources, with all that they are related to, however indirectly."""
    group = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name in sources and name not in group:
            group.add(name)
            pending += sources[name].related
    return group


def claim_group(writer: Writer, names: set[str], found: set[str]) -> set[str]:
    """Claims the sources with all that are related to them, which may grow while we wait for them."""
    group = set(names)
    while True:
        writer.claim(group)  # before it, the snapshot may be too old to know the related sources
        needed = related_group(writer.snapshot.sources, names | found)
        if needed <= group:
            return names | (group & writer.snapshot.sources.keys())
        group = group | needed


def sharing_a_change(snapshot: Snapshot, update: SourceUpdate) -> Iterator[str]:
    """The other sources that hold a copy of one of the update's new entries."""
    others = {name: info for name, info in snapshot.sources.items() if name != update.info.name}
    if others.keys() <= related_group(snapshot.sources, [update.info.name]):
        return
    table = update.structure.table
    lengths = {length for info in others.values() for length in info.short_hashes}
    is_shortened = bool(update.structure.short_hash_lengths)
    for start in range(0, len(update.new_keys), _BATCH):
        keys = [key for key in update.new_keys[start : start + _BATCH] if key in table.keys]
        clauses = [_same_hash(table, keys, lengths), _same_message(table, keys)]
        if is_shortened:  # a few short hashes are enough to find the repository that a log came from
            clauses += [Prefix("hash", key) for key in keys[:: max(1, len(keys) // 100)]]
        yield from (name for name in snapshot.find(any_of(*clauses)).facets(["repo"])["repo"] if name in others)


def _same_hash(table: CommitTable, keys: list[str], lengths: set[int]) -> Node:
    """Other sources may have shortened their hashes to these lengths."""
    named = (table.named_hash(table.keys.row(key)) for key in keys)
    hashes = [*filter(is_hash, keys), *filter(None, named)]
    shortened = [commit[:length] for commit in hashes for length in lengths]
    return Terms("hash", (*hashes, *shortened))


def _same_message(table: CommitTable, keys: list[str]) -> Node:
    fingerprints = (table.message_fingerprints[table.keys.row(key)] for key in keys)
    return Terms("fingerprint", tuple(str(each) for each in fingerprints if each))
