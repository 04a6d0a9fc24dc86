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
from ..model.refs import Comparisons, Refs
from ..sources.changelogs import read_changelogs
from ..sources.fragments import NoteReader
from ..sources.protocol import Source, State
from ..sources.repository import with_mailmap
from ..store.protocol import ADVISORIES, FORMAT, Snapshot, SourceInfo
from ..types import Progress, Warn
from .choices import Choices
from .comparing import answer
from .source_update import SourceUpdate, some
from .tail_update import as_tail

_LONG_READING = 5000
_MATCHES_NO_DIGEST = -1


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
    reading = source.read(before if _can_continue(earlier, choices) else None, warn)
    refs = choices.applied(reading.refs, before, is_repository=info.is_repository)
    refs = replace(refs, corrections=before.corrections if info.is_repository else [])
    entries = reading.entries
    if reading.folder:
        entries = NoteReader(reading.folder, refs.chosen_changelogs).with_notes(entries)
    first = [] if reading.whole else list(some(entries))
    if reading.folder:
        refs = with_mailmap(reading.folder, refs, None if reading.whole else before, first)
    if not reading.whole:
        more = list(islice(entries, 1))
        if not more and (tail := as_tail(snapshot, info, before, refs, first)):
            yield tail
            return
        entries = chain(first, more, entries)
    update = _starting_point(snapshot, info, before)
    update = replace(update, info=info, refs=refs, table=EMPTY_TABLE if reading.whole else update.table)
    if reading.database:
        update.database = reading.database(Database.from_bytes(snapshot.blob(name, ADVISORIES) if earlier else b""))
    with update.taking(entries, workspace, _with_total(progress, reading.total)):
        if reading.folder:
            _read_contents(reading.folder, update, {} if reading.whole else before.comparisons, warn, progress)
        yield update


def _can_continue(earlier: SourceInfo | None, choices: Choices) -> bool:
    """Whether it is enough to read the commits that are new since the last update."""
    if not earlier or earlier.incomplete or earlier.needs_refresh:
        return False
    return earlier.is_repository and choices.changelogs is None


def _starting_point(snapshot: Snapshot, info: SourceInfo, before: Refs) -> SourceUpdate:
    """What the index holds of the source. After an interrupted update, only the keys of its records can be trusted."""
    earlier = snapshot.sources.get(info.name)
    if earlier and not earlier.incomplete:
        return SourceUpdate.stored(snapshot, info.name)
    keys = (entry.key for entry in snapshot.entries(info.name)) if earlier else ()
    return SourceUpdate(info, before, EMPTY_TABLE, dict.fromkeys(keys, _MATCHES_NO_DIGEST))


def _read_contents(folder: Path, update: SourceUpdate, known: Comparisons, warn: Warn, progress: Progress) -> None:
    """Gives the update what linking needs from the files: comparisons of commits, and the changelogs."""

    name = update.info.name
    progress(name, "linking", 0, None)
    questions = update.claims.open_questions()
    tick = partial(progress, name, "comparing contents", 0, None)
    comparisons = answer(folder, update.refs, update.structure, questions, known, warn, tick)
    update.refs = replace(update.refs, comparisons=comparisons)
    ends = ends_of_lines(update.structure)
    with suppress(SourceError):  # a tree is missing, which reading the commits has reported
        update.changelogs = read_changelogs(folder, ends, update.refs, update.changelogs, warn)


def _with_total(progress: Progress, count: Callable[[], int] | None) -> Progress:
    """Only a long reading is worth the counting."""
    total = cache(count) if count else lambda: None
    return lambda name, stage, done, _: progress(name, stage, done, total() if done >= _LONG_READING else None)
