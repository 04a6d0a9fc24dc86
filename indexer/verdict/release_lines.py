"""Says what became of a change on each release line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..conventions.versions import version
from ..lookup.relatives import Copy, Relatives
from ..model.presence import Presences
from ..model.record import Record
from ..model.ref_names import without_remote
from ..model.series import Release, Series, series_for
from ..types import Event, Line, LineState


class _Line(NamedTuple):
    name: str
    branch: str | None
    releases: Sequence[Release]  # earliest first


class Whereabouts:
    """One change, held against its source's refs. Whether it is in effect was decided when it was indexed."""

    def __init__(self, presences: Presences, record: Record, relatives: Relatives) -> None:
        self._presences, self._relatives = presences, relatives
        self.presence = presences.of(record.serial)
        self.copies = [Copy(relatives.origin), *relatives.backports]
        related = (record, *(copy.record for copy in self.copies), *relatives.reverts, *relatives.reapplies)
        self._masks = {each.id: presences.of(each.serial).contains for each in related}
        self.series = series_for(presences.series, relatives.origin.packages, self._masks[relatives.origin.id])

    def branches(self, mask: int) -> list[str]:
        return [without_remote(line) for line in self._presences.lines if mask & self._presences.bit(line)]

    def lines_without(self, mask: int, written: int) -> list[str]:
        """The lines that made a stable release after that moment, and have none in the mask."""
        return [
            line.name
            for group in self._groups()
            for line in group
            if any(each.stable and each.date >= written for each in line.releases)
            and not mask & sum(set(self._bits(line)))
        ]

    def via(self, bit: int) -> Copy | None:
        """The copy that a ref contains: the origin if it is there, and a whole one before a part."""
        again = (Copy(each) for each in self._relatives.reapplies)
        there = (copy for copy in (*self.copies, *again) if self._masks[copy.record.id] & bit)
        return min(there, key=lambda copy: copy.partly, default=None)

    def last(self, records: list[Record], bit: int) -> Record | None:
        return max((each for each in records if self._masks[each.id] & bit), key=lambda each: each.depth, default=None)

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
                bits = self._bits(line)
                if any(self._masks[event] & sum(set(bits)) for event in pending):
                    found.append(self._described(line, bits))
                opening = sum(1 << release.place for release in line.releases if release.opens_line)
                pending = {event for event in pending if not self._masks[event] & opening}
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
                number = ".".join(map(str, version(releases[0].name).numbers[:2]))
                branch = next((owners[each.place] for each in reversed(releases) if each.place in owners), None)
                group.append(_Line(f"{series.package} {number}" if series.package else number, branch, releases))
            unreleased = (branch for branch, place in reversed(lines.items()) if place is None)
            yield [*group, *(_Line(without_remote(branch), branch, ()) for branch in unreleased)]

    def _bits(self, line: _Line) -> list[int]:
        tip = [self._presences.bit(line.branch)] if line.branch else []
        return [*(1 << release.place for release in line.releases), *tip]

    def _described(self, line: _Line, bits: list[int]) -> Line:
        whole, some = self.presence.in_effect, self.presence.some_in_effect
        having = [release for release in line.releases if whole >> release.place & 1]
        first = next((release for release in having if release.stable), None)
        state: LineState
        if whole & bits[-1]:
            state = "shipped" if first else "unreleased"
        else:
            state = "partly" if some & bits[-1] else "reverted"
        first = first or (having[0] if having and state == "unreleased" else None)
        if state == "partly":
            first = first or next((each for each in line.releases if each.stable and some >> each.place & 1), None)
        via = self.via(1 << first.place if first else bits[-1]) or self.via(sum(set(bits)))
        return {
            "line": line.name,
            "branch": line.branch and without_remote(line.branch),
            "state": state,
            "release": first.name if first else None,
            "also_named": list(first.other_names) if first else [],
            "via": via.to_link() if via else None,
            "reverted_by": self._events(self._relatives.reverts, line, bits),
            "reapplied_by": self._events(self._relatives.reapplies, line, bits),
        }

    def _events(self, records: list[Record], line: _Line, bits: list[int]) -> list[Event]:
        events: list[Event] = []
        for record in records:
            if (mask := self._masks[record.id]) & sum(set(bits)):
                names = (each.name for each in line.releases if each.stable and mask >> each.place & 1)
                events.append({**record.to_link(), "release": next(names, None)})
        return events
