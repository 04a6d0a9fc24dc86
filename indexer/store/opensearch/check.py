"""Holds the records and blobs against the catalog. The cluster verifies its own files' checksums."""

from collections.abc import Iterator

from ...errors import IndexUnavailableError
from ...model.tree import EVERYTHING
from ..packs.lines import LINES_BLOB, Lines, Sought
from ..protocol import StaleSnapshotError, is_derived, rebuild_remedy
from .claims import Claims
from .snapshot import ClusterSnapshot, Reader


def find_faults(reader: Reader, snapshot: ClusterSnapshot) -> list[str]:
    writers = Claims(reader.client, reader.catalog.index).live()
    counts = snapshot.find(EVERYTHING).facets(["repo"])["repo"]
    faults = {name: list(_faults(snapshot, name, counts.get(name, 0))) for name in sorted({*snapshot.sources, *counts})}
    # A source that is being written, or was while we looked, is expected to disagree with the catalog.
    now = reader.open()
    return [
        fault
        for name, found in faults.items()
        if now.stored.get(name) == snapshot.stored.get(name) and not any(lease.covers([name]) for lease in writers)
        for fault in found
    ]


def _faults(snapshot: ClusterSnapshot, name: str, count: int) -> Iterator[str]:
    if name not in snapshot.stored:
        yield f"{count:,} records belong to {name}, which is not a source. {rebuild_remedy([])}"
        return
    info, blobs = snapshot.stored[name]
    start_again = f"Run `commitdex remove {name}`, and index it again from {info.location}."
    if info.incomplete:
        yield f"The last update of {name} did not finish. Index it again from {info.location}, or remove it."
    elif count != info.records:
        yield f"{name} has {count:,} records instead of {info.records:,}. {start_again}"
    for blob in blobs:
        try:
            data = snapshot.blob(name, blob)
            if blob.startswith(LINES_BLOB) and Lines(memoryview(data)).count != _searchable(snapshot, name, blob):
                yield f"Some changed lines of {name} cannot be searched. {rebuild_remedy([])}"
        except StaleSnapshotError:
            return
        except IndexUnavailableError as error:
            if error.state != "damaged":
                raise
            lost_sources = [] if is_derived(blob) else [name]
            yield f"The {blob} of {name} cannot be read. {rebuild_remedy(lost_sources)}"


def _searchable(snapshot: ClusterSnapshot, source: str, blob: str) -> int:
    try:
        return sum(part.count for part in snapshot.lines(source, blob, Sought()))
    except StaleSnapshotError:
        raise
    except IndexUnavailableError:  # their index is gone, or some of it
        return 0
