"""Links sources to each other: mirrors, clones, saved logs and published notes of the same change."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from ..model.record import Json, is_hash, record_id
from .rows import MIRRORED, PULL_MESSAGE
from .structure import FULL_HASH_DIGITS, Structure
from .table import CommitTable
from .thresholds import TELLING_WORDS

_Place = tuple[int, int]  # a source's number, and a row in it


class Provenance(IntEnum):
    """Of several copies of a commit, the lowest is the closest to the original."""

    REPOSITORY = 0
    LOG = 1
    MIRROR = 2
    MIRRORED_LOG = 3
    MIRRORED_BODY = 4
    BODY = 5
    PUBLISHED = 6

    @property
    def is_mirrored(self) -> bool:
        return self in (Provenance.MIRROR, Provenance.MIRRORED_LOG, Provenance.MIRRORED_BODY)


class Linked(NamedTuple):
    name: str
    structure: Structure
    roots: Mapping[int, int]  # see `find_roots`
    backports: Set[int]

    def root(self, row: int) -> int:
        return self.roots.get(row, self.structure.changes.leads[row])


class Shared(NamedTuple):
    """What one source learns from the others."""

    changes: dict[int, str]  # by row, the id of the record that it folds under
    published: dict[int, Json]  # by row, its note
    related: set[str]  # the names of sources


def provenance(structure: Structure, row: int) -> Provenance:
    table = structure.table
    is_mirrored = (table.shapes[row] | table.shapes[structure.changes.leads[row]]) & MIRRORED
    if structure.is_repository:
        return Provenance.MIRROR if is_mirrored else Provenance.REPOSITORY
    if table.published[row]:
        return Provenance.PUBLISHED
    if is_hash(table.keys[row]):
        return Provenance.MIRRORED_LOG if is_mirrored else Provenance.LOG
    return Provenance.MIRRORED_BODY if is_mirrored else Provenance.BODY


def find_shared(sources: Sequence[Linked]) -> dict[str, Shared]:
    """Gives a result for each source. One that shares nothing changes nothing for the others."""
    sources = sorted(sources, key=lambda source: source.name)
    structures = [source.structure for source in sources]
    shared = [Shared({}, {}, set()) for _ in sources]
    folding = _Folding(sources)
    texts = list(_same_text(structures))
    for group in [*_same_hash(structures), *texts, *_same_title(structures, texts)]:
        senior_at, _ = folding.join(group)
        note = _published_note(sources, group)
        for at, row in group:
            shared[at].related.add(sources[senior_at].name)
            shared[senior_at].related.add(sources[at].name)
            if note and not structures[at].table.published[row]:
                shared[at].published[row] = note
    for at, row in folding.towards:
        first_at, first_row = folding.leader((at, row))
        shared[at].changes[row] = record_id(sources[first_at].name, structures[first_at].table.keys[first_row])
    return {source.name: each for source, each in zip(sources, shared, strict=True)}


class _Folding:
    """Decides which record leads a change that several sources have."""

    def __init__(self, sources: Sequence[Linked]) -> None:
        self._sources = sources
        self.towards: dict[_Place, _Place] = {}  # a step towards the leader

    def leader(self, place: _Place) -> _Place:
        while place in self.towards:
            place = self.towards[place]
        return place

    def join(self, group: list[_Place]) -> _Place:
        """Makes one change of copies of a commit, and gives the copy that is closest to the original."""
        sources = self._sources
        senior = min(group, key=self._seniority)
        # A mirror's own pull request may hold commits of many upstream ones, so a commit follows its original alone.
        commits = [place for place in group if place != senior and self._is_within_a_merge(place)]
        roots = {self.leader((at, sources[at].root(row))) for at, row in group if (at, row) not in commits}
        first = min(roots, key=lambda place: (self._is_a_backport(place), self._seniority(place)))
        self.towards.update((place, first) for place in (*roots, *commits) if place != first)
        return senior

    def _is_within_a_merge(self, place: _Place) -> bool:
        at, row = place
        return self._sources[at].structure.changes.leads[row] != row

    def _is_a_backport(self, place: _Place) -> bool:
        at, row = place
        return row in self._sources[at].backports

    def _seniority(self, place: _Place) -> tuple[int, int, str]:
        at, row = place
        structure = self._sources[at].structure
        return provenance(structure, row), at, structure.table.keys[row]


def _published_note(sources: Sequence[Linked], group: list[_Place]) -> Json | None:
    for at, row in sorted(group):
        if published := sources[at].structure.table.published[row]:
            return {**published, "source": sources[at].name}
    return None


def _same_hash(structures: Sequence[Structure]) -> Iterator[list[_Place]]:
    tables = [structure.table for structure in structures]
    # The largest source is only looked into, so that one large source costs nothing.
    largest = max(range(len(tables)), key=lambda at: len(tables[at].keys), default=0)
    groups: dict[str, dict[_Place, None]] = {}
    for at, structure in enumerate(structures):
        for row, commit in _hashes_in(structure, with_own=at != largest):
            groups.setdefault(commit, {})[at, row] = None
    shortened = [at for at, each in enumerate(structures) if each.short_hash_lengths]
    for commit, group in groups.items():
        to_search = range(len(tables)) if len(commit) < FULL_HASH_DIGITS else {largest, *shortened}
        _add_matches(tables, to_search, commit, group)
    return (sorted(groups[commit]) for commit in sorted(groups) if len(groups[commit]) > 1)


def _hashes_in(structure: Structure, *, with_own: bool) -> list[tuple[int, str]]:
    """Gives rows with the hashes that they stand for in other repositories, and with their own if asked."""
    table = structure.table
    own = ((row, table.keys[row]) for row in structure.rows) if with_own else ()
    named = ((row, table.named_hash(row)) for row in structure.rows)
    return [(row, commit) for row, commit in (*own, *named) if commit and is_hash(commit)]


def _add_matches(
    tables: Sequence[CommitTable], to_search: Iterable[int], commit: str, group: dict[_Place, None]
) -> None:
    """A row whose hash only starts the same must also look like the one that bears this hash."""
    bearer = next(((tables[at], row) for at, row in group if tables[at].keys[row] == commit), None)
    for at in to_search:
        row = tables[at].find(commit)
        if row >= 0 and (not bearer or tables[at].keys[row] == commit or _alike(*bearer, tables[at], row)):
            group[at, row] = None


def _alike(one: CommitTable, row: int, two: CommitTable, other_row: int) -> bool:
    """Seven digits of a hash can agree by chance."""
    if (one.shapes[row] | two.shapes[other_row]) & PULL_MESSAGE:
        return one.prs[row] == two.prs[other_row]
    return one.titles[row].startswith(two.titles[other_row]) or two.titles[other_row].startswith(one.titles[row])


def _same_text(structures: Sequence[Structure]) -> Iterator[list[_Place]]:
    """A record from a log of bodies has no hash, so it finds its copies by its text."""
    tables = [structure.table for structure in structures]
    for group in _by_text(structures):
        hashes = {tables[at].named_hash(row) or tables[at].keys[row] for at, row in group}
        if sum(map(is_hash, hashes)) > 1:  # different commits read the same, so nothing says which one the log meant
            group = [(at, row) for at, row in group if provenance(structures[at], row) is Provenance.BODY]
        if len(group) > 1:
            yield group


def _by_text(structures: Sequence[Structure]) -> list[list[_Place]]:
    """For each text of a merge in a log of bodies, gives all the rows that have it."""
    logs = (structure.table for structure in structures if not structure.is_repository)
    groups: dict[int, list[_Place]] = {log.message_fingerprints[row]: [] for log in logs for row in _unhashed(log)}
    if not groups:
        return []
    for at, structure in enumerate(structures):
        for row, fingerprint in enumerate(structure.table.message_fingerprints):
            if fingerprint in groups:
                groups[fingerprint].append((at, row))
    return list(groups.values())


def _unhashed(table: CommitTable) -> list[int]:
    """The merges of a log of bodies."""
    return [row for row, text in enumerate(table.message_fingerprints) if text and not is_hash(table.keys[row])]


def _same_title(structures: Sequence[Structure], texts: list[list[_Place]]) -> Iterator[list[_Place]]:
    """A log of bodies runs other commits' text into a merge's. Once some is found, titles will do for the rest."""
    anchors: dict[tuple[int, int], dict[int, int]] = {}  # by log and repository: a date for each row that is linked
    for group in texts:
        for (log, row), (repository, found) in product(group, repeat=2):
            if structures[repository].is_repository and provenance(structures[log], row) is Provenance.BODY:
                anchors.setdefault((log, repository), {})[row] = structures[repository].table.dates[found]
    for (log, repository), dates in sorted(anchors.items()):
        for row, found in _by_title(structures[log].table, structures[repository].table, dates):
            yield [(log, row), (repository, found)]


def _by_title(log: CommitTable, repository: CommitTable, dates: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Where only one merge has the title, or only one between the linked merges above and below it."""
    linked, rows = sorted(dates), [row for row in _unhashed(log) if row not in dates]
    bearers: dict[str, list[int]] = {log.titles[row]: [] for row in rows}
    for found, fingerprint in enumerate(repository.message_fingerprints):
        if fingerprint and repository.titles[found] in bearers:
            bearers[repository.titles[found]].append(found)
    for row in rows:
        options, at = bearers[log.titles[row]], bisect_left(linked, row)
        if len(options) > 1 or len(log.titles[row].split()) < TELLING_WORDS:
            around = sorted(dates[each] for each in linked[max(at - 1, 0) : at + 1])
            options = [found for found in options if around[0] <= repository.dates[found] <= around[-1]]
        if len(options) == 1:
            yield row, options[0]
