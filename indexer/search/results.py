"""Puts the answer to a search together: hits, near results, the code that prints a line, and a trace's frames."""

import re
from collections.abc import Set
from itertools import islice

from ..model.qualifiers import FACETS
from ..parse.traces import places_in
from ..store.protocol import Snapshot
from ..text.controls import readable
from ..text.snippets import Highlighter
from ..types import Best, Frame, Hit, Link, Printed, Results
from .hits import to_hits
from .matching import Request, match
from .near import Near, find_near
from .query.parser import fitted
from .query.plan import Plan, required, without_filters

_FACET_VALUES = 30
_NEAR_WITHOUT_LIMIT = 10
_KEYWORDS = re.compile(r"[\w-]+(?: [\w-]+){0,3}")  # too few, and too plain, for a line of a log
_FEWEST_PRINTED_WORDS = 3
# With no match, the closest result is the answer if it has this much of the words that hold no digit.
_CLOSE_SHARE = 0.7
_CLOSE_WORDS = 3
_CODE_MARGIN = 0.2  # the code leads unless a message explains this much more of the line


def search(snapshot: Snapshot, request: Request, version: str | None, *, facets: bool, expand: bool) -> Results:
    whole, version = request.query, readable(version or "").strip()
    query = fitted(whole)
    request = request._replace(query=readable(query))
    plan, weighing, matches, groups = matched = match(snapshot, request)
    sources = required(plan.match, "repo") or set(snapshot.sources)
    frames, warnings = _frames(snapshot, whole, version, sources) if request.page == 1 else ([], [])
    if query != whole and not frames:
        warnings.append(f"Only the first {len(query.split())} words were used.")
    page = list(islice(groups, request.limit or None))

    near, code = Near(weighing), list[Printed]()
    if request.page == 1 and not _has_leads(frames):
        room = (request.limit or _NEAR_WITHOUT_LIMIT) - len(page)
        if room > 0 and _wants_near(plan, has_hits=bool(page)):
            near = find_near(snapshot, request, matched, page, room)
        code = _code(snapshot, request.query, plan, version, sources)

    highlighter = Highlighter(near.weighing.weights)
    hits = to_hits(snapshot, plan, page, highlighter, expand=expand, is_near=False)
    near_hits = to_hits(snapshot, plan, near.groups, highlighter, expand=expand, is_near=True)
    if version:
        _mark(snapshot, [*hits, *near_hits, *_links_in(code)], version)
    counts = matches.facets(FACETS) if facets else {}
    return {
        "query": readable(whole) if frames else request.query,
        "total": matches.total,
        "changes": matches.changes(),
        "page": request.page,
        "more": next(groups, None) is not None,
        "best": "frames" if _has_leads(frames) else _best(plan, matches.total, near_hits, code, near.stock),
        "hits": hits,
        "near": near_hits,
        "code": code,
        "frames": frames,
        "excluded": list(plan.excluded),
        "without_sig": counts["sig"].pop("", 0) if facets else None,
        "facets": _commonest(counts),
        "suggestion": near.suggestion,
        "warnings": [*warnings, *plan.warnings],
    }


def _wants_near(plan: Plan, *, has_hits: bool) -> bool:
    # A commit or pull request that is named is the whole answer, also where it is not there.
    if plan.reference or (has_hits and plan.named and len(plan.wanted) == 1):
        return False
    return bool(plan.wanted) or (bool(plan.labels) and not has_hits)


def _links_in(code: list[Printed]) -> list[Link]:
    return [link for each in code for link in (each["added"], *each["changed"])]


def _mark(snapshot: Snapshot, links: list[Link], version: str) -> None:
    from ..verdict.marks import mark  # slow to load, and most searches name no version

    mark(snapshot, links, version)


def _frames(snapshot: Snapshot, text: str, version: str, sources: set[str]) -> tuple[list[Frame], list[str]]:
    if not (places := places_in(text)):
        return [], []
    from .frames.tracer import trace  # slow to load, and most queries have no frame

    return trace(snapshot, places, version, sources)


def _has_leads(frames: list[Frame]) -> bool:
    return any(frame["later"] or frame["last_changed"] for frame in frames)


def _code(snapshot: Snapshot, query: str, plan: Plan, version: str, sources: set[str]) -> list[Printed]:
    if plan.lines or len(plan.wanted) < _FEWEST_PRINTED_WORDS:
        return []
    typed = without_filters(query)
    if (typed.islower() and _KEYWORDS.fullmatch(typed)) or not any(info.diffs for info in snapshot.sources.values()):
        return []
    from .printed import printed_by  # slow to load, and keywords never need it

    return printed_by(snapshot, query, version, sources)


def _best(plan: Plan, total: int, near: list[Hit], code: list[Printed], stock: Set[str]) -> Best | None:
    """A message that quotes the line most likely fixed it, so the code leads only where it explains more."""
    if total:
        return "hits"
    share = _quoted_share(plan, near[0], stock) if near else 0
    code_explains_more = bool(code) and share < 1 and code[0]["share"] >= share - _CODE_MARGIN
    if share >= _CLOSE_SHARE and not code_explains_more:
        return "near"
    return "code" if code else None


def _quoted_share(plan: Plan, hit: Hit, stock: Set[str]) -> float:
    words = {wanted.typed for wanted in plan.wanted if not any(map(str.isdigit, wanted.typed))} - stock
    shared = words.difference(hit["lacks"])
    return len(shared) / len(words) if len(shared) >= _CLOSE_WORDS else 0


def _commonest(every: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    facets = {}
    for name, counts in every.items():
        values = sorted(counts)
        if name != "month":
            values = sorted(values, key=counts.__getitem__, reverse=True)[:_FACET_VALUES]
        facets[name] = {value: counts[value] for value in values}
    return facets
