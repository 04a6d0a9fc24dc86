"""Distinct changed lines, each with the edits that added or removed it.

Lines repeat six times over, so a search scans them once each. An *edit* is a number: twice the place of a changed file
in its pack's `Files`, plus one if the line was removed.
"""

import struct
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

LINES_BLOB = "lines-"
_HEAD = struct.Struct("=4I")  # how many keys, lines and edits, and the bytes of text

# From a text and where to start, the place of the next match; -1 for none.
Find = Callable[[memoryview, int], int]


class Sought(NamedTuple):
    """What lets an engine pass over lines. With neither, it must give them all."""

    pieces: Sequence[str] = ()  # a line has every one
    keys: Sequence[int] = ()  # a line has a message with any of these


def pack_lines(texts: Sequence[bytes], edits: Sequence[Iterable[int]], keys: Iterable[tuple[int, int]]) -> bytes:
    """`keys` pairs the key of each message with the number of its line."""
    every, ends = array("I"), array("I", [0])
    for numbers in edits:
        every.extend(numbers)
        ends.append(len(every))
    starts = array("I", accumulate((len(text) + 1 for text in texts), initial=0))
    keyed = array("Q", sorted(key << 32 | line for key, line in keys))
    head = _HEAD.pack(len(keyed), len(texts), len(every), starts[-1])
    return b"".join([head, keyed, starts, ends, every, b"\n".join(texts), b"\n"])


class Lines:
    def __init__(self, data: memoryview) -> None:
        keys, self.count, edits, size = _HEAD.unpack_from(data)
        at = list(accumulate([_HEAD.size, 8 * keys, 4 * self.count + 4, 4 * self.count + 4, 4 * edits, size]))
        self._keyed = data[at[0] : at[1]].cast("Q")
        self._starts, self._ends, self._edits = (data[at[n] : at[n + 1]].cast("I") for n in (1, 2, 3))
        self.text = data[at[4] : at[5]][:-1]

    def line(self, number: int) -> bytes:
        return bytes(self.text[self._starts[number] : self._starts[number + 1] - 1])

    def starts_with(self, number: int, mark: bytes) -> bool:
        return self.text[self._starts[number] : self._starts[number] + len(mark)] == mark

    def edits(self, number: int) -> Sequence[int]:
        return self._edits[self._ends[number] : self._ends[number + 1]]

    def matching(self, find: Find) -> Iterator[int]:
        number = -1
        while number + 1 < self.count and (place := find(self.text, self._starts[number + 1])) >= 0:
            yield (number := bisect_right(self._starts, place, number + 1) - 1)

    def with_keys(self, keys: Iterable[int]) -> set[int]:
        spans = (slice(bisect_left(self._keyed, key << 32), bisect_left(self._keyed, key + 1 << 32)) for key in keys)
        return {keyed & 0xFFFFFFFF for span in spans for keyed in self._keyed[span]}

    def keyed(self) -> Iterator[tuple[int, int]]:
        return (divmod(keyed, 1 << 32) for keyed in self._keyed)
