"""Tells whether a line stands within code, a comment or an entry, where it is no heading whatever it looks like."""

import re
from bisect import bisect

from ...conventions.patterns import lazy_pattern

# No group is possessive, since Python before 3.11.5 gets those wrong.
_HTML = r" {0,3}<!--(?:(?!<!--).)*?-->| {0,3}<pre\b(?:(?!</?pre\b).)*?</pre>"
# A fence that is never closed hides nothing.
_FENCE = r" {0,3}(?P<fence>SIGNS)[^`\n]*+(?:\n(?! {0,3}(?P=fence))[^\n]*+)*\n {0,3}(?P=fence)[`~]*+ *+(?=\n)"
_IN_MARKDOWN = lazy_pattern(rf"\n(?:{_HTML}|{_FENCE.replace('SIGNS', '`{3,9}+|~{3,9}+')})", re.DOTALL)
_IN_PLAIN_TEXT = lazy_pattern(rf"\n(?:{_HTML}|{_FENCE.replace('SIGNS', '`{3,9}+')})", re.DOTALL)  # tildes underline
_AT_THE_MARGIN = lazy_pattern(r"\n(\S[^\n]*)")
_BULLET = lazy_pattern(r"(?:[-*+]|[0-9]{1,2}\.) ")
_DIRECTIVE_OF_A_RELEASE = ".. changelog::"


class Enclosures:
    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._edges: list[int] = []
        if not path.lower().endswith(".rst"):  # there, backticks may underline a title too
            pattern = _IN_MARKDOWN if path.lower().endswith((".md", ".markdown")) else _IN_PLAIN_TEXT
            self._edges = [edge for found in pattern.finditer(text) for edge in found.span()]
        self._above = ""  # the last line at the margin
        self._read_up_to = 0

    def hold(self, line: str, start: int) -> bool:
        """`start` is that of the line break before it. The lines must be asked for in their order."""
        if bisect(self._edges, start) % 2:
            return True
        if not line.startswith(" "):
            return False
        for found in _AT_THE_MARGIN.finditer(self._text, self._read_up_to, start):
            self._above = found[1].rstrip()
        self._read_up_to = start
        if self._above == _DIRECTIVE_OF_A_RELEASE:
            return not self._opens_the_directive(start)
        is_in_an_item = line.startswith("  ") and _BULLET.match(self._above) is not None
        return is_in_an_item or self._above.startswith("..") or self._above.endswith("::")

    def _opens_the_directive(self, start: int) -> bool:
        """Its fields follow it with no empty line between."""
        before = self._text[max(start - 300, 0) : start + 1]
        _, directive, fields = before.rpartition(_DIRECTIVE_OF_A_RELEASE)
        return bool(directive) and all(each.lstrip().startswith(":") for each in fields.split("\n")[1:-1])
