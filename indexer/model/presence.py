"""For each commit of a source: which refs contain it, and in which its change is in effect.

It is stored beside the records, since a branch that moves would otherwise rewrite thousands of them.
"""

import json
import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate, chain, islice, repeat
from typing import NamedTuple

from .ref_set import RefSet
from .series import Release, Series

_SERIAL_BYTES = 8
_MOST_KEPT = 2000
MOST_SCANS = 2000  # for more records than this, it pays to list where each is


class Presence(NamedTuple):
    """The refs that stand in each relation to one commit."""

    contains: RefSet
    in_effect: RefSet
    some_in_effect: RefSet
    reached: RefSet  # have the commit or a copy, even if that was reverted
    undone: RefSet  # where only the code shows that it was taken out
    of_no_use: RefSet  # would gain nothing from it
    mends: RefSet  # have a change that it follows up


class Masks(NamedTuple):
    """A presence as indexing computes and stores it, with one bit for each ref."""

    contains: int = 0
    in_effect: int = 0
    some_in_effect: int = 0
    reached: int = 0
    undone: int = 0
    of_no_use: int = 0
    mends: int = 0


_MASK_COUNT = len(Masks._fields)


def pack(
    places: Mapping[str, int],
    lines: Mapping[str, int | None],
    every: Sequence[Series],
    groups: Sequence[tuple[Masks, int]],
    serials: "array[int]",
    named: Sequence[int],
) -> bytes:
    """A group is a presence and how many of the serials have it. `places` has each ref's bit, and `named` its group."""
    width = (len(named) + 7) // 8
    head = {
        "places": places,
        "lines": lines,
        "series": [(series.package, series.releases) for series in every],
        "named": named,
        "width": width,
        "ends": list(accumulate(count for _, count in groups)),
    }
    masks = map(int.to_bytes, chain.from_iterable(own for own, _ in groups), repeat(width))
    return b"".join([json.dumps(head).encode(), b"\n", serials.tobytes(), *masks])


class Presences:
    def __init__(self, data: bytes) -> None:
        """The data is empty while a source's first update has not ended."""
        text, _, rest = (data or pack({}, {}, [], [], array("q"), [])).partition(b"\n")
        head = json.loads(text)
        self.places: dict[str, int] = head["places"]
        self.lines: dict[str, int | None] = head["lines"]  # main first; each with the place of its last own release
        self.series = [Series(package, [Release(*each) for each in releases]) for package, releases in head["series"]]
        self._ends, self._width, self._named = head["ends"], head["width"], head["named"]
        self._found: dict[int, Presence] = {}  # finding one is a scan, and a verdict asks for each many times
        self._scans = 0
        serials_end = _SERIAL_BYTES * sum(self._ends[-1:])
        self._serials, self._masks = rest[:serials_end], rest[serials_end:]

    @property
    def main(self) -> RefSet:
        """The main line alone. It is empty where branches have no names."""
        return self.refs(islice(self.lines, 1))

    @cached_property
    def all_lines(self) -> RefSet:
        """The main line and the release lines, and so no topic branch."""
        return self.refs(self.lines)

    @property
    def ref_count(self) -> int:
        return len(self._named)

    def with_names(self, commits: Mapping[str, str]) -> "Presences":
        """Gives a copy that knows more names for commits that have a place."""
        renamed = copy(self)
        renamed.places = self.places | {name: self.places[commit] for name, commit in commits.items()}
        return renamed

    def refs(self, names: Iterable[str]) -> RefSet:
        return RefSet.of(self.places[name] for name in names)

    def only(self, ref: str | None) -> RefSet:
        """The set of this one ref, or the empty set if there is none."""
        return self.refs([ref]) if ref else RefSet()

    def is_main(self, ref: str) -> bool:
        return self.only(ref) == self.main

    def are_one_commit(self, ref: str, other: str) -> bool:
        return self.places[ref] == self.places[other]

    def is_within(self, ref: str, other: str) -> bool:
        """Whether the other ref contains the commit that this one names."""
        return self.places[other] in self.at(ref).contains

    def came_whole_with(self, change: int, copy: int) -> bool:
        """Whether some ref that contains the copy got all of the change. Both are serials."""
        own = self.of(change)
        return (own.in_effect | own.undone).overlaps(self.of(copy).contains)

    def at(self, ref: str) -> Presence:
        """Gives the presence of the commit that a ref names."""
        return self._presence(self._named[self.places[ref]])

    def of(self, serial: int) -> Presence:
        """Gives the presence of a record. One that is not known is in no ref."""
        if found := self._found.get(serial):
            return found
        if len(self._found) >= _MOST_KEPT:
            self._found.clear()
        return self._found.setdefault(serial, self._find(serial))

    def _find(self, serial: int) -> Presence:
        self._scans += 1
        place = self._scan_for(serial) if self._scans <= MOST_SCANS else self._serial_places.get(serial)
        if place is None:
            return Presence._make(map(RefSet, Masks()))
        return self._presence(bisect_right(self._ends, place))

    def _scan_for(self, serial: int) -> int | None:
        wanted = array("q", [serial]).tobytes()
        at = self._serials.find(wanted)
        while at >= 0 and at % _SERIAL_BYTES:  # the bytes matched across two serials
            at = self._serials.find(wanted, at + 1)
        return at // _SERIAL_BYTES if at >= 0 else None

    @cached_property
    def _serial_places(self) -> dict[int, int]:
        return {serial: place for place, serial in enumerate(memoryview(self._serials).cast("q"))}

    def serials(self, holds: Callable[[Presence], object]) -> list[int]:
        """Lists the records whose presence meets a test."""
        every, found = memoryview(self._serials).cast("q"), list[int]()
        for presence, start, end in zip(self._every_presence, [0, *self._ends], self._ends, strict=False):
            if holds(presence):
                found += every[start:end]
        return found

    def every_masks(self) -> Iterator[Masks]:
        """Gives those of each group."""
        if not self._width:  # there are no refs
            return repeat(Masks(), len(self._ends))
        packed = struct.iter_unpack(f"{self._width}s" * _MASK_COUNT, self._masks)
        masks = map(int.from_bytes, chain.from_iterable(packed))
        return map(Masks._make, zip(*[masks] * _MASK_COUNT, strict=True))

    @cached_property
    def _every_presence(self) -> list[Presence]:
        return [Presence._make(map(RefSet, masks)) for masks in self.every_masks()]

    def _presence(self, group: int) -> Presence:
        numbers = range(group * _MASK_COUNT, (group + 1) * _MASK_COUNT)
        return Presence._make(RefSet(self._mask(number)) for number in numbers)

    def _mask(self, number: int) -> int:
        return int.from_bytes(self._masks[number * self._width : (number + 1) * self._width])
