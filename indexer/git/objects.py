"""Reads which files commits changed, and the files themselves."""

import glob
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import limits
from . import process as git

_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--no-renames", "--raw", "-z", "--no-abbrev")
_ABSENT = ("000000", "160000")  # the modes of no file, and of a submodule


class ChangedFile(NamedTuple):
    path: str
    old: str  # a blob; empty for none
    new: str


def changed_files(
    folder: Path, parents: Mapping[str, str], patterns: Sequence[str] = ()
) -> Iterator[tuple[str, list[ChangedFile]]]:
    """`parents` has each commit's first parent, which may be left empty unless it is a merge."""
    pairs = "".join(f"{commit} {parent}".rstrip() + "\n" for commit, parent in parents.items())
    fields = iter(git.run(folder, *_DIFF, "--", *patterns, stdin=pairs).decode(errors="replace").split("\0"))
    commit, files = "", list[ChangedFile]()
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split()
            path = next(fields) + (f" {old} {new}" if _ABSENT[1] in (old_mode, new_mode) else "")
            files.append(ChangedFile(path, "" if old_mode in _ABSENT else old, "" if new_mode in _ABSENT else new))
        else:
            yield from [(commit, files)] if files else []
            commit, files = field, []


def present(folder: Path, blobs: Iterable[str]) -> set[str]:
    """Asked so, a partial clone does not try to fetch what it lacks."""
    listed = "".join(f"{blob}\n" for blob in blobs)
    asked = ("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    return set(git.run(folder, *asked, stdin=listed).decode().split()) if listed else set()


def read_files(folder: Path, names: Sequence[str], largest: int = limits.COMPARED_FILE_BYTES) -> Iterator[bytes | None]:
    """Each is a blob or COMMIT:PATH. None stands for one that is not there, is too large, or is no file."""
    listed = "".join(f"{name}\n" for name in names)
    chunks, pending = git.stream(folder, "cat-file", "--batch", "--buffer", stdin=listed), bytearray()
    for _ in names:
        while (end := pending.find(b"\n")) < 0:
            pending += next(chunks)
        *_, kind, size = bytes(pending[:end]).split(b" ")
        del pending[: end + 1]
        left = int(size) + 1 if size.isdigit() else 0
        is_wanted = kind == b"blob" and 0 < left <= largest + 1
        while len(pending) < left:
            if not is_wanted:
                left, pending = left - len(pending), bytearray()
            pending += next(chunks)
        yield bytes(memoryview(pending)[: left - 1]) if is_wanted else None
        del pending[:left]


def paths_in(folder: Path, commit: str, *within: str) -> list[str]:
    listing = git.run(folder, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--", *within)
    return listing.decode(errors="replace").split("\0")[:-1]


def files_in(folder: Path, commit: str) -> dict[str, str]:
    """The blob of each plain file, by its path."""
    listing = git.run(folder, "ls-tree", "-r", "-z", "--full-tree", commit).decode(errors="replace")
    facts = (line.partition("\t") for line in listing.split("\0") if line.startswith("100"))
    return {path: blob.rpartition(" ")[2] for blob, _, path in facts}


def files_with(folder: Path, commit: str, texts: Collection[str], names: Collection[str]) -> dict[str, set[str]]:
    """By text, the files that have it. With `names`, only files of those names are read."""
    patterns = [f":(top,glob)**/{glob.escape(name)}" for name in sorted(names)] or [":/"]
    asked = ("grep", "-z", "-I", "-F", "--full-name", "--no-color", "--no-textconv", "--no-line-number", "--no-column")
    listed = "".join(f"{text}\n" for text in texts)
    found: dict[str, set[str]] = {}
    for line in git.lines(folder, *asked, "-f", "-", commit, "--", *patterns, stdin=listed, fine=(0, 1)):
        path, _, code = line.removeprefix(f"{commit}:").partition("\0")
        for text in texts:
            if text in code:
                found.setdefault(text, set()).add(path)
    return found
