"""Tells in which releases each commit first appeared, and in which it shipped."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..model.series import Release, Series, series_for
from .releases.names import earliest_tags
from .structure import Structure


class Shipping(NamedTuple):
    earliest_tags: tuple[str, ...]
    first_release: str | None
    first_stable: str | None
    firsts: tuple[str, ...]  # those two, for each package that it changes
    shipped_in: tuple[str, ...]
    other_names: Mapping[str, Sequence[str]]  # of the releases above


def find_shipping(structure: Structure, contains: int, in_effect: int, packages: Sequence[str]) -> Shipping:
    """Takes masks of tags."""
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
