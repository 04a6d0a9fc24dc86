"""Describes each file of a commit, and reads the hunks of those that have any to show."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ... import deadline, limits
from ...conventions.paths import ATTRIBUTES, kind_by_name
from ...diff_types import FileDiff, FileStatus, LeftOut
from ...errors import QueryError
from ...git.attributes import Attributes
from ...git.diffs import CommitDiff, FilePair, Side
from ...git.patches import hunks_of
from ...search.in_diffs import Finder
from .hunks import hunk_texts, submodule_patch, to_hunk


class FileReader:
    def __init__(self, folder: Path, commit: str, parent: str | None) -> None:
        self._folder, self._commit = folder, commit
        self._diff = CommitDiff(folder, commit, parent)

    def read(self, paths: Sequence[str], finder: Finder | None, *, without_generated: bool) -> list[FileDiff]:
        """With `paths`, it gives only those files, and the files in those folders."""
        files = {pair: self._described(pair) for pair in self._diff.files}
        if paths:
            files = {pair: file for pair, file in files.items() if _is_among(file, paths)}
            if not files:
                raise QueryError(f"This change has no file {paths[0][:200]}. Give a path from the repository's top.")
        if without_generated:
            self._leave_out_generated([file for file in files.values() if file["left_out"] == "beyond"])
        self._read_hunks(files, finder)
        return list(files.values())

    def _read_hunks(self, files: dict[FilePair, FileDiff], finder: Finder | None) -> None:
        """Where not all can be read, those that the query names, and then those that people write, come first."""
        unread = [pair for pair, file in files.items() if file["left_out"] == "beyond"]
        named = {pair for pair in unread if finder and finder.names(files[pair]["path"])}
        unread.sort(key=lambda pair: (pair not in named, kind_by_name(files[pair]["path"]) is not None))
        lines = 0
        for pair, patch in self._diff.patches(unread):
            deadline.check()
            _fill(files[pair], patch)
            lines += length_of(files[pair])
            if lines >= limits.SHOWN_DIFF_LINES:
                break

    def _described(self, pair: FilePair) -> FileDiff:
        file: FileDiff = {
            "path": _path(pair.sides[-1]),
            "old_path": _path(pair.sides[0]),
            "status": _status(pair),
            "similarity": pair.similarity,
            "old_mode": pair.old.mode if pair.old else None,
            "new_mode": pair.new.mode if pair.new else None,
            "old_size": self._diff.sizes.get(pair.objects[0]),
            "new_size": self._diff.sizes.get(pair.objects[1]),
            "added": None,
            "removed": None,
            "matches": 0,
            "is_utf8": True,
            "left_out": None,
            "hunks": [],
        }
        if pair.objects[0] == pair.objects[1]:
            file["added"] = file["removed"] = 0
        elif pair.sides[0].is_submodule:
            _fill(file, submodule_patch(*pair.objects))
        else:
            file["left_out"] = self._why_unread(pair)
        return file

    def _why_unread(self, pair: FilePair) -> LeftOut:
        if any(side.object not in self._diff.sizes for side in pair.sides):
            return "missing"
        if any(self._diff.sizes[side.object] > limits.SHOWN_FILE_BYTES for side in pair.sides):
            return "huge"
        return "beyond"  # until it is read

    def _leave_out_generated(self, files: list[FileDiff]) -> None:
        """The commit's .gitattributes win over a file's name."""
        if not files:
            return
        is_generated = {file["path"]: kind_by_name(file["path"]) is not None for file in files}
        with tempfile.TemporaryDirectory(prefix="commitdex-") as scratch:
            attributes = Attributes(self._folder, self._commit, Path(scratch))
            for path, _, value in attributes.of(is_generated, ATTRIBUTES):
                is_generated[path] = value not in ("unset", "false")
        for file in files:
            if is_generated[file["path"]]:
                file["left_out"] = "generated"


def length_of(file: FileDiff) -> int:
    return sum(len(hunk["lines"]) for hunk in file["hunks"])


def _fill(file: FileDiff, patch: bytes) -> None:
    if len(patch) > limits.DIFF_FILE_BYTES:
        file["left_out"] = "huge"
        return
    has_hunks = b"\n@@" in patch
    if not has_hunks and b"\nBinary files " in patch:
        file["left_out"] = "binary"
        return
    data = hunks_of(patch) if has_hunks else b""
    text = data.decode(errors="backslashreplace")
    file["left_out"] = None
    file["is_utf8"] = text.encode() == data
    file["added"], file["removed"] = text.count("\n+"), text.count("\n-")
    file["hunks"] = [to_hunk(each) for each in hunk_texts(text)]


def _path(side: Side) -> str:
    return side.path.decode(errors="backslashreplace")


def _status(pair: FilePair) -> FileStatus:
    if pair.old and pair.new:
        return "renamed" if pair.similarity else "modified"
    return "added" if pair.new else "deleted"


def _is_among(file: FileDiff, paths: Sequence[str]) -> bool:
    starts = tuple(f"{path.rstrip('/')}/" for path in paths)
    return f"{file['path']}/".startswith(starts) or f"{file['old_path']}/".startswith(starts)
