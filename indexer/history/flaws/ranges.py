"""What an advisory's ranges say of each release. The evaluation is that of the OSV schema."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from ...conventions.ecosystems import GO_MAJOR, PSEUDO_VERSION, SortKey, sort_key
from ...conventions.versions import version
from ...model.advisory import Affected, Events, Status
from ...model.series import Release, Series
from ..masks import has_place, union
from ..structure import Structure
from .joining import Joined

WORST_FIRST: tuple[Status, ...] = ("affected", "fixed", "before")


def worst(statuses: Collection[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index)


class Judge:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._releases = [release for series in structure.releases.series for release in series.releases]

    def statuses(self, joined: Joined) -> dict[str, Status]:
        """Gives a status by release. One of which the advisory cannot be speaking is left out."""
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
        return {name: worst(own) for name, own in said.items()}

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
        table, rows = self._structure.table, self._rows_by_event(events)
        if rows is None:
            return
        introduced, limits = rows["introduced"], rows["limit"]
        is_from_the_start = not introduced or _starts_at_zero(events)
        before_limit = self._ancestors([parent for row in limits for parent in table.parents(row)])
        for release in self._releases:
            tagged = self._structure.releases.tags[release.name]
            earlier_last_affected = [row for row in rows["last_affected"] if row != tagged]
            if self._contains_any(release, [*rows["fixed"], *earlier_last_affected, *limits]):
                yield release.name, "fixed"
            elif is_from_the_start or self._contains_any(release, introduced):
                if not limits or tagged in before_limit:
                    yield release.name, "affected"
            # The flaw may have been backported, unless the release is older than it.
            elif all(release.date < table.authored[row] for row in introduced):
                yield release.name, "before"

    def _rows_by_event(self, events: Events) -> dict[str, list[int]] | None:
        """A range that names an unknown commit says nothing, and gives None."""
        rows: dict[str, list[int]] = {"introduced": [], "fixed": [], "last_affected": [], "limit": []}
        for name, commit in events:
            if commit != "0" and "*" not in commit:
                row = self._structure.table.find(commit)
                if row < 0:
                    return None
                rows[name].append(row)
        return rows

    def _contains_any(self, release: Release, rows: list[int]) -> bool:
        masks = self._structure.ancestry.masks
        return has_place(union(masks[row] for row in rows), release.place)

    def _ancestors(self, rows: list[int]) -> set[int]:
        found = set[int]()
        while rows:
            if (row := rows.pop()) not in found:
                found.add(row)
                rows += self._structure.table.parents(row)
        return found


def _starts_at_zero(events: Events) -> bool:
    return any(name == "introduced" and value == "0" for name, value in events)


def _go_major(affected: Affected) -> re.Match[str] | None:
    return GO_MAJOR.search(affected.package) if affected.ecosystem == "Go" else None


def _by_version(affected: Affected, series: Series, first_major: int | None) -> Iterator[tuple[str, Status]]:
    """Each major version of a Go module is a package of its own. `first_major` is the lowest that has a `/vN`."""
    listed = set(map(sort_key, affected.versions))
    major = _go_major(affected)
    dates = {sort_key(release.name): release.date for release in series.releases}
    for release in series.releases:
        own = version(release.name).numbers[0]
        said = {_by_events(events, release, dates) for events in affected.ranges}
        if major and own != int(major[1]):
            names_its_start = not any(map(_starts_at_zero, affected.ranges))
            said &= {"before"} if own < int(major[1]) and names_its_start else set()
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
    status: Status | None = "before" if events else None
    for name, value in sorted(events, key=lambda event: (sort_key(event[1]), event[0] != "fixed", event[0])):
        at = sort_key(value)
        if name == "introduced" and own >= at:
            status = "affected"
        elif (name == "fixed" and own >= at) or (name == "last_affected" and own > at):
            status = "fixed" if own == at or release.date >= _date_of(value, dates) else None
    return "fixed" if status == "affected" and _is_past_the_limits(events, own) else status


def _is_past_the_limits(events: Events, own: SortKey) -> bool:
    limits = [value for name, value in events if name == "limit"]
    return bool(limits) and all("*" not in value and own >= sort_key(value) for value in limits)


def _date_of(value: str, dates: Mapping[SortKey, int]) -> float:
    if pseudo := PSEUDO_VERSION.search(value):
        with suppress(ValueError):
            return datetime.strptime(pseudo[1], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    return dates.get(sort_key(value), 0)
