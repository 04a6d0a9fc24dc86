"""The terms of one private field, in order, and where the postings of each are.

They lie in blocks. A list of each block's first term leads a look-up to the one block that it must read.
"""

import fnmatch
import io
import pickle
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

from .pages import Read
from .pickles import plain

BLOCK_TERMS = 64  # a larger one shortens the list of first terms, but each look-up unpacks a whole block

Listed = tuple[Any, int, int]  # a term (text, or a number in a field of ids), the start of its postings, their count


class Block(NamedTuple):
    terms: Sequence[Any]
    starts: Sequence[int]
    counts: Sequence[int]


def write_term_list(file: IO[bytes], whole: Block) -> bytes:
    """Writes the blocks, and returns the heads: each block's first term, and the blocks' bounds."""
    bounds = array("I", [file.tell()])
    for first in range(0, len(whole.terms), BLOCK_TERMS):
        terms, starts, counts = (column[first : first + BLOCK_TERMS] for column in whole)
        file.write(_pickled((terms, array("I", starts).tobytes(), array("H", counts).tobytes())))
        bounds.append(file.tell())
    return _pickled((whole.terms[::BLOCK_TERMS], bounds.tobytes()))


def _pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, 4)
    pickler.fast = True  # leaves out the marks for sharing
    pickler.dump(value)
    return buffer.getvalue()


class TermList:
    def __init__(self, heads: bytes, read: Read) -> None:
        self._firsts, bounds = plain(heads)
        self._bounds = memoryview(bounds).cast("I")
        self._read = read

    def find(self, terms: Iterable[Any]) -> Iterator[Listed]:
        """Leaves out those that the field lacks."""
        unpacked = -1
        block = Block((), (), ())  # no block holds a term that sorts before the first
        for term in sorted(set(terms)):
            number = bisect_right(self._firsts, term) - 1
            if number != unpacked:
                unpacked = number
                block = _unpack(self._packed(number))
            at = bisect_left(block.terms, term)
            if at < len(block.terms) and block.terms[at] == term:
                yield term, block.starts[at], block.counts[at]

    def starting_with(self, prefix: str) -> Iterator[Listed]:
        for number in self._blocks_for(prefix):
            for listed in zip(*_unpack(self._packed(number)), strict=True):
                if listed[0].startswith(prefix):
                    yield listed

    def fitting(self, pattern: str) -> Iterator[str]:
        """In the pattern, only `*` and `?` are special."""
        fits = re.compile(fnmatch.translate(pattern.replace("[", "[[]"))).match
        literals = re.split(r"[*?]", pattern)
        longest = max(literals, key=len).encode()
        for number in self._blocks_for(literals[0]):
            packed = self._packed(number)
            if longest in packed:  # spares most blocks the unpacking
                yield from filter(fits, _unpack(packed).terms)

    def _blocks_for(self, prefix: str) -> range:
        first = max(bisect_right(self._firsts, prefix) - 1, 0)
        return range(first, bisect_right(self._firsts, prefix, key=lambda term: term[: len(prefix)]))

    def _packed(self, number: int) -> bytes:
        return self._read(self._bounds[number], self._bounds[number + 1])


def _unpack(packed: bytes) -> Block:
    terms, starts, counts = plain(packed)
    return Block(terms, memoryview(starts).cast("I"), memoryview(counts).cast("H"))
