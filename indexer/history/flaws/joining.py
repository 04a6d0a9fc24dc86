"""Tells which advisories are of a repository's own flaws. A mere link to the project makes none its own."""

import re
from collections.abc import Iterator, Sequence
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
        ours: dict[tuple[str, str], Series] = {}
        for advisory in self._advisories:
            for each in advisory.affected:
                if (key := _key(each))[1] and key not in ours and (series := self._series_of(advisory, each)):
                    ours[key] = series
        for advisory in self._advisories:
            packages = [(each, ours[_key(each)]) for each in advisory.affected if _key(each) in ours]
            git_ranges = [events for address, events in advisory.git_ranges if self._is_our_range(address, events)]
            sure = [
                *self._cited(advisory, "FIX"),
                *(value for each in git_ranges for name, value in each if name == "fixed"),
            ]
            sure += (
                found[2] for each, _ in packages for value in _fixed(each) if (found := PSEUDO_VERSION.search(value))
            )
            if packages or git_ranges or self._rows(sure):
                others = self._cited(advisory, "WEB")
                fixes = (
                    self._rows(sure) or self._rows([each for each in others if each.isalnum()]) or self._rows(others)
                )
                yield Joined(advisory, packages, git_ranges, fixes, sure + others)

    def _series_of(self, advisory: Advisory, affected: Affected) -> Series | None:
        """A package is ours by its address, by its name and versions, or by a fix of ours that its release has."""
        name, every = package_name(affected.ecosystem, affected.package), list(self._releases)
        named = [series for series in every if series.package and package_name("", series.package) == name]
        series = next(iter(named or [each for each in every if not each.package]), None)
        if not series:
            return None
        is_named = bool(named) or name == self._name
        if is_named and (self._project and project_of(affected.package) == self._project):
            return series
        fixed = [release for value in _fixed(affected) if (release := self._releases[series].get(sort_key(value)))]
        if is_named:
            homes = {found[1].lower() for _, url in advisory.links if (found := _HOME.match(url))}
            is_elsewhere = homes and not any(package_name("", home.rpartition("/")[2]) == self._name for home in homes)
            is_listed = fixed or any(sort_key(value) in self._releases[series] for value in affected.versions)
            if self._project in homes or (is_listed and not is_elsewhere and not project_of(affected.package)):
                return series
        return series if fixed and self._follows_a_fix(advisory, fixed) else None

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
    """Its name is empty where the ecosystem numbers versions in its own way."""
    return affected.ecosystem, affected.package.lower() * bool(package_name(affected.ecosystem, affected.package))


def _fixed(affected: Affected) -> Iterator[str]:
    return (value for events in affected.ranges for name, value in events if name == "fixed")
