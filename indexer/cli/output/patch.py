"""A diff, laid out as git prints one."""

from collections.abc import Iterator

from indexer.diff_types import Diff, DiffLine, FileDiff
from indexer.wording import diffs

from .terminal import Screen, plain

_COLOURS = {"context": (), "added": ("green",), "removed": ("red",)}
_IN_QUOTES = str.maketrans({'"': r"\"", "\n": r"\n", "\t": r"\t"})


def diff_lines(screen: Screen, diff: Diff) -> Iterator[str]:
    if said := diffs.emptiness(diff):
        yield screen.paint(plain(said), "dim")
    for file in diff["files"]:
        yield from (screen.paint(line, "bold") for line in _header(file))
        if note := _note(file):
            yield screen.paint(note, "dim")
        marks_crlf = diffs.has_mixed_endings(file)
        for hunk in file["hunks"]:
            numbers, end, function = hunk["header"].partition(" @@")
            yield screen.paint(plain(numbers + end), "cyan") + plain(function.rstrip())
            for line in hunk["lines"]:
                yield _line(screen, line) + _ending(screen, line, marks_crlf=marks_crlf)


def _header(file: FileDiff) -> Iterator[str]:
    old, new = _quoted(f"a/{file['old_path']}"), _quoted(f"b/{file['path']}")
    yield f"diff --git {old} {new}"
    if file["status"] == "added":
        yield f"new file mode {file['new_mode']}"
    elif file["status"] == "deleted":
        yield f"deleted file mode {file['old_mode']}"
    elif file["old_mode"] != file["new_mode"]:
        yield from (f"old mode {file['old_mode']}", f"new mode {file['new_mode']}")
    if file["status"] == "renamed":
        yield f"similarity index {file['similarity']}%"
        yield from (f"rename from {_quoted(file['old_path'])}", f"rename to {_quoted(file['path'])}")
    before, after = old if file["old_mode"] else "/dev/null", new if file["new_mode"] else "/dev/null"
    if file["left_out"]:  # with this line, `git apply` refuses the file, and does not make it empty
        yield f"{'Binary files' if file['left_out'] == 'binary' else 'Files'} {before} and {after} differ"
    elif file["hunks"]:
        yield from (f"--- {before}", f"+++ {after}")


def _note(file: FileDiff) -> str:
    """Standing before a hunk, a note also keeps `git apply` from writing escapes in place of the bytes."""
    if diffs.can_be_asked_for(file):
        return f"{diffs.absence(file)} `show --path` gives it."
    if file["left_out"]:
        return diffs.absence(file)
    texts = (line["text"] for hunk in file["hunks"] for line in hunk["lines"])
    if not file["is_utf8"] or any(plain(text) != text for text in texts):
        return "Some of this file's bytes are shown as escapes."
    return ""


def _quoted(path: str) -> str:
    shown = plain(path.translate(_IN_QUOTES))
    return path if shown == path else f'"{shown}"'


def _line(screen: Screen, line: DiffLine) -> str:
    colour, text = _COLOURS[line["kind"]], line["text"]
    pieces, sign, done = [], diffs.SIGNS[line["kind"]], 0
    for start, end in line["highlights"]:
        pieces.append(screen.paint(sign + plain(text[done:start]), *colour))
        pieces.append(screen.paint(plain(text[start:end]), *colour, "reverse"))
        sign, done = "", end
    return "".join(pieces) + screen.paint(sign + plain(text[done:]), *colour)


def _ending(screen: Screen, line: DiffLine, *, marks_crlf: bool) -> str:
    if line["ending"] == "none":
        return f"\n{diffs.NO_NEWLINE}"
    if line["ending"] == "lf":
        return ""
    if not screen.is_terminal:
        return "\r"
    return screen.paint("^M", "dim") if marks_crlf else ""
