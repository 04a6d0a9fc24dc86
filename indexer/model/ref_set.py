"""A set of a source's tags and branches."""

from collections.abc import Iterable


class RefSet:
    """A ref is known by its place, a number that refs of the same commit share. The operators are those of a set.

    `mask` has one bit for each place. It is what is stored, and what indexing works on, where speed counts.
    """

    __slots__ = ("mask",)

    def __init__(self, mask: int = 0) -> None:
        self.mask = mask

    @classmethod
    def of(cls, places: Iterable[int]) -> "RefSet":
        return cls(sum(1 << place for place in set(places)))

    @classmethod
    def union(cls, sets: Iterable["RefSet"]) -> "RefSet":
        mask = 0
        for each in sets:
            mask |= each.mask
        return cls(mask)

    def overlaps(self, other: "RefSet") -> bool:
        return self.mask & other.mask != 0

    def __contains__(self, place: int) -> bool:
        return self.mask >> place & 1 == 1

    def __or__(self, other: "RefSet") -> "RefSet":
        return RefSet(self.mask | other.mask)

    def __and__(self, other: "RefSet") -> "RefSet":
        return RefSet(self.mask & other.mask)

    def __sub__(self, other: "RefSet") -> "RefSet":
        return RefSet(self.mask & ~other.mask)

    def __bool__(self) -> bool:
        return self.mask != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RefSet) and self.mask == other.mask

    def __hash__(self) -> int:
        return hash(self.mask)
