"""One source's commits, reduced to the few facts that linking needs. A table never changes; functions give new ones.

A commit keeps its row for good, and one that is lost leaves a blank. Numbers are kept in columns, so that a step over
all commits is quick. The other details of a row are read when a rule wants them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from ..model.record import Json, is_hash
from ..parse.message.references import References
from . import touchpoints
from .columns import Array, Column, Lookup, column, flags
from .keys import NO_KEYS, Keys
from .rows import NO_DETAILS, Details, Row, file_set

# `Row` describes them. A parent is a row, or -1 for none.
NUMBERS = {
    "serials": np.int64,
    "prs": np.int32,
    "closing_lines": np.int32,
    "shapes": np.int32,
    "dates": np.int64,
    "authored": np.int64,
    "author_keys": np.uint32,
    "title_keys": np.int64,
    "message_fingerprints": np.int64,
    "checksums": np.uint32,
    "first_parents": np.int32,
    "second_parents": np.int32,
    "touchpoint_counts": np.int32,
}
_PARENTS = ("first_parents", "second_parents")
_Value = TypeVar("_Value")


class _KnownDetails(dict[int, Details]):
    def __init__(self, known: Mapping[int, Details], read: Callable[[int], Details]) -> None:
        super().__init__(known)
        self._read = read

    def __missing__(self, row: int) -> Details:
        self[row] = self._read(row)
        return self[row]


class _Detail(Generic[_Value]):
    """One field of the details, by row."""

    def __init__(self, details: Mapping[int, Sequence[Any]], field: str) -> None:
        self._details, self._at = details, Details._fields.index(field)

    def __getitem__(self, row: int) -> _Value:
        value: _Value = self._details[row][self._at]
        return value


class CommitTable:
    def __init__(
        self,
        keys: Keys,
        numbers: Mapping[str, Array],
        every_touchpoint: Array,
        more_parents: Mapping[int, Sequence[int]],
        unsaved: Mapping[int, Details],
        read_saved: Callable[[int], Details],
    ) -> None:
        """The touchpoints are in the order of their rows. `unsaved` has the rows that are new, or newly blank."""
        self.keys, self.numbers, self.every_touchpoint = keys, numbers, every_touchpoint
        self.more_parents, self.unsaved, self.read_saved = more_parents, unsaved, read_saved
        self.prs = column(numbers["prs"])
        self.shapes = column(numbers["shapes"])
        self.dates = column(numbers["dates"])
        self.authored = column(numbers["authored"])
        self.author_keys = column(numbers["author_keys"])
        self.title_keys = column(numbers["title_keys"])
        self.message_fingerprints = column(numbers["message_fingerprints"])
        self.checksums = column(numbers["checksums"])
        self.first_parents: Column = column(numbers["first_parents"])
        self.second_parents: Column = column(numbers["second_parents"])
        self.details = details = _KnownDetails(unsaved, read_saved)
        self.titles = _Detail[str](details, "title")
        self.authors = _Detail[str](details, "author")
        self.files = _Detail[str](details, "files")
        self.upstreams = _Detail[str | None](details, "upstream")
        self.published = _Detail[Json | None](details, "published")
        self.packages = _Detail[Sequence[str]](details, "packages")
        self.co_authors = _Detail[Sequence[str]](details, "co_authors")
        self.issues = _Detail[Sequence[str]](details, "issues")
        self.writings = _Detail[Sequence[Sequence[Any]]](details, "writings")

    def live_serials(self) -> set[int]:
        return set(self.numbers["serials"].tolist()) - {0}

    def says(self, row: int) -> References:
        return self.details[row].references

    def is_merge(self, row: int) -> bool:
        return self.second_parents[row] >= 0

    def parents(self, row: int) -> list[int]:
        first, second = self.first_parents[row], self.second_parents[row]
        if first >= 0 and row not in self.more_parents:  # as for most, and walks ask for thousands
            return [first] if second < 0 else [first, second]
        found = (first, second, *self.more_parents.get(row, ()))
        return [parent for parent in found if parent >= 0]

    def has_shape(self, bits: int) -> Array:
        """Gives a Boolean for each row."""
        found: Array = self.numbers["shapes"] & bits != 0
        return found

    def files_of(self, row: int) -> frozenset[str]:
        return file_set(self.files[row])

    def shares_a_file(self, row: int, other: int) -> bool:
        return not self.files_of(row).isdisjoint(self.files_of(other))

    def named_hash(self, row: int) -> str | None:
        """The hash in another repository that a row stands for."""
        details = self.details[row]
        return details.upstream or (details.published or {}).get("commit")

    def having(self, touchpoint: int) -> list[int]:
        return self._lookup[touchpoint]

    def find(self, commit: str) -> int:
        """The row of a hash that the message or the source may have shortened; -1 if none, or if it is ambiguous."""
        if (row := self.keys.row(commit)) >= 0:
            return row
        keys = {self.keys[row] for row in self.having(touchpoints.commit(commit))}
        same = [key for key in keys if is_hash(key) and (key.startswith(commit) or commit.startswith(key))]
        return self.keys.row(same[0]) if len(same) == 1 else -1

    def touchpoints_of(self, is_chosen: Array) -> Array:
        """Takes a Boolean for each row."""
        found: Array = self.every_touchpoint[np.repeat(is_chosen, self.numbers["touchpoint_counts"])]
        return found

    @cached_property
    def _lookup(self) -> Lookup:
        rows = np.repeat(np.arange(len(self.keys), dtype=np.int32), self.numbers["touchpoint_counts"])
        return Lookup(self.every_touchpoint, rows)


EMPTY_TABLE = CommitTable(
    NO_KEYS,
    {name: np.zeros(0, kind) for name, kind in NUMBERS.items()},
    np.zeros(0, np.uint32),
    {},
    {},
    lambda _: NO_DETAILS,
)


def with_rows(table: CommitTable, rows: Sequence[Row]) -> CommitTable:
    """A parent may come after its child."""
    if not rows:
        return table
    fields = dict(zip(Row._fields, zip(*rows, strict=True), strict=True))
    fields |= dict.fromkeys(_PARENTS, (-1,) * len(rows))
    fields["touchpoint_counts"] = tuple(map(len, fields["touchpoints"]))
    numbers = {name: np.append(table.numbers[name], np.array(fields[name], kind)) for name, kind in NUMBERS.items()}
    more_parents = dict(table.more_parents)
    longer = CommitTable(
        table.keys.followed_by(fields["keys"]),
        numbers,
        np.append(table.every_touchpoint, np.frombuffer(b"".join(fields["touchpoints"]), np.uint32)),
        more_parents,
        {**table.unsaved, **dict(enumerate(fields["details"], len(table.keys)))},
        table.read_saved,
    )
    # Only the longer table can find the parents, so they are filled in last.
    for number, row in enumerate(rows, len(table.keys)):
        first, second, *others = [*map(longer.find, row.parents.split()), -1, -1]
        numbers["first_parents"][number] = first
        numbers["second_parents"][number] = second
        if others := [parent for parent in others if parent >= 0]:
            more_parents[number] = others
    return longer


def without_rows(table: CommitTable, rows: Iterable[int]) -> CommitTable:
    """Leaves nothing of them but their places. No other row may have one of them as its parent."""
    blanks = dict.fromkeys(rows, NO_DETAILS)
    if not blanks:
        return table
    is_lost = flags(len(table.keys), blanks)
    numbers = {name: np.where(is_lost, -1 if name in _PARENTS else 0, values) for name, values in table.numbers.items()}
    return CommitTable(
        table.keys.blanked(is_lost),
        numbers,
        table.touchpoints_of(~is_lost),
        {row: parents for row, parents in table.more_parents.items() if row not in blanks},
        {**table.unsaved, **blanks},
        table.read_saved,
    )
