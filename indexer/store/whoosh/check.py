"""Holds every stored file against the manifest's sizes and checksums."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from ...errors import IndexUnavailableError
from ...model.record import Json
from ..protocol import Originals, is_derived, missing_index, rebuild_remedy
from . import manifest


def find_faults(folder: Path, label: str, originals: Callable[[], Originals], *, signed: bool) -> list[str]:
    while True:
        data = manifest.read(folder, label)
        parsed = manifest.parse(data, label, signed=signed) if data is not None else manifest.EMPTY
        if not parsed.generation:
            raise missing_index(label)
        faults = {entry["file"]: fault for entry in parsed.files() if (fault := _fault(folder / entry["file"], entry))}
        remedy = _remedy(parsed, faults, originals) if faults else ""
        if manifest.read(folder, label) == data:  # else a writer replaced files while they were read
            return [f"{fault} {remedy}" for fault in faults.values()]


def _remedy(parsed: manifest.Manifest, faults: dict[str, str], originals: Callable[[], Originals]) -> str:
    """One for all: a rebuild is no use for one fault while another keeps it from running."""
    try:
        stored = originals()
        for source in stored.sources:
            deque(stored.entries(source), 0)
    except IndexUnavailableError:
        sources = ", ".join(info["location"] for info in parsed.sources.values())
        return f"Restore the folder from a backup, or move it away and index its sources again: {sources}"
    lost = (
        name
        for name, blobs in parsed.blobs.items()
        for blob in blobs
        if not is_derived(blob) and blobs[blob]["file"] in faults
    )
    return rebuild_remedy([name for name in dict.fromkeys(lost) if stored.sources[name].is_repository])


def _fault(path: Path, entry: Json) -> str | None:
    try:
        size = path.stat().st_size
        checksum = manifest.checksum(path)
    except OSError as error:
        return f"{path.name} cannot be read: {error.strerror}."
    if size != entry["size"]:
        return f"{path.name} has {size:,} bytes instead of {entry['size']:,}."
    return f"{path.name} has the wrong checksum." if checksum != entry["checksum"] else None
