"""Reads query text. Whatever is not clearly syntax is text, so nothing that is pasted is a syntax error."""

import re
from typing import NamedTuple, TypeGuard

from ... import limits
from ...conventions.patterns import lazy_pattern
from ...errors import QueryError
from ...model.qualifiers import CODE_QUALIFIERS, DIFF_QUALIFIERS, QUALIFIERS, SPELLINGS
from ...text.controls import readable


class Text(NamedTuple):
    """A word or a quoted phrase, with the qualifier before it if any."""

    value: str
    qualifier: str | None = None
    quoted: bool = False
    start: int = 0  # of the value, in the query
    is_regex: bool = False


class AllOf(NamedTuple):
    children: tuple["Clause", ...]


class AnyOf(NamedTuple):
    children: tuple["Clause", ...]


class Without(NamedTuple):
    child: "Clause"


Clause = Text | AllOf | AnyOf | Without


class Open(NamedTuple):
    qualifier: str | None


_Token = Text | Open | str  # the strings are ")", "-", "OR", "AND" and "NOT"


class Spanned(NamedTuple):
    """A token, and where the query has it, with its qualifier and its quotes."""

    token: _Token
    start: int
    end: int


_OPERATORS = ("OR", "AND", "NOT")
QUOTES = '"\u201c\u201d'

# "Kind:Pod" in a pasted Go struct is text. So are "--flag", the "-v" of a command and the "-1" of an exit status.
_NAMES = "|".join(spelling for name in QUALIFIERS for spelling in (name, name.upper()))
_SPELLED = "|".join(f"{name}(?=:{value})" for name, value in SPELLINGS.items())
_START = re.compile(
    rf"(?P<minus>-(?![-\s)]|[0-9.]+(?:\W|$)|[A-Za-z](?:\s|$)|$))?(?:(?P<qualifier>{_NAMES}|{_SPELLED}):(?=[^\s)]))?"
)
_QUOTED = lazy_pattern(f"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]")
# Code has quotes and slashes of its own, so there the closing one must end the word.
_CODE = lazy_pattern(
    r'/(?P<regex>(?:\\.|[^\\\n])+?)/(?P<flag>i?)(?=\)*(?:\s|$))|"(?P<text>(?:\\"|(?!\\")[^\n])*?)"(?=\)*(?:\s|$))'
)
# What a person's query does not have: a label, a time, an address, a quoted or bracketed value.
_PRINTED = re.compile(r"[^:]:$|[0-9]:[0-9]|://|^'|\[.*\]|\w=")
_PRINTED_WORDS, _SENTENCE_WORDS = 4, 8
_WORD = re.compile(r"\S+")
_SPACE = re.compile(r"\s*")


def parse(query: str, *, as_text: bool = False) -> Clause:
    """With `as_text`, its words are taken for pasted, whatever they look like."""
    if len(query) > limits.QUERY_CHARACTERS:
        pasted = f"{limits.PASTED_CHARACTERS:,} for a search's pasted text"
        raise QueryError(f"The query is over the limit of {limits.QUERY_CHARACTERS:,} characters, or {pasted}.")
    tokens = [spanned.token for spanned in tokens_of(readable(query), as_text=as_text)]
    if sum(len(token.value.split()) for token in tokens if isinstance(token, Text)) > limits.QUERY_WORDS:
        raise QueryError(f"The query is over the limit of {limits.QUERY_WORDS} words. Shorten it.")
    return _Parser(tokens).alternatives(None, 0)


def asks_for_changed_lines(query: str) -> bool:
    tokens = (spanned.token for spanned in tokens_of(readable(query[: limits.PASTED_CHARACTERS])))
    return any(not isinstance(token, str) and token.qualifier in CODE_QUALIFIERS for token in tokens)


def tokens_of(query: str, *, as_text: bool = False) -> list[Spanned]:
    tokens: list[Spanned] = []
    at = _end(_SPACE, query, 0)
    while at < len(query):
        tokens += _tokens_at(query, at)
        at = _end(_SPACE, query, tokens[-1].end)
    return _balanced(_as_text(query, tokens) if as_text or _is_pasted(tokens) else tokens)


