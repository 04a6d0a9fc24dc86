"""A change's edits are the same for every version, so a server keeps them from one question to the next."""

from threading import Lock
from typing import NamedTuple

from .. import limits
from ..contents.comparison import Edit

MOST_BYTES = 16 * limits.MIB  # of the files' text. In memory it takes about four times that


class ReadEdits(NamedTuple):
    edits: list[Edit]
    is_cut: bool  # they are only a part of the change

    @property
    def size(self) -> int:
        return sum(edit.before.size + edit.after.size for edit in self.edits)


class KeptEdits:
    """When it is full, the oldest go."""

    def __init__(self) -> None:
        self._by_record: dict[str, ReadEdits] = {}
        self._size = 0
        self._lock = Lock()

    def get(self, record_id: str) -> ReadEdits | None:
        return self._by_record.get(record_id)

    def add(self, record_id: str, read: ReadEdits) -> None:
        with self._lock:
            if record_id in self._by_record:
                return
            self._by_record[record_id] = read
            self._size += read.size
            while self._size > MOST_BYTES:
                self._size -= self._by_record.pop(next(iter(self._by_record))).size
