"""Builds an index again from its stored messages: in place, or in another engine."""

from contextlib import ExitStack
from pathlib import Path

from ..engines.protocol import Engine, Snapshot, Writer
from ..errors import IndexUnavailableError, QueryError
from ..history.table import Ledger, Refs
from ..model.record import Json
from .write import Draft, Progress, publish, related_group, without_collector


def rebuild(engine: Engine, progress: Progress) -> Json:
    engine.snapshot(any_format=True)  # a missing index is an error, not an empty one to create
    with engine.writer(replace=True) as writer:
        return _write_again(writer.snapshot, writer, engine.workspace, progress)


def copy(origin: Engine, destination: Engine, progress: Progress) -> Json:
    snapshot = origin.snapshot(any_format=True)
    with destination.writer(replace=True) as writer:
        if writer.snapshot.sources:
            raise QueryError(f"{destination.label} holds an index already. Copy to a new place, or remove its sources.")
        return _write_again(snapshot, writer, destination.workspace, progress)


def _write_again(snapshot: Snapshot, writer: Writer, workspace: Path, progress: Progress) -> Json:
    pending = set(snapshot.sources)
    while pending:
        # One group of related sources at a time, so that memory follows the largest group and not the index.
        group = related_group(snapshot.sources, [min(pending)]) & pending
        pending -= group
        with ExitStack() as spools, without_collector():
            drafts = [_read_back(snapshot, name, spools, workspace, progress) for name in sorted(group)]
            publish(writer, drafts, progress)
    writer.commit()
    return {"sources": len(snapshot.sources), "records": sum(info.records for info in snapshot.sources.values())}


def _read_back(snapshot: Snapshot, name: str, spools: ExitStack, workspace: Path, progress: Progress) -> Draft:
    info = snapshot.sources[name]
    if info.incomplete:
        raise IndexUnavailableError(
            "damaged", f"The last update of {name} did not finish. Index it again, or remove it."
        )
    draft = Draft(info, Refs.from_bytes(snapshot.blob(name, "refs")), Ledger())
    entries = snapshot.entries(name)
    ordered = entries if info.is_repository else sorted(entries, key=lambda entry: -entry.position)
    spools.enter_context(draft.taking(ordered, workspace, progress))
    if len(draft.new_keys) != info.records:
        message = f"Only {len(draft.new_keys):,} of the {info.records:,} records of {name} are stored. Index it again."
        raise IndexUnavailableError("damaged", message)
    return draft
