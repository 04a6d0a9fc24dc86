"""Keeps a source's changed lines. It follows the update of the messages, and publishes a pack at a time."""

from __future__ import annotations

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, closing, contextmanager
from enum import Enum, auto
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..errors import IndexUnavailableError
from ..locks import opened, try_lock
from ..model.record import number_for, record_id
from ..model.refs import Refs
from ..store.packs.lines import Lines
from ..store.packs.pack import DiffState, Files, Pack, blobs_of
from ..store.protocol import ADVISORIES, Engine, Originals, Snapshot, SourceInfo, Writer
from ..store.repositories import folder_of
from ..types import Progress

if TYPE_CHECKING:
    from ..history.table import CommitTable
    from ..store.packs.builder import PackBuilder
    from .source_update import SourceUpdate

Blobs = dict[str, bytes | None]

_SMALL_PACK = 1 << 14
_LARGEST_ABSORBED = 8 << 20
_MOST_COMMITS_IN_PASSING = 200
_LARGEST_ABSORBED_IN_PASSING = 1 << 14
_MOST_PACKS_IN_PASSING = 64
_FIRST_STEP_SECONDS, _LONGEST_STEP_SECONDS = 2, 30
_RETRY_SECONDS = 0.1
_SAVED_FILE = "It is a saved file, with no contents. Index its repository to search changed lines."
_NO_CONTENTS = (
    "It lacks file contents, so not all of its changed lines can be read. "
    "Index its URL, or fetch them and run `commitdex index --diffs`."
)


class Pace(Enum):
    FOREGROUND = auto()
    IN_PASSING = auto()  # a question waits that does not need the lines, so only a few new commits are read
    BACKGROUND = auto()  # publishes often, since it may be stopped at any time, and outwaits other writers


class DiffChoices(NamedTuple):
    """What the user asked for. A field that is None keeps the earlier choice."""

    wanted: bool | None = None
    include: str | None = None
    exclude: str | None = None
    pace: Pace = Pace.FOREGROUND

    @property
    def are_given(self) -> bool:
        return (self.wanted, self.include, self.exclude) != (None, None, None)

    def are_wanted(self, info: SourceInfo) -> bool:
        if self.wanted is not None:
            return self.wanted
        return self.are_given or not info.no_diffs


class NewCommits(NamedTuple):
    """What an update of the messages brought. With it, the rest of the history need not be looked at."""

    before: str  # the source's fingerprints
    after: str
    commits: list[str]

    @classmethod
    def of(cls, earlier: SourceInfo, update: SourceUpdate) -> NewCommits:
        rows = map(update.table.keys.row, update.new_keys)
        return cls(earlier.fingerprint, update.info.fingerprint, _commits_with_diffs(update.table, update.refs, rows))


def update_diffs(
    engine: Engine, name: str, choices: DiffChoices, progress: Progress, new: NewCommits | None = None
) -> list[str]:
    """Reads the changed lines that the source lacks, or drops them all if they are unwanted. Returns warnings."""
    with opened(engine.workspace) as folder:
        # A second process on this machine would only read the same commits again.
        if not try_lock(folder):
            if choices.pace is Pace.IN_PASSING:
                return []
            progress(name, "waiting for the changed lines", 0, None)
            try_lock(folder, math.inf)
        return _update(engine, name, choices, progress, new)


def with_diffs_of(stored: SourceInfo, info: SourceInfo) -> SourceInfo:
    """`info` is about to replace `stored`, whose changed lines it keeps."""
    diffs = stored.diffs
    if diffs and diffs["fingerprint"] == info.fingerprint != stored.fingerprint:
        diffs = {**diffs, "fingerprint": ""}  # the refs are back where they were, but lines may have been erased since
    return info._replace(diffs=diffs, no_diffs=stored.no_diffs)


def without_lost_commits(originals: Originals, source: str, pack: Pack, live: Set[int]) -> tuple[Pack, Blobs]:
    """The pack with its blobs. It is made anew if a force push has removed a commit, which may have held a secret."""
    files, lines = _stored(originals, source, pack)
    if live >= set(Files(files).serials):
        return pack, _blobs(pack, files, lines)
    builder = _new_builder()
    builder.absorb(Files(files), Lines(memoryview(lines)), live)
    return _finished(builder)


def serials_of(source: str, keys: Iterable[str]) -> set[int]:
    return {number_for(record_id(source, key)) for key in keys}


def _update(engine: Engine, name: str, choices: DiffChoices, progress: Progress, new: NewCommits | None) -> list[str]:
    snapshot = engine.snapshot()
    info = snapshot.sources.get(name)
    if not info:
        return []
    packs = _Packs(engine, info, choices.pace)
    if not (choices.are_wanted(info) and info.is_repository):
        return _turn_off(packs, info, choices)
    _apply_choices(packs, info, choices)
    was_told = packs.state.problem and not choices.wanted
    is_retry = packs.state.problem and choices.wanted
    if new and not is_retry and (new.before, new.after) == (packs.state.fingerprint, info.fingerprint):
        _read(snapshot, info, packs, new.commits, packs.state.problem, progress)
    elif is_retry or packs.state.fingerprint != info.fingerprint:
        _read_all(snapshot, info, packs, progress)
    return [packs.state.problem] if packs.state.problem and not was_told else []


