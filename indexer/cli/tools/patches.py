"""A diff for an assistant: each file's hunks as the text that git prints, on pages that fit an answer."""

from collections.abc import Iterator

from indexer import QueryError
from indexer.diff_types import Diff, FileDiff
from indexer.wording import diffs

from ..output.terminal import to_json
from .brevity import LONGEST_ANSWER

_PAGE_CHARACTERS = LONGEST_ANSWER - 2000  # the rest is for what each page says of the change
_PIECE_CHARACTERS = 4000
_LINE_CHARACTERS = 1000

_Piece = dict[str, object]


def page_of(diff: Diff, page: int) -> str:
    pages = _pages([piece for file in diff["files"] for piece in _pieces(file)])
    if page > len(pages):
        raise QueryError(f"The last page of this diff is {len(pages)}.")
    answer = {
        "answer": diffs.emptiness(diff),
        "hash": diff["change"]["hash"],
        "title": diff["change"]["title"][:200],
        "only_what_matches": diff["is_narrowed"],
        "files": pages[page - 1],
        "more": page < len(pages),
    }
    return to_json({key: value for key, value in answer.items() if value})


def _pages(pieces: list[_Piece]) -> list[list[_Piece]]:
    pages: list[list[_Piece]] = [[]]
    room = _PAGE_CHARACTERS
    for piece in pieces:
        size = len(to_json(piece)) + len(", ")
        if size > room and pages[-1]:
            pages.append([])
            room = _PAGE_CHARACTERS
        pages[-1].append(piece)
        room -= size
    return pages


def _pieces(file: FileDiff) -> Iterator[_Piece]:
    """A long patch comes as several pieces with the same path."""
    about = {
        "path": file["path"],
        "is": ", ".join(diffs.facts(file)),
        "added": file["added"],
        "removed": file["removed"],
        "left_out": file["left_out"],
    }
    piece: _Piece = {key: value for key, value in about.items() if value}
    patch = ""
    for row in _rows(file):
        if len(patch) + len(row) > _PIECE_CHARACTERS:
            yield piece | {"patch": patch}
            piece, patch = {"path": file["path"], "continued": True}, ""
        patch += f"{row}\n"
    yield piece | {"patch": patch} if patch else piece


def _rows(file: FileDiff) -> Iterator[str]:
    marks_crlf = diffs.has_mixed_endings(file)
    for hunk in file["hunks"]:
        yield hunk["header"]
        for line in hunk["lines"]:
            text = line["text"]
            if len(text) > _LINE_CHARACTERS:
                text = f"{text[:_LINE_CHARACTERS]}… ({len(text) - _LINE_CHARACTERS} more characters)"
            yield diffs.SIGNS[line["kind"]] + text + ("\r" if marks_crlf and line["ending"] == "crlf" else "")
            if line["ending"] == "none":
                yield diffs.NO_NEWLINE
