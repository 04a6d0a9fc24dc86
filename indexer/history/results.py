"""The last step: all that history says of each commit. A record is written again when its result changes."""

from array import array
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ..model.record import Json, record_id
from ..model.ref_names import without_remote
from .folding import find_roots
from .link import History
from .links import Links, find_links
from .mailmap import Proper
from .masks import union
from .mirrors import Linked, Provenance, Shared, find_shared, provenance
from .rows import PULL_MESSAGE, UNTITLED, checksum
from .shipping import Shipping, find_shippings
from .structure import Structure

_MOST_COMMIT_TITLES = 30
_UNMAPPED = Proper()


class Result(NamedTuple):
    entry_checksum: int
    project: str | None
    forge: str
    title: str
    person: str
    proper_author: Sequence[str]  # the name and address that the mailmap gives; empty where it gives none
    co_authors: Sequence[str]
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
    is_on_a_topic_branch: bool
    published: Json | None
    entries: Sequence[Sequence[Any]]  # each a `Written`
    added: Sequence[int]  # the keys of the entries that it added for its own change
    issues: Sequence[str] = ()  # those that its fragments are named after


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
    """Takes all the sources that may share changes, by name."""
    links = {name: find_links(history) for name, history in histories.items()}
    sources = [
        Linked(name, history.structure, find_roots(history), {row for row, own in links[name].items() if own.backport})
        for name, history in histories.items()
    ]
    shared = find_shared(sources)
    return {name: _results(name, histories[name], links[name], roots, shared[name]) for name, _, roots, _ in sources}


def _results(name: str, history: History, links: Mapping[int, Links], roots: Sequence[int], shared: Shared) -> Results:
    structure = history.structure
    table, changes = structure.table, structure.changes
    rows = range(len(table.keys))
    titles = _titles(history)
    no_links = Links()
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
        **_columns_of_people(structure),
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
        "shipping": find_shippings(history),
        "links": [links.get(row, no_links) for row in rows],
        "is_on_a_topic_branch": _only_on_topic_branches(history),
        "published": list(map(shared.published.get, rows)),
        "entries": [entries.get(row, ()) for row in rows],
        "issues": [history.noted.issues.get(row, ()) for row in rows],
        "added": [history.noted.added.get(row, ()) for row in rows],
    }
    return Results([columns[field] for field in Result._fields], shared.related - {name})


def _plain(field: str, column: Sequence[Any]) -> Sequence[Any]:
    """`checksum` takes no classes. Most rows share their value of those with many others."""
    if field not in ("provenance", "shipping", "links", "entries"):
        return column
    texts = {key: repr(value) for key, value in dict(zip(map(id, column), column, strict=True)).items()}
    return list(map(texts.__getitem__, map(id, column)))


def _only_on_topic_branches(history: History) -> list[bool]:
    """For each row, whether no line or release has the commit, or any of its change."""
    structure = history.structure
    releases, ancestry = structure.releases, structure.ancestry
    if not structure.is_repository:
        return [False] * len(ancestry.masks)
    # Where main and origin/main have parted, only one is the line, but neither is a topic.
    names = set(map(without_remote, releases.lines))
    namesakes = (row for branch, row in releases.branches.items() if without_remote(branch) in names)
    lines = releases.line_mask | union(ancestry.bits[row] for row in namesakes)
    return [not (mask & lines or history.effect(row).some & lines) for row, mask in enumerate(ancestry.masks)]


def _columns_of_people(structure: Structure) -> dict[str, Sequence[Any]]:
    table, mailmap = structure.table, structure.mailmap
    proper_authors = list(map(cache(mailmap.proper), table.authors, table.author_keys))
    co_authors = {row: tuple(map(mailmap.mapped, own)) for row, own in table.co_authors.items()}
    return {
        "person": _people(structure, proper_authors),
        "proper_author": [() if proper == _UNMAPPED else tuple(proper) for proper in proper_authors],
        "co_authors": [co_authors.get(row, ()) for row in range(len(table.keys))],
    }


def _people(structure: Structure, proper_authors: Sequence[Proper]) -> list[str]:
    """A merge is by the author of its first commit. For a pull request, it is empty where that is unknown."""
    table, known = structure.table, structure.census.people
    pairs = zip(proper_authors, table.authors, strict=True)
    people = [proper.name or known.get(name, name) for proper, name in pairs]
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
