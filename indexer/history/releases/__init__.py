"""Which of a source's tags are releases, and which of its branches are lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...conventions.versions import REMOTES, version
from ...model.ref_names import TAG_DIGITS, RefNames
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

    def tagged_rows(self) -> Iterator[int]:
        """Tags that are no releases are left out."""
        return (self.tags[release.name] for series in self.series for release in series.releases)


def find_branch(refs: Refs, name: str | None) -> str | None:
    options = (prefix + name for prefix in (*REMOTES, "", "heads/")) if name else ()
    return next((option for option in options if option in refs.branches), None)


def main_branch(refs: Refs) -> str | None:
    return find_branch(refs, refs.chosen_main) or (
        refs.default_branch if refs.default_branch in refs.branches else None
    )


def map_releases(table: CommitTable, ancestry: Ancestry, refs: Refs, project: str | None) -> ReleaseMap:
    tags, branches = _rows_of(table, refs.tags), _rows_of(table, refs.branches)
    folders = {package for packages in table.packages.values() for package in packages if package}
    schemes = choose_schemes(tags, ancestry, (project or "").rpartition("/")[2], folders, refs.chosen_releases)
    series = [to_series(scheme, ancestry, table.dates, branches) for scheme in schemes]
    main = main_branch(refs)
    lines = find_lines(branches, main, ancestry, series) if main and main in branches else {}
    tag_mask = union(ancestry.bits[row] for row in tags.values())
    release_mask = union(each.mask for each in series)
    if lines:
        line_mask = release_mask | ancestry.main | union(ancestry.bits[branches[line]] for line in lines)
    else:
        line_mask = EVERY_REF  # where branches have no names, as after an upgrade, any ref may be a line
    return ReleaseMap(tags, branches, schemes, series, lines, tag_mask, release_mask, line_mask)


def _rows_of(table: CommitTable, commits: Mapping[str, str]) -> dict[str, int]:
    return {name: table.rows[commit] for name, commit in commits.items() if commit in table.rows}


def earliest_tags(table: CommitTable, ancestry: Ancestry, tag_mask: int) -> tuple[str, ...]:
    return tuple(sorted(table.keys[row][:TAG_DIGITS] for row in ancestry.earliest(tag_mask)))


def newest_tag(table: CommitTable, releases: ReleaseMap) -> str | None:
    """A package's counts only where the project has none of its own."""
    latest = [(series.package is None, series.releases[-1]) for series in releases.series if series.releases]
    if latest:
        return max(latest, key=lambda pair: (pair[0], pair[1].date))[1].name
    return max(releases.tags, key=lambda tag: (table.dates[releases.tags[tag]], tag), default=None)


def ref_names(table: CommitTable, ancestry: Ancestry, releases: ReleaseMap, refs: Refs, highest_pr: int) -> RefNames:
    keys, tags, branches = table.keys, releases.tags, releases.branches
    return RefNames(
        commits={tag: keys[tags[tag]][:TAG_DIGITS] for tag in sorted(tags, key=version)},
        following=_following_tags(table, ancestry, releases),
        releases=_shown_names(releases.series),
        branches={name: keys[branches[name]][:TAG_DIGITS] for name in (*releases.lines, *sorted(branches))},
        advisories={tag: ids for tag, ids in refs.tag_advisories.items() if tag in tags},
        main=main_branch(refs),
        scheme=_patterns(releases.schemes),
        chosen=_chosen_settings(refs),
        main_is_guess=refs.default_is_guess and not find_branch(refs, refs.chosen_main),
        shallow=[commit for commit in refs.shallow if commit in table.rows],
        is_partial=refs.is_partial,
        highest_pr=highest_pr,
    )


def _following_tags(table: CommitTable, ancestry: Ancestry, releases: ReleaseMap) -> dict[str, tuple[str, ...]]:
    """For each tagged commit, gives the nearest other tagged commits that contain it."""
    following = {}
    for row in releases.tags.values():
        later = ancestry.containing_others(row) & releases.tag_mask
        following[table.keys[row][:TAG_DIGITS]] = earliest_tags(table, ancestry, later)
    return following


def _shown_names(every: Sequence[Series]) -> dict[str, str]:
    releases = (release for series in every for release in series.releases)
    return {name: release.name for release in releases for name in (release.name, *release.other_names)}


def _chosen_settings(refs: Refs) -> list[str]:
    settings = {"main_branch": refs.chosen_main, "releases": refs.chosen_releases, "changelogs": refs.chosen_changelogs}
    return [name for name, value in settings.items() if value]


def _patterns(schemes: Sequence[Scheme]) -> list[str]:
    families = (family for scheme in schemes for family in (*scheme.families, scheme.alias) if family)
    return list(dict.fromkeys(_pattern(family.tags[-1].version.name) for family in families))


def _pattern(tag: str) -> str:
    """Gives one that `--releases` would take."""
    number = re.search(r"[0-9]+[._-][0-9]", tag) or re.search("[0-9]", tag)
    return f"{tag[: number.start()]}*" if number and number.start() else "[0-9]*"