def _tokens_at(query: str, at: int) -> list[Spanned]:
    """Reads one word, phrase or opening bracket, with any minus before it and closing brackets behind it."""
    start = _START.match(query, at)
    assert start
    minus = [Spanned("-", at, at + 1)] if start["minus"] else []
    qualifier = start["qualifier"].lower() if start["qualifier"] else None
    begin, at = at + len(minus), start.end()
    if query[at] == "(":
        return [*minus, Spanned(Open(qualifier), begin, at + 1)]
    if qualifier in DIFF_QUALIFIERS and (code := _CODE.match(query, at)):
        return [
            *minus,
            Spanned(Text(_code_text(code), qualifier, True, at + 1, bool(code["regex"])), begin, code.end()),
        ]
    if quoted := _QUOTED.match(query, at):
        return [*minus, Spanned(Text(quoted[1], qualifier, True, at + 1), begin, quoted.end())]
    end = _end(_WORD, query, at)
    value = _without_closers(query[at:end])
    closers = [Spanned(")", place, place + 1) for place in range(at + len(value), end)]
    if not value:
        return minus + closers
    is_operator = value in _OPERATORS and not start[0]
    return [
        *minus,
        Spanned(value if is_operator else Text(value, qualifier, False, at), begin, at + len(value)),
        *closers,
    ]


def _code_text(code: re.Match[str]) -> str:
    if not code["regex"]:
        return code["text"].replace('\\"', '"')
    return f"(?i){code['regex']}" if code["flag"] else code["regex"]


def _without_closers(word: str) -> str:
    """Brackets that pair up within the word, as in `sync()`, are part of it."""
    trailing = len(word) - len(word.rstrip(")"))
    unpaired = max(word.count(")") - word.count("("), 0)
    return word[: len(word) - min(trailing, unpaired)]


def _is_word(token: _Token) -> TypeGuard[Text]:
    return isinstance(token, Text) and not (token.qualifier or token.quoted)


def looks_printed(words: list[str]) -> bool:
    return any(_PRINTED.search(word[:200]) for word in words)


def _is_pasted(tokens: list[Spanned]) -> bool:
    words = [token.value for token, _, _ in tokens if _is_word(token)]
    if len(words) >= _PRINTED_WORDS and looks_printed(words):
        return True
    return len(words) >= _SENTENCE_WORDS and all(token != "OR" for token, _, _ in tokens)


def _as_text(query: str, tokens: list[Spanned]) -> list[Spanned]:
    """In a pasted line, `-TERM` and `NOT` are words. A qualifier or a quoted phrase can still be excluded."""
    kept: list[Spanned] = []
    for (token, start, end), following in zip(tokens, [*tokens[1:], None], strict=False):
        is_deliberate = following and not isinstance(following.token, str) and following.token.qualifier
        if kept and kept[-1].token == "-" and _is_word(token):
            start = kept.pop().start
            token = Text(query[start:end], start=start)
        elif token in _OPERATORS and not is_deliberate:
            token = Text(query[start:end], start=start)
        kept.append(Spanned(token, start, end))
    return kept


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _balanced(tokens: list[Spanned]) -> list[Spanned]:
    """Drops brackets that have no partner, and turns operators that have no operand into words."""
    paired = _without_stray_brackets(tokens)
    kept: list[Spanned] = []
    for place, (token, start, end) in enumerate(paired):
        if isinstance(token, str) and token != ")":
            has_left = bool(kept) and (isinstance(kept[-1].token, Text) or kept[-1].token == ")")
            has_right = place + 1 < len(paired) and paired[place + 1].token != ")"
            if not (has_right and (has_left or token in ("-", "NOT"))):
                token = Text(token, start=-1)
        kept.append(Spanned(token, start, end))
    return kept


def _without_stray_brackets(tokens: list[Spanned]) -> list[Spanned]:
    still_open: list[int] = []
    stray: set[int] = set()
    for place, (token, _, _) in enumerate(tokens):
        if isinstance(token, Open):
            still_open.append(place)
        elif token == ")" and still_open:
            still_open.pop()
        elif token == ")":
            stray.add(place)
    stray.update(still_open)
    return [token for place, token in enumerate(tokens) if place not in stray]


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
            return token._replace(qualifier=token.qualifier or qualifier)
        if isinstance(token, Open):
            return self.alternatives(token.qualifier or qualifier, depth + 1)
        return Without(self._operand(self._tokens.pop(), qualifier, depth + 1))
