"""Puts the answer to a search together: hits, near results, the code that prints a line, and a trace's frames."""

import re
from collections.abc import Callable, Iterator, Set
from itertools import islice
from typing import NamedTuple

from ..model.qualifiers import FACETS
from ..model.record import Record
from ..parse.traces import places_in
from ..store.loading import load_all
from ..store.protocol import Snapshot
from ..text.controls import readable
from ..text.snippets import Highlighter
from ..types import Best, Frame, Hit, Link, Printed, Results
from .hits import to_hits
from .matching import Matched, Request, match
from .near import Near, find_near, has_code, sources_of
from .query.plan import Plan, without_filters
from .ranking.description import quote_runs_of
from .ranking.explanation import explained

_FACET_VALUES = 30
_KEYWORDS = re.compile(r"[\w-]+(?: [\w-]+){0,3}")  # too few, and too plain, for a line of a log
_FEWEST_PRINTED_WORDS = 3
# The closest result is the answer if it quotes the line, and has this much of the words that hold no digit.
_CLOSE_SHARE = 0.7
_CODE_MARGIN = 0.2  # the code leads unless a message explains this much more of the line


def search(
    snapshot: Snapshot, request: Request, version: str | None, *, facets: bool, expand: bool, explain: bool
) -> Results:
    whole, version = request.query, readable(version or "").strip()
    request = request._replace(query=readable(whole))
    plan, weighing, matches, groups, paste = matched = match(snapshot, request)
    is_report = bool(paste and paste.is_report)
    page = list(islice(groups, request.limit or None))
    leads = _leads(snapshot, whole, matched, version, is_report=is_report) if request.page == 1 else _Leads([], [], [])
    is_trace = _has_leads(leads.frames) and not is_report
    near = Near(weighing) if is_trace else find_near(snapshot, request, matched, page, version)
    if explain:
        page = explained(snapshot, page, plan, weighing)
        near = near._replace(groups=explained(snapshot, near.groups, plan, near.weighing))

    highlighter = Highlighter(near.marked or near.weighing.weights)
    hits = to_hits(snapshot, plan, page, highlighter, expand=expand, is_near=False)
    near_hits = to_hits(snapshot, plan, near.groups, highlighter, expand=expand, is_near=True)
    if version:
        answer = (hits or near_hits)[0] if len(hits) == 1 or (near_hits and not hits) else None
        _mark(snapshot, [*hits, *near_hits, *_links_in(leads.code)], answer, version)
    counts = matches.facets(FACETS) if facets else {}
    return {
        "query": request.query,
        "is_report": is_report,
        "total": matches.total,
        "changes": matches.changes(),
        "page": request.page,
        "more": next(groups, None) is not None,
        "best": "frames" if is_trace else _best(matched, near, near_hits, leads.code),
        "upgrade": _upgrade(snapshot, near_hits, version) if not hits else None,
        "hits": hits,
        "near": near_hits,
        "code": leads.code,
        "frames": leads.frames,
        "excluded": list(plan.excluded),
        "without_sig": counts["sig"].pop("", 0) if facets else None,
        "facets": _commonest(counts),
        "suggestion": near.suggestion,
        "warnings": [*leads.warnings, *plan.warnings],
    }


def records(snapshot: Snapshot, request: Request, warn: Callable[[str], None] | None = None) -> Iterator[Record]:
    """The records that lead the hits, without holding them all at once. A paste gives its related changes."""
    matched = match(snapshot, request)
    if warn:
        for warning in matched.plan.warnings:
            warn(warning)
    groups = find_near(snapshot, request, matched, [], "").groups if matched.paste else matched.groups
    return load_all(snapshot, (group.lead for group in islice(groups, request.limit or None)))


class _Leads(NamedTuple):
    """What the code says of a stack trace or of a line of a log."""

    frames: list[Frame]
    code: list[Printed]
    warnings: list[str]


def _leads(snapshot: Snapshot, whole: str, matched: Matched, version: str, *, is_report: bool) -> _Leads:
    sources = sources_of(snapshot, matched.plan)
    frames, warnings = _frames(snapshot, whole, version, sources)
    if is_report:  # its trace is often of other code, and is no reason for advice
        return _Leads(frames, [], warnings if version and frames else [])
    if _has_leads(frames):
        return _Leads(frames, [], warnings)
    return _Leads(frames, _code(snapshot, readable(whole), matched, version, sources), warnings)


def _upgrade(snapshot: Snapshot, near: list[Hit], version: str) -> str | None:
    """The release to go to for the first of these, if the version lacks it."""
    if not (near and near[0].get("included") is False and near[0]["hash"]):
        return None
    from ..verdict.in_ref import has  # it runs git, which is slow to load

    return has(snapshot, near[0]["id"], version)["upgrade"]


def _links_in(code: list[Printed]) -> list[Link]:
    return [link for each in code for link in (each["added"], *each["changed"])]


def _mark(snapshot: Snapshot, links: list[Link], answer: Link | None, version: str) -> None:
    from ..verdict.marks import mark  # slow to load, and most searches name no version

    mark(snapshot, links, answer, version)


def _frames(snapshot: Snapshot, text: str, version: str, sources: set[str]) -> tuple[list[Frame], list[str]]:
    if not (places := places_in(text)):
        return [], []
    from .frames.tracer import trace  # slow to load, and most queries have no frame

    return trace(snapshot, places, version, sources)


def _has_leads(frames: list[Frame]) -> bool:
    return any(frame["later"] or frame["last_changed"] for frame in frames)


def _code(snapshot: Snapshot, query: str, matched: Matched, version: str, sources: set[str]) -> list[Printed]:
    if matched.plan.lines or not (matched.paste or len(matched.plan.wanted) >= _FEWEST_PRINTED_WORDS):
        return []
    typed = without_filters(query)
    if (typed.islower() and _KEYWORDS.fullmatch(typed)) or not has_code(snapshot, sources):
        return []
    from .printed import printed_by  # slow to load, and keywords never need it

    return printed_by(snapshot, query, version, sources)


def _best(matched: Matched, near: Near, hits: list[Hit], code: list[Printed]) -> Best | None:
    """A message that quotes the line most likely fixed it, so the code leads only where it explains more."""
    if matched.matches.total:
        return "hits"
    share = _quoted_share(matched.plan, hits[0], near.stock) if hits else 0
    code_explains_more = bool(code) and share < 1 and code[0]["share"] >= share - _CODE_MARGIN
    if (near.is_fix or share >= _CLOSE_SHARE) and not code_explains_more:
        return "near"
    return "code" if code else None


def _quoted_share(plan: Plan, hit: Hit, stock: Set[str]) -> float:
    """How much of a line the hit has, if it quotes some of it word for word."""
    own = [wanted.typed for wanted in plan.wanted if wanted.typed not in stock]
    if quote_runs_of(" ".join(own)).isdisjoint(quote_runs_of(f"{hit['message']} {hit['snippet']}")):
        return 0
    words = {typed for typed in own if not any(map(str.isdigit, typed))}
    return len(words.difference(hit["lacks"])) / max(len(words), 1)


def _commonest(every: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    facets = {}
    for name, counts in every.items():
        values = sorted(counts)
        if name != "month":
            values = sorted(values, key=counts.__getitem__, reverse=True)[:_FACET_VALUES]
        facets[name] = {value: counts[value] for value in values}
    return facets
