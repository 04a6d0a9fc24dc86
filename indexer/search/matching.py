"""Finds the records that meet a query, in order and folded into changes."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..errors import QueryError
from ..lookup.forms import without_secrets
from ..model.qualifiers import SORTS
from ..model.tree import NOTHING, Ranking, any_of
from ..store.protocol import Matches, Snapshot
from .folding import Group, grouped
from .query.paste import Paste, as_paste
from .query.plan import Plan, make_plan
from .ranking.weights import Weighing, weigh

_NUMBERED = re.compile("[#!][0-9]+")
_ONE_PAGE = "A paste gives one page of related changes, the closest first. For more, raise the limit."


class Request(NamedTuple):
    query: str
    limit: int
    page: int
    sort: str
    fold: bool


class Matched(NamedTuple):
    plan: Plan
    weighing: Weighing
    matches: Matches
    groups: Iterator[Group]  # from the start of the page that was asked for
    paste: Paste | None


def match(snapshot: Snapshot, request: Request) -> Matched:
    query, limit, page, sort, fold = request
    if sort not in SORTS:
        raise QueryError(f"sort is one of {', '.join(SORTS)}.")
    check_paging(limit, page)
    paste = as_paste(query)
    plan = _plan_of_paste(snapshot, paste) if paste else _with_reference_checked(snapshot, make_plan(snapshot, query))
    if paste and (page > 1 or sort != "relevance"):
        plan = plan._replace(warnings=[*plan.warnings, _ONE_PAGE])
    weighing = weigh(snapshot, plan)
    ranking = Ranking(weighing.weights, [*plan.named, *weighing.runs]) if weighing.weights or plan.named else None
    matches = snapshot.find(plan.match, ranking)
    order = "newest" if sort == "relevance" and not ranking else sort
    groups = grouped(snapshot, plan, matches, order, fold=fold, expected=limit * page + 1 if limit else 0)
    return Matched(plan, weighing, matches, islice(groups, limit * (page - 1), None), paste)


def check_paging(limit: int, page: int) -> None:
    if limit < 0 or page < 1 or (page > 1 and not limit):
        raise QueryError("limit is 0 (all) or more, and page is 1 or more. With limit 0 there is only one page.")
    if page * limit > limits.PAGE_DEPTH:
        raise QueryError(
            f"Pages reach {limits.PAGE_DEPTH:,} results deep. Narrow the query, or ask for all with limit 0."
        )


def _plan_of_paste(snapshot: Snapshot, paste: Paste) -> Plan:
    """No record is expected to have all of a paste's words, so it has related changes and no matches."""
    try:
        plan = make_plan(snapshot, paste.filters)
    except QueryError as error:
        error.suggestion = error.suggestion and f"{paste.text}\n{error.suggestion}"
        raise
    return Plan(NOTHING, plan.match, lines=plan.lines, warnings=plan.warnings)


def _with_reference_checked(snapshot: Snapshot, plan: Plan) -> Plan:
    """Warns where the whole query is a reference, and the index has nothing of that name."""
    if not plan.reference or snapshot.find(any_of(*(node for node, _ in plan.named))).total:
        return plan
    # A bare number stands in many messages by chance. A hash or a URL does not.
    remaining = NOTHING if _NUMBERED.fullmatch(plan.reference) else plan.match
    warning = f"Nothing in the index is named {without_secrets(plan.reference)}."
    return plan._replace(match=remaining, warnings=[warning])
