"""Texts as numbers in arrays, so that millions of them are sorted and counted without a Python step for each."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.int32]
Mask = NDArray[np.bool_]


class Rows(NamedTuple):
    records: Column  # ascending
    items: Column

    def where(self, wanted: Mask) -> "Rows":
        return Rows(self.records[wanted], self.items[wanted])

    def counts(self, size: int) -> Column:
        """Counts the rows of each record."""
        return np.bincount(self.records, minlength=size).astype(np.int32)

    def places(self) -> Column:
        """Of each row, among those of its record."""
        return _places(self.counts(0))


class Lists:
    """Lists of texts, end to end. A text is numbered when it first comes."""

    def __init__(self, numbering: defaultdict[str, int] | None = None) -> None:
        self.numbering = defaultdict(count().__next__) if numbering is None else numbering
        self._items = array("I")  # Python fills an unsigned one faster
        self._records = array("i")
        self._ends = array("i", [0])

    def add(self, record: int, texts: Iterable[str]) -> None:
        self._items.extend(map(self.numbering.__getitem__, texts))
        self._records.append(record)
        self._ends.append(len(self._items))

    def add_rows(self, rows: Rows, count: int) -> None:
        """Adds a list for each of `count` further records, which `rows` numbers from 0."""
        self._extend(rows.items, rows.counts(count))

    def add_all(self, lists: Sequence[Collection[str]]) -> None:
        """Adds each as the list of one further record. For short lists, that is several times quicker than `add`."""
        sizes = np.fromiter(map(len, lists), np.int32, len(lists))
        self._extend(self.numbers(chain.from_iterable(lists)), sizes)

    def numbers(self, texts: Iterable[str]) -> Column:
        return np.fromiter(map(self.numbering.__getitem__, texts), np.int32)

    def numbered_since(self, known: int) -> list[str]:
        """The texts whose numbers are `known` and above."""
        return list(islice(reversed(self.numbering), len(self.numbering) - known))[::-1]

    def _extend(self, items: Column, sizes: Column) -> None:
        first = len(self._records)
        self._records.frombytes(np.arange(first, first + len(sizes), dtype=np.int32).tobytes())
        self._ends.frombytes((sizes.cumsum(dtype=np.int32) + len(self._items)).tobytes())
        self._items.frombytes(items.tobytes())

    def rows(self) -> Rows:
        return Rows(np.repeat(self._records, np.diff(self._ends)), np.frombuffer(self._items, np.int32))

    def replace(self, rows: Rows, step: int = 1, offset: int = 0) -> Rows:
        """Puts in each item's place the list that was added as number `item * step + offset`."""
        ends = np.asarray(self._ends)
        lists = rows.items * step + offset
        sizes = ends[lists + 1] - ends[lists]
        items = np.frombuffer(self._items, np.int32)[np.repeat(ends[lists], sizes) + _places(sizes)]
        return Rows(np.repeat(rows.records, sizes), items)


def in_order(tables: Iterable[Sequence[Column]]) -> list[Column]:
    """The rows of all, sorted by each column in turn. As one number each, they sort faster than by `lexsort`."""
    columns = list(zip(*tables, strict=True))
    widths = [max(int(piece.max(initial=0)) for piece in column).bit_length() for column in columns]
    assert sum(widths) < 64
    keys = np.zeros(sum(map(len, columns[0])), np.int64)
    for width in widths:
        keys <<= width
        keys |= np.concatenate(columns.pop(0))
    keys.sort()
    unpacked = []
    for width in reversed(widths):
        unpacked.append(keys.astype(np.int32) & (1 << width) - 1)
        keys >>= width
    return unpacked[::-1]


def stable_order(numbers: Column | NDArray[np.uint32]) -> NDArray[np.uint32]:
    """As a stable `argsort`, which takes several times as long. No number may be negative."""
    keys = numbers.astype(np.uint64)
    keys <<= 32
    keys |= np.arange(len(numbers), dtype=np.uint32)
    keys.sort()
    return keys.astype(np.uint32)


def differs(*columns: Column) -> Mask:
    """Whether each row differs from the one before it."""
    found = np.zeros(len(columns[0]), np.bool_)
    found[:1] = True
    for column in columns:
        found[1:] |= column[1:] != column[:-1]
    return found


def distinct(rows: Rows) -> Rows:
    ordered = Rows(*in_order([rows]))
    return ordered.where(differs(*ordered))


def _places(sizes: Column) -> Column:
    """Counts from 0 up to each size in turn."""
    starts = np.cumsum(sizes, dtype=np.int32) - sizes
    return np.arange(sizes.sum(), dtype=np.int32) - np.repeat(starts, sizes)
