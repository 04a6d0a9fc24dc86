"""Gathers what the changelogs and the advisories say of each commit."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..conventions.versions import Version, version
from ..model.written import Written
from .entries import Placement
from .packages import Packages
from .rows import EDITS_A_CHANGELOG
from .structure import Structure
from .table import CommitTable
from .thresholds import GENERATED_FROM, GENERATED_SHARE

MOST_STEPS_BACK = 1000  # past these, git is as quick to tell what differs
_Value = tuple[tuple[int, ...], int, tuple[tuple[str, int], ...]]  # of a version


class Noted(NamedTuple):
    by_row: Mapping[int, Sequence[Written]]  # the entries that the changelogs have now
    loose: Sequence[Written]  # they belong to no change
    advisories: Mapping[str, Sequence[str]]  # by release, those that it lists as fixed
    counts: Mapping[str, tuple[int, int, bool]]  # by path: its entries, those with a change, and if it repeats titles


def ends_of_lines(structure: Structure, known: Container[str]) -> dict[str, list[str]]:
    """The commits whose changelogs count, each with the releases that it is or follows.

    One of the `known` commits stands in for a branch that has since gone on without an edit of a changelog.
    """
    releases, keys = structure.releases, structure.table.keys
    tips = (_with_same_changelogs(structure.table, releases.branches[line], known) for line in releases.lines)
    ends: dict[str, list[str]] = {keys[tip]: [] for tip in tips}
    for series in releases.series:
        for release in reversed({each.line: each for each in series.releases}.values()):
            ends.setdefault(keys[releases.tags[release.name]], []).append(release.name)
    return ends


def _with_same_changelogs(table: CommitTable, tip: int, known: Container[str]) -> int:
    row = tip
    for _ in range(MOST_STEPS_BACK if known else 0):
        if table.keys[row] in known:
            return row
        if table.shapes[row] & EDITS_A_CHANGELOG or table.first_parents[row] < 0:
            break
        row = table.first_parents[row]
    return tip


def with_releases(structure: Structure, entries: Sequence[Written]) -> list[Written]:
    """Gives each the tag of its version. Of two files that tell of one release in the same words, the first counts."""
    if not entries:
        return []
    packages = Packages(structure.releases.tags)
    by_version = {
        (series.package, version(name).value): release.name
        for series in structure.releases.series
        for release in series.releases
        for name in (*release.other_names, release.name)
    }

    @cache
    def release_of(path: str, heading: str) -> str | None:
        owners, own = (*packages.of([path]), None), version(heading)
        tagged = next(filter(None, (by_version.get((owner, own.value)) for owner in owners)), None)
        if tagged or own.unnumbered:
            return tagged
        return _next_tag(own, {value: name for (owner, value), name in by_version.items() if owner == owners[0]})

    first: dict[tuple[str, str], Written] = {}
    for entry in entries:
        first.setdefault((entry.version, entry.text), entry)
    return [entry._replace(release=release_of(entry.path, entry.version)) for entry in first.values()]


def _next_tag(untagged: Version, tags: Mapping[_Value, str]) -> str | None:
    """A release that was withdrawn, or never tagged, shipped with the next one of its line."""
    later = min((value for value in tags if value > untagged.value), default=None)
    if not later or later == min(tags):
        return None
    return tags[later] if later[0][:-1] == untagged.numbers[:-1] else None


def hand_out(placed: Sequence[tuple[Written, Placement]], reports: Sequence[tuple[Written, Sequence[int]]]) -> Noted:
    """`reports` are those of the advisory databases, each with the rows of its fixes."""
    counts = _counts(placed)
    generated = {path for path, (_, _, is_generated) in counts.items() if is_generated}
    kept = [(own.applied(entry), own.rows) for entry, own in placed if entry.path not in generated or entry.advisories]
    by_row = defaultdict(list)
    loose = []
    for entry, rows in (*kept, *reports):
        if not rows:
            loose.append(entry)
        for row in rows:
            by_row[row].append(entry)
    return Noted(by_row, loose, _advisories_by_release(entry for entry, _ in placed), counts)


def _counts(placed: Sequence[tuple[Written, Placement]]) -> dict[str, tuple[int, int, bool]]:
    totals = Counter(entry.path for entry, _ in placed)
    found = Counter(entry.path for entry, placement in placed if placement.rows)
    repeats = Counter(entry.path for entry, placement in placed if placement.repeats_a_title)
    return {path: (count, found[path], _is_generated(count, repeats[path])) for path, count in sorted(totals.items())}


def _is_generated(entries: int, repeated_titles: int) -> bool:
    return entries >= GENERATED_FROM and repeated_titles >= GENERATED_SHARE * entries


def _advisories_by_release(entries: Iterable[Written]) -> dict[str, list[str]]:
    advisories: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.release and entry.advisories:
            advisories[entry.release] += entry.advisories
    return advisories
