"""Whoosh's own table of contents, so that stock Whoosh opens the index. We never unpickle it.

Its *head* has the schema, and is the same all through a format. An update copies it, since loading Whoosh to make it
again would take longer than writing a few records does.
"""

import pickle
import struct
import zlib
from contextlib import suppress
from pathlib import Path

from ...model.record import Json
from . import manifest
from .pickles import TightPickler


def write_toc(folder: Path, generation: int, entries: list[Json], earlier: Json | None) -> Json:
    """`earlier` describes a table of contents of the same format, if there is one."""
    head = _head_of(folder, earlier) or _new_head()
    segments = pickle.MARK + b"".join(map(_pickled_segment, entries)) + pickle.LIST + pickle.STOP
    data = head + struct.pack("!ii", generation, 0) + segments
    name = f"_MAIN_{generation}.toc"
    draft = folder / f"{manifest.new_name()}.draft"  # stock Whoosh opens the newest as soon as it has its name
    manifest.write_synced(draft, data)
    draft.replace(folder / name)
    return manifest.describe(name, data) | {"head": len(head)}


def _head_of(folder: Path, toc: Json | None) -> bytes | None:
    if toc and "head" in toc:
        with suppress(OSError):
            data: bytes = (folder / toc["file"]).read_bytes()
            if zlib.crc32(data) == toc["checksum"]:
                return data[: toc["head"]]
    return None


def _new_head() -> bytes:
    from .stock_schema import toc_head  # slow to load

    return toc_head()


def _pickled_segment(entry: Json) -> bytes:
    """It unpickles to a `W3Segment` with these fields, and with a new `W3Codec`."""
    fields = {
        "indexname": "MAIN",
        "segid": entry["name"].removeprefix("MAIN_"),
        "compound": True,
        "_doccount": entry["count"],
        "_deleted": set(entry["deleted"]),
        "_fieldlengths": entry["lengths"],
    }
    codec = _pickled("_codec") + _class("W3Codec") + pickle.EMPTY_TUPLE + pickle.REDUCE
    state = _pickled(fields) + codec + pickle.SETITEM
    return _class("W3Segment") + pickle.EMPTY_TUPLE + pickle.NEWOBJ + state + pickle.BUILD


def _class(name: str) -> bytes:
    return pickle.GLOBAL + f"whoosh.codec.whoosh3\n{name}\n".encode()


def _pickled(value: object) -> bytes:
    return TightPickler().dumps(value).removesuffix(pickle.STOP)
