"""What a record says of releases: the first that contain it, and those in which its change shipped."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .layout import Layout
from .releases import Release, series_for


class Shipping(NamedTuple):
    earliest_tags: tuple[str, ...]
    first_release: str | None
    first_stable: str | None
    firsts: tuple[str, ...]  # those two, for each package that it changes
    shipped_in: tuple[str, ...]
    other_names: Mapping[str, Sequence[str]]  # of the releases above


def find_shipping(layout: Layout, contains: int, in_effect: int, packages: Sequence[str]) -> Shipping:
    def earliest(releases: list[Release]) -> str | None:
        return min(releases, key=lambda release: (release.date, release.place)).name if releases else None

    containing = series_for(layout.series, packages, contains)
    firsts = [release for series in containing if (release := series.first(contains))]
    stables = [release for series in containing if (release := series.first_stable(contains))]
    having = series_for(layout.series, packages, in_effect)
    shipped = [release for series in having for release in series.first_of_each_line(in_effect)]
    return Shipping(
        layout.earliest_tags(contains),
        earliest(firsts),
        earliest(stables),
        tuple(dict.fromkeys(release.name for release in firsts + stables)),
        tuple(release.name for release in shipped),
        {release.name: release.other_names for release in firsts + stables + shipped if release.other_names},
    )
