"""Unpickles plain values only, since an index may come from anyone."""

import io
import pickle
from typing import Any


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only plain values belong")


def plain(data: bytes) -> Any:
    return PlainUnpickler(io.BytesIO(data)).load()
