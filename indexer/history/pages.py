"""Stores the commit table in pages of rows, so that a refresh writes only those that changed.

A page is two blobs: its numbers, and its details with one line for each row.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress, count

import numpy as np

from ..parse.message.references import NO_REFERENCES, References
from .columns import pack, unpack
from .keys import Keys
from .rows import Details
from .table import EMPTY_TABLE, NUMBERS, CommitTable

PAGE_ROWS = 4096
_ENCODER = json.JSONEncoder(separators=(",", ":"))

ReadBlob = Callable[[str], bytes]  # by name; empty for none


def read_table(read: ReadBlob) -> CommitTable:
    """Details are read later, as they are wanted."""
    joined: dict[str, bytearray] = defaultdict(bytearray)  # page by page, since fresh memory costs more than a copy
    texts = []  # the keys of two pages may differ in width
    more_parents: dict[int, list[int]] = {}
    for _, data in _stored_pages(read, 0):
        own_parents, arrays = unpack(data)
        more_parents |= dict(own_parents)
        texts.append(arrays.pop("keys").copy())
        for name, values in arrays.items():
            joined[name] += values.data
    if not joined:
        return EMPTY_TABLE
    keys = Keys(np.concatenate(texts), np.frombuffer(joined["key_sums"], np.uint32))
    numbers = {name: np.frombuffer(joined[name], kind) for name, kind in NUMBERS.items()}
    every_touchpoint = np.frombuffer(joined["touchpoints"], np.uint32)
    lines = cache(lambda page: read(_details_blob(page)).split(b"\n"))

    def read_saved(row: int) -> Details:
        page, at = divmod(row, PAGE_ROWS)
        return _decoded(lines(page)[at])

    return CommitTable(keys, numbers, every_touchpoint, more_parents, {}, read_saved)


def changed_pages(table: CommitTable, read: ReadBlob) -> dict[str, bytes | None]:
    """Gives blobs by name. Where the stored table is longer, its last pages are given as None."""
    size = len(table.keys)
    starts = np.concatenate([[0], np.cumsum(table.numbers["touchpoint_counts"])])
    columns = {"keys": table.keys.texts, "key_sums": table.keys.sums, **table.numbers}
    blobs: dict[str, bytes | None] = {}
    for page, _ in _stored_pages(read, math.ceil(size / PAGE_ROWS)):
        blobs[_numbers_blob(page)] = blobs[_details_blob(page)] = None
    for page in sorted({row // PAGE_ROWS for row in table.unsaved}):
        rows = range(page * PAGE_ROWS, min((page + 1) * PAGE_ROWS, size))
        arrays = {name: values[rows.start : rows.stop] for name, values in columns.items()}
        arrays["touchpoints"] = table.every_touchpoint[starts[rows.start] : starts[rows.stop]]
        blobs[_numbers_blob(page)] = pack([each for each in table.more_parents.items() if each[0] in rows], arrays)
        blobs[_details_blob(page)] = _details(table, rows, read)
    return blobs


def _details(table: CommitTable, rows: range, read: ReadBlob) -> bytes:
    is_all_new = all(row in table.unsaved for row in rows)
    saved = [] if is_all_new else read(_details_blob(rows.start // PAGE_ROWS)).split(b"\n")
    return b"\n".join(_encoded(table.unsaved[row]) if row in table.unsaved else saved[row - rows.start] for row in rows)


def _encoded(details: Details) -> bytes:
    references, *others = details
    said = None
    if references != NO_REFERENCES:
        said = dict(compress(zip(References._fields, details.references, strict=True), details.references))
    return _ENCODER.encode([said, *others]).encode()


def _decoded(line: bytes) -> Details:
    said, *others = json.loads(line.decode())
    return Details(References(**said) if said else NO_REFERENCES, *others)


def _stored_pages(read: ReadBlob, first: int) -> Iterator[tuple[int, bytes]]:
    for page in count(first):
        if not (data := read(_numbers_blob(page))):
            return
        yield page, data


def _numbers_blob(page: int) -> str:
    return f"table-{page}"


def _details_blob(page: int) -> str:
    return f"table-details-{page}"
