"""Tags: their version order, their ancestry, and the earliest ones that contain each commit.

A tagged commit is a *mark*. A record keeps only its earliest marks, and each mark knows the next ones after it.
That answers every question about releases exactly, and a new tag touches only the commits that it newly contains.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # a search reads tags, and should not pay for loading the message parser
    from .table import CommitTable

_MARK_DIGITS = 12
_VERSION = re.compile(
    r"(?P<scheme>|.*?[^0-9.])(?P<numbers>[0-9]+(?:\.[0-9]+)+)(?P<suffix>.*)"
    r"|(?P<short_scheme>(?:.*[/_-])?(?:v|r|rel|release)[_-]?|)(?P<short>[0-9]+(?:_[0-9]+)*)(?P<short_suffix>.*)",
    re.IGNORECASE,
)
_STABLE_SUFFIX = re.compile(r"|\+.*|[.-]?(?:final|release|ga|post[0-9]*|p[0-9]+)", re.IGNORECASE)


class Version(NamedTuple):
    """Sorts in version order, as `git -c versionsort.suffix=- tag --sort=v:refname` does."""

    unnumbered: bool  # "latest" or "deployed" come after every version
    scheme: str
    numbers: tuple[int, ...]
    stable: bool
    suffix: tuple[tuple[str, int], ...]
    name: str


@lru_cache(maxsize=1 << 14)
def version(tag: str) -> Version:
    found = _VERSION.fullmatch(tag)
    if not found:
        return Version(True, "", (), False, (), tag)
    scheme, numbers, suffix = found.groups()[:3] if found["numbers"] else found.groups()[3:]
    pieces = tuple((text, int(digits or -1)) for text, digits in re.findall("([^0-9]*)([0-9]*)", suffix))
    padded = (*map(int, re.findall("[0-9]+", numbers)), 0, 0)[: max(3, numbers.count(".") + 1)]
    scheme = scheme.lower().removesuffix("v") + "v"  # a project that adds or drops the "v" keeps its numbering
    return Version(False, scheme, padded, bool(_STABLE_SUFFIX.fullmatch(suffix)), pieces, tag)


class Releases(NamedTuple):
    earliest_tags: tuple[str, ...] = ()
    first_release: str | None = None
    first_stable: str | None = None


class TagGraph:
    def __init__(self, marks: Mapping[str, str], following: Mapping[str, Iterable[str]]) -> None:
        self.marks = marks  # by tag name, in version order
        self._following = following

    def to_bytes(self) -> bytes:
        return json.dumps([self.marks, self._following]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> TagGraph:
        return cls(*json.loads(data or "[{}, {}]"))

    def ancestry(self, tags: Iterable[str]) -> set[str]:
        """The marks that these tags contain."""
        return _reachable(self._preceding, map(self.marks.__getitem__, tags))

    def containing(self, marks: Iterable[str]) -> list[str]:
        """The tags that contain any of these marks, in version order."""
        reached = _reachable(self._following, marks)
        return [tag for tag, mark in self.marks.items() if mark in reached]

    def before(self, tag: str) -> list[str]:
        """The tags that a commit must not be in, to have first shipped in this one."""
        own, mark = version(tag), self.marks[tag]
        later = _reachable(self._following, self._following[mark])
        return [
            other
            for other in self.marks
            if (lower := version(other)) < own
            and (own.unnumbered or lower.scheme == own.scheme)
            and (lower.stable or not own.stable)
            and self.marks[other] not in later
        ]

    def shipped_in(self, marks: Iterable[str]) -> list[str]:
        """The first stable tag of each release line with these marks, up to the first line whose .0 has them."""
        stable = [found for found in map(version, self.containing(marks)) if found.stable]
        shipped: dict[tuple[int, ...], str] = {}
        for found in stable:
            if found.scheme == stable[0].scheme and found.numbers[:2] not in shipped:
                shipped[found.numbers[:2]] = found.name
                if not any(found.numbers[2:]):
                    break
        return list(shipped.values())

    @cached_property
    def _preceding(self) -> dict[str, list[str]]:
        preceding: dict[str, list[str]] = {mark: [] for mark in self._following}
        for mark, following in self._following.items():
            for later in following:
                preceding[later].append(mark)
        return preceding


def _reachable(edges: Mapping[str, Iterable[str]], starts: Iterable[str]) -> set[str]:
    reached, pending = set(), list(starts)
    while pending:
        mark = pending.pop()
        if mark not in reached:
            reached.add(mark)
            pending.extend(edges.get(mark, ()))
    return reached


def place(table: CommitTable, order: list[int], tags: Mapping[str, str]) -> tuple[list[Releases], TagGraph]:
    """The releases of each row, and the tags' ancestry."""
    names = sorted((tag for tag, commit in tags.items() if commit in table.rows), key=version)
    tagged = {table.rows[tags[tag]] for tag in names}
    marked = [row for row in order if row in tagged]
    bits = {row: bit for bit, row in enumerate(marked)}
    masks = _containing_masks(table, order, bits) if bits else [0] * len(table.keys)

    def earliest(mask: int) -> list[int]:
        rows = []
        while mask:  # bits are in graph order, so the lowest one has no other before it
            rows.append(marked[(mask & -mask).bit_length() - 1])
            mask &= ~masks[rows[-1]]
        return rows

    def marks_of(rows: list[int]) -> tuple[str, ...]:
        return tuple(sorted(table.keys[row][:_MARK_DIGITS] for row in rows))

    following = {row: earliest(masks[row] ^ 1 << bits[row]) for row in marked}
    # Places in `names` of the lowest tag, and the lowest stable tag, at or after each mark.
    lowest, lowest_stable = dict.fromkeys(marked, len(names)), dict.fromkeys(marked, len(names))
    for rank, tag in reversed(list(enumerate(names))):
        lowest[table.rows[tags[tag]]] = rank
        if version(tag).stable:
            lowest_stable[table.rows[tags[tag]]] = rank
    for row in reversed(marked):
        for ranks in (lowest, lowest_stable):
            ranks[row] = min(ranks[later] for later in (row, *following[row]))

    def releases(mask: int) -> Releases:
        rows = earliest(mask)
        ranks = [min(map(table.__getitem__, rows), default=len(names)) for table in (lowest, lowest_stable)]
        return Releases(marks_of(rows), *(names[rank] if rank < len(names) else None for rank in ranks))

    by_mask = {mask: releases(mask) for mask in set(masks)}
    graph = TagGraph(
        {tag: tags[tag][:_MARK_DIGITS] for tag in names},
        {table.keys[row][:_MARK_DIGITS]: marks_of(rows) for row, rows in following.items()},
    )
    return list(map(by_mask.__getitem__, masks)), graph


def _containing_masks(table: CommitTable, order: list[int], bits: Mapping[int, int]) -> list[int]:
    firsts, seconds = table.first_parents, table.second_parents
    octopuses = table.octopuses()
    masks = [0] * (len(firsts) + 1)  # the last cell absorbs the row -1 of a missing parent
    for row in reversed(order):
        if row in bits:
            masks[row] |= 1 << bits[row]
        if mask := masks[row]:
            for parent in table.parents(row) if row in octopuses else (firsts[row], seconds[row]):
                known = masks[parent]
                if parent >= 0 and known is not mask:
                    # Long stretches of history share one number, instead of each holding a copy.
                    united = known | mask
                    masks[parent] = mask if united == mask else known if united == known else united
    return masks[:-1]
