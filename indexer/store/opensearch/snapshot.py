"""Reads an index. Its sources are those of one moment; its records are whatever has been committed."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from ...errors import IndexUnavailableError
from ...model.record import Entry, Json, Record
from ...model.refs import Refs
from ...model.tree import Node, Prefix, Ranking, Terms, term
from ..packs.lines import Lines, Sought
from ..protocol import IndexVersion, Row, StaleSnapshotError, damaged
from . import changed_lines
from .catalog import BrokenBlobError, Catalog, Source
from .client import Client, RefusedError
from .indexes import NOT_FOUND, Generation, Indexes
from .mapping import LISTED_FIELDS, STORED, TERM_FIELDS, stored_in
from .matches import ClusterMatches
from .queries import matching
from .records import Records

_LOAD_BATCH = 1000
_LONGEST_PATTERN = 400  # escaped, it stays within the default index.max_regex_length


class Reader:
    """Opens snapshots, and reads the sources again only when they have changed."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.indexes = Indexes(client)
        self.catalog = Catalog(client, self.indexes)
        self._latest: tuple[object, ClusterSnapshot] | None = None

    def open(self) -> "ClusterSnapshot":
        """Has no generation where there is no index."""
        latest = self._latest
        generation = self.indexes.current()
        while generation:
            try:
                version = (generation, self.catalog.version(generation.id))
            except RefusedError as error:
                if error.kind != NOT_FOUND:
                    raise
                remedy = f"Restore it from a backup, or delete {generation.name} and index the sources again."
                message = f"The index at {self.client.label} has lost {self.catalog.index}. {remedy}"
                raise IndexUnavailableError("damaged", message) from error
            if latest and latest[0] == version:
                return latest[1]
            snapshot = ClusterSnapshot(self, generation, self.catalog.sources(generation.id))
            # A rebuild that ended meanwhile has cleared the sources that were just read.
            if generation == (generation := self.indexes.current()):
                self._latest = (version, snapshot)
                return snapshot
        return ClusterSnapshot(self, None, {})


class ClusterSnapshot:
    def __init__(self, reader: Reader, generation: Generation | None, stored: Mapping[str, Source]) -> None:
        self._reader = reader
        self.generation = generation
        self.stored = stored
        self._records = Records(reader.client, generation.name if generation else None)
        self.version = generation.version if generation else IndexVersion.current()
        self.workspace = reader.client.settings.workspace
        self.sources = {name: source.info for name, source in stored.items()}

    def find(self, match: Node, ranking: Ranking | None = None) -> ClusterMatches:
        return ClusterMatches(self._records, match, ranking)

    def load(self, rows: Sequence[Row]) -> list[Record]:
        ids = tuple(row.address for row in rows)
        found = dict[str, Json]()
        for start in range(0, len(ids), _LOAD_BATCH):
            batch = ids[start : start + _LOAD_BATCH]
            found |= {hit["sort"][0]: stored_in(hit) for hit in self._stored(Terms("id", batch), len(batch))}
        if not found.keys() >= set(ids):
            raise StaleSnapshotError
        return [Record.from_stored(found[each]) for each in ids]

    def frequencies(self, field: str, terms: Collection[str], *, rough: bool = False) -> dict[str, int]:
        wanted = tuple(terms)
        if field in LISTED_FIELDS and wanted:
            return self._listing(Terms(field, wanted), wanted, len(wanted))
        counts = self._records.counts([matching(term(field, each)) for each in wanted])
        return {each: count for each, count in zip(wanted, counts, strict=True) if count}

    def vocabulary(self, field: str, prefix: str, limit: int, *, one_step: bool = False) -> dict[str, int]:
        pattern = re.sub(r"(\W)", r"\\\1", prefix[:_LONGEST_PATTERN]) + ("[^/]*" if one_step else ".*")
        found = self._listing(Prefix(field, prefix), pattern, limit)
        return {each: count for each, count in found.items() if each.startswith(prefix)}

    def blob(self, source: str, name: str) -> bytes:
        if source not in self.stored:
            raise StaleSnapshotError
        blob = self.stored[source].blobs.get(name)
        if blob is None:
            return b""
        try:
            return self._reader.catalog.read(blob)
        except BrokenBlobError as error:
            now = self._reader.open().stored.get(source)
            if not now or now.blobs.get(name) != blob:
                raise StaleSnapshotError from error
            raise damaged(self._reader.client.label, f"the {name} of {source} cannot be read") from error

    def lines(self, source: str, name: str, sought: Sought) -> Iterator[Lines]:
        blob = self.stored[source].blobs[name]
        reader = self._reader
        yield from map(
            changed_lines.to_lines, reader.client.hits(reader.indexes.lines, changed_lines.search(blob.id, sought), 500)
        )
        [parts] = reader.client.counts(reader.indexes.lines, [{"term": {"blob": blob.id}}])
        now = reader.open().stored.get(source)
        if not now or now.blobs.get(name) != blob:  # a writer may have cleared them meanwhile
            raise StaleSnapshotError
        if parts < blob.parts:
            raise damaged(reader.client.label, f"some changed lines of {source} are missing")

    def refs(self, source: str) -> Refs:
        return Refs.from_bytes(self.blob(source, "refs"))

    def entries(self, source: str) -> Iterator[Entry]:
        yield from (Entry.from_stored(stored_in(hit)) for hit in self._stored(term("repo", source), _LOAD_BATCH))
        if self._reader.open().stored.get(source) != self.stored[source]:
            raise StaleSnapshotError

    def size(self) -> int:
        others = [self._reader.catalog.index]
        if self._reader.indexes.has_lines():
            others.append(self._reader.indexes.lines)
        return self._records.size(others)

    def _stored(self, match: Node, size: int) -> Iterator[Json]:
        body = {"query": matching(match), "sort": [TERM_FIELDS["id"]], "stored_fields": [STORED]}
        return self._records.hits(body, size)

    def _listing(self, having: Terms | Prefix, include: str | Sequence[str], limit: int) -> dict[str, int]:
        # In the order of the terms, each shard's first ones hold the overall first, so the counts are exact.
        listing = {"field": TERM_FIELDS[having.field], "include": include, "size": limit, "order": {"_key": "asc"}}
        found = self._records.aggregate(matching(having), {"terms": {"terms": listing}})["terms"]
        return {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
