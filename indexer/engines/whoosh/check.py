"""Holds every stored file against the manifest's sizes and checksums."""

import zlib
from pathlib import Path

from ...model.record import Json
from ..protocol import missing_index
from . import manifest
from .segment import Segment


def find_faults(folder: Path, label: str, *, signed: bool) -> list[str]:
    while True:
        data = manifest.read(folder, label)
        parsed = manifest.parse(data, label, signed=signed) if data is not None else manifest.EMPTY
        if not parsed.generation:
            raise missing_index(label)
        faults = _faults(folder, parsed)
        if manifest.read(folder, label) == data:  # else a writer replaced files while they were read
            return faults


def _faults(folder: Path, parsed: manifest.Manifest) -> list[str]:
    faults, can_rebuild = [], True
    for entry in parsed.segments:
        if fault := _fault(folder / f"{entry['name']}.seg", entry):
            faults.append(fault)
            can_rebuild = can_rebuild and _messages_are_whole(folder, entry)
    for blobs in parsed.blobs.values():
        for name, entry in blobs.items():
            if fault := _fault(folder / entry["file"], entry):
                faults.append(fault)
                can_rebuild = can_rebuild and name != "refs"
    if parsed.toc and (fault := _fault(folder / parsed.toc["file"], parsed.toc)):
        faults.append(fault)
    # One remedy for all: a rebuild is no use for one fault while another keeps it from running.
    sources = ", ".join(info["location"] for info in parsed.sources.values())
    remedy = (
        "The stored messages are whole: run `commitdex rebuild`."
        if can_rebuild
        else f"Restore the folder from a backup, or move it away and index its sources again: {sources}"
    )
    return [f"{fault} {remedy}" for fault in faults]


def _fault(path: Path, entry: Json) -> str | None:
    try:
        data = path.read_bytes()
    except OSError as error:
        return f"{path.name} cannot be read: {error.strerror}."
    if len(data) != entry["size"]:
        return f"{path.name} has {len(data):,} bytes instead of {entry['size']:,}."
    return f"{path.name} has the wrong checksum." if zlib.crc32(data) != entry["checksum"] else None


def _messages_are_whole(folder: Path, entry: Json) -> bool:
    try:
        segment = Segment(folder, entry["name"], entry["count"])
        return bool(len(segment.data) == entry["size"] and segment.stored_checksum() == entry["stored_checksum"])
    except Exception:  # garbage makes a reader raise almost anything
        return False
