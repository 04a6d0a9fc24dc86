"""The sources and their blobs. A source's document names its blobs, so that one write switches them all."""

import base64
import json
import os
import zlib
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...model.record import Json
from ..packs.lines import LINES_BLOB
from ..protocol import SourceInfo
from . import changed_lines
from .client import Client, deleting, indexing
from .indexes import Indexes

_CHUNK_BYTES = 2 << 20
_CACHED_BLOB_BYTES = 1 << 15
_PARTS_A_REQUEST = 300
_CACHED_BLOBS = 8192


class Blob(NamedTuple):
    """Compressed, cut into chunks, and never changed."""

    id: str
    size: int
    parts: int = 0  # of changed lines, in their own index


class Source(NamedTuple):
    info: SourceInfo
    blobs: Mapping[str, Blob]


class BrokenBlobError(Exception):
    pass


class Catalog:
    def __init__(self, client: Client, indexes: Indexes) -> None:
        self._client = client
        self._indexes = indexes
        self.index = indexes.catalog
        # Every query about releases reads every source's tags.
        self._read_small = lru_cache(_CACHED_BLOBS)(self._read)

    def version(self, generation: str) -> tuple[int, float | None]:
        """Changes when a source does: in a single shard, a write raises the highest sequence number."""
        latest = {"latest": {"max": {"field": "_seq_no"}}}
        body = {"query": _sources_of(generation), "size": 0, "track_total_hits": True, "aggs": latest}
        reply = self._client.search(self.index, body)
        return reply["hits"]["total"]["value"], reply["aggregations"]["latest"]["value"]

    def sources(self, generation: str) -> dict[str, Source]:
        hits = self._client.hits(self.index, {"query": _sources_of(generation), "sort": ["id"]})
        stored = (json.loads(hit["_source"]["data"]) for hit in hits)
        return {
            info["name"]: Source(
                SourceInfo(**{name: info[name] for name in SourceInfo._fields if name in info}),
                {name: Blob(*blob) for name, blob in blobs.items()},
            )
            for info, blobs in stored
        }

    def save(self, generation: str, sources: Mapping[str, Source | None]) -> None:
        """A source that is None is dropped."""
        actions = []
        for name, source in sources.items():
            document_id = f"source-{generation}-{name}"
            if source:
                data = json.dumps([source.info._asdict(), source.blobs])
                actions.append(_filing(document_id, "source", generation, source=name, data=data))
            else:
                actions.append(deleting(document_id))
        self._client.bulk(self.index, actions, refresh="true")

    def write(self, generation: str, source: str, blobs: Mapping[str, bytes]) -> dict[str, Blob]:
        written = {}
        actions = list[bytes]()
        for name, data in blobs.items():
            packed = zlib.compress(data, 1)
            blob = written[name] = Blob(os.urandom(12).hex(), len(packed))
            if name.startswith(LINES_BLOB):
                written[name] = blob._replace(parts=self._index_lines(generation, source, blob, data))
            for start in range(0, blob.size, _CHUNK_BYTES):
                chunk = base64.b64encode(packed[start : start + _CHUNK_BYTES]).decode()
                actions.append(
                    _filing(_chunk_id(blob, start), "chunk", generation, source=source, blob=blob.id, data=chunk)
                )
                if sum(map(len, actions)) > _CHUNK_BYTES:
                    self._client.bulk(self.index, actions)
                    actions = []
        self._client.bulk(self.index, actions)
        return written

    def read(self, blob: Blob) -> bytes:
        return (self._read_small if blob.size < _CACHED_BLOB_BYTES else self._read)(blob)

    def clear_blobs(self, sources: Collection[str], kept: Collection[Blob]) -> None:
        """Deletes these sources' other blobs: replaced ones, and those of updates that never ended."""
        theirs = [{"term": {"kind": "chunk"}}, {"terms": {"source": list(sources)}}]
        self._clear({"filter": theirs, "must_not": {"terms": {"blob": [blob.id for blob in kept]}}})

    def clear_all_but(self, generation: str) -> None:
        self._client.request("POST", f"/{self.index}/_refresh")
        self._clear({"filter": {"exists": {"field": "generation"}}, "must_not": {"term": {"generation": generation}}})

    def _index_lines(self, generation: str, source: str, blob: Blob, data: bytes) -> int:
        self._indexes.ensure_lines()
        actions = (
            _filing(f"{blob.id}-{number:07}", "chunk", generation, source=source, blob=blob.id, **part)
            for number, part in enumerate(changed_lines.parts(data))
        )
        count = 0
        while batch := list(islice(actions, _PARTS_A_REQUEST)):
            self._client.bulk(self._indexes.lines, batch)
            count += len(batch)
        self._client.request("POST", f"/{self._indexes.lines}/_refresh")
        return count

    def _clear(self, conditions: Json) -> None:
        body = {"query": {"bool": conditions}, "sort": ["id"], "stored_fields": "_none_"}
        for index in (self.index, *([self._indexes.lines] if self._indexes.has_lines() else [])):
            for _, hits in self._client.pages(index, body, 1000):
                self._client.bulk(index, [deleting(hit["sort"][0]) for hit in hits])

    def _read(self, blob: Blob) -> bytes:
        starts = range(0, blob.size, _CHUNK_BYTES)
        chunks = (self._client.request("GET", f"/{self.index}/_doc/{_chunk_id(blob, start)}") for start in starts)
        try:
            return zlib.decompress(b"".join(base64.b64decode(chunk["_source"]["data"]) for chunk in chunks))
        except (KeyError, ValueError, zlib.error) as error:
            raise BrokenBlobError from error


def _sources_of(generation: str) -> Json:
    return {"bool": {"filter": [{"term": {"kind": "source"}}, {"term": {"generation": generation}}]}}


def _chunk_id(blob: Blob, start: int) -> str:
    return f"chunk-{blob.id}-{start // _CHUNK_BYTES}"


def _filing(document_id: str, kind: str, generation: str, **fields: object) -> bytes:
    return indexing(document_id, {"id": document_id, "kind": kind, "generation": generation, **fields})
