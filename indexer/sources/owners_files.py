"""Reads the OWNERS files of one commit."""

import hashlib
from pathlib import Path

from ..history.owners import read_owners
from ..model.record import Json
from ..model.refs import Refs
from . import git
from .protocol import Warn


class OwnersFiles:
    def __init__(self, folder: Path, head: str, *, is_partial: bool) -> None:
        self._folder, self._blobs = folder, dict[str, str]()
        for line in git.run(folder, "ls-tree", "-r", "-z", "--full-tree", head).split(b"\0"):
            if line.endswith((b"/OWNERS", b"\tOWNERS")) and line.startswith(b"100"):
                facts, _, path = line.decode(errors="replace").partition("\t")
                self._blobs[path.rpartition("/")[0]] = facts.split()[2]
        self.missing: set[str] = set()  # the blobs that a partial clone lacks
        if self._blobs and is_partial:
            objects = git.run(folder, "rev-list", "--objects", "--missing=print", "--no-walk", head, "--")
            absent = (line[1:].decode() for line in objects.split(b"\n") if line.startswith(b"?"))
            self.missing = set(self._blobs.values()).intersection(absent)

    def read(self, earlier: Refs | None, warn: Warn) -> tuple[str, dict[str, Json]]:
        """A name for this state of the files, and what they say by folder."""
        if self.missing:
            warn(f"{len(self.missing)} OWNERS files are not in this partial clone, so they give no SIGs.")
        blobs = {folder: blob for folder, blob in self._blobs.items() if blob not in self.missing}
        version = hashlib.sha256(repr(blobs).encode()).hexdigest()
        if earlier and earlier.owners_version == version:
            return version, earlier.owners
        output = git.run(self._folder, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs.values()))
        owners, position = {}, 0
        for folder in blobs:
            end = output.index(b"\n", position)
            size, position = output[position:end].split()[-1], end + 1
            if size.isdigit():  # else "missing"
                if found := read_owners(output[position : position + int(size)]):
                    owners[folder] = found
                position += int(size) + 1
        return version, owners
