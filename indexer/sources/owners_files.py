"""Reads the OWNERS files of one commit."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ..git.objects import files_in, present, read_files
from ..history.owners import read_owners
from ..model.record import Json
from ..model.refs import Refs
from ..types import Warn


class OwnersFiles:
    def __init__(self, folder: Path, head: str) -> None:
        files = files_in(folder, head).items()
        self._folder = folder
        self._blobs = {path.rpartition("/")[0]: blob for path, blob in files if f"/{path}".endswith("/OWNERS")}
        self._missing = set(self._blobs.values()) - present(folder, self._blobs.values())  # as from a partial clone

    def read(self, earlier: Refs | None, warn: Warn) -> tuple[str, Mapping[str, Json]]:
        """A name for this state of the files, and what they say by folder."""
        if self._missing:
            warn(f"{len(self._missing)} OWNERS files are not in this partial clone, so they give no SIGs.")
        blobs = {folder: blob for folder, blob in self._blobs.items() if blob not in self._missing}
        version = hashlib.sha256(repr(blobs).encode()).hexdigest()
        if earlier and earlier.owners_version == version:
            return version, earlier.owners
        contents = zip(blobs, read_files(self._folder, list(blobs.values())), strict=True)
        return version, {folder: found for folder, data in contents if (found := read_owners(data or b""))}
