"""Says what became of a change on each release line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..conventions.versions import version
from ..lookup.relatives import Copy, Relatives
from ..model.presence import Presences
from ..model.record import Record
from ..model.ref_names import without_remote
from ..model.ref_set import RefSet
from ..model.series import Release, Series, series_for
from ..types import Event, Line, LineState


class _Line(NamedTuple):
    package: str | None
    branch: str | None
    releases: Sequence[Release]  # earliest first
    refs: RefSet  # its releases and its branch
    last_stable: int | None  # the date of its latest stable release

    def name(self, shown: Release | None = None) -> str:
        """A branch may make several minor versions. It is then named for the release that is shown, or its last."""
        if not self.releases:
            return without_remote(self.branch or "")
        number = ".".join(map(str, version((shown or self.releases[-1]).name).numbers[:2]))
        return f"{self.package} {number}" if self.package else number

    def first_stable(self, among: RefSet) -> Release | None:
        return next((release for release in self.releases if release.stable and release.place in among), None)


# Every change meets the same lines, so they are worked out once, by package.
_known_lines: WeakKeyDictionary[Presences, dict[str | None, list[_Line]]] = WeakKeyDictionary()


def _lines_of(presences: Presences, series: Series) -> list[_Line]:
    known = _known_lines.setdefault(presences, {})
    if series.package not in known:
        known[series.package] = list(_lines(presences, series))
    return known[series.package]


def _lines(presences: Presences, series: Series) -> Iterator[_Line]:
    """Yields a series' lines, then the release branches that have no release yet, then the main line."""
    by_line: dict[int, list[Release]] = {}
    for release in series.releases:
        by_line.setdefault(release.line, []).append(release)
    owners = {place: branch for branch, place in presences.lines.items() if place is not None}
    for releases in by_line.values():
        branch = next((owners[each.place] for each in reversed(releases) if each.place in owners), None)
        refs = RefSet.of(each.place for each in releases) | presences.only(branch)
        last_stable = max((each.date for each in releases if each.stable), default=None)
        yield _Line(series.package, branch, releases, refs, last_stable)
    for branch, place in reversed(presences.lines.items()):
        if place is None:
            yield _Line(None, branch, (), presences.only(branch), None)


class Whereabouts:
    """One change, held against its source's refs. Whether it is in effect was decided when it was indexed."""

    def __init__(self, presences: Presences, record: Record, relatives: Relatives) -> None:
        self._presences, self._relatives = presences, relatives
        self.presence = presences.of(record.serial)
        self.copies = [Copy(relatives.origin), *relatives.backports]
        related = (record, *(copy.record for copy in self.copies), *relatives.reverts, *relatives.reapplies)
        self._containing = {each.id: presences.of(each.serial).contains for each in related}
        self.series = series_for(
            presences.series, relatives.origin.packages, self._containing[relatives.origin.id].mask
        )

    def branches(self, having: RefSet) -> list[str]:
        return [without_remote(line) for line in self._presences.lines if self._presences.places[line] in having]

    def own_branches(self) -> list[str]:
        return self.branches(self.presence.in_effect)

    def lines_without(self, having: RefSet, written: int) -> list[str]:
        """The lines that made a stable release after that moment, and have no ref among those given."""
        return [
            line.name()
            for group in self._groups()
            for line in group
            if line.last_stable is not None and line.last_stable >= written and not having.overlaps(line.refs)
        ]

    def via(self, refs: RefSet) -> Copy | None:
        """The copy that one of the refs contains: the origin if it is there, and a whole one before a part."""
        again = (Copy(each) for each in self._relatives.reapplies)
        there = (copy for copy in (*self.copies, *again) if self._containing[copy.record.id].overlaps(refs))
        return min(there, key=lambda copy: copy.partly, default=None)

    def last(self, records: list[Record], place: int) -> Record | None:
        there = (each for each in records if place in self._containing[each.id])
        return max(there, key=lambda each: each.depth, default=None)

    def lines(self) -> list[Line]:
        """Leaves out a line that only inherits what an earlier line's `.0` had."""
        events = {
            each.id
            for each in (*(copy.record for copy in self.copies), *self._relatives.reverts, *self._relatives.reapplies)
        }
        found = []
        for group in self._groups():
            pending = set(events)
            for line in group:
                if any(self._containing[event].overlaps(line.refs) for event in pending):
                    found.append(self._described(line))
                opening = RefSet.of(release.place for release in line.releases if release.opens_line)
                pending = {event for event in pending if not self._containing[event].overlaps(opening)}
        return list({(line["line"], line["branch"]): line for line in found}.values())

    def _groups(self) -> list[list[_Line]]:
        if not self.series:
            return [list(_lines(self._presences, Series(None, ())))]
        return [_lines_of(self._presences, series) for series in self.series]

    def _tip(self, line: _Line) -> int:
        """Gives the place of its branch, or of its last release if it has none."""
        return self._presences.places[line.branch] if line.branch else line.releases[-1].place

    def _described(self, line: _Line) -> Line:
        state, first = self._fate(line)
        shown = first.place if first else self._tip(line)
        via = self.via(RefSet.of([shown])) or self.via(line.refs)
        return {
            "line": line.name(first),
            "branch": without_remote(line.branch) if line.branch else None,
            "state": state,
            "release": first.name if first else None,
            "also_named": list(first.other_names) if first else [],
            "via": via.to_link() if via else None,
            "reverted_by": self._events(self._relatives.reverts, line),
            "reapplied_by": self._events(self._relatives.reapplies, line),
        }

    def _fate(self, line: _Line) -> tuple[LineState, Release | None]:
        """Gives the state at the line's tip, and the first of its releases that had the change."""
        whole, some = self.presence.in_effect, self.presence.some_in_effect
        tip = self._tip(line)
        shipped = line.first_stable(whole)
        if tip in whole and shipped:
            return "shipped", shipped
        if tip in whole:
            return "unreleased", next((release for release in line.releases if release.place in whole), None)
        if tip in some:
            return "partly", shipped or line.first_stable(some)
        return "reverted", shipped

    def _events(self, records: list[Record], line: _Line) -> list[Event]:
        events: list[Event] = []
        for record in records:
            containing = self._containing[record.id]
            if containing.overlaps(line.refs):
                first = line.first_stable(containing)
                events.append({**record.to_link(), "release": first.name if first else None})
        return events