def _turn_off(packs: _Packs, info: SourceInfo, choices: DiffChoices) -> list[str]:
    if info.diffs or (info.is_repository and not info.no_diffs):
        packs.drop_all()
    return [_SAVED_FILE] if choices.wanted and info.kind != ADVISORIES else []


def _apply_choices(packs: _Packs, info: SourceInfo, choices: DiffChoices) -> None:
    """Packs that were read with other patterns, or without their functions, are dropped."""
    state = packs.state
    include = state.include if choices.include is None else choices.include
    exclude = state.exclude if choices.exclude is None else choices.exclude
    if info.no_diffs or not state.has_functions or (include, exclude) != (state.include, state.exclude):
        packs.publish(DiffState(include, exclude, has_functions=True), dict.fromkeys(state.blobs))


def _read_all(snapshot: Snapshot, info: SourceInfo, packs: _Packs, progress: Progress) -> None:
    if packs.pace is Pace.IN_PASSING:
        return
    table = _stored_table(snapshot, info.name)
    packs.keep_only(table.live_serials())
    commits = _commits_with_diffs(table, snapshot.refs(info.name), table.keys.live_rows())
    _read(snapshot, info, packs, commits, None, progress)


def _read(
    snapshot: Snapshot, info: SourceInfo, packs: _Packs, commits: list[str], problem: str | None, progress: Progress
) -> None:
    """Reads those of the commits that no pack has. `problem` is what was wrong with all other commits."""
    from ..sources.diffs import DiffReader  # slow to load, and most refreshes never come here

    name = info.name
    refs = snapshot.refs(name)
    serials = {commit: number_for(record_id(name, commit)) for commit in commits}
    known = packs.serials()
    read_before = set(serials.values()).intersection(known)
    unread = {commit: serial for commit, serial in serials.items() if serial not in read_before}
    if packs.pace is Pace.IN_PASSING and len(unread) > _MOST_COMMITS_IN_PASSING:
        return

    head = refs.branches.get(refs.main_branch or "", "HEAD")
    reader = DiffReader(folder_of(snapshot, name), head, packs.state)
    left_out_before = Counter(packs.state.left_out)
    builder = _new_builder()
    done = 0

    def so_far() -> DiffState:
        left_out = dict(left_out_before + reader.left_out)
        return packs.state._replace(commits=len(known) + done, to_read=len(unread) - done, left_out=left_out)

    with closing(reader.read(list(unread))) as diffs:
        for commit, diff in diffs:
            if diff:
                builder.add_file(unread[commit], diff)
                continue
            builder.add_commit(unread[commit])
            done += 1
            progress(name, "reading diffs", done, len(unread))
            if packs.is_due(builder):
                packs.add(builder, so_far())
                builder = _new_builder()

    problem = _NO_CONTENTS if reader.failed else problem
    finished = so_far()._replace(fingerprint=info.fingerprint, to_read=0, problem=problem)
    if not builder.serials or (finished.problem and not builder.size):
        packs.publish(finished, {})
    else:
        packs.add(builder, finished)


def _commits_with_diffs(table: CommitTable, refs: Refs, among: Iterable[int]) -> list[str]:
    """Newest first, since git unpacks neighbouring versions of a file several times faster. Merges have none."""
    cut_off = set(refs.shallow)  # git would show their whole trees as added
    rows = (row for row in among if table.second_parents[row] < 0 and table.keys[row] not in cut_off)
    return [table.keys[row] for row in sorted(rows, key=lambda row: -table.dates[row])]


