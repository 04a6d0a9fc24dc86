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
    entries = _Entries(listed, releases)
    worded = [entries.reword(item, is_released=item.carrier.serial in released) for item in items]
    return worded + list(entries.left_over())


class _Entries:
    """Hands out the entries of some releases, each text once."""

    def __init__(self, listed: list[Record], releases: Collection[str]) -> None:
        self._listed = listed
        self._releases = releases
        self._said: set[str] = set()
        self._by_change: dict[str, list[Record]] = {}
        for record in listed:
            self._by_change.setdefault(_change_key(record), []).append(record)

    def reword(self, item: Item, *, is_released: bool) -> Item:
        """`is_released` says that the item is in a release which has a changelog."""
        keys = dict.fromkeys(map(_change_key, item.records))
        if own := [record for key in keys for record in self._by_change.get(key, ())]:
            return replace(item, notes=self._take(own), is_told=True, is_listed=True)
        if is_released:
            # A fragment or an entry that is not among the release's was reworded or dropped. A message's note stays.
            return replace(item, notes=[note for note in item.notes if note.origin == "message"], is_told=True)
        return item

    def left_over(self) -> Iterator[Item]:
        for record in self._listed:
            if notes := self._take([record]):
                yield Item(record, None, [record], notes, is_told=True, is_listed=True)

    def _take(self, records: list[Record]) -> list[ItemNote]:
        notes = []
        for record in records:
            for entry in record.written:
                if entry.release in self._releases and entry.text not in self._said:
                    self._said.add(entry.text)
                    notes.append(ItemNote(entry.text, entry.path, entry.kind, is_habit=False))
        return notes


def _change_key(record: Record) -> str:
    return record.merged_by or record.entry.key


def _releases_in(presences: Presences, span: Span) -> Iterator[str]:
    start, end = presences.only(span.start), presences.only(span.end)
    for series in [own] if (own := series_of(presences, span)) else presences.series:
        for release in series.releases:
            contains = presences.at(release.name).contains
            if contains.overlaps(end) and not contains.overlaps(start):
                yield release.name
