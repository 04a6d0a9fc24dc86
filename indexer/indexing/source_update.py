"""One source on its way into the index: its table, and its new entries spooled to disk."""

import os
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

from ..history.copies.contents import Questions
from ..history.dirty.memory import Memory
from ..history.dirty.notes import Advisories
from ..history.dirty.relink import Given, Relinked, relink
from ..history.packages import Packages
from ..history.records import read_message
from ..history.rows import Row, to_rows
from ..history.structure import Structure, find_structure
from ..history.table import EMPTY_TABLE, CommitTable, with_rows
from ..model.advisory import Database, Found
from ..model.record import Entry
from ..model.refs import Comparisons, Refs
from ..model.written import Changelogs
from ..parse.message import Message
from ..sources.protocol import in_batches
from ..store.protocol import Blobs, Originals, Snapshot, SourceInfo, state_of_databases
from ..types import Progress
from .stored import Stored, stored_databases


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
    other_blobs: Blobs = field(default_factory=dict)  # to be stored with it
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
            known = self.table.keys
            rows: dict[str, Row] = {}
            for batch in in_batches(entry for entry in entries if entry.key not in known):
                messages = list(map(read_message, batch))
                for row in to_rows(self.info.name, batch, messages, packages):
                    rows.setdefault(row.keys, row)
                # Plain tuples are pickled several times faster.
                pickle.dump((list(map(tuple, batch)), list(map(tuple, messages))), self.spool, 5)
                progress(self.info.name, "reading", len(rows), None)
            self.table = with_rows(self.table, list(rows.values()))
            self.new_keys = list(rows)
            del rows
            yield

    @cached_property
    def structure(self) -> Structure:
        """This and the next steps come after the last entry."""
        earlier = self.memory.outline if self.memory else None
        info = self.info
        return find_structure(self.table, self.refs, info.project, is_repository=info.is_repository, earlier=earlier)

    def link(self, originals: Originals, *, is_alone: bool = True, marked: Collection[str] = ()) -> Relinked:
        """`originals` has the advisory databases. `marked` has the keys of commits that must get a result."""
        name, refs = self.info.name, self.refs

        def join(structure: Structure) -> Found:
            from ..history.flaws.find import find_flaws  # slow to load, and most refreshes keep the last result

            databases = stored_databases(originals) if structure.is_repository else {}
            return find_flaws(structure, name, refs, databases)

        advisories = Advisories(f"{state_of_databases(originals.sources)} {refs.go_roots} {refs.published}", join)
        corrected = (each.change for each in set(refs.corrections) ^ set(self.stored.refs.corrections))
        dirty = self.structure.table.keys.rows_of([*marked, *corrected]).values()
        given = Given(self.changelogs, advisories, self._compare, refs.corrections, is_alone, dirty)
        return relink(self.structure, self.table, self.memory, given)

    def _compare(self, structure: Structure, asked: Questions) -> Comparisons:
        """The answers take the place of those that the rows to link had."""
        if self.answer:
            known, keys = self.refs.comparisons, self.table.keys
            outdated = {keys[row] for row in (*structure.rows, *structure.table.unsaved)}  # lost rows are unsaved too
            others = {key: each for key, each in known.items() if key not in outdated}
            comparisons = others | dict(self.answer(structure, asked, known))
            self.refs = self.refs._replace(comparisons=dict(sorted(comparisons.items())))
        return self.refs.comparisons

    @cached_property
    def memory(self) -> Memory | None:
        """A new mailmap may rename anybody, and the census has counted by the old one."""
        still_holds = self.goes_on and self.refs.mailmap == self.stored.refs.mailmap
        return Memory.read(self.stored.blob, self.refs.mailmap) if still_holds else None

    def new_entries(self) -> Iterator[Iterator[tuple[Entry, Message]]]:
        """Gives them in batches."""
        if self.spool:
            end = self.spool.seek(0, os.SEEK_END)
            self.spool.seek(0)
            while self.spool.tell() < end:
                entries, messages = pickle.load(self.spool)
                yield zip(map(Entry._make, entries), map(Message._make, messages), strict=True)
