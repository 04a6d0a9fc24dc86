"""Puts the project's own words in place: what its changelogs say of the releases in a range."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from ...conventions.kinds import KIND_OF
from ...model.presence import Presences
from ...model.record import Record
from ...model.tree import all_of, term
from ...model.written import Written
from ...parse.changelogs.names import is_the_projects_own
from ...store.cached import presences_of
from ...store.loading import matching
from ...store.protocol import Snapshot
from ...verdict.ranges import within_any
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
    released = within_any(snapshot, span.source, filter(None, told))
    entries = _Entries(listed, releases)
    worded = [entries.reword(item, is_released=item.carrier.serial in released) for item in items]
    return worded + list(entries.left_over())


class _Entries:
    """Hands out the entries of some releases, each text once."""

    def __init__(self, listed: list[Record], releases: Collection[str]) -> None:
        self._listed = listed
        self._releases = releases
        self._said: set[str] = set()
        self._told_advisories: set[str] = set()
        self._by_change: dict[str, list[Record]] = {}
        for record in listed:
            self._by_change.setdefault(_change_key(record), []).append(record)
        entries = [entry for record in listed for entry in record.written]
        sizes = Counter((entry.release, entry.path) for entry in entries if is_the_projects_own(entry.path))
        self._main_files = {release: path for (release, path), _ in reversed(sizes.most_common())}
        for entry in entries:
            if self._is_of_the_main_file(entry):
                self._told_advisories.update(entry.advisories)

    def reword(self, item: Item, *, is_released: bool) -> Item:
        """`is_released` says that the item is in a release which has a changelog."""
        keys = dict.fromkeys(map(_change_key, item.records))
        if own := [record for key in keys for record in self._by_change.get(key, ())]:
            notes = [_with_kind_of_fragment(note, item) for note in self._take(own)]
            return replace(item, notes=notes, is_told=True, is_listed=True)
        if is_released:
            # A fragment or an entry that is not among the release's was reworded or dropped. A message's note stays.
            return replace(item, notes=[note for note in item.notes if note.origin == "message"], is_told=True)
        return item

    def left_over(self) -> Iterator[Item]:
        for record in self._listed:
            if notes := self._take([record]):
                yield Item(record, None, [record], notes, is_told=True, is_listed=True)

    def _take(self, records: list[Record]) -> list[ItemNote]:
        entries = [entry for record in records for entry in record.written if entry.release in self._releases]
        notes = []
        for entry in list(filter(self._is_of_the_main_file, entries)) or self._news_among(entries, records):
            if entry.text not in self._said:
                self._said.add(entry.text)
                notes.append(ItemNote.of(entry, is_habit=False))
        self._said.update(entry.text for entry in entries)
        return notes

    def _is_of_the_main_file(self, entry: Written) -> bool:
        """Of two files that tell of a release, that is the one with more entries. A package's file has no rival."""
        return not is_the_projects_own(entry.path) or self._main_files.get(entry.release, entry.path) == entry.path

    def _news_among(self, entries: list[Written], records: list[Record]) -> list[Written]:
        """Another file's entry may be the main file's in other words, so it needs a change or a warning of its own."""
        if any(record.hash for record in records):
            return entries
        return [
            each for each in entries if each.requires_action or not self._told_advisories.issuperset(each.advisories)
        ]


def _with_kind_of_fragment(note: ItemNote, item: Item) -> ItemNote:
    """towncrier prints two kinds under "Deprecations and Removals". The fragment's name tells which it is."""
    opening = Written(note.text).opening
    for own in item.notes if note.kind == "deprecation" else ():
        if own.kind in KIND_OF and Written(own.text).opening == opening:
            return note._replace(kind=own.kind)
    return note


def _change_key(record: Record) -> str:
    return record.merged_by or record.entry.key


def _releases_in(presences: Presences, span: Span) -> Iterator[str]:
    for series in [own] if (own := series_of(presences, span)) else presences.series:
        for release in series.releases:
            is_old = span.start and presences.is_within(release.name, span.start)
            if presences.is_within(release.name, span.end) and not is_old:
                yield release.name
