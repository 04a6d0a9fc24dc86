"""Reads Whoosh's dictionary of terms. Importing Whoosh for that would load an HTTP client into every search.

The entries come first, in order of their keys. The file ends with the position of each, and then the length of that
ending. The hash tables in between are for stock Whoosh.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterator

from .pages import Read
from .pickles import plain

LENGTHS = struct.Struct("!ii")  # of an entry's key and value
_NUMBER = struct.Struct("!I")
_HEAD_BYTES = 1000  # ample for the pickle that counts the entries


class Dictionary:
    def __init__(self, read: Read, size: int) -> None:
        end = size - _NUMBER.size
        start = end - _NUMBER.unpack(read(end, size))[0]
        self._count: int = plain(read(start, min(start + _HEAD_BYTES, end)))["indexlen"]
        self._read = read
        self._positions_start = end - _NUMBER.size * self._count

    def get(self, key: bytes) -> bytes | None:
        found, value = next(self.items_from(key), (None, None))
        return value if found == key else None

    def items_from(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        first = bisect_left(range(self._count), key, key=lambda number: self._item(number)[0])
        return map(self._item, range(first, self._count))

    def _item(self, number: int) -> tuple[bytes, bytes]:
        slot = self._positions_start + _NUMBER.size * number
        (position,) = _NUMBER.unpack(self._read(slot, slot + _NUMBER.size))
        start = position + LENGTHS.size
        key_length, value_length = LENGTHS.unpack(self._read(position, start))
        entry = self._read(start, start + key_length + value_length)
        return entry[:key_length], entry[key_length:]