class _Packs:
    """One source's stored packs. The lock is held only to publish, so other writers may come between."""

    def __init__(self, engine: Engine, info: SourceInfo, pace: Pace) -> None:
        self.pace = pace
        self._step_seconds = _FIRST_STEP_SECONDS
        self._step_began = time.monotonic()
        self._engine = engine
        self._source = info.name
        self._revision = info.revision
        self._was_off = info.no_diffs
        self.state = _state_of(info)  # as it was last published

    def is_due(self, builder: PackBuilder) -> bool:
        """Whether to publish what has been read so far. Steps that grow show progress soon, and leave few packs."""
        is_late = self.pace is Pace.BACKGROUND and time.monotonic() - self._step_began >= self._step_seconds
        return is_late or builder.is_full

    def serials(self) -> list[int]:
        """The serial numbers of the commits that have been read."""
        return list(chain.from_iterable(map(self._serials_in, self.state.packs)))

    def keep_only(self, live: Set[int]) -> None:
        """Rewrites each pack that has other commits."""
        for pack in self.state.packs:
            if not live >= set(self._serials_in(pack)):
                new, blobs = without_lost_commits(self._engine.snapshot(), self._source, pack, live)
                packs = [new if each == pack else each for each in self.state.packs]
                self.publish(self.state._replace(packs=packs), blobs | dict.fromkeys(blobs_of(pack)))

    def add(self, builder: PackBuilder, state: DiffState) -> None:
        """Absorbing only packs of a like size keeps them few, and writes each line again rarely."""
        packs = list(state.packs)
        dropped: Blobs = {}
        while packs and packs[-1][1] <= self._largest_absorbed(builder):
            absorbed = packs.pop()
            files, lines = _stored(self._engine.snapshot(), self._source, absorbed)
            builder.absorb(Files(files), Lines(memoryview(lines)), set(Files(files).serials))
            dropped |= dict.fromkeys(blobs_of(absorbed))
        pack, blobs = _finished(builder)
        self.publish(state._replace(packs=[*packs, pack]), dropped | blobs, builder.serials)

    def drop_all(self) -> None:
        self.publish(None, dict.fromkeys(self.state.blobs))

    def publish(self, state: DiffState | None, blobs: Mapping[str, bytes | None], serials: Iterable[int] = ()) -> None:
        """`serials` are the commits whose lines are in the blobs. A blob that is None is deleted."""
        with self._writer() as writer:
            writer.claim([self._source])
            now = writer.snapshot.sources.get(self._source)
            if not now or self._has_other_packs(now) or self._has_lost_any(writer.snapshot, serials):
                raise IndexUnavailableError(
                    "locked", f"Another writer updated {self._source} meanwhile. Run the command again."
                )
            is_off = state is None and now.is_repository
            writer.save_source(now._replace(diffs=state._asdict() if state else None, no_diffs=is_off), blobs)
            writer.commit()
        self.state = state or DiffState()
        self._was_off = is_off
        self._step_seconds = min(2 * self._step_seconds, _LONGEST_STEP_SECONDS)
        self._step_began = time.monotonic()

    @contextmanager
    def _writer(self) -> Iterator[Writer]:
        with ExitStack() as stack:
            while True:
                self._engine.snapshot()  # raises if the index was deleted, which a writer would make again
                try:
                    writer = stack.enter_context(self._engine.writer())
                    break
                except IndexUnavailableError as error:
                    if error.state != "locked" or self.pace is not Pace.BACKGROUND:
                        raise
                time.sleep(_RETRY_SECONDS)
            yield writer

    def _largest_absorbed(self, builder: PackBuilder) -> int:
        if self.pace is Pace.IN_PASSING and len(self.state.packs) < _MOST_PACKS_IN_PASSING:
            return _LARGEST_ABSORBED_IN_PASSING
        return min(max(builder.size, _SMALL_PACK), _LARGEST_ABSORBED)

    def _serials_in(self, pack: Pack) -> Iterable[int]:
        return Files(self._engine.snapshot().blob(self._source, blobs_of(pack).files)).serials

    def _has_other_packs(self, now: SourceInfo) -> bool:
        theirs, ours = _state_of(now), self.state
        if now.no_diffs and not self._was_off:
            return True
        return (theirs.include, theirs.exclude, theirs.blobs) != (ours.include, ours.exclude, ours.blobs)

    def _has_lost_any(self, snapshot: Snapshot, serials: Iterable[int]) -> bool:
        """Another writer may have erased a commit while its lines were read here."""
        if snapshot.sources[self._source].revision == self._revision:
            return False
        return not _stored_table(snapshot, self._source).live_serials().issuperset(serials)


def _stored_table(snapshot: Snapshot, name: str) -> CommitTable:
    """It is empty for a source whose first update did not end."""
    from ..history.stored_table import read_table  # slow to load

    return read_table(partial(snapshot.blob, name))


def _state_of(info: SourceInfo) -> DiffState:
    return DiffState(**info.diffs) if info.diffs else DiffState(has_functions=True)


def _new_builder() -> PackBuilder:
    from ..store.packs.builder import PackBuilder  # NumPy is slow to load, and an idle refresh never comes here

    return PackBuilder()


def _finished(builder: PackBuilder) -> tuple[Pack, Blobs]:
    pack = (os.urandom(6).hex(), builder.size)
    return pack, _blobs(pack, *builder.finish())


def _stored(originals: Originals, source: str, pack: Pack) -> tuple[bytes, bytes]:
    names = blobs_of(pack)
    return originals.blob(source, names.files), originals.blob(source, names.lines)


def _blobs(pack: Pack, files: bytes, lines: bytes) -> Blobs:
    """The words are always made anew. An older format has none, and another stemmer makes others."""
    from ..store.packs.words import pack_words  # NumPy is slow to load, and an idle refresh never comes here

    words = pack_words(Files(files), Lines(memoryview(lines)))
    return dict(zip(blobs_of(pack), (files, lines, words), strict=True))
