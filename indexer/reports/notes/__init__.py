"""Release notes for a range: `span` finds it, `items` its changes, `sections` their order, and `markdown` the text."""

from datetime import UTC, datetime

from ...conventions.forges import FORGES, issue_url, pull_url
from ...model.record import Record
from ...search.query.plan import make_plan, required
from ...store.cached import presences_of
from ...store.protocol import Snapshot
from ...text.controls import readable
from ...types import Note, Notes
from ...verdict.certainty import history_warnings
from . import markdown
from .item import Item, ItemNote
from .items import gather
from .sections import Sections, is_housekeeping
from .span import Span, find_span

_WRITING_SHARE = 0.1  # of the changes, where a project writes notes. The rest have then been left out on purpose


def notes(snapshot: Snapshot, typed: str, query: str, source: str | None) -> Notes:
    plan = make_plan(snapshot, query)
    span = find_span(snapshot, readable(typed).strip(), {source} if source else required(plan.match, "repo"))
    found = gather(snapshot, span, plan.match)
    noted = [item for item in found.news if item.notes]
    unnoted = [item for item in found.news if not item.notes and not item.declines_note]
    sections = Sections(found.news, required(plan.match, "sig"))
    is_habit = _writes_as_it_goes(noted, unnoted)
    written = [_entry(item, note, sections.of(item, note), True) for item in noted for note in item.notes]
    titled = [_entry(item, None, sections.of(item, None), not (is_habit or item.is_told)) for item in unnoted]
    order = sections.order([entry["section"] for entry in written + titled])
    result: Notes = {
        "source": span.source,
        "range": f"{span.start}..{span.end}" if span.start else span.end,
        "query": readable(query),
        "notes": sorted(written, key=lambda entry: not entry["action_required"]),
        "changes": sorted(titled, key=lambda entry: order.index(entry["section"])),
        "writes_notes": is_habit or (bool(written) and all(item.is_told for item in found.news)),
        "date": _date(snapshot, span),
        "sections": order,
        "reverted": [{**record.to_link(), "reverted_by": revert.to_link()} for record, revert in found.reverted],
        "already_shipped": [record.to_link() for record in found.shipped],
        "coverage": found.coverage,
        "warnings": [*span.warnings, *plan.warnings, *history_warnings(snapshot, span.source)],
        "swapped": f"{span.end}..{span.start}" if span.is_reversed else None,
        "markdown": "",
        "review": "",
    }
    result["markdown"] = markdown.to_publish(result)
    result["review"] = markdown.to_review(result)
    return result


def _writes_as_it_goes(noted: list[Item], unnoted: list[Item]) -> bool:
    habitual = sum(any(note.is_habit for note in item.notes) for item in noted)
    others = [item for item in (*noted, *unnoted) if not item.is_told and (item.notes or not is_housekeeping(item))]
    return habitual > 0 and habitual >= _WRITING_SHARE * len(others)


def _date(snapshot: Snapshot, span: Span) -> str | None:
    releases = (release for series in presences_of(snapshot, span.source).series for release in series.releases)
    dates = (
        datetime.fromtimestamp(release.date, UTC).date().isoformat() for release in releases if release.name == span.end
    )
    return next(dates, None)


def _entry(item: Item, note: ItemNote | None, section: str, is_published: bool) -> Note:
    carrier, sigs = item.carrier, item.sigs
    named = [item.origin.pr] if item.origin and item.origin.pr else carrier.cherry_pick_of
    origins = [number for number in named if number != carrier.pr]
    numbers = filter(None, [carrier.pr, *origins]) if carrier.project else ()
    return {
        "id": carrier.id,
        "hash": carrier.hash or carrier.entry.parents[0],  # an entry with no change has its release's commit
        "is_published": is_published,
        "pr": carrier.pr,
        "pr_sign": FORGES[carrier.forge_kind].pull_sign,
        "origins": origins,
        "title": item.title,
        "text": note.text if note else item.title,
        "note_from": note.origin if note else None,
        "section": section,
        "sigs": sigs,
        "sigs_inferred": bool(sigs) and not any(record.sigs for record in item.records),
        "kinds": [note.kind] if note and note.kind else item.kinds,
        "areas": item.areas,
        "advisories": item.advisories,
        "action_required": item.requires_action(note),
        "urls": {str(number): pull_url(carrier.project or "", number, carrier.forge_kind) for number in numbers},
        "issue_urls": _issue_urls(carrier, note, [carrier.pr, *origins]) if note else {},
        "commit_url": carrier.commit_url,
    }


def _issue_urls(carrier: Record, note: ItemNote, pulls: list[int | None]) -> dict[str, str]:
    if not carrier.project:
        return {}
    own_name = "/" + carrier.project.rpartition("/")[2].lower()
    urls = {}
    for name in (*note.names, *markdown.numbers_in(note.text)):
        repository, sign, number = name.partition("#")
        is_own = not repository or repository.lower().endswith(own_name)
        if sign and not (is_own and int(number) in pulls):
            shown = f"#{number}" if is_own else name
            urls[shown] = issue_url(carrier.project, shown, carrier.forge_kind)
    return urls
