"""A file's diff as rows of HTML, with its syntax coloured and its matches marked."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from markupsafe import Markup, escape

from indexer.diff_types import DiffLine, FileDiff, Hunk
from indexer.wording.diffs import has_mixed_endings

from .syntax import Piece, pieces_of

MOST_COLOURED_LINES = 5000


class Row(NamedTuple):
    id: str
    line: DiffLine
    code: Markup
    remark: str  # on how the line ends


def anchor(file: FileDiff) -> str:
    """A path can stand twice, where a file was deleted and a link of its name added."""
    name = f"{file['status'] == 'deleted'} {file['path']}"
    return f"f{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def hunk_rows(file: FileDiff) -> Iterator[tuple[str, list[Row]]]:
    """Each hunk's header, with its rows."""
    start = anchor(file)
    is_coloured = sum(len(hunk["lines"]) for hunk in file["hunks"]) <= MOST_COLOURED_LINES
    remarks = {"none": "no newline at the end", "crlf": "CRLF" if has_mixed_endings(file) else "", "lf": ""}
    for hunk in file["hunks"]:
        rows = []
        for line, pieces in zip(hunk["lines"], _pieces(file["path"] if is_coloured else "", hunk), strict=True):
            place = f"R{line['new']}" if line["new"] else f"L{line['old']}"
            rows.append(Row(f"{start}-{place}", line, _code(pieces, line["highlights"]), remarks[line["ending"]]))
        yield hunk["header"], rows


def _pieces(path: str, hunk: Hunk) -> list[list[Piece]]:
    """The code before and the code after are lexed apart, since together they are no program."""
    lines = hunk["lines"]
    after = [line for line in lines if line["kind"] != "removed"]
    before = [line for line in lines if line["kind"] != "added"] if len(after) < len(lines) else []
    old, new = (pieces_of(path, [line["text"] for line in side]) for side in (before, after))
    by_old = {line["old"]: pieces for line, pieces in zip(before, old, strict=True)}
    by_new = {line["new"]: pieces for line, pieces in zip(after, new, strict=True)}
    return [by_new[line["new"]] if line["new"] else by_old[line["old"]] for line in lines]


def _code(pieces: list[Piece], marks: Sequence[Sequence[int]]) -> Markup:
    if not marks:
        return Markup(_html(pieces))
    letters = [Piece(letter, piece.kind) for piece in pieces for letter in piece.text]
    edges = [0, *(edge for span in marks for edge in span), len(letters)]
    parts = [_html(letters[start:end]) for start, end in pairwise(edges)]
    return Markup("".join(f"<mark>{part}</mark>" if place % 2 else part for place, part in enumerate(parts)))


def _html(pieces: list[Piece]) -> str:
    html = []
    for kind, run in groupby(pieces, lambda piece: piece.kind):
        # A browser would break the line at a carriage return. The other controls are escaped in every template.
        text = str(escape("".join(piece.text for piece in run).replace("\r", r"\r")))
        html.append(f'<span class="{kind}">{text}</span>' if kind and text else text)
    return "".join(html)
