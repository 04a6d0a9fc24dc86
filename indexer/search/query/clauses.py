"""Splits a query into clauses, so that a click can add or drop one and the result can be read in the search box."""

from ...model.qualifiers import TEXT_QUALIFIERS
from ...text.controls import readable
from ...types import Clause
from .parser import QUOTES, Open, Spanned, Text, tokens_of


def split_query(query: str) -> list[Clause]:
    """Parts that must all match. Any can be dropped, and more can be added, without changing what the rest mean."""
    query = readable(query)
    tokens, clauses = tokens_of(query), list[Clause]()
    depth, continues, glued, has_alternatives = 0, False, False, False
    for place, spanned in enumerate(tokens):
        token, text = spanned.token, _settled(query, spanned)
        if token == "-" and tokens[place + 1].start != spanned.end:  # it stood before a bracket with no partner
            text = "NOT"
        if depth or continues:
            clauses[-1]["text"] += text if glued or token == ")" else f" {text}"
        elif token != "AND":
            first = tokens[place + 1].token if text == "-" and token == "-" else token
            name = None if isinstance(first, str) or first.qualifier in TEXT_QUALIFIERS else first.qualifier
            clauses.append({"text": text, "filter": name})
        depth += isinstance(token, Open) - (token == ")")
        continues, glued = token in ("-", "NOT"), isinstance(token, Open) or token == text == "-"
        has_alternatives |= token == "OR" and not depth
    if has_alternatives:
        return [{"text": f"({' '.join(clause['text'] for clause in clauses)})", "filter": None}]
    return clauses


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
