"""The first step of an update: reads what is new in one source."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from ..errors import SourceError
from ..history.noted import ends_of_lines
from ..model.advisory import Database
from ..model.refs import Refs
from ..sources.changelogs import read_changelogs
from ..sources.fragments import NoteReader
from ..sources.protocol import Source, State
from ..sources.repository import with_mailmap
from ..store.protocol import ADVISORIES, FORMAT, Snapshot, SourceInfo
from ..types import Progress, Warn
from .choices import Choices
from .comparing import answer
from .source_update import SourceUpdate
from .stored import Stored

_COUNTED_FROM, _LONG_READING = 1000, 5000


@contextmanager
def read(
    workspace: Path,
    snapshot: Snapshot,
    name: str,
    source: Source,
    state: State,
    choices: Choices,
    warn: Warn,
    progress: Progress,
) -> Iterator[SourceUpdate]:
    earlier = snapshot.sources.get(name)
    info = (earlier or SourceInfo(name, "", ""))._replace(
        kind=source.kind,
        location=source.location,
        project=state.project,
        fingerprint=state.fingerprint,
        indexed_at=datetime.now(UTC).isoformat(timespec="seconds"),
        read_for_format=FORMAT,
        incomplete=False,
        error=None,
    )
    before = snapshot.refs(name) if earlier else Refs()
    reading = source.read(before if _can_continue(earlier, choices) else None, warn)
    refs = choices.applied(reading.refs, before, is_repository=info.is_repository)
    refs = refs._replace(
        corrections=before.corrections if info.is_repository else [],
        comparisons={} if reading.whole else before.comparisons,
    )
    entries = reading.entries
    if reading.folder:
        entries = NoteReader(reading.folder, refs.chosen_changelogs, is_partial=refs.is_partial).with_notes(entries)
        refs = with_mailmap(reading.folder, refs, None if reading.whole else before, reading.newest)
    update = _starting_point(snapshot, info, before)
    update = replace(update, refs=refs, goes_on=not reading.whole)
    if reading.database:
        update.database = reading.database(Database.from_bytes(snapshot.blob(name, ADVISORIES) if earlier else b""))
    with update.taking(entries, workspace, _with_total(progress, reading.total)):
        if reading.folder:
            _read_contents(reading.folder, update, warn, progress)
        yield update


def _can_continue(earlier: SourceInfo | None, choices: Choices) -> bool:
    """Whether it is enough to read the commits that are new since the last update."""
    if not earlier or earlier.incomplete or earlier.needs_refresh:
        return False
    return earlier.is_repository and choices.changelogs is None


def _starting_point(snapshot: Snapshot, info: SourceInfo, before: Refs) -> SourceUpdate:
    name = info.name
    earlier = snapshot.sources.get(name)
    if not earlier:
        return SourceUpdate(info, before)
    if earlier.incomplete:
        return SourceUpdate(info, before, Stored.unfinished(snapshot, name, before))
    stored = Stored.of(snapshot, name, before)
    return SourceUpdate(info, before, stored, changelogs=stored.changelogs)


def _read_contents(folder: Path, update: SourceUpdate, warn: Warn, progress: Progress) -> None:
    """Gives the update what linking needs from the files: the changelogs, and a way to compare commits."""
    name = update.info.name
    progress(name, "linking", 0, None)
    tick = partial(progress, name, "comparing contents", 0, None)
    update.answer = partial(answer, folder, is_partial=update.refs.is_partial, warn=warn, tick=tick)
    ends = ends_of_lines(update.structure, update.changelogs.remembered.ends if update.goes_on else ())
    commits = update.structure.table.keys
    with suppress(SourceError):  # a tree is missing, which reading the commits has reported
        update.changelogs = read_changelogs(folder, ends, commits, update.refs, update.changelogs, warn)


def _with_total(progress: Progress, count: Callable[[], int] | None) -> Progress:
    """Only a long reading is worth the counting. It starts earlier, on another core, so that nobody waits for it."""
    if not count:
        return progress
    total = None

    def find_total() -> None:
        nonlocal total
        with suppress(SourceError):  # the reading will tell
            total = count()

    counting = threading.Thread(target=find_total, daemon=True)

    def with_total(name: str, stage: str, done: int, _: int | None) -> None:
        if done >= _COUNTED_FROM and counting.ident is None:
            counting.start()
        if done >= _LONG_READING:
            counting.join()
        progress(name, stage, done, total if done >= _LONG_READING else None)

    return with_total
