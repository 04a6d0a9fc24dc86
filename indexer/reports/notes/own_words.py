"""Puts the project's own words in place: what its changelogs say of the releases in a range."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ...model.presence import Presences
from ...model.record import Record
from ...model.tree import all_of, term
from ...store.cached import presences_of
from ...store.loading import matching
from ...store.protocol import Snapshot
from .item import Item, ItemNote
from .span import Span, series_of


def in_own_words(snapshot: Snapshot, span: Span, items: list[Item]) -> list[Item]:
    """Each entry stands once: with the first item that it belongs to, or else as an item of its own."""
    presences = presences_of(snapshot, span.source)
    releases = set(_releases_in(presences, span))
    listed = matching(snapshot, all_of(term("repo", span.source), term("noted_in", *releases))) if releases else []
    if not listed:
        return items
    told = {entry.release for record in listed for entry in record.written} & releases
    told_refs = presences.refs(filter(None, told))
    released = set(presences.serials(lambda presence: presence.contains.overlaps(told_refs)))
    by_change: dict[str, list[Record]] = {}
    for record in listed:
        by_change.setdefault(record.merged_by or record.entry.key, []).append(record)
    said, worded = set[str](), []
    for item in items:
        keys = (record.merged_by or record.entry.key for record in item.records)
        own = [record for key in dict.fromkeys(keys) for record in by_change.get(key, ())]
        if own or item.carrier.serial in released:
            # A fragment or an entry that is not among the release's was reworded or dropped. A message's note stays.
            kept = [] if own else [note for note in item.notes if note.origin == "message"]
            item = replace(item, notes=_unsaid(own, releases, said) or kept, is_told=True, is_listed=bool(own))
        worded.append(item)
    others = ((record, _unsaid([record], releases, said)) for record in listed)
    return worded + [
        Item(record, None, [record], notes, is_told=True, is_listed=True) for record, notes in others if notes
    ]


def _releases_in(presences: Presences, span: Span) -> Iterator[str]:
    start, end = presences.only(span.start), presences.only(span.end)
    for series in [own] if (own := series_of(presences, span)) else presences.series:
        for release in series.releases:
            contains = presences.at(release.name).contains
            if contains.overlaps(end) and not contains.overlaps(start):
                yield release.name


def _unsaid(records: list[Record], releases: Collection[str], said: set[str]) -> list[ItemNote]:
    notes = []
    for entry in (entry for record in records for entry in record.written if entry.release in releases):
        if entry.text not in said:
            said.add(entry.text)
            notes.append(ItemNote(entry.text, entry.path, entry.kind, is_habit=False))
    return notes
