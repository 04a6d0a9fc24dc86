"""Tells which advisories are of a repository's own flaws. A mere link to the project makes none its own."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...model.advisory import Advisory, Events
from ..structure import Structure
from .citations import Citations, pseudo_fixes
from .packages import OwnPackages, Package


class Joined(NamedTuple):
    advisory: Advisory
    packages: list[Package]  # these two have only what is ours
    git_ranges: list[Events]
    fixes: list[int]


def latest_editions(every: Sequence[Advisory]) -> list[Advisory]:
    """Of the entries with one id, the last modified stands. So does one with no date, which may be the last."""
    latest: dict[str, float] = {}
    for advisory in every:
        if advisory.modified is not None:
            latest[advisory.ids[0]] = max(advisory.modified, latest.get(advisory.ids[0], advisory.modified))
    return [each for each in every if each.modified in (None, latest.get(each.ids[0]))]


def joined(structure: Structure, own: OwnPackages, every: Iterable[Advisory]) -> Iterator[Joined]:
    citations = Citations(structure)
    for advisory in every:
        packages = own.of(advisory)
        git_ranges = [events for _, events in citations.git_ranges(advisory)]
        declared = [*citations.cited(advisory, "FIX"), *citations.range_fixes(advisory)]
        fixes = citations.rows([*declared, *pseudo_fixes(each.affected for each in packages)])
        if packages or git_ranges or fixes:
            yield Joined(advisory, packages, git_ranges, fixes or _likely_fixes(citations, advisory))


def _likely_fixes(citations: Citations, advisory: Advisory) -> list[int]:
    """Where no link is marked as the fix, a commit is likelier to be it than a pull request."""
    linked = citations.cited(advisory, "WEB")
    return citations.rows(name for name in linked if name.isalnum()) or citations.rows(linked)
