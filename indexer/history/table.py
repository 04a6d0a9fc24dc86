"""One source's commits, reduced to the few facts that linking needs. A table never changes; functions give new ones.

It is kept in columns, so that a step over all commits takes a fraction of a second.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any

from ..model.record import Json, is_hash
from ..parse.message.references import NO_REFERENCES, References
from .rows import Row, file_set

FULL_HASH_DIGITS = 40
_SHORTEST_HASH = 7


@dataclass(frozen=True)
class CommitTable:
    """`Row` describes the columns. A parent is a row, or -1 for none."""

    keys: Sequence[str]
    titles: Sequence[str]
    prs: Sequence[int]
    shapes: Sequence[int]
    dates: Sequence[int]
    authored: Sequence[int]
    authors: Sequence[str]
    author_keys: Sequence[int]
    title_keys: Sequence[int]
    files: Sequence[str]
    message_fingerprints: Sequence[int]
    checksums: Sequence[int]
    first_parents: Sequence[int]
    second_parents: Sequence[int]
    # By row, what only some rows have.
    references: Mapping[int, References]
    upstreams: Mapping[int, str]
    published: Mapping[int, Json]
    packages: Mapping[int, Sequence[str]]
    co_authors: Mapping[int, Sequence[str]]
    issues: Mapping[int, Sequence[str]]
    writings: Mapping[int, Sequence[Sequence[Any]]]
    more_parents: Mapping[int, Sequence[int]]

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def says(self, row: int) -> References:
        return self.references.get(row, NO_REFERENCES)

    def is_merge(self, row: int) -> bool:
        return self.second_parents[row] >= 0

    def parents(self, row: int) -> list[int]:
        found = (self.first_parents[row], self.second_parents[row], *self.more_parents.get(row, ()))
        return [parent for parent in found if parent >= 0]

    def files_of(self, row: int) -> frozenset[str]:
        return file_set(self.files[row])

    def shares_a_file(self, row: int, other: int) -> bool:
        return not self.files_of(row).isdisjoint(self.files_of(other))

    def named_hash(self, row: int) -> str | None:
        """The hash in another repository that a row stands for."""
        return self.upstreams.get(row) or self.published.get(row, {}).get("commit")

    def short_hash_lengths(self) -> list[int]:
        if min(self._key_lengths, default=0) >= FULL_HASH_DIGITS:
            return []
        return sorted({len(key) for key in self.keys if len(key) < FULL_HASH_DIGITS and is_hash(key)})

    def find(self, commit: str) -> int:
        """The row of a hash that the message or the source may have shortened; -1 if none, or if it is ambiguous."""
        if commit in self.rows or self._key_lengths == {len(commit)}:
            return self.rows.get(commit, -1)
        keys = (key for key in self._by_prefix.get(commit[:_SHORTEST_HASH], ()) if is_hash(key))
        same = [key for key in keys if key.startswith(commit) or commit.startswith(key)]
        return self.rows[same[0]] if len(same) == 1 else -1

    def to_bytes(self) -> bytes:
        """A line a column, so that only one at a time is held as text."""
        said = {
            row: dict(compress(zip(each._fields, each, strict=True), each)) for row, each in self.references.items()
        }
        columns = (said if name == "references" else getattr(self, name) for name in (*_DENSE, *_SPARSE))
        return b"\n".join(json.dumps(column, separators=(",", ":")).encode() for column in columns)

    @classmethod
    def from_bytes(cls, data: bytes) -> "CommitTable":
        columns: dict[str, Any] = dict(zip((*_DENSE, *_SPARSE), map(json.loads, data.splitlines()), strict=True))
        columns |= {name: {int(row): value for row, value in columns[name].items()} for name in _SPARSE}
        columns["references"] = {row: References(**said) for row, said in columns["references"].items()}
        return cls(**columns)

    @cached_property
    def _key_lengths(self) -> set[int]:
        return set(map(len, self.keys))

    @cached_property
    def _by_prefix(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key in self.keys:
            found.setdefault(key[:_SHORTEST_HASH], []).append(key)
        return found


_SPARSE = ("references", "upstreams", "published", "packages", "co_authors", "issues", "writings", "more_parents")
_DENSE = tuple(field.name for field in fields(CommitTable) if field.name not in _SPARSE)
EMPTY_TABLE = CommitTable.from_bytes(b"[]\n" * len(_DENSE) + b"{}\n" * len(_SPARSE))


def with_rows(table: CommitTable, rows: Sequence[Row]) -> CommitTable:
    """A parent may come after its child."""
    columns: dict[str, Any] = {}
    for name, values in zip(Row._fields, zip(*rows, strict=True), strict=False):
        if name in _DENSE:
            columns[name] = [*getattr(table, name), *values]
        elif name in _SPARSE:
            columns[name] = {**getattr(table, name), **dict(compress(enumerate(values, len(table.keys)), values))}
    longer = replace(table, **columns)
    firsts, seconds, more = list(table.first_parents), list(table.second_parents), dict(table.more_parents)
    for number, row in enumerate(rows, len(table.keys)):
        first, second, *others = [*map(longer.find, row.parents.split()), -1, -1]
        firsts.append(first)
        seconds.append(second)
        if others := [parent for parent in others if parent >= 0]:
            more[number] = others
    return replace(longer, first_parents=firsts, second_parents=seconds, more_parents=more)


def only_rows(table: CommitTable, rows: Iterable[int]) -> CommitTable:
    kept = sorted(rows)
    moved = dict(zip(kept, range(len(kept)), strict=True))
    columns: dict[str, Any] = {name: list(map(getattr(table, name).__getitem__, kept)) for name in _DENSE}
    for name in _SPARSE:
        columns[name] = {moved[row]: value for row, value in getattr(table, name).items() if row in moved}
    for name in ("first_parents", "second_parents"):
        columns[name] = [moved.get(parent, -1) for parent in columns[name]]
    columns["more_parents"] = {row: [moved[each] for each in more] for row, more in columns["more_parents"].items()}
    return CommitTable(**columns)
