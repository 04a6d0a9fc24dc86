"""Reads the frames out of a pasted stack trace."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from .. import limits
from ..conventions.patterns import lazy_pattern
from ..conventions.traces import CAUSE_FOLLOWS, CAUSE_PRECEDES, ENDING, FORMS, JVM, LANGUAGE_OF, Form, Language
from .escapes import unescaped
from .symbols import function_in

_ANY_FILE = lazy_pattern(rf"{ENDING}\b")
_FILE_AND_LINE = lazy_pattern(rf'({ENDING})(?::[0-9]+|", line [0-9]+|(?<=py) in )')
_URL_QUERY = lazy_pattern(r"(?<=[jt]s|sx)\?[\w=&.-]{1,100}(?=:[0-9])")  # a development server adds one
_LONGEST_PATH = 400


class Place(NamedTuple):
    path: str  # as it was printed, though it may lack what stands before a space
    line: int
    function: str | None

    @property
    def language(self) -> Language:
        return LANGUAGE_OF[self.path.rpartition(".")[2]]


def places_in(text: str) -> list[Place]:
    """Innermost first, each once."""
    if len(text) > limits.PASTED_CHARACTERS or not _ANY_FILE.search(text):
        return []
    plain = _URL_QUERY.sub("", " ".join(unescaped(text).split()))
    errors = (error for part in reversed(re.split(CAUSE_FOLLOWS, plain)) for error in part.split(CAUSE_PRECEDES))
    found = (place for error in errors for place in _each_line_once(_places(error)))
    return list(dict.fromkeys(found))[: limits.TRACE_FRAMES]


def _places(text: str) -> list[Place]:
    frames = [frame for language, stretch in _stretches(text) if (frame := _frame(language, stretch))]
    backwards = {place.language for place, form in frames if form.is_outermost_first}
    places = [place for place, _ in frames]
    turned = [place for place in reversed(places) if place.language in backwards]
    return turned + [place for place in places if place.language not in backwards]


def _each_line_once(places: list[Place]) -> Iterator[Place]:
    """Ruby gives a built-in method the line of its caller, so the outer name is the one in that file."""
    for _, same_line in groupby(places, lambda place: (place.path, place.line)):
        outward = list(same_line)
        yield next((place for place in reversed(outward) if place.function), outward[0])


def _stretches(text: str) -> Iterator[tuple[Language, str]]:
    """Gives each file and line with the text up to its two neighbours, so the time is linear whatever the forms are."""
    found = list(_FILE_AND_LINE.finditer(text))
    starts = [0, *(each.end() for each in found)]
    ends = [*(each.start() for each in found), len(text)]
    for number, each in enumerate(found):
        yield LANGUAGE_OF[each[1].lstrip(".")], text[starts[number] : ends[number + 1]]


def _frame(language: Language, stretch: str) -> tuple[Place, Form] | None:
    data = stretch.encode(errors="replace")
    for form in FORMS.values():
        found = _compiled(form.pattern).search(data) if language in form.languages else None
        if not found:
            continue
        facts = {name.decode(): value.decode(errors="replace") for name, value in found.groupdict(b"").items()}
        function = function_in(language, facts.get("function", ""))
        return Place(_path(language, facts)[-_LONGEST_PATH:], int(facts["line"]), function), form
    return None


def _path(language: Language, facts: dict[str, str]) -> str:
    if language == JVM:  # its package gives its folder
        package = facts["function"].split(".")[:-2]
        return "/".join(filter(None, [facts["archive"], *package, facts["path"]]))
    if "%" in facts["path"]:
        from urllib.parse import unquote  # slow to load

        return unquote(facts["path"])
    return facts["path"]


@cache
def _compiled(pattern: str) -> Any:
    import re2  # slow to load

    return re2.compile(pattern.encode())
