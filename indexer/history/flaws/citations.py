"""Finds the commits and pull requests that an advisory cites."""

from collections.abc import Iterable, Iterator

from ...conventions.ecosystems import PSEUDO_VERSION
from ...conventions.forges import Page, parse_page, project_key, project_url
from ...model.advisory import Advisory, Affected, Events
from ..structure import Structure
from .evaluation import is_special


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

    def every(self, advisory: Advisory) -> list[str]:
        """Lists all whose arrival could join the advisory, or change what it says."""
        events = (event for _, events in advisory.git_ranges for event in events)
        commits = [value for name, value in events if not is_special(name, value)]
        return [*self.cited(advisory, "FIX"), *self.cited(advisory, "WEB"), *commits, *pseudo_fixes(advisory.affected)]

    def rows(self, names: Iterable[str]) -> list[int]:
        table, by_number = self._structure.table, self._structure.changes.by_number
        rows = (
            by_number.get(int(name[1:]), -1) if name[1:].isdecimal() and name[0] == "#" else table.find(name)
            for name in names
        )
        return [row for row in dict.fromkeys(rows) if row >= 0 and self._structure.is_on_a_line(row)]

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
