"""One source's commits, reduced to the few facts that linking needs.

Every update links the whole table again and rewrites only the records whose result changed. That is why any
sequence of refreshes equals a fresh build. The table is kept in columns so that this takes a fraction of a second.
"""

import json
import marshal
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

from ..conventions.advisories import advisories_in, changes_no_code
from ..conventions.forges import FORGES
from ..conventions.titles import bare_title
from ..message import Message
from ..message.references import References
from ..model.record import Entry, Json, is_hash, number_for

# Bits of a row's shape.
PULL_MESSAGE = 1  # the merge of a pull request, or a copy of its message
UNTITLED = 2
MIRRORED = 4
_FORGE_SHIFT = 3  # the bits above these number the forge whose form the message has

FULL_HASH_DIGITS = 40

_FORGE_NUMBERS = {name: number for number, name in enumerate(FORGES, 1)}
_MOST_FILES_COMPARED = 200
_FILE_BITS = 61


@dataclass
class CommitTable:
    keys: list[str] = field(default_factory=list)
    first_parents: list[int] = field(default_factory=list)  # rows; -1 for none
    second_parents: list[int] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    prs: list[int] = field(default_factory=list)  # as the message gives it; 0 for none
    shapes: list[int] = field(default_factory=list)
    dates: list[int] = field(default_factory=list)  # when it was committed, in seconds; 0 if unknown
    authored: list[int] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    author_keys: list[int] = field(default_factory=list)
    title_keys: list[int] = field(default_factory=list)  # of the title without what a backport adds; 0 for none
    path_keys: list[int] = field(default_factory=list)  # of all its changed files; 0 for none, or very many
    path_bits: list[int] = field(default_factory=list)  # a bit for each file's name, to see whether two share any
    message_fingerprints: list[int] = field(default_factory=list)  # the text of a merge, however it was saved; else 0
    contents: list[int] = field(default_factory=list)
    references: dict[str, Json] = field(default_factory=dict)  # by key: what only a few rows have

    def __post_init__(self) -> None:
        self._unlinked: list[str] = []  # the parents of the last rows, each as one string to save memory

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def add(self, entry: Entry, message: Message, packages: Sequence[str] = ()) -> None:
        """Appends a row. Call `settle` after the last one, since a parent may come after its child."""
        pull, title = message.pull, message.title
        merged = bool(pull and (pull.merge or len(entry.parents) > 1))
        forge = _FORGE_NUMBERS[pull.forge] if pull and pull.forge else 0
        date = int(datetime.fromisoformat(entry.date).timestamp()) if entry.date else 0
        bare = "" if message.untitled else bare_title(title)
        self._unlinked.append(" ".join(entry.parents))
        self.rows[entry.key] = len(self.keys)
        self.keys.append(entry.key)
        self.first_parents.append(-1)
        self.second_parents.append(-1)
        self.titles.append(title)
        self.prs.append(pull.number if pull else 0)
        shape = PULL_MESSAGE * merged | UNTITLED * message.untitled | MIRRORED * bool(message.upstream)
        self.shapes.append(shape | forge << _FORGE_SHIFT)
        self.dates.append(date)
        self.authored.append(int(entry.authored) if entry.authored and entry.authored.isdecimal() else date)
        self.authors.append(sys.intern(entry.author or ""))
        self.author_keys.append(_small_key((entry.email or entry.author or "").lower()))
        self.title_keys.append(number_for(bare) if bare else 0)
        self.path_keys.append(_small_key("\n".join(entry.paths)) if 0 < len(entry.paths) <= _MOST_FILES_COMPARED else 0)
        self.path_bits.append(sum(set(map(_path_bit, entry.paths))))
        self.message_fingerprints.append(message.message_fingerprint(entry.occurrence))
        self.contents.append(checksum(tuple(entry)))
        said: Json = dict(compress(zip(References._fields, message.references, strict=True), message.references))
        others = {
            "upstream": message.upstream,
            "published": entry.published and {**entry.published, "text": entry.message},
            "packages": packages,
            "only_documents": (message.references.advisories or entry.fragments) and changes_no_code(entry.paths),
        }
        if entry.fragments and (
            named := advisories_in(" ".join(text for path, text, was in entry.fragments if was != path))
        ):
            said["advisories"] = tuple(dict.fromkeys([*message.references.advisories, *named]))
        if said := said | dict(compress(others.items(), others.values())):
            self.references[entry.key] = said

    def settle(self) -> None:
        self._forget_prefixes()
        for row, parents in enumerate(self._unlinked, len(self.keys) - len(self._unlinked)):
            found = [self.find(parent) for parent in parents.split()]
            self.first_parents[row], self.second_parents[row] = (*found, -1, -1)[:2]
            if len(found) > 2:
                octopus = [self.keys[parent] for parent in found[2:] if parent >= 0]
                self.references.setdefault(self.keys[row], {})["more_parents"] = octopus
        self._unlinked = []

    def forge(self) -> str | None:
        """The one whose forms of message are commonest."""
        counts = Counter(shape >> _FORGE_SHIFT for shape in self.shapes)
        return max(
            (name for name in FORGES if counts[_FORGE_NUMBERS[name]]),
            key=lambda name: counts[_FORGE_NUMBERS[name]],
            default=None,
        )

    def saying(self, name: str) -> dict[int, Any]:
        """By row, one of the `references`, for the rows that have it."""
        return {self.rows[key]: said[name] for key, said in self.references.items() if name in said}

    def references_of(self, row: int) -> Json:
        return self.references.get(self.keys[row], {})

    def named_hash(self, key: str) -> str | None:
        """The hash in another repository that a row stands for."""
        said = self.references.get(key, {})
        named: str | None = said.get("upstream") or said.get("published", {}).get("commit")
        return named

    def short_hash_lengths(self) -> list[int]:
        if self._uniform_length >= FULL_HASH_DIGITS:
            return []
        return sorted({len(key) for key in self.keys if len(key) < FULL_HASH_DIGITS and is_hash(key)})

    def octopuses(self) -> set[int]:
        return set(self.saying("more_parents"))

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


def _small_key(text: str) -> int:
    """Never compared alone, so 32 bits are enough."""
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(maxsize=1 << 16)
def _path_bit(path: str) -> int:
    """Folders are left out, since they are often moved between one release line and the next."""
    return 1 << _small_key(path.rpartition("/")[2]) % _FILE_BITS


def _same_hash(key: str, commit: str) -> bool:
    return is_hash(key) and (key.startswith(commit) or commit.startswith(key))
