"""What a repository says besides its commits. It is kept with the index, since a rebuild has no source to ask."""

import json
from dataclasses import dataclass, field

from .record import Json


@dataclass
class Refs:
    heads: list[str] = field(default_factory=list)  # the main line first
    tags: dict[str, str] = field(default_factory=dict)
    owners: dict[str, Json] = field(default_factory=dict)
    owners_version: str = ""
    shallow: list[str] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Refs":
        return cls(**json.loads(data or "{}"))
