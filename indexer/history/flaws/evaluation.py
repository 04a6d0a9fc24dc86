"""The evaluation of a range by the OSV schema, for versions and for commits alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from ...model.advisory import Events

Point = TypeVar("Point")  # a version or a commit


@dataclass(frozen=True)
class Range(Generic[Point]):
    """Commits have only a partial order, so the events are never sorted. For versions the result is the same."""

    is_at_most: Callable[[Point, Point], bool]
    is_from_the_start: bool
    introduced: Sequence[Point]
    fixed: Sequence[Point]
    last_affected: Sequence[Point]
    limits: Sequence[Point]

    @classmethod
    def of(
        cls, events: Events, point_of: Callable[[str], Point], is_at_most: Callable[[Point, Point], bool]
    ) -> "Range[Point]":
        def points(kind: str) -> list[Point]:
            return [point_of(value) for name, value in events if name == kind and not is_special(name, value)]

        specials = {name for name, value in events if is_special(name, value)}
        limits = [] if "limit" in specials else points("limit")
        is_from_the_start = "introduced" in specials or not points("introduced")
        return cls(
            is_at_most, is_from_the_start, points("introduced"), points("fixed"), points("last_affected"), limits
        )

    @property
    def has_an_end(self) -> bool:
        """Whether all that it introduces is fixed or bounded somewhere."""
        ends = [*self.fixed, *self.last_affected]
        return bool(self.limits) or (bool(ends) and all(self._is_closed(start, ends) for start in self.introduced))

    def status(self, point: Point) -> Literal["affected", "fixed", "before"] | None:
        """Gives None for a commit that lies beside the limits, neither before nor past one."""
        if self.limits and not any(self._is_below(point, limit) for limit in self.limits):
            return "fixed" if any(self.is_at_most(limit, point) for limit in self.limits) else None
        ends = self.ends_before(point)
        starts = [start for start in self.introduced if self.is_at_most(start, point)]
        if (self.is_from_the_start and not ends) or not all(self._is_closed(start, ends) for start in starts):
            return "affected"
        return "fixed" if ends else "before"

    def ends_before(self, point: Point) -> list[Point]:
        """Lists the fixes that the point has, and the last affected points that it is past."""
        fixes = [fix for fix in self.fixed if self.is_at_most(fix, point)]
        return fixes + [last for last in self.last_affected if self._is_below(last, point)]

    def _is_closed(self, start: Point, ends: Sequence[Point]) -> bool:
        """Only a later end closes it. So a fix on another branch does not, even once that branch is merged."""
        return any(
            self.is_at_most(start, end) if end in self.last_affected else self._is_below(start, end) for end in ends
        )

    def _is_below(self, point: Point, other: Point) -> bool:
        return self.is_at_most(point, other) and not self.is_at_most(other, point)


def is_special(name: str, value: str) -> bool:
    """Whether the event stands before or after all versions, and so names none."""
    return (name == "introduced" and value == "0") or (name == "limit" and "*" in value)
