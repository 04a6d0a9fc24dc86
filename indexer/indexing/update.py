"""Adds, refreshes and removes sources. Each is one update, whose steps stand here in order: read, link, write."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from ..conventions.forges import without_credentials
from ..engines.protocol import FORMAT, Engine, Snapshot, SourceInfo, Writer
from ..errors import IndexUnavailableError, QueryError, SourceError
from ..history.evidence import patch_candidates
from ..history.table import CommitTable
from ..model.refs import Refs
from ..sources import open_source
from ..sources.clone import discard_clone
from ..sources.protocol import Source, State, Warn
from ..types import Removed, Updated
from .choices import Choices
from .naming import known_source, name_for, require_valid
from .related import claim_group, has_short_hashes, sharing_a_change
from .source_update import Progress, SourceUpdate
from .write import Changes, link_and_write, without_collector

_MOST_WARNINGS = 10


def add(engine: Engine, given: str, name: str | None, choices: Choices, progress: Progress) -> Updated:
    if name is not None:
        require_valid(name)
    with _blaming(given):
        source = open_source(given)
        with engine.writer() as writer:
            chosen = None
            # Another indexer may take a free name before our claim on it holds.
            while chosen != (chosen := name or name_for(writer.snapshot, source)):
                writer.claim([chosen])
            assert chosen
            with _noting_failure(writer, chosen, source.location):
                return _update(engine, writer, chosen, source, choices, progress)


def refresh(engine: Engine, name: str, progress: Progress) -> Updated:
    with _blaming(name), engine.writer() as writer:
        writer.claim([name])
        info = known_source(writer.snapshot, name)
        if info.kind == "stdin":
            raise QueryError(f"{name} came from a pipe. To update it, pipe it again with --name {name}.")
        with _noting_failure(writer, name, info.location):
            return _update(engine, writer, name, _reopened(info), Choices(), progress)


def remove(engine: Engine, name: str, progress: Progress) -> Removed:
    known_source(engine.snapshot(), name)
    with engine.writer() as writer, without_collector():
        group = claim_group(writer, name, set())
        info = known_source(writer.snapshot, name)
        others = _stored(writer.snapshot, group - {name})
        writer.drop_source(name)
        link_and_write(writer, others, progress)
        _discard_unshared_clone(engine, writer.snapshot, info)
        writer.commit()
    return {"name": name, "removed": info.records}


def _update(engine: Engine, writer: Writer, name: str, source: Source, choices: Choices, progress: Progress) -> Updated:
    started, earlier = time.monotonic(), writer.snapshot.sources.get(name)
    warnings: list[str] = []
    if source.kind == "clone":
        progress(name, "fetching", 0, None)
    state = source.inspect(engine.workspace)
    if earlier and choices == Choices() and _is_up_to_date(earlier, source, state):
        _set_error(writer, earlier, None)
        return _outcome(name, earlier.records, Changes(), warnings, started)
    with (
        without_collector(),
        _read(engine, writer.snapshot, name, source, state, choices, warnings.append, progress) as update,
    ):
        group = claim_group(writer, name, set(sharing_a_change(writer.snapshot, update)))
        now = writer.snapshot.sources.get(name)
        if (now and now.indexed_at) != (earlier and earlier.indexed_at):
            raise IndexUnavailableError("locked", f"Another writer updated {name} meanwhile. Run the command again.")
        changes = link_and_write(writer, [update, *_stored(writer.snapshot, group - {name})], progress)[name]
        if earlier and earlier.location != source.location:
            _discard_unshared_clone(engine, writer.snapshot, earlier)
        if unseen := writer.commit():
            _link_unseen(writer, update, unseen, progress)
    return _outcome(name, len(update.table.keys), changes, warnings, started)


def _is_up_to_date(info: SourceInfo, source: Source, state: State) -> bool:
    same = (info.location, info.fingerprint) == (source.location, state.fingerprint)
    return same and not info.incomplete and not info.needs_refresh


@contextmanager
def _read(
    engine: Engine,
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
        update = SourceUpdate(info, snapshot.refs(name) if earlier else Refs(), CommitTable(), keys)
    can_continue = earlier and earlier.is_repository and not earlier.incomplete and not earlier.needs_refresh
    reading = source.read(update.refs if can_continue else None, warn)
    known_patches = {} if reading.whole else update.refs.patches
    choices.apply(reading.refs, update.refs, is_repository=info.is_repository)
    update.info, update.refs = info, reading.refs
    if reading.whole:
        update.table = CommitTable()
    with update.taking(reading.entries, engine.workspace, progress):
        if not info.is_repository:
            update.info = info._replace(short_hashes=has_short_hashes(update.table))
        if reading.patch_ids:
            parents = patch_candidates(update.layout)
            unknown = {key: parent for key, parent in parents.items() if key not in known_patches}
            found = reading.patch_ids(unknown, warn) if unknown else {}
            update.refs.patches = {key: known_patches.get(key) or found.get(key, 0) for key in sorted(parents)}
        yield update


def _link_unseen(writer: Writer, update: SourceUpdate, unseen: Collection[str], progress: Progress) -> None:
    if related := set(unseen).intersection(sharing_a_change(writer.snapshot, update)):
        group = claim_group(writer, update.info.name, related)
        link_and_write(writer, _stored(writer.snapshot, group), progress)
        writer.commit()


def _stored(snapshot: Snapshot, names: Collection[str]) -> list[SourceUpdate]:
    return [SourceUpdate.stored(snapshot, name) for name in sorted(names)]


def _outcome(name: str, records: int, changes: Changes, warnings: list[str], started: float) -> Updated:
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS:,} more warnings are not shown."]
    return {
        "name": name,
        "records": records,
        "added": changes.added,
        "updated": changes.updated,
        "removed": changes.removed,
        "warnings": warnings,
        "seconds": round(time.monotonic() - started, 3),
    }


def _reopened(info: SourceInfo) -> Source:
    source = open_source(info.location)
    if source.kind != info.kind:  # such as a work tree that has lost its .git
        raise SourceError(f"{info.location} is no longer a {info.kind}. Restore it, or index it again by its path.")
    return source


def _discard_unshared_clone(engine: Engine, snapshot: Snapshot, info: SourceInfo) -> None:
    """Comes before the commit: a clone can be made again, but after the commit nothing would know of this one."""
    if info.kind == "clone" and sum(other.location == info.location for other in snapshot.sources.values()) == 1:
        discard_clone(engine.workspace, info.location)


@contextmanager
def _noting_failure(writer: Writer, name: str, location: str) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        info = writer.snapshot.sources.get(name)
        if info and info.location == location:
            _set_error(writer, info, str(error))
        raise


def _set_error(writer: Writer, info: SourceInfo, error: str | None) -> None:
    if info.error != error:
        writer.save_source(info._replace(error=error), {})
        writer.commit()


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    """Several sources are often updated in a row, so each error says which one failed."""
    shown = without_credentials(source)
    try:
        yield
    except MemoryError as error:
        raise SourceError(f"{shown}: Out of memory. The index is unchanged.") from error
    except SourceError as error:
        if source == "-" or shown in str(error) or str(error).startswith(f"{shown.rpartition('/')[2]} "):
            raise
        raise SourceError(f"{shown}: {error}") from error
