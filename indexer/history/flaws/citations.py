"""Finds the commits and pull requests that an advisory cites."""

from collections.abc import Iterable, Iterator

from ...conventions.ecosystems import PSEUDO_VERSION
from ...conventions.forges import Page, parse_page, project_key, project_url
from ...model.advisory import Advisory, Affected, Events
from ..structure import Structure


class Citations:
    """Each is named as a changelog's entry would name it: by a hash, or as `#12`."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._project = project_key(structure.project or "")

    def cited(self, advisory: Advisory, kind: str) -> list[str]:
        """Gives any commit, since a fork has it under another address. A number counts only in this project."""
        pages = (parse_page(url) for own, url in advisory.links if own == kind)
        return [page.hash or f"#{page.pr}" for page in pages if page and (page.hash or self._is_our_pull(page))]

    def git_ranges(self, advisory: Advisory) -> list[tuple[str, Events]]:
        """Keeps those that have this project's address, or end at one of its commits."""
        return [(address, events) for address, events in advisory.git_ranges if self._is_our_range(address, events)]

    def range_fixes(self, advisory: Advisory) -> list[str]:
        return [value for _, events in self.git_ranges(advisory) for name, value in events if name == "fixed"]

    def rows(self, names: Iterable[str]) -> list[int]:
        return [row for row in dict.fromkeys(map(self._row, names)) if row >= 0 and self._structure.is_on_a_line(row)]

    def _row(self, name: str) -> int:
        if name[1:].isdecimal() and name[0] == "#":
            return next(iter(self._structure.numbered(None, int(name[1:]))), -1)
        return self._structure.find(None, name)

    def _is_our_pull(self, page: Page) -> bool:
        return bool(page.pr) and page.project == self._project

    def _is_our_range(self, address: str, events: Events) -> bool:
        if self._project and project_key(project_url(address) or "") == self._project:
            return True
        return bool(self.rows(value for name, value in events if name != "introduced" and value.isalnum()))


def pseudo_fixes(packages: Iterable[Affected]) -> Iterator[str]:
    """Go names a fix that no release had yet by its commit."""
    for affected in packages:
        for value in affected.fixed:
            if pseudo := PSEUDO_VERSION.search(value):
                yield pseudo[2]
