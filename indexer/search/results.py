"""Answers a query: matches, folds each change into one hit, pages, and fills a short page with near results."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..errors import QueryError
from ..lookup.versions import refs_named
from ..model.qualifiers import FACETS, SORTS
from ..model.record import Record, number_for
from ..model.tree import NOTHING, Ranking, Terms, all_of, any_of
from ..parse.traces import places_in
from ..store.cached import presences_of
from ..store.loading import load_all
from ..store.protocol import Matches, Snapshot
from ..text.controls import readable
from ..text.snippets import Highlighter
from ..types import Best, Frame, Hit, Link, Printed, Results
from .folding import ChangeGrouper, Group, unfolded
from .hits import to_hits
from .query.parser import fitted
from .query.plan import Plan, make_plan, required, without_filters
from .ranking import Weighing, stock_words, weigh

_FACET_VALUES = 30
_NEAR_WITHOUT_LIMIT = 10
_MACHINE_OUTPUT = re.compile(r'[0-9]{2}|: |[="[]|fail|error|cannot|unable', re.IGNORECASE)
_KEYWORDS = re.compile(r"[\w-]+(?: [\w-]+){0,3}")  # too few, and too plain, for a line of a log
_NUMBERED = re.compile("[#!][0-9]+")
# With no match, the closest result is the answer if it has this much of the words that hold no digit.
_CLOSE_SHARE, _CLOSE_WORDS = 0.7, 3


class Request(NamedTuple):
    query: str
    limit: int
    page: int
    sort: str
    fold: bool


def search(snapshot: Snapshot, request: Request, version: str | None, *, facets: bool, expand: bool) -> Results:
    whole, query, version = request.query, fitted(request.query), readable(version or "").strip()
    request = request._replace(query=readable(query))
    plan, weighing, matches, ordered = _run(snapshot, request)
    sources = required(plan.match, "repo") or set(snapshot.sources)
    frames, warnings = _frames(snapshot, whole, version, sources) if request.page == 1 else ([], [])
    if query != whole and not frames:
        warnings.append(f"Only the first {len(query.split())} words were used.")
    limit = request.limit
    page = list(islice(ordered, limit + 1 if limit else None))
    more, page = bool(limit) and len(page) > limit, page[: limit or None]
    near: list[Group] = []
    suggestion, stock = None, set[str]()
    room = (limit or _NEAR_WITHOUT_LIMIT) - len(page)
    # A commit or pull request that is named is the whole answer, also where it is not there.
    is_named = bool(plan.reference) or bool(page and plan.named and len(plan.wanted) == 1)
    if (
        request.page == 1
        and room > 0
        and not (is_named or _has_leads(frames))
        and (plan.wanted or (plan.labels and not page))
    ):
        from .query.spelling import correct, correct_label

        suggestion = None if page else correct_label(snapshot, request.query, plan)
        correction, stock = None if suggestion else correct(snapshot, request.query, plan), stock_words(snapshot, plan)
        if correction or stock:
            weighing = weigh(snapshot, plan, correction.words if correction else (), stock)
        suggestion = correction.query if correction else suggestion
        if not _MACHINE_OUTPUT.search(request.query):
            weighing = weighing._replace(runs=[])  # in all of a history they are slow to find, and prose gains nothing
        near = _near(snapshot, plan, weighing, page, room, request.fold) if plan.wanted else []
    highlighter = Highlighter(weighing.weights)
    hits = to_hits(snapshot, plan, page, highlighter, expand=expand, is_near=False)
    near_hits = to_hits(snapshot, plan, near, highlighter, expand=expand, is_near=True)
    code = (
        _code(snapshot, request.query, plan, version, sources) if request.page == 1 and not _has_leads(frames) else []
    )
    counts = matches.facets(FACETS) if facets else {}
    best: Best | None = "frames" if _has_leads(frames) else _best(plan, matches.total, near_hits, code, stock)
    if version:
        _mark_included(
            snapshot,
            [*hits, *near_hits, *(link for each in code for link in (each["added"], *each["changed"]))],
            version,
        )
    return {
        "query": readable(whole) if frames else request.query,
        "total": matches.total,
        "changes": matches.changes(),
        "page": request.page,
        "more": more,
        "best": best,
        "hits": hits,
        "near": near_hits,
        "code": code,
        "frames": frames,
        "excluded": list(plan.excluded),
        "without_sig": counts["sig"].pop("", 0) if facets else None,
        "facets": _commonest(counts),
        "suggestion": suggestion,
        "warnings": [*warnings, *plan.warnings],
    }


def records(snapshot: Snapshot, request: Request, warn: Callable[[str], None] | None = None) -> Iterator[Record]:
    """The records that lead the hits, without holding them all at once."""
    plan, _, _, groups = _run(snapshot, request)
    if warn:
        for warning in plan.warnings:
            warn(warning)
    return load_all(snapshot, (group.lead for group in islice(groups, request.limit or None)))


def check_paging(limit: int, page: int) -> None:
    if limit < 0 or page < 1 or (page > 1 and not limit):
        raise QueryError("limit is 0 (all) or more, and page is 1 or more. With limit 0 there is only one page.")
    if page * limit > limits.PAGE_DEPTH:
        raise QueryError(
            f"Pages reach {limits.PAGE_DEPTH:,} results deep. Narrow the query, or ask for all with limit 0."
        )


def _mark_included(snapshot: Snapshot, links: list[Link], version: str) -> None:
    """One from a source that has no such version gets no mark."""
    for source, [ref] in refs_named(snapshot, [version]).items():
        presences = presences_of(snapshot, source)
        for link in links:
            if link["source"] == source:
                link["included"] = presences.places[ref] in presences.of(number_for(link["id"])).in_effect


def _run(snapshot: Snapshot, request: Request) -> tuple[Plan, Weighing, Matches, Iterator[Group]]:
    query, limit, page, sort, fold = request
    if sort not in SORTS:
        raise QueryError(f"sort is one of {', '.join(SORTS)}.")
    check_paging(limit, page)
    plan = make_plan(snapshot, query)
    if plan.reference and not snapshot.find(any_of(*(node for node, _ in plan.named))).total:
        # A bare number stands in many messages by chance. A hash or a URL does not.
        match = NOTHING if _NUMBERED.fullmatch(plan.reference) else plan.match
        plan = plan._replace(match=match, warnings=[f"Nothing in the index is named {plan.reference}."])
    weighing = weigh(snapshot, plan)
    ranked = weighing.weights or plan.named
    matches = snapshot.find(plan.match, Ranking(weighing.weights, [*plan.named, *weighing.runs]) if ranked else None)
    order = "newest" if sort == "relevance" and not ranked else sort
    groups = _groups(snapshot, plan, matches, order, fold, limit * page + 1 if limit else 0)
    return plan, weighing, matches, islice(groups, limit * (page - 1), None)


def _groups(snapshot: Snapshot, plan: Plan, matches: Matches, sort: str, fold: bool, expected: int) -> Iterator[Group]:
    if not fold:
        return unfolded(matches, sort)
    grouper = ChangeGrouper(snapshot, plan, matches)
    return grouper.by_relevance(expected) if sort == "relevance" else grouper.by_date(sort, expected)


def _near(snapshot: Snapshot, plan: Plan, weighing: Weighing, hits: list[Group], room: int, fold: bool) -> list[Group]:
    def identity(group: Group) -> int:
        return group.lead.change if fold else group.lead.serial

    shown, near = set(map(identity, hits)), list[Group]()
    bonuses = [*plan.named, *weighing.runs]
    for terms in dict.fromkeys([weighing.telling(), tuple(weighing.weights)]):
        shares_a_term = any_of(Terms("text", terms), Terms("context", terms), *(node for node, _ in bonuses))
        matches = snapshot.find(all_of(plan.filters, shares_a_term), Ranking(weighing.weights, bonuses))
        groups = _groups(snapshot, plan, matches, "relevance", fold, room + len(hits))
        near = list(islice((group for group in groups if identity(group) not in shown), room))
        if len(near) == room:
            break
    return near


def _frames(snapshot: Snapshot, text: str, version: str, sources: set[str]) -> tuple[list[Frame], list[str]]:
    if not (places := places_in(text)):
        return [], []
    from .frames.tracer import trace

    return trace(snapshot, places, version, sources)


def _has_leads(frames: list[Frame]) -> bool:
    return any(frame["later"] or frame["last_changed"] for frame in frames)


def _code(snapshot: Snapshot, query: str, plan: Plan, version: str, sources: set[str]) -> list[Printed]:
    if plan.lines or len(plan.wanted) < 3 or not any(info.diffs for info in snapshot.sources.values()):
        return []
    if (typed := without_filters(query)).islower() and _KEYWORDS.fullmatch(typed):
        return []
    from .printed import printed_by

    return printed_by(snapshot, query, version, sources)


def _best(plan: Plan, total: int, near: list[Hit], code: list[Printed], stock: set[str]) -> Best | None:
    """A message that quotes the line most likely fixed it, so the code leads only where it explains more."""
    if total:
        return "hits"
    words = {wanted.typed for wanted in plan.wanted if not any(map(str.isdigit, wanted.typed))} - stock
    shared = words.difference(near[0]["lacks"]) if near else set()
    share = len(shared) / len(words) if len(shared) >= _CLOSE_WORDS else 0
    if share >= _CLOSE_SHARE and not (code and share < 1 and code[0]["share"] >= share - 0.2):
        return "near"
    return "code" if code else None


def _commonest(every: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    facets = {}
    for name, counts in every.items():
        values = sorted(counts)
        if name != "month":
            values = sorted(values, key=counts.__getitem__, reverse=True)[:_FACET_VALUES]
        facets[name] = {value: counts[value] for value in values}
    return facets
