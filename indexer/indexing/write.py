"""Links a group of related sources, and writes the records that this changes."""

import gc
import os
from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from ..engines.protocol import Snapshot, Writer
from ..errors import IndexUnavailableError
from ..history.link import History
from ..history.owners import Owners
from ..history.records import assemble, read_message
from ..history.releases import newest_tag, ref_names
from ..history.results import Results, find_results, pack_presences
from ..model.record import Record, record_id
from ..model.tree import EVERYTHING, Terms, all_of, term
from .source_update import Progress, SourceUpdate

_BATCH = 500


class Counts(NamedTuple):
    added: int = 0
    updated: int = 0
    removed: int = 0


@contextmanager
def without_collector() -> Iterator[None]:
    """Linking makes millions of objects and no cycles; the collector would only walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def link_and_write(writer: Writer, updates: Sequence[SourceUpdate], progress: Progress) -> dict[str, Counts]:
    histories = {update.info.name: update.linked() for update in updates}
    results = find_results(histories)
    writer.begin([update.info for update in updates])
    return {
        name: _write(writer, update, history, results[name], progress)
        for update, (name, history) in zip(updates, histories.items(), strict=True)
    }


def _write(writer: Writer, update: SourceUpdate, history: History, results: Results, progress: Progress) -> Counts:
    snapshot, name, structure, table = writer.snapshot, update.info.name, history.structure, history.structure.table
    digests, stored_digests = results.digests(), array("I")
    was_whole = name in snapshot.sources and not snapshot.sources[name].incomplete
    if update.stored_keys and was_whole:
        stored_digests.frombytes(snapshot.blob(name, "digests"))
    stored = dict(zip(update.stored_keys, stored_digests or [-1] * len(update.stored_keys), strict=True))
    changed = {key for key, digest in zip(table.keys, digests, strict=True) if stored.get(key) != digest}
    if stored and update.stored_owners != update.refs.owners:
        changed.update(key for key in _under_changed_owners(snapshot, update) if key in table.rows)
    removed = [key for key in stored if key not in table.rows]
    replaced = [key for key in changed if key in stored]

    def records() -> Iterator[Record]:
        owners, pending = Owners(update.refs.owners), set(changed)
        for entry, message in update.new_entries():
            if entry.key in pending:
                pending.remove(entry.key)
                yield assemble(name, entry, message, results.of(table.rows[entry.key]), owners)
        for record in _stored_records(snapshot, name, pending):
            pending.remove((entry := record.entry).key)
            yield assemble(name, entry, read_message(entry), results.of(table.rows[entry.key]), owners)
        if pending and was_whole:
            raise IndexUnavailableError(
                "damaged", f"Records of {name} are missing. Run `commitdex check` for the remedy."
            )

    def reported(found: Iterator[Record]) -> Iterator[Record]:
        for done, record in enumerate(found):
            if done % _BATCH == 0:
                progress(name, "writing", done, len(changed))
            yield record

    writer.delete([record_id(name, key) for key in removed])
    writer.put(reported(records()), len(changed), [record_id(name, key) for key in replaced])
    blobs = {"digests": digests.tobytes()}
    if update.spool:
        blobs |= {"refs": update.refs.to_bytes(), "table": table.to_bytes()}
        names = ref_names(
            table, structure.ancestry, structure.releases, update.refs, max(structure.changes.prs, default=0)
        )
        blobs |= {"names": names.to_bytes(), "presences": pack_presences(name, history)}
    info = update.info._replace(
        records=len(table.keys),
        newest_tag=newest_tag(table, structure.releases),
        revision=os.urandom(8).hex(),
        related=sorted(results.related),
        short_hashes=table.short_hash_lengths(),
    )
    writer.save_source(info, blobs)
    return Counts(len(changed) - len(replaced), len(replaced), len(removed))


def _stored_records(snapshot: Snapshot, name: str, keys: Collection[str]) -> Iterator[Record]:
    ids = sorted(record_id(name, key) for key in keys)
    for start in range(0, len(ids), _BATCH):
        yield from snapshot.load(list(snapshot.find(Terms("id", tuple(ids[start : start + _BATCH]))).rows("newest")))


def _under_changed_owners(snapshot: Snapshot, update: SourceUpdate) -> Iterator[str]:
    before, after = update.stored_owners, update.refs.owners
    folders = tuple(folder for folder in {*before, *after} if before.get(folder) != after.get(folder))
    below = EVERYTHING if "" in folders else Terms("path", folders)
    rows = snapshot.find(all_of(term("repo", update.info.name), below)).rows("newest")
    while batch := list(islice(rows, _BATCH)):
        yield from (record.entry.key for record in snapshot.load(batch))
