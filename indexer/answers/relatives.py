"""Gathers the records that tell what became of a change: its copies, their reverts, and what landed it again."""

from collections.abc import Iterable
from typing import NamedTuple

from ..engines.protocol import Snapshot
from ..model.record import Record, record_id
from ..model.tree import Terms, term
from ..types import CopyLink, Evidence
from .search import matching


class Copy(NamedTuple):
    record: Record
    evidence: Evidence | None = None  # None for the origin
    partly: bool = False

    def to_link(self) -> CopyLink:
        return {**self.record.to_link(), "evidence": self.evidence, "partly": self.partly}


class Relatives:
    def __init__(self, snapshot: Snapshot, record: Record) -> None:
        self._snapshot = snapshot
        found = {
            each.entry.key: each
            for each in by_keys(snapshot, record.source, [*record.picks, record.same_as, record.merged_by])
        }
        self.merge = found.get(record.merged_by or "")
        self.commits = matching(snapshot, term("merged_by", record.id))
        self.origins = [_copy(found[key], record, key) for key in record.picks if key in found]
        self.origin = found.get(record.same_as or "", record)
        self.backports = self._backports_of(self.origin, self.commits if self.origin is record else None)
        carriers = [record, self.origin, *(copy.record for copy in self.backports)]
        self.reverts = pointing(snapshot, "undoes", carriers)
        self.reapplies = pointing(snapshot, "redoes", carriers)

    def _backports_of(self, origin: Record, commits: list[Record] | None) -> list[Copy]:
        """A commit is also in each whole copy of its pull request. A pull request is partly in a copy of a commit."""
        commits = matching(self._snapshot, term("merged_by", origin.id)) if commits is None else commits
        wholes = {origin.entry.key, *filter(None, [origin.merged_by])}
        plain = {commit.entry.key for commit in commits if len(commit.entry.parents) < 2}
        ids = tuple(record_id(origin.source, key) for key in (*wholes, *plain))
        copies = []
        for record in matching(self._snapshot, Terms("picks", ids)):
            keys = [
                key
                for key in record.picks
                if key in wholes and (key == origin.entry.key or key not in record.partly_picks)
            ]
            if keys:
                copies.append(_copy(record, record, keys[0]))
            elif keys := [key for key in record.picks if key in plain]:
                copies.append(_copy(record, record, keys[0])._replace(partly=len(keys) < len(plain)))
        listed = {copy.record.entry.key for copy in copies}
        return [copy for copy in copies if copy.record.merged_by not in listed]


def _copy(shown: Record, backport: Record, origin_key: str) -> Copy:
    return Copy(shown, backport.evidence[backport.picks.index(origin_key)], origin_key in backport.partly_picks)


def by_keys(snapshot: Snapshot, source: str, keys: Iterable[str | None]) -> list[Record]:
    ids = tuple(record_id(source, key) for key in keys if key)
    return matching(snapshot, Terms("id", ids)) if ids else []


def pointing(snapshot: Snapshot, field: str, targets: Iterable[Record]) -> list[Record]:
    """The records that name any of these in a field of links, oldest first."""
    return without_commits(matching(snapshot, Terms(field, tuple(record.id for record in targets))))


def without_commits(records: list[Record]) -> list[Record]:
    """A merge stands for its commits."""
    keys = {record.entry.key for record in records}
    return [record for record in records if record.merged_by not in keys]
