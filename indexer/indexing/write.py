"""Links a group of related sources, and writes the records that this changes."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..errors import IndexUnavailableError
from ..history.columns import padded
from ..history.dirty.memory import memory_blobs
from ..history.dirty.relink import Relinked
from ..history.owners import Owners
from ..history.presences import pack_presences
from ..history.records import assemble, loose_record, read_message
from ..history.releases.names import newest_tag, ref_names
from ..history.results import Results, find_results
from ..history.stored_table import changed_pages
from ..history.table import CommitTable
from ..model.record import Entry, Record, record_id
from ..model.tree import EVERYTHING, Terms, all_of, term
from ..model.written import Written
from ..parse.message import Message
from ..store.protocol import ADVISORIES, Originals, Snapshot, Writer, state_of_databases
from ..types import Progress
from .erasing import erase_what_is_lost
from .source_update import SourceUpdate
from .stored import Stored

_BATCH = 500


class Counts(NamedTuple):
    added: int = 0
    updated: int = 0
    removed: int = 0
    records: int = 0


def link_and_write(
    writer: Writer, updates: Sequence[SourceUpdate], progress: Progress, originals: Originals | None = None
) -> dict[str, Counts]:
    """`originals` has the advisory databases, where the writer does not yet."""
    originals = originals or writer.snapshot
    relabelled = {update.info.name: _under_changed_owners(writer.snapshot, update) for update in updates}
    linked = {}
    for update in updates:
        name = update.info.name
        if update.info.is_repository:
            update.info = update.info._replace(joined_with=state_of_databases(originals.sources))
        linked[name] = update.link(originals, is_alone=len(updates) == 1, marked=relabelled[name])
    results = find_results(linked)
    writer.begin([update.info for update in updates])
    return {
        name: _write(writer, update, linked[name], results[name], relabelled[name], progress)
        for update, name in zip(updates, linked, strict=True)
    }


def _write(
    writer: Writer, update: SourceUpdate, linked: Relinked, results: Results, relabelled: set[str], progress: Progress
) -> Counts:
    """The records in `relabelled` are written again even though their results are the same."""
    name, stored, structure = update.info.name, update.stored, linked.history.structure
    table = structure.table
    loose_digests = {key: digest for key, (_, digest) in linked.notes.summary.loose.items()}
    row_digests = padded(stored.digests if update.goes_on else (), np.zeros(len(table.keys), np.uint32))
    row_digests[structure.rows] = own = results.digests()
    digests = dict(zip(map(table.keys.__getitem__, structure.rows), own, strict=True)) | loose_digests
    changed = {key for key, digest in digests.items() if stored.digest(key) != digest or key in relabelled}
    replaced = [key for key in changed if stored.digest(key) is not None]
    removed = [*_lost_commits(update, table), *(stored.other_digests.keys() - digests.keys())]

    writer.delete([record_id(name, key) for key in removed])
    loose = () if changed.isdisjoint(loose_digests) else linked.notes.noted().loose
    records = _records(writer.snapshot, update, results, {entry.key: entry for entry in loose}, changed)
    writer.put(
        _reported(records, len(changed), name, progress), len(changed), [record_id(name, key) for key in replaced]
    )
    is_quiet = update.goes_on and all(stored.table.keys.row(key) >= stored.quiet_from for key in replaced + removed)
    erase_what_is_lost(writer, update, removed, is_quiet=is_quiet)
    info = update.info._replace(
        records=len(structure.graph.order) + len(loose_digests),
        advisories=len(update.database.advisories) if update.database else linked.notes.summary.report_count,
        newest_tag=newest_tag(table, structure.releases),
        revision=os.urandom(8).hex(),
        related=sorted(results.related),
        short_hashes=structure.short_hash_lengths,
    )
    written = Stored(update.refs, table, row_digests, loose_digests, stored.quiet_from if is_quiet else len(table.keys))
    writer.save_source(info, {"digests": written.digests_blob(), **_history_blobs(update, linked)})
    return Counts(len(changed) - len(replaced), len(replaced), len(removed), info.records)


def _lost_commits(update: SourceUpdate, table: CommitTable) -> Collection[str]:
    stored = update.stored.table
    if update.goes_on:  # then no stored row changes, but to become blank
        return [stored.keys[row] for row in table.unsaved if row < len(stored.keys)]
    return set(stored.keys).difference(table.keys, [""])


def _history_blobs(update: SourceUpdate, linked: Relinked) -> Mapping[str, bytes | None]:
    refs, structure, notes = update.refs, linked.history.structure, linked.notes
    highest_pr = int(np.max(structure.changes.prs, initial=0))
    names = ref_names(structure.table, structure.ancestry, structure.releases, refs, highest_pr)
    names = replace(names, listed=notes.summary.advisories, changelogs=notes.summary.counts)
    names = replace(names, changelog_problems=update.changelogs.problems)
    blobs = {
        **update.other_blobs,
        **changed_pages(structure.table, update.stored.blob),
        "refs": refs.to_bytes(),
        "names": names.to_bytes(),
        "presences": pack_presences(update.info.name, linked),
        **memory_blobs(linked.memory if structure.is_repository else None, update.memory, update.stored.blob),
    }
    if update.changelogs is not update.stored.changelogs:
        blobs["changelogs"] = update.changelogs.to_bytes() if update.changelogs.state else None
    if notes.flaws is not None:
        blobs["flaws"] = notes.flaws.to_bytes() if update.info.joined_with else None
    if update.database:
        blobs[ADVISORIES] = update.database.to_bytes()
    return blobs


def _records(
    snapshot: Snapshot, update: SourceUpdate, results: Results, loose: Mapping[str, Written], changed: set[str]
) -> Iterator[Record]:
    name, keys, owners = update.info.name, update.structure.table.keys, Owners(update.refs.owners)
    yield from (loose_record(name, entry, update.structure) for key, entry in loose.items() if key in changed)
    pending = changed - loose.keys()

    def assembled(batch: Iterable[tuple[Entry, Message]]) -> list[Record]:
        records = []
        for entry, message in batch:
            if entry.key in pending:
                pending.remove(entry.key)
                records.append(assemble(name, entry, message, results.of(keys.row(entry.key)), owners))
        return records

    for batch in update.new_entries():
        yield from assembled(batch)
    for stored in _stored_records(snapshot, name, pending):
        yield from assembled((record.entry, read_message(record.entry)) for record in stored)
    if pending and name in snapshot.sources and not snapshot.sources[name].incomplete:
        raise _missing_records(name)


def _reported(records: Iterator[Record], total: int, name: str, progress: Progress) -> Iterator[Record]:
    for done, record in enumerate(records):
        if done % _BATCH == 0:
            progress(name, "writing", done, total)
        yield record


def _missing_records(name: str) -> IndexUnavailableError:
    return IndexUnavailableError("damaged", f"Records of {name} are missing. Run `commitdex check` for the remedy.")


def _stored_records(snapshot: Snapshot, name: str, keys: Collection[str]) -> Iterator[list[Record]]:
    ids = sorted(record_id(name, key) for key in keys)
    for start in range(0, len(ids), _BATCH):
        yield snapshot.load(list(snapshot.find(Terms("id", tuple(ids[start : start + _BATCH]))).rows("newest")))


def _under_changed_owners(snapshot: Snapshot, update: SourceUpdate) -> set[str]:
    """Gives the keys of stored records."""
    before, after = update.stored.refs.owners, update.refs.owners
    folders = tuple(folder for folder in {*before, *after} if before.get(folder) != after.get(folder))
    if not (folders and update.stored.table.keys):
        return set()
    below = EVERYTHING if "" in folders else Terms("path", folders)
    rows = snapshot.find(all_of(term("repo", update.info.name), below)).rows("newest")
    keys: set[str] = set()
    while batch := list(islice(rows, _BATCH)):
        keys.update(record.entry.key for record in snapshot.load(batch))
    return keys
