"""Tells which advisories are of a repository's own flaws. A mere link to the project makes none its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...conventions.ecosystems import PSEUDO_VERSION, package_name, project_of, sort_key
from ...conventions.forges import Page, parse_page, project_key, project_url
from ...model.advisory import Advisory, Affected, Events
from ...model.series import Release, Series
from ..structure import Structure

_HOME = re.compile(r"https?://([^/]+/[^/]+/[^/]+)/(?:security/advisories/|commit/|pull/|releases/)")
_SOON = 365 * 86_400


class Joined(NamedTuple):
    advisory: Advisory
    packages: list[tuple[Affected, Series]]  # those that are ours, each with its releases
    git_ranges: list[Events]
    fixes: list[int]
    cited: list[str]  # as a changelog's entry would name them


class Joiner:
    def __init__(self, structure: Structure, name: str, advisories: Sequence[Advisory]) -> None:
        self._structure, self._advisories = structure, advisories
        self._project = project_key(structure.project or "")
        self._name = package_name("", (self._project or name).rpartition("/")[2])
        self._releases = {
            series: {sort_key(name): each for each in series.releases for name in (*each.other_names, each.name)}
            for series in structure.releases.series
        }

    def joined(self) -> Iterator[Joined]:
        ours = self._our_packages()
        for advisory in self._advisories:
            packages = [(each, ours[_key(each)]) for each in advisory.affected if _key(each) in ours]
            git_ranges = [events for address, events in advisory.git_ranges if self._is_our_range(address, events)]
            declared = [*self._cited(advisory, "FIX"), *_fixing_commits(git_ranges, packages)]
            fixes = self._rows(declared)
            if packages or git_ranges or fixes:
                linked = self._cited(advisory, "WEB")
                yield Joined(advisory, packages, git_ranges, fixes or self._likely_fixes(linked), declared + linked)

    def _our_packages(self) -> dict[tuple[str, str], Series]:
        """One advisory that shows a package to be ours does so for all the others."""
        ours: dict[tuple[str, str], Series] = {}
        for advisory in self._advisories:
            for affected in advisory.affected:
                # A distribution's package has no name here, since it numbers versions in its own way.
                if _key(affected) in ours or not package_name(affected.ecosystem, affected.package):
                    continue
                if series := self._series_of(advisory, affected):
                    ours[_key(affected)] = series
        return ours

    def _likely_fixes(self, linked: Sequence[str]) -> list[int]:
        """Where no link is marked as the fix, a commit is likelier to be it than a pull request."""
        commits = [name for name in linked if name.isalnum()]
        return self._rows(commits) or self._rows(linked)

    def _series_of(self, advisory: Advisory, affected: Affected) -> Series | None:
        """A package is ours by its address, by its name and versions, or by a fix of ours that its release has."""
        name = package_name(affected.ecosystem, affected.package)
        series = self._series_for(name)
        if not series:
            return None
        has_our_name = bool(series.package) or name == self._name
        if has_our_name and self._is_more_than_a_namesake(advisory, affected, series):
            return series
        fixed = self._releases_among(series, _fixed(affected))
        return series if fixed and self._follows_a_fix(advisory, fixed) else None

    def _series_for(self, name: str) -> Series | None:
        """Gives the releases of the package with this name, else the project's own."""
        for series in self._releases:
            if series.package and package_name("", series.package) == name:
                return series
        return next((series for series in self._releases if not series.package), None)

    def _is_more_than_a_namesake(self, advisory: Advisory, affected: Affected, series: Series) -> bool:
        address = project_of(affected.package)
        homes = {found[1].lower() for _, url in advisory.links if (found := _HOME.match(url))}
        if (address and address == self._project) or self._project in homes:
            return True
        home_names = {package_name("", home.rpartition("/")[2]) for home in homes}
        if address or (homes and self._name not in home_names):
            return False
        return bool(self._releases_among(series, [*_fixed(affected), *affected.versions]))

    def _releases_among(self, series: Series, versions: Iterable[str]) -> list[Release]:
        releases = self._releases[series]
        return [releases[key] for key in map(sort_key, versions) if key in releases]

    def _follows_a_fix(self, advisory: Advisory, fixed: Sequence[Release]) -> bool:
        rows = self._rows([*self._cited(advisory, "FIX"), *self._cited(advisory, "WEB")])
        return any(
            0 <= release.date - self._structure.table.authored[row] <= _SOON for row in rows for release in fixed
        )

    def _is_our_range(self, address: str, events: Events) -> bool:
        is_here = self._project and project_key(project_url(address) or "") == self._project
        return bool(
            is_here or self._rows([value for name, value in events if name != "introduced" and value.isalnum()])
        )

    def _cited(self, advisory: Advisory, kind: str) -> list[str]:
        """Any commit, since a fork has it under another address. A number counts only in this project."""
        pages: Iterator[Page | None] = (parse_page(url) for own, url in advisory.links if own == kind)
        return [page.hash or f"#{page.pr}" for page in pages if page and (page.hash or self._is_our_pull(page))]

    def _is_our_pull(self, page: Page) -> bool:
        return bool(page.pr) and page.project == self._project

    def _rows(self, names: Sequence[str]) -> list[int]:
        table, by_number = self._structure.table, self._structure.changes.by_number
        rows = (
            by_number.get(int(name[1:]), -1) if name[1:].isdecimal() and name[0] == "#" else table.find(name)
            for name in names
        )
        return [row for row in dict.fromkeys(rows) if row >= 0 and self._structure.is_on_a_line(row)]


def _key(affected: Affected) -> tuple[str, str]:
    return affected.ecosystem, affected.package.lower()


def _fixing_commits(git_ranges: Iterable[Events], packages: Iterable[tuple[Affected, Series]]) -> Iterator[str]:
    """A git range names them, and so does a pseudo-version of Go."""
    for events in git_ranges:
        yield from (value for name, value in events if name == "fixed")
    for affected, _ in packages:
        for value in _fixed(affected):
            if pseudo := PSEUDO_VERSION.search(value):
                yield pseudo[2]


def _fixed(affected: Affected) -> Iterator[str]:
    return (value for events in affected.ranges for name, value in events if name == "fixed")
