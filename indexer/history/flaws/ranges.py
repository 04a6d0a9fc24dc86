"""What an advisory's ranges and lists of versions say of each release."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from typing import get_args

from ...conventions.ecosystems import PSEUDO_VERSION, go_major
from ...conventions.versions import version
from ...model.advisory import Affected, Events, Status
from ...model.series import Series
from ..structure import Structure
from .evaluation import Range, is_special
from .joining import Joined
from .ordering import Identity, identity, is_a_version, order_of, version_in
from .packages import Package, Tags

_WORST_FIRST: tuple[Status, ...] = get_args(Status)
_BOUND = re.compile(r"<(=?) *([^\s,]+)$")


def combined(opinions: Iterable[Mapping[str, Status]]) -> dict[str, Status]:
    """Gives the worst that several databases say of each release. One that does not know yields to one that does."""
    said: dict[str, list[Status]] = {}
    for opinion in opinions:
        for release, status in opinion.items():
            said.setdefault(release, []).append(status)
    return {release: _worst(set(own) - {"unknown"} or own) for release, own in said.items()}


def _worst(statuses: Collection[Status]) -> Status:
    return min(statuses, key=_WORST_FIRST.index)


class Judge:
    def __init__(self, structure: Structure) -> None:
        self._structure, self._tag_rows = structure, structure.releases.tags
        self._releases = [release for series in structure.releases.series for release in series.releases]
        self._main_names = {other: release.name for release in self._releases for other in release.other_names}
        self._releases_at: dict[int, list[str]] = {}
        for release in self._releases:
            self._releases_at.setdefault(self._tag_rows[release.name], []).append(release.name)
        self._twins = {tag: twins for series in structure.releases.series for tag, twins in _earlier_twins(series)}

    def statuses(self, joined: Joined) -> dict[str, Status]:
        """Gives a status by tag. One of which the advisory cannot be speaking is left out."""
        by_version = self._worst_by_release(said for each in joined.packages for said in self._by_version(joined, each))
        by_commit = self._worst_by_release(said for events in joined.git_ranges for said in self._by_commit(events))
        # A git range often names the fix of one line alone, so it speaks only where the versions do not.
        return by_version | {
            tag: status for tag, status in by_commit.items() if by_version.get(tag) in (None, "unknown")
        }

    def first_fixed(self, statuses: Mapping[str, Status]) -> list[str]:
        """Lists the fixed stable releases that follow an affected one."""
        found = []
        for series in self._structure.releases.series:
            stable = [each.name for each in series.releases if each.stable and each.name in statuses]
            found += [
                name for last, name in pairwise(stable) if (statuses[last], statuses[name]) == ("affected", "fixed")
            ]
        return found

    def real_fixes(self, joined: Joined) -> list[int]:
        """Leaves out a commit that only raises the version's number, and a fix after which the flaw came back."""
        ranges = (each for events in joined.git_ranges if (each := self._git_range(events)) and not each.has_an_end)
        starts = [start for each in ranges for start in each.introduced]
        lasting = (
            row for row in joined.fixes if not any(self._structure.ancestry.precedes(row, start) for start in starts)
        )
        return [row for row in lasting if not self._makes_a_release(row)]

    def _makes_a_release(self, row: int) -> bool:
        numbers = map(identity, re.findall(r"[0-9]+(?:[._][0-9]+)+", self._structure.changes.title(row)))
        return not set(numbers).isdisjoint(map(identity, self._releases_at.get(row, ())))

    def _worst_by_release(self, said: Iterable[tuple[str, Status]]) -> dict[str, Status]:
        """A tag that is no release of its own, such as a module's, also speaks for the releases of its commit."""
        found: dict[str, Status] = {}
        for tag, status in said:
            releases = self._releases_at.get(self._tag_rows[tag], [])
            for name in [tag] if tag in releases else [tag, *releases]:
                found[name] = _worst([status, found.get(name, status)])
        return found

    def _by_commit(self, events: Events) -> Iterator[tuple[str, Status]]:
        if not (commits := self._git_range(events)):
            return
        for release in self._releases:
            tagged = self._tag_rows[release.name]
            status = commits.status(tagged)
            # The flaw may have been backported, unless the release came before it.
            if status and (status != "before" or all(self._came_before(tagged, row) for row in commits.introduced)):
                yield release.name, status

    def _came_before(self, tagged: int, row: int) -> bool:
        table = self._structure.table
        return table.dates[tagged] < table.authored[row] or self._structure.ancestry.precedes(tagged, row)

    def _git_range(self, events: Events) -> Range[int] | None:
        """A range that names an unknown commit says nothing."""
        find, ancestry = partial(self._structure.find, None), self._structure.ancestry
        if any(find(value) < 0 for name, value in events if not is_special(name, value)):
            return None
        return Range.of(events, find, lambda one, other: one == other or ancestry.precedes(one, other))

    def _by_version(self, joined: Joined, package: Package) -> Iterator[tuple[str, Status]]:
        for events in filter(None, package.affected.ranges):
            yield from self._by_range(joined, package, events)
        for listed in package.affected.versions:
            yield from ((tag, "affected") for tag in self._tags_named(listed, package.tags))

    def _by_range(self, joined: Joined, package: Package, events: Events) -> Iterator[tuple[str, Status]]:
        affected = package.affected
        versions = Range.of(events, str, order_of(affected.ecosystem, is_semver=affected.is_semver))
        is_readable = all(is_special(name, value) or is_a_version(value) for name, value in events)
        for tag in self._numbered_as(package):
            status = self._in_range(versions, tag, package) if is_readable else "unknown"
            is_an_earlier_major = status == "before" and go_major(affected.package)
            if status and (is_an_earlier_major or _is_of_the_module(joined, affected, tag)):
                yield tag, status

    def _numbered_as(self, package: Package) -> list[str]:
        """A release may have two names, as v2.51.0 is v0.51.0 to Go. Takes those of the kind that the ranges use."""
        values = (value for events in package.affected.ranges for _, value in events)
        uses_other_names = any(package.tags.get(identity(value)) in self._main_names for value in values)
        others = [tag for tag in package.tags.values() if tag in self._main_names]
        unused = {self._main_names[tag] for tag in others} if uses_other_names else set(others)
        return [each for tag in package.tags.values() if tag not in unused for each in self._with_twins(tag)]

    def _with_twins(self, tag: str) -> list[str]:
        return [*self._twins.get(tag, ()), tag]

    def _tags_named(self, listed: str, tags: Tags) -> list[str]:
        """Beside a git range, the versions are tags. One with a product's name in front stands only for itself."""
        if listed in self._tag_rows and version(listed).prefix:
            return [listed]
        tag = tags.get(identity(listed))
        return self._with_twins(tag) if tag else []

    def _in_range(self, versions: Range[str], tag: str, package: Package) -> Status | None:
        own = version_in(tag)
        status = versions.status(own)
        if status == "affected" and _is_past_what_is_known(versions, own, package.affected):
            return "unknown"
        if status != "fixed" or not (ends := versions.ends_before(own)):
            return status
        # A higher number is no fix if it was released first, as on another line or in a pre-release.
        last = next((end for end in ends if all(versions.is_at_most(other, end) for other in ends)), ends[-1])
        return "fixed" if self._date_of_tag(tag) >= self._date_of_version(last, package.tags) else None

    def _date_of_tag(self, tag: str) -> int:
        return self._structure.table.dates[self._tag_rows[tag]]

    def _date_of_version(self, value: str, tags: Tags) -> float:
        if pseudo := PSEUDO_VERSION.search(value):
            with suppress(ValueError):
                return datetime.strptime(pseudo[1], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
        tag = tags.get(identity(value))
        return self._date_of_tag(tag) if tag else 0


def _earlier_twins(series: Series) -> Iterator[tuple[str, list[str]]]:
    """Two commits may be tagged as one version, in two spellings. A package's tags have only the later."""
    seen: dict[Identity, list[str]] = {}
    for release in series.releases:
        earlier = seen.get(identity(release.name), [])
        seen[identity(release.name)] = [*earlier, release.name]
        yield release.name, earlier


def _is_past_what_is_known(versions: Range[str], own: str, affected: Affected) -> bool:
    """GitHub leaves a range with no end where it knows of no fix, and says apart how far it has looked."""
    bound = _BOUND.search(affected.known_up_to)
    if not bound or versions.has_an_end or not is_a_version(bound[2]):
        return False
    return not versions.is_at_most(own, bound[2]) if bound[1] else versions.is_at_most(bound[2], own)


def _is_of_the_module(joined: Joined, affected: Affected, tag: str) -> bool:
    """Each major version of a Go module is a package of its own. The one with no `/vN` ends where those begin."""
    if affected.ecosystem != "Go":
        return True
    own = version(tag).numbers[0]
    if major := go_major(affected.package):
        return own == major
    majors = (go_major(each.affected.package) for each in joined.packages if each.affected.ecosystem == "Go")
    return all(own < major for major in majors if major)
