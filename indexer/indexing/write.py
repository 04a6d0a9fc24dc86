"""Links a group of related sources, and writes the records that this changes."""

import gc
import json
import os
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..errors import IndexUnavailableError
from ..history.link import History
from ..history.owners import Owners
from ..history.presences import pack_presences
from ..history.records import assemble, loose_record, read_message
from ..history.releases.names import newest_tag, ref_names
from ..history.results import Results, find_results
from ..history.tail import Base
from ..model.record import Record, record_id
from ..model.tree import EVERYTHING, Terms, all_of, term
from ..store.protocol import ADVISORIES, Originals, Snapshot, Writer, state_of_databases
from ..types import Progress
from .erasing import erase_what_is_lost
from .source_update import SourceUpdate, StoredTail, stored_databases
from .tail_update import TailUpdate

_BATCH = 500


class Counts(NamedTuple):
    added: int = 0
    updated: int = 0
    removed: int = 0
    records: int = 0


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


def link_and_write(
    writer: Writer, updates: Sequence[SourceUpdate], progress: Progress, originals: Originals | None = None
) -> dict[str, Counts]:
    """`originals` has the advisory databases, where the writer does not yet."""
    if len(updates) == 1 and isinstance(updates[0], TailUpdate):
        return {updates[0].info.name: _write_tail(writer, updates[0], progress)}
    updates = [each.whole(writer.snapshot) if isinstance(each, TailUpdate) else each for each in updates]
    originals = originals or writer.snapshot
    databases = stored_databases(originals) if any(update.info.is_repository for update in updates) else {}
    for update in updates:
        if update.info.is_repository:
            update.info = update.info._replace(joined_with=state_of_databases(originals.sources))
    histories = {update.info.name: update.linked(databases) for update in updates}
    results = find_results(histories)
    writer.begin([update.info for update in updates])
    return {
        name: _write_whole(writer, update, history, results[name], progress)
        for update, (name, history) in zip(updates, histories.items(), strict=True)
    }


def _write_whole(
    writer: Writer, update: SourceUpdate, history: History, results: Results, progress: Progress
) -> Counts:
    name = update.info.name
    structure = history.structure
    table = structure.table
    digests = results.digests()
    loose = {entry.key: loose_record(name, entry, structure) for entry in history.noted.loose}
    loose_digests = {key: zlib.crc32(repr(record).encode()) for key, record in loose.items()}
    by_key = dict(zip(table.keys, digests, strict=True)) | loose_digests
    counts = _write_records(writer, update, by_key, results, progress, loose)
    blobs: dict[str, bytes | None] = {"digests": digests.tobytes(), "loose": json.dumps(loose_digests).encode()}
    blobs["flaws"] = history.flaws.flaws.to_bytes() if update.info.joined_with else None
    if update.database:
        blobs[ADVISORIES] = update.database.to_bytes()
    blobs |= update.learned_blobs
    has_news = update.spool or update.learned_blobs
    if has_news or writer.snapshot.blob(name, "tail") or update.info.joined_with != _joined_with(writer, name):
        blobs |= _history_blobs(update, history)
    info = update.info._replace(
        records=len(by_key),
        advisories=len(update.database.advisories if update.database else history.flaws.reports),
        newest_tag=newest_tag(table, structure.releases),
        revision=os.urandom(8).hex(),
        related=sorted(results.related),
        short_hashes=table.short_hash_lengths(),
    )
    writer.save_source(info, blobs)
    return counts._replace(records=info.records)


