"""Distinct changed lines, each with the edits that added or removed it.

Lines repeat six times over, so a search scans them once each. An *edit* is a number: twice the place of a changed file
in its pack's `Files`, plus one if the line was removed.
"""

import struct
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

LINES_BLOB = "lines-"
MOST_EDITS_OF_A_TELLING_LINE = 32  # one that was added or removed more often is boilerplate
_LINES_AT_ONCE = 4096
_HEAD = struct.Struct("=4I")  # how many keys, lines and edits, and the bytes of text

# From a text and where to start, the place of the next match; -1 for none.
Find = Callable[[memoryview, int], int]


class Sought(NamedTuple):
    """What lets an engine pass over lines. With none of it, it must give them all."""

    pieces: Sequence[str] = ()  # a line has every one
    keys: Sequence[int] = ()  # a line has a message with any of these
    files: Sequence[int] = ()  # a telling line was edited in the changed file at any of these places


def pack_lines(texts: Sequence[bytes], edits: Sequence[Iterable[int]], keys: Iterable[tuple[int, int]]) -> bytes:
    """`keys` pairs the key of each message with the number of its line."""
    every = array("I")
    ends = array("I", [0])
    for numbers in edits:
        every.extend(numbers)
        ends.append(len(every))
    return joined_lines(texts, memoryview(ends), memoryview(every), keys)


def joined_lines(texts: Sequence[bytes], ends: memoryview, every: memoryview, keys: Iterable[tuple[int, int]]) -> bytes:
    """`every` has the edits of all lines, and `ends` where those of each end, behind a 0."""
    starts = array("I", accumulate((len(text) + 1 for text in texts), initial=0))
    keyed = array("Q", sorted(key << 32 | line for key, line in keys))
    head = _HEAD.pack(len(keyed), len(texts), len(every), starts[-1])
    return b"".join([head, keyed, starts, ends, every, b"\n".join(texts), b"\n"])


def is_added(edit: int) -> bool:
    return edit % 2 == 0


def cut(data: memoryview, sizes: Iterable[int]) -> list[memoryview]:
    """A part of each size, and then the rest."""
    bounds = [0, *accumulate(sizes), len(data)]
    return [data[start:end] for start, end in pairwise(bounds)]


class Lines:
    def __init__(self, data: memoryview) -> None:
        key_count, self.count, edit_count, text_bytes = _HEAD.unpack_from(data)
        offset_bytes = 4 * (self.count + 1)
        sizes = [8 * key_count, offset_bytes, offset_bytes, 4 * edit_count, text_bytes]
        keyed, starts, ends, edits, text, _ = cut(data[_HEAD.size :], sizes)
        self._keyed = keyed.cast("Q")
        self.starts = starts.cast("I")  # of each line in the text
        self.edit_ends = ends.cast("I")  # of each line's edits
        self.every_edit = edits.cast("I")
        self.terminated_text = text  # each line with its newline
        self.text = text[:-1]

    def line(self, number: int) -> bytes:
        return bytes(self.text[self.starts[number] : self.starts[number + 1] - 1])

    def every_line(self) -> Iterator[bytes]:
        """Several times quicker than asking for each."""
        bounds = [*self.starts[: self.count : _LINES_AT_ONCE], self.starts[self.count]]
        return chain.from_iterable(bytes(self.text[start : end - 1]).split(b"\n") for start, end in pairwise(bounds))

    def starts_with(self, number: int, mark: bytes) -> bool:
        return self.text[self.starts[number] : self.starts[number] + len(mark)] == mark

    def edits(self, number: int) -> Sequence[int]:
        return self.every_edit[self.edit_ends[number] : self.edit_ends[number + 1]]

    def matching(self, find: Find) -> Iterator[int]:
        following = 0
        while following < self.count:
            place = find(self.text, self.starts[following])
            if place < 0:
                return
            following = bisect_right(self.starts, place, following)
            yield following - 1

    def with_keys(self, keys: Iterable[int]) -> set[int]:
        spans = (slice(bisect_left(self._keyed, key << 32), bisect_left(self._keyed, (key + 1) << 32)) for key in keys)
        return {keyed & 0xFFFFFFFF for span in spans for keyed in self._keyed[span]}

    def keyed(self) -> Iterator[tuple[int, int]]:
        return (divmod(keyed, 1 << 32) for keyed in self._keyed)
