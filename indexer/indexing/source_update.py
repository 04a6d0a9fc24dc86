"""One source on its way into the index: its table, and its new entries spooled to disk."""

import os
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from ..history.copies.contents import Questions
from ..history.dirty.memory import Memory
from ..history.dirty.notes import Advisories
from ..history.dirty.relink import Given, Relinked, relink
from ..history.packages import Packages
from ..history.records import read_message
from ..history.rows import Row, to_row
from ..history.structure import Structure, find_structure
from ..history.table import EMPTY_TABLE, CommitTable, with_rows
from ..model.advisory import Database, Found
from ..model.record import Entry
from ..model.refs import Comparisons, Refs
from ..model.written import Changelogs
from ..parse.message import Message
from ..store.protocol import Originals, Snapshot, SourceInfo, state_of_databases
from ..types import Progress
from .stored import Stored, stored_databases

_BATCH = 500


@dataclass
class SourceUpdate:
    info: SourceInfo
    refs: Refs
    stored: Stored = field(default_factory=Stored)
    goes_on: bool = False  # with the stored table. Otherwise every commit is read again
    changelogs: Changelogs = field(default_factory=Changelogs)
    new_keys: list[str] = field(default_factory=list)
    spool: IO[bytes] | None = None  # the new entries; None for a source that is only linked again
    database: Database | None = None  # of a source of advisories
    other_blobs: dict[str, bytes | None] = field(default_factory=dict)  # to be stored with it
    answer: Callable[[Structure, Questions, Comparisons], Comparisons] | None = None  # where the files are at hand

    @classmethod
    def of_stored(cls, snapshot: Snapshot, name: str) -> "SourceUpdate":
        refs = snapshot.refs(name)
        stored = Stored.of(snapshot, name, refs)
        return cls(snapshot.sources[name], refs, stored, True, stored.changelogs)

    @cached_property
    def table(self) -> CommitTable:
        """With the entries that were taken, and with the commits that are lost."""
        return self.stored.table if self.goes_on else EMPTY_TABLE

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
                        rows[entry.key] = to_row(self.info.name, entry, message, packages.of(entry.paths))
                pickle.dump(batch, self.spool, 5)
                progress(self.info.name, "reading", len(rows), None)
            self.table = with_rows(self.table, list(rows.values()))
            self.new_keys = list(rows)
            del rows
            yield

    @cached_property
    def structure(self) -> Structure:
        """This and the next steps come after the last entry."""
        earlier = self._memory.outline if self._memory else None
        info = self.info
        return find_structure(self.table, self.refs, info.project, is_repository=info.is_repository, earlier=earlier)

    def link(self, originals: Originals, *, is_alone: bool = True, marked: Collection[str] = ()) -> Relinked:
        """`originals` has the advisory databases. `marked` has the keys of commits that must get a result."""
        name, refs, rows = self.info.name, self.refs, self.structure.table.rows

        def join(structure: Structure) -> Found:
            from ..history.flaws.find import find_flaws  # slow to load, and most refreshes keep the last result

            databases = stored_databases(originals) if structure.is_repository else {}
            return find_flaws(structure, name, refs, databases)

        advisories = Advisories(f"{state_of_databases(originals.sources)} {refs.go_roots} {refs.published}", join)
        corrected = (each.change for each in set(refs.corrections) ^ set(self.stored.refs.corrections))
        dirty = [rows[key] for key in (*marked, *corrected) if key in rows]
        given = Given(self.changelogs.entries, advisories, self._compare, refs.corrections, is_alone, dirty)
        return relink(self.structure, self.table, self._memory, given)

    def _compare(self, structure: Structure, asked: Questions) -> Comparisons:
        """The answers take the place of those that the rows to link had."""
        if self.answer:
            known, table = self.refs.comparisons, structure.table
            linked = {table.keys[row] for row in structure.rows}
            others = {key: each for key, each in known.items() if key in table.rows and key not in linked}
            comparisons = others | dict(self.answer(structure, asked, known))
            self.refs = replace(self.refs, comparisons=dict(sorted(comparisons.items())))
        return self.refs.comparisons

    @cached_property
    def _memory(self) -> Memory | None:
        """A new mailmap may rename anybody, and the census has counted by the old one."""
        return self.stored.memory() if self.goes_on and self.refs.mailmap == self.stored.refs.mailmap else None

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
