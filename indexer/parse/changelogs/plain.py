"""Reads plain text and GNU outlines. It needs no whole document, so it also reads the lines that a commit added."""

import re
from collections.abc import Iterator
from textwrap import dedent

from ...conventions.kinds import is_a_label
from ...conventions.patterns import lazy_pattern
from .tree import DEEPEST, LOWEST_LEVEL, Block, Code, Heading, Item, Paragraph, item_marker

_BULLET = lazy_pattern(r" *(?:(?P<marker>[-*+o\u2022]|[0-9]{1,2}\.|\*{2,4}) +(?=\S)|(?=#[0-9]+:)|\.\. change::)")
_MARKED_HEADING = lazy_pattern(r"(#{1,6}|={2,6}) +(\S.*)")
_RULE = lazy_pattern(r" *[-=~^*+_][-=~^*+_ ]{2,}")
_COMMENT = lazy_pattern(r"<!--(?:(?!<!--|-->).)*-->", re.DOTALL)
_FENCE = "```"
_CODE_INDENT = 4
_LOG_INDENT = 8  # a tab, as in a GNU ChangeLog, which is a log of commits and says nothing more


def read_plain(text: str) -> list[Block]:
    lines = [line.rstrip() for line in _COMMENT.sub("", text).expandtabs().split("\n")]
    return list(_blocks(lines, depth=0))


def hides_a_list(paragraph: str) -> bool:
    """People often leave out the empty line that reStructuredText wants before a list."""
    return any(map(_BULLET.match, paragraph.split("\n")[1:]))


def _blocks(lines: list[str], depth: int) -> Iterator[Block]:
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if not line or _RULE.fullmatch(line):
            pass
        elif line.lstrip().startswith(_FENCE):
            end = _end_of_fence(lines, at)
            yield Code(dedent("\n".join(lines[at + 1 : end - 1])), line.strip("` "))
        elif depth < DEEPEST and _BULLET.match(line):
            end = _end_of_item(lines, at)
            if depth or _indent(line) < _LOG_INDENT:
                yield from _item(lines[at:end], depth)
        elif not depth and (heading := _heading(line, "".join(lines[end : end + 1]))):
            yield heading
        else:
            end = _end_of_paragraph(lines, at)
            text = dedent("\n".join(lines[at:end]))
            yield Code(text) if depth and _indent(line) >= _CODE_INDENT else Paragraph(text)
        at = end


def _heading(line: str, following: str) -> Heading | None:
    if marked := _MARKED_HEADING.fullmatch(line):
        return Heading(len(marked[1]), marked[2].rstrip("#= "))
    if _RULE.fullmatch(following):
        return Heading(LOWEST_LEVEL - 1, line.strip())
    if line.endswith(":") and is_a_label(line):
        return Heading(LOWEST_LEVEL, line.strip(" :"))
    return None


def _item(lines: list[str], depth: int) -> Iterator[Block]:
    bullet = _BULLET.match(lines[0])
    assert bullet
    marker, first = bullet["marker"] or "", lines[0][bullet.end() :]
    rest = dedent("\n".join(lines[1:])).split("\n")
    if marker.startswith("**") and (is_a_label(first) or first.endswith(":")):  # a heading of an outline
        yield Heading(len(marker), first.rstrip(":"))
        yield from _blocks(rest, depth + 1)
    elif first.endswith(":") and is_a_label(first) and not any(map(_BULLET.match, rest)):  # then each line is an entry
        yield Item(
            [Paragraph(first), *_blocks([f"- {line}" if line[:1].strip() else line for line in rest], depth + 1)]
        )
    else:
        own = [first, *rest]
        end = _end_of_paragraph(own, 0)
        opening = "\n".join(own[:end]).strip()
        yield Item([Paragraph(opening), *_blocks(own[end:], depth + 1)], item_marker(marker))


def _end_of_paragraph(lines: list[str], start: int) -> int:
    end = start + 1
    while end < len(lines) and lines[end] and not _opens_a_block(lines[end]):
        end += 1
    return end


def _end_of_item(lines: list[str], start: int) -> int:
    depth, at = _indent(lines[start]), start + 1
    while at < len(lines):
        line = lines[at]
        if line and _indent(line) <= depth and (not lines[at - 1] or _opens_a_block(line)):
            break
        at = _end_of_fence(lines, at) if line.lstrip().startswith(_FENCE) else at + 1
    return at


def _end_of_fence(lines: list[str], start: int) -> int:
    if lines[start].count(_FENCE) > 1:
        return start + 1
    ends = (at + 1 for at in range(start + 1, len(lines)) if lines[at].lstrip().startswith(_FENCE))
    return next(ends, start + 1)


def _opens_a_block(line: str) -> bool:
    is_marked = _BULLET.match(line) or _RULE.fullmatch(line) or _MARKED_HEADING.match(line)
    return bool(is_marked) or line.lstrip().startswith(_FENCE)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
