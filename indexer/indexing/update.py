"""Adds, refreshes and removes sources. Each source is one update of its own."""

import re
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import PurePath

from ..engines.protocol import Engine, Snapshot, SourceInfo, Writer
from ..errors import IndexUnavailableError, QueryError, SourceError
from ..history.table import Ledger, Refs
from ..model.record import Json, is_hash
from ..model.tree import Prefix, Terms, any_of
from ..sources import open_source
from ..sources.clone import discard_clone
from ..sources.protocol import Source
from .write import Changes, Draft, Progress, has_short_hashes, publish, related_group, without_collector

_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f\"\ud800-\udfff]{1,100}")
_BATCH = 10_000
_MOST_WARNINGS = 10


def add(engine: Engine, given: str, name: str | None, progress: Progress) -> Json:
    if name is not None and not (_NAME.fullmatch(name) and name == name.strip()):
        raise QueryError("A source's name has 1 to 100 characters, with no quotes or control characters.")
    source = open_source(given)
    with engine.writer() as writer:
        chosen = None
        # Another indexer may take a free name before our claim on it holds.
        while chosen != (chosen := name or _name_for(writer.snapshot, source)):
            writer.claim([chosen])
        assert chosen
        return _update(engine, writer, chosen, source, progress)


def refresh(engine: Engine, name: str, progress: Progress) -> Json:
    with engine.writer() as writer:
        writer.claim([name])
        info = _known(writer.snapshot, name)
        if info.kind == "stdin":
            raise QueryError(f"{name} came from a pipe. To update it, pipe it again with --name {name}.")
        try:
            source = _reopened(info)
        except SourceError as error:
            _note_failure(writer, info, error)
            raise
        return _update(engine, writer, name, source, progress)


def remove(engine: Engine, name: str, progress: Progress) -> Json:
    _known(engine.snapshot(), name)
    with engine.writer() as writer, without_collector():
        group = _claim_group(writer, name, set())
        info = _known(writer.snapshot, name)
        others = [Draft.stored(writer.snapshot, other) for other in sorted(group - {name})]
        writer.drop_source(name)
        publish(writer, others, progress)
        _discard_unshared_clone(engine, writer.snapshot, info)
        writer.commit()
    return {"name": name, "removed": info.records}


def _reopened(info: SourceInfo) -> Source:
    source = open_source(info.location)
    if source.kind != info.kind:  # such as a work tree that has lost its .git
        raise SourceError(f"{info.location} is no longer a {info.kind}. Restore it, or index it again by its path.")
    return source


def _discard_unshared_clone(engine: Engine, snapshot: Snapshot, info: SourceInfo) -> None:
    """Comes before the commit: a clone can be made again, but after the commit nothing would know of this one."""
    if info.kind == "clone" and sum(other.location == info.location for other in snapshot.sources.values()) == 1:
        discard_clone(engine.workspace, info.location)


def _known(snapshot: Snapshot, name: str) -> SourceInfo:
    if name not in snapshot.sources:
        raise QueryError(
            f"No source is named {name}. The sources are: {', '.join(sorted(snapshot.sources)) or 'none'}."
        )
    return snapshot.sources[name]


def _name_for(snapshot: Snapshot, source: Source) -> str:
    for info in snapshot.sources.values():
        if info.location == source.location and (source.kind != "stdin" or _extends(snapshot, info, source)):
            return info.name
    name = "".join(_NAME.findall(source.default_name))[:90].strip() or "source"
    parent = "".join(_NAME.findall(PurePath(source.location).parent.name))[:40].strip()
    options = [name, *([f"{parent}-{name}"[:100]] if parent else [])]
    numbered = (f"{name}-{number}" for number in count(2))
    return next(option for found in (options, numbered) for option in found if option not in snapshot.sources)


def _extends(snapshot: Snapshot, info: SourceInfo, source: Source) -> bool:
    """A pipe has no path to know it by. It is the same source again if it still holds all that it held."""
    keys = {entry.key for entry in source.read(None, lambda _: None).entries}
    return info.name.startswith(source.default_name) and all(entry.key in keys for entry in snapshot.entries(info.name))


def _note_failure(writer: Writer, info: SourceInfo | None, error: SourceError) -> None:
    if info and info.error != str(error):
        writer.save_source(info._replace(error=str(error)), {})
        writer.commit()


def _update(engine: Engine, writer: Writer, name: str, source: Source, progress: Progress) -> Json:
    started, earlier = time.monotonic(), writer.snapshot.sources.get(name)
    if earlier and earlier.location != source.location:
        earlier = earlier._replace(fingerprint="")
    warnings: list[str] = []
    try:
        with without_collector():
            records, changes = _read_and_publish(engine, writer, name, earlier, source, warnings, progress)
    except SourceError as error:
        _note_failure(writer, earlier if earlier and earlier.location == source.location else None, error)
        raise
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS:,} more warnings are not shown."]
    seconds = round(time.monotonic() - started, 3)
    return {"name": name, "records": records, **changes._asdict(), "warnings": warnings, "seconds": seconds}


