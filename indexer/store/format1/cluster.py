"""Format 1 on a cluster: a catalog of sources and chunked blobs, and records with one stored field of JSON."""

import base64
import json
import zlib
from collections.abc import Callable, Iterator

from ...model.record import Entry, Json
from ...model.refs import Refs
from ..protocol import damaged
from . import to_entry, to_refs, to_source

# Gives every hit of a search, from the name of an index and the request's body.
Search = Callable[[str, Json], Iterator[Json]]


class Format1Cluster:
    def __init__(self, search: Search, label: str, *, catalog: str, records: str, generation: str) -> None:
        self._search = search
        self._label = label
        self._catalog = catalog
        self._records = records
        stored = [json.loads(hit["_source"]["data"]) for hit in self._filed(kind="source", generation=generation)]
        self.sources = {info["name"]: to_source(info) for info, _ in stored}
        self._blobs = {info["name"]: blobs for info, blobs in stored}

    def refs(self, source: str) -> Refs:
        if "refs" not in self._blobs[source]:
            return to_refs(b"")
        chunks = (hit["_source"] for hit in self._filed(kind="chunk", blob=self._blobs[source]["refs"][0]))
        ordered = sorted(chunks, key=lambda chunk: int(chunk["id"].rpartition("-")[2]))
        try:
            return to_refs(zlib.decompress(b"".join(base64.b64decode(chunk["data"]) for chunk in ordered)))
        except (ValueError, zlib.error) as error:
            raise damaged(self._label, f"the refs of {source} cannot be read") from error

    def blob(self, source: str, name: str) -> bytes:
        raise damaged(self._label, f"format 1 has no {name} to carry over")

    def entries(self, source: str) -> Iterator[Entry]:
        body = {"query": {"term": {"keyword_repo": source}}, "sort": ["keyword_id"], "stored_fields": ["stored"]}
        return (to_entry(json.loads(hit["fields"]["stored"][0])) for hit in self._search(self._records, body))

    def _filed(self, **fields: str) -> Iterator[Json]:
        conditions = [{"term": {name: value}} for name, value in fields.items()]
        return self._search(self._catalog, {"query": {"bool": {"filter": conditions}}, "sort": ["id"]})
