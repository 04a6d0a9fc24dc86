"""Finds the keywords, strings and comments of some lines of code."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

LONGEST_LINE = 500  # some lexers take quadratic time, and nobody reads a longer line by its colours
# The first that fits counts.
_CLASSES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Name.Function, "defined"),
    (Token.Name.Class, "defined"),
    (Token.Name.Decorator, "defined"),
    (Token.Name.Tag, "defined"),
    (Token.Generic.Heading, "defined"),
)
_COMMENT_GOES_ON = re.compile(r"[ \t]+\*(?:\s|/)")
_QUOTES = '"""'


class Piece(NamedTuple):
    text: str
    kind: str  # a CSS class, or empty


def pieces_of(path: str, lines: list[str]) -> list[list[Piece]]:
    """For each line, pieces that add up to it. They have no kinds where the language is unknown."""
    plain = [[Piece(line, "")] for line in lines]
    lexer = _lexer(_telling_name(path))
    if not (lexer and lines) or max(map(len, lines)) > LONGEST_LINE:
        return plain
    opening = _opening(lexer.name, lines)
    rows: list[list[Piece]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join([*opening, *lines, ""])):
        first, *others = text.split("\n")
        rows[-1].append(Piece(first, _kind(token)))
        rows += ([Piece(other, _kind(token))] for other in others)
    rows = rows[len(opening) : -1]
    is_faithful = ["".join(piece.text for piece in row) for row in rows] == lines
    return rows if is_faithful else plain


def _opening(language: str, lines: list[str]) -> list[str]:
    """A hunk may start within a comment or a docstring. The lexer then needs the line that opened it."""
    if language == "Python":
        return [_QUOTES] if _starts_in_a_string(lines) else []
    before, end, _ = "\n".join(lines).partition("*/")
    is_in_a_comment = end and "/*" not in before and (_COMMENT_GOES_ON.match(lines[0]) or before[-1:].isspace())
    return ["/*"] if is_in_a_comment else []


def _starts_in_a_string(lines: list[str]) -> bool:
    """Quotes close a string if they end their line, and follow nothing that expects a value."""
    before, quotes, after = "\n".join(lines).partition(_QUOTES)
    ends_its_line = after.partition("\n")[0].strip() in ("", ")", ",", "),")
    opens = re.search(r"[:(=,\[]\s*[rbf]{0,2}\Z", before)
    return bool(quotes and before.strip() and ends_its_line and not opens)


def _telling_name(path: str) -> str:
    """Looking a name up is slow, so the files of one ending share one."""
    name = path.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return f"file.{ending}" if stem and stem not in ("CMakeLists", "Makefile") else name


@lru_cache(maxsize=256)
def _lexer(name: str) -> Any:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


@lru_cache(maxsize=1024)
def _kind(token: Any) -> str:
    return next((kind for family, kind in _CLASSES if token in family), "")
