"""What a repository says besides its commits. It is kept with the index, since a rebuild has no source to ask."""

import json
from dataclasses import dataclass, field

from .record import Json


@dataclass
class Refs:
    heads: list[str] = field(default_factory=list)  # every commit that a ref names, the default branch's first
    tags: dict[str, str] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)  # by git's short name, with HEAD. Format 1 kept none
    tag_advisories: dict[str, list[str]] = field(default_factory=dict)  # by tag, those that its message names
    default_branch: str | None = None
    default_is_guess: bool = False
    patches: dict[str, int] = field(default_factory=dict)  # by commit: equal for the same patch. Only where it matters
    chosen_main: str | None = None  # these two are the user's
    chosen_releases: str | None = None
    owners: dict[str, Json] = field(default_factory=dict)
    owners_version: str = ""
    shallow: list[str] = field(default_factory=list)
    is_partial: bool = False

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Refs":
        return cls(**json.loads(data or "{}"))
