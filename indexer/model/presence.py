"""For each commit of a source: which refs contain it, and in which its change is in effect.

It is stored beside the records, since a branch that moves would otherwise rewrite thousands of them.
"""

import json
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from .series import Release, Series

_SERIAL_BYTES = 8


class Presence(NamedTuple):
    """Masks of refs."""

    contains: int = 0
    in_effect: int = 0
    some_in_effect: int = 0
    of_no_use: int = 0  # would gain nothing from it
    mends: int = 0  # have a change that it follows up


def pack(
    places: Mapping[str, int],
    lines: Mapping[str, int | None],
    every: Sequence[Series],
    serials: Mapping[Presence, Sequence[int]],
    named: Sequence[Presence],
) -> bytes:
    """`places` has each ref's bit, `serials` the records of each presence, and `named` that of each bit's commit."""
    numbered = {presence: number for number, presence in enumerate(serials)}
    width = (len(named) + 7) // 8
    head = {
        "places": places,
        "lines": lines,
        "series": [(series.package, series.releases) for series in every],
        "named": [numbered[presence] for presence in named],
        "width": width,
        "ends": list(accumulate(map(len, serials.values()))),
    }
    masks = zlib.compress(b"".join(mask.to_bytes(width) for presence in serials for mask in presence), 1)
    numbers = array("q", (serial for group in serials.values() for serial in group))
    return b"%b\n%b%b" % (json.dumps(head).encode(), numbers.tobytes(), masks)


def pack_tail(
    stored: "Presences", own: bytes, anchors: Mapping[str, str], branches: Mapping[str, str], earlier: Iterable[str]
) -> bytes:
    """`own` is of newer commits alone. `anchors` has for each head the stored one whose commits it contains."""
    tail, width = Presences(own), stored.ref_count
    heads = {head: width + tail.places[head] for head, anchor in anchors.items() if head != anchor}
    places = stored.places | heads
    head = {
        "gone": list(earlier),
        "places": heads | {branch: places[commit] for branch, commit in branches.items()},
        "anchors": [(stored.places[anchors[head]], place) for head, place in heads.items()],
    }
    return b"%b\n%b" % (json.dumps(head).encode(), own)


class Presences:
    def __init__(self, data: bytes) -> None:
        """The data is empty while a source's first update has not ended."""
        text, _, rest = (data or pack({}, {}, [], {}, [])).partition(b"\n")
        head = json.loads(text)
        self.places: dict[str, int] = head["places"]
        self.lines: dict[str, int | None] = head["lines"]  # main first; each with the place of its last own release
        self.series = [Series(package, [Release(*each) for each in releases]) for package, releases in head["series"]]
        self._ends, self._width, self._named = head["ends"], head["width"], head["named"]
        size = _SERIAL_BYTES * sum(self._ends[-1:])
        self._serials, self._masks = rest[:size], zlib.decompress(rest[size:])

    @property
    def main(self) -> int:
        """The main line's bit; 0 where branches have no names."""
        return self.bit(next(iter(self.lines))) if self.lines else 0

    @cached_property
    def all_lines(self) -> int:
        """The bits of the main line and the release lines, and so of no topic branch."""
        return sum(set(map(self.bit, self.lines)))

    @property
    def ref_count(self) -> int:
        return len(self._named)

    def with_names(self, commits: Mapping[str, str]) -> "Presences":
        """With more names for commits that have a bit."""
        renamed = copy(self)
        renamed.places = self.places | {name: self.places[commit] for name, commit in commits.items()}
        return renamed

    def bit(self, ref: str) -> int:
        return 1 << self.places[ref]

    def at(self, ref: str) -> Presence:
        """Of the commit that a ref names."""
        return self._presence(self._named[self.places[ref]])

    def of(self, serial: int) -> Presence:
        wanted, at = array("q", [serial]).tobytes(), -1
        while (at := self._serials.find(wanted, at + 1)) >= 0:
            if at % _SERIAL_BYTES == 0:
                return self._presence(bisect_right(self._ends, at // _SERIAL_BYTES))
        return Presence()

    def serials(self, holds: Callable[[Presence], object]) -> list[int]:
        """Of the records whose presence meets a test."""
        every, found = memoryview(self._serials).cast("q"), list[int]()
        for presence, start, end in zip(self._every_presence, [0, *self._ends], self._ends, strict=False):
            if holds(presence):
                found += every[start:end]
        return found

    @cached_property
    def _every_presence(self) -> list[Presence]:
        return list(map(self._presence, range(len(self._ends))))

    def _presence(self, number: int) -> Presence:
        width, size = self._width, len(Presence._fields) * self._width
        starts = range(number * size, (number + 1) * size, width)
        return Presence(*(int.from_bytes(self._masks[at : at + width]) for at in starts))


class PresencesWithTail(Presences):
    """The stored ones, with those of the commits that came since. The refs among those have the higher bits."""

    def __init__(self, data: bytes, tail: bytes) -> None:
        super().__init__(data)
        text, _, rest = tail.partition(b"\n")
        head, self._tail = json.loads(text), Presences(rest)
        self._anchors: list[tuple[int, int]] = head["anchors"]
        self._stored_refs, self._stored_presences = self.ref_count, len(self._ends)
        for branch in head["gone"]:
            del self.places[branch]
        self.places |= head["places"]
        self.lines = dict([*list(self._tail.lines.items())[:1], *list(self.lines.items())[1:]])
        self._named += [self._stored_presences + number for number in self._tail._named]
        self._ends += [len(self._serials) // _SERIAL_BYTES + end for end in self._tail._ends]
        self._serials += self._tail._serials

    def _presence(self, number: int) -> Presence:
        if number < self._stored_presences:
            return Presence(*map(self._with_new_refs, super()._presence(number)))
        # The tail's first bit is of a stand-in that has none of its commits, as no stored ref has.
        stored_refs = (1 << self._stored_refs) - 1
        masks = self._tail._presence(number - self._stored_presences)
        return Presence(*(mask << self._stored_refs | stored_refs * (mask & 1) for mask in masks))

    def _with_new_refs(self, mask: int) -> int:
        return mask and mask | sum((mask >> anchor & 1) << place for anchor, place in self._anchors)
