"""What an advisory's ranges say of each release. The evaluation is that of the OSV schema."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from ...conventions.ecosystems import GO_MAJOR, PSEUDO_VERSION, SortKey, sort_key
from ...conventions.versions import version
from ...model.advisory import Affected, Events, Status
from ...model.series import Release, Series
from ..structure import Structure
from .joining import Joined


class Judge:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._releases = [release for series in structure.releases.series for release in series.releases]

    def statuses(self, joined: Joined) -> dict[str, Status]:
        """By release. One of which the advisory cannot be speaking is left out."""
        said: dict[str, list[Status]] = {}
        majors = [int(found[1]) for each, _ in joined.packages if (found := _go_major(each))]
        for affected, series in joined.packages:
            for name, status in _by_version(affected, series, min(majors, default=None)):
                said.setdefault(name, []).append(status)
        by_version = set(said)  # a git range often names the fix of one line alone
        for events in joined.git_ranges:
            for name, status in self._by_commit(events):
                if name not in by_version:
                    said.setdefault(name, []).append(status)
        return {
            name: "affected" if "affected" in own else "fixed" if "fixed" in own else "before"
            for name, own in said.items()
        }

    def first_fixed(self, statuses: Mapping[str, Status]) -> list[str]:
        """The fixed stable releases that follow an affected one."""
        found = []
        for series in self._structure.releases.series:
            stable = [each.name for each in series.releases if each.stable and each.name in statuses]
            found += [
                name for last, name in pairwise(stable) if (statuses[last], statuses[name]) == ("affected", "fixed")
            ]
        return found

    def release_made_by(self, row: int) -> bool:
        """A database may cite the commit that only raises the version's number."""
        tags, title = self._structure.releases.tags, self._structure.changes.titles[row]
        numbers = {sort_key(each) for each in re.findall(r"[0-9]+(?:[._][0-9]+)+", title)}
        return any(tags[each.name] == row and sort_key(each.name) in numbers for each in self._releases)

    def _by_commit(self, events: Events) -> Iterator[tuple[str, Status]]:
        table, masks = self._structure.table, self._structure.ancestry.masks
        rows: dict[str, list[int]] = {"introduced": [], "fixed": [], "last_affected": [], "limit": []}
        for name, commit in events:
            if commit != "0" and "*" not in commit:
                rows[name].append(table.find(commit))
        if -1 in (row for own in rows.values() for row in own):
            return
        from_the_start = not rows["introduced"] or ("introduced", "0") in map(tuple, events)
        before_limit = self._ancestors([parent for row in rows["limit"] for parent in table.parents(row)])
        for release in self._releases:
            own, bit = self._structure.releases.tags[release.name], 1 << release.place
            ends = [*rows["fixed"], *(row for row in rows["last_affected"] if row != own)]
            if any(masks[row] & bit for row in (*ends, *rows["limit"])):
                yield release.name, "fixed"
            elif not (from_the_start or any(masks[row] & bit for row in rows["introduced"])):
                # The flaw may have been backported, unless the release is older than it.
                if all(release.date < table.authored[row] for row in rows["introduced"]):
                    yield release.name, "before"
            elif not rows["limit"] or own in before_limit:
                yield release.name, "affected"

    def _ancestors(self, rows: list[int]) -> set[int]:
        found = set[int]()
        while rows:
            if (row := rows.pop()) not in found:
                found.add(row)
                rows += self._structure.table.parents(row)
        return found


def _go_major(affected: Affected) -> re.Match[str] | None:
    return GO_MAJOR.search(affected.package) if affected.ecosystem == "Go" else None


def _by_version(affected: Affected, series: Series, first_major: int | None) -> Iterator[tuple[str, Status]]:
    """Each major version of a Go module is a package of its own. `first_major` is the lowest that has a `/vN`."""
    listed, major = set(map(sort_key, affected.versions)), _go_major(affected)
    dates = {sort_key(release.name): release.date for release in series.releases}
    for release in series.releases:
        own = version(release.name).numbers[0]
        said = {_by_events(events, release, dates) for events in affected.ranges}
        if major and own != int(major[1]):
            is_named = not any(("introduced", "0") in map(tuple, events) for events in affected.ranges)
            said &= {"before"} if own < int(major[1]) and is_named else set()
        elif not major and first_major is not None and own >= first_major:
            continue
        if "affected" in said or sort_key(release.name) in listed:
            yield release.name, "affected"
        elif "fixed" in said:
            yield release.name, "fixed"
        elif said == {"before"}:
            yield release.name, "before"


def _by_events(events: Events, release: Release, dates: Mapping[SortKey, int]) -> Status | None:
    """A higher number is no fix if it was released first, as on another line or in a pre-release."""
    own = sort_key(release.name)
    limits = [value for name, value in events if name == "limit"]
    status: Status | None = "before" if events else None
    for name, value in sorted(events, key=lambda event: (sort_key(event[1]), event[0] != "fixed", event[0])):
        at = sort_key(value)
        if name == "introduced" and own >= at:
            status = "affected"
        elif (name == "fixed" and own >= at) or (name == "last_affected" and own > at):
            status = "fixed" if own == at or release.date >= _date_of(value, dates) else None
    if status == "affected" and limits and not any("*" in value or own < sort_key(value) for value in limits):
        return "fixed"
    return status


def _date_of(value: str, dates: Mapping[SortKey, int]) -> float:
    if pseudo := PSEUDO_VERSION.search(value):
        with suppress(ValueError):
            return datetime.strptime(pseudo[1], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    return dates.get(sort_key(value), 0)
