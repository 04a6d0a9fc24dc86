"""Finds the sources that share a change. They are linked together, so one writer holds them all."""

from collections.abc import Iterable, Iterator, Mapping

from ..model.record import is_hash
from ..model.tree import Prefix, Terms, any_of
from ..store.protocol import Snapshot, SourceInfo, Writer
from .source_update import SourceUpdate

_BATCH = 10_000


def related_group(sources: Mapping[str, SourceInfo], names: Iterable[str]) -> set[str]:
    """These sources, with all that they are related to, however indirectly."""
    group, pending = set(), list(names)
    while pending:
        name = pending.pop()
        if name in sources and name not in group:
            group.add(name)
            pending += sources[name].related
    return group


def claim_group(writer: Writer, names: set[str], found: set[str]) -> set[str]:
    """Claims the sources with all that are related to them, which may grow while we wait for them."""
    group = set(names)
    writer.claim(group)  # the snapshot may be too old to know the related sources
    while (needed := group | related_group(writer.snapshot.sources, names | found)) != group:
        group = needed
        writer.claim(group)
    return names | (group & writer.snapshot.sources.keys())


def sharing_a_change(snapshot: Snapshot, update: SourceUpdate) -> Iterator[str]:
    """The other sources that hold a copy of one of the update's new entries."""
    others = {name: info for name, info in snapshot.sources.items() if name != update.info.name}
    if others.keys() <= related_group(snapshot.sources, [update.info.name]):
        return
    table, lengths = update.structure.table, {length for info in others.values() for length in info.short_hashes}
    is_shortened = bool(table.short_hash_lengths())
    for start in range(0, len(update.new_keys), _BATCH):
        keys = [key for key in update.new_keys[start : start + _BATCH] if key in table.rows]
        hashes = (*filter(is_hash, keys), *filter(None, (table.named_hash(table.rows[key]) for key in keys)))
        hashes += tuple(commit[:length] for commit in hashes for length in lengths)
        message_fingerprints = tuple(
            str(found) for key in keys if (found := table.message_fingerprints[table.rows[key]])
        )
        # A few short hashes are enough to find the repository that a log came from.
        short = [Prefix("hash", key) for key in keys[:: max(1, len(keys) // 100)] if is_shortened]
        copies = any_of(Terms("hash", hashes), Terms("fingerprint", message_fingerprints), *short)
        yield from (name for name in snapshot.find(copies).facets(["repo"])["repo"] if name in others)
