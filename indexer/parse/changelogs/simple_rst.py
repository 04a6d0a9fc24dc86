"""Reads the simplest reStructuredText as docutils would. Most entries are such, and docutils is slow.

Each function gives None for any other text.
"""

import re
from collections.abc import Sequence

from ...conventions.patterns import lazy_pattern
from .roles import code_span, role_as_markdown

_START_OF_TEXT = lazy_pattern(r"[^\W\d_]|:[a-z]|``?[^`\s]|$")
_SPAN = lazy_pattern(
    r"(?:(?<!\S)|(?<=[(\[/-]))"
    r"(?:``(?P<code>[^`\s)\]][^`]*+)(?<! )``"
    r"|(?::(?P<role>[a-z]+(?:[:-][a-z]+)*):)?`(?P<content>[^`\s)\]][^`]*+)(?<! )`)"
    r"(?=[\s.,;!?)\]/'-]|:?$|: )"
)
_OTHER_MARKUP = lazy_pattern(r"[`*|]|\]_")


def simple_paragraphs(lines: Sequence[str]) -> list[str] | None:
    """The lines must hold nothing but paragraphs."""
    if not all(_START_OF_TEXT.match(line) and not line.rstrip().endswith("::") for line in lines):
        return None
    return re.findall(r".+(?:\n.+)*", "\n".join(map(str.rstrip, lines)))


def simple_as_markdown(text: str) -> str | None:
    """The paragraph must have no markup but literals and roles."""
    if "\\" in text or _OTHER_MARKUP.search(_SPAN.sub(" ", text)):
        return None
    return _SPAN.sub(_as_markdown, text)


def _as_markdown(found: re.Match[str]) -> str:
    return code_span(found["code"]) if found["code"] else role_as_markdown(found["role"] or "", found["content"])
