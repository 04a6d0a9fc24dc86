"""What `diff:` looks for: literal text, or a regular expression. RE2 finds either in linear time."""

import re

import re2

from ...errors import QueryError
from .lines import Sought

# One step of an expression: an escape, a class, or a character.
_STEP = re.compile(
    r"\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\{[0-9,]+\}|.", re.DOTALL
)


class Pattern:
    def __init__(self, text: str, *, is_regex: bool) -> None:
        if "\n" in text or not text:
            raise QueryError("diff: takes some text within one line.")
        if is_regex and not {r"\A", r"\z", r"\C"}.isdisjoint(_STEP.findall(text)):
            raise QueryError(f"/{text[:80]}/ is held against single lines. Write ^ and $ for their ends.")
        options = re2.Options()
        options.never_nl = options.never_capture = True
        options.log_errors = False
        options.literal = not is_regex
        try:
            self._compiled = re2.compile((f"(?m){text}" if is_regex else text).encode(), options)
        except re2.error as error:
            why = error.args[0].decode(errors="replace").replace("(?m)", "")
            raise QueryError(
                f"/{text[:80]}/ is no regular expression of RE2's: {why}. To search for it as text, put it in quotes."
            ) from None
        self.sought = Sought(_required(text) if is_regex else [text])

    def find(self, text: memoryview, start: int) -> int:
        found = self._compiled.search(text, start)
        return int(found.start()) if found else -1

    def spans(self, line: str) -> list[list[int]]:
        data = line.encode()
        found = (match.span() for match in self._compiled.finditer(data))
        return [[len(data[:at].decode(errors="ignore")) for at in span] for span in found if span[0] < span[1]]


def _required(expression: str) -> list[str]:
    """Texts that every match has. It only reads outside of groups, and gives none where it is in doubt."""
    if re.search(r"\(\?[a-zA-Z-]*\)|\\Q", expression):
        return []
    pieces = [""]
    depth = 0
    for step in _STEP.findall(expression):
        if step == "(":
            depth += 1
        elif step == ")":
            depth -= 1
        elif step == "|" and not depth:
            return []
        elif _may_repeat_zero_times(step):
            pieces[-1] = pieces[-1][:-1]
        if _is_literal(step) and not depth:
            pieces[-1] += step[-1]
        else:
            pieces.append("")
    return list(filter(None, pieces))


def _may_repeat_zero_times(step: str) -> bool:
    return step in ("*", "?") or (step.startswith("{") and len(step) > 1)


def _is_literal(step: str) -> bool:
    if len(step) == 1:
        return step not in "()|*?+.^$"
    return len(step) == 2 and step[0] == "\\" and not step[1].isalnum()
