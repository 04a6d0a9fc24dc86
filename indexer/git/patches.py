"""The patches of commits, one file at a time."""

import codecs
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .. import limits
from ..conventions.functions import LANGUAGES
from . import process as git

END_OF_COMMIT = b""

# No changed line can start so, since each has a + or a - in front. A commit's own header has its hash behind it.
_MARK = b"\ndiff --git "
_FILE_STARTS = (b"a/", b'"a/')
# glibc would hand each file's buffers back to the kernel and fault them in again, which is an eighth of git's time.
_KEEPING_BUFFERS = {"MALLOC_TRIM_THRESHOLD_": str(32 * limits.MIB), "MALLOC_MMAP_THRESHOLD_": str(8 * limits.MIB)}
_PATCHES = (
    *("-c", f"core.bigFileThreshold={4 * limits.DIFF_FILE_BYTES}"),
    # Or git would map every pack whole, and its memory would grow with the repository.
    *("-c", "core.packedGitLimit=256m", "-c", "core.packedGitWindowSize=32m"),
    *("diff-tree", "--stdin", "--always", "--root", "-r", "--patch", "--format=%ndiff --git %H"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)


def heading_options(scratch: Path) -> list[str]:
    """Makes git head each hunk with its function, by a file of rules that is written in `scratch`."""
    rules = scratch / "drivers"
    options = ["-c", f"core.attributesFile={rules}"]
    with rules.open("w") as file:
        for language, (endings, patterns) in LANGUAGES.items():
            file.writelines(f"*.{ending} diff={language}\n" for ending in endings.split())
            options += ["-c", f"diff.{language}.xfuncname=" + "\n".join(patterns)]
    return options


class PatchReader:
    """Gives patches with no context, and with the name of the surrounding function in each hunk's heading."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder = folder
        self._options = heading_options(scratch)

    def read(self, commits: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yields each commit with the patch of each of its files, and then with END_OF_COMMIT."""
        asked = (*self._options, *_PATCHES, "--unified=0", "--find-renames")
        output = git.stream(self._folder, *asked, stdin=git.one_a_line(commits), env=git.OFFLINE | _KEEPING_BUFFERS)
        current = -1
        for part in git.split(output, _MARK, limits.DIFF_FILE_BYTES):
            if part.startswith(_FILE_STARTS):
                yield commits[current], part
                continue
            if current >= 0:
                yield commits[current], END_OF_COMMIT
            current += 1
        yield commits[current], END_OF_COMMIT


def patches_of_paths(
    folder: Path, commits: Sequence[str], paths: Collection[str], *, context: int, most_bytes: int
) -> Iterator[tuple[str, bytes]]:
    """Yields each commit with the patch of each of these files. One longer than `most_bytes` may be cut short."""
    pathspecs = [f":(literal){path}" for path in sorted(paths)]
    asked = (*_PATCHES, f"--unified={context}", "--no-renames", "--", *pathspecs)
    commit = ""
    for part in git.split(git.stream(folder, *asked, stdin=git.one_a_line(commits)), _MARK, most_bytes):
        if part.startswith(_FILE_STARTS):
            yield commit, part
        else:
            commit = part.split()[0].decode()


def lines_touched(
    folder: Path, commits: Sequence[str], paths: Collection[str], context: int
) -> dict[tuple[str, str], set[str]]:
    """By commit and path, the lines that it removed and those around its hunks, without their indents."""
    found = {}
    for commit, patch in patches_of_paths(folder, commits, paths, context=context, most_bytes=limits.DIFF_FILE_BYTES):
        if path := path_of(patch):
            lines = hunks_of(patch).decode(errors="replace").split("\n")
            found[commit, path] = {line[1:].strip() for line in lines if line[:1] in ("-", " ")}
    return found


def hunks_of(patch: bytes) -> bytes:
    """The patch without its header. Each hunk, even the first, follows a line break."""
    return patch[patch.find(b"\n@@") :]


def path_of(patch: bytes) -> str | None:
    """A file's new name, or its old one if it was deleted. It is None if the file is binary, or was only renamed."""
    header = patch[: patch.find(b"\n@@")]
    before, found, name = header.rpartition(b"\n+++ ")
    if not found:
        return None
    if name == b"/dev/null":
        name = before.rpartition(b"\n--- ")[2]
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name[2:].decode(errors="replace")
