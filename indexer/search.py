"""Answers a query: matches, folds each change into one hit, pages, and fills a short page with near results."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from . import limits
from .engines.protocol import Matches, Row, Snapshot
from .errors import QueryError
from .fields import FACETS, SORTS
from .query.parser import readable
from .query.plan import Plan, make_plan
from .query.ranking import Weighing, weigh
from .record import Json, Record
from .text.snippets import Highlighter
from .tree import Node, Ranking, Terms, all_of, any_of

_FACET_VALUES = 30
_NEAR_WITHOUT_LIMIT = 10
_LOAD_BATCH = 500


class Group(NamedTuple):
    lead: Row
    others: Sequence[Row]
    score: float


class Request(NamedTuple):
    query: str
    limit: int
    page: int
    sort: str
    fold: bool


def search(snapshot: Snapshot, request: Request, *, facets: bool, expand: bool) -> Json:
    plan, weighing, matches, ordered = _run(snapshot, request)
    limit = request.limit
    page = list(islice(ordered, limit + 1 if limit else None))
    more, page = bool(limit) and len(page) > limit, page[: limit or None]
    near: list[Group] = []
    suggestion = None
    room = (limit or _NEAR_WITHOUT_LIMIT) - len(page)
    # A page with a named commit or pull request on it is already the answer.
    if request.page == 1 and room > 0 and plan.wanted and not (page and plan.named and len(plan.wanted) == 1):
        from .query.spelling import correct

        if correction := correct(snapshot, readable(request.query), plan):
            suggestion, weighing = correction.query, weigh(snapshot, plan, correction.words)
        near = _near(snapshot, plan, weighing, page, room, request.fold)
    hits = _hits(snapshot, page + near, Highlighter(weighing.shown), expand)
    return {
        "query": readable(request.query),
        "total": matches.total,
        "page": request.page,
        "more": more,
        "hits": hits[: len(page)],
        "near": hits[len(page) :],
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


def brief(record: Record) -> Json:
    whole = record.to_json()
    keys = ("id", "source", "hash", "upstream", "pr", "title", "date", "first_release", "first_stable", "flags", "urls")
    return {key: whole[key] for key in keys}


def _run(snapshot: Snapshot, request: Request) -> tuple[Plan, Weighing, Matches, Iterator[Group]]:
    query, limit, page, sort, fold = request
    if sort not in SORTS:
        raise QueryError(f"sort is one of {', '.join(SORTS)}.")
    if limit < 0 or page < 1 or (page > 1 and not limit):
        raise QueryError("limit is 0 (all) or more, and page is 1 or more. With limit 0 there is only one page.")
    if page * limit > limits.PAGE_DEPTH:
        raise QueryError(
            f"Pages reach {limits.PAGE_DEPTH:,} results deep. Narrow the query, or ask for all with limit 0."
        )
    plan = make_plan(snapshot, query)
    weighing = weigh(snapshot, plan, [])
    ranked = weighing.weights or plan.named
    matches = snapshot.find(plan.match, Ranking(weighing.weights, plan.named) if ranked else None)
    groups = _groups(
        matches, sort if ranked or sort != "relevance" else "newest", fold, limit * page + 1 if limit else 0
    )
    return plan, weighing, matches, islice(groups, limit * (page - 1), None)


def _groups(matches: Matches, sort: str, fold: bool, expected: int) -> Iterator[Group]:
    """A change ranks by its best match, and stands in a date order where its lead does."""
    rows = matches.rows(sort)
    if not fold:
        yield from (Group(row, (), row.score) for row in rows)
        return
    members: dict[int, list[Row]] = {}
    size = min(expected + expected // 2, _LOAD_BATCH) or _LOAD_BATCH
    while batch := list(islice(rows, size)):
        unseen = {row.change for row in batch} - members.keys()
        for row in sorted(matches.within(unseen), key=lambda row: (row.precedence, row.oldest, row.serial)):
            members.setdefault(row.change, []).append(row)
        for row in batch:
            group = members[row.change]
            if group and (sort == "relevance" or row.serial == group[0].serial):
                members[row.change] = []
                yield Group(group[0], group[1:], max(member.score for member in group))


def _near(snapshot: Snapshot, plan: Plan, weighing: Weighing, hits: list[Group], room: int, fold: bool) -> list[Group]:
    shares_a_term = any_of(
        Terms("text", weighing.telling), Terms("context", weighing.telling), *(n for n, _ in plan.named)
    )
    matches = snapshot.find(all_of(plan.filters, shares_a_term), Ranking(weighing.weights, plan.named))
    shown = {group.lead.change if fold else group.lead.serial for group in hits}
    groups = _groups(matches, "relevance", fold, room + len(hits))
    return list(islice((g for g in groups if (g.lead.change if fold else g.lead.serial) not in shown), room))


def _hits(snapshot: Snapshot, groups: list[Group], highlighter: Highlighter, expand: bool) -> list[Json]:
    loaded = load_all(snapshot, (row for group in groups for row in (group.lead, *group.others)))
    hits = []
    for group in groups:
        record, *others = islice(loaded, 1 + len(group.others))
        hit = record.to_json() | {"score": round(group.score, 4), "also": [other.id for other in others]}
        if expand:
            hit["folded"] = [brief(other) for other in others]
        hits.append(hit | _snippet(record, highlighter))
    return hits


def _snippet(record: Record, highlighter: Highlighter) -> Json:
    texts = {"body": record.body, "release_note": record.release_note or "", "title": record.title}
    snippets = {field: highlighter.snippet(text) for field, text in texts.items() if text or field == "title"}
    marked = [field for field, snippet in snippets.items() if snippet.marks]
    # The title shows anyway, so it is the snippet only when the match is nowhere else.
    field = max(marked, key=lambda name: (name != "title", snippets[name].weight)) if marked else next(iter(snippets))
    return {
        "snippet": snippets[field].text,
        "snippet_field": field,
        "highlights": {
            "snippet": [list(span) for span in snippets[field].marks],
            "title": [list(span) for span in highlighter.marks(record.title)],
            "release_note": [list(span) for span in highlighter.marks(record.release_note or "")],
        },
    }


def _facets(matches: Matches) -> Json:
    facets = {}
    for name, counts in matches.facets(FACETS).items():
        values = sorted(counts)
        if name != "month":
            values = sorted(values, key=counts.__getitem__, reverse=True)[:_FACET_VALUES]
        facets[name] = {value: counts[value] for value in values}
    return facets
