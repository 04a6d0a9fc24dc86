"""Cuts a stream into batches. Python runs one step over many items much faster than many steps over each in turn."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(
    items: Iterable[_Item], size_of: Callable[[_Item], int], most_items: int = 250, most_size: int = 1 << 20
) -> Iterator[list[_Item]]:
    """A batch ends with the item that fills it, so that memory stays bounded. None is empty."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) >= most_items or size >= most_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
