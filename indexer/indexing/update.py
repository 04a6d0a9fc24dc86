"""Adds, refreshes and removes sources. The steps of an update stand here in order: read, link, write."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from ..conventions.forges import without_credentials
from ..errors import IndexUnavailableError, QueryError, SourceError
from ..git import lost_objects
from ..sources import open_source
from ..sources.clone import discard_clone
from ..sources.protocol import Source, State
from ..store.protocol import ADVISORIES, Engine, Snapshot, SourceInfo, Writer, state_of_databases
from ..store.repositories import clone_folder
from ..types import Progress, Removed, Updated
from .choices import Choices
from .collector import without_collector
from .diffs import DiffChoices, NewCommits, update_diffs, with_diffs_of
from .naming import known_source, name_for, require_valid
from .packs import Pace
from .related import claim_group, related_group, sharing_a_change

if TYPE_CHECKING:
    from .source_update import SourceUpdate
    from .write import Counts

_MOST_WARNINGS = 10


class UpdateRequest(NamedTuple):
    given: str | None  # a path or URL; None refreshes the source of this name
    name: str | None = None
    choices: Choices = Choices()
    diffs: DiffChoices = DiffChoices()


class _DiffJob(NamedTuple):
    choices: DiffChoices
    new: NewCommits | None
    is_learned_so_far: bool = False


_Opened = tuple[UpdateRequest, Source | None]  # a source that is refreshed by its name is opened later


def update(engine: Engine, requests: Iterable[UpdateRequest], progress: Progress) -> Iterator[Updated | SourceError]:
    """A source that cannot be read gives its error, and does not stop the others."""
    pending: deque[_Opened] = deque()
    for request in requests:
        if request.given is not None and request.name is not None:
            require_valid(request.name)
        try:
            pending.append((request, None if request.given is None else open_source(request.given)))
        except (SourceError, MemoryError) as error:
            yield _blamed(request, error)
    held_back: list[tuple[Updated | SourceError, _DiffJob | None]] = []
    while pending:
        batch = _publish_next_batch(engine, pending, progress)
        if not pending:
            _join_advisories(engine, progress)
        for request, outcome in batch.outcomes:
            job = None if isinstance(outcome, SourceError) else batch.diff_job(outcome["name"], request.diffs)
            if job or held_back:  # the outcomes keep their order
                held_back.append((outcome, job))
            else:
                yield outcome
    # Last, so that the messages of every source can be searched meanwhile.
    for outcome, job in held_back:
        yield _with_diffs(engine, outcome, job, progress) if job and not isinstance(outcome, SourceError) else outcome


def _with_diffs(engine: Engine, result: Updated, job: _DiffJob, progress: Progress) -> Updated:
    started = time.monotonic()
    with without_collector():
        result["warnings"] += update_diffs(engine, result["name"], job.choices, progress, job.new)
        if job.choices.pace is not Pace.IN_PASSING or (job.new and job.is_learned_so_far):
            from .corrections.learn import learn  # slow to load, and a refresh with nothing new never comes here

            learn(engine, result["name"], progress)
    return result | {"seconds": round(result["seconds"] + time.monotonic() - started, 3)}


def _publish_next_batch(engine: Engine, pending: deque[_Opened], progress: Progress) -> _Batch:
    """Takes the first source out of `pending`, with those that are related to it."""
    with engine.writer() as writer, without_collector(), ExitStack() as spools:
        batch = _Batch(engine, writer, spools, progress)
        batch.read(*pending.popleft())
        # Related sources are linked together, so one at a time would cost the square of their number.
        related = [waiting for waiting in pending if batch.belongs(*waiting)]
        for waiting in related:
            pending.remove(waiting)
            batch.read(*waiting)
        batch.write()
    return batch


def remove(engine: Engine, name: str, progress: Progress) -> Removed:
    known_source(engine.snapshot(), name)
    with engine.writer() as writer, without_collector():
        group = claim_group(writer, {name}, set())
        info = known_source(writer.snapshot, name)
        others = _stored(writer.snapshot, group - {name})
        writer.drop_source(name)
        _link_and_write(writer, others, progress)
        _discard_unshared_clone(engine, writer.snapshot, info)
        writer.commit()
    _join_advisories(engine, progress)
    return {"name": name, "removed": info.records}


def _join_advisories(engine: Engine, progress: Progress) -> None:
    """Links each repository again that was linked with other advisories. If that is cut short, the next run goes on."""
    for name in _behind_the_advisories(engine):
        with engine.writer() as writer, without_collector():
            group = claim_group(writer, {name}, set())
            if name in writer.snapshot.sources:
                _link_and_write(writer, _stored(writer.snapshot, group), progress)
                writer.commit()


def _behind_the_advisories(engine: Engine) -> Iterator[str]:
    """Each is looked at in its turn, since linking one also links those that are related to it."""
    with suppress(IndexUnavailableError):  # no source could be read, so there is no index
        for name in sorted(engine.snapshot().sources):
            sources = engine.snapshot().sources
            info = sources.get(name)
            if info and info.is_repository and not info.incomplete and info.joined_with != state_of_databases(sources):
                yield name


class _Batch:
    """Sources that are published together."""

    def __init__(self, engine: Engine, writer: Writer, spools: ExitStack, progress: Progress) -> None:
        self._engine = engine
        self._writer = writer
        self._spools = spools
        self._progress = progress
        self._sources: dict[str, Source] = {}
        self._earlier: dict[str, SourceInfo | None] = {}
        self._updates: dict[str, SourceUpdate] = {}
        self._errors: dict[str, str | None] = {}  # of the sources that have nothing else to store
        self._results: dict[str, Updated] = {}
        self.outcomes: list[tuple[UpdateRequest, Updated | SourceError]] = []

    def belongs(self, request: UpdateRequest, source: Source | None) -> bool:
        """A guess will do, since linking finds out what is really related."""
        if not self._updates:
            return False
        known = self._writer.snapshot.sources
        name = request.name or next((name for name in known if source and known[name].location == source.location), "")
        if name in known:
            return name in related_group(known, self._updates)
        return bool(source and source.family and source.family == next(iter(self._sources.values())).family)

    def diff_job(self, name: str, choices: DiffChoices) -> _DiffJob | None:
        earlier, update = self._earlier[name], self._updates.get(name)
        info = update.info if update else earlier
        if not info:
            return None
        if not (choices.are_given or info.has_more_to_learn or (info.diffs and not info.is_repository)):
            return None
        # Another copy may have contents that the earlier one lacked.
        if earlier and update and not earlier.has_unread_diffs and earlier.location == info.location:
            return _DiffJob(choices, NewCommits.of(earlier, update), not earlier.has_more_to_learn)
        return None if choices.pace is Pace.IN_PASSING else _DiffJob(choices, None)

    def read(self, request: UpdateRequest, source: Source | None) -> None:
        started = time.monotonic()
        name = self._claim(request, source)
        if name in self._earlier:  # it was given twice
            return
        earlier = self._earlier[name] = self._writer.snapshot.sources.get(name)
        result: Updated = {
            "name": name,
            "records": 0,
            "added": 0,
            "updated": 0,
            "removed": 0,
            "warnings": [],
            "seconds": 0,
        }
        try:
            self._sources[name] = source = source or _reopened(known_source(self._writer.snapshot, name))
            result["records"] = self._read_if_changed(name, source, request, result["warnings"])
        except (SourceError, MemoryError) as error:
            if earlier and (not source or source.location == earlier.location):
                self._errors[name] = str(error) or "Out of memory."
            self.outcomes.append((request, _blamed(request, error)))
            return
        if (more := len(result["warnings"]) - _MOST_WARNINGS) > 0:
            result["warnings"][_MOST_WARNINGS:] = [f"{more:,} more warnings are not shown."]
        if source.kind == ADVISORIES:
            result["advisories"] = self._advisory_count(name)
        result["seconds"] = round(time.monotonic() - started, 3)
        self._results[name] = result
        self.outcomes.append((request, result))

    def write(self) -> None:
        writer = self._writer
        started = time.monotonic()
        updates = self._with_related_sources()
        with_new_errors = self._with_new_errors()
        if not (updates or with_new_errors):
            return
        known = writer.snapshot.sources
        for each in updates:
            now = known.get(each.info.name)
            each.info = with_new_errors.pop(each.info.name, each.info)
            if now:  # the changed lines are published on their own, so another writer may have gone on with them
                each.info = with_diffs_of(now, each.info)
        for info in with_new_errors.values():
            writer.save_source(info, {})
        counts = _link_and_write(writer, updates, self._progress) if updates else {}
        self._discard_clones_of_moved_sources()
        if unseen := writer.commit():
            self._link_unseen(unseen)
        seconds = time.monotonic() - started
        for name in self._updates:
            result = self._results[name]
            result["added"], result["updated"], result["removed"], result["records"] = counts[name]
            result["seconds"] = round(result["seconds"] + seconds / len(self._updates), 3)

    def _with_related_sources(self) -> list[SourceUpdate]:
        """The updates that were read, and one for each stored source that has to be linked with them."""
        if not self._updates:
            return []
        writer = self._writer
        group = claim_group(writer, set(self._earlier), self._sharing_a_change()) & writer.snapshot.sources.keys()
        self._require_undisturbed()
        return [*self._updates.values(), *_stored(writer.snapshot, group - self._updates.keys())]

    def _sharing_a_change(self) -> set[str]:
        return {name for each in self._updates.values() for name in sharing_a_change(self._writer.snapshot, each)}

    def _with_new_errors(self) -> dict[str, SourceInfo]:
        """The stored sources whose error has come, changed or gone."""
        known = self._writer.snapshot.sources
        return {
            name: known[name]._replace(error=error)
            for name, error in self._errors.items()
            if name in known and known[name].error != error
        }

    def _discard_clones_of_moved_sources(self) -> None:
        for name, each in self._updates.items():
            earlier = self._earlier[name]
            if earlier and earlier.location != each.info.location:
                _discard_unshared_clone(self._engine, self._writer.snapshot, earlier)

    def _advisory_count(self, name: str) -> int:
        read_now = self._updates.get(name)
        if read_now and read_now.database:
            return len(read_now.database.advisories)
        earlier = self._earlier[name]
        return earlier.advisories if earlier else 0

    def _claim(self, request: UpdateRequest, source: Source | None) -> str:
        """Another indexer may take a free name before our claim on it holds, so the name is chosen again after it."""
        name = self._name_for(request, source)
        while True:
            self._writer.claim({*self._earlier, name})
            still_free = self._name_for(request, source)
            if still_free == name:
                return name
            name = still_free

    def _name_for(self, request: UpdateRequest, source: Source | None) -> str:
        if request.name is not None or not source:
            return request.name or ""
        twins = (name for name, other in self._sources.items() if other.location == source.location)
        return next(twins, None) or name_for(self._writer.snapshot, source, self._earlier)

    def _read_if_changed(self, name: str, source: Source, request: UpdateRequest, warnings: list[str]) -> int:
        workspace = self._engine.workspace
        earlier = self._earlier[name]
        choices = request.choices
        if source.kind == "clone":
            self._progress(name, "fetching", 0, None)
        state = source.inspect(workspace)
        if earlier and choices == Choices() and _is_up_to_date(earlier, source, state):
            self._errors[name] = None
        else:
            from .read import read  # slow to load, and a refresh with nothing new never comes here

            reading = read(
                workspace, self._writer.snapshot, name, source, state, choices, warnings.append, self._progress
            )
            self._updates[name] = self._spools.enter_context(reading)
        if source.kind == "clone":
            try:  # not before the reading, which the lost commits tell where to stop
                lost_objects.erase(clone_folder(workspace, source.location))
            except SourceError as error:
                warnings.append(f"The clone may still hold what was forced away. The next refresh tries again. {error}")
        return earlier.records if earlier else 0

    def _require_undisturbed(self) -> None:
        for name in self._updates:
            now = self._writer.snapshot.sources.get(name)
            earlier = self._earlier[name]
            if (now and now.indexed_at) != (earlier and earlier.indexed_at):
                raise IndexUnavailableError(
                    "locked", f"Another writer updated {name} meanwhile. Run the command again."
                )

    def _link_unseen(self, unseen: Collection[str]) -> None:
        writer = self._writer
        if related := self._sharing_a_change().intersection(unseen):
            group = claim_group(writer, set(self._updates), related)
            _link_and_write(writer, _stored(writer.snapshot, group), self._progress)
            writer.commit()


def _is_up_to_date(info: SourceInfo, source: Source, state: State) -> bool:
    same = (info.location, info.fingerprint, info.project) == (source.location, *state)
    return same and not info.incomplete and not info.needs_refresh


def _stored(snapshot: Snapshot, names: Collection[str]) -> list[SourceUpdate]:
    from .source_update import SourceUpdate  # slow to load, and a refresh with nothing new never comes here

    return [SourceUpdate.of_stored(snapshot, name) for name in sorted(names)]


def _link_and_write(writer: Writer, updates: list[SourceUpdate], progress: Progress) -> dict[str, Counts]:
    from .write import link_and_write  # as above

    return link_and_write(writer, updates, progress)


def _reopened(info: SourceInfo) -> Source:
    if info.kind == "stdin":
        raise QueryError(f"{info.name} came from a pipe. To update it, pipe it again with --name {info.name}.")
    source = open_source(info.location)
    if source.kind != info.kind:  # such as a work tree that has lost its .git
        raise SourceError(f"{info.location} is no longer a {info.kind}. Restore it, or index it again by its path.")
    return source


def _discard_unshared_clone(engine: Engine, snapshot: Snapshot, info: SourceInfo) -> None:
    """Comes before the commit: a clone can be made again, but after the commit nothing would know of this one."""
    if info.kind == "clone" and sum(other.location == info.location for other in snapshot.sources.values()) == 1:
        discard_clone(engine.workspace, info.location)


def _blamed(request: UpdateRequest, error: Exception) -> SourceError:
    """Several sources are often updated in a row, so each error says which one failed."""
    shown = without_credentials(request.given or request.name or "")
    if not isinstance(error, SourceError):
        return SourceError(f"{shown}: Out of memory. The index is unchanged.")
    if shown == "-" or shown in str(error) or str(error).startswith(f"{shown.rpartition('/')[2]} "):
        return error
    return SourceError(f"{shown}: {error}")
