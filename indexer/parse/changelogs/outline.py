"""Finds the entries of one release, and the headings that they stand under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...conventions.patterns import lazy_pattern

_BULLET = lazy_pattern(r" *(?:(?:[-*+o\u2022]|[0-9]{1,2}\.) +(?=\S)|(?=#[0-9]+:)|\.\. change::)")
_MARKED_HEADING = lazy_pattern(r"(#{1,6}) +(.*?)[ #]*")
_RULE = lazy_pattern(r" *(?:[-=~^*+_] ?){3,}")
# A line that only says what follows: "Bug fixes:", "**Added**", "[BUG FIXES]".
_LABEL = lazy_pattern(r"([A-Za-z][\w ,/&'()-]{0,60}):|\*\*([^*]{1,60})\*\*:?|\[([A-Za-z ]{1,40})\]")
_COMMENT = lazy_pattern(r"<!--(?:(?!<!--|-->).)*-->", re.DOTALL)
_NO_PROSE = ("|", ".. ", "<", ":", "[")
_LOWEST = 9  # the level of a label
_LABEL_WORDS = 4
_DEEPEST = 8
_LOG_INDENT = 8  # a tab, as in a GNU ChangeLog, which is a log of commits and says nothing more


class Block(NamedTuple):
    headings: tuple[str, ...]  # the outermost first
    lines: list[str]  # without the bullet
    is_bullet: bool


def blocks_of(text: str) -> list[Block]:
    """Where a heading has bullets, its paragraphs only introduce them."""
    blocks = list(_blocks(_COMMENT.sub("", text).expandtabs().split("\n")))
    with_bullets = {block.headings for block in blocks if block.is_bullet}
    return [block for block in blocks if block.is_bullet or (block.headings and block.headings not in with_bullets)]


def _blocks(lines: list[str], depth: int = 0) -> Iterator[Block]:
    headings: dict[int, str] = {}  # by level
    at = 0
    while at < len(lines):
        line, end = lines[at].rstrip(), at + 1
        if not line or _RULE.fullmatch(line):
            pass
        elif line.lstrip().startswith("```"):
            end = _end_of_fence(lines, at)
        elif bullet := _BULLET.match(line):
            end = _end_of_bullet(lines, at)
            if depth or _indent(line) < _LOG_INDENT:
                yield from _of_bullet(tuple(headings.values()), line[bullet.end() :], lines[at + 1 : end], depth)
        elif heading := _heading(line, "".join(lines[end : end + 1])):
            headings = {level: each for level, each in headings.items() if level < heading[0]} | dict([heading])
        else:
            while end < len(lines) and lines[end].strip() and not _opens_a_block(lines[end]):
                end += 1
            if not line.lstrip().startswith(_NO_PROSE):
                yield Block(tuple(headings.values()), [line.strip(), *lines[at + 1 : end]], False)
        at = end


def _heading(line: str, following: str) -> tuple[int, str] | None:
    if marked := _MARKED_HEADING.fullmatch(line[:300]):
        return len(marked[1]), marked[2]
    if _RULE.fullmatch(following.rstrip()):
        return _LOWEST - 1, line.strip()
    label = _LABEL.fullmatch(line.strip())
    return (_LOWEST, "".join(label.groups(""))) if label else None


def _of_bullet(headings: tuple[str, ...], first: str, rest: list[str], depth: int) -> Iterator[Block]:
    """A bullet that is only a label stands for the entries below it: bullets again, or a line each."""
    filled = [line for line in rest if line.strip()]
    has_bullets = bool(filled and _BULLET.match(filled[0]))
    is_label = len(first.split()) <= _LABEL_WORDS and (has_bullets or _LABEL.fullmatch(first))
    if not (filled and is_label and depth < _DEEPEST):
        yield Block(headings, [first, *rest], True)
        return
    if not has_bullets:
        least = min(map(_indent, filled))
        rest = [f"- {line.strip()}" if line.strip() and _indent(line) == least else line for line in rest]
    for block in _blocks(rest, depth + 1):
        yield block._replace(headings=(*headings, first.strip("*:"), *block.headings))


def _end_of_bullet(lines: list[str], start: int) -> int:
    depth, at = _indent(lines[start]), start + 1
    while at < len(lines):
        line = lines[at]
        if line.strip() and _indent(line) <= depth and (not lines[at - 1].strip() or _opens_a_block(line)):
            break
        at = _end_of_fence(lines, at) if line.lstrip().startswith("```") else at + 1
    return at


def _end_of_fence(lines: list[str], start: int) -> int:
    if lines[start].count("```") > 1:
        return start + 1
    ends = (at + 1 for at in range(start + 1, len(lines)) if lines[at].lstrip().startswith("```"))
    return next(ends, start + 1)


def _opens_a_block(line: str) -> bool:
    return bool(_BULLET.match(line) or _RULE.fullmatch(line.rstrip()) or line.startswith("#"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
