"""The column of the commit table that has each row's key. A refresh asks for few, so no text is made of the others."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from .columns import Array, Lookup


class Keys:
    """A blank row has the empty key, by which it is not found."""

    def __init__(self, texts: Array, sums: Array, unsaved: Sequence[str] = ()) -> None:
        """`sums` has a checksum of each text. `unsaved` has the last keys, which are at hand and so are shared."""
        self.texts, self.sums = texts, sums
        self._unsaved, self._first_unsaved = unsaved, len(texts) - len(unsaved)
        self._lookup = Lookup(sums, np.arange(len(sums), dtype=np.int32))
        self._known = dict(zip(unsaved, count(self._first_unsaved)))
        self._known[""] = -1

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, row: int) -> str:
        if row >= self._first_unsaved:
            return self._unsaved[row - self._first_unsaved]
        text: bytes = self.texts.item(row)
        return text.decode()

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.texts.tolist())

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.row(key) >= 0

    def row(self, key: str) -> int:
        """It is -1 for none."""
        if key in self._known:
            return self._known[key]
        for row in self._lookup[zlib.crc32(key.encode())] if len(self.sums) else ():
            if self[row] == key:
                return self._known.setdefault(key, row)
        return -1

    def rows_of(self, keys: Iterable[str]) -> dict[str, int]:
        """Leaves out those that no row has."""
        return {key: row for key in keys if (row := self.row(key)) >= 0}

    def live_rows(self) -> list[int]:
        rows: list[int] = np.flatnonzero(self.texts != b"").tolist()
        return rows

    def followed_by(self, keys: Collection[str]) -> "Keys":
        texts = list(map(str.encode, keys))
        sums = np.fromiter(map(zlib.crc32, texts), np.uint32)
        return Keys(np.append(self.texts, texts), np.append(self.sums, sums), [*self._unsaved, *keys])

    def blanked(self, is_lost: Array) -> "Keys":
        """Takes a Boolean for each row."""
        unsaved = ["" if is_lost[row] else key for row, key in enumerate(self._unsaved, self._first_unsaved)]
        return Keys(np.where(is_lost, b"", self.texts), np.where(is_lost, 0, self.sums), unsaved)


NO_KEYS = Keys(np.zeros(0, bytes), np.zeros(0, np.uint32))
