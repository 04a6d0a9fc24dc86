"""Says what became of a change on each release line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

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

    def name(self, shown: Release | None = None) -> str:
        """A branch may make several minor versions. It is then named for the release that is shown, or its last."""
        if not self.releases:
            return without_remote(self.branch or "")
        number = ".".join(map(str, version((shown or self.releases[-1]).name).numbers[:2]))
        return f"{self.package} {number}" if self.package else number

    def first_stable(self, among: RefSet) -> Release | None:
        return next((release for release in self.releases if release.stable and release.place in among), None)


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
            if any(each.stable and each.date >= written for each in line.releases)
            and not having.overlaps(self._refs(line))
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
                refs = self._refs(line)
                if any(self._containing[event].overlaps(refs) for event in pending):
                    found.append(self._described(line))
                opening = RefSet.of(release.place for release in line.releases if release.opens_line)
                pending = {event for event in pending if not self._containing[event].overlaps(opening)}
        return list({(line["line"], line["branch"]): line for line in found}.values())

    def _groups(self) -> Iterator[list[_Line]]:
        """For each series: its lines, then the release branches that have no release yet, then the main line."""
        lines = self._presences.lines
        for series in self.series or [Series(None, ())]:
            by_line: dict[int, list[Release]] = {}
            for release in series.releases:
                by_line.setdefault(release.line, []).append(release)
            owners = {place: branch for branch, place in lines.items() if place is not None}
            group = []
            for releases in by_line.values():
                branch = next((owners[each.place] for each in reversed(releases) if each.place in owners), None)
                group.append(_Line(series.package, branch, releases))
            unreleased = (branch for branch, place in reversed(lines.items()) if place is None)
            yield [*group, *(_Line(None, branch, ()) for branch in unreleased)]

    def _refs(self, line: _Line) -> RefSet:
        return RefSet.of(release.place for release in line.releases) | self._presences.only(line.branch)

    def _tip(self, line: _Line) -> int:
        """Gives the place of its branch, or of its last release if it has none."""
        return self._presences.places[line.branch] if line.branch else line.releases[-1].place

    def _described(self, line: _Line) -> Line:
        state, first = self._fate(line)
        shown = first.place if first else self._tip(line)
        via = self.via(RefSet.of([shown])) or self.via(self._refs(line))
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
            if containing.overlaps(self._refs(line)):
                first = line.first_stable(containing)
                events.append({**record.to_link(), "release": first.name if first else None})
        return events
