"""Puts together all that history says of each commit of one source."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from ..model.record import Json, is_hash, number_for, record_id
from ..types import Evidence
from . import standings
from .backports import Backports
from .effect import find_effects, standing_finder
from .follow_ups import find_follows, whole_changes
from .layout import Layout
from .people import find_people
from .pulls import pull_key
from .reverts import Reverts
from .shipping import Shipping, find_shipping
from .standings import Standing
from .table import MIRRORED, PULL_MESSAGE, UNTITLED, checksum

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


class Links(NamedTuple):
    """What only some commits have. Other commits are named by their keys."""

    backport: bool = False
    backported: bool = False
    reverted: bool = False
    same_as: str | None = None
    picks: Sequence[str] = ()
    evidence: Sequence[Evidence] = ()
    partly_picks: Sequence[str] = ()
    cherry_pick_of: Sequence[int] = ()
    undoes: Sequence[str] = ()
    redoes: Sequence[str] = ()
    follows: Sequence[str] = ()
    followed: bool = False
    security: bool = False


_NO_LINKS = Links()


class Lineage(NamedTuple):
    title: str
    person: str
    pr: int | None
    mirrored: bool
    provenance: Provenance
    merged_by: str | None
    depth: int
    packages: Sequence[str]
    shipping: Shipping
    commit_titles: Sequence[str]
    commit_count: int
    change: str
    links: Links
    published: Json | None


class History:
    """A source, linked within itself. `mirrors.join` then links sources to each other."""

    def __init__(self, name: str, layout: Layout) -> None:
        self.name, self.layout, self.table, self.graph = name, layout, layout.table, layout.graph
        self.project, self.is_repository = layout.project, layout.is_repository
        self.backports = Backports(layout)
        self.titles = self._titles()
        self._reverts = Reverts(layout, self.backports, self.titles)
        self._effects = find_effects(layout, self.backports, self._reverts)
        self._follows = find_follows(layout, self.backports, self._reverts)
        self._links = self._find_links()
        self._shippings = self._find_shippings()
        self._people = find_people(self.table, self.graph)
        self.roots = self._roots()
        # Filled by `mirrors.join`, by row.
        self.foreign_changes: dict[int, str] = {}
        self.published: dict[int, Json] = {}
        self.related: set[str] = set()  # names of sources

    def lineage(self, row: int) -> Lineage:
        keys, lead, root = self.table.keys, self.graph.leads[row], self.roots[row]
        members = self.graph.members.get(row, ())[:_MOST_COMMIT_TITLES]
        return Lineage(
            title=self.titles[row],
            person=self._people[row],
            pr=self.graph.prs[lead] or None,
            mirrored=self._is_mirrored(row),
            provenance=self.provenance(row),
            merged_by=None if lead == row else keys[lead],
            depth=self.graph.depths[row],
            packages=self.layout.packages.get(row, ()),
            shipping=self._shippings[row],
            commit_titles=[self.titles[member] for member in members],
            commit_count=self.graph.brought.get(row, 0) if members else 0,
            change=self.foreign_changes.get(row) or self.foreign_changes.get(root) or record_id(self.name, keys[root]),
            links=self._links.get(row, _NO_LINKS),
            published=self.published.get(row),
        )

    def digests(self) -> "array[int]":
        """A number for each row that changes whenever its entry or its `lineage` does."""
        graph, contents = self.graph, self.table.contents
        # Building a Lineage for every row would take most of a refresh, so this uses what one is made of.
        rest: list[Any] = [None] * len(contents)
        for row, members in graph.members.items():
            rest[row] = graph.brought.get(row), [(contents[member], self.titles[member]) for member in members]
        foreign = {
            row: self.foreign_changes[root] for row, root in enumerate(self.roots) if root in self.foreign_changes
        }
        sparse_facts: dict[str, Mapping[int, object]] = {
            "links": {row: tuple(links) for row, links in self._links.items()},
            "packages": {row: list(packages) for row, packages in self.layout.packages.items()},
            "change": foreign | self.foreign_changes,
            "published": {row: repr(note) for row, note in self.published.items()},
        }
        for name, facts in sparse_facts.items():
            for row, fact in facts.items():
                rest[row] = (rest[row], name, fact)
        distinct = dict(zip(map(id, self._shippings), self._shippings, strict=True))
        shippings = {key: repr((shipping, self.project, self.layout.forge)) for key, shipping in distinct.items()}
        columns: Iterator[tuple[Any, ...]] = zip(
            contents,
            self.titles,
            self._people,
            graph.depths,
            map(contents.__getitem__, graph.leads),
            map(graph.prs.__getitem__, graph.leads),
            map(contents.__getitem__, self.roots),
            map(shippings.__getitem__, map(id, self._shippings)),
            rest,
            strict=True,
        )
        return array("I", map(checksum, columns))

    def standings(self) -> bytes:
        layout, rows = self.layout, self.graph.order if self.is_repository else []
        standing = standing_finder(layout, self._effects, self._reverts, self._follows)
        serials: dict[Standing, list[int]] = {}
        for row in rows:
            serials.setdefault(standing(row), []).append(number_for(record_id(self.name, self.table.keys[row])))
        refs = {self.table.keys[row]: row for row in layout.ancestry.named} | layout.branches | layout.tags
        places = {name: layout.ancestry.bits[row].bit_length() - 1 for name, row in refs.items()}
        return standings.pack(places, layout.lines, layout.series, serials, list(map(standing, layout.ancestry.named)))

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

    def _titles(self) -> list[str]:
        table, titles = self.table, list(self.table.titles)
        untitled = [row for row in self.graph.order if table.shapes[row] & UNTITLED]
        for row in untitled:
            commits = (member for member in self.graph.members.get(row, ()) if table.second_parents[member] < 0)
            giver = next(commits, table.second_parents[row])
            if giver >= 0 and titles[giver]:
                titles[row] = titles[giver]
        for row in untitled:
            if table.second_parents[row] < 0 and (picks := self.backports.copied.get(row)):
                titles[row] = titles[picks[0].origin]
        return titles

    def _find_shippings(self) -> list[Shipping]:
        layout, same, tag_mask = self.layout, self.backports.same, self.layout.tag_mask
        known: dict[tuple[int, int, tuple[str, ...]], Shipping] = {}

        def shipping(contains: int, in_effect: int, packages: Sequence[str] = ()) -> Shipping:
            key = (contains & tag_mask, in_effect & tag_mask, tuple(packages))
            if key not in known:
                known[key] = find_shipping(layout, *key)
            return known[key]

        masks = layout.ancestry.masks
        by_mask = {mask: shipping(mask, mask) for mask in set(masks)}
        found = list(map(by_mask.__getitem__, masks))
        packages = layout.packages if any(series.package for series in layout.series) else {}
        for row in {*self._effects, *packages}:
            in_effect = self._effects[row].whole if row in self._effects else masks[row]
            found[row] = shipping(masks[row], in_effect, packages.get(same.get(row, row), ()))
        return found

    def _find_links(self) -> dict[int, Links]:
        keys, backports, reverts = self.table.keys, self.backports, self._reverts
        reverted = {row for row, effect in self._effects.items() if not effect.whole & self._home(row)}
        standing = (picks for row, picks in backports.origins.items() if row not in reverted)
        backported = {pick.origin for picks in standing for pick in picks if pick.is_whole}
        backported.update(member for row in list(backported) for member in self.graph.members.get(row, ()))
        for lead in {self.graph.leads[row] for row in backported} - backported:
            # Its commits were picked one by one.
            if self._effects[lead].whole & ~self.layout.ancestry.masks[lead] & self.layout.line_mask:
                backported.add(lead)
        followed = whole_changes(self.layout, backports, (row for rows in self._follows.values() for row in rows))
        security = whole_changes(self.layout, backports, self.table.saying("advisories"))
        linked = (backports.origins, backports.same, reverts.undoes, reverts.redoes, self._follows)
        links = {}
        for row in reverted.union(backported, followed, security, *linked):
            picks = backports.origins.get(row, ())
            links[row] = Links(
                backport=row in backports.origins,
                backported=row in backported,
                reverted=row in reverted,
                same_as=keys[backports.same[row]] if row in backports.same else None,
                picks=[keys[pick.origin] for pick in picks],
                evidence=[pick.evidence for pick in picks],
                partly_picks=[keys[pick.origin] for pick in picks if not pick.is_whole],
                cherry_pick_of=backports.numbers.get(row, ()),
                undoes=sorted(keys[target] for target in reverts.undoes.get(row, ())),
                redoes=sorted(keys[target] for target in reverts.redoes.get(row, ())),
                follows=[keys[target] for target in self._follows.get(row, ())],
                followed=row in followed,
                security=row in security,
            )
        return links

    def _home(self, row: int) -> int:
        """The bit of the line where a row was made; else of the last ref that contains it."""
        layout, ancestry = self.layout, self.layout.ancestry
        mask = ancestry.masks[row]
        if mask & ancestry.main:
            return ancestry.main
        tips = (ancestry.bits[layout.branches[line]] for line in reversed(layout.lines))
        return next((tip for tip in tips if tip & mask), 1 << (mask & layout.line_mask or mask).bit_length() - 1)

    def _roots(self) -> list[int]:
        """For each row, the row that leads its change."""
        table, graph, backports = self.table, self.graph, self.backports
        steps = dict(backports.same)
        for row, picks in backports.copied.items():
            # A batch of picks that names no pull request is a change of its own. Each commit folds into its origin.
            if row not in graph.members or row in backports.named or len(picks) == 1 == backports.share_copied(row):
                steps.setdefault(row, picks[0].origin)
        for row in graph.order:
            # The same pull request, merged twice. Equal numbers alone may come from a history that was imported.
            if table.shapes[row] & PULL_MESSAGE and graph.prs[row] and row not in steps:
                first = graph.by_number[pull_key(table, row, graph.prs[row])]
                if first != row and table.titles[first] == table.titles[row]:
                    steps[row] = first
        ends = {row: _end_of_chain(table.keys, graph.leads, steps, row) for row in steps}
        roots = list(graph.leads)
        for row, end in ends.items():
            roots[row] = end
            for member in graph.members.get(row, ()):
                roots[member] = ends.get(member, end)
        return roots


def _end_of_chain(keys: Sequence[str], leads: Sequence[int], steps: Mapping[int, int], row: int) -> int:
    passed: dict[int, None] = {}
    while row not in passed:
        passed[row] = None
        row = steps.get(row, leads[row])
    # Messages can name each other in a circle; any member of it will do, as long as it is always the same.
    chain = list(passed)
    return min(chain[chain.index(row) :], key=keys.__getitem__)
