"""Stores columns in pages of rows, so that a refresh writes only the pages that changed."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from ..store.protocol import Blobs
from .columns import Array, pack, unpack

ReadBlob = Callable[[str], bytes]  # by name; empty for none


class Pages(NamedTuple):
    """Each is a blob, and has the same type for a column as the others."""

    name: str
    page_rows: int

    def blob_of(self, page: int) -> str:
        return f"{self.name}-{page}"

    def holding(self, rows: Iterable[int], size: int) -> dict[int, slice]:
        """Gives the pages with any of these rows, each with all of its rows."""
        pages = sorted({row // self.page_rows for row in rows})
        return {page: slice(page * self.page_rows, min((page + 1) * self.page_rows, size)) for page in pages}

    def beyond(self, size: int, read: ReadBlob) -> list[int]:
        """Gives the stored pages that so many rows do not need."""
        return [page for page, _ in self._stored(read, math.ceil(size / self.page_rows))]

    def read(self, read: ReadBlob) -> dict[str, Array]:
        """The arrays cannot be changed."""
        joined: dict[str, bytearray] = defaultdict(bytearray)  # page by page, as fresh memory costs more than a copy
        arrays: dict[str, Array] = {}
        for _, data in self._stored(read, 0):
            _, arrays = unpack(data)
            for name, values in arrays.items():
                joined[name] += values.data
        return {name: np.frombuffer(memoryview(joined[name]).toreadonly(), arrays[name].dtype) for name in joined}

    def changed(self, columns: Mapping[str, Array], stored: Mapping[str, Array], read: ReadBlob) -> Blobs:
        """`stored` has the columns as they were read, or none of them."""
        size = max(map(len, columns.values()))
        is_comparable = all(name in stored and stored[name].dtype == columns[name].dtype for name in columns)
        blobs = self.deleted(read, keeping_rows=size)
        for page, rows in self.holding(range(0, size, self.page_rows), size).items():
            own = {name: values[rows] for name, values in columns.items()}
            if not (is_comparable and all(np.array_equal(own[name], stored[name][rows]) for name in own)):
                blobs[self.blob_of(page)] = pack(None, own)
        return blobs

    def deleted(self, read: ReadBlob, *, keeping_rows: int = 0) -> Blobs:
        return dict.fromkeys(map(self.blob_of, self.beyond(keeping_rows, read)))

    def _stored(self, read: ReadBlob, first: int) -> Iterator[tuple[int, bytes]]:
        for page in count(first):
            if not (data := read(self.blob_of(page))):
                return
            yield page, data
