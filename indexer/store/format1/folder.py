"""Format 1 in a folder: a JSON manifest, a file for each blob, and segments of compressed, pickled records."""

import io
import mmap
import pickle
import struct
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...model.record import Entry, Json
from ...model.refs import Refs
from ..protocol import damaged
from . import to_entry, to_refs, to_source


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only plain values belong")


class Format1Folder:
    def __init__(self, folder: Path, label: str, manifest: Json) -> None:
        """The manifest's checksum and signature have been verified."""
        self._folder = folder
        self._label = label
        self._manifest = manifest
        self.sources = {name: to_source(info) for name, info in manifest["sources"].items()}
        self._packed: dict[str, list[memoryview]] | None = None

    def refs(self, source: str) -> Refs:
        blob = self._manifest["blobs"][source]["refs"]
        try:
            data = (self._folder / blob["file"]).read_bytes()
        except FileNotFoundError as error:
            raise damaged(self._label, f"{blob['file']} is missing") from error
        if zlib.crc32(data) != blob["checksum"]:
            raise damaged(self._label, f"{blob['file']} has the wrong checksum")
        return to_refs(data)

    def blob(self, source: str, name: str) -> bytes:
        raise damaged(self._label, f"format 1 has no {name} to carry over")

    def entries(self, source: str) -> Iterator[Entry]:
        if self._packed is not None:
            yield from (to_entry(_unpacked(record)) for record in self._packed.get(source, ()))
            return
        # The first pass notes whose each record is, so that many sources do not cost many passes.
        packed: dict[str, list[memoryview]] = {}
        for segment in self._manifest["segments"]:
            for record in self._records(segment):
                stored = _unpacked(record)
                if stored["source"] == source:
                    yield to_entry(stored)
                if len(self.sources) > 1:
                    packed.setdefault(stored["source"], []).append(record)
        self._packed = packed or None

    def _records(self, segment: Json) -> Iterator[memoryview]:
        name = segment["name"]
        deleted = set(segment["deleted"])
        try:
            with (self._folder / f"{name}.seg").open("rb") as file:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            start, length = struct.unpack_from("!qi", data)
            directory = _PlainUnpickler(io.BytesIO(data[start : start + length])).load()
            parts = (directory[f"{name}.{part}.col"] for part in ("_stored", "stored_end_value"))
            records, ends = (data[part["offset"] : part["offset"] + part["length"]] for part in parts)
        except Exception as error:  # garbage makes a reader raise almost anything
            raise damaged(self._label, f"{name}.seg cannot be read") from error
        if zlib.crc32(records, zlib.crc32(ends)) != segment["stored_checksum"]:
            raise damaged(self._label, f"{name}.seg has the wrong checksum")
        spans = enumerate(pairwise([0, *ends.cast("q")]))
        return (records[start:end] for number, (start, end) in spans if number not in deleted)


def _unpacked(record: memoryview) -> Json:
    stored: Json = _PlainUnpickler(io.BytesIO(zlib.decompress(record))).load()
    return stored
