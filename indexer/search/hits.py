"""Makes hits out of groups of matches: their records, and why each is there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..model.record import Record
from ..store.loading import load_all
from ..store.protocol import Snapshot
from ..text.snippets import Highlighter, Snippet
from ..text.tokens import words
from ..types import ChangedLine, Hit, OnRequest, Passage, SnippetField
from .folding import Group
from .query.plan import Plan

_MOST_LINES = 20


def to_hits(
    snapshot: Snapshot, plan: Plan, groups: Sequence[Group], highlighter: Highlighter, *, expand: bool, is_near: bool
) -> list[Hit]:
    rows = [row for group in groups for row in (group.lead, *group.others)]
    loaded = load_all(snapshot, rows)
    changed = _changed_lines(plan, {row.serial for row in rows})
    hits: list[Hit] = []
    for group in groups:
        lead, *others = islice(loaded, 1 + len(group.others))
        better = [other for row, other in zip(group.others, others, strict=True) if row.serial == group.best.serial]
        # A lead with every word has a passage of its own to show.
        passage = _snippet(lead, better if is_near or not group.lead_matches else [], group.line, highlighter)
        lines = _lines_of(group, changed, plan)
        asked: OnRequest = {"folded": [other.to_link() for other in others]} if expand else {}
        if group.points is not None:
            asked["signals"] = {name: round(points, 4) for name, points in group.points.items()}
        hit: Hit = {
            **lead.to_json(),
            "score": round(group.best.score, 4),
            "also": [other.id for other in others],
            "lacks": _lacking(plan, [lead, *better]) if is_near else [],
            "changed_lines": lines[:_MOST_LINES],
            "changed_line_count": len(lines),
            **passage,
            **asked,
        }
        hits.append(hit)
    return hits


def _lines_of(group: Group, changed: Mapping[int, list[ChangedLine]], plan: Plan) -> list[ChangedLine]:
    """The lines of the first of its records that has any. Those that will be shown are marked."""
    lines = next((changed[row.serial] for row in (group.lead, *group.others) if row.serial in changed), [])
    for line in lines[:_MOST_LINES]:
        line["highlights"] = sorted(span for search in plan.lines for span in search.spans(line["text"]))
    return lines


def _changed_lines(plan: Plan, serials: set[int]) -> dict[int, list[ChangedLine]]:
    """A record's lines come by file, and there the removed before the added, as in a patch."""
    found: dict[int, dict[tuple[str, bool, str], ChangedLine]] = {}
    for search in plan.lines:
        for serial, line in search.lines_of(serials):
            found.setdefault(serial, {})[line["path"], line["added"], line["text"]] = line
    return {serial: [lines[key] for key in sorted(lines)] for serial, lines in found.items()}


def _lacking(plan: Plan, records: list[Record]) -> list[str]:
    texts = (
        text
        for record in records
        for text in (record.title, record.body, record.release_note, record.branch, record.advisory_summary)
    )
    terms = {term for word in words(" ".join(filter(None, texts))) for term in word.terms}
    absent = (
        wanted
        for wanted in plan.wanted
        if not (terms.issuperset(wanted.word.parts) or terms.issuperset(wanted.word.runs))
    )
    return list(dict.fromkeys(wanted.typed for wanted in absent))


class _Option(NamedTuple):
    record: Record
    field: SnippetField
    snippet: Snippet


def _snippet(lead: Record, better: list[Record], line: tuple[str, str] | None, highlighter: Highlighter) -> Passage:
    """The passage that matched best: the lead's own, unless a record folded into it has more of the query."""
    options = [option for record in (lead, *better) for option in _options(record, highlighter)]
    if line:
        options.append(_Option(lead, "code", highlighter.snippet(line[1])))
    title_marks = highlighter.marks(lead.title)
    chosen = _chosen(options, lead, is_in_title=bool(title_marks)) or _Option(lead, "title", highlighter.snippet(""))
    return {
        "snippet": chosen.snippet.text,
        "snippet_field": chosen.field if chosen.record is lead else "folded",
        "snippet_from": chosen.record.id,
        "snippet_path": line[0] if line and chosen.field == "code" else None,
        "highlights": {
            "snippet": [list(span) for span in chosen.snippet.marks],
            "title": [list(span) for span in title_marks],
            "release_note": [list(span) for span in highlighter.marks(lead.release_note or "")],
        },
    }


def _options(record: Record, highlighter: Highlighter) -> Iterator[_Option]:
    texts: dict[SnippetField, str | None] = {
        "body": record.body,
        "release_note": record.release_note,
        "title": record.title,
        "advisory_summary": record.advisory_summary,
    }
    return (_Option(record, field, highlighter.snippet(text)) for field, text in texts.items() if text)


def _chosen(options: list[_Option], lead: Record, *, is_in_title: bool) -> _Option | None:
    """The lead's title shows anyway, so it is the snippet only when the match is nowhere else."""
    titles = [option for option in options if option.field == "title"]
    repeats = [option for option in titles if option.record.title == lead.title]
    if matching := [option for option in options if option.snippet.marks and option not in repeats]:
        return max(matching, key=lambda option: option.snippet.weight)
    return next(iter(titles if is_in_title and titles else options), None)
