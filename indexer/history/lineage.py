"""Puts together all that history says of each commit of one source."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from ..model.record import Json, is_hash, record_id
from ..model.refs import Refs
from .backports import find_backports
from .pulls import Graph, pull_key, walk
from .reverts import find_reverts
from .table import MIRRORED, PULL_MESSAGE, UNTITLED, CommitTable, checksum
from .tags import Releases, place, version

_MOST_COMMIT_TITLES = 30


class Provenance(IntEnum):
    """Of several copies of a commit, the lowest is the closest to the original."""

    REPOSITORY = 0
    LOG = 1
    MIRROR = 2
    MIRRORED_LOG = 3
    MIRRORED_BODY = 4
    BODY = 5
    PUBLISHED = 6


class Lineage(NamedTuple):
    title: str
    pr: int | None
    mirrored: bool
    provenance: Provenance
    merged_by: str | None
    depth: int
    releases: Releases
    commit_titles: Sequence[str]
    change: str
    backport: bool
    backported: bool
    picks: Sequence[str]
    cherry_pick_of: Sequence[int]
    undoes: Sequence[str]
    reverted: bool
    published: Json | None


class History:
    """A source, linked within itself. `mirrors.join` then links sources to each other."""

    def __init__(self, name: str, table: CommitTable, refs: Refs, project: str | None, *, is_repository: bool) -> None:
        self.name, self.table, self.refs, self.project, self.is_repository = name, table, refs, project, is_repository
        graph = self._walk()
        if len(graph.order) < len(table.keys):
            table.keep(graph.order)
            graph = self._walk()
        self.graph = graph
        self._releases, self.tags = place(table, graph.order, refs.tags)
        self.backports = find_backports(table, graph, project)
        self.titles = self._titles()
        self._reverts = find_reverts(table, graph, self.backports, self.titles, project)
        self._backported = self._backported_rows()
        self.roots = self._roots()
        # Filled by `mirrors.join`, by row.
        self.foreign_changes: dict[int, str] = {}
        self.published: dict[int, Json] = {}

    def lineage(self, row: int) -> Lineage:
        table, keys, lead, root = self.table, self.table.keys, self.graph.leads[row], self.roots[row]
        members = self.graph.members.get(row, ())[:_MOST_COMMIT_TITLES]
        return Lineage(
            title=self.titles[row],
            pr=table.prs[lead] or None,
            mirrored=self._is_mirrored(row),
            provenance=self.provenance(row),
            merged_by=None if lead == row else keys[lead],
            depth=self.graph.depths[row],
            releases=self._releases[row],
            commit_titles=[self.titles[member] for member in members],
            change=self.foreign_changes.get(row) or self.foreign_changes.get(root) or record_id(self.name, keys[root]),
            backport=row in self.backports.origins,
            backported=row in self._backported,
            picks=[keys[origin] for origin in self.backports.origins.get(row, ())],
            cherry_pick_of=self.backports.numbers.get(row, ()),
            undoes=sorted(keys[target] for target in self._reverts.undoes.get(row, ())),
            reverted=row in self._reverts.reverted,
            published=self.published.get(row),
        )

    def digests(self) -> "array[int]":
        """A number for each row that changes whenever its entry or its `lineage` does."""
        graph, contents = self.graph, self.table.contents
        # Building a Lineage for every row would take most of a refresh, so this uses what one is made of.
        rest: list[Any] = [None] * len(contents)
        for row, members in graph.members.items():
            rest[row] = [(contents[member], self.titles[member]) for member in members]
        foreign = {
            row: self.foreign_changes[root] for row, root in enumerate(self.roots) if root in self.foreign_changes
        }
        sparse_facts: dict[str, Mapping[int, object]] = {
            "picks": {row: [contents[origin] for origin in rows] for row, rows in self.backports.origins.items()},
            "numbers": self.backports.numbers,
            "backported": dict.fromkeys(self._backported),
            "undoes": {row: sorted(contents[target] for target in rows) for row, rows in self._reverts.undoes.items()},
            "reverted": dict.fromkeys(self._reverts.reverted),
            "change": foreign | self.foreign_changes,
            "published": {row: repr(note) for row, note in self.published.items()},
        }
        for name, facts in sparse_facts.items():
            for row, fact in facts.items():
                rest[row] = (rest[row], name, fact)
        releases = {found: repr((found, self.project)) for found in set(self._releases)}
        columns: Iterator[tuple[Any, ...]] = zip(
            contents,
            self.titles,
            graph.depths,
            map(contents.__getitem__, graph.leads),
            map(contents.__getitem__, self.roots),
            map(releases.__getitem__, self._releases),
            rest,
            strict=True,
        )
        return array("I", map(checksum, columns))

    def newest_tag(self) -> str | None:
        """The highest version in the numbering scheme that was used last."""
        versions = [found for found in map(version, self.tags.marks) if not found.unnumbered]
        if not versions:
            return next(reversed(list(self.tags.marks)), None)
        latest = max(versions, key=lambda found: self.graph.depths[self.table.rows[self.refs.tags[found.name]]])
        return max(found for found in versions if found.scheme == latest.scheme).name

    def provenance(self, row: int) -> Provenance:
        mirrored = self._is_mirrored(row)
        if "published" in self.table.references_of(row):
            return Provenance.PUBLISHED
        if not is_hash(self.table.keys[row]):
            return Provenance.MIRRORED_BODY if mirrored else Provenance.BODY
        if self.is_repository:
            return Provenance.MIRROR if mirrored else Provenance.REPOSITORY
        return Provenance.MIRRORED_LOG if mirrored else Provenance.LOG

    def _is_mirrored(self, row: int) -> bool:
        return bool((self.table.shapes[row] | self.table.shapes[self.graph.leads[row]]) & MIRRORED)

    def _walk(self) -> Graph:
        table = self.table
        if self.is_repository:
            return walk(table, (table.rows[head] for head in self.refs.heads if head in table.rows), one_line=False)
        graph = walk(table, range(len(table.keys)), one_line=True)
        return graph._replace(depths=list(range(len(table.keys), 0, -1)))  # a file's rows are newest first

    def _titles(self) -> list[str]:
        table, titles = self.table, list(self.table.titles)
        untitled = [row for row in self.graph.order if table.shapes[row] & UNTITLED]
        for row in untitled:
            commits = (member for member in self.graph.members.get(row, ()) if table.second_parents[member] < 0)
            giver = next(commits, table.second_parents[row])
            if giver >= 0 and titles[giver]:
                titles[row] = titles[giver]
        for row in untitled:
            if table.second_parents[row] < 0 and (origins := self.backports.origins.get(row)):
                titles[row] = titles[origins[0]]
        return titles

    def _backported_rows(self) -> set[int]:
        origins = {origin for rows in self.backports.origins.values() for origin in rows}
        members = (member for origin in origins for member in self.graph.members.get(origin, ()))
        return {*origins, *members, *(self.graph.leads[origin] for origin in origins)}

    def _roots(self) -> list[int]:
        """For each row, the row that leads its change."""
        table, graph = self.table, self.graph
        steps = dict(self.backports.folds_into)
        for row in graph.order:
            # The same pull request, merged twice. Equal numbers alone may come from a history that was imported.
            if table.shapes[row] & PULL_MESSAGE and row not in steps:
                first = graph.by_number[pull_key(table, row, table.prs[row])]
                if first != row and table.author_keys[first] == table.author_keys[row]:
                    steps[row] = first
        ends = {row: _end_of_chain(table, graph, steps, row) for row in steps}
        roots = list(graph.leads)
        for row, end in ends.items():
            roots[row] = end
            for member in graph.members.get(row, ()):
                roots[member] = ends.get(member, end)
        return roots


def _end_of_chain(table: CommitTable, graph: Graph, steps: Mapping[int, int], row: int) -> int:
    passed: dict[int, None] = {}
    while row not in passed:
        passed[row] = None
        row = steps.get(row, graph.leads[row])
    # Messages can name each other in a circle; any member of it will do, as long as it is always the same.
    chain = list(passed)
    return min(chain[chain.index(row) :], key=table.keys.__getitem__)
