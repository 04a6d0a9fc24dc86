"""Searches across the segments that one manifest names."""

import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from itertools import compress, filterfalse, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import zstandard

from ...errors import CommitdexError, IndexUnavailableError
from ...model.record import Entry, Json, Record
from ...model.refs import Refs
from ...model.tree import Node, Ranking
from ..packs.lines import LINES_BLOB, Lines, Sought
from ..protocol import IndexVersion, Row, SourceInfo, StaleSnapshotError, damaged, is_derived
from . import manifest
from .evaluate import Evaluator
from .pages import PagedFile, mapped
from .segment import Segment, to_entry, to_record

_COUNT_EXACTLY_BELOW = 64
_SAMPLED_SEGMENTS = 4


class _OpenSegment(NamedTuple):
    verified: Segment
    # For a rebuild, which verifies by `stored_checksum`. Damage elsewhere in a page must not stop it.
    unverified: Segment


def _open_segment(folder: Path, entry: Json, label: str) -> _OpenSegment:
    name = entry["name"]
    count = entry["count"]
    file = PagedFile(folder / f"{name}.seg", entry.get("pages", {}), label)  # an older format is only ever rebuilt
    return _OpenSegment(Segment(name, count, file.read), Segment(name, count, file.read_unverified))


class WhooshSnapshot:
    def __init__(self, folder: Path, label: str, parsed: manifest.Manifest, earlier: "WhooshSnapshot | None") -> None:
        self.manifest = parsed
        self.version = IndexVersion(parsed.format, parsed.analyser)
        self.sources = {name: SourceInfo(**info) for name, info in parsed.sources.items()}
        self.workspace = folder
        self._label = label
        self._held: dict[str, memoryview] = {}
        self._lines: dict[str, Lines] = {}
        known = earlier._opened if earlier else {}
        self._opened: dict[str, _OpenSegment] = {}
        self.segments: list[tuple[Segment, frozenset[int]]] = []
        for entry in parsed.segments if parsed.format > 1 else ():  # format 1 has a reader of its own
            name = entry["name"]
            if (
                not manifest.DATA_FILE.fullmatch(f"{name}.seg")
                or (folder / f"{name}.seg").stat().st_size != entry["size"]
            ):
                raise damaged(label, f"{name}.seg has the wrong size")
            self._opened[name] = known.get(name) or _open_segment(folder, entry, label)
            self.segments.append((self._opened[name].verified, frozenset(entry["deleted"])))

    def find(self, match: Node, ranking: Ranking | None = None) -> "WhooshMatches":
        with self._reading():
            parts = [_Part(Evaluator(segment), deleted, match, ranking) for segment, deleted in self.segments]
        return WhooshMatches([part for part in parts if part.docs], self._reading)

    def load(self, rows: Sequence[Row]) -> list[Record]:
        with self._reading():
            runs = groupby((row.address for row in rows), itemgetter(0))
            return [to_record(data) for segment, run in runs for data in segment.packed([doc for _, doc in run])]

    def frequencies(self, field: str, terms: Collection[str], *, rough: bool = False) -> dict[str, int]:
        counts = dict.fromkeys(terms, 0)
        segments = self.segments
        scale = 1.0
        if rough and len(segments) > _SAMPLED_SEGMENTS:
            segments = sorted(segments, key=lambda pair: -pair[0].count)[:_SAMPLED_SEGMENTS]
            scale = sum(segment.count for segment, _ in self.segments) / sum(segment.count for segment, _ in segments)
        with self._reading():
            for segment, deleted in segments:
                for term, count in segment.frequencies(field, counts).items():
                    counts[term] += _live(segment, deleted, field, term, count)
        return {term: round(count * scale) for term, count in counts.items() if count}

    def vocabulary(self, field: str, prefix: str, limit: int, *, one_step: bool = False) -> dict[str, int]:
        counts: Counter[str] = Counter()
        with self._reading():
            for segment, deleted in self.segments:
                listed = segment.terms(field, prefix, one_step=one_step)
                found = ((term, _live(segment, deleted, field, term, n)) for term, n in listed)
                counts.update(dict(islice((pair for pair in found if pair[1]), limit)))
        return dict(sorted(counts.items())[:limit])

    def blob(self, source: str, name: str) -> bytes:
        if name not in self.manifest.blobs[source]:
            return b""
        data = self._verified(self.manifest.blobs[source][name])
        return bytes(data) if name.startswith(LINES_BLOB) else zstandard.decompress(data)

    def lines(self, source: str, name: str, sought: Sought) -> Iterator[Lines]:
        """Scanning all of them takes less time than an index of them would save."""
        entry = self.manifest.blobs[source][name]
        if entry["file"] not in self._lines:
            self._lines[entry["file"]] = Lines(self._verified(entry))
        yield self._lines[entry["file"]]

    def hold(self) -> None:
        """Keeps what a copy needs within reach, whatever writers delete from now on."""
        for blobs in self.manifest.blobs.values():
            for name in filterfalse(is_derived, blobs):
                with suppress(IndexUnavailableError):  # reading it will say so again
                    data = self._file(blobs[name])
                    self._held[blobs[name]["file"]] = data if name.startswith(LINES_BLOB) else memoryview(bytes(data))

    def refs(self, source: str) -> Refs:
        return Refs.from_bytes(self.blob(source, "refs"))

    def entries(self, source: str) -> Iterator[Entry]:
        # Reads no postings, so that a rebuild also mends an index whose postings are damaged.
        with self._reading():
            for entry in self.manifest.segments:
                segment = self._opened[entry["name"]].unverified
                deleted = set(entry["deleted"])
                if segment.stored_checksum != entry["stored_checksum"]:
                    raise damaged(self._label, f"{segment.name}.seg has the wrong checksum")
                if [source] in (sources := segment.facet_values["repo"]):
                    own = map(sources.index([source]).__eq__, segment.column("repo_facet", "H"))
                    docs = [doc for doc in compress(range(segment.count), own) if doc not in deleted]
                    yield from (to_entry(data) for data in segment.packed(docs))

    def size(self) -> int:
        return sum(entry["size"] for entry in self.manifest.files())

    def _verified(self, entry: Json) -> memoryview:
        if zlib.crc32(data := self._file(entry)) != entry["checksum"]:
            raise damaged(self._label, f"{entry['file']} has the wrong checksum")
        return data

    def _file(self, entry: Json) -> memoryview:
        try:
            data = self._held.get(entry["file"]) or memoryview(mapped(self.workspace / entry["file"]))
        except (FileNotFoundError, ValueError) as error:
            if entry["file"].encode() not in (manifest.read(self.workspace, self._label) or b""):
                raise StaleSnapshotError from error
            raise damaged(self._label, f"{entry['file']} is missing or empty") from error
        if len(data) != entry["size"]:
            raise damaged(self._label, f"{entry['file']} has the wrong size")
        return data

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Garbage makes a reader raise almost anything. The checksums tell that from a fault of ours."""
        try:
            yield
        except CommitdexError:
            raise
        except Exception as error:
            for entry in self.manifest.files():
                if zlib.crc32(self._file(entry)) != entry["checksum"]:
                    raise damaged(self._label, f"{entry['file']} has the wrong checksum") from error
            raise


def _live(segment: Segment, deleted: Set[int], field: str, term: str, count: int) -> int:
    if deleted and 0 < count < _COUNT_EXACTLY_BELOW:
        return sum(doc not in deleted for doc in next(segment.postings(field, [term])).docs)
    return count


class _Part:
    """The matches within one segment."""

    def __init__(self, evaluator: Evaluator, deleted: Set[int], match: Node, ranking: Ranking | None) -> None:
        self.segment = evaluator.segment
        self._evaluator = evaluator
        self._ranking = ranking
        docs = evaluator.matches(match)
        self.docs = docs - deleted if deleted else docs

    @cached_property
    def scores(self) -> dict[int, float]:
        return self._evaluator.scores(self.docs, self._ranking) if self._ranking else {}

    def cells(self, column: str, kind: Literal["q", "H"]) -> Sequence[int]:
        cells: Sequence[int] = self._cells_of(self.segment.column(column, kind))
        return cells[:-1]

    @cached_property
    def _cells_of(self) -> "itemgetter[Any]":
        return itemgetter(*self.docs, 0)  # one more, so that it always gives a tuple

    def row(self, doc: int) -> Row:
        change, precedence, oldest, serial = self._row_columns
        return Row(
            self.scores.get(doc, 0.0), change[doc], precedence[doc], oldest[doc], serial[doc], (self.segment, doc)
        )

    def ordered(self, sort: str) -> Iterator[tuple[float, int, int, "_Part", int]]:
        by_score = sort == "relevance" and bool(self.scores)
        column = self.segment.column("newest" if sort == "relevance" else sort)
        serials = self.segment.column("serial")
        key = self.scores.__getitem__ if by_score else column.__getitem__
        # Sorting on one number runs in C; only the ties that are reached pay for the full key.
        for value, ties in groupby(sorted(self.docs, key=key, reverse=by_score), key):
            for *tie_key, doc in sorted((column[doc], serials[doc], doc) for doc in ties):
                yield -value if by_score else 0, tie_key[0], tie_key[1], self, doc

    @cached_property
    def _row_columns(self) -> list[Sequence[int]]:
        return [self.segment.column(name) for name in ("change", "precedence", "oldest", "serial")]


class WhooshMatches:
    def __init__(self, parts: list[_Part], reading: Callable[[], AbstractContextManager[None]]) -> None:
        self._parts = parts
        self._reading = reading
        self.total = sum(len(part.docs) for part in parts)

    def changes(self) -> int:
        with self._reading():
            return len(set().union(*(part.cells("change", "q") for part in self._parts)))

    def rows(self, sort: str) -> Iterator[Row]:
        with self._reading():
            for *_, part, doc in heapq.merge(*(part.ordered(sort) for part in self._parts)):
                yield part.row(doc)

    def within(self, changes: Collection[int]) -> list[Row]:
        rows: list[Row] = []
        with self._reading():
            for part in self._parts:
                # A look-up in the dictionary costs about as much as reading thirty cells of the column.
                if len(part.docs) < 30 * len(changes):
                    column = part.segment.column("change")
                    wanted = set(changes)
                    docs = [doc for doc in part.docs if column[doc] in wanted]
                else:
                    members = part.segment.postings("change", list(map(str, changes)))
                    docs = [doc for found in members for doc in found.docs if doc in part.docs]
                rows += map(part.row, docs)
        return rows

    def facets(self, names: Sequence[str]) -> dict[str, dict[str, int]]:
        facets: dict[str, dict[str, int]] = {name: {} for name in names}
        with self._reading():
            for part in self._parts:
                for name, counts in facets.items():
                    values = part.segment.facet_values[name]
                    codes = Counter(part.cells(f"{name}_facet", "H")) if len(values) > 1 else {0: len(part.docs)}
                    for code, count in codes.items():
                        for value in values[code]:
                            counts[value] = counts.get(value, 0) + count
        return facets
