"""Publishes a source's packs of changed lines, and keeps them few."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from ..errors import IndexUnavailableError
from ..store.packs.lines import Lines
from ..store.packs.pack import DiffState, Files, Pack, blobs_of
from ..store.protocol import Blobs, Engine, Originals, Snapshot, SourceInfo, Writer

if TYPE_CHECKING:
    from ..history.table import CommitTable
    from ..store.packs.builder import PackBuilder

_SMALL_PACK = 1 << 12
_LARGEST_ABSORBED = 8 << 20
_LARGEST_ABSORBED_IN_PASSING = 1 << 14
_MOST_PACKS_IN_PASSING = 64
_FIRST_STEP_SECONDS, _LONGEST_STEP_SECONDS = 2, 30
_RETRY_SECONDS = 0.1


class Pace(Enum):
    FOREGROUND = auto()
    IN_PASSING = auto()  # a question waits that does not need the lines, so only a few new commits are read
    BACKGROUND = auto()  # publishes often, since it may be stopped at any time, and outwaits other writers


class Packs:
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
        return not table_of(snapshot, self._source).live_serials().issuperset(serials)


def table_of(snapshot: Snapshot, name: str) -> CommitTable:
    """It is empty for a source whose first update did not end."""
    from ..history.stored_table import read_table  # slow to load

    return read_table(partial(snapshot.blob, name))


def _state_of(info: SourceInfo) -> DiffState:
    return DiffState(**info.diffs) if info.diffs else DiffState(has_functions=True)


def new_builder() -> PackBuilder:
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


def without_lost_commits(originals: Originals, source: str, pack: Pack, live: Set[int]) -> tuple[Pack, Blobs]:
    """The pack with its blobs. It is made anew if a force push has removed a commit, which may have held a secret."""
    files, lines = _stored(originals, source, pack)
    if live >= set(Files(files).serials):
        return pack, _blobs(pack, files, lines)
    builder = new_builder()
    builder.absorb(Files(files), Lines(memoryview(lines)), live)
    return _finished(builder)
