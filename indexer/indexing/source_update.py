"""One source on its way into the index: its table, and its new entries spooled to disk."""

import json
import os
import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from ..history.flaws.find import find_flaws
from ..history.link import Claims, History, link, read_claims
from ..history.packages import Packages
from ..history.records import read_message
from ..history.rows import Row, to_row
from ..history.structure import Structure, find_structure
from ..history.table import EMPTY_TABLE, CommitTable, with_rows
from ..model.advisory import Database
from ..model.record import Entry
from ..model.refs import Refs
from ..model.written import Changelogs
from ..parse.message import Message
from ..parse.message.references import References
from ..store.protocol import ADVISORIES, Originals, Snapshot, SourceInfo
from ..types import Progress

_BATCH = 500


class StoredTail(NamedTuple):
    """The commits that came after the table was last written."""

    rows: Sequence[Row] = ()
    digests: Sequence[int] = ()

    @classmethod
    def of(cls, snapshot: Snapshot, name: str) -> "StoredTail":
        values, digests = json.loads(snapshot.blob(name, "tail") or "[[], []]")
        rows = (Row(*each) for each in values)
        return cls([row._replace(references=row.references and References(*row.references)) for row in rows], digests)

    def to_bytes(self) -> bytes:
        return json.dumps(self).encode()


def stored_table(snapshot: Snapshot, name: str) -> CommitTable:
    """Empty for a source whose first update did not end."""
    data = snapshot.blob(name, "table")
    tail = StoredTail.of(snapshot, name)
    table = CommitTable.from_bytes(data) if data else EMPTY_TABLE
    return with_rows(table, tail.rows) if tail.rows else table


def stored_databases(originals: Originals) -> dict[str, Database]:
    names = (name for name, info in originals.sources.items() if info.kind == ADVISORIES)
    return {name: Database.from_bytes(originals.blob(name, ADVISORIES)) for name in names}


@dataclass
class SourceUpdate:
    info: SourceInfo
    refs: Refs
    table: CommitTable
    stored_digests: Mapping[str, int] = field(default_factory=dict)  # by the key of each record that the index holds
    stored_owners: Mapping[str, object] = field(default_factory=dict)
    new_keys: list[str] = field(default_factory=list)
    spool: IO[bytes] | None = None  # the new entries; None for a source that is only linked again
    changelogs: Changelogs = field(default_factory=Changelogs)
    database: Database | None = None  # of a source of advisories
    learned_blobs: Mapping[str, bytes | None] = field(default_factory=dict)  # stored with new corrections

    @classmethod
    def stored(cls, snapshot: Snapshot, name: str) -> "SourceUpdate":
        refs = snapshot.refs(name)
        table = stored_table(snapshot, name)
        digests = [*array("I", snapshot.blob(name, "digests")), *StoredTail.of(snapshot, name).digests]
        by_key = dict(zip(table.keys, digests, strict=True)) | json.loads(snapshot.blob(name, "loose") or "{}")
        changelogs = Changelogs.from_bytes(snapshot.blob(name, "changelogs"))
        return cls(snapshot.sources[name], refs, table, by_key, refs.owners, changelogs=changelogs)

    @contextmanager
    def taking(self, entries: Iterable[Entry], workspace: Path | None, progress: Progress) -> Iterator[None]:
        """Adds the entries. They wait on disk, since no record is final before the whole history is known."""
        with tempfile.TemporaryFile(dir=workspace) as self.spool:
            packages = Packages(self.refs.tags)
            known = self.table.rows
            rows: dict[str, Row] = {}
            unseen = (entry for entry in entries if entry.key not in known)
            while batch := [(entry, read_message(entry)) for entry in some(unseen)]:
                for entry, message in batch:
                    if entry.key not in rows:
                        rows[entry.key] = to_row(entry, message, packages.of(entry.paths))
                pickle.dump(batch, self.spool, 5)
                progress(self.info.name, "reading", len(rows), None)
            self.table = with_rows(self.table, list(rows.values()))
            self.new_keys = list(rows)
            del rows
            yield

    @cached_property
    def structure(self) -> Structure:
        """This and the next steps come after the last entry."""
        return find_structure(self.table, self.refs, self.info.project, is_repository=self.info.is_repository)

    @cached_property
    def claims(self) -> Claims:
        return read_claims(self.structure)

    def linked(self, databases: Mapping[str, Database]) -> History:
        flaws = find_flaws(self.structure, self.info.name, self.refs.go_roots, databases)
        refs = self.refs
        return link(self.structure, self.claims, refs.comparisons, self.changelogs.entries, flaws, refs.corrections)

    def new_entries(self) -> Iterator[tuple[Entry, Message]]:
        if self.spool:
            end = self.spool.seek(0, os.SEEK_END)
            self.spool.seek(0)
            while self.spool.tell() < end:
                yield from pickle.load(self.spool)


def some(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Takes as many of the entries as may be held in memory."""
    size = 0
    for entry in islice(entries, _BATCH):
        yield entry
        size += len(entry.message)
        if size > _BATCH * 10_000:
            return
