"""The last step: all that history says of each commit. A record is written again when its result changes."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ..model import presence
from ..model.presence import Masks
from ..model.record import Json, number_for, record_id
from ..model.series import Release, Series, series_for
from .folding import find_roots
from .link import History
from .links import Links, find_links, find_redoes
from .masks import union
from .mirrors import Linked, Provenance, Shared, find_shared, provenance
from .releases import earliest_tags
from .rows import PULL_MESSAGE, UNTITLED, checksum
from .structure import Structure

_MOST_COMMIT_TITLES = 30


class Shipping(NamedTuple):
    earliest_tags: tuple[str, ...]
    first_release: str | None
    first_stable: str | None
    firsts: tuple[str, ...]  # those two, for each package that it changes
    shipped_in: tuple[str, ...]
    other_names: Mapping[str, Sequence[str]]  # of the releases above


class Result(NamedTuple):
    entry_checksum: int
    project: str | None
    forge: str
    title: str
    person: str
    pr: int
    provenance: Provenance
    merged_by: str | None
    depth: int
    packages: Sequence[str]
    commit_titles: Sequence[str]
    commit_count: int
    change: str  # the id of the record that it folds under
    shipping: Shipping
    links: Links
    published: Json | None
    entries: Sequence[Sequence[Any]]  # each a `Written`
    added: Sequence[int]  # the keys of the entries that it added for its own change


class Results(NamedTuple):
    """A column for each field of `Result`, since making one for every row would take most of a refresh."""

    columns: Sequence[Sequence[Any]]
    related: set[str]  # the names of the sources that share a change with this one

    def of(self, row: int) -> Result:
        return Result(*[column[row] for column in self.columns])

    def with_depths(self, depths: Sequence[int]) -> "Results":
        columns = dict(zip(Result._fields, self.columns, strict=True)) | {"depth": depths}
        return self._replace(columns=list(columns.values()))

    def digests(self) -> "array[int]":
        return array("I", map(checksum, zip(*map(_plain, Result._fields, self.columns), strict=True)))


def find_results(histories: Mapping[str, History]) -> dict[str, Results]:
    """By source, for sources that may share changes."""
    links = {name: find_links(history) for name, history in histories.items()}
    sources = [
        Linked(name, history.structure, find_roots(history), {row for row, own in links[name].items() if own.backport})
        for name, history in histories.items()
    ]
    shared = find_shared(sources)
    return {name: _results(name, histories[name], links[name], roots, shared[name]) for name, _, roots, _ in sources}


def _results(name: str, history: History, links: Mapping[int, Links], roots: Sequence[int], shared: Shared) -> Results:
    structure = history.structure
    table, changes, rows = structure.table, structure.changes, range(len(structure.table.keys))
    titles, no_links = _titles(history), Links()
    commit_titles = {
        merge: [titles[each] for each in members[:_MOST_COMMIT_TITLES]] for merge, members in changes.members.items()
    }
    foreign = shared.changes
    entries = {row: list(map(tuple, own)) for row, own in history.noted.by_row.items()}
    columns: dict[str, Sequence[Any]] = {
        "entry_checksum": table.checksums,
        "project": [structure.project] * len(rows),
        "forge": [structure.forge] * len(rows),
        "title": titles,
        "person": _people(structure),
        "pr": [changes.prs[lead] for lead in changes.leads],
        "provenance": [provenance(structure, row) for row in rows],
        "merged_by": [None if lead == row else table.keys[lead] for row, lead in enumerate(changes.leads)],
        "depth": structure.graph.depths,
        "packages": [table.packages.get(row, ()) for row in rows],
        "commit_titles": [commit_titles.get(row, ()) for row in rows],
        "commit_count": [structure.graph.brought[row] if row in changes.members else 0 for row in rows],
        "change": [
            foreign.get(row) or foreign.get(root) or record_id(name, table.keys[root]) for row, root in enumerate(roots)
        ],
        "shipping": _shippings(history),
        "links": [links.get(row, no_links) for row in rows],
        "published": list(map(shared.published.get, rows)),
        "entries": [entries.get(row, ()) for row in rows],
        "added": [history.noted.added.get(row, ()) for row in rows],
    }
    return Results([columns[field] for field in Result._fields], shared.related - {name})


def pack_presences(name: str, history: History) -> bytes:
    structure, presence_of = history.structure, _presence_finder(history)
    keys, ancestry, releases = structure.table.keys, structure.ancestry, structure.releases
    serials: dict[Masks, list[int]] = {}
    for row in structure.graph.order if structure.is_repository else ():
        serials.setdefault(presence_of(row), []).append(number_for(record_id(name, keys[row])))
    for entry in history.noted.loose:  # no ref contains it, but it holds from its release on
        mask = ancestry.masks[releases.tags[entry.release]] if entry.release else 0
        serials.setdefault(Masks(0, mask, mask), []).append(number_for(record_id(name, entry.key)))
    refs = {keys[row]: row for row in ancestry.named} | releases.branches | releases.tags
    places = {ref: ancestry.place(row) for ref, row in refs.items()}
    return presence.pack(places, releases.lines, releases.series, serials, list(map(presence_of, ancestry.named)))


def _presence_finder(history: History) -> Callable[[int], Masks]:
    structure, undoes, redoes = history.structure, history.reverts.shown, find_redoes(history)
    table, changes = structure.table, structure.changes
    everywhere = union(structure.ancestry.bits.values())

    def anywhere(rows: Sequence[int]) -> int:
        return union(history.effect(row).some for row in rows)

    def presence_of(row: int) -> Masks:
        of_no_use = 0
        if table.second_parents[row] >= 0 and not table.shapes[row] & PULL_MESSAGE and row not in changes.members:
            of_no_use = everywhere  # a merge of two lines has no change of its own
        elif (revert := row if row in undoes else changes.leads[row]) in undoes:
            # The change that a revert of a revert brings back stands for it.
            of_no_use = (
                everywhere
                if revert in history.reverts.reapplied or revert in redoes
                else everywhere & ~anywhere(undoes[revert])
            )
        elif row in history.relands:
            of_no_use = union(history.effect(each).whole for each in history.relands[row])
        mends = anywhere(history.follows[row]) if row in history.follows else 0
        return Masks(structure.ancestry.masks[row], *history.effect(row), of_no_use, mends)

    return presence_of


def _plain(field: str, column: Sequence[Any]) -> Sequence[Any]:
    """`checksum` takes no classes. Most rows share their value of those with many others."""
    if field not in ("provenance", "shipping", "links", "entries"):
        return column
    texts = {key: repr(value) for key, value in dict(zip(map(id, column), column, strict=True)).items()}
    return list(map(texts.__getitem__, map(id, column)))


def _people(structure: Structure) -> list[str]:
    """A merge is by the author of its first commit. For a pull request, it is empty where that is unknown."""
    table, known = structure.table, structure.census.people
    people = [known.get(name, name) for name in table.authors]
    for row, second in enumerate(table.second_parents):
        if row in structure.changes.members:
            people[row] = people[structure.commits(row)[0]]
        elif second >= 0 and table.shapes[row] & PULL_MESSAGE:
            people[row] = ""
    return people


def _titles(history: History) -> list[str]:
    """A copy that says nothing has its origin's."""
    table, titles = history.structure.table, list(history.structure.changes.titles)
    for row, picks in history.copies.picks.items():
        if table.shapes[row] & UNTITLED and not table.is_merge(row):
            titles[row] = history.structure.changes.titles[picks[0].origin]
    return titles


