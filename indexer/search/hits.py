"""Makes hits out of groups of matches: their records, and why each is there."""

from itertools import islice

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
    snapshot: Snapshot, plan: Plan, groups: list[Group], highlighter: Highlighter, *, expand: bool, is_near: bool
) -> list[Hit]:
    loaded = load_all(snapshot, (row for group in groups for row in (group.lead, *group.others)))
    changed = _changed_lines(plan, {row.serial for group in groups for row in (group.lead, *group.others)})
    hits: list[Hit] = []
    for group in groups:
        record, *others = islice(loaded, 1 + len(group.others))
        best = [other for row, other in zip(group.others, others, strict=True) if row.serial == group.best.serial]
        # A lead with every word has a passage of its own to show.
        passage = _snippet(record, best if is_near or not group.lead_matches else [], highlighter)
        asked: OnRequest = {"folded": [other.to_link() for other in others]} if expand else {}
        lines = next((changed[row.serial] for row in (group.lead, *group.others) if row.serial in changed), [])
        for line in lines[:_MOST_LINES]:
            line["highlights"] = sorted(span for search in plan.lines for span in search.spans(line["text"]))
        hits.append(
            {
                **record.to_json(),
                "score": round(group.best.score, 4),
                "also": [other.id for other in others],
                "lacks": _lacking(plan, [record, *best]) if is_near else [],
                "changed_lines": lines[:_MOST_LINES],
                "changed_line_count": len(lines),
                **passage,
                **asked,
            }
        )
    return hits


def _changed_lines(plan: Plan, serials: set[int]) -> dict[int, list[ChangedLine]]:
    """By file, and there the removed before the added, as in a patch."""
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


def _snippet(lead: Record, better: list[Record], highlighter: Highlighter) -> Passage:
    """The passage that matched best: the lead's own, unless a record folded into it has more of the query."""
    options = []
    for record in (lead, *better):
        texts: dict[SnippetField, str | None]
        texts = {"body": record.body, "release_note": record.release_note, "title": record.title}
        texts["advisory_summary"] = record.advisory_summary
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
