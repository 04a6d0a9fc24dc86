"""Sends searches to one generation of records."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...model.record import Json
from ..protocol import StaleSnapshotError
from .client import Client, RefusedError
from .indexes import NOT_FOUND


class Records:
    def __init__(self, client: Client, index: str | None) -> None:
        """With no index, every search finds nothing."""
        self._client = client
        self._index = index

    def pages(self, body: Json, size: int) -> Iterator[tuple[int, list[Json]]]:
        if not self._index:
            yield 0, []
            return
        with _unless_replaced():
            yield from self._client.pages(self._index, body, size)

    def hits(self, body: Json, size: int = 1000) -> Iterator[Json]:
        return (hit for _, hits in self.pages(body, size) for hit in hits)

    def counts(self, queries: Sequence[Json]) -> list[int]:
        with _unless_replaced():
            return self._client.counts(self._index, queries) if self._index else [0] * len(queries)

    def aggregate(self, query: Json, aggregations: Json) -> dict[str, Json]:
        if not (self._index and aggregations):
            return {name: {"buckets": []} for name in aggregations}
        with _unless_replaced():
            reply = self._client.search(self._index, {"query": query, "size": 0, "aggs": aggregations})
        return dict(reply["aggregations"])

    def size(self, others: Sequence[str]) -> int:
        """Of one copy, with the other indexes."""
        if not self._index:
            return 0
        with _unless_replaced():
            stats = self._client.request("GET", f"/{','.join([self._index, *others])}/_stats/store")
        return int(stats["_all"]["primaries"].get("store", {}).get("size_in_bytes", 0))


@contextmanager
def _unless_replaced() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if error.kind == NOT_FOUND:
            raise StaleSnapshotError from error
        raise
