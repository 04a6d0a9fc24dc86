"""Columns of numbers with one value for each row. NumPy handles a whole column, and Python a few of its values."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Column = Sequence[int]  # `np.asarray` gives its array back, without a copy

_ROW_BITS = 32
_ALIGNMENT = 8
SCANS = 20  # for more lookups than this, it pays to sort the keys


def column(array: Array) -> Column:
    """Reading one value of an array is slow, and gives no plain integer."""
    return cast(Column, np.ascontiguousarray(array).data)


def listed(rows: Iterable[int]) -> Array:
    return np.fromiter(rows, np.int64)


def flags(size: int, rows: Iterable[int] | Array) -> Array:
    """Gives a Boolean for each row, which is true for these."""
    found = np.zeros(size, bool)
    found[rows if isinstance(rows, np.ndarray) else listed(rows)] = True
    return found


def among(values: Array, others: Array) -> Array:
    """As `np.isin`, which is slower for many, and loads `numpy.ma`. That alone would be a fiftieth of a refresh."""
    if not len(others):
        return np.zeros(len(values), bool)
    ordered = np.sort(others)
    found: Array = ordered[np.searchsorted(ordered[:-1], values)] == values
    return found


def padded(values: Column | Array, filling: Array) -> Array:
    """Gives `filling` with the values at its start. A stored column has none for the rows that came since."""
    longer = filling.copy()
    longer[: len(values)] = values
    return longer


class Lookup:
    """Finds the rows that have a key. Keys have 32 bits, and a row may have any number of them."""

    def __init__(self, keys: Array, rows: Array) -> None:
        self._keys, self._rows = keys.astype(np.uint32, copy=False), rows
        self._lookups = 0

    def __getitem__(self, key: int) -> list[int]:
        self._lookups += 1
        if self._lookups <= SCANS:
            return sorted(self._rows[self._keys == key].tolist())
        lowest = key << _ROW_BITS
        start = bisect_left(self._pairs, lowest)
        end = bisect_left(self._pairs, lowest + (1 << _ROW_BITS), start)
        return [pair - lowest for pair in self._pairs[start:end]]

    @cached_property
    def _pairs(self) -> Column:
        return column(np.sort(self._keys.astype(np.uint64) << np.uint64(_ROW_BITS) | self._rows.astype(np.uint64)))


def pack(head: object, arrays: Mapping[str, Array]) -> bytes:
    """The head is any value of JSON. Each array is aligned, so that it can be read where it lies."""
    layout = {name: (array.dtype.str, len(array)) for name, array in arrays.items()}
    text = json.dumps([head, layout], separators=(",", ":")).encode() + b"\n"
    parts = [memoryview(text), *(np.ascontiguousarray(array).data for array in arrays.values())]
    return b"".join(piece for part in parts for piece in (part, bytes(-part.nbytes % _ALIGNMENT)))


def unpack(data: bytes) -> tuple[Any, dict[str, Array]]:
    """The arrays cannot be changed."""
    start = data.index(b"\n") + 1
    head, layout = json.loads(data[:start])
    arrays = {}
    for name, (kind, length) in layout.items():
        start += -start % _ALIGNMENT
        stored = np.frombuffer(data, kind, length, start)
        arrays[name] = stored if stored.dtype.isnative else stored.astype(stored.dtype.newbyteorder())
        start += stored.nbytes
    return head, arrays
