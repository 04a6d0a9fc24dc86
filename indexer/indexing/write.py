"""Links a group of related sources, and writes the records that this changes."""

import gc
import os
import pickle
import tempfile
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from ..engines.protocol import Snapshot, SourceInfo, Writer
from ..errors import IndexUnavailableError
from ..history import mirrors
from ..history.assemble import assemble, read_message
from ..history.lineage import History
from ..history.owners import Owners
from ..history.table import Ledger, Refs
from ..message import Message
from ..model.record import Entry, Record, is_hash, record_id
from ..model.tree import EVERYTHING, Terms, all_of, term

# Called with a source's name, "reading" or "writing", the records done, and their total if it is known.
Progress = Callable[[str, str, int, int | None], None]

_BATCH = 500
_FULL_HASH_DIGITS = 40


class Changes(NamedTuple):
    added: int = 0
    updated: int = 0
    removed: int = 0


@dataclass
class Draft:
    """A source on its way into the index."""

    info: SourceInfo
    refs: Refs
    ledger: Ledger
    stored_keys: Sequence[str] = ()  # of the records that the index holds, in the order of their digests
    stored_owners: Mapping[str, object] = field(default_factory=dict)
    new_keys: list[str] = field(default_factory=list)
    spool: IO[bytes] | None = None  # the new entries; None for a source that is only linked again

    @classmethod
    def stored(cls, snapshot: Snapshot, name: str) -> "Draft":
        refs, ledger = Refs.from_bytes(snapshot.blob(name, "refs")), Ledger.from_bytes(snapshot.blob(name, "ledger"))
        return cls(snapshot.sources[name], refs, ledger, list(ledger.keys), refs.owners)

    @contextmanager
    def taking(self, entries: Iterable[Entry], workspace: Path, progress: Progress) -> Iterator[None]:
        """Adds the entries. They wait on disk, since no record is final before the whole history is known."""
        with tempfile.TemporaryFile(dir=workspace) as self.spool:
            unseen = (entry for entry in entries if entry.key not in self.ledger.rows)
            while batch := [(entry, read_message(entry)) for entry in _some(unseen)]:
                for entry, message in batch:
                    self.ledger.add(entry, message)
                    self.new_keys.append(entry.key)
                pickle.dump(batch, self.spool, 5)
                progress(self.info.name, "reading", len(self.new_keys), None)
            self.ledger.settle()
            yield

    def new_entries(self) -> Iterator[tuple[Entry, Message]]:
        if self.spool:
            end = self.spool.seek(0, os.SEEK_END)
            self.spool.seek(0)
            while self.spool.tell() < end:
                yield from pickle.load(self.spool)


def _some(entries: Iterator[Entry]) -> Iterator[Entry]:
    size = 0
    for entry in islice(entries, _BATCH):
        yield entry
        if (size := size + len(entry.message)) > _BATCH * 10_000:
            return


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


def related_group(sources: Mapping[str, SourceInfo], names: Iterable[str]) -> set[str]:
    """These sources, with all that they are related to, however indirectly."""
    group, pending = set(), list(names)
    while pending:
        name = pending.pop()
        if name in sources and name not in group:
            group.add(name)
            pending += sources[name].related
    return group


def has_short_hashes(ledger: Ledger) -> bool:
    return any(len(key) < _FULL_HASH_DIGITS and is_hash(key) for key in ledger.keys)


def publish(writer: Writer, drafts: Sequence[Draft], progress: Progress) -> dict[str, Changes]:
    histories = [
        History(draft.info.name, draft.ledger, draft.refs, draft.info.project, is_repository=draft.info.is_repository)
        for draft in drafts
    ]
    mirrors.join(histories)
    writer.begin([draft.info for draft in drafts])
    names = sorted(draft.info.name for draft in drafts)
    return {
        draft.info.name: _write(writer, draft, history, [name for name in names if name != history.name], progress)
        for draft, history in zip(drafts, histories, strict=True)
    }


def _write(writer: Writer, draft: Draft, history: History, related: list[str], progress: Progress) -> Changes:
    snapshot, name, ledger = writer.snapshot, history.name, history.ledger
    digests, stored_digests = history.digests(), array("I")
    if draft.stored_keys and not draft.info.incomplete:
        stored_digests.frombytes(snapshot.blob(name, "digests"))
    stored = dict(zip(draft.stored_keys, stored_digests or [-1] * len(draft.stored_keys), strict=True))
    changed = {key for key, digest in zip(ledger.keys, digests, strict=True) if stored.get(key) != digest}
    if stored and draft.stored_owners != draft.refs.owners:
        changed.update(key for key in _under_changed_owners(snapshot, draft) if key in ledger.rows)
    removed = [key for key in stored if key not in ledger.rows]
    replaced = [key for key in changed if key in stored]

    def records() -> Iterator[Record]:
        owners, pending = Owners(draft.refs.owners), set(changed)
        for entry, message in draft.new_entries():
            if entry.key in pending:
                pending.remove(entry.key)
                yield assemble(history, owners, entry, message)
        for record in _stored_records(snapshot, name, pending):
            pending.remove(record.entry.key)
            yield assemble(history, owners, record.entry, read_message(record.entry))
        if pending and not draft.info.incomplete:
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
    was_read = draft.spool is not None
    if was_read:
        blobs |= {"refs": draft.refs.to_bytes(), "ledger": ledger.to_bytes(), "tags": history.tags.to_bytes()}
    info = draft.info._replace(
        records=len(ledger.keys),
        newest_tag=history.newest_tag(),
        revision=os.urandom(8).hex(),
        related=related,
        incomplete=draft.info.incomplete and not was_read,
    )
    writer.save_source(info, blobs)
    return Changes(len(changed) - len(replaced), len(replaced), len(removed))


def _stored_records(snapshot: Snapshot, name: str, keys: Collection[str]) -> Iterator[Record]:
    ids = sorted(record_id(name, key) for key in keys)
    for start in range(0, len(ids), _BATCH):
        yield from snapshot.load(list(snapshot.find(Terms("id", tuple(ids[start : start + _BATCH]))).rows("newest")))


def _under_changed_owners(snapshot: Snapshot, draft: Draft) -> Iterator[str]:
    before, after = draft.stored_owners, draft.refs.owners
    folders = tuple(folder for folder in {*before, *after} if before.get(folder) != after.get(folder))
    below = EVERYTHING if "" in folders else Terms("path", folders)
    rows = snapshot.find(all_of(term("repo", draft.info.name), below)).rows("newest")
    while batch := list(islice(rows, _BATCH)):
        yield from (record.entry.key for record in snapshot.load(batch))
