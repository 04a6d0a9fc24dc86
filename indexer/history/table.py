"""One source's commits, reduced to the few facts that linking needs.

Every update links the whole table again and rewrites only the records whose result changed. That is why any
sequence of refreshes equals a fresh build. The table is kept in columns so that this takes a fraction of a second.
"""

import json
import marshal
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

from ..message import Message
from ..model.record import Entry, Json, is_hash, number_for

# Bits of a row's shape.
PULL_MESSAGE = 1  # written by a forge when it merged a pull request
UNTITLED = 2
MIRRORED = 4

_DISTINCTIVE_TITLE_WORDS = 4


@dataclass
class CommitTable:
    keys: list[str] = field(default_factory=list)
    first_parents: list[int] = field(default_factory=list)  # rows; -1 for none
    second_parents: list[int] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    prs: list[int] = field(default_factory=list)  # as the message gives it; 0 for none
    shapes: list[int] = field(default_factory=list)
    author_keys: list[int] = field(default_factory=list)  # what a cherry-pick keeps
    title_path_keys: list[int] = field(default_factory=list)  # a distinctive title with its files; else 0
    message_fingerprints: list[int] = field(default_factory=list)  # the text of a merge, however it was saved; else 0
    contents: list[int] = field(default_factory=list)
    references: dict[str, Json] = field(default_factory=dict)  # by key: what only a few rows have

    def __post_init__(self) -> None:
        self._unlinked: list[str] = []  # the parents of the last rows, each as one string to save memory

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def add(self, entry: Entry, message: Message) -> None:
        """Appends a row. Call `settle` after the last one, since a parent may come after its child."""
        pull, title = message.pull, message.title
        merged = bool(pull and pull.merge)
        self._unlinked.append(" ".join(entry.parents))
        self.rows[entry.key] = len(self.keys)
        self.keys.append(entry.key)
        self.first_parents.append(-1)
        self.second_parents.append(-1)
        self.titles.append(title)
        self.prs.append(pull.number if pull else 0)
        self.shapes.append(PULL_MESSAGE * merged | UNTITLED * message.untitled | MIRRORED * bool(message.upstream))
        self.author_keys.append(number_for(repr(pull) if merged else f"{entry.email} {entry.authored} {title}"))
        distinctive = not merged and entry.paths and title.count(" ") >= _DISTINCTIVE_TITLE_WORDS - 1
        self.title_path_keys.append(number_for("\n".join([title, *entry.paths])) if distinctive else 0)
        self.message_fingerprints.append(message.message_fingerprint(entry.occurrence))
        self.contents.append(checksum(tuple(entry)))
        found = message.references
        references = {
            "upstream": message.upstream,
            "published": entry.published and {**entry.published, "text": entry.message},
            "picked_pulls": found.picked_pulls,
            "mentioned_picks": found.mentioned_picks,
            "picked_hashes": found.picked_hashes,
            "reverted_pulls": found.reverted_pulls,
            "reverted_hashes": found.reverted_hashes,
            "reverted_title": found.reverted_title,
        }
        if any(references.values()):
            self.references[entry.key] = {name: value for name, value in references.items() if value}

    def settle(self) -> None:
        self._forget_prefixes()
        for row, parents in enumerate(self._unlinked, len(self.keys) - len(self._unlinked)):
            found = [self.find(parent) for parent in parents.split()]
            self.first_parents[row], self.second_parents[row] = (*found, -1, -1)[:2]
            if len(found) > 2:
                octopus = [self.keys[parent] for parent in found[2:] if parent >= 0]
                self.references.setdefault(self.keys[row], {})["more_parents"] = octopus
        self._unlinked = []

    def references_of(self, row: int) -> Json:
        return self.references.get(self.keys[row], {})

    def named_hash(self, key: str) -> str | None:
        """The hash in another repository that a row stands for."""
        said = self.references.get(key, {})
        named: str | None = said.get("upstream") or said.get("published", {}).get("commit")
        return named

    def octopuses(self) -> set[int]:
        return {self.rows[key] for key, said in self.references.items() if "more_parents" in said}

    def parents(self, row: int) -> list[int]:
        more = self.references_of(row).get("more_parents", ())
        found = (self.first_parents[row], self.second_parents[row], *map(self.find, more))
        return [parent for parent in found if parent >= 0]

    def find(self, commit: str) -> int:
        """The row of a hash that the message or the source may have shortened; -1 if none, or if it is ambiguous."""
        row = self.rows.get(commit)
        if row is not None:
            return row
        if len(commit) == self._uniform_length:
            return -1
        rows = [row for row in self._by_prefix.get(commit[:7], ()) if _same_hash(self.keys[row], commit)]
        return rows[0] if len(rows) == 1 else -1

    def keep(self, order: Iterable[int]) -> None:
        """Drops every other row."""
        kept = bytearray(len(self.keys))
        for row in order:
            kept[row] = 1
        moved = dict(zip(compress(range(len(kept)), kept), range(len(kept)), strict=False))
        for name in _COLUMNS:
            setattr(self, name, list(compress(getattr(self, name), kept)))
        self.first_parents = [moved.get(row, -1) for row in self.first_parents]
        self.second_parents = [moved.get(row, -1) for row in self.second_parents]
        vars(self).pop("rows", None)
        self._forget_prefixes()
        self.references = {key: said for key, said in self.references.items() if key in self.rows}

    def to_bytes(self) -> bytes:
        """A line a column, so that only one at a time is held as text."""
        return b"\n".join(json.dumps(getattr(self, name), separators=(",", ":")).encode() for name in _FIELDS)

    @classmethod
    def from_bytes(cls, data: bytes) -> "CommitTable":
        return cls(*map(json.loads, data.splitlines()))

    @cached_property
    def _uniform_length(self) -> int:
        lengths = set(map(len, self.keys))
        return lengths.pop() if len(lengths) == 1 else 0

    @cached_property
    def _by_prefix(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, key in enumerate(self.keys):
            found.setdefault(key[:7], []).append(row)
        return found

    def _forget_prefixes(self) -> None:
        vars(self).pop("_by_prefix", None)
        vars(self).pop("_uniform_length", None)


_FIELDS = tuple(CommitTable.__dataclass_fields__)
_COLUMNS = tuple(name for name in _FIELDS if name != "references")


def checksum(values: tuple[Any, ...]) -> int:
    """Of plain values. If a later Python marshals them otherwise, records are only written again."""
    return zlib.crc32(marshal.dumps(values, 2))


def _same_hash(key: str, commit: str) -> bool:
    return is_hash(key) and (key.startswith(commit) or commit.startswith(key))
