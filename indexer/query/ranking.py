"""Weighs a query's terms. With the impacts that `document` stores, this makes the score BM25F."""

import math
from typing import NamedTuple

from ..engines.protocol import Snapshot
from ..text.tokens import Word
from .plan import Plan

_MOST_TERMS = 48


class Weighing(NamedTuple):
    weights: dict[str, float]
    shown: dict[str, float]  # the terms worth highlighting
    telling: tuple[str, ...]  # a near result has at least one of these


def weigh(snapshot: Snapshot, plan: Plan, corrections: list[Word]) -> Weighing:
    shares: dict[str, float] = {}
    for word in [*(wanted.word for wanted in plan.wanted), *corrections]:
        for term in (*word.parts, *word.runs, *filter(None, [word.whole])):
            shares[term] = 1.0
    shares |= dict.fromkeys(plan.expansions, 1.0)
    total = sum(info.records for info in snapshot.sources.values())
    counts = snapshot.frequencies("text", shares)
    weights = {
        term: shares[term] * math.log(1 + (max(total - n, 0) + 0.5) / (n + 0.5)) / 255 for term, n in counts.items()
    }
    return Weighing(weights, weights, tuple(weights))
