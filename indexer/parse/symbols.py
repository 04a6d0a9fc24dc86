"""Finds the name that the source has for a function in the symbol that a runtime prints for it."""

import re

from ..conventions.patterns import lazy_pattern
from ..conventions.traces import JVM, Language

# These have brackets that pair with none.
_UNPAIRED = lazy_pattern(r'"[^"]{0,300}"|(?<=\boperator) ?[^\w\s(\[]{1,3}|->')
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_LONGEST_NAME = 200


def function_in(language: Language, symbol: str) -> str | None:
    """Gives None where it is no function's. A closure counts as the function around it."""
    if language.nameless and re.search(language.nameless, symbol):
        return None
    plain = _without_brackets(_UNPAIRED.sub("", symbol))[-_LONGEST_NAME:]
    if language == JVM:  # elsewhere it is a letter
        plain = plain.replace("$", ".")
    names = re.findall(r"(?<![\w$])(?!\d)[\w$]+", re.sub(language.noise, "", plain))
    return names[-1] if names else None


def _without_brackets(symbol: str) -> str:
    """They hold types, arguments and a compiler's remarks."""
    kept: list[str] = []
    opened: list[int] = []  # places in `kept`
    for piece in re.split(r"([][(){}<>])", symbol):
        if opened and kept[opened[-1]] == _OPENERS.get(piece):
            del kept[opened.pop() :]
            continue
        if piece in _OPENERS.values():
            opened.append(len(kept))
        kept.append(piece)
    return "".join(kept)
