"""Keeps a source's changed lines. It follows the update of the messages, and publishes a pack at a time."""

import fcntl
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import IndexUnavailableError
from ..history.releases import main_branch
from ..model.record import number_for, record_id
from ..store.packs.lines import LINES_BLOB, Lines
from ..store.packs.pack import FILES_BLOB, DiffState, Files, PackBuilder
from ..store.protocol import ADVISORIES, Engine, Originals, Snapshot, SourceInfo
from ..store.repositories import folder_of
from ..types import Progress
from .source_update import stored_table

Pack = tuple[str, int]
Blobs = dict[str, bytes | None]

_SMALL_PACK, _LARGEST_ABSORBED = 1 << 18, 8 << 20
_SAVED_FILE = "It is a saved file, with no contents. Index its repository to search changed lines."
_NO_CONTENTS = "It lacks file contents, so not all of its changed lines can be read. Index a full clone, or its URL."


class DiffChoices(NamedTuple):
    """None keeps the earlier choice."""

    wanted: bool | None = None
    include: str | None = None
    exclude: str | None = None
    postponed: bool = False  # to a later update, since nobody is waiting for them

    def are_wanted(self, info: SourceInfo | None) -> bool:
        if self.wanted is not None:
            return self.wanted
        return self != DiffChoices() or bool(info and info.diffs)


def update_diffs(engine: Engine, name: str, choices: DiffChoices, progress: Progress) -> list[str]:
    """Returns warnings."""
    with _one_reader(engine.workspace, lambda: progress(name, "waiting for the changed lines", 0, None)):
        return _update(engine, name, choices, progress)


def without_lost_commits(originals: Originals, source: str, pack: Pack, live: Set[int]) -> tuple[Pack, Blobs]:
    """The pack with its blobs. It is made anew if a force push has removed a commit, which may have held a secret."""
    blobs = {name: originals.blob(source, name) for name in DiffState(packs=[pack]).blobs}
    files, lines = blobs.values()
    if live >= set(Files(files).serials):
        return pack, dict(blobs)
    builder = PackBuilder()
    builder.absorb(Files(files), Lines(memoryview(lines)), live)
    return _finished(builder)


def serials_of(source: str, keys: Iterable[str]) -> set[int]:
    return {number_for(record_id(source, key)) for key in keys}


