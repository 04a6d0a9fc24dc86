"""The engine protocol, on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import IndexUnavailableError
from ..format1.cluster import Format1Cluster
from ..protocol import Originals, StaleSnapshotError, Writer, missing_index, require_version
from .check import find_faults
from .claims import Claims
from .client import Client
from .settings import Settings
from .snapshot import ClusterSnapshot, Reader
from .writer import writing


class ClusterEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.label = settings.label
        self._reader = Reader(Client(settings, writing=False))
        self.workspace = settings.workspace

    def snapshot(self, *, any_format: bool = False) -> ClusterSnapshot:
        snapshot = self._reader.open()
        if snapshot.generation is None:
            raise missing_index(self.label)
        require_version(snapshot.version, self.label, older_will_do=any_format)
        return snapshot

    def originals(self) -> Originals:
        snapshot = self.snapshot(any_format=True)
        reader = self._reader
        if unfinished := [name for name, info in snapshot.sources.items() if info.incomplete]:
            leases = Claims(reader.client, reader.catalog.index).live()
            if any(lease.sources and lease.covers(unfinished) for lease in leases) or reader.open() is not snapshot:
                raise StaleSnapshotError
        if snapshot.generation and snapshot.version.format == 1:
            records, generation, _ = snapshot.generation
            catalog = reader.catalog.index
            return Format1Cluster(
                reader.client.hits, self.label, catalog=catalog, records=records, generation=generation
            )
        return snapshot

    @contextmanager
    def writer(self, *, replace: bool = False) -> Iterator[Writer]:

        snapshot = self._reader.open()  # refuses a foreign index, or a cluster that is down, before anything is made
        require_version(snapshot.version, self.label, older_will_do=replace)
        try:
            self.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"Cannot make {self.workspace}: {error.strerror}. Set $XDG_CACHE_HOME to a writable folder."
            raise IndexUnavailableError("unwritable", message) from error
        with writing(Reader(Client(self._settings, writing=True)), snapshot, replace=replace) as writer:
            yield writer

    def check(self) -> list[str]:

        return find_faults(self._reader, self.snapshot(any_format=True))
