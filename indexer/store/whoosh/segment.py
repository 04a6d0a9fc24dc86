"""Reads one segment. It is immutable and read by position alone, so threads share it.

NAME.seg is a compound file of Whoosh's, with some parts of our own: records, columns, and the terms and postings of the
private fields.
"""

import io
import json
import struct
import zlib
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import zstandard

from ...model.record import Entry, Record, number_for
from ..schema.document import KEYWORD_FIELDS, PHRASE_FIELDS, WEIGHT_FIELDS
from .dictionary import Dictionary
from .pages import Read
from .pickles import PlainUnpickler, plain
from .term_list import TermList

WHOOSH_FIELDS = {name: number for number, name in enumerate((*PHRASE_FIELDS, "hash", "sig"))}
PRIVATE_FIELDS = tuple(name for name in WEIGHT_FIELDS + KEYWORD_FIELDS if name not in WHOOSH_FIELDS)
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
TERM_INFO = struct.Struct("!BfIBBfII")
EXTENT = struct.Struct("!qi")
_BLOCK_START = 8  # a magic number and the block's length


def to_record(packed: bytes) -> Record:
    return Record.from_values(plain(packed))


def to_entry(packed: bytes) -> Entry:
    """It leads the record in every format, whatever follows."""
    return Entry(*plain(packed)[0])


class TermPostings(NamedTuple):
    docs: Sequence[int]
    weights: Sequence[int]  # of a weight field
    values: Sequence[bytes]  # of a field with positions


NO_POSTINGS = TermPostings((), (), ())


@lru_cache(maxsize=1 << 14)  # most terms stand once in a field, so values repeat
def positions(value: bytes) -> frozenset[int]:
    return frozenset(accumulate(plain(value[4:])))


class Segment:
    def __init__(self, name: str, count: int, read: Read) -> None:
        self.name = name
        self.count = count
        self._read = read
        self._whole_parts: dict[str, bytes] = {}
        self._term_lists: dict[str, TermList] = {}

    def frequencies(self, field: str, terms: Collection[str]) -> dict[str, int]:
        """Here and below, counts include deleted records."""
        if field in PRIVATE_FIELDS:
            return {term: count for term, _, count in self._term_list(field).find(terms)}
        return {term: TERM_INFO.unpack_from(info)[2] for term in terms if (info := self._info(field, term))}

    def terms(self, field: str, prefix: str, *, one_step: bool = False) -> Iterator[tuple[str, int]]:
        if field in PRIVATE_FIELDS:
            for term, _, count in self._term_list(field).starting_with(prefix):
                if not (one_step and "/" in term[len(prefix) :]):
                    yield term, count
            return
        start = WHOOSH_FIELDS[field].to_bytes(2) + prefix.encode()
        for key, info in self._dictionary.items_from(start):
            if not key.startswith(start):
                return
            yield key[2:].decode(), TERM_INFO.unpack_from(info)[2]

    def fitting(self, field: str, pattern: str) -> list[str]:
        return list(self._term_list(field).fitting(pattern))

    def postings(self, field: str, terms: Collection[str]) -> Iterator[TermPostings]:
        """Of those that the segment has, in any order."""
        if field in WHOOSH_FIELDS:
            yield from (self._whoosh_postings(info) for term in terms if (info := self._info(field, term)))
            return
        read = self._part(".private")
        bytes_each = 3 if field in WEIGHT_FIELDS else 2  # all the records' numbers, and then any weights
        for _, start, count in self._term_list(field).find(map(number_for, terms) if field in ID_FIELDS else terms):
            data = memoryview(read(start, start + bytes_each * count))
            yield TermPostings(data[: 2 * count].cast("H"), data[2 * count :], ())

    def column(self, name: str, kind: Literal["q", "H"] = "q") -> Sequence[int]:
        return memoryview(self._whole(f".{name}")).cast(kind)

    @cached_property
    def facet_values(self) -> dict[str, list[list[str]]]:
        """For each facet, what the numbers in its column stand for."""
        values: dict[str, list[list[str]]] = json.loads(self._whole(".facets"))
        return values

    def packed(self, docs: Sequence[int]) -> Iterator[bytes]:
        """The stored records. Neighbours share a compressed block."""
        places = self.column("record_places")
        unpacker = zstandard.ZstdDecompressor()
        last = -1
        block = b""
        for doc in docs:
            number = places[doc] >> 48
            start = places[doc] >> 28 & 0xFFFFF
            end = places[doc] & 0xFFFFFFF
            if number != last:
                low, high = self.column("block_starts")[number : number + 2]
                last = number
                block = unpacker.decompress(self._part(".records")(low, high))
            yield block[start:end]

    @cached_property
    def stored_checksum(self) -> int:
        """It covers all that a rebuild reads."""
        checksum = zlib.crc32(self._part(".records")(0, self._size(".records")))
        for name in (".record_places", ".block_starts", ".repo_facet", ".facets"):
            checksum = zlib.crc32(self._whole(name), checksum)
        return checksum

    def _term_list(self, field: str) -> TermList:
        if field not in self._term_lists:
            self._term_lists[field] = TermList(self._whole(f".{field}_heads"), self._part(".terms"))
        return self._term_lists[field]

    def _info(self, field: str, term: str) -> bytes | None:
        return self._dictionary.get(WHOOSH_FIELDS[field].to_bytes(2) + term.encode())

    def _whoosh_postings(self, info: bytes) -> TermPostings:
        if info[0]:
            docs, _, values = plain(info[TERM_INFO.size :])
            return TermPostings(docs, (), values)
        start, length = EXTENT.unpack_from(info, TERM_INFO.size)
        block = io.BytesIO(self._part(".pst")(start + _BLOCK_START, start + length))
        compressed = PlainUnpickler(block).load()[3]
        gaps, _, values = plain(zlib.decompress(block.read()) if compressed else block.read())
        return TermPostings(list(accumulate(gaps)), (), values)

    def _part(self, name: str) -> Read:
        """Reads by positions within the part."""
        read = self._read
        offset = self._directory[self.name + name]["offset"]
        return lambda start, end: read(offset + start, offset + end)

    def _size(self, name: str) -> int:
        size: int = self._directory[self.name + name]["length"]
        return size

    def _whole(self, name: str) -> bytes:
        if name not in self._whole_parts:
            self._whole_parts[name] = self._part(name)(0, self._size(name))
        return self._whole_parts[name]

    @cached_property
    def _directory(self) -> Any:
        start, length = EXTENT.unpack(self._read(0, EXTENT.size))
        return plain(self._read(start, start + length))

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary(self._part(".trm"), self._size(".trm"))
