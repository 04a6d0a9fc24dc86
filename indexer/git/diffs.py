"""Reads what one commit changed, for a person to read: with renames, modes and context."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .. import limits
from . import process as git
from .objects import present
from .patches import heading_options

_SUBMODULE_MODE = "160000"
_FILES_A_RUN = 200  # their paths must fit a command line
_LISTING = ("diff-tree", "-r", "--root", "--no-commit-id", "--raw", "-z", "--no-abbrev")
_PATCHES = ("diff-tree", "-r", "--root", "--no-commit-id", "--patch", "--full-index", "--no-ext-diff", "--no-textconv")
_BLOBS = re.compile(rb"\nindex ([0-9a-f]+)\.\.([0-9a-f]+)")


class Side(NamedTuple):
    """A file before the change, or after it."""

    path: bytes
    mode: str
    object: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE_MODE


class FilePair(NamedTuple):
    old: Side | None
    new: Side | None
    similarity: int | None = None  # only a rename has one

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.old, self.new) if side]

    @property
    def objects(self) -> tuple[str, str]:
        return self.old.object if self.old else "", self.new.object if self.new else ""


class CommitDiff:
    def __init__(self, folder: Path, commit: str, parent: str | None) -> None:
        self._folder = folder
        self._commits = [parent, commit] if parent else [commit]
        self.files = self._listed("--no-renames")
        blobs = {side.object for pair in self.files for side in pair.sides if not side.is_submodule}
        self.sizes = _sizes(folder, sorted(present(folder, blobs)))  # a missing blob has none
        if any(not pair.old for pair in self.files) and any(not pair.new for pair in self.files):
            # Without the contents, git can still pair the files that were moved unchanged.
            self.files = self._listed("--find-renames" if blobs <= self.sizes.keys() else "--find-renames=100%")

    def patches(self, pairs: Sequence[FilePair]) -> Iterator[tuple[FilePair, bytes]]:
        """Each patch starts within its header. One over the limit for a file is cut short behind that limit."""
        with tempfile.TemporaryDirectory(prefix="commitdex-") as scratch:
            options = heading_options(Path(scratch))
            for start in range(0, len(pairs), _FILES_A_RUN):
                batch = pairs[start : start + _FILES_A_RUN]
                renamed = [pair for pair in batch if pair.similarity]
                others = [pair for pair in batch if not pair.similarity]
                found = self._read(options, others, "--no-renames") | self._read(options, renamed, "--find-renames")
                for pair in batch:
                    if pair.objects not in found:  # among fewer files, git gave it another partner
                        found |= self._read(options, [pair], "--find-renames")
                    yield pair, found[pair.objects]

    def _read(self, options: Sequence[str], pairs: Sequence[FilePair], renames: str) -> dict[tuple[str, str], bytes]:
        """The patches go by their blobs, since a header can spell a path in many ways."""
        if not pairs:
            return {}
        paths = sorted({f":(top,literal){os.fsdecode(side.path)}" for pair in pairs for side in pair.sides})
        output = git.stream(self._folder, *options, *_PATCHES, renames, *self._commits, "--", *paths)
        found = {}
        for patch in git.split(chain([b"\n"], output), b"\ndiff --git ", limits.DIFF_FILE_BYTES):
            if blobs := _BLOBS.search(patch):
                old, new = (blob.decode() if blob.strip(b"0") else "" for blob in blobs.groups())
                found[old, new] = patch
        return found

    def _listed(self, renames: str) -> list[FilePair]:
        fields = git.run(self._folder, *_LISTING, renames, *self._commits, "--").split(b"\0")[:-1]
        return list(_pairs(iter(fields)))


def _pairs(fields: Iterator[bytes]) -> Iterator[FilePair]:
    for facts in fields:
        old_mode, new_mode, old_object, new_object, status = facts[1:].decode().split()
        old = Side(next(fields), old_mode, old_object)
        new = Side(next(fields) if status.startswith("R") else old.path, new_mode, new_object)
        # As in git's patches, a file that becomes a link or a submodule is deleted and added.
        if status in ("D", "T"):
            yield FilePair(old, None)
        if status in ("A", "T"):
            yield FilePair(None, new)
        if status == "M":
            yield FilePair(old, new)
        if status.startswith("R"):
            yield FilePair(old, new, int(status[1:]))


def _sizes(folder: Path, blobs: Sequence[str]) -> dict[str, int]:
    sizes = git.lines(folder, "cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=git.one_a_line(blobs))
    return {blob: int(size) for blob, size in zip(blobs, sizes, strict=True) if size.isdigit()}
