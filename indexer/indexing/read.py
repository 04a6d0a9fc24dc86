"""The first step of an update: reads what is new in one source."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..engines.protocol import FORMAT, Snapshot, SourceInfo
from ..history.table import EMPTY_TABLE
from ..model.refs import Refs
from ..sources.protocol import Source, State, Warn
from .choices import Choices
from .comparing import answer
from .source_update import Progress, SourceUpdate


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
    if earlier and not earlier.incomplete:
        update = SourceUpdate.stored(snapshot, name)
    else:
        keys = [entry.key for entry in snapshot.entries(name)] if earlier else []
        update = SourceUpdate(info, snapshot.refs(name) if earlier else Refs(), EMPTY_TABLE, keys)
    can_continue = earlier and earlier.is_repository and not earlier.incomplete and not earlier.needs_refresh
    reading = source.read(update.refs if can_continue else None, warn)
    known = {} if reading.whole else update.refs.comparisons
    refs = choices.applied(reading.refs, update.refs, is_repository=info.is_repository)
    update = replace(update, info=info, refs=refs, table=EMPTY_TABLE if reading.whole else update.table)
    with update.taking(reading.entries, workspace, progress):
        if reading.folder:
            comparisons = answer(reading.folder, refs, update.structure, update.claims.open_questions(), known, warn)
            update.refs = replace(refs, comparisons=comparisons)
        yield update
