"""What an engine is asked: a tree of index terms and filters, never the user's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Terms:
    """Records with any of these terms in the field."""

    field: str
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Prefix:
    """Records with a term that starts so, in a keyword field."""

    field: str
    prefix: str


@dataclass(frozen=True)
class Glob:
    """Records with a term that fits, in a keyword field: `*` is any text, and `?` any one character."""

    field: str
    pattern: str


@dataclass(frozen=True)
class Phrase:
    """Records with these terms next to each other, in order, in a field with positions."""

    field: str
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Between:
    """Dated records with low <= seconds since 1970 < high."""

    low: int = -(1 << 40)
    high: int = 1 << 40


@dataclass(frozen=True)
class Serials:
    """The records with these numbers in their column `serial`."""

    numbers: frozenset[int]


@dataclass(frozen=True)
class And:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    children: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    child: "Node"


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
