"""Answers a query: matches, folds each change into one hit, pages, and fills a short page with near results."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..engines.protocol import Matches, Row, Snapshot
from ..errors import QueryError
from ..model.qualifiers import FACETS, SORTS
from ..model.record import Record, number_for
from ..model.tree import Node, Ranking, Terms, all_of, any_of
from ..query.filters import Filters
from ..query.parser import readable
from ..query.plan import Plan, make_plan
from ..query.ranking import Weighing, weigh
from ..query.refs import standings_of
from ..text.snippets import Highlighter, Snippet
from ..types import Hit, OnRequest, Passage, Results, SnippetField
from .folding import ChangeGrouper, Group, unfolded

_FACET_VALUES = 30
_NEAR_WITHOUT_LIMIT = 10
_LOAD_BATCH = 500
_MACHINE_OUTPUT = re.compile(r'[0-9]{2}|: |[="[]|fail|error|cannot|unable', re.IGNORECASE)


class Request(NamedTuple):
    query: str
    limit: int
    page: int
    sort: str
    fold: bool


def search(snapshot: Snapshot, request: Request, *, facets: bool, expand: bool) -> Results:
    plan, weighing, matches, ordered = _run(snapshot, request)
    limit = request.limit
    page = list(islice(ordered, limit + 1 if limit else None))
    more, page = bool(limit) and len(page) > limit, page[: limit or None]
    near: list[Group] = []
    suggestion = None
    room = (limit or _NEAR_WITHOUT_LIMIT) - len(page)
    # A page with a named commit or pull request on it is already the answer.
    if request.page == 1 and room > 0 and plan.wanted and not (page and plan.named and len(plan.wanted) == 1):
        from ..query.spelling import correct

        if correction := correct(snapshot, readable(request.query), plan):
            suggestion, weighing = correction.query, weigh(snapshot, plan, correction.words)
        if not _MACHINE_OUTPUT.search(request.query):
            weighing = weighing._replace(runs=[])  # in all of a history they are slow to find, and prose gains nothing
        near = _near(snapshot, plan, weighing, page, room, request.fold)
    highlighter = Highlighter(weighing.weights)
    return {
        "query": readable(request.query),
        "total": matches.total,
        "page": request.page,
        "more": more,
        "hits": _hits(snapshot, page, highlighter, expand, is_near=False),
        "near": _hits(snapshot, near, highlighter, expand, is_near=True),
        "facets": _facets(matches) if facets else {},
        "suggestion": suggestion,
    }


def records(snapshot: Snapshot, request: Request) -> Iterator[Record]:
    """The records that lead the hits, without holding them all at once."""
    groups = islice(_run(snapshot, request)[3], request.limit or None)
    return load_all(snapshot, (group.lead for group in groups))


def load_all(snapshot: Snapshot, rows: Iterable[Row]) -> Iterator[Record]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _LOAD_BATCH)):
        yield from snapshot.load(batch)


def matching(snapshot: Snapshot, match: Node) -> list[Record]:
    """Every match, oldest first."""
    return list(load_all(snapshot, snapshot.find(match).rows("oldest")))


def check_paging(limit: int, page: int) -> None:
    if limit < 0 or page < 1 or (page > 1 and not limit):
        raise QueryError("limit is 0 (all) or more, and page is 1 or more. With limit 0 there is only one page.")
    if page * limit > limits.PAGE_DEPTH:
        raise QueryError(
            f"Pages reach {limits.PAGE_DEPTH:,} results deep. Narrow the query, or ask for all with limit 0."
        )


def mark_included(snapshot: Snapshot, results: Results, version: str) -> None:
    """A hit from a source that has no such version gets no mark."""
    for source, [ref] in Filters(snapshot).refs("version", [readable(version).strip()]).items():
        standings = standings_of(snapshot, source)
        for hit in (*results["hits"], *results["near"]):
            if hit["source"] == source:
                hit["included"] = bool(standings.of(number_for(hit["id"])).in_effect & standings.bit(ref))


def _run(snapshot: Snapshot, request: Request) -> tuple[Plan, Weighing, Matches, Iterator[Group]]:
    query, limit, page, sort, fold = request
    if sort not in SORTS:
        raise QueryError(f"sort is one of {', '.join(SORTS)}.")
    check_paging(limit, page)
    plan = make_plan(snapshot, query)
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


def _hits(
    snapshot: Snapshot, groups: list[Group], highlighter: Highlighter, expand: bool, *, is_near: bool
) -> list[Hit]:
    loaded = load_all(snapshot, (row for group in groups for row in (group.lead, *group.others)))
    hits: list[Hit] = []
    for group in groups:
        record, *others = islice(loaded, 1 + len(group.others))
        best = [other for row, other in zip(group.others, others, strict=True) if row.serial == group.best.serial]
        # A lead with every word has a passage of its own to show.
        passage = _snippet(record, best if is_near or not group.lead_matches else [], highlighter)
        also = [other.id for other in others]
        asked: OnRequest = {"folded": [other.to_link() for other in others]} if expand else {}
        hits.append({**record.to_json(), "score": round(group.best.score, 4), "also": also, **passage, **asked})
    return hits


def _snippet(lead: Record, better: list[Record], highlighter: Highlighter) -> Passage:
    """The passage that matched best: the lead's own, unless a record folded into it has more of the query."""
    options = []
    for record in (lead, *better):
        texts: dict[SnippetField, str | None]
        texts = {"body": record.body, "release_note": record.release_note, "title": record.title}
        options += [(record, field, highlighter.snippet(text)) for field, text in texts.items() if text]
    title_marks = highlighter.marks(lead.title)
    # The lead's title shows anyway, so it is the snippet only when the match is nowhere else.
    passages = [
        option for option in options if option[2].marks and (option[1], option[0].title) != ("title", lead.title)
    ]
    fallback = [option for option in options if option[1] == "title" and title_marks] or options
    nothing: tuple[Record, SnippetField, Snippet] = (lead, "title", highlighter.snippet(""))
    record, field, snippet = max(passages, key=lambda option: option[2].weight, default=next(iter(fallback), nothing))
    return {
        "snippet": snippet.text,
        "snippet_field": field if record is lead else "folded",
        "snippet_from": record.id,
        "highlights": {
            "snippet": [list(span) for span in snippet.marks],
            "title": [list(span) for span in title_marks],
            "release_note": [list(span) for span in highlighter.marks(lead.release_note or "")],
        },
    }


def _facets(matches: Matches) -> dict[str, dict[str, int]]:
    facets = {}
    for name, counts in matches.facets(FACETS).items():
        values = sorted(counts)
        if name != "month":
            values = sorted(values, key=counts.__getitem__, reverse=True)[:_FACET_VALUES]
        facets[name] = {value: counts[value] for value in values}
    return facets
