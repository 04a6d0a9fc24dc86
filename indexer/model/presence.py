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
from itertools import accumulate, islice
from typing import NamedTuple

from .ref_set import RefSet
from .series import Release, Series

_SERIAL_BYTES = 8
_MOST_KEPT = 2000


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


def pack(
    places: Mapping[str, int],
    lines: Mapping[str, int | None],
    every: Sequence[Series],
    serials: Mapping[Masks, Sequence[int]],
    named: Sequence[Masks],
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
        self._found: dict[int, Presence] = {}  # finding one is a scan, and a verdict asks for each many times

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
        wanted = array("q", [serial]).tobytes()
        at = self._serials.find(wanted)
        while at >= 0 and at % _SERIAL_BYTES:  # the bytes matched across two serials
            at = self._serials.find(wanted, at + 1)
        if at < 0:
            return Presence._make(map(RefSet, Masks()))
        return self._presence(bisect_right(self._ends, at // _SERIAL_BYTES))

    def serials(self, holds: Callable[[Presence], object]) -> list[int]:
        """Lists the records whose presence meets a test."""
        every, found = memoryview(self._serials).cast("q"), list[int]()
        for presence, start, end in zip(self._every_presence, [0, *self._ends], self._ends, strict=False):
            if holds(presence):
                found += every[start:end]
        return found

    @cached_property
    def _every_presence(self) -> list[Presence]:
        return list(map(self._presence, range(len(self._ends))))

    def _presence(self, number: int) -> Presence:
        return Presence._make(map(RefSet, self._masks_of(number)))

    def _masks_of(self, number: int) -> Iterable[int]:
        width, size = self._width, len(Masks._fields) * self._width
        starts = range(number * size, (number + 1) * size, width)
        return [int.from_bytes(self._masks[at : at + width]) for at in starts]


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

    def _masks_of(self, number: int) -> Iterable[int]:
        if number < self._stored_presences:
            return map(self._with_new_refs, super()._masks_of(number))
        return map(self._with_stored_refs, self._tail._masks_of(number - self._stored_presences))

    def _with_new_refs(self, mask: int) -> int:
        """A new ref has of a stored commit what its anchor has."""
        if not mask:
            return 0
        return mask | sum(1 << place for anchor, place in self._anchors if mask >> anchor & 1)

    def _with_stored_refs(self, mask: int) -> int:
        """The tail's first bit is of a stand-in that has none of its commits, as no stored ref has."""
        stored_refs = (1 << self._stored_refs) - 1 if mask & 1 else 0
        return mask << self._stored_refs | stored_refs