@contextmanager
def _one_reader(workspace: Path, report_waiting: Callable[[], None]) -> Iterator[None]:
    """A second process on this machine would only read the same commits again."""
    folder = os.open(workspace, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            report_waiting()
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def _update(engine: Engine, name: str, choices: DiffChoices, progress: Progress) -> list[str]:
    snapshot = engine.snapshot()
    if not (info := snapshot.sources.get(name)):
        return []
    store, state = _Store(engine, info), DiffState(**info.diffs or {})
    if not (choices.are_wanted(info) and info.is_repository):
        if info.diffs:
            store.publish(None, dict.fromkeys(state.blobs))
        return [_SAVED_FILE] if choices.wanted and info.kind != ADVISORIES else []
    include = state.include if choices.include is None else choices.include
    exclude = state.exclude if choices.exclude is None else choices.exclude
    if not state.has_functions or (include, exclude) != (state.include, state.exclude):
        dropped, state = dict.fromkeys(state.blobs), DiffState(include, exclude, has_functions=True)
        store.publish(state, dropped)
    if state.fingerprint != info.fingerprint or (state.problem and choices.wanted):
        state = _read(snapshot, info, state, store, progress)
    return [state.problem] if state.problem else []


class _Store:
    """The lock is held only to publish, so other writers may come between."""

    def __init__(self, engine: Engine, info: SourceInfo) -> None:
        self.engine, self._name, self._seen = engine, info.name, _names(info)
        self._revision = info.revision

    def publish(self, state: DiffState | None, blobs: Mapping[str, bytes | None], serials: Iterable[int] = ()) -> None:
        """`serials` are the commits whose lines are in the blobs."""
        with self.engine.writer() as writer:
            writer.claim([self._name])
            now = writer.snapshot.sources.get(self._name)
            if not now or _names(now) != self._seen or self._has_lost_any(writer.snapshot, serials):
                raise IndexUnavailableError(
                    "locked", f"Another writer updated {self._name} meanwhile. Run the command again."
                )
            now = now._replace(diffs=state and state._asdict())
            writer.save_source(now, blobs)
            writer.commit()
        self._seen = _names(now)

    def _has_lost_any(self, snapshot: Snapshot, serials: Iterable[int]) -> bool:
        """Another writer may have erased a commit while its lines were read here."""
        if snapshot.sources[self._name].revision == self._revision:
            return False
        return not serials_of(self._name, stored_table(snapshot, self._name).keys).issuperset(serials)


def _names(info: SourceInfo) -> object:
    state = DiffState(**info.diffs or {})
    return state.include, state.exclude, state.blobs


def _read(snapshot: Snapshot, info: SourceInfo, state: DiffState, store: _Store, progress: Progress) -> DiffState:
    from ..sources.diffs import DiffReader  # slow to load, and most refreshes never come here

    name, refs, table = info.name, snapshot.refs(info.name), stored_table(snapshot, info.name)
    live, known = serials_of(name, table.keys), set[int]()
    for pack in state.packs:
        known.update(serials := set(Files(store.engine.snapshot().blob(name, FILES_BLOB + pack[0])).serials))
        if not live >= serials:
            new, blobs = without_lost_commits(store.engine.snapshot(), name, pack, live)
            state = state._replace(packs=[new if each == pack else each for each in state.packs])
            store.publish(state, blobs | dict.fromkeys(DiffState(packs=[pack]).blobs))
    cut_off = set(refs.shallow)  # git would show their whole trees as added
    plain = (row for row, second in enumerate(table.second_parents) if second < 0 and table.keys[row] not in cut_off)
    # Git unpacks neighbouring versions of a file several times faster.
    keys = [table.keys[row] for row in sorted(plain, key=lambda row: -table.dates[row])]
    wanted = {key: serial for key in keys if (serial := number_for(record_id(name, key))) not in known}
    main = main_branch(refs)
    reader = DiffReader(folder_of(snapshot, name), refs.branches.get(main or "", "HEAD"), state)
    builder, done, counted = PackBuilder(), 0, Counter(state.left_out)
    for commit, diff in reader.read(list(wanted)):
        if diff:
            builder.add_file(wanted[commit], diff)
            continue
        builder.add_commit(wanted[commit])
        progress(name, "reading diffs", done := done + 1, len(wanted))
        if builder.is_full:
            state = _add_pack(store, name, builder, state._replace(left_out=dict(counted + reader.left_out)))
            builder = PackBuilder()
    state = state._replace(
        fingerprint=info.fingerprint,
        commits=len(keys) - len(wanted) + done,
        left_out=dict(counted + reader.left_out),
        problem=_NO_CONTENTS if reader.failed else None,
    )
    if not builder.serials or (reader.failed and not builder.size):
        store.publish(state, {})
        return state
    return _add_pack(store, name, builder, state)


def _add_pack(store: _Store, source: str, builder: PackBuilder, state: DiffState) -> DiffState:
    """Absorbing only packs of a like size keeps them few, and writes each line again rarely."""
    packs, blobs = list(state.packs), dict[str, bytes | None]()
    while packs and packs[-1][1] <= min(max(builder.size, _SMALL_PACK), _LARGEST_ABSORBED):
        absorbed, snapshot = packs.pop()[0], store.engine.snapshot()
        files, lines = (snapshot.blob(source, kind + absorbed) for kind in (FILES_BLOB, LINES_BLOB))
        builder.absorb(Files(files), Lines(memoryview(lines)), set(Files(files).serials))
        blobs |= dict.fromkeys(kind + absorbed for kind in (FILES_BLOB, LINES_BLOB))
    pack, new_blobs = _finished(builder)
    state = state._replace(packs=[*packs, pack])
    store.publish(state, blobs | new_blobs, builder.serials)
    return state


def _finished(builder: PackBuilder) -> tuple[Pack, Blobs]:
    name, (files, lines) = os.urandom(6).hex(), builder.finish()
    return (name, builder.size), {FILES_BLOB + name: files, LINES_BLOB + name: lines}
