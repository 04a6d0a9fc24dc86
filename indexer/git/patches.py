"""How git is asked for patches, and how their headers are read."""

import codecs
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from .. import limits
from . import process as git

# No changed line can start so, since each has a + or a - in front. A commit's own header has its hash behind it.
PATCH_MARK = b"\ndiff --git "
PATCHES = (
    *("-c", "core.quotePath=false", "-c", f"core.bigFileThreshold={4 * limits.DIFF_FILE_BYTES}"),
    # Or git would map every pack whole, and its memory would grow with the repository.
    *("-c", "core.packedGitLimit=256m", "-c", "core.packedGitWindowSize=32m", "diff-tree", "--stdin"),
    *("--always", "--root", "-r", "--patch", "--unified=0", "--find-renames", "--diff-algorithm=myers", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules", f"-O{os.devnull}", "--format=%ndiff --git %H"),
)


def lines_touched(
    folder: Path, commits: Sequence[str], paths: Collection[str], context: int
) -> dict[tuple[str, str], set[str]]:
    """By commit and path, the lines that it removed and those around its hunks, without their indents."""
    asked = (*PATCHES, f"--unified={context}", "--no-renames", "--", *(f":(literal){path}" for path in sorted(paths)))
    output = git.stream(folder, *asked, stdin="".join(f"{commit}\n" for commit in commits))
    found, commit = {}, ""
    for part in git.split(output, PATCH_MARK, limits.DIFF_FILE_BYTES):
        header, _, hunks = part.partition(b"\n@@")
        if not part.startswith((b"a/", b'"a/')):
            commit = part.decode().strip()
        elif path := path_of(header):
            lines = hunks.decode(errors="replace").split("\n")[1:]
            found[commit, path] = {line[1:].strip() for line in lines if line[:1] in ("-", " ")}
    return found


def path_of(header: bytes) -> str | None:
    """A file's new name; its old one if it was deleted."""
    before, found, after = header.rpartition(b"\n+++ ")
    name = (before.rpartition(b"\n--- ")[2] if after == b"/dev/null" else after).removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name[2:].decode(errors="replace") if found else None
