"""Names the operations on masks: plain integers with one bit for each commit that a ref names.

A bit's *place* is its number, counted from the lowest. Loops over all commits spell these operations out, for speed.
"""

from collections.abc import Iterable, Iterator

EVERY_REF = -1


def union(masks: Iterable[int]) -> int:
    united = 0
    for mask in masks:
        united |= mask
    return united


def has_place(mask: int, place: int) -> bool:
    return bool(mask >> place & 1)


def lowest_place(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def highest_place(mask: int) -> int:
    return mask.bit_length() - 1


def highest_bit(mask: int) -> int:
    return 1 << highest_place(mask) if mask else 0


def places_in(mask: int) -> Iterator[int]:
    """The highest comes first."""
    while mask:
        place = highest_place(mask)
        yield place
        mask ^= 1 << place
