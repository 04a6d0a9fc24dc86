"""The releases of a project, or of one of its packages, and which of them a mask names."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import NamedTuple


class Release(NamedTuple):
    name: str
    other_names: Sequence[str]
    place: int  # of its commit's bit in a mask
    stable: bool
    line: int
    opens_line: bool  # a `.0`: what it has, later lines have too
    date: int  # of its commit, in seconds


class Series:
    def __init__(self, package: str | None, releases: Sequence[Release]) -> None:
        """The releases come earliest first."""
        self.package, self.releases = package, releases

    def first(self, mask: int) -> Release | None:
        return _first(self.releases, self._so_far, mask)

    def first_stable(self, mask: int) -> Release | None:
        return _first(self._stable, self._stable_so_far, mask)

    def first_of_each_line(self, mask: int) -> list[Release]:
        """The stable ones, up to the first line whose `.0` is among them."""
        found: list[Release] = []
        while not (found and found[-1].opens_line) and (release := self.first_stable(mask)):
            found.append(release)
            mask &= ~self.line_masks[release.line]
        return found

    @cached_property
    def line_masks(self) -> dict[int, int]:
        masks: dict[int, int] = {}
        for release in self.releases:
            masks[release.line] = masks.get(release.line, 0) | 1 << release.place
        return masks

    @cached_property
    def mask(self) -> int:
        return self._so_far[-1] if self.releases else 0

    @cached_property
    def _stable(self) -> list[Release]:
        return [release for release in self.releases if release.stable]

    @cached_property
    def _so_far(self) -> list[int]:
        return list(accumulate((1 << release.place for release in self.releases), or_))

    @cached_property
    def _stable_so_far(self) -> list[int]:
        return list(accumulate((1 << release.place for release in self._stable), or_))


def _first(releases: Sequence[Release], so_far: list[int], mask: int) -> Release | None:
    at = bisect_left(so_far, True, key=lambda bits: bool(bits & mask))
    return releases[at] if at < len(releases) else None


def series_for(every: Sequence[Series], packages: Sequence[str], mask: int) -> list[Series]:
    """The project's own if one of its releases is in the mask; else those of the packages that a change touches."""
    own = [series for series in every[:1] if series.package is None]
    if own and (len(every) == 1 or own[0].mask & mask):
        return own
    return [series for series in every if series.package in packages]
