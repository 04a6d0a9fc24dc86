"""Gives each entry of a changelog to its change: by what it cites, by who added it, or by its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ..conventions.forges import FORGES
from ..conventions.kinds import KNOWN_ISSUE, Prefix, read_prefix
from ..conventions.titles import bare_title, title_words
from ..conventions.versions import version
from ..model.record import number_for
from ..model.series import Release
from ..model.written import Written
from .leftovers import pair_up
from .masks import has_place
from .packages import Packages
from .rows import EDITS_A_CHANGELOG, NO_PRODUCT
from .structure import Structure
from .thresholds import GENERATED_FROM, GENERATED_SHARE, MOST_CLOSERS, VERY_ALIKE
from .wordings import Wordings, brought_by

_AFTER_A_TITLE = re.compile(r" ?[(\[]([^()\[\]]{1,60})[)\]][,.]?$")  # its author, or a footnote
_Placed = tuple[Written, list[int]]  # an entry with the rows of its changes


class Noted(NamedTuple):
    by_row: Mapping[int, Sequence[Written]]  # the entries that the changelogs have now
    added: Mapping[int, Sequence[int]]  # the keys of those that a commit added for its own change
    loose: Sequence[Written]  # they belong to no change
    advisories: Mapping[str, Sequence[str]]  # by release, those that it lists as fixed
    counts: Mapping[str, tuple[int, int, bool]]  # by path: its entries, those with a change, and if it repeats titles
    issues: Mapping[int, Sequence[str]]  # by row, those that its fragments are named after


def ends_of_lines(structure: Structure) -> dict[str, list[str]]:
    """The commits whose changelogs count, each with the releases that it is or follows."""
    releases, keys = structure.releases, structure.table.keys
    ends: dict[str, list[str]] = {keys[releases.branches[line]]: [] for line in releases.lines}
    for series in releases.series:
        for release in reversed({each.line: each for each in series.releases}.values()):
            ends.setdefault(keys[releases.tags[release.name]], []).append(release.name)
    return ends


def find_noted(structure: Structure, entries: Sequence[Written], reports: Sequence[_Placed]) -> Noted:
    """`reports` are those of the advisory databases, each with the rows of its fixes."""
    finder = _Finder(structure)
    entries = [finder.with_release(entry) for entry in _distinct(entries)]
    found = finder.with_leftovers([(entry, finder.rows(entry)) for entry in entries])
    found = [_without_author(entry, rows, structure) for entry, rows in found]
    counts = _counts(found, structure.changes.titles)
    generated = {path for path, (_, _, is_generated) in counts.items() if is_generated}
    kept = [(entry, rows) for entry, rows in found if entry.path not in generated or entry.advisories]
    by_row, loose = _hand_out([*kept, *reports])
    return Noted(by_row, finder.added, loose, _advisories_by_release(entries), counts, finder.issues_of_fragments())


def _counts(found: Sequence[_Placed], titles: Sequence[str]) -> dict[str, tuple[int, int, bool]]:
    totals = Counter(entry.path for entry, _ in found)
    placed = Counter(entry.path for entry, rows in found if rows)
    repeats = Counter(entry.path for entry, rows in found if rows and _repeats(entry, titles[rows[0]]))
    return {path: (count, placed[path], _is_generated(count, repeats[path])) for path, count in sorted(totals.items())}


def _distinct(entries: Iterable[Written]) -> Iterable[Written]:
    """Two files may tell of one release in the same words."""
    first: dict[tuple[str, str], Written] = {}
    for entry in entries:
        first.setdefault((entry.version, entry.text), entry)
    return first.values()


def _without_author(entry: Written, rows: list[int], structure: Structure) -> _Placed:
    """Only history can tell that the last words in brackets are a name."""
    found = _AFTER_A_TITLE.search(entry.text, max(len(entry.text) - 70, 1)) if rows else None
    if found and any(found[1] == structure.table.authors[each] for row in rows for each in structure.commits(row)):
        return entry._replace(text=entry.text[: found.start()]), rows
    return entry, rows


def _repeats(entry: Written, title: str) -> bool:
    """Whether it says no more than a title which has its own kind or area, and so needs no changelog."""
    return read_prefix(title) != Prefix() and title_words(entry.summary) <= title_words(title)


def _is_generated(entries: int, repeated_titles: int) -> bool:
    return entries >= GENERATED_FROM and repeated_titles >= GENERATED_SHARE * entries


def _hand_out(entries: Iterable[_Placed]) -> tuple[dict[int, list[Written]], list[Written]]:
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
        self._structure, self._table, self._leads = structure, structure.table, structure.changes.leads
        self._packages = Packages(structure.releases.tags)
        self._by_version: dict[tuple[object, ...], Release] = {}
        self._by_name: dict[str, Release] = {}
        self._lower: dict[str, tuple[Sequence[Release], int]] = {}  # a release's series, and its place in that
        for series in structure.releases.series:
            for at, release in enumerate(series.releases):
                self._by_name[release.name], self._lower[release.name] = release, (series.releases, at)
                for name in (*release.other_names, release.name):
                    self._by_version[series.package, version(name).value] = release
        self._brought, self._wordings = cache(self._find_brought), cache(self._find_wordings)
        self._candidates = cache(self._find_candidates)
        self.added: dict[int, list[int]] = {}
        self._writers: dict[int, list[int]] = defaultdict(list)  # by an entry's key
        self._scribes: dict[int, list[int]] = defaultdict(list)  # the same, whoever's change it was added for
        for row, writings in self._table.writings.items():
            for key, _, _ in writings:
                self._scribes[key].append(row)
            if keys := [key for key, names, _ in writings if self._writes_for_itself(row, names)]:
                self.added[row] = keys
                if structure.is_on_a_line(row):
                    for key in keys:
                        self._writers[key].append(row)

    def with_release(self, entry: Written) -> Written:
        value = version(entry.version).value
        owners = (*self._packages.of([entry.path]), None)
        release = next(filter(None, (self._by_version.get((owner, value)) for owner in owners)), None)
        return entry._replace(release=release.name) if release else entry

    def rows(self, entry: Written) -> list[int]:
        """The first rule that finds any change decides."""
        if entry.kind == KNOWN_ISSUE:
            return []
        release = self._by_name.get(entry.release or "")
        named = self._in_time(release, self._named(entry.names))
        keys = map(number_for, entry.openings)
        writers = self._in_time(release, dict.fromkeys(row for key in keys for row in self._writers.get(key, ())))
        rows = [*named, *(row for row in writers if self._leads[row] not in named)]
        rows = rows or self._in_time(release, self._closers(entry.names))
        if not release:
            return rows
        return self._newest(release, rows) or self._alike(entry, release)

    def with_leftovers(self, found: Sequence[_Placed]) -> list[_Placed]:
        """An entry with an advisory is not placed so, since its change decides which versions are safe."""
        taken: dict[str, set[int]] = defaultdict(set)
        left: dict[str, dict[int, str]] = defaultdict(dict)  # each summary, by its place in `found`
        for at, (entry, rows) in enumerate(found):
            if entry.release and rows:
                taken[entry.release].update(self._leads[row] for row in rows)
            elif entry.release and entry.kind != KNOWN_ISSUE and not entry.advisories:
                left[entry.release][at] = entry.summary
        paired: dict[int, list[int]] = {}
        for name, texts in left.items():
            leads = pair_up(self._structure, self._candidates(name), list(texts.values()), taken[name])
            paired |= {at: [leads[text]] for at, text in texts.items() if text in leads}
        return [(entry, paired.get(at, rows)) for at, (entry, rows) in enumerate(found)]

    def issues_of_fragments(self) -> dict[int, list[str]]:
        """A fragment has the number of an issue, unless that is a pull request's."""
        found = {}
        for row, writings in self._table.writings.items():
            own = {name for _, names, _ in writings for name in names if name in self._table.issues.get(row, ())}
            issues = sorted(name for name in own if name.startswith("#") and not self._named([name]))
            if issues and row in self.added:
                found[row] = issues
        return found

    def _newest(self, release: Release, rows: list[int]) -> list[int]:
        """Beside a change of this release, one that an earlier release had is only background."""
        if len(rows) < 2:
            return rows
        brought, masks = self._brought(release.name), self._structure.ancestry.masks
        return [row for row in rows if row in brought or not has_place(masks[row], release.place)] or rows

    def _alike(self, entry: Written, release: Release) -> list[int]:
        """An entry with an advisory needs more likeness, since its change decides which versions are safe."""
        if rows := self._titled(entry.text, release):
            return rows
        wordings = self._wordings(release.name)
        if entry.advisories:
            lead = wordings.most_like(entry.summary, set(), least=VERY_ALIKE)
        else:
            lead = wordings.most_like(entry.summary, {self._leads[row] for row in self._hints(entry)})
        return [] if lead is None else [lead]

    def _hints(self, entry: Written) -> Iterator[int]:
        """Gives the rows that some sign points to which is too weak by itself."""
        yield from self._named(entry.mentions)
        for number in self._numbers([*entry.names, *entry.mentions]):
            yield from self._by_issue.get(number, ())
        for row in self._scribes.get(number_for(entry.opening), ()):
            before = self._table.first_parents[self._leads[row]]  # people often add an entry just after its change
            yield from (row, before) if before >= 0 else (row,)

    def _find_brought(self, name: str) -> set[int]:
        releases, at = self._lower[name]
        return brought_by(self._structure, releases[at], releases[:at])

    def _find_wordings(self, name: str) -> Wordings:
        return Wordings(self._structure, self._candidates(name))

    def _find_candidates(self, name: str) -> list[int]:
        rows = (row for row in sorted(self._brought(name)) if self._does_more_than_write(self._leads[row]))
        return [row for row in rows if not self._table.says(row).is_revert]

    def _does_more_than_write(self, lead: int) -> bool:
        """A change that only edits a changelog tells of others."""
        table = self._table
        if table.is_merge(lead) and lead not in self._structure.changes.members:
            return False  # it only borrows its title
        return any(
            not table.shapes[row] & EDITS_A_CHANGELOG or len(table.files_of(row)) != 1
            for row in self._structure.commits(lead)
        )

    def _writes_for_itself(self, row: int, names: Sequence[str]) -> bool:
        """It came together with code, and names no other change than one that it backports."""
        table, lead = self._table, self._leads[row]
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
        rows = (row for number in self._numbers(names) for row in self._by_issue.get(number, ()))
        leads = dict.fromkeys(self._leads[row] for row in rows if not self._table.shapes[row] & NO_PRODUCT)
        return list(leads) if len(leads) <= MOST_CLOSERS else []

    def _numbers(self, names: Sequence[str]) -> Iterable[int]:
        return self._structure.pulls(None, (name for name in names if "#" in name))

    def _titled(self, text: str, release: Release) -> list[int]:
        """Gives the one commit with just this title that the release brought."""
        titles = dict.fromkeys([bare_title(text), bare_title(_AFTER_A_TITLE.sub("", text[:300]))])
        rows = (row for title in titles for row in self._by_title.get(number_for(title), ()))
        leads = {self._leads[row]: row for row in rows if row in self._brought(release.name)}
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
            if self._table.says(row).is_revert:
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
