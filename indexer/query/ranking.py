"""Weighs a query's terms. With the stored term weights, this makes the score BM25F."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..engines.protocol import Snapshot
from ..model.tree import Node, Phrase
from ..schema.document import HIGHEST_WEIGHT
from ..text.tokens import Word, stem
from .plan import Plan

_REPEATED = 0.5  # what each repetition of a term adds
_JOINED = 0.5  # the whole of an identifier, besides its parts
_GLUED = 0.2  # "daemon set" as daemonset
_MOST_TERMS = 48
# In a sentence, a term that a tenth of a large history has is noise, and the dearest to read.
_SENTENCE_TERMS, _COMMON_SHARE, _COMMON_FROM = 6, 0.1, 1000
_TELLING_SHARE = 0.6
# A body that has several of the query's words in a row most likely quotes the same line. Shorter runs rank worse.
_RUN_LENGTH, _RUN_SHARE, _MOST_RUNS = 4, 0.8, 40


class Weighing(NamedTuple):
    weights: dict[str, float]  # the weightiest first
    runs: list[tuple[Node, float]]

    def telling(self) -> tuple[str, ...]:
        """The weightiest terms. A record with none of them rarely comes close, so it is scored last, if at all."""
        enough = _TELLING_SHARE * sum(self.weights.values())
        count = sum(total < enough for total in accumulate(self.weights.values())) + 1
        return tuple(self.weights)[:count]


def weigh(snapshot: Snapshot, plan: Plan, corrections: Sequence[Word] = ()) -> Weighing:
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
