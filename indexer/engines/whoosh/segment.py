"""Reads one segment. It is immutable and read by position alone, so threads share it.

NAME.seg is a compound file of Whoosh's, with some parts of our own: records, columns, and the postings of the private
fields. NAME.terms is an SQLite table of where those postings are, at a fifth of the size of Whoosh's dictionary.
"""

import io
import json
import mmap
import pickle
import sqlite3
import struct
import threading
import weakref
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

import zstandard

from ...model.record import Entry, Record, number_for
from ...schema.document import KEYWORD_FIELDS, PHRASE_FIELDS, WEIGHT_FIELDS
from .dictionary import Dictionary

WHOOSH_FIELDS = {name: number for number, name in enumerate((*PHRASE_FIELDS, "hash", "sig"))}
PRIVATE_FIELDS = {
    name: number for number, name in enumerate(WEIGHT_FIELDS + KEYWORD_FIELDS) if name not in WHOOSH_FIELDS
}
ID_FIELDS = (
    "id",
    "merged_by",
    "picks",
    "undoes",
    "redoes",
    "follows",
    "change",
    "fingerprint",
)  # keyed by `number_for`
# Whoosh's W3TermInfo: is inlined, total weight, records, two lengths, top weight, first and last id.
TERM_INFO, EXTENT = struct.Struct("!BfIBBfII"), struct.Struct("!qi")
_BLOCK_START = 8  # a magic number and the block's length


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only plain values belong")


def plain(data: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(data)).load()


def to_record(packed: bytes) -> Record:
    return Record.from_values(plain(packed))


def to_entry(packed: bytes) -> Entry:
    """It leads the record in every format, whatever follows."""
    return Entry(*plain(packed)[0])


def mapped(path: Path) -> mmap.mmap:
    """It stays readable after a writer has deleted the file."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class TermPostings(NamedTuple):
    docs: Sequence[int]
    weights: Sequence[int]  # of a weight field
    values: Sequence[bytes]  # of a field with positions


NO_POSTINGS = TermPostings((), (), ())


@lru_cache(maxsize=1 << 14)  # most terms stand once in a field, so values repeat
def positions(value: bytes) -> frozenset[int]:
    return frozenset(accumulate(plain(value[4:])))


class Segment:
    def __init__(self, folder: Path, name: str, count: int) -> None:
        self.name, self.count, self.data = name, count, mapped(folder / f"{name}.seg")
        self._columns: dict[str, Sequence[int]] = {}
        self._querying = threading.Lock()
        with suppress(sqlite3.Error):  # a rebuild has no need of it
            # From Python 3.14, Path.as_uri imports the whole HTTP client.
            address = f"file://{quote(bytes(folder / f'{name}.terms'))}?immutable=1&mode=ro"
            self._terms = sqlite3.connect(address, uri=True, check_same_thread=False)
            weakref.finalize(self, self._terms.close)

    def frequencies(self, field: str, terms: Collection[str]) -> dict[str, int]:
        """Here and below, counts include deleted records."""
        if field in PRIVATE_FIELDS:
            return {term: count for term, _, count in self._listed(field, terms)}
        return {term: TERM_INFO.unpack_from(info)[2] for term in terms if (info := self._info(field, term))}

    def terms(self, field: str, prefix: str, limit: int = -1, *, one_step: bool = False) -> Iterator[tuple[str, int]]:
        if field in PRIVATE_FIELDS:
            condition = "term >= ? and term < ? and not (? and instr(substr(term, ?), '/')) order by term limit ?"
            rows = self._select(field, condition, prefix, f"{prefix}\U0010ffff", one_step, len(prefix) + 1, limit)
            yield from ((term, count) for term, _, count in rows)
            return
        start = WHOOSH_FIELDS[field].to_bytes(2) + prefix.encode()
        for key, info in self._dictionary.items_from(start):
            if not key.startswith(start):
                return
            yield key[2:].decode(), TERM_INFO.unpack_from(info)[2]

    def fitting(self, field: str, pattern: str) -> list[str]:
        return [term for term, _, _ in self._select(field, "term glob ?", pattern.replace("[", "[[]"))]

    def postings(self, field: str, terms: Collection[str]) -> Iterator[TermPostings]:
        """Of those that the segment has, in any order."""
        if field in WHOOSH_FIELDS:
            yield from (self._whoosh_postings(info) for term in terms if (info := self._info(field, term)))
            return
        part = self._part(".private")
        for _, start, count in self._listed(field, list(map(number_for, terms)) if field in ID_FIELDS else terms):
            end = start + 2 * count
            yield TermPostings(part[start:end].cast("H"), part[end : end + count] if field in WEIGHT_FIELDS else (), ())

    def column(self, name: str, kind: Literal["q", "H"] = "q") -> Sequence[int]:
        if name not in self._columns:
            self._columns[name] = self._part(f".{name}").cast(kind)
        return self._columns[name]

    @cached_property
    def facet_values(self) -> dict[str, list[list[str]]]:
        """For each facet, what the numbers in its column stand for."""
        values: dict[str, list[list[str]]] = json.loads(bytes(self._part(".facets")))
        return values

    def packed(self, docs: Sequence[int]) -> Iterator[bytes]:
        """The stored records. Neighbours share a compressed block."""
        places, unpacker, last, block = self.column("record_places"), zstandard.ZstdDecompressor(), -1, b""
        for doc in docs:
            number, start, end = places[doc] >> 48, places[doc] >> 28 & 0xFFFFF, places[doc] & 0xFFFFFFF
            if number != last:
                low, high = self.column("block_starts")[number : number + 2]
                last, block = number, unpacker.decompress(self._part(".records")[low:high])
            yield block[start:end]

    @cached_property
    def stored_checksum(self) -> int:
        """Covers all that a rebuild reads."""
        checksum = 0
        for name in (".records", ".record_places", ".block_starts", ".repo_facet", ".facets"):
            checksum = zlib.crc32(self._part(name), checksum)
        return checksum

    def _listed(self, field: str, terms: Collection[str | int]) -> list[tuple[str, int, int]]:
        if len(terms) == 1:
            return self._select(field, "term = ?", *terms)
        return self._select(field, "term in (select value from json_each(?))", json.dumps(list(terms)))

    def _select(self, field: str, condition: str, *values: str | int) -> list[tuple[str, int, int]]:
        with self._querying:
            query = f"select term, start, count from terms where field = ? and {condition}"
            return self._terms.execute(query, (PRIVATE_FIELDS[field], *values)).fetchall()

    def _info(self, field: str, term: str) -> bytes | None:
        return self._dictionary.get(WHOOSH_FIELDS[field].to_bytes(2) + term.encode())

    def _whoosh_postings(self, info: bytes) -> TermPostings:
        if info[0]:
            docs, _, values = plain(info[TERM_INFO.size :])
            return TermPostings(docs, (), values)
        start, length = EXTENT.unpack_from(info, TERM_INFO.size)
        block = io.BytesIO(self._part(".pst")[start + _BLOCK_START : start + length])
        compressed = _PlainUnpickler(block).load()[3]
        gaps, _, values = plain(zlib.decompress(block.read()) if compressed else block.read())
        return TermPostings(list(accumulate(gaps)), (), values)

    def _part(self, name: str) -> memoryview:
        part = self._directory[self.name + name]
        return memoryview(self.data)[part["offset"] : part["offset"] + part["length"]]

    @cached_property
    def _directory(self) -> Any:
        start, length = EXTENT.unpack_from(self.data)
        return plain(self.data[start : start + length])

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary(self._part(".trm"), plain)
