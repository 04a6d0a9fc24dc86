"""Edits the text of a query, so that what a click did can be read, and changed, in the search box."""

import re
from collections.abc import Iterator
from itertools import pairwise

from indexer import QUALIFIERS

_QUOTES = '"\u201c\u201d'
_NAMES = "|".join(spelling for name in QUALIFIERS for spelling in (name, name.upper()))
_LEAD = rf"-?(?:(?:{_NAMES}):)?"
_TOKEN = re.compile(rf"(?P<open>{_LEAD}\()|(?P<phrase>{_LEAD}[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}])|\S+")
_UNCLOSED_QUOTE = re.compile(rf"\A({_LEAD})[{_QUOTES}]")
_FILTER = re.compile(rf"-?(?!(?i:title|body|note):)(?:{_NAMES}):\S")
_OPERATORS = ("OR", "AND", "NOT")

_Token = tuple[str, int]  # its text, and the step that it takes into or out of brackets


def qualifier(name: str, value: str) -> str:
    value = re.sub(f"[{_QUOTES}]", " ", value)
    return f'{name}:"{value}"' if re.search(r"[\s,()*]", value) else f"{name}:{value}"


def is_filter(clause: str) -> bool:
    return bool(_FILTER.match(clause))


def clauses(query: str) -> list[str]:
    """Parts that must all match. Any can be dropped, and more can be added, without changing what the rest mean."""
    found: list[str] = []
    depth, continues, has_alternatives = 0, False, False
    for token, step in _settled(_paired(list(_tokens(query)))):
        if depth or continues:
            found[-1] += token if step < 0 or (continues and depth) else f" {token}"
        elif token != "AND":
            found.append(token)
        depth += step
        continues = step > 0 or (token == "NOT" and not depth)
        has_alternatives |= token == "OR" and not depth
    return [f"({' '.join(found)})"] if has_alternatives else found


def _tokens(query: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(query):
        if found["open"] or found["phrase"]:
            yield found[0], 1 if found["open"] else 0
            continue
        word = found[0]
        closers = max(0, min(len(word) - len(word.rstrip(")")), word.count(")") - word.count("(")))
        # A quote that is never closed would pair up with one that is added later.
        if word := _UNCLOSED_QUOTE.sub(r"\1'", word[: len(word) - closers]):
            yield word, 0
        yield from [(")", -1)] * closers


def _paired(tokens: list[_Token]) -> list[_Token]:
    """Without the brackets that have no partner, which the search ignores. The minus before one still counts."""
    opened: list[int] = []
    stray = set()
    for place, (_, step) in enumerate(tokens):
        if step > 0:
            opened.append(place)
        elif step < 0 and opened:
            opened.pop()
        elif step < 0:
            stray.add(place)
    stray.update(opened)
    kept: list[_Token] = []
    for place, token in reversed(list(enumerate(tokens))):
        if place not in stray:
            kept.append(token)
        elif token[0].startswith("-"):
            kept.append(("NOT" if kept and kept[-1][1] >= 0 else "-", 0))
    return kept[::-1]


def _settled(tokens: list[_Token]) -> Iterator[_Token]:
    """An operator with no operand is a word. In lower case it stays one, whatever is added beside it."""
    after_operand = False
    for (text, step), (following, _) in pairwise([*tokens, (")", -1)]):
        if text in _OPERATORS and (following == ")" or not (after_operand or text == "NOT")):
            text = text.lower()
        after_operand = step <= 0 and text not in _OPERATORS
        yield text, step
