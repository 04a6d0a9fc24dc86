"""Gathers what is stored of the names of a source's tags, releases and branches."""

import re
from collections.abc import Sequence

from ...conventions.versions import version
from ...model.ref_names import TAG_DIGITS, RefNames
from ...model.refs import Refs
from ...model.series import Series
from ..ancestry import Ancestry
from ..table import CommitTable
from .map import ReleaseMap
from .schemes import Scheme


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
        main=refs.main_branch,
        scheme=_patterns(releases.schemes),
        chosen=_chosen_settings(refs),
        main_is_guess=refs.default_is_guess and not refs.find_branch(refs.chosen_main),
        shallow=[commit for commit in refs.shallow if commit in table.keys],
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
