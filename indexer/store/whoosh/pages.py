"""Reads a segment's file through a checksum for each page, so that verifying costs in proportion to what is read.

The table of checksums ends the file, where stock Whoosh does not look. The manifest has the table's own checksum.
"""

import mmap
import zlib
from array import array
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from ...model.record import Json
from ..protocol import damaged

PAGE_BYTES = 4096
_KEPT_PAGES = 256  # a search in a dictionary returns to the same few

Read = Callable[[int, int], bytes]  # gives the bytes from a start up to an end


def mapped(path: Path) -> mmap.mmap:
    """It stays readable after a writer has deleted the file."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def append_checksums(path: Path) -> Json:
    """Returns what the manifest must say about the table."""
    with path.open("r+b") as file:
        pages = iter(partial(file.read, PAGE_BYTES), b"")
        table = array("I", map(zlib.crc32, pages)).tobytes()
        start = file.tell()
        file.write(table)
    return {"start": start, "checksum": zlib.crc32(table)}


class PagedFile:
    """Bytes are copied before they are verified, so damage that comes while a server runs is caught too."""

    def __init__(self, path: Path, table: Json, label: str) -> None:
        self._data = mapped(path)
        self._name = path.name
        self._table = table
        self._label = label
        self._kept: dict[int, bytes] = {}

    def read(self, start: int, end: int) -> bytes:
        first, offset = divmod(start, PAGE_BYTES)
        stop = offset + end - start
        if stop > PAGE_BYTES:
            return self._pages(first, (end - 1) // PAGE_BYTES)[offset:stop]
        page = self._kept.get(first)
        if page is None:
            if len(self._kept) >= _KEPT_PAGES:
                self._kept.clear()
            page = self._kept[first] = self._pages(first, first)
        return page[offset:stop]

    def read_unverified(self, start: int, end: int) -> bytes:
        return self._data[start:end]

    def _pages(self, first: int, last: int) -> bytes:
        data = self._data[first * PAGE_BYTES : min((last + 1) * PAGE_BYTES, self._table["start"])]
        view = memoryview(data)
        found = [zlib.crc32(view[start : start + PAGE_BYTES]) for start in range(0, len(data), PAGE_BYTES)]
        if found != self._checksums[first : last + 1].tolist():
            raise damaged(self._label, f"{self._name} has the wrong checksum")
        return data

    @cached_property
    def _checksums(self) -> "array[int]":
        table = self._data[self._table["start"] :]
        if zlib.crc32(table) != self._table["checksum"]:
            raise damaged(self._label, f"{self._name} has the wrong checksum")
        return array("I", table)
