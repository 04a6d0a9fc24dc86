"""Gives each entry of a changelog to its change: by what it cites, by who added it, or by its words.

The first of these rules that finds any change decides:
1. The pull request or commit that the entry cites at its start or end, and the change that added it together with
   code. A commit that announces a release, or adds many entries, adds none for itself.
2. The changes that close the issue that it cites, or have that number in their title or their fragment's name.
3. The one change of its release whose title is much like it, and clearly more so than any other.
4. A change with code that has no entry yet, if each is the other's best match in the release.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from ..conventions.forges import FORGES
from ..conventions.kinds import KNOWN_ISSUE, Prefix, read_prefix
from ..conventions.titles import bare_title, title_words
from ..model.record import number_for
from ..model.series import Release
from ..model.written import Written
from . import touchpoints
from .leftovers import pair_up
from .masks import has_place
from .rows import EDITS_A_CHANGELOG, NO_PRODUCT
from .structure import Structure
from .thresholds import MOST_CLOSERS, VERY_ALIKE
from .wordings import Wordings, brought_by, has_code, release_before

_AFTER_A_TITLE = re.compile(r" ?[(\[]([^()\[\]]{1,60})[)\]][,.]?$")  # its author, or a footnote
_Placed = tuple[Written, list[int]]  # an entry with the rows of its changes


class Placement(NamedTuple):
    rows: Sequence[int]
    author_at: int  # where its text ends in the name of the change's author; 0 if it does not
    repeats_a_title: bool

    def applied(self, entry: Written) -> Written:
        return entry._replace(text=entry.text[: self.author_at]) if self.author_at else entry


class OwnWritings(NamedTuple):
    """Both are by row."""

    added: Mapping[int, Sequence[int]]  # the keys of the entries that it added for its own change
    issues: Mapping[int, Sequence[str]]  # those that its fragments are named after


def find_own_writings(structure: Structure) -> OwnWritings:
    table = structure.table
    added, issues = {}, {}
    for row in filter(table.writings.__getitem__, structure.rows):
        writings = table.writings[row]
        with structure.asks.on_behalf_of(row):
            if keys := [key for key, names, _ in writings if _writes_for_itself(structure, row, names)]:
                added[row] = keys
                # A fragment has the number of an issue, unless that is a pull request's.
                own = {name for _, names, _ in writings for name in names if name in table.issues[row]}
                issues[row] = sorted(name for name in own if name.startswith("#") and not _named(structure, [name]))
    return OwnWritings(added, issues)


def _writes_for_itself(structure: Structure, row: int, names: Sequence[str]) -> bool:
    """It came together with code, and names no other change than one that it backports."""
    lead = structure.changes.leads[row]
    others = set(_named(structure, names)) - {row, lead}
    return has_code(structure, lead) and (not others or not set(names).isdisjoint(structure.table.issues[row]))


def _named(structure: Structure, names: Sequence[str]) -> list[int]:
    sign = FORGES[structure.forge].pull_sign
    pulls = structure.pulls(None, (name.replace(sign, "#") for name in names if sign in name))
    commits = (structure.find(None, name) for name in names if name.isalnum())
    return [row for row in dict.fromkeys([*pulls.values(), *commits]) if row >= 0]


def _placement(structure: Structure, entry: Written, rows: list[int]) -> Placement:
    """Only history can tell that the last words in brackets are a name."""
    if not rows:
        return Placement(rows, 0, False)
    found = _AFTER_A_TITLE.search(entry.text, max(len(entry.text) - 70, 1))
    authors = (structure.table.authors[each] for row in rows for each in structure.commits(row))
    placement = Placement(rows, found.start() if found and found[1] in authors else 0, False)
    return placement._replace(repeats_a_title=_repeats(placement.applied(entry), structure.changes.title(rows[0])))


def _repeats(entry: Written, title: str) -> bool:
    """Whether it says no more than a title which has its own kind or area, and so needs no changelog."""
    return read_prefix(title) != Prefix() and title_words(entry.summary) <= title_words(title)


class Finder:
    """It reads only the rows that a release brought, and those that it finds through the structure."""

    def __init__(self, structure: Structure) -> None:
        self._structure, self._table, self._leads = structure, structure.table, structure.changes.leads
        self._by_name: dict[str, Release] = {}
        self._lower: dict[str, tuple[Sequence[Release], int]] = {}  # a release's series, and its place in that
        for series in structure.releases.series:
            for at, release in enumerate(series.releases):
                self._by_name[release.name], self._lower[release.name] = release, (series.releases, at)
        self._before, self._brought = cache(self._find_before), cache(self._find_brought)
        self._candidates, self._wordings = cache(self._find_candidates), cache(self._find_wordings)
        self._by_title = cache(self._find_titles)

    def place(self, entries: Sequence[Written]) -> list[Placement]:
        """Takes all those of one release."""
        found = self._with_leftovers([(entry, self._rows(entry)) for entry in entries])
        return [_placement(self._structure, entry, rows) for entry, rows in found]

    def span(self, name: str | None) -> list[str]:
        """Gives the commits of a release and of the one before it, which decide what it brought."""
        ends = (self._by_name[name], self._before(name)) if name else ()
        return [self._table.keys[self._structure.releases.tags[end.name]] for end in ends if end]

    def brought_any(self, name: str | None, masks: Set[int]) -> bool:
        """Whether a release brought a row with one of these masks."""
        if not name:
            return False
        place, last = self._by_name[name].place, self._before(name)
        return any(has_place(mask, place) and not (last and has_place(mask, last.place)) for mask in masks)

    def _rows(self, entry: Written) -> list[int]:
        """The first rule that finds any change decides."""
        if entry.kind == KNOWN_ISSUE:
            return []
        release = self._by_name.get(entry.release or "")
        named = self._in_time(release, _named(self._structure, entry.names))
        keys = map(number_for, entry.openings)
        writers = self._in_time(release, dict.fromkeys(row for key in keys for row in self._writers(key)))
        writers = [row for row in writers if has_code(self._structure, row) or not self._is_merged_later(release, row)]
        rows = [*named, *(row for row in writers if self._leads[row] not in named)]
        rows = rows or self._in_time(release, self._closers(entry.names))
        if not release:
            return rows
        return self._newest(release, rows) or self._alike(entry, release)

    def _with_leftovers(self, found: Sequence[_Placed]) -> list[_Placed]:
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
        yield from _named(self._structure, entry.mentions)
        for number in self._numbers([*entry.names, *entry.mentions]):
            yield from self._by_issue(number)
        for row in self._scribes(number_for(entry.opening)):
            before = self._table.first_parents[self._leads[row]]  # people often add an entry just after its change
            yield from (row, before) if before >= 0 else (row,)

    def _find_before(self, name: str) -> Release | None:
        releases, at = self._lower[name]
        return release_before(releases[at], releases[:at])

    def _find_brought(self, name: str) -> set[int]:
        return brought_by(self._structure, self._by_name[name], self._before(name))

    def _find_wordings(self, name: str) -> Wordings:
        return Wordings(self._structure, self._candidates(name))

    def _find_candidates(self, name: str) -> list[int]:
        release = self._by_name[name]
        rows = (row for row in self._newest_first(self._brought(name)) if self._does_more_than_write(self._leads[row]))
        return [row for row in rows if not self._table.says(row).is_revert and not self._is_merged_later(release, row)]

    def _is_merged_later(self, release: Release | None, row: int) -> bool:
        """Then its pull request only took it from one line to another, and says nothing of it."""
        if not release:
            return False
        masks = self._structure.ancestry.masks
        return has_place(masks[row], release.place) and not has_place(masks[self._leads[row]], release.place)

    def _does_more_than_write(self, lead: int) -> bool:
        """A change that only edits a changelog tells of others."""
        table = self._table
        if table.is_merge(lead) and lead not in self._structure.changes.members:
            return False  # it only borrows its title
        return has_code(self._structure, lead) or any(
            not table.shapes[row] & EDITS_A_CHANGELOG or len(table.files_of(row)) != 1
            for row in self._structure.commits(lead)
        )

    def _scribes(self, key: int) -> list[int]:
        """Gives the rows that added an entry with this key, for whichever change."""
        rows = self._structure.having(None, touchpoints.topic(key))
        return [row for row in rows if any(own == key for own, _, _ in self._table.writings[row])]

    def _writers(self, key: int) -> Iterator[int]:
        """Gives those that added it for their own change."""
        for row in self._scribes(key):
            names = (names for own, names, _ in self._table.writings[row] if own == key)
            if any(_writes_for_itself(self._structure, row, each) for each in names):
                yield row

    def _closers(self, names: Sequence[str]) -> list[int]:
        rows = (row for number in self._numbers(names) for row in self._by_issue(number))
        leads = dict.fromkeys(self._leads[row] for row in rows if not self._table.shapes[row] & NO_PRODUCT)
        return list(leads) if len(leads) <= MOST_CLOSERS else []

    def _numbers(self, names: Sequence[str]) -> Iterable[int]:
        return [number for _, number in self._structure.own_numbers(None, (name for name in names if "#" in name))]

    def _titled(self, text: str, release: Release) -> list[int]:
        """Gives the one commit with just this title that the release brought."""
        titles = dict.fromkeys([bare_title(text), bare_title(_AFTER_A_TITLE.sub("", text[:300]))])
        rows = (row for title in titles for row in self._by_title(release.name).get(number_for(title), ()))
        leads = {self._leads[row]: row for row in rows}
        return list(leads.values()) if len(leads) == 1 else []

    def _in_time(self, release: Release | None, rows: Iterable[int]) -> list[int]:
        """What was written after a release is not what that release tells of."""
        masks, authored = self._structure.ancestry.masks, self._table.authored
        timely = (
            row for row in rows if not release or has_place(masks[row], release.place) or authored[row] <= release.date
        )
        return sorted(filter(self._structure.is_on_a_line, timely), key=self._structure.rank)

    def _by_issue(self, number: int) -> Iterator[int]:
        structure, table = self._structure, self._table
        for row in structure.having(None, touchpoints.topic(f"#{number}")):
            closes_it = any(own == number for _, own in structure.own_numbers(row, table.issues[row]))
            if closes_it and not table.says(row).is_revert:
                yield row

    def _find_titles(self, name: str) -> dict[int, list[int]]:
        found = defaultdict(list)
        for row in self._newest_first(self._brought(name)):
            found[self._table.title_keys[row]].append(row)
        return found

    def _newest_first(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=self._structure.graph.positions.__getitem__, reverse=True)
