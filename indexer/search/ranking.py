"""Weighs a query's terms. With the stored term weights, this makes the score BM25F."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..model.tree import Node, Phrase
from ..store.protocol import Snapshot
from ..store.schema.document import HIGHEST_WEIGHT
from ..text.tokens import Word, stem
from .query.plan import Plan, Wanted

_REPEATED = 0.5  # what each repetition of a term adds
_JOINED = 0.5  # the whole of an identifier, besides its parts
_GLUED = 0.2  # "daemon set" as daemonset
_MOST_TERMS = 48
# In a sentence, a term that a tenth of a large history has is noise, and the dearest to read.
_SENTENCE_TERMS, _COMMON_SHARE, _COMMON_FROM = 6, 0.1, 1000
_TELLING_SHARE = 0.6
# A body that has several of the query's words in a row most likely quotes the same line. Shorter runs rank worse.
_RUN_LENGTH, _RUN_SHARE, _MOST_RUNS = 4, 0.8, 40
# A clause that several changes quote, behind the line's own words, is a library's error. It says little of the fault.
_STOCK_WORDS, _STOCK_CHANGES, _STOCK_SHARE, _MOST_CLAUSES = 5, 3, 0.25, 8


class Weighing(NamedTuple):
    weights: dict[str, float]  # the weightiest first
    runs: list[tuple[Node, float]]

    def telling(self) -> tuple[str, ...]:
        """The weightiest terms. A record with none of them rarely comes close, so it is scored last, if at all."""
        enough = _TELLING_SHARE * sum(self.weights.values())
        count = sum(total < enough for total in accumulate(self.weights.values())) + 1
        return tuple(self.weights)[:count]


def stock_words(snapshot: Snapshot, plan: Plan) -> set[str]:
    """Those of a pasted line that stand only in its stock clauses, as they were typed."""
    clauses: list[list[Wanted]] = [[]]
    for wanted in plan.wanted:
        clauses[-1].append(wanted)
        clauses += [[]] * wanted.typed.endswith(":")
    first = next((at for at, clause in enumerate(clauses) if _has_own_words(clause)), len(clauses))
    stock = [clause for clause in clauses[first + 1 : first + _MOST_CLAUSES] if _is_stock(snapshot, clause)]
    own = {wanted.typed for clause in clauses if clause not in stock for wanted in clause}
    return {wanted.typed for clause in stock for wanted in clause} - own


def _has_own_words(clause: list[Wanted]) -> bool:
    """A time, a host and a process come first, and are no sentence."""
    return "111" in "".join("1" if wanted.typed.rstrip(":").isalpha() else "0" for wanted in clause)


def _is_stock(snapshot: Snapshot, clause: list[Wanted]) -> bool:
    parts = tuple(part for wanted in clause for part in wanted.word.parts)
    return len(parts) >= _STOCK_WORDS and snapshot.find(Phrase("body", parts[:_RUN_LENGTH])).changes() >= _STOCK_CHANGES


def weigh(snapshot: Snapshot, plan: Plan, corrections: Sequence[Word] = (), stock: Collection[str] = ()) -> Weighing:
    typed = [wanted.word for wanted in plan.wanted]
    shares: dict[str, float] = {}
    parts = [part for word in typed for part in word.parts]
    for part in parts:
        shares[part] = shares[part] + _REPEATED if part in shares else 1.0
    is_sentence = len(shares) > _SENTENCE_TERMS
    spellings = [spelling for word in typed for spelling in word.spellings]
    for terms, share in (
        ([*plan.expansions, *(part for word in corrections for part in word.parts)], 1.0),
        ([term for word in (*typed, *corrections) for term in (*word.runs, word.whole) if term], _JOINED),
        ([stem(one + two) for one, two in pairwise(spellings) if not is_sentence and two.isalpha()], _GLUED),
    ):
        shares = dict.fromkeys(terms, share) | shares
    total = sum(info.records for info in snapshot.sources.values())
    counts = snapshot.frequencies("text", shares) if shares else {}
    if unseen := [term for term, share in shares.items() if term not in counts and share >= 1]:
        counts |= snapshot.frequencies("context", unseen)
    rarity = {term: math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5)) for term, count in counts.items()}
    own = {term for wanted in plan.wanted if wanted.typed not in stock for term in wanted.word.terms}
    for term in ({term for word in typed for term in word.terms} - own) & rarity.keys():
        rarity[term] *= _STOCK_SHARE
    common = {
        term for term, count in counts.items() if is_sentence and count > max(total * _COMMON_SHARE, _COMMON_FROM)
    }
    weights = {term: shares[term] * rarity[term] / HIGHEST_WEIGHT for term in counts.keys() - common or counts}
    windows = dict.fromkeys(tuple(parts[at : at + _RUN_LENGTH]) for at in range(len(parts) - _RUN_LENGTH + 1))
    runs = {
        run: _RUN_SHARE * sum(map(rarity.__getitem__, run)) / len(run) for run in windows if rarity.keys() >= set(run)
    }
    return Weighing(
        {term: weights[term] for term in sorted(weights, key=lambda term: (-weights[term], term))[:_MOST_TERMS]},
        [(Phrase("body", run), runs[run]) for run in sorted(runs, key=lambda run: -runs[run])[:_MOST_RUNS]],
    )
