"""The releases of a project, or of one of its packages, and which of them a mask names."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from .ref_set import RefSet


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
        """Gives the stable ones, less each line that has it from its start, as the line before did."""
        found: list[Release] = []
        release = self.first_stable(mask)
        while release is not None:
            found.append(release)
            gap = self._first_gap_after(release.line, mask) if release.opens_line else release.line + 1
            mask &= self._from_line[gap] & ~self.line_masks[release.line]
            release = self.first_stable(mask)
        return found

    def _first_gap_after(self, line: int, mask: int) -> int:
        """Finds the next line whose first stable release is not in the mask."""
        lacking = _first(self._openers, self._openers_so_far, self._from_line[line + 1] & ~mask)
        return max(lacking.line, line + 1) if lacking else len(self.line_masks)

    @cached_property
    def _from_line(self) -> list[int]:
        """By line, the releases of it and of all later lines."""
        masks = [self.line_masks[line] for line in sorted(self.line_masks, reverse=True)]
        return list(accumulate(masks, or_, initial=0))[::-1]

    @cached_property
    def _openers(self) -> list[Release]:
        return list({release.line: release for release in reversed(self._stable)}.values())[::-1]

    @cached_property
    def _openers_so_far(self) -> list[int]:
        return list(accumulate((1 << release.place for release in self._openers), or_))

    @cached_property
    def line_masks(self) -> dict[int, int]:
        masks: dict[int, int] = {}
        for release in self.releases:
            masks[release.line] = masks.get(release.line, 0) | 1 << release.place
        return masks

    @cached_property
    def mask(self) -> int:
        return self._so_far[-1] if self.releases else 0

    @property
    def refs(self) -> RefSet:
        return RefSet(self.mask)

    def refs_of_line(self, line: int) -> RefSet:
        return RefSet(self.line_masks[line])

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
    """Gives those of the packages that a change touches, and the project's own if it touches anything else.

    A package was part of the project until it had a release of its own.
    """
    own = [series for series in every[:1] if series.package is None]
    touched = [series for series in every[len(own) :] if series.package in packages] if packages else []
    first = own[0].first(mask) if own and touched else None
    if first and all(first.date < series.releases[0].date for series in touched):
        return own
    touches_only_those = bool(touched) and len(touched) == len(packages)
    return touched if touches_only_those else own + touched
