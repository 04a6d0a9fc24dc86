"""Builds an index again from its stored messages: in place, or in another engine."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from ..errors import IndexUnavailableError, QueryError
from ..model.advisory import Database
from ..model.record import Entry, is_loose_entry
from ..model.refs import Refs
from ..model.written import Changelogs
from ..store.packs.pack import DiffState
from ..store.protocol import ADVISORIES, Engine, Originals, StaleSnapshotError, Writer
from ..types import Progress, Rebuilt
from .collector import without_collector
from .packs import without_lost_commits
from .related import related_group
from .source_update import SourceUpdate
from .write import link_and_write

_Read = TypeVar("_Read")
_PATIENCE_SECONDS = 600
_REFS_LOST = "Its tags and branches were lost. Index it again, with any --main-branch or --releases that it had."


def rebuild(engine: Engine, progress: Progress) -> Rebuilt:
    is_older = not engine.snapshot(any_format=True).version.is_current  # and a missing index is not one to create
    with engine.writer(replace=True) as writer:
        return write_again(engine.originals(), writer, engine.workspace, progress, unfinished_will_do=is_older)


def copy(origin: Engine, destination: Engine, progress: Progress) -> Rebuilt:
    """A cluster shows no one moment, so a copy from it starts again if a writer has been at work."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            originals = origin.originals()
            with destination.writer(replace=True) as writer:
                if writer.snapshot.sources:
                    raise QueryError(
                        f"{destination.label} holds an index already. Copy to a new place, or remove its sources."
                    )
                return write_again(originals, writer, destination.workspace, progress)
        except StaleSnapshotError:
            if time.monotonic() > deadline:
                raise
        progress(origin.label, "waiting for another writer", 0, None)
        time.sleep(0.2)


def write_again(
    originals: Originals, writer: Writer, workspace: Path, progress: Progress, *, unfinished_will_do: bool = False
) -> Rebuilt:
    """An upgrade carries an unfinished source over as it is, since only the upgraded index can finish it."""
    sources = originals.sources
    if not unfinished_will_do and (unfinished := [name for name, info in sources.items() if info.incomplete]):
        message = f"The last update of {unfinished[0]} did not finish. Index it again, or remove it."
        raise IndexUnavailableError("damaged", message)
    pending = set(sources)
    while pending:
        # One group of related sources at a time, so that memory follows the largest group and not the index.
        group = related_group(sources, [min(pending)]) & pending
        pending -= group
        with ExitStack() as spools, without_collector():
            updates = [_read_back(originals, name, spools, workspace, progress) for name in sorted(group)]
            for update in updates:
                _carry_diffs(originals, writer, update)
            link_and_write(writer, updates, progress, originals)
    writer.commit()
    return {"sources": len(sources), "records": sum(info.records for info in sources.values())}


def _read_back(originals: Originals, name: str, spools: ExitStack, workspace: Path, progress: Progress) -> SourceUpdate:
    info = originals.sources[name]
    refs = _unless_damaged(lambda: originals.refs(name))
    changelogs = _unless_damaged(lambda: Changelogs.from_bytes(originals.blob(name, "changelogs")))
    update = SourceUpdate(info, refs or Refs(), changelogs=changelogs or Changelogs())
    if info.kind == ADVISORIES:
        update.database = Database.from_bytes(originals.blob(name, ADVISORIES))
    if not changelogs:
        update.info = info._replace(read_for_format=0)
    loose = 0

    def commits() -> Iterator[Entry]:
        nonlocal loose
        for entry in originals.entries(name):
            if is_loose_entry(entry.key):
                loose += 1  # made again from the changelogs
            else:
                yield entry

    entries = commits()
    ordered = entries if info.is_repository else sorted(entries, key=lambda entry: -entry.position)
    spools.enter_context(update.taking(ordered, workspace, progress))
    if len(update.new_keys) + loose != info.records and not info.incomplete:
        message = f"Only {len(update.new_keys):,} of the {info.records:,} records of {name} are stored. Index it again."
        raise IndexUnavailableError("damaged", message)
    if not refs and info.is_repository:  # a log has no refs to lose
        table = update.table
        parents = {*table.first_parents, *table.second_parents}
        tips = sorted(set(range(len(table.keys))) - parents, key=lambda row: (-table.dates[row], table.keys[row]))
        update.refs = Refs(heads=[table.keys[row] for row in tips])
        update.info = info._replace(read_for_format=0, error=_REFS_LOST)
    return update


def _unless_damaged(read: Callable[[], _Read]) -> _Read | None:
    try:
        return read()
    except IndexUnavailableError as error:
        if error.state != "damaged":
            raise
        return None


def _carry_diffs(originals: Originals, writer: Writer, update: SourceUpdate) -> None:
    """A pack that is damaged is dropped. The next refresh reads its commits again."""
    if not update.info.diffs:
        return
    state = DiffState(**update.info.diffs)
    name = update.info.name
    live = update.table.live_serials()
    packs = []
    for pack in state.packs:
        try:
            kept, blobs = without_lost_commits(originals, name, pack, live)
            writer.save_source(update.info, blobs)
            packs.append(kept)
        except IndexUnavailableError as error:
            if error.state != "damaged":
                raise
            state = state._replace(fingerprint="")
    update.info = update.info._replace(diffs=state._replace(packs=packs)._asdict())
