"""What a project wrote about one change, in a changelog or in a news fragment."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..conventions.kinds import requires_action

LOOSE_ENTRY = "note-"
_TELLING_LETTERS = 80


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

    @property
    def requires_action(self) -> bool:
        return requires_action(self.kind)

    @property
    def opening(self) -> str:
        """Stays the same when the entry is wrapped anew, or moves from a fragment into the changelog."""
        return re.sub(r"[\W_]+", "", self.text[: 3 * _TELLING_LETTERS].lower())[:_TELLING_LETTERS]

    @property
    def key(self) -> str:
        """An entry that belongs to no change has a record of its own, under this key."""
        identity = self.advisories[0] if self.is_report else f"{self.version} {self.text}"
        return LOOSE_ENTRY + hashlib.blake2s(identity.encode(), digest_size=8).hexdigest()


class Changelogs(NamedTuple):
    """Those of a repository, as they stand at the end of each line. A rebuild carries them over."""

    state: str = ""  # a digest of what was read
    entries: Sequence[Written] = ()

    def to_bytes(self) -> bytes:
        return json.dumps(self, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Changelogs":
        state, entries = json.loads(data or '["", []]')
        return cls(state, [Written(*each) for each in entries])