def _shippings(history: History) -> list[Shipping]:
    structure = history.structure
    masks, tag_mask = structure.ancestry.masks, structure.releases.tag_mask

    @cache
    def shipping(contains: int, in_effect: int, packages: tuple[str, ...]) -> Shipping:
        return _shipping(structure, contains, in_effect, packages)

    by_mask = {mask: shipping(mask & tag_mask, mask & tag_mask, ()) for mask in set(masks)}
    found = list(map(by_mask.__getitem__, masks))
    packages = structure.table.packages if any(series.package for series in structure.releases.series) else {}
    for row in {*history.effects, *packages}:
        touched = tuple(packages.get(history.copies.same.get(row, row), ()))
        found[row] = shipping(masks[row] & tag_mask, history.effect(row).whole & tag_mask, touched)
    return found


def _shipping(structure: Structure, contains: int, in_effect: int, packages: Sequence[str]) -> Shipping:
    # Where the project has releases of its own, they say where the commit is, and a package's where it shipped.
    own = [series for series in structure.releases.series[:1] if series.package is None]
    relevant = series_for(structure.releases.series, packages, contains | in_effect)
    own_firsts, own_stables = _first_releases(own, contains)
    firsts, stables = _first_releases([*own, *relevant], contains)
    shipped = [release for series in relevant for release in series.first_of_each_line(in_effect)]
    return Shipping(
        earliest_tags=earliest_tags(structure.table, structure.ancestry, contains),
        first_release=_earliest(own_firsts or firsts),
        first_stable=_earliest(own_stables or stables),
        firsts=tuple(dict.fromkeys(release.name for release in firsts + stables)),
        shipped_in=tuple(release.name for release in shipped),
        other_names={each.name: each.other_names for each in firsts + stables + shipped if each.other_names},
    )


def _first_releases(every: Sequence[Series], contains: int) -> tuple[list[Release], list[Release]]:
    """Gives the first release of each series that contains a commit, and the first stable one of each."""
    firsts = [release for series in every if (release := series.first(contains))]
    stables = [release for series in every if (release := series.first_stable(contains))]
    return firsts, stables


def _earliest(releases: list[Release]) -> str | None:
    return min(releases, key=lambda release: (release.date, release.place)).name if releases else None
