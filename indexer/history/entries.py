"""Gives each entry of a changelog to its change: by what the entry names and who added it, never by likeness."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..conventions.forges import FORGES
from ..conventions.kinds import KNOWN_ISSUE
from ..conventions.titles import bare_title, title_words
from ..conventions.versions import version
from ..model.record import number_for
from ..model.series import Release
from ..model.written import Written
from .masks import has_place
from .packages import Packages
from .rows import NO_PRODUCT
from .structure import Structure
from .thresholds import GENERATED_FROM, GENERATED_SHARE, MOST_CLOSERS

_AFTER_A_TITLE = re.compile(r" ?[(\[][^()\[\]]{1,60}[)\]][,.]?$")  # its author, or a footnote


class Noted(NamedTuple):
    by_row: Mapping[int, Sequence[Written]]  # the entries that the changelogs have now
    added: Mapping[int, Sequence[int]]  # the keys of those that a commit added for its own change
    loose: Sequence[Written]  # they belong to no change
    advisories: Mapping[str, Sequence[str]]  # by release, those that it lists as fixed
    counts: Mapping[str, tuple[int, int, bool]]  # by path: its entries, those with a change, and if it repeats titles


def ends_of_lines(structure: Structure) -> dict[str, list[str]]:
    """The commits whose changelogs count, each with the releases that it is or follows."""
    releases, keys = structure.releases, structure.table.keys
    ends: dict[str, list[str]] = {keys[releases.branches[line]]: [] for line in releases.lines}
    for series in releases.series:
        for release in reversed({each.line: each for each in series.releases}.values()):
            ends.setdefault(keys[releases.tags[release.name]], []).append(release.name)
    return ends


def find_noted(structure: Structure, entries: Sequence[Written], reports: Sequence[tuple[Written, list[int]]]) -> Noted:
    """`reports` are those of the advisory databases, each with the rows of its fixes."""
    finder = _Finder(structure)
    entries = [
        entry._replace(release=release.name) if (release := finder.release(entry)) else entry for entry in entries
    ]
    found = [(entry, *finder.rows(entry)) for entry in entries]
    totals = Counter(entry.path for entry in entries)
    repeats = Counter(entry.path for entry, _, repeats_a_title in found if repeats_a_title)
    placed = Counter(entry.path for entry, rows, _ in found if rows)
    generated = {path for path, count in totals.items() if _is_generated(count, repeats[path])}
    kept = [(entry, rows) for entry, rows, _ in found if entry.path not in generated or entry.advisories]
    by_row, loose = _hand_out([*kept, *reports])
    counts = {path: (count, placed[path], path in generated) for path, count in sorted(totals.items())}
    return Noted(by_row, finder.added, loose, _advisories_by_release(entries), counts)


def _is_generated(entries: int, repeated_titles: int) -> bool:
    return entries >= GENERATED_FROM and repeated_titles >= GENERATED_SHARE * entries


def _hand_out(entries: Iterable[tuple[Written, list[int]]]) -> tuple[dict[int, list[Written]], list[Written]]:
    """Gives the entries of each row, and those of none."""
    by_row = defaultdict(list)
    loose = []
    for entry, rows in entries:
        if not rows:
            loose.append(entry)
        for row in rows:
            by_row[row].append(entry)
    return by_row, loose


def _advisories_by_release(entries: Iterable[Written]) -> dict[str, list[str]]:
    advisories: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.release and entry.advisories:
            advisories[entry.release] += entry.advisories
    return advisories


class _Finder:
    def __init__(self, structure: Structure) -> None:
        self._structure, self._table = structure, structure.table
        self._packages = Packages(structure.releases.tags)
        self._releases = {
            (series.package, version(name).value): release
            for series in structure.releases.series
            for release in series.releases
            for name in (*release.other_names, release.name)
        }
        self.added: dict[int, list[int]] = {}
        self._writers: dict[int, list[int]] = defaultdict(list)  # by an entry's key
        for row, writings in self._table.writings.items():
            if keys := [key for key, names in writings if self._writes_for_itself(row, names)]:
                self.added[row] = keys
                if structure.is_on_a_line(row):
                    for key in keys:
                        self._writers[key].append(row)

    def release(self, entry: Written) -> Release | None:
        value = version(entry.version).value
        owners = (*self._packages.of([entry.path]), None)
        return next(filter(None, (self._releases.get((owner, value)) for owner in owners)), None)

    def rows(self, entry: Written) -> tuple[list[int], bool]:
        """Also says whether the entry only repeats a title."""
        if entry.kind == KNOWN_ISSUE:
            return [], False
        release, leads = self.release(entry), self._structure.changes.leads
        named = self._in_time(release, self._named(entry.names))
        writers = self._in_time(release, self._writers.get(number_for(entry.opening), ()))
        rows = [*named, *(row for row in writers if leads[row] not in named)]
        if rows := rows or self._in_time(release, self._closers(entry.names)):
            return rows, title_words(entry.text) <= title_words(self._structure.changes.titles[rows[0]])
        rows = self._titled(entry.text, release)
        return rows, bool(rows)

    def _writes_for_itself(self, row: int, names: Sequence[str]) -> bool:
        """It came together with code, and names no other change than one that it backports."""
        table, lead = self._table, self._structure.changes.leads[row]
        has_code = any(not table.shapes[each] & NO_PRODUCT for each in self._structure.commits(lead))
        others = set(self._named(names)) - {row, lead}
        return has_code and (not others or not set(names).isdisjoint(table.issues.get(row, ())))

    def _named(self, names: Sequence[str]) -> list[int]:
        structure = self._structure
        sign = FORGES[structure.forge].pull_sign
        pulls = structure.pulls(None, (name.replace(sign, "#") for name in names if sign in name))
        commits = (self._table.find(name) for name in names if name.isalnum())
        return [row for row in dict.fromkeys([*pulls.values(), *commits]) if row >= 0]

    def _closers(self, names: Sequence[str]) -> list[int]:
        numbers = self._structure.pulls(None, (name for name in names if "#" in name))
        rows = [row for number in numbers for row in self._by_issue.get(number, ())]
        leads = dict.fromkeys(map(self._structure.changes.leads.__getitem__, rows))
        return list(leads) if len(leads) <= MOST_CLOSERS else []

    def _titled(self, text: str, release: Release | None) -> list[int]:
        """The one commit with just this title that the release contains."""
        if not release:
            return []
        titles = dict.fromkeys([bare_title(text), bare_title(_AFTER_A_TITLE.sub("", text[:300]))])
        rows = (row for title in titles for row in self._by_title.get(number_for(title), ()))
        masks = self._structure.ancestry.masks
        leads = {self._structure.changes.leads[row]: row for row in rows if has_place(masks[row], release.place)}
        return list(leads.values()) if len(leads) == 1 else []

    def _in_time(self, release: Release | None, rows: Iterable[int]) -> list[int]:
        """What was written after a release is not what that release tells of."""
        masks, authored = self._structure.ancestry.masks, self._table.authored
        timely = (
            row for row in rows if not release or has_place(masks[row], release.place) or authored[row] <= release.date
        )
        return sorted(filter(self._structure.is_on_a_line, timely), key=self._structure.rank)

    @cached_property
    def _by_issue(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for row, issues in self._table.issues.items():
            if self._table.shapes[row] & NO_PRODUCT or self._table.says(row).is_revert:
                continue
            for number in self._structure.pulls(row, issues):
                found[number].append(row)
        return found

    @cached_property
    def _by_title(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for row, key in enumerate(self._table.title_keys):
            found[key].append(row)
        return found
