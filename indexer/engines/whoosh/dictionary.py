"""Reads Whoosh's dictionary of terms. Importing Whoosh for that would load an HTTP client into every search.

The entries come first, in order of their keys. The file ends with the position of each, and then the length of that
ending. The hash tables in between are for stock Whoosh.
"""

import struct
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

LENGTHS = struct.Struct("!ii")  # of an entry's key and value
_NUMBER = struct.Struct("!I")
_HEAD_BYTES = 1000  # ample for the pickle that counts the entries


class Dictionary:
    def __init__(self, data: memoryview, unpickle: Callable[[bytes], Any]) -> None:
        end = len(data) - _NUMBER.size
        start = end - _NUMBER.unpack_from(data, end)[0]
        self._count: int = unpickle(bytes(data[start:end][:_HEAD_BYTES]))["indexlen"]
        self._data, self._positions = data, data[end - _NUMBER.size * self._count : end]

    def get(self, key: bytes) -> bytes | None:
        found, value = next(self.items_from(key), (None, None))
        return value if found == key else None

    def items_from(self, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        first = bisect_left(range(self._count), key, key=lambda number: self._item(number)[0])
        return map(self._item, range(first, self._count))

    def _item(self, number: int) -> tuple[bytes, bytes]:
        (position,) = _NUMBER.unpack_from(self._positions, _NUMBER.size * number)
        key_length, value_length = LENGTHS.unpack_from(self._data, position)
        start = position + LENGTHS.size
        entry = bytes(self._data[start : start + key_length + value_length])
        return entry[:key_length], entry[key_length:]
