"""Turns the text of a patch into hunks of numbered lines."""

import re
from itertools import count

from ...diff_types import DiffLine, Hunk, LineKind

_HEADER = re.compile(r"@@ -([0-9]+)\S* \+([0-9]+)")
_IN_NO_FUNCTION = " }"  # the heading that our patterns give behind the end of one
_KINDS: dict[str, LineKind] = {" ": "context", "+": "added", "-": "removed"}


def hunk_texts(text: str) -> list[str]:
    """`text` is a patch from the line break before its first hunk."""
    return [f"@@{hunk}" for hunk in text.removesuffix("\n").split("\n@@")[1:]]


def to_hunk(text: str) -> Hunk:
    header, *rows = text.split("\n")
    starts = _HEADER.match(header)
    assert starts
    old_numbers, new_numbers = count(int(starts[1])), count(int(starts[2]))
    lines: list[DiffLine] = []
    for row, following in zip(rows, [*rows[1:], ""], strict=True):
        if _says_no_newline(row):
            continue
        kind = _KINDS[row[0]]
        line: DiffLine = {
            "kind": kind,
            "old": None if kind == "added" else next(old_numbers),
            "new": None if kind == "removed" else next(new_numbers),
            "text": row[1:],
            "ending": "lf",
            "highlights": [],
        }
        if _says_no_newline(following):
            line["ending"] = "none"
        elif row.endswith("\r"):
            line["text"], line["ending"] = row[1:-1], "crlf"
        lines.append(line)
    return {"header": header.removesuffix(_IN_NO_FUNCTION), "lines": lines}


def _says_no_newline(row: str) -> bool:
    return row.startswith("\\")


def submodule_patch(old: str, new: str) -> bytes:
    """What git prints for one. Either commit may be empty."""
    header = f"\n@@ -{'1' if old else '0,0'} +{'1' if new else '0,0'} @@"
    rows = [f"{sign}Subproject commit {commit}" for sign, commit in (("-", old), ("+", new)) if commit]
    return "\n".join([header, *rows]).encode()
