"""What an engine is asked: a tree of index terms and filters, never the user's text.

Each node ends with its `kind`, so that two of different classes are never equal.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Terms(NamedTuple):
    """Records with any of these terms in the field."""

    field: str
    terms: tuple[str, ...]
    kind: str = "terms"


class Prefix(NamedTuple):
    """Records with a term that starts so, in a keyword field."""

    field: str
    prefix: str
    kind: str = "prefix"


class Glob(NamedTuple):
    """Records with a term that fits, in a keyword field: `*` is any text, and `?` any one character."""

    field: str
    pattern: str
    kind: str = "glob"


class Phrase(NamedTuple):
    """Records with these terms next to each other, in order, in a field with positions."""

    field: str
    terms: tuple[str, ...]
    kind: str = "phrase"


class Between(NamedTuple):
    """Dated records with low <= seconds since 1970 < high."""

    low: int = -(1 << 40)
    high: int = 1 << 40
    kind: str = "between"


class Serials(NamedTuple):
    """The records with these numbers in their column `serial`."""

    numbers: frozenset[int]
    kind: str = "serials"


class And(NamedTuple):
    children: tuple["Node", ...]
    kind: str = "and"


class Or(NamedTuple):
    children: tuple["Node", ...]
    kind: str = "or"


class Not(NamedTuple):
    child: "Node"
    kind: str = "not"


Node = Terms | Prefix | Glob | Phrase | Between | Serials | And | Or | Not

EVERYTHING = And(())
NOTHING = Or(())


class Ranking(NamedTuple):
    """A match scores the query's weight times its own for each term that it has, plus each bonus that it meets."""

    weights: Mapping[str, float] = {}
    bonuses: Sequence[tuple[Node, float]] = ()


def term(field: str, *terms: str) -> Terms:
    return Terms(field, terms)


def all_of(*nodes: Node) -> Node:
    flat = [child for node in nodes for child in (node.children if isinstance(node, And) else (node,))]
    children = tuple(dict.fromkeys(flat))
    return children[0] if len(children) == 1 else And(children)


def any_of(*nodes: Node) -> Node:
    flat = [child for node in nodes for child in (node.children if isinstance(node, Or) else (node,))]
    children = tuple(dict.fromkeys(flat))
    return children[0] if len(children) == 1 else Or(children)
