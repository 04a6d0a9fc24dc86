"""What a project wrote about one change, in a changelog or in a news fragment."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, starmap
from typing import Any, NamedTuple

from ..conventions.kinds import requires_action

LOOSE_ENTRY = "note-"
_TELLING_LETTERS = 80
_LONGEST_SUMMARY = 600


class Written(NamedTuple):
    text: str  # Markdown, without its links and credits
    kind: str | None = None
    sigs: Sequence[str] = ()
    areas: Sequence[str] = ()
    names: Sequence[str] = ()  # what it is about: "#12", "!12", "owner/repo#12", a hash
    advisories: Sequence[str] = ()  # those that it says are fixed
    path: str = ""
    version: str = ""  # as its heading spells it; empty while it is unreleased
    release: str | None = None  # the tag of that version
    is_report: bool = False  # a database's summary of a flaw, which is no release note
    mentions: Sequence[str] = ()  # what it names within its sentences, in the form of `names`
    section: str = ""  # its heading, where that is no kind

    @property
    def requires_action(self) -> bool:
        return requires_action(self.kind)

    @property
    def opening(self) -> str:
        """Stays the same when the entry is wrapped anew, or moves from a fragment into the changelog."""
        return _letters(self.text)

    @property
    def openings(self) -> list[str]:
        """Its own, and those of its sub-items, which other changes may have added."""
        return [self.opening, *map(_letters, self.text.split("\n- ")[1:])]

    @property
    def summary(self) -> str:
        """Its first paragraph, without the addresses of its links."""
        return _summary(self.text)

    @property
    def key(self) -> str:
        """An entry that belongs to no change has a record of its own, under this key."""
        identity = self.advisories[0] if self.is_report else f"{self.version} {self.text}"
        return LOOSE_ENTRY + hashlib.blake2s(identity.encode(), digest_size=8).hexdigest()


def _summary(text: str) -> str:
    line = text[:_LONGEST_SUMMARY].partition("\n")[0]
    return re.sub(r"\]\([^)]*\)?", "]", line) if "](" in line else line


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _summary(text)[: 2 * _TELLING_LETTERS].lower())[:_TELLING_LETTERS]


class Remembered(NamedTuple):
    """What spares a refresh the reading of files that did not change. Copies and parts go by their places here."""

    choice: str = ""  # a digest of the user's choice of files
    copies: Sequence[Sequence[str]] = ()  # each with its path and its blob
    ends: Mapping[str, Sequence[int]] = {}  # the copies of each commit
    parts: Sequence[Sequence[Any]] = ()
    outlines: Mapping[str, Sequence[int]] = {}  # the parts of each copy
    tagged: Sequence[int] = ()  # keys of the versions that were met, and had a tag
    untagged: Sequence[int] = ()
    repeats: Mapping[str, bool] = {}  # by the digests of two parts, whether one is a copy of the other


class Changelogs(NamedTuple):
    """Those of a repository, as they stand at the end of each line. A rebuild carries them over."""

    state: str = ""  # a digest of what was read
    entries: Iterable[Written] = ()
    parts: Sequence[Sequence[Any]] = ()  # in the order of the entries: each release's digest, and how many it gave
    problems: Mapping[str, str] = {}  # by path, why a file gave no release
    remembered: Remembered = Remembered()

    def by_part(self) -> dict[str, list[Written]]:
        entries = iter(self.entries)
        return {digest: list(islice(entries, count)) for digest, count in self.parts}

    def to_bytes(self) -> bytes:
        """The entries have a line of their own, since most refreshes need only the rest."""
        lines = (self._replace(entries=()), list(self.entries))
        return "\n".join(json.dumps(line, separators=(",", ":")) for line in lines).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Changelogs":
        """Format 3 has one line, with the entries in their place."""
        first, _, second = data.partition(b"\n")
        state, entries, *others = json.loads(first or '["", []]')
        loaded = cls(state, _StoredEntries(second) if second else list(starmap(Written, entries)), *others)
        return loaded._replace(remembered=Remembered(*loaded.remembered))


class _StoredEntries:
    def __init__(self, data: bytes) -> None:
        self._data = data

    def __iter__(self) -> Iterator[Written]:
        return starmap(Written, self._decoded)

    @cached_property
    def _decoded(self) -> list[list[Any]]:
        decoded: list[list[Any]] = json.loads(self._data)
        return decoded
