"""One update. A source is marked incomplete before its records change, and whole again only after they all have."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from ...errors import IndexUnavailableError
from ...model.record import Record
from ...model.tree import term
from ..protocol import SourceInfo, require_version
from .catalog import Blob, Source
from .claims import Claims
from .client import deleting, indexing
from .indexes import Generation
from .snapshot import ClusterSnapshot, Reader

_BULK_BYTES = 2 << 20
_BULKS_IN_FLIGHT = 2


@contextmanager
def writing(reader: Reader, snapshot: ClusterSnapshot, *, replace: bool) -> Iterator["ClusterWriter"]:
    reader.indexes.ensure_catalog()
    claims = Claims(reader.client, reader.catalog.index)
    writer = (ReplacingWriter if replace else ClusterWriter)(reader, claims, snapshot)
    with claims.renewing():
        try:
            writer.open()
            yield writer
        except BaseException:
            reader.client.hurry()  # else a cluster that is down would be waited for a second time
            raise
        finally:
            with suppress(IndexUnavailableError):  # what is left over harms nothing, and a later run clears it
                writer.close()


class ClusterWriter:
    def __init__(self, reader: Reader, claims: Claims, snapshot: ClusterSnapshot) -> None:
        self._reader = reader
        self._claims = claims
        self.snapshot = snapshot
        self._client = reader.client
        self._indexes = reader.indexes
        self._catalog = reader.catalog
        self._saved: dict[str, Source | None] = {}
        self._target: Generation | None = None
        self._first_seen = snapshot.sources
        self._must_erase = False

    def open(self) -> None:
        """Nothing is claimed before the sources are known."""

    def close(self) -> None:
        self._claims.release()

    def claim(self, sources: Collection[str]) -> None:
        self._claims.take(sources)
        self.snapshot = self._reader.open()
        require_version(self.snapshot.version, self._client.label, older_will_do=False)
        self._target = self.snapshot.generation  # a rebuild may have ended while we waited
        if any(info.incomplete for name, info in self.snapshot.sources.items() if name in sources):
            self._refresh()  # what the interrupted writer left must show, to be replaced or deleted

    def begin(self, sources: Sequence[SourceInfo]) -> None:
        self._claims.confirm()
        stored = (self.snapshot.stored.get(info.name) or Source(info, {}) for info in sources)
        marked = {info.name: Source(info._replace(incomplete=True), blobs) for info, blobs in stored}
        self._catalog.save(self._generation.id, marked)

    def delete(self, ids: Collection[str]) -> None:
        self._send(map(deleting, ids))

    def put(self, records: Iterable[Record], count: int, replacing: Collection[str]) -> None:
        from .documents import to_documents  # slow to load, and a refresh with nothing new never comes here

        self._send(indexing(*document) for document in to_documents(records))

    def erase(self, ids: Collection[str] | None = None) -> None:
        self._must_erase = True

    def save_source(self, info: SourceInfo, blobs: Mapping[str, bytes | None]) -> None:
        self._claims.confirm()
        given = {name: data for name, data in blobs.items() if data is not None}
        kept = {name: blob for name, blob in self._kept_blobs(info.name).items() if name not in blobs}
        self._saved[info.name] = Source(info, kept | self._catalog.write(self._generation.id, info.name, given))

    def drop_source(self, name: str) -> None:
        self.begin([self.snapshot.sources[name]])
        self._send(deleting(row.address) for row in self.snapshot.find(term("repo", name)).rows("newest"))
        self._saved[name] = None
        self.erase()

    def commit(self) -> Collection[str]:
        saved = self._publish()
        self._catalog.clear_blobs(
            saved, [blob for source in saved.values() if source for blob in source.blobs.values()]
        )
        if self._must_erase:
            self._indexes.expunge(self._generation)
            self._must_erase = False
        # Two indexers that wrote related sources at once saw nothing of each other. The later one to end sees both.
        self.snapshot = self._reader.open()
        return {name for name, info in self.snapshot.sources.items() if info != self._first_seen.get(name)} - set(saved)

    @property
    def _generation(self) -> Generation:
        """Made at the first write, so that a first source that cannot be read leaves no index."""
        self._target = self._target or self._make_generation()
        return self._target

    def _make_generation(self) -> Generation:
        return self._indexes.ensure_current()

    def _kept_blobs(self, name: str) -> Mapping[str, Blob]:
        earlier = self._saved.get(name) or self.snapshot.stored.get(name)
        return earlier.blobs if earlier else {}

    def _publish(self) -> dict[str, Source | None]:
        saved = self._saved
        self._saved = {}
        self._refresh()
        self._claims.renew()
        self._catalog.save(self._generation.id, saved)
        return saved

    def _refresh(self) -> None:
        self._client.request("POST", f"/{self._generation.name}/_refresh")

    def _send(self, actions: Iterable[bytes]) -> None:
        """The cluster indexes one batch while the next is put together."""
        sent: deque[Future[None]] = deque()
        with ThreadPoolExecutor(_BULKS_IN_FLIGHT) as senders:
            for batch in _batches(actions):
                if len(sent) == _BULKS_IN_FLIGHT:
                    sent.popleft().result()
                self._claims.confirm()
                sent.append(senders.submit(self._client.bulk, self._generation.name, batch))
            for bulk in sent:
                bulk.result()


class ReplacingWriter(ClusterWriter):
    """Fills a new generation that nobody reads until the alias moves."""

    def open(self) -> None:
        self._claims.take(None)
        self.snapshot = self._reader.open()
        require_version(self.snapshot.version, self._client.label, older_will_do=True)
        self._clear_leftovers()

    def close(self) -> None:
        try:
            if self._claims.are_held:
                self._clear_leftovers()
        finally:
            super().close()

    def claim(self, sources: Collection[str]) -> None:
        """The claim on the whole index covers every source."""

    def begin(self, sources: Sequence[SourceInfo]) -> None:
        """Nothing shows before `commit`."""

    def commit(self) -> Collection[str]:
        self._publish()
        self._indexes.swap(self.snapshot.generation, self._generation)
        return ()

    def _make_generation(self) -> Generation:
        return self._indexes.create_successor(self.snapshot.generation)

    def _kept_blobs(self, name: str) -> Mapping[str, Blob]:
        saved = self._saved.get(name)
        return saved.blobs if saved else {}

    def _clear_leftovers(self) -> None:
        self._claims.renew()
        current = self._indexes.current()
        self._indexes.clear_all_but(current)
        self._catalog.clear_all_but(current.id if current else "")


def _batches(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = list[bytes](), 0
    for action in actions:
        batch.append(action)
        if (size := size + len(action)) >= _BULK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
