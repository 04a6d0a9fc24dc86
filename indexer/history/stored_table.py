"""Stores the commit table. A page of it is two blobs: its numbers, and its details with one line for each row."""

import json
from functools import cache
from itertools import compress

import numpy as np

from ..parse.message.references import NO_REFERENCES, References
from ..store.protocol import Blobs
from .columns import Array, listed, pack
from .keys import Keys
from .pages import Pages, ReadBlob
from .rows import Details
from .table import EMPTY_TABLE, NUMBERS, CommitTable

PAGES = Pages("table", 4096)
_ENCODER = json.JSONEncoder(separators=(",", ":"))


def read_table(read: ReadBlob) -> CommitTable:
    """Details are read later, as they are wanted."""
    if not (columns := PAGES.read(read)):
        return EMPTY_TABLE
    more_parents: dict[int, list[int]] = {}
    for row, parent in columns["more_parents"].reshape(-1, 2).tolist():
        more_parents.setdefault(row, []).append(parent)
    lines = cache(lambda page: read(_details_blob(page)).split(b"\n"))

    def read_saved(row: int) -> Details:
        page, at = divmod(row, PAGES.page_rows)
        return _decoded(lines(page)[at])

    keys, numbers = Keys(columns["keys"], columns["key_sums"]), {name: columns[name] for name in NUMBERS}
    return CommitTable(keys, numbers, columns["touchpoints"], more_parents, {}, read_saved)


def changed_pages(table: CommitTable, read: ReadBlob) -> Blobs:
    """Where the stored table is longer, its last pages are deleted."""
    size = len(table.keys)
    starts = np.concatenate([[0], np.cumsum(table.numbers["touchpoint_counts"])])
    columns = {"keys": table.keys.texts, "key_sums": table.keys.sums, **table.numbers}
    blobs: Blobs = {}
    for page in PAGES.beyond(size, read):
        blobs[PAGES.blob_of(page)] = blobs[_details_blob(page)] = None
    for page, rows in PAGES.holding(table.unsaved, size).items():
        arrays = {name: values[rows] for name, values in columns.items()}
        arrays["touchpoints"] = table.every_touchpoint[starts[rows.start] : starts[rows.stop]]
        arrays["more_parents"] = _more_parents(table, rows)
        blobs[PAGES.blob_of(page)] = pack(None, arrays)
        blobs[_details_blob(page)] = _details(table, page, range(rows.start, rows.stop), read)
    return blobs


def _more_parents(table: CommitTable, rows: slice) -> Array:
    """Gives a row and a parent, in turns."""
    merges = [row for row in table.more_parents if rows.start <= row < rows.stop]
    return listed(number for row in merges for parent in table.more_parents[row] for number in (row, parent))


def _details(table: CommitTable, page: int, rows: range, read: ReadBlob) -> bytes:
    is_all_new = all(row in table.unsaved for row in rows)
    saved = [] if is_all_new else read(_details_blob(page)).split(b"\n")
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


def _details_blob(page: int) -> str:
    return f"table-details-{page}"
