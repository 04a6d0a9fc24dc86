"""Reads query text. Whatever is not clearly syntax is text, so nothing that is pasted is a syntax error."""

import re
from typing import NamedTuple

from .. import limits
from ..errors import QueryError
from ..model.qualifiers import QUALIFIERS


class Text(NamedTuple):
    """A word or a quoted phrase, with the qualifier before it if any."""

    value: str
    qualifier: str | None = None
    quoted: bool = False
    start: int = 0  # of the value, in the query


class AllOf(NamedTuple):
    children: tuple["Clause", ...]


class AnyOf(NamedTuple):
    children: tuple["Clause", ...]


class Without(NamedTuple):
    child: "Clause"


Clause = Text | AllOf | AnyOf | Without


class _Open(NamedTuple):
    qualifier: str | None


_Token = Text | _Open | str  # the strings are ")", "-", "OR", "AND" and "NOT"

# "Kind:Pod" in a pasted Go struct is text. So are "--flag", the "-v" of a command and the "-1" of an exit status.
_NAMES = "|".join(spelling for name in QUALIFIERS for spelling in (name, name.upper()))
_START = re.compile(
    rf"(?P<minus>-(?![-\s)]|[0-9.]+(?:\W|$)|[A-Za-z](?:\s|$)|$))?(?:(?P<qualifier>{_NAMES}):(?=[^\s)]))?"
)
_QUOTED = re.compile('["\u201c\u201d]([^"\u201c\u201d]*)["\u201c\u201d]')
_WORD = re.compile(r"\S+")
_SPACE = re.compile(r"\s*")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def readable(query: str) -> str:
    return _UNREADABLE.sub(" ", query)


def parse(query: str) -> Clause:
    if len(query) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The query is over the limit of {limits.QUERY_CHARACTERS:,} characters. Shorten it.")
    tokens = _balanced(_tokens(readable(query)))
    if sum(len(token.value.split()) for token in tokens if isinstance(token, Text)) > limits.QUERY_WORDS:
        raise QueryError(f"The query is over the limit of {limits.QUERY_WORDS} words. Shorten it.")
    return _Parser(tokens).alternatives(None, 0)


def _tokens(query: str) -> list[_Token]:
    tokens: list[_Token] = []
    at = 0
    while (at := _end(_SPACE, query, at)) < len(query):
        start = _START.match(query, at)
        assert start
        qualifier, at = start["qualifier"] and start["qualifier"].lower(), start.end()
        if start["minus"]:
            tokens.append("-")
        if query[at] == "(":
            tokens.append(_Open(qualifier))
            at += 1
        elif quoted := _QUOTED.match(query, at):
            tokens.append(Text(quoted[1], qualifier, True, at + 1))
            at = quoted.end()
        else:
            word = query[at : _end(_WORD, query, at)]
            # Brackets that pair up within the word, as in `sync()`, are part of it.
            closers = max(0, min(len(word) - len(word.rstrip(")")), word.count(")") - word.count("(")))
            value = word[: len(word) - closers]
            if value:
                is_operator = value in ("OR", "AND", "NOT") and not start[0]
                tokens.append(value if is_operator else Text(value, qualifier, False, at))
            tokens += [")"] * closers
            at += len(word)
    return tokens


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _balanced(tokens: list[_Token]) -> list[_Token]:
    """Drops brackets that have no partner, and turns operators that have no operand into words."""
    unpaired: list[int] = []
    stray = set()
    for place, token in enumerate(tokens):
        if isinstance(token, _Open):
            unpaired.append(place)
        elif token == ")" and unpaired:
            unpaired.pop()
        elif token == ")":
            stray.add(place)
    stray.update(unpaired)
    paired = [token for place, token in enumerate(tokens) if place not in stray]
    kept: list[_Token] = []
    for token, following in zip(paired, [*paired[1:], ")"], strict=False):
        if isinstance(token, str) and token != ")":
            has_left = token in ("-", "NOT") or (bool(kept) and (isinstance(kept[-1], Text) or kept[-1] == ")"))
            if following == ")" or not has_left:
                token = Text(token, start=-1)
        kept.append(token)
    return kept


class _Parser:
    """As on GitHub, NOT binds tightest and OR loosest."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]

    def alternatives(self, qualifier: str | None, depth: int) -> Clause:
        groups: list[list[Clause]] = [[]]
        while self._tokens and (token := self._tokens.pop()) != ")":
            if token == "OR":
                groups.append([])
            elif token != "AND":
                groups[-1].append(self._operand(token, qualifier, depth))
        options = tuple(group[0] if len(group) == 1 else AllOf(tuple(group)) for group in groups)
        return options[0] if len(options) == 1 else AnyOf(options)

    def _operand(self, token: _Token, qualifier: str | None, depth: int) -> Clause:
        if depth > limits.QUERY_NESTING:
            raise QueryError(f"The query nests deeper than the limit of {limits.QUERY_NESTING}. Simplify it.")
        if isinstance(token, Text):
            return Text(token.value, token.qualifier or qualifier, token.quoted, token.start)
        if isinstance(token, _Open):
            return self.alternatives(token.qualifier or qualifier, depth + 1)
        return Without(self._operand(self._tokens.pop(), qualifier, depth + 1))
