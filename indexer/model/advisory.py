"""Advisories: as a database gives them, and as they bear on one repository."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from .written import Written

# What the databases say of a release. "before" is from before the flaw was made, and "unknown" is past what they know.
Status = Literal["affected", "unknown", "fixed", "before"]
Events = Sequence[Sequence[str]]  # pairs such as "introduced" and "1.0.0"


class Affected(NamedTuple):
    ecosystem: str
    package: str
    ranges: Sequence[Events]
    versions: Sequence[str]
    is_semver: bool = False  # its ranges are ordered so, whatever the ecosystem
    repositories: Sequence[str] = ()  # the addresses of its git ranges
    known_up_to: str = ""  # such as "< 2.4.0". Past it, a range with no end says nothing

    @property
    def fixed(self) -> list[str]:
        return [value for events in self.ranges for name, value in events if name == "fixed"]


class Advisory(NamedTuple):
    """A rebuild starts from these, so a field is never renamed or removed, and a new one has a default."""

    ids: Sequence[str]  # its own, and then its aliases
    summary: str
    is_withdrawn: bool
    affected: Sequence[Affected]
    git_ranges: Sequence[tuple[str, Events]]  # each with its repository's address
    links: Sequence[Sequence[str]]  # pairs of type and address
    file: str
    modified: float | None = None  # in seconds


class Database(NamedTuple):
    advisories: Sequence[Advisory] = ()
    unread: Sequence[str] = ()  # its bad files

    def to_bytes(self) -> bytes:
        return json.dumps(self, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Database":
        stored, unread = json.loads(data or "[[], []]")
        advisories = (Advisory(*each) for each in stored)
        return cls([each._replace(affected=[Affected(*one) for one in each.affected]) for each in advisories], unread)


class Flaw(NamedTuple):
    """All that the databases say of one flaw of a repository."""

    ids: Sequence[str]
    summary: str
    url: str | None
    is_withdrawn: bool
    releases: Mapping[Status, Sequence[str]]
    fixed_in: Sequence[str]  # the releases that they name as the first with the fix


@dataclass(frozen=True)
class Flaws:
    every: Sequence[Flaw] = ()
    unread: Sequence[str] = ()  # the bad files of all databases

    def to_bytes(self) -> bytes:
        return json.dumps([self.every, self.unread], separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Flaws":
        stored, unread = json.loads(data or "[[], []]")
        return cls([Flaw(*each) for each in stored], unread)

    def named(self, name: str) -> Flaw | None:
        return self._by_id.get(name)

    @cached_property
    def _by_id(self) -> dict[str, Flaw]:
        return {name: flaw for flaw in self.every for name in flaw.ids}


class Found(NamedTuple):
    """What the databases say of one repository."""

    flaws: Flaws
    reports: list[tuple[Written, list[int]]]  # one for each flaw that stands, with the rows of its fixes
