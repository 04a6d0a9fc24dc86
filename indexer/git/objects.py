"""Reads which files commits changed, and the files themselves."""

import glob
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import limits
from . import process as git

_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--no-renames", "--raw", "-z", "--no-abbrev")
_SUBMODULE_MODE = "160000"
_MODES_WITHOUT_A_BLOB = ("000000", _SUBMODULE_MODE)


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
    commit = ""
    files: list[ChangedFile] = []
    for field in fields:
        if field.startswith(":"):
            files.append(_changed_file(field, next(fields)))
            continue
        if files:
            yield commit, files
        commit, files = field, []


def _changed_file(facts: str, path: str) -> ChangedFile:
    old_mode, new_mode, old, new, _ = facts[1:].split()
    if _SUBMODULE_MODE in (old_mode, new_mode):  # it has no blobs, so its path must tell one change from another
        path += f" {old} {new}"
    return ChangedFile(
        path, "" if old_mode in _MODES_WITHOUT_A_BLOB else old, "" if new_mode in _MODES_WITHOUT_A_BLOB else new
    )


def differing_files(folder: Path, one: str, other: str, *names: str) -> list[str]:
    """Gives the files of these names in which two commits differ. In a name, `*` stands for any text."""
    patterns = (f":(top,glob)**/{name}" for name in names)
    listed = git.run(folder, "diff-tree", "-r", "-z", "--name-only", one, other, "--", *patterns)
    return listed.decode(errors="replace").split("\0")[:-1]


def _at_any_depth(name: str) -> str:
    return f":(top,glob)**/{glob.escape(name)}"


def kinds_of(folder: Path, objects: Iterable[str]) -> list[str]:
    """For each object its type, such as "commit", or git's words for a missing one."""
    return git.lines(folder, "cat-file", "--batch-check=%(objecttype)", stdin=git.one_a_line(objects))


def present(folder: Path, blobs: Iterable[str]) -> set[str]:
    """Asked so, a partial clone does not try to fetch what it lacks."""
    listed = git.one_a_line(blobs)
    asked = ("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    return set(git.run(folder, *asked, stdin=listed).decode().split()) if listed else set()


def read_files(folder: Path, names: Sequence[str], largest: int = limits.COMPARED_FILE_BYTES) -> Iterator[bytes | None]:
    """Each is a blob or COMMIT:PATH. None stands for one that is not there, is too large, or is no file."""
    listed = git.one_a_line(names)
    chunks = git.stream(folder, "cat-file", "--batch", "--buffer", stdin=listed)
    pending = bytearray()
    for _ in names:
        while b"\n" not in pending:
            pending += next(chunks)
        end = pending.index(b"\n")
        *_, kind, size = bytes(pending[:end]).split(b" ")
        del pending[: end + 1]
        left = int(size) + 1 if size.isdigit() else 0
        is_wanted = kind == b"blob" and 0 < left <= largest + 1
        while len(pending) < left:
            if not is_wanted:
                left -= len(pending)
                pending = bytearray()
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
    patterns = [_at_any_depth(name) for name in sorted(names)] or [":/"]
    asked = ("grep", "-z", "-I", "-F", "--full-name", "--no-textconv")
    listed = git.one_a_line(texts)
    found: dict[str, set[str]] = {}
    for line in git.lines(folder, *asked, "-f", "-", commit, "--", *patterns, stdin=listed, fine=(0, 1)):
        path, _, code = line.removeprefix(f"{commit}:").partition("\0")
        for text in texts:
            if text in code:
                found.setdefault(text, set()).add(path)
    return found