def _read_and_publish(
    engine: Engine,
    writer: Writer,
    name: str,
    earlier: SourceInfo | None,
    source: Source,
    warnings: list[str],
    progress: Progress,
) -> tuple[int, Changes]:
    if source.kind == "clone":
        progress(name, "fetching", 0, None)
    state = source.inspect(engine.workspace)
    if earlier and earlier.fingerprint == state.fingerprint and not earlier.incomplete:
        if earlier.error:
            writer.save_source(earlier._replace(error=None), {})
            writer.commit()
        return earlier.records, Changes()

    info = (earlier or SourceInfo(name, "", ""))._replace(
        kind=source.kind,
        location=source.location,
        project=state.project,
        fingerprint=state.fingerprint,
        indexed_at=datetime.now(UTC).isoformat(timespec="seconds"),
        error=None,
    )
    trusted = earlier and not earlier.incomplete
    stored_refs = Refs.from_bytes(writer.snapshot.blob(name, "refs")) if trusted else None
    reading = source.read(stored_refs if earlier and earlier.is_repository else None, warnings.append)
    if trusted:
        draft = Draft.stored(writer.snapshot, name)
    else:
        keys = [entry.key for entry in writer.snapshot.entries(name)] if earlier else []
        draft = Draft(info, Refs(), Ledger(), keys)
    draft.info, draft.refs = info, reading.refs
    if reading.whole:
        draft.ledger = Ledger()
    with draft.taking(reading.entries, engine.workspace, progress):
        if not info.is_repository:
            draft.info = info._replace(short_hashes=has_short_hashes(draft.ledger))
        seen = dict(writer.snapshot.sources)
        group = _claim_group(writer, name, set(_sharing_a_change(writer.snapshot, draft)))
        now = writer.snapshot.sources.get(name)
        if (now and now.indexed_at) != (earlier and earlier.indexed_at):
            raise IndexUnavailableError("locked", f"Another writer updated {name} meanwhile. Run the command again.")
        others = [Draft.stored(writer.snapshot, other) for other in sorted(group - {name})]
        changes = publish(writer, [draft, *others], progress)[name]
        if earlier and earlier.location != source.location:
            _discard_unshared_clone(engine, writer.snapshot, earlier)
        writer.commit()
    _link_latecomers(engine, writer, draft, group, seen, progress)
    return len(draft.ledger.keys), changes


def _claim_group(writer: Writer, name: str, found: set[str]) -> set[str]:
    """Claims the source with all that are related to it, which may grow while we wait for them."""
    group = {name}
    writer.claim(group)  # the snapshot may be too old to know the related sources
    while (needed := group | related_group(writer.snapshot.sources, {name, *found})) != group:
        group = needed
        writer.claim(group)
    return {name} | (group & writer.snapshot.sources.keys())


def _link_latecomers(
    engine: Engine, writer: Writer, draft: Draft, group: set[str], seen: Mapping[str, SourceInfo], progress: Progress
) -> None:
    """Two indexers that wrote related sources at once saw nothing of each other. The later one links them."""
    snapshot = engine.snapshot()
    latecomers = {name for name, info in snapshot.sources.items() if name not in group and info != seen.get(name)}
    if latecomers and (found := latecomers.intersection(_sharing_a_change(snapshot, draft))):
        group = _claim_group(writer, draft.info.name, found)
        publish(writer, [Draft.stored(writer.snapshot, name) for name in sorted(group)], progress)
        writer.commit()


def _sharing_a_change(snapshot: Snapshot, draft: Draft) -> Iterator[str]:
    """The other sources that hold a copy of one of the draft's new entries."""
    others = {name: info for name, info in snapshot.sources.items() if name != draft.info.name}
    yield from (name for name, info in others.items() if info.short_hashes and draft.new_keys)
    if others.keys() <= set(draft.info.related):
        return
    ledger = draft.ledger
    for start in range(0, len(draft.new_keys), _BATCH):
        keys = [key for key in draft.new_keys[start : start + _BATCH] if key in ledger.rows]
        hashes = (*filter(is_hash, keys), *filter(None, map(ledger.named_hash, keys)))
        prints = tuple(str(found) for key in keys if (found := ledger.prints[ledger.rows[key]]))
        # A few short hashes are enough to find the repository that a log came from.
        short = [Prefix("hash", key) for key in keys[:: max(1, len(keys) // 100)] if draft.info.short_hashes]
        copies = any_of(Terms("hash", hashes), Terms("print", prints), *short)
        yield from (name for name in snapshot.find(copies).facets(["repo"])["repo"] if name in others)
