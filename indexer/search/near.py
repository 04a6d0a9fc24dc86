"""Fills a short page with the results that are closest to the words, and suggests a better spelling."""

import re
from collections.abc import Sequence, Set
from itertools import islice
from typing import NamedTuple

from ..model.tree import Ranking, Terms, all_of, any_of
from ..store.protocol import Snapshot
from .folding import Group, grouped
from .matching import Matched, Request
from .query.plan import Plan
from .query.spelling import correct, correct_label
from .ranking.weights import Weighing, stock_words, weigh

_MACHINE_OUTPUT = re.compile(r'[0-9]{2}|: |[="[]|fail|error|cannot|unable', re.IGNORECASE)


class Near(NamedTuple):
    weighing: Weighing
    groups: Sequence[Group] = ()
    suggestion: str | None = None
    stock: Set[str] = frozenset()  # the words that stand only in a library's stock clauses


def find_near(snapshot: Snapshot, request: Request, matched: Matched, hits: Sequence[Group], room: int) -> Near:
    plan, weighing = matched.plan, matched.weighing
    suggestion = None if hits else correct_label(snapshot, request.query, plan)
    correction = None if suggestion else correct(snapshot, request.query, plan)
    if correction:
        suggestion = correction.query
    stock = stock_words(snapshot, plan)
    if correction or stock:
        weighing = weigh(snapshot, plan, correction.words if correction else (), stock)
    if not _MACHINE_OUTPUT.search(request.query):
        weighing = weighing._replace(runs=[])  # in all of a history they are slow to find, and prose gains nothing
    groups = _closest(snapshot, plan, weighing, hits, room, fold=request.fold) if plan.wanted else []
    return Near(weighing, groups, suggestion, stock)


def _closest(
    snapshot: Snapshot, plan: Plan, weighing: Weighing, hits: Sequence[Group], room: int, *, fold: bool
) -> list[Group]:
    def identity(group: Group) -> int:
        return group.lead.change if fold else group.lead.serial

    shown = set(map(identity, hits))
    bonuses = [*plan.named, *weighing.runs]
    near: list[Group] = []
    # The records with one of the weightiest terms are far fewer, and mostly enough.
    for terms in dict.fromkeys([weighing.telling(), tuple(weighing.weights)]):
        shares_a_term = any_of(Terms("text", terms), Terms("context", terms), *(node for node, _ in bonuses))
        matches = snapshot.find(all_of(plan.filters, shares_a_term), Ranking(weighing.weights, bonuses))
        groups = grouped(snapshot, plan, matches, "relevance", fold=fold, expected=room + len(hits))
        near = list(islice((group for group in groups if identity(group) not in shown), room))
        if len(near) == room:
            break
    return near
