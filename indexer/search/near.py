"""Fills a short page with the results that are closest to the words, and suggests a better spelling."""

import re
from collections.abc import Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from ..model.tree import Ranking, Terms, all_of, any_of
from ..store.protocol import Snapshot
from .folding import Group, grouped
from .matching import Matched, Request
from .query.plan import Plan, required
from .query.spelling import correct, correct_label
from .ranking.description import Description
from .ranking.weights import Weighing, stock_words, weigh

_MACHINE_OUTPUT = re.compile(r'[0-9]{2}|: |[="[]|fail|error|cannot|unable', re.IGNORECASE)
_SENTENCE_WORDS = 4  # fewer are keywords, which do not wait for the words of the code to load
_NEAR_WITHOUT_LIMIT = 10


class Near(NamedTuple):
    weighing: Weighing
    groups: Sequence[Group] = ()
    is_fix: bool = False  # whether the first is very likely the fix
    marked: Mapping[str, float] = {}  # the terms to mark, where they are not those of the weighing
    suggestion: str | None = None
    stock: Set[str] = frozenset()  # the words that stand only in a library's stock clauses


def find_near(snapshot: Snapshot, request: Request, matched: Matched, hits: Sequence[Group], version: str) -> Near:
    plan, paste = matched.plan, matched.paste
    room = (request.limit or _NEAR_WITHOUT_LIMIT) - len(hits)
    if request.page > 1 or room <= 0:
        return Near(matched.weighing)
    if paste:
        return _with_related(snapshot, plan, Near(matched.weighing), paste.text, hits, room, version)
    if not _wants_near(plan, has_hits=bool(hits)):
        return Near(matched.weighing)
    near, corrections = _weighed_again(snapshot, request.query, matched, has_hits=bool(hits))
    if request.fold and len(plan.wanted) >= _SENTENCE_WORDS and has_code(snapshot, sources_of(snapshot, plan)):
        text = " ".join([*(wanted.typed for wanted in plan.wanted), *corrections])
        return _with_related(snapshot, plan, near, text, hits, room, version)
    if not plan.wanted:
        return near
    return near._replace(groups=_closest(snapshot, plan, near.weighing, hits, room, fold=request.fold))


def sources_of(snapshot: Snapshot, plan: Plan) -> set[str]:
    return required(plan.filters, "repo") or set(snapshot.sources)


def has_code(snapshot: Snapshot, sources: Set[str]) -> bool:
    return any(info.diffs and info.diffs["packs"] for name, info in snapshot.sources.items() if name in sources)


def _wants_near(plan: Plan, *, has_hits: bool) -> bool:
    # A commit or pull request that is named is the whole answer, also where it is not there.
    if plan.reference or (has_hits and plan.named and len(plan.wanted) == 1):
        return False
    return bool(plan.wanted) or (bool(plan.labels) and not has_hits)


def _weighed_again(snapshot: Snapshot, query: str, matched: Matched, *, has_hits: bool) -> tuple[Near, list[str]]:
    """Corrected words count too, and a library's error counts less. Also gives the corrected words."""
    plan, weighing = matched.plan, matched.weighing
    suggestion = None if has_hits else correct_label(snapshot, query, plan)
    correction = None if suggestion else correct(snapshot, query, plan)
    corrected = correction.words if correction else []
    stock = stock_words(snapshot, plan)
    if corrected or stock:
        weighing = weigh(snapshot, plan, corrected, stock)
    if not _MACHINE_OUTPUT.search(query):
        weighing = weighing._replace(runs=[])  # in all of a history they are slow to find, and prose gains nothing
    near = Near(weighing, suggestion=correction.query if correction else suggestion, stock=stock)
    return near, [spelling for word in corrected for spelling in word.spellings]


def _with_related(
    snapshot: Snapshot, plan: Plan, near: Near, text: str, hits: Sequence[Group], room: int, version: str
) -> Near:
    from .related import Asked, find_related  # NumPy is slow to load

    asked = Asked(
        Description(text, near.stock),
        plan.filters,
        sources_of(snapshot, plan),
        version,
        bonuses=[*plan.named, *near.weighing.runs],
        shown={group.lead.change for group in hits},
    )
    related = find_related(snapshot, asked, room)
    return near._replace(groups=related.groups, is_fix=related.is_fix, marked=related.weights)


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
