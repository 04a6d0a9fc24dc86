"""The two shapes of a commit: the entry that a source gives, and the record that the index keeps."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from .. import types
from ..conventions import forges
from ..conventions.kinds import kind_of_verb, usual_names
from ..conventions.paths import is_product
from .written import LOOSE_ENTRY, Written

Json = dict[str, Any]

# The top bit of a record's precedence. The lower ones are its provenance, and whether a merge stands for it.
BACKPORT_PRECEDENCE = 16
_TELLING_PATHS = 200


class Entry(NamedTuple):
    """A message as it was read, with the facts that only its source knows.

    A rebuild starts from these alone, so a field here is never renamed or removed, and a new one has a default.
    """

    key: str  # the hash where there is one; else a key that starts with a letter past "f"
    message: str
    parents: Sequence[str] = ()
    author: str | None = None
    email: str | None = None
    date: str | None = None
    authored: str | None = None
    paths: Sequence[str] = ()
    position: int = 0  # in a file, counted from its end, so that newer commits on top move nothing
    occurrence: int = 0  # how many older messages of the same file read the same
    published: Json | None = None  # the other fields of a published release note
    fragments: Sequence[Sequence[Any]] = ()  # news fragments: path, text, and the path that it had before, if any
    edits_a_changelog: bool = False
    changelog_lines: Sequence[Sequence[str]] = ()  # those that it adds: path and text

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Entry":
        return cls(**{name: stored[name] for name in cls._fields if name in stored})


def is_hash(key: str) -> bool:
    return key[0] <= "f"


def number_for(text: str) -> int:
    """A stable 53-bit stand-in for a text: small enough for a column, and exact in any JSON reader."""
    return int.from_bytes(hashlib.blake2s(text.encode(errors="replace"), digest_size=7).digest()) >> 3


def is_loose_entry(key: str) -> bool:
    """Whether it is that of a changelog's entry which belongs to no change, and so is a record of its own."""
    return key.startswith(LOOSE_ENTRY)


def record_id(source: str, key: str) -> str:
    return f"{source}:{key}"


