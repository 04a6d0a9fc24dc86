"""Reads the frames out of a pasted stack trace."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from .. import limits
from ..conventions.patterns import lazy_pattern
from ..conventions.traces import CAUSE, FORMS, GENERATED_STEP

_ANY_PLACE = lazy_pattern(r'\.[a-z]{1,5}(?::|\\*",\sline\s)[0-9]')
_COLOUR = lazy_pattern(r"(?:\x1b|\\+u001b)\[[0-9;]{0,20}m")
_ESCAPE = lazy_pattern(r'\\{1,4}(u00[0-9a-fA-F]{2}|[nrt"/])')
_WINDOWS_PATH = lazy_pattern(r'\b[A-Za-z]:\\[^"\s]{1,300}?\.[a-z]{1,5}(?=:[0-9]|\\*")')


class Place(NamedTuple):
    path: str  # as it was printed
    line: int
    function: str | None


def places_in(text: str) -> list[Place]:
    """Innermost first, each once."""
    if len(text) > limits.PASTED_CHARACTERS or not _ANY_PLACE.search(text):
        return []
    found = (place for part in reversed(_unescaped(text).split(CAUSE)) for place in _places(part))
    return list(dict.fromkeys(found))[: limits.TRACE_FRAMES]


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if found[1][0] == "u" else " " if found[1] in "nrt" else found[1]

    text = _WINDOWS_PATH.sub(lambda found: re.sub(r"\\+", "/", found[0]), _COLOUR.sub("", text))
    return " ".join(_ESCAPE.sub(character, text).split())


def _places(text: str) -> Iterator[Place]:
    by_end: dict[int, tuple[int, Place]] = {}  # where two forms fit a frame, the first has it
    for pattern, is_outermost_first in _compiled():
        for found in pattern.finditer(text.encode(errors="replace")):
            facts = {name: (value or b"").decode(errors="replace") for name, value in _groups(pattern, found)}
            order = -found.end() if is_outermost_first else found.end()
            by_end.setdefault(
                found.end(), (order, _place(facts["path"], int(facts["line"]), facts.get("function", "")))
            )
    return (place for _, place in sorted(by_end.values(), key=lambda pair: pair[0]))


def _groups(pattern: Any, found: Any) -> Iterator[tuple[str, bytes | None]]:
    return ((name.decode(), found[number]) for name, number in pattern.groupindex.items())


def _place(path: str, line: int, function: str) -> Place:
    if "/" not in path and path.endswith((".java", ".kt", ".scala")):  # its package gives its folder
        path = "/".join([*function.split(".")[:-2], path])
    steps = re.findall(r"\w+", function.rpartition("/")[2].replace("<init>", "0"))
    name = next((step for step in reversed(steps) if not re.fullmatch(GENERATED_STEP, step)), None)
    return Place(path, line, None if function.startswith("<") else name)


@cache
def _compiled() -> list[tuple[Any, bool]]:
    import re2  # slow to load

    return [(re2.compile(form.pattern.encode()), form.is_outermost_first) for form in FORMS.values()]
