"""What the terminal and the pages say of a file in a diff."""

from ..diff_types import Diff, FileDiff
from .phrases import counted

SIGNS = {"context": " ", "added": "+", "removed": "-"}
NO_NEWLINE = "\\ No newline at end of file"
_MODES = {"100755": "executable", "120000": "symbolic link", "160000": "submodule"}
_LEFT_OUT = {
    "missing": "The repository lacks this file's contents.",
    "huge": "This file's diff is too large to show.",
    "generated": "This file is generated or vendored.",
    "large": "This file's diff is long.",
    "beyond": "The diff is long, so this file's part is left out.",
}


def can_be_asked_for(file: FileDiff) -> bool:
    return file["left_out"] in ("generated", "large", "beyond")


def facts(file: FileDiff) -> list[str]:
    """What became of the file, besides its lines."""
    said = []
    if file["status"] == "renamed":
        said.append(_renaming(file["old_path"], file["path"]))
    elif file["status"] != "modified":
        said.append(file["status"])
    old, new = file["old_mode"], file["new_mode"]
    if old and new and old != new:
        said.append("made executable" if new == "100755" else "no longer executable")
    elif (kind := _MODES.get(new or old or "")) and (kind != "executable" or not old):
        said.append(kind)
    return said


def _renaming(old_path: str, new_path: str) -> str:
    """Where a whole folder has moved, the rest of the path is not repeated."""
    old, new = old_path.split("/"), new_path.split("/")
    shared = 0
    while shared < min(len(old), len(new)) - 1 and old[-1 - shared] == new[-1 - shared]:
        shared += 1
    if shared < 2:
        return f"renamed from {old_path}"
    return f"moved from {'/'.join(old[:-shared])}/ to {'/'.join(new[:-shared])}/"


def absence(file: FileDiff) -> str:
    """Says why it has no hunks. It is empty if it has some."""
    if file["left_out"] == "binary":
        sizes = [counted(size, "byte") for size in (file["old_size"], file["new_size"]) if size is not None]
        return f"Binary file: {', now '.join(sizes)}."
    if file["left_out"]:
        return _LEFT_OUT[file["left_out"]]
    if file["hunks"]:
        return ""
    return "The file is empty." if file["status"] in ("added", "deleted") else "Its contents are the same."


def has_mixed_endings(file: FileDiff) -> bool:
    """Only then does a line's CRLF need a mark, since it may be all that changed."""
    return {"lf", "crlf"} <= {line["ending"] for hunk in file["hunks"] for line in hunk["lines"]}


def emptiness(diff: Diff) -> str:
    """Says why it has no files. It is empty if it has some."""
    return diff["problem"] or ("" if diff["files"] else "This change leaves every file as it was.")
