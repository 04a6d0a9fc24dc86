"""Pickles of plain values. No others are read, since an index may come from anyone."""

import io
import pickle
from typing import Any


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only plain values belong")


def plain(data: bytes) -> Any:
    return PlainUnpickler(io.BytesIO(data)).load()


class TightPickler:
    """Leaves out the marks for sharing, which are a fifth of a small pickle. Making one takes longer than using it."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._pickler = pickle.Pickler(self._buffer, 3)
        self._pickler.fast = True

    def dumps(self, value: object) -> bytes:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._pickler.dump(value)
        return self._buffer.getvalue()[2:]
