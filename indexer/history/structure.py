"""The first steps: the graph, then the releases and lines, then the changes. Every later step reads their result."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..conventions.forges import forge_at
from ..model.refs import Refs
from .ancestry import Ancestry
from .census import Census
from .changes import Changes, find_changes, pull_key
from .graph import Graph, walk
from .mailmap import Mailmap, parse_mailmap
from .masks import EVERY_REF
from .releases.map import ReleaseMap, main_branch, map_releases
from .rows import MIRRORED, NO_PRODUCT
from .table import CommitTable, only_rows


@dataclass(frozen=True)
class Structure:
    table: CommitTable
    graph: Graph
    ancestry: Ancestry
    releases: ReleaseMap
    changes: Changes
    off_main: set[int]  # the rows that were not made on the main line, even if their branch was merged into it later
    census: Census
    mailmap: Mailmap
    project: str | None
    forge: str
    is_repository: bool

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
        return [each for each in self.changes.members.get(row, ()) if not self.table.is_merge(each)] or [row]

    def essential_commits(self, row: int) -> list[int]:
        """A change is whole without those that only touch tests and documents."""
        commits = self.commits(row)
        return [each for each in commits if not self.table.shapes[each] & NO_PRODUCT] or commits

    def pulls(self, row: int | None, references: Iterable[str]) -> dict[int, int]:
        """For those of "#12" and "owner/repo#12" that are this repository's: each number's row, or -1.

        `row` is the commit that says so, or None for a changelog.
        """
        is_mirrored = row is not None and self.table.shapes[row] & MIRRORED
        # Only the repository's name is compared, since projects move between owners.
        ending = f"/{self.project.rpartition('/')[2].lower()}" if self.project and not is_mirrored else ""
        parts = (reference.partition("#") for reference in references)
        ours = (
            (owner.lower(), int(number)) for owner, _, number in parts if not owner or owner.lower().endswith(ending)
        )
        return {number: self._pull(row, owner, number) for owner, number in ours}

    def _pull(self, row: int | None, owner: str, number: int) -> int:
        """A fork counts from 1 again. Its commits mean its own pull requests, unless they name another owner."""
        key = number if row is None else pull_key(self.table, row, number)
        first = self.changes.by_number.get(key, -1)
        if row is None or (owner and not (self.project or "").lower().endswith(f"/{owner}")):
            return first
        dates, lead = self.table.dates, self.changes.leads[row]
        earlier = [each for each in self.changes.reused.get(key, ()) if dates[each] <= dates[row] and each != lead]
        return earlier[-1] if earlier else first


def find_structure(
    table: CommitTable, refs: Refs, project: str | None, *, is_repository: bool, census: Census | None = None
) -> Structure:
    """Its table lacks the commits that no ref reaches any more. Only a part of a history needs a census given."""
    main = main_branch(refs)
    heads = [table.rows[head] for head in (refs.branches.get(main or ""), *refs.heads) if head and head in table.rows]
    graph = walk(table, heads if is_repository else range(len(table.keys)), is_log=not is_repository)
    if len(graph.order) < len(table.keys):
        return find_structure(only_rows(table, graph.order), refs, project, is_repository=is_repository, census=census)
    ancestry = Ancestry(table, graph, set(heads), heads[0] if heads else -1)
    releases = map_releases(table, ancestry, refs, project)
    mailmap = parse_mailmap(refs.mailmap)
    census = census or Census.of(table, mailmap)
    forge = forge_at(project or "") or census.forge
    closes_pulls = forge == "github" and census.closes_pulls
    changes = find_changes(table, graph, releases, set(refs.shallow), closes_pulls=closes_pulls)
    off_main = _off_main(graph, ancestry, releases)
    return Structure(
        table, graph, ancestry, releases, changes, off_main, census, mailmap, project, forge, is_repository
    )


def _off_main(graph: Graph, ancestry: Ancestry, releases: ReleaseMap) -> set[int]:
    """A commit was made on a release line if that line has it and lacks an earlier commit of the main line."""
    rows = set()
    lacking = 0  # the lines that lack some commit of the main line so far
    last = -1
    lines = releases.line_mask if releases.lines else releases.release_mask
    for row in graph.order:
        mask = ancestry.masks[row]
        if not mask & ancestry.main or mask & lacking:
            rows.add(row)
        elif mask is not last:
            lacking |= lines & ~mask
            last = mask
    return rows
