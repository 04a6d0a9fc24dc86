"""The shape of a change's diff. As in `types`, each is a plain dict at run time."""

from typing import Annotated, Literal, TypedDict

from .types import Link, Spans

LineKind = Literal["context", "added", "removed"]
FileStatus = Literal["added", "deleted", "modified", "renamed"]
# A file that is generated, large or beyond the answer's length gives its hunks when it is asked for by its path.
LeftOut = Literal["binary", "missing", "huge", "generated", "large", "beyond"]


class DiffLine(TypedDict):
    kind: LineKind
    old: Annotated[int | None, "Its number before the change."]
    new: Annotated[int | None, "Its number after the change."]
    text: Annotated[str, "Without its sign and its ending."]
    ending: Literal["lf", "crlf", "none"]
    highlights: Spans


class Hunk(TypedDict):
    header: Annotated[str, "As git writes it: @@ -1,4 +1,5 @@, and then the function that it is in."]
    lines: list[DiffLine]


class FileDiff(TypedDict):
    path: Annotated[str, "After the change; for a deleted file, before it."]
    old_path: Annotated[str, "Differs for a renamed file."]
    status: FileStatus
    similarity: Annotated[int | None, "For a renamed file, in percent."]
    old_mode: Annotated[str | None, "Git's: 100644, 100755, 120000 for a link, or 160000 for a submodule."]
    new_mode: str | None
    old_size: Annotated[int | None, "In bytes."]
    new_size: int | None
    added: Annotated[int | None, "The lines of all its hunks. Null where they were not read."]
    removed: int | None
    matches: Annotated[int, "How many of its hunks match the query."]
    is_utf8: Annotated[bool, "If false, its other bytes stand as escapes such as \\xe9."]
    left_out: Annotated[LeftOut | None, "Why it has no hunks here. The last three can be asked for by path."]
    hunks: list[Hunk]


class Diff(TypedDict):
    change: Link
    parent: Annotated[str | None, "What it is compared with: for a merge, its first parent."]
    is_narrowed: Annotated[bool, "Whether it has only the files or the hunks that match the query."]
    files: list[FileDiff]
    problem: Annotated[str | None, "Why there is no diff."]
