"""Erases what a source has lost, as part of the update that drops it. It may have held a secret."""

from collections.abc import Collection, Set

from ..errors import IndexUnavailableError
from ..model.record import is_loose_entry, record_id
from ..store.packs.pack import DiffState, Files, blobs_of
from ..store.protocol import Snapshot, SourceInfo, Writer
from .packs import without_lost_commits
from .source_update import SourceUpdate


def erase_what_is_lost(writer: Writer, update: SourceUpdate, removed: Collection[str], *, is_quiet: bool) -> None:
    """`removed` has the keys of the records that it deletes. It is quiet if it touches none before `quiet_from`."""
    if not _loses_something(writer.snapshot, update, removed):
        return
    name, stored = update.info.name, update.stored
    # An old copy of any record that was written since they came may quote a lost title or a lost entry of a changelog.
    since = filter(None, map(stored.table.keys.__getitem__, range(stored.quiet_from, len(stored.table.keys))))
    writer.erase([record_id(name, key) for key in since] if is_quiet else None)
    if update.info.diffs and update.info.diffs["packs"]:
        live = update.structure.table.live_serials()
        update.info = _erase_lines(writer, update.info, live)


def _loses_something(snapshot: Snapshot, update: SourceUpdate, removed: Collection[str]) -> bool:
    if not (update.stored.table.keys or update.stored.other_digests):
        return False
    # Ordinary commits reword the entries of a changelog, and the history still has the old words.
    if not all(map(is_loose_entry, removed)):
        return True
    if snapshot.sources[update.info.name].incomplete:  # the interrupted update may have deleted some
        return True
    return not update.info.is_repository and _edits_a_record(update)


def _edits_a_record(update: SourceUpdate) -> bool:
    """In a saved log, a message can be blacked out under the same hash."""
    before, after = update.stored.table, update.structure.table
    checksums = dict(zip(after.keys, after.checksums, strict=True))
    return any(checksums.get(key) != checksum for key, checksum in zip(before.keys, before.checksums, strict=True))


def _erase_lines(writer: Writer, info: SourceInfo, live: Set[int]) -> SourceInfo:
    """A pack that is damaged is dropped, and its commits are read again."""
    state = DiffState(**(info.diffs or {}))
    packs = []
    for pack in state.packs:
        old_blobs = dict.fromkeys(blobs_of(pack))
        try:
            if live >= set(Files(writer.snapshot.blob(info.name, blobs_of(pack).files)).serials):
                packs.append(pack)
                continue
            new_pack, new_blobs = without_lost_commits(writer.snapshot, info.name, pack, live)
        except IndexUnavailableError as error:
            if error.state != "damaged":
                raise
            state = state._replace(fingerprint="")
            writer.save_source(info, old_blobs)
        else:
            packs.append(new_pack)
            writer.save_source(info, old_blobs | new_blobs)
    return info._replace(diffs=state._replace(packs=packs)._asdict())
