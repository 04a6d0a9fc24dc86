"""Reads one Whoosh segment. It is immutable and read by position alone, so threads share it."""

import io
import json
import mmap
import pickle
import struct
import threading
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ...model.record import Json
from .library import OrderedHashReader, StructFile

# Whoosh's W3TermInfo: flags, total weight, records, two lengths, top weight, first and last id, and the extent.
TERM_INFO = struct.Struct("!BfIBBfIIqi")
BLOCK_START = 8  # a magic number and the block's length
_opening = threading.Lock()


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only plain values belong")


def plain(data: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(data)).load()


class _MappedPart(StructFile):  # type: ignore[misc]
    """A part of a compound file. Whoosh's own `get` seeks, which is why its searchers are not thread-safe."""

    def __init__(self, data: mmap.mmap, start: int) -> None:
        super().__init__(data)
        self._data, self._start = data, start

    def get(self, position: int, length: int) -> bytes:
        position += self._start
        return self._data[position : position + length]

    def seek(self, position: int) -> None:
        self._data.seek(self._start + position)

    def tell(self) -> int:
        return self._data.tell() - self._start

    def read_pickle(self) -> Any:
        return _PlainUnpickler(self.file).load()


class Postings(NamedTuple):
    docs: Sequence[int]
    weights: Sequence[int]  # of a weight field
    values: Sequence[bytes]  # of a field with positions


NO_POSTINGS = Postings((), (), ())


@lru_cache(maxsize=1 << 14)  # most terms stand once in a field, so values repeat
def positions(value: bytes) -> frozenset[int]:
    return frozenset(accumulate(plain(value[4:])))


class Segment:
    def __init__(self, folder: Path, name: str, count: int) -> None:
        self.name, self.count = name, count
        # Mapped at once, so that it stays readable after a writer has deleted it.
        with (folder / f"{name}.seg").open("rb") as file:
            self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._columns: dict[str, Sequence[int]] = {}

    @cached_property
    def _parts(self) -> dict[str, slice]:
        start, length = struct.unpack_from("!qi", self.data)
        directory = plain(self.data[start : start + length])
        return {
            name.removeprefix(self.name): slice(part["offset"], part["offset"] + part["length"])
            for name, part in directory.items()
        }

    @cached_property
    def _dictionary(self) -> Any:
        part = self._parts[".trm"]
        with _opening:  # the one read that moves the file's position
            return OrderedHashReader(_MappedPart(self.data, part.start), part.stop - part.start)

    @cached_property
    def _field_ids(self) -> dict[str, bytes]:
        return {name: struct.pack("!H", number) for name, number in self._dictionary.extras["fieldmap"].items()}

    def frequency(self, field: str, term: str) -> int:
        info = self._dictionary.get(self._field_ids[field] + term.encode())
        return TERM_INFO.unpack(info)[2] if info else 0

    def postings(self, field: str, term: str) -> Postings:
        info = self._dictionary.get(self._field_ids[field] + term.encode())
        if not info:
            return NO_POSTINGS
        _, _, count, _, _, _, first, _, offset, length = TERM_INFO.unpack(info)
        start = self._parts[".pst"].start + offset
        block = io.BytesIO(self.data[start + BLOCK_START : start + length])
        compressed = _PlainUnpickler(block).load()[3]
        gaps, weights, values = plain(zlib.decompress(block.read()) if compressed else block.read())
        return Postings(list(accumulate(gaps)) if count > 1 else (first,), weights or (), values or ())

    def terms(self, field: str, prefix: str) -> Iterator[tuple[str, int]]:
        """The terms that start so, each with its count of records, deleted ones included."""
        start = self._field_ids[field] + prefix.encode()
        for key, info in self._dictionary.items_from(start):
            if not key.startswith(start):
                return
            yield key[2:].decode(), TERM_INFO.unpack(info)[2]

    def column(self, name: str) -> Sequence[int]:
        if name not in self._columns:
            self._columns[name] = memoryview(self.data)[self._parts[f".{name}_value.col"]].cast("q")
        return self._columns[name]

    @cached_property
    def facet_values(self) -> dict[str, list[list[str]]]:
        """For each facet, what the numbers in its column stand for."""
        values: dict[str, list[list[str]]] = json.loads(self.data[self._parts[".facets"]])
        return values

    def stored(self, doc: int) -> Json:
        ends, start = self.column("stored_end"), self._parts["._stored.col"].start
        fields: Json = plain(zlib.decompress(self.data[start + (ends[doc - 1] if doc else 0) : start + ends[doc]]))
        return fields

    def stored_checksum(self) -> int:
        """Covers all that a rebuild reads."""
        view = memoryview(self.data)
        return zlib.crc32(view[self._parts["._stored.col"]], zlib.crc32(view[self._parts[".stored_end_value.col"]]))
