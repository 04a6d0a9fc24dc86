"""Builds an index again from its stored messages: in place, or in another engine."""

from contextlib import ExitStack
from pathlib import Path

from ..engines.protocol import Engine, Originals, Writer
from ..errors import IndexUnavailableError, QueryError
from ..history.table import CommitTable
from ..types import Rebuilt
from .related import related_group
from .source_update import Progress, SourceUpdate
from .write import link_and_write, without_collector


def rebuild(engine: Engine, progress: Progress) -> Rebuilt:
    is_older = not engine.snapshot(any_format=True).version.is_current  # and a missing index is not one to create
    with engine.writer(replace=True) as writer:
        return write_again(engine.originals(), writer, engine.workspace, progress, unfinished_will_do=is_older)


def copy(origin: Engine, destination: Engine, progress: Progress) -> Rebuilt:
    originals = origin.originals()
    with destination.writer(replace=True) as writer:
        if writer.snapshot.sources:
            raise QueryError(f"{destination.label} holds an index already. Copy to a new place, or remove its sources.")
        return write_again(originals, writer, destination.workspace, progress)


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
            link_and_write(writer, updates, progress)
    writer.commit()
    return {"sources": len(sources), "records": sum(info.records for info in sources.values())}


def _read_back(originals: Originals, name: str, spools: ExitStack, workspace: Path, progress: Progress) -> SourceUpdate:
    info = originals.sources[name]
    update = SourceUpdate(info, originals.refs(name), CommitTable())
    entries = originals.entries(name)
    ordered = entries if info.is_repository else sorted(entries, key=lambda entry: -entry.position)
    spools.enter_context(update.taking(ordered, workspace, progress))
    if len(update.new_keys) != info.records and not info.incomplete:
        message = f"Only {len(update.new_keys):,} of the {info.records:,} records of {name} are stored. Index it again."
        raise IndexUnavailableError("damaged", message)
    return update