def _history_blobs(update: SourceUpdate, history: History) -> dict[str, bytes | None]:
    """They take in the tail, whose own blobs are deleted."""
    refs = update.refs
    structure = history.structure
    changelogs = update.changelogs
    highest_pr = max(structure.changes.prs, default=0)
    names = ref_names(structure.table, structure.ancestry, structure.releases, refs, highest_pr)
    names = replace(names, listed=history.noted.advisories, changelogs=history.noted.counts)
    names = replace(names, changelog_problems=changelogs.problems)
    base = Base.of(history, update.claims, refs, changelogs.entries).to_bytes() if structure.is_repository else None
    return {
        "changelogs": changelogs.to_bytes() if changelogs.entries else None,
        "refs": refs.to_bytes(),
        "table": structure.table.to_bytes(),
        "names": names.to_bytes(),
        "presences": pack_presences(update.info.name, history),
        "tail": None,
        "tail-presences": None,
        "base": base,
    }


def _joined_with(writer: Writer, name: str) -> str:
    return writer.snapshot.sources[name].joined_with if name in writer.snapshot.sources else ""


def _write_tail(writer: Writer, update: TailUpdate, progress: Progress) -> Counts:
    name = update.info.name
    rows, history, presences = update.tail
    table = update.structure.table
    older = {parent for row in rows for parent in row.parents.split()} - table.rows.keys()
    depths = {record.entry.key: record.depth for record in _stored_records(writer.snapshot, name, older)}
    if len(depths) < len(older):
        raise _missing_records(name)
    for row in rows:
        depths[row.keys] = 1 + max(depths[parent] for parent in row.parents.split())
    results = find_results({name: history})[name].with_depths([depths.get(key, 0) for key in table.keys])
    every = results.digests()
    digests = {row.keys: every[table.rows[row.keys]] for row in rows}
    writer.begin([update.info])
    counts = _write_records(writer, update, digests, results, progress, {})
    info = update.info._replace(
        records=update.info.records + counts.added - counts.removed, revision=os.urandom(8).hex()
    )
    blobs = {"refs": update.refs.to_bytes(), "names": update.names.to_bytes(), "tail-presences": presences}
    writer.save_source(info, blobs | {"tail": StoredTail(rows, list(digests.values())).to_bytes()})
    return counts._replace(records=info.records)


def _write_records(
    writer: Writer,
    update: SourceUpdate,
    digests: Mapping[str, int],
    results: Results,
    progress: Progress,
    loose: Mapping[str, Record],
) -> Counts:
    snapshot = writer.snapshot
    name = update.info.name
    table = update.structure.table
    stored = update.stored_digests
    was_whole = name in snapshot.sources and not snapshot.sources[name].incomplete
    changed = {key for key, digest in digests.items() if stored.get(key) != digest or not was_whole}
    if stored and update.stored_owners != update.refs.owners:
        changed.update(key for key in _under_changed_owners(snapshot, update) if key in digests)
    removed = [key for key in stored if key not in digests]
    replaced = [key for key in changed if key in stored]

    def records() -> Iterator[Record]:
        owners = Owners(update.refs.owners)
        pending = changed - loose.keys()
        yield from (record for key, record in loose.items() if key in changed)
        for entry, message in update.new_entries():
            if entry.key in pending:
                pending.remove(entry.key)
                yield assemble(name, entry, message, results.of(table.rows[entry.key]), owners)
        for record in _stored_records(snapshot, name, pending):
            entry = record.entry
            pending.remove(entry.key)
            yield assemble(name, entry, read_message(entry), results.of(table.rows[entry.key]), owners)
        if pending and was_whole:
            raise _missing_records(name)

    def reported(found: Iterator[Record]) -> Iterator[Record]:
        for done, record in enumerate(found):
            if done % _BATCH == 0:
                progress(name, "writing", done, len(changed))
            yield record

    writer.delete([record_id(name, key) for key in removed])
    writer.put(reported(records()), len(changed), [record_id(name, key) for key in replaced])
    erase_what_is_lost(writer, update, removed)
    return Counts(len(changed) - len(replaced), len(replaced), len(removed))


def _missing_records(name: str) -> IndexUnavailableError:
    return IndexUnavailableError("damaged", f"Records of {name} are missing. Run `commitdex check` for the remedy.")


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
