"""Translates a query tree and its ranking into OpenSearch's query language."""

from collections.abc import Sequence

from ...model.record import Json
from ...model.tree import And, Between, Glob, Node, Not, Or, Phrase, Prefix, Ranking, Serials, Terms
from ..schema.document import WEIGHT_FIELDS
from .mapping import TERM_FIELDS, number_field

# The defaults of index.max_terms_count and indices.query.bool.max_clause_count.
_MOST_TERMS = 65_536
_MOST_CLAUSES = 1024
_CLAUSES_FOR_FOLDING = 8
_HIGHEST_WEIGHT = 255


def matching(node: Node) -> Json:
    match node:
        case Terms(field, (term,)):
            return {"term": {TERM_FIELDS[field]: term}}
        case Terms(field, terms):
            return _any_value(TERM_FIELDS[field], terms)
        case Serials(numbers):
            return _any_value(number_field("serial"), sorted(numbers))
        case Prefix(field, prefix):
            return {"prefix": {TERM_FIELDS[field]: prefix}}
        case Glob(field, pattern):
            return {"wildcard": {TERM_FIELDS[field]: pattern.replace("\\", "\\\\")}}
        case Phrase(field, terms):
            return {"match_phrase": {TERM_FIELDS[field]: " ".join(terms)}}
        case Between(low, high):
            return {"range": {number_field("date"): {"gte": low, "lt": high}}}
        case Not(child):
            return {"bool": {"must_not": matching(child)}}
        case And(children):
            return {"bool": {"filter": list(map(matching, children))}} if children else {"match_all": {}}
        case Or(children):
            return _any(list(map(matching, children)))


def scoring(match: Node, ranking: Ranking) -> tuple[list[Json], float]:
    """The clauses whose scores add up to a match's, and a constant to add.

    They share the clause limit with `match`. Where a long query leaves too little room, the lightest are left out.
    """
    terms = [
        (weight * _HIGHEST_WEIGHT, len(WEIGHT_FIELDS), [_weighted(field, term, weight) for field in WEIGHT_FIELDS])
        for term, weight in ranking.weights.items()
    ]
    # No score may be negative, so a penalty is a bonus for all the others.
    bonuses = [(node if bonus >= 0 else Not(node), abs(bonus)) for node, bonus in ranking.bonuses]
    constants = [
        (bonus, _clauses(node), [{"constant_score": {"filter": matching(node), "boost": bonus}}])
        for node, bonus in bonuses
    ]
    kept = list[Json]()
    room = _MOST_CLAUSES - _CLAUSES_FOR_FOLDING - _clauses(match)
    for _, size, clauses in sorted(terms + constants, key=lambda part: -part[0]):
        if size <= room:
            kept += clauses
            room -= size
    return kept, sum(min(bonus, 0) for _, bonus in ranking.bonuses)


def _weighted(field: str, term: str, weight: float) -> Json:
    return {"term": {TERM_FIELDS[field]: {"value": term, "boost": weight}}}


def _any_value(field: str, values: Sequence[str | int]) -> Json:
    return _any([{"terms": {field: values[at : at + _MOST_TERMS]}} for at in range(0, len(values), _MOST_TERMS)])


def _any(queries: list[Json]) -> Json:
    if len(queries) == 1:
        return queries[0]
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else {"match_none": {}}


def _clauses(node: Node) -> int:
    """At least as many as Lucene counts. It may run a leaf against both the postings and the column."""
    match node:
        case And(children) | Or(children):
            return sum(map(_clauses, children)) or 1
        case Not(child):
            return 1 + _clauses(child)
        case Phrase():
            return 1
        case Terms(field, _) if field in WEIGHT_FIELDS:
            return 1
        case _:
            return 2