class Record(NamedTuple):
    """An entry with all that was read out of its message and its history."""

    entry: Entry
    source: str
    upstream: str | None
    title: str
    body: str
    branch: str | None
    handle: str | None
    person: str | None
    release_note: str | None
    note_from: str | None  # "message", the path of a fragment or a changelog, or the source that published the note
    declines_note: bool  # it says that it needs none
    action_required: bool
    sigs: Sequence[str]
    published_sigs: Sequence[str]  # those of `sigs` that only published notes declare
    inferred_sigs: Sequence[str]
    kinds: Sequence[str]
    areas: Sequence[str]
    fixes: Sequence[str]
    launchpad_bugs: Sequence[str]  # those of `fixes` that are not on the forge
    proper_author: Sequence[str]  # the name and address that the mailmap gives, if any. Either may be empty
    co_authors: Sequence[str]  # as the mailmap names them
    co_author_aliases: Sequence[str]  # as the message does, where that differs
    pr: int | None
    cherry_pick_of: Sequence[int]
    first_release: str | None
    first_stable: str | None
    first_releases: Sequence[str]  # those two, for each package that it changes
    shipped_in: Sequence[str]
    other_names: Mapping[str, Sequence[str]]  # of the releases above
    packages: Sequence[str]
    flags: Sequence[str]  # the values of `is:`
    forge: str | None  # where its own hash has a page
    forge_kind: str
    project: str | None  # whose PR and issue numbers it uses: for a mirror's commit, the upstream project
    message_fingerprint: int  # equal for copies of a merge that have no hash to compare
    change: str  # the id of the record that it folds under
    precedence: int  # within a change, the lowest leads
    depth: int  # in the commit graph: orders commits of the same second
    merged_by: str | None  # this and the links below hold keys within the source
    picks: Sequence[str]  # what it holds a copy of
    evidence: Sequence[types.Evidence]  # for each of those
    partly_picks: Sequence[str]
    does_more: bool  # than what it picks
    same_as: str | None  # the origin whose answers it shares
    undoes: Sequence[str]
    redoes: Sequence[str]
    corrected_by: Sequence[Sequence[str]]  # what only the code shows: a key, and "copied", "undone" or "redone"
    follows: Sequence[str]
    is_followed: bool
    advisories: Sequence[str]
    earliest_tags: Sequence[str]  # the earliest tagged commits that contain it
    commit_titles: Sequence[str]
    commit_count: int  # of a pull request, with the commits of the pull requests within it
    entries: Sequence[Sequence[Any]]  # each a `Written`, of a changelog or of an advisory database

    @property
    def author(self) -> str | None:
        name, _ = self.proper_author or ("", "")
        return name or self.entry.author

    @property
    def email(self) -> str | None:
        _, email = self.proper_author or ("", "")
        return email or self.entry.email

    @property
    def written(self) -> list[Written]:
        """What its project's changelogs say."""
        return [entry for each in self.entries if not (entry := Written(*each)).is_report]

    @property
    def reports(self) -> list[Written]:
        return [entry for each in self.entries if (entry := Written(*each)).is_report]

    @property
    def advisory_summary(self) -> str | None:
        if not self.entries:
            return None
        return "\n\n".join(report.text for report in self.reports) or None

    @property
    def usual_kinds(self) -> tuple[str, ...]:
        """Under the names that all projects share. With no label, the verb of the title gives one."""
        by_verb = None if self.kinds or self.entry.published else kind_of_verb(self.title)
        is_told = by_verb and (not self.entry.paths or any(map(is_product, self.entry.paths[:_TELLING_PATHS])))
        return (by_verb,) if by_verb and is_told else usual_names(self.kinds)

    @property
    def id(self) -> str:
        return record_id(self.source, self.entry.key)

    @property
    def hash(self) -> str | None:
        return self.entry.key if is_hash(self.entry.key) else None

    @property
    def date(self) -> str | None:
        """When it was committed, in UTC, so that the day that is shown is the day that filters and facets go by."""
        if not self.entry.date:
            return None
        try:
            return datetime.fromisoformat(self.entry.date).astimezone(UTC).isoformat()
        except OverflowError:  # in UTC it falls outside the years 1 to 9999
            return self.entry.date

    @property
    def seconds(self) -> int:
        """When it was committed; 0 if that is unknown."""
        return int(datetime.fromisoformat(self.entry.date).timestamp()) if self.entry.date else 0

    @property
    def authored(self) -> int:
        """When it was written, in seconds."""
        return int(at) if (at := self.entry.authored or "").isdecimal() else self.seconds

    def corrected(self, *hows: str) -> list[str]:
        """The keys of the commits that corrected it in one of these ways."""
        return [key for key, how in self.corrected_by if how in hows]

    @property
    def serial(self) -> int:
        return number_for(self.id)

    @property
    def commit_url(self) -> str | None:
        return forges.commit_url(self.forge, self.hash, self.forge_kind) if self.forge and self.hash else None

    def to_link(self) -> types.Link:
        project, own_hash, kind = self.project, self.hash, self.forge_kind
        issues = {issue: forges.issue_url(project, issue, kind) for issue in self.fixes} if project else {}
        return {
            "id": self.id,
            "source": self.source,
            "hash": own_hash,
            "upstream": self.upstream,
            "pr": self.pr,
            "pr_sign": forges.FORGES[kind].pull_sign,
            "title": self.title,
            "date": self.date,
            "first_release": self.first_release,
            "first_stable": self.first_stable,
            "shipped_in": list(self.shipped_in),
            "also_named": {name: list(others) for name, others in self.other_names.items()},
            "flags": list(self.flags),
            "urls": {
                "commit": self.commit_url,
                "upstream": self.upstream and forges.commit_url(project or forges.MIRRORED_PROJECT, self.upstream),
                "pr": forges.pull_url(project, self.pr, kind) if project and self.pr else None,
                "project": project,
                "fixes": issues | {bug: forges.LAUNCHPAD_BUG.format(bug[1:]) for bug in self.launchpad_bugs},
            },
        }

    def to_json(self) -> types.Record:
        return {
            **self.to_link(),
            "body": self.body,
            "message": self.entry.message,
            "local_date": self.entry.date,
            "release_note": self.release_note,
            "note_from": self.note_from,
            "action_required": self.action_required,
            "sigs": list(self.sigs),
            "published_sigs": list(self.published_sigs),
            "inferred_sigs": list(self.inferred_sigs),
            "kinds": list(self.kinds),
            "areas": list(self.areas),
            "cherry_pick_of": list(self.cherry_pick_of),
            "fixes": list(self.fixes),
            "advisories": list(self.advisories),
            "advisory_summary": self.advisory_summary,
            "author": self.author,
            "person": self.person,
            "handle": self.handle,
        }

    def to_stored(self) -> Json:
        """Plain values only, so that no class of ours is named in an index."""
        return dict(zip(_STORED_NAMES, self.entry + self[1:], strict=True))

    def to_values(self) -> tuple[Any, ...]:
        """As `to_stored`, without the names."""
        return (tuple(self.entry), *self[1:])

    @classmethod
    def from_values(cls, values: Sequence[Any]) -> "Record":
        return cls._make((Entry(*values[0]), *values[1:]))

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Record":
        return cls(Entry.from_stored(stored), *map(stored.__getitem__, cls._fields[1:]))


_STORED_NAMES = Entry._fields + Record._fields[1:]
