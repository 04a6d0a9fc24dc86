"""The first steps: the graph, then the releases and lines, then the changes. Every later step reads their result.

These cover the whole history. The later steps can read all of it too, but work out results only for `Structure.rows`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..conventions.forges import forge_at
from ..model.record import is_hash
from ..model.refs import Refs
from ..parse.message.references import NO_REFERENCES, References
from . import touchpoints
from .ancestry import Ancestry
from .asks import Asks
from .census import Census
from .changes import Changes, find_changes, pull_key
from .columns import Array
from .graph import Graph, walk, walk_a_log
from .mailmap import parse_mailmap
from .masks import EVERY_REF
from .releases.map import ReleaseMap, map_releases
from .rows import MIRRORED, NO_PRODUCT
from .table import CommitTable, without_rows

FULL_HASH_DIGITS = 40


class Outline(NamedTuple):
    """What an earlier linking found for the rows that the table had then. The first steps go on from it."""

    graph: Graph
    census: Census


@dataclass(frozen=True)
class Structure:
    table: CommitTable
    graph: Graph
    ancestry: Ancestry
    releases: ReleaseMap
    changes: Changes
    off_main: set[int]  # the rows that were not made on the main line, even if their branch was merged into it later
    census: Census
    project: str | None
    forge: str
    is_repository: bool
    rows: Sequence[int]  # those to link, in the graph's order
    asks: Asks = field(default_factory=Asks)

    def among(self, is_chosen: Array) -> "Structure":
        """Takes a Boolean for each row. Gives the same history with only these to link, and nothing asked yet."""
        order = np.asarray(self.graph.order)
        return replace(self, rows=order[is_chosen[order]].tolist(), asks=Asks())

    @cached_property
    def references(self) -> Mapping[int, References]:
        """Has those of the rows to link that refer to anything."""
        said = zip(self.rows, map(self.table.says, self.rows), strict=True)
        return {row: own for row, own in said if own != NO_REFERENCES}

    @cached_property
    def short_hash_lengths(self) -> list[int]:
        """Only a log may have cut its hashes short."""
        keys = () if self.is_repository else self.table.keys
        return sorted({len(key) for key in keys if len(key) < FULL_HASH_DIGITS and is_hash(key)})

    def is_on_a_line(self, row: int) -> bool:
        return bool(self.ancestry.masks[row] & self.releases.line_mask)

    def rank(self, row: int) -> tuple[bool, bool, int, int]:
        """Of two copies, the lower is the origin. A merge's commits come just before it."""
        is_off_main = row in self.off_main
        date = self.table.dates[self.changes.leads[row]] if is_off_main else 0
        return not self.is_on_a_line(row), is_off_main, date, self.graph.positions[row]

    def goes_further(self, row: int, other: int) -> bool:
        """Whether it would take the other's change to some ref that the other does not."""
        masks = self.ancestry.masks
        refs = self.releases.line_mask if self.is_on_a_line(row) else EVERY_REF
        is_elsewhere = bool(masks[row] & ~masks[other] & refs) or not self.is_repository
        return is_elsewhere and self.changes.leads[row] != self.changes.leads[other]

    def commits(self, row: int) -> list[int]:
        """Those that hold its edits: a merge's own, else the row itself."""
        return [each for each in self.changes.members.of(row) if not self.table.is_merge(each)] or [row]

    def essential_commits(self, row: int) -> list[int]:
        """A change is whole without those that only touch tests and documents."""
        commits = self.commits(row)
        return [each for each in commits if not self.table.shapes[each] & NO_PRODUCT] or commits

    # A rule finds other commits through these four alone, so that what it looked for is on record.
    # `row` is the commit that wants to know, or None for a changelog or an advisory.

    def having(self, row: int | None, touchpoint: int) -> list[int]:
        self.asks.note(row, touchpoint)
        return self.table.having(touchpoint)

    def find(self, row: int | None, commit: str) -> int:
        """The row of a hash that may have been shortened; -1 if none, or if it is ambiguous."""
        self.asks.note(row, touchpoints.commit(commit))
        return self.table.find(commit)

    def numbered(self, row: int | None, number: int) -> list[int]:
        """Gives the pull request with this number, and then any later ones, as a fork has."""
        self.asks.note(row, touchpoints.pull(number))
        return self.changes.pulls(number if row is None else pull_key(self.table, row, number))

    def pulls(self, row: int | None, references: Iterable[str]) -> dict[int, int]:
        """For those of "#12" and "owner/repo#12" that are this repository's: each number's row, or -1."""
        return {number: self._pull(row, owner, number) for owner, number in self.own_numbers(row, references)}

    def own_numbers(self, row: int | None, references: Iterable[str]) -> list[tuple[str, int]]:
        """Gives each with the owner that it names, if any."""
        is_mirrored = row is not None and self.table.shapes[row] & MIRRORED
        # Only the repository's name is compared, since projects move between owners.
        ending = f"/{self.project.rpartition('/')[2].lower()}" if self.project and not is_mirrored else ""
        parts = (reference.partition("#") for reference in references)
        return [
            (owner.lower(), int(number)) for owner, _, number in parts if not owner or owner.lower().endswith(ending)
        ]

    def _pull(self, row: int | None, owner: str, number: int) -> int:
        """A fork counts from 1 again. Its commits mean its own pull requests, unless they name another owner."""
        first, *reused = self.numbered(row, number) or [-1]
        if row is None or (owner and not (self.project or "").lower().endswith(f"/{owner}")):
            return first
        dates, lead = self.table.dates, self.changes.leads[row]
        earlier = [each for each in reused if dates[each] <= dates[row] and each != lead]
        return earlier[-1] if earlier else first


