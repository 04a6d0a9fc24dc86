"""Matches and scores within one segment, with whole posting lists and set operations."""

from bisect import bisect_left
from collections.abc import Collection, Set
from itertools import compress, count

from ... import deadline
from ...model.tree import And, Between, Glob, Node, Not, Or, Phrase, Prefix, Ranking, Serials, Terms
from ..schema.document import WEIGHT_FIELDS
from .segment import NO_POSTINGS, Segment, TermPostings, positions

_BISECT_COST = 8  # in postings passed over


class Evaluator:
    """Lives for one search, and reads each posting list once."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self._postings: dict[tuple[str, str], TermPostings] = {}
        self._positions: dict[tuple[str, str], dict[int, bytes]] = {}
        self._unions: dict[Node, Set[int]] = {}
        self._phrases: dict[tuple[str, tuple[str, ...]], set[int]] = {}

    def matches(self, node: Node, among: Set[int] | None = None) -> Set[int]:
        """The records that meet the node, of `among` or else of all, deleted ones included."""
        if among is not None and not among:
            return among
        deadline.check()
        match node:
            case Terms() | Prefix() | Glob():
                if node not in self._unions:
                    self._unions[node] = self._union(node)
                return self._unions[node] if among is None else self._unions[node] & among
            case Phrase(field, terms):
                return self._phrase(field, terms, among)
            case Between(low, high):
                dates = self.segment.column("date")
                return {doc for doc in self._all(among) if low <= dates[doc] < high}
            case Serials(numbers):
                return self._with_serials(numbers, among)
            case Not(child):
                return self._all(among) - self.matches(child, among)
            case And(children):
                for child in sorted(children, key=_cost):
                    among = self.matches(child, among)
                return self._all(among)
            case Or(children):
                found: set[int] = set()
                for child in children:
                    found |= self.matches(child, among)
                return found

    def scores(self, docs: Set[int], ranking: Ranking) -> dict[int, float]:
        """May also hold records that were not asked for."""
        scores = dict.fromkeys(docs, 0.0)
        for place, (term, weight) in enumerate(ranking.weights.items() if docs else ()):
            deadline.check()
            missing = len(scores)
            for field in WEIGHT_FIELDS:  # a record has a term in one of them at most
                postings = self.postings(field, term) if missing else NO_POSTINGS
                if not place and field == WEIGHT_FIELDS[0] and missing <= len(postings.docs) <= 2 * missing:
                    # Nothing to add to yet, so this can run in C. It is all that a one-word query needs.
                    scores.update(zip(postings.docs, map(weight.__mul__, postings.weights), strict=True))
                    missing = len(scores) - len(postings.docs)
                else:
                    missing -= _add_gains(scores, postings, weight)
        for node, bonus in ranking.bonuses:
            for doc in self.matches(node, docs):
                scores[doc] += bonus
        return scores

    def postings(self, field: str, term: str) -> TermPostings:
        if (field, term) not in self._postings:
            self._postings[field, term] = next(self.segment.postings(field, [term]), NO_POSTINGS)
        return self._postings[field, term]

    def _all(self, among: Set[int] | None) -> Set[int]:
        return set(range(self.segment.count)) if among is None else among

    def _with_serials(self, numbers: Set[int], among: Set[int] | None) -> Set[int]:
        if not numbers:
            return set()
        serials = self.segment.column("serial")
        if among is None:
            return set(compress(count(), map(numbers.__contains__, serials)))
        return {doc for doc in among if serials[doc] in numbers}

    def _union(self, node: Terms | Prefix | Glob) -> Set[int]:
        match node:
            case Terms(field, (term,)):
                return set(self.postings(field, term).docs)
            case Terms(field, terms):
                listed: Collection[str] = terms
            case Prefix(field, prefix):
                listed = dict(self.segment.terms(field, prefix))
            case Glob(field, pattern):
                listed = self.segment.fitting(field, pattern)
        return set().union(*(postings.docs for postings in self.segment.postings(field, listed)))

    def _phrase(self, field: str, terms: tuple[str, ...], among: Set[int] | None) -> Set[int]:
        if (known := self._phrases.get((field, terms))) is not None:
            return known if among is None else known & among
        candidates = among
        counts = self.segment.frequencies(field, set(terms))
        for term in sorted(set(terms), key=lambda term: counts.get(term, 0)):
            docs = self._values(field, term).keys()
            candidates = set(docs) if candidates is None else docs & candidates
            if not candidates:
                break
        found = set()
        for doc in candidates or ():
            starts: Collection[int] = positions(self._values(field, terms[0])[doc])
            for offset, term in enumerate(terms[1:], 1):
                places = positions(self._values(field, term)[doc])
                if not (starts := [start for start in starts if start + offset in places]):
                    break
            else:
                found.add(doc)
        if among is None:
            self._phrases[field, terms] = found
        return found

    def _values(self, field: str, term: str) -> dict[int, bytes]:
        if (field, term) not in self._positions:
            postings = self.postings(field, term)
            self._positions[field, term] = dict(zip(postings.docs, postings.values, strict=True))
        return self._positions[field, term]


def _add_gains(scores: dict[int, float], postings: TermPostings, weight: float) -> int:
    """Returns how many records gained."""
    docs, term_weights, _ = postings
    gained = 0
    if len(scores) * _BISECT_COST < len(docs):
        for doc in scores:
            at = bisect_left(docs, doc)
            if at < len(docs) and docs[at] == doc:
                scores[doc] += term_weights[at] * weight
                gained += 1
    else:
        for doc, term_weight in zip(docs, term_weights, strict=True):
            if doc in scores:
                scores[doc] += term_weight * weight
                gained += 1
    return gained


def _cost(node: Node) -> int:
    """Cheap and selective clauses go first, so that the others look at few records, or at none."""
    match node:
        case Terms() | Prefix() | Glob():
            return 0
        case And(children) | Or(children):
            return max(map(_cost, children), default=0)
        case Phrase():
            return 1
        case _:
            return 2
