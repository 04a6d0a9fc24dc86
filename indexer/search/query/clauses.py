"""Splits a query into clauses, so that a click can add or drop one and the result can be read in the search box."""

from ...model.qualifiers import TEXT_QUALIFIERS
from ...text.controls import readable
from ...types import Clause
from .parser import QUOTES, Open, Spanned, Text, tokens_of
from .paste import as_paste


def split_query(query: str) -> list[Clause]:
    """Parts that must all match. Any can be dropped, and more can be added, without changing what the rest mean."""
    if paste := as_paste(query):
        # Its newline keeps whatever is put behind it on a line of its own.
        return [{"text": f"{paste.text}\n", "filter": None}, *split_query(paste.filters)]
    query = readable(query)
    groups = _groups(tokens_of(query))
    clauses: list[Clause] = [{"text": _written(query, group), "filter": _filter_name(group)} for group in groups]
    if any(group[0].token == "OR" for group in groups):
        return [{"text": f"({' '.join(clause['text'] for clause in clauses)})", "filter": None}]
    return clauses


def _groups(tokens: list[Spanned]) -> list[list[Spanned]]:
    """A group is a word, a phrase or a bracket, with any negations before it."""
    groups: list[list[Spanned]] = []
    depth, is_negated = 0, False
    for spanned in tokens:
        if depth or is_negated:
            groups[-1].append(spanned)
        elif spanned.token != "AND":
            groups.append([spanned])
        if isinstance(spanned.token, Open):
            depth += 1
        elif spanned.token == ")":
            depth -= 1
        is_negated = spanned.token in ("-", "NOT")
    return groups


def _written(query: str, group: list[Spanned]) -> str:
    written, needs_space = "", False
    for place, spanned in enumerate(group):
        text = _settled(query, spanned)
        if spanned.token == "-" and not _is_attached(group, place):
            text = "NOT"
        written += f" {text}" if needs_space and spanned.token != ")" else text
        needs_space = not (isinstance(spanned.token, Open) or spanned.token == text == "-")
    return written


def _is_attached(group: list[Spanned], place: int) -> bool:
    """A minus stands apart from its operand if a bracket with no partner was dropped between them."""
    return group[place + 1].start == group[place].end


def _filter_name(group: list[Spanned]) -> str | None:
    first = group[1].token if group[0].token == "-" and _is_attached(group, 0) else group[0].token
    return None if isinstance(first, str) or first.qualifier in TEXT_QUALIFIERS else first.qualifier


def _settled(query: str, spanned: Spanned) -> str:
    """Its text, written so that it means the same whatever is put beside it."""
    token, text = spanned.token, query[spanned.start : spanned.end]
    if not isinstance(token, Text) or token.quoted:
        return text
    if token.start < 0:  # an operator with no operand is a word, and in lower case it stays one
        return text.lower()
    # A quote that is never closed would pair up with one that is added later.
    at = token.start - spanned.start
    return f"{text[:at]}`{text[at + 1 :]}" if text[at] in QUOTES else text
