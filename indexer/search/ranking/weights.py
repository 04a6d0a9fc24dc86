"""Weighs a query's terms. With the stored term weights, this makes the score BM25F."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from ...model.tree import Node, Phrase
from ...store.protocol import Snapshot
from ...store.schema.document import HIGHEST_WEIGHT
from ...text.tokens import Word, stem
from ..query.plan import Plan, Wanted

_REPEATED = 0.5  # what each repetition of a term adds
_JOINED = 0.5  # the whole of an identifier, besides its parts
_GLUED = 0.2  # "daemon set" as daemonset
_MOST_TERMS = 48
# In a sentence, a term that a tenth of a large history has is noise, and the dearest to read.
_SENTENCE_TERMS = 6
_COMMON_SHARE = 0.1
_COMMON_FROM = 1000
_TELLING_SHARE = 0.6
# A body that has several of the query's words in a row most likely quotes the same line. Shorter runs rank worse.
_RUN_LENGTH = 4
_RUN_SHARE = 0.8
_MOST_RUNS = 40
# A clause that several changes quote, behind the line's own words, is a library's error. It says little of the fault.
_STOCK_WORDS = 5
_STOCK_CHANGES = 3
_STOCK_SHARE = 0.25
_MOST_CLAUSES = 8
_OWN_WORDS = 3


class Weighing(NamedTuple):
    weights: dict[str, float]  # the weightiest first
    runs: list[tuple[Node, float]]

    def telling(self) -> tuple[str, ...]:
        """The weightiest terms. A record with none of them rarely comes close, so it is scored last, if at all."""
        enough = _TELLING_SHARE * sum(self.weights.values())
        count = sum(total < enough for total in accumulate(self.weights.values())) + 1
        return tuple(self.weights)[:count]


def stock_words(snapshot: Snapshot, plan: Plan) -> set[str]:
    """The words of a pasted line that stand only in its stock clauses, as they were typed."""
    clauses: list[list[Wanted]] = [[]]
    for wanted in plan.wanted:
        clauses[-1].append(wanted)
        if wanted.typed.endswith(":"):
            clauses.append([])
    first = next((at for at, clause in enumerate(clauses) if _has_own_words(clause)), len(clauses))
    stock = [clause for clause in clauses[first + 1 : first + _MOST_CLAUSES] if _is_stock(snapshot, clause)]
    own = {wanted.typed for clause in clauses if clause not in stock for wanted in clause}
    return {wanted.typed for clause in stock for wanted in clause} - own


def _has_own_words(clause: list[Wanted]) -> bool:
    """A time, a host and a process come first, and are no sentence."""
    return _has_run_of(_OWN_WORDS, (wanted.typed.rstrip(":").isalpha() for wanted in clause))


def _has_run_of(length: int, flags: Iterable[bool]) -> bool:
    return any(flag and len(list(run)) >= length for flag, run in groupby(flags))


def _is_stock(snapshot: Snapshot, clause: list[Wanted]) -> bool:
    parts = tuple(part for wanted in clause for part in wanted.word.parts)
    return len(parts) >= _STOCK_WORDS and snapshot.find(Phrase("body", parts[:_RUN_LENGTH])).changes() >= _STOCK_CHANGES


def weigh(snapshot: Snapshot, plan: Plan, corrections: Sequence[Word] = (), stock: Collection[str] = ()) -> Weighing:
    parts = [part for wanted in plan.wanted for part in wanted.word.parts]
    is_sentence = len(set(parts)) > _SENTENCE_TERMS
    shares = _shares(plan, corrections, is_sentence=is_sentence)
    total = sum(info.records for info in snapshot.sources.values())
    counts = _record_counts(snapshot, shares)
    rarities = {term: rarity(count, total) for term, count in counts.items()}
    for term in _stock_terms(plan, stock) & rarities.keys():
        rarities[term] *= _STOCK_SHARE
    kept = _uncommon(counts, total) if is_sentence else list(counts)
    weights = {term: shares[term] * rarities[term] / HIGHEST_WEIGHT for term in kept}
    return Weighing(weightiest(weights, _MOST_TERMS), _run_bonuses(parts, rarities))


def rarity(count: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def weightiest(weights: Mapping[str, float], most: int) -> dict[str, float]:
    return {term: weights[term] for term in sorted(weights, key=lambda term: (-weights[term], term))[:most]}


def _shares(plan: Plan, corrections: Sequence[Word], *, is_sentence: bool) -> dict[str, float]:
    """How much the query asks for each term. One that comes in several ways keeps the share of the first."""
    typed = [wanted.word for wanted in plan.wanted]
    shares: dict[str, float] = {}
    for part in (part for word in typed for part in word.parts):
        shares[part] = shares[part] + _REPEATED if part in shares else 1.0
    for term in (*plan.expansions, *(part for word in corrections for part in word.parts)):
        shares.setdefault(term, 1.0)
    for word in (*typed, *corrections):
        for term in filter(None, (*word.runs, word.whole)):
            shares.setdefault(term, _JOINED)
    if not is_sentence:
        for term in _glued(typed):
            shares.setdefault(term, _GLUED)
    return shares


def _glued(typed: Sequence[Word]) -> list[str]:
    spellings = [spelling for word in typed for spelling in word.spellings]
    return [stem(one + two) for one, two in pairwise(spellings) if two.isalpha()]


def _record_counts(snapshot: Snapshot, shares: Mapping[str, float]) -> dict[str, int]:
    """A typed word that no message has may still be in a path, or in the title of a merge's commit."""
    counts = snapshot.frequencies("text", shares) if shares else {}
    if unseen := [term for term, share in shares.items() if term not in counts and share >= 1]:
        counts |= snapshot.frequencies("context", unseen)
    return counts


def _stock_terms(plan: Plan, stock: Collection[str]) -> set[str]:
    own = {term for wanted in plan.wanted if wanted.typed not in stock for term in wanted.word.terms}
    return {term for wanted in plan.wanted for term in wanted.word.terms} - own


def _uncommon(counts: Mapping[str, int], total: int) -> list[str]:
    """If all are common, all stay."""
    most = max(total * _COMMON_SHARE, _COMMON_FROM)
    return [term for term, count in counts.items() if count <= most] or list(counts)


def _run_bonuses(parts: Sequence[str], rarities: Mapping[str, float]) -> list[tuple[Node, float]]:
    bonuses: dict[tuple[str, ...], float] = {}
    for start in range(len(parts) - _RUN_LENGTH + 1):
        run = tuple(parts[start : start + _RUN_LENGTH])
        if rarities.keys() >= set(run):
            bonuses[run] = _RUN_SHARE * sum(rarities[term] for term in run) / len(run)
    return [(Phrase("body", run), bonuses[run]) for run in sorted(bonuses, key=lambda run: -bonuses[run])[:_MOST_RUNS]]
