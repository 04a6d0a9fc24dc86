"""Which of a source's tags are releases, and which of its branches are lines."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ...model.ref_names import without_remote
from ...model.refs import Refs
from ...model.series import Series
from ..ancestry import Ancestry
from ..masks import EVERY_REF, union
from ..table import CommitTable
from .branches import find_lines
from .order import to_series
from .schemes import Scheme, choose_schemes


class ReleaseMap(NamedTuple):
    tags: dict[str, int]  # these two give rows
    branches: dict[str, int]
    schemes: Sequence[Scheme]
    series: Sequence[Series]  # one for each scheme
    lines: dict[str, int | None]  # by branch, main first: the place of the last release that is its own
    tag_mask: int
    release_mask: int
    line_mask: int  # the refs that people run: releases and lines
    no_topic_mask: int  # and their namesakes. Where main and origin/main have parted, only one is the line

    def tagged_rows(self) -> Iterator[int]:
        """Tags that are no releases are left out."""
        return (self.tags[release.name] for series in self.series for release in series.releases)


def map_releases(
    table: CommitTable, ancestry: Ancestry, refs: Refs, project: str | None, packages: Set[str]
) -> ReleaseMap:
    """`packages` has those that some commit changes."""
    tags, branches = _rows_of(table, refs.tags), _rows_of(table, refs.branches)
    schemes = choose_schemes(tags, ancestry, (project or "").rpartition("/")[2], packages, refs.chosen_releases)
    series = [to_series(scheme, ancestry, table.dates, branches) for scheme in schemes]
    main = refs.main_branch
    lines = find_lines(branches, main, ancestry, series) if main and main in branches else {}
    tag_mask = union(ancestry.bits[row] for row in tags.values())
    release_mask = union(each.mask for each in series)
    if lines:
        line_mask = release_mask | ancestry.main | union(ancestry.bits[branches[line]] for line in lines)
    else:
        line_mask = EVERY_REF  # where branches have no names, as after an upgrade, any ref may be a line
    names = set(map(without_remote, lines))
    namesakes = union(ancestry.bits[row] for branch, row in branches.items() if without_remote(branch) in names)
    return ReleaseMap(tags, branches, schemes, series, lines, tag_mask, release_mask, line_mask, line_mask | namesakes)


def _rows_of(table: CommitTable, commits: Mapping[str, str]) -> dict[str, int]:
    return {name: row for name, commit in commits.items() if (row := table.keys.row(commit)) >= 0}
