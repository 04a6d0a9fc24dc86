"""The last step: all that history says of each commit. A record is written again when its result changes."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from ..model.record import Json, record_id
from ..model.written import Written
from .dirty.notes import Notes
from .dirty.relink import Relinked
from .link import History
from .links import Links, find_links
from .mailmap import Proper
from .mirrors import Linked, Provenance, Shared, find_shared, provenance
from .rows import PULL_MESSAGE, UNTITLED, checksum
from .shipping import Shipping
from .standings import Standing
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
    entries_checksum: int
    added: Sequence[int]  # the keys of the entries that it added for its own change
    issues: Sequence[str]  # those that its fragments are named after
    entries: Sequence[Written]


_COLUMNS = Result._fields[:-1]  # the entries are only worked out for a record that is written


class Results(NamedTuple):
    """Each of `_COLUMNS` has a value for each row that was linked."""

    rows: Mapping[int, int]  # each with its place in the columns
    columns: Sequence[Sequence[Any]]
    notes: Notes
    related: set[str]  # the names of the sources that share a change with this one

    def of(self, row: int) -> Result:
        at = self.rows[row]
        entries = self.notes.noted().by_row[row] if self.notes.digests[row] else ()
        return Result._make([*map(itemgetter(at), self.columns), entries])

    def digests(self) -> list[int]:
        return list(map(checksum, zip(*map(_plain, _COLUMNS, self.columns), strict=True)))


def find_results(every: Mapping[str, Relinked]) -> dict[str, Results]:
    """Takes all the sources that may share changes, by name."""
    links = {name: find_links(linked.history) for name, linked in every.items()}
    sources = [
        Linked(name, history.structure, history.roots, {row for row, own in links[name].items() if own.backport})
        for name, (history, *_) in every.items()
    ]
    shared = find_shared(sources)
    return {each.name: _results(each, every[each.name], links[each.name], shared[each.name]) for each in sources}


def _results(source: Linked, linked: Relinked, links: Mapping[int, Links], shared: Shared) -> Results:
    history, structure = linked.history, source.structure
    table, changes, rows = structure.table, structure.changes, structure.rows
    titles = {row: _title(history, row) for row in rows}
    no_links = Links()
    columns: dict[str, Sequence[Any]] = {
        "entry_checksum": [table.checksums[row] for row in rows],
        "project": [structure.project] * len(rows),
        "forge": [structure.forge] * len(rows),
        "title": list(titles.values()),
        **_columns_of_people(structure),
        "pr": [changes.prs[changes.leads[row]] for row in rows],
        "provenance": [provenance(structure, row) for row in rows],
        "merged_by": [None if changes.leads[row] == row else table.keys[changes.leads[row]] for row in rows],
        "depth": [structure.graph.depths[row] for row in rows],
        "packages": [tuple(table.packages[row]) for row in rows],
        "commit_titles": [tuple(map(titles.get, changes.members.of(row)[:_MOST_COMMIT_TITLES])) for row in rows],
        "commit_count": [structure.graph.brought[row] if row in changes.members else 0 for row in rows],
        "change": [_change(source, shared, row) for row in rows],
        "shipping": list(map(cache(linked.outcomes.shipping), linked.standings)),
        "links": [links.get(row, no_links) for row in rows],
        "is_on_a_topic_branch": [_is_only_on_topic_branches(structure, each) for each in linked.standings],
        "published": list(map(shared.published.get, rows)),
        "entries_checksum": linked.notes.digests[rows].tolist(),
        "issues": [history.writings.issues.get(row, ()) for row in rows],
        "added": [history.writings.added.get(row, ()) for row in rows],
    }
    places = dict(zip(rows, range(len(rows)), strict=True))
    return Results(places, [columns[field] for field in _COLUMNS], linked.notes, shared.related - {source.name})


def _plain(field: str, column: Sequence[Any]) -> Sequence[Any]:
    """`checksum` takes no classes, and tells a tuple from the list that it is stored as. Most rows share these."""
    if field not in ("provenance", "shipping", "links"):
        return column
    texts = {key: json.dumps(value) for key, value in dict(zip(map(id, column), column, strict=True)).items()}
    return list(map(texts.__getitem__, map(id, column)))


def _change(source: Linked, shared: Shared, row: int) -> str:
    root = source.root(row)
    foreign = shared.changes.get(row) or shared.changes.get(root)
    return foreign or record_id(source.name, source.structure.table.keys[root])


def _is_only_on_topic_branches(structure: Structure, standing: Standing) -> bool:
    """Whether no line or release has the commit, or any of its change."""
    masks = standing.masks
    return structure.is_repository and not (masks.contains | masks.some_in_effect) & structure.releases.no_topic_mask


def _columns_of_people(structure: Structure) -> dict[str, Sequence[Any]]:
    table, mailmap, rows = structure.table, structure.census.mailmap, structure.rows
    proper = cache(mailmap.proper)
    authors = {row: proper(table.authors[row], table.author_keys[row]) for row in rows}
    return {
        "person": [_person(structure, authors, row) for row in rows],
        "proper_author": [() if own == _UNMAPPED else tuple(own) for own in authors.values()],
        "co_authors": [tuple(map(mailmap.mapped, table.co_authors[row])) for row in rows],
    }


def _person(structure: Structure, proper_authors: Mapping[int, Proper], row: int) -> str:
    """A merge is by the author of its first commit. For a pull request, it is empty where that is unknown."""
    table = structure.table
    if row in structure.changes.members:
        row = structure.commits(row)[0]
    elif table.is_merge(row) and table.shapes[row] & PULL_MESSAGE:
        return ""
    name = table.authors[row]
    return proper_authors[row].name or structure.census.people.get(name, name)


def _title(history: History, row: int) -> str:
    """A copy that says nothing has its origin's."""
    table, picks = history.structure.table, history.copies.picks
    is_a_silent_copy = row in picks and table.shapes[row] & UNTITLED and not table.is_merge(row)
    return history.structure.changes.title(picks[row][0].origin if is_a_silent_copy else row)
