"""The first step of an update: reads what is new in one source."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from ..errors import SourceError
from ..history.entries import ends_of_lines
from ..history.table import EMPTY_TABLE
from ..model.advisory import Database
from ..model.refs import Refs
from ..sources.changelogs import read_changelogs
from ..sources.fragments import NoteReader
from ..sources.protocol import Source, State
from ..store.protocol import ADVISORIES, FORMAT, Snapshot, SourceInfo
from ..types import Progress, Warn
from .choices import Choices
from .source_update import SourceUpdate, some
from .tail_update import as_tail

_LONG_READING = 5000


def is_up_to_date(info: SourceInfo, source: Source, state: State) -> bool:
    same = (info.location, info.fingerprint, info.project) == (source.location, *state)
    return same and not info.incomplete and not info.needs_refresh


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
    can_continue = earlier and earlier.is_repository and not earlier.incomplete and not earlier.needs_refresh
    reading = source.read(before if can_continue and choices.changelogs is None else None, warn)
    refs, entries = choices.applied(reading.refs, before, is_repository=info.is_repository), reading.entries
    if reading.folder:
        entries = NoteReader(reading.folder, refs.chosen_changelogs).with_notes(entries)
    if not reading.whole:
        first, more = list(some(entries)), list(islice(entries, 1))
        if not more and (tail := as_tail(snapshot, info, before, refs, first)):
            yield tail
            return
        entries = chain(first, more, entries)
    if earlier and not earlier.incomplete:
        update = SourceUpdate.stored(snapshot, name)
    else:
        keys = (entry.key for entry in snapshot.entries(name)) if earlier else ()
        update = SourceUpdate(info, before, EMPTY_TABLE, dict.fromkeys(keys, -1))
    known = {} if reading.whole else before.comparisons
    update = replace(update, info=info, refs=refs, table=EMPTY_TABLE if reading.whole else update.table)
    if reading.database:
        update.database = reading.database(Database.from_bytes(snapshot.blob(name, ADVISORIES) if earlier else b""))
    with update.taking(entries, workspace, _with_total(progress, reading.total)):
        if reading.folder:
            from .comparing import answer  # slow to load, and a small refresh never comes here

            progress(name, "linking", 0, None)
            asked, tick = update.claims.open_questions(), partial(progress, name, "comparing contents", 0, None)
            comparisons = answer(reading.folder, refs, update.structure, asked, known, warn, tick)
            update.refs = replace(refs, comparisons=comparisons)
            ends, choice = ends_of_lines(update.structure), refs.chosen_changelogs
            with suppress(SourceError):  # a tree is missing, which reading the commits has reported
                update.changelogs = read_changelogs(reading.folder, ends, choice, update.changelogs, warn)
        yield update


def _with_total(progress: Progress, count: Callable[[], int] | None) -> Progress:
    """Only a long reading is worth the counting."""
    total = cache(count) if count else lambda: None
    return lambda name, stage, done, _: progress(name, stage, done, total() if done >= _LONG_READING else None)