def find_structure(
    table: CommitTable, refs: Refs, project: str | None, *, is_repository: bool, earlier: Outline | None = None
) -> Structure:
    """In its table, the commits that no ref reaches any more are blank."""
    main = refs.main_branch
    heads = list(table.keys.rows_of([refs.branches.get(main or "", ""), *refs.heads]).values())
    graph = walk(table, heads, earlier and earlier.graph) if is_repository else walk_a_log(table)
    unreached = [row for row in np.flatnonzero(np.asarray(graph.positions) < 0).tolist() if table.keys[row]]
    census = _census(table, graph, unreached, refs, earlier)
    table = without_rows(table, unreached)
    ancestry = Ancestry(table, graph, set(heads), heads[0] if heads else -1)
    releases = map_releases(table, ancestry, refs, project, census.packages.keys())
    forge = forge_at(project or "") or census.forge
    closes_pulls = forge == "github" and census.closes_pulls
    changes = find_changes(table, graph, releases, set(refs.shallow), closes_pulls=closes_pulls)
    off_main = _off_main(graph, ancestry, releases)
    return Structure(
        table, graph, ancestry, releases, changes, off_main, census, project, forge, is_repository, graph.order
    )


def _census(table: CommitTable, graph: Graph, unreached: list[int], refs: Refs, earlier: Outline | None) -> Census:
    counted = len(earlier.graph.positions) if earlier else 0
    gained = [row for row in range(counted, len(table.keys)) if graph.positions[row] >= 0]
    lost = [row for row in unreached if row < counted]
    return (earlier.census if earlier else Census(parse_mailmap(refs.mailmap))).after(table, gained, lost)


def _off_main(graph: Graph, ancestry: Ancestry, releases: ReleaseMap) -> set[int]:
    """A commit was made on a release line if that line has it and lacks an earlier commit of the main line."""
    rows: set[int] = set()
    lacking = 0  # the lines that lack some commit of the main line so far
    lines = releases.line_mask if releases.lines else releases.release_mask
    for start, end, mask in ancestry.stretches():
        if not mask & ancestry.main or mask & lacking:
            rows.update(graph.order[start:end])
        else:
            lacking |= lines & ~mask
    return rows
