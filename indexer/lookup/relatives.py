"""Gathers the records that tell what became of a change: its copies, their reverts, and what landed it again."""

from collections.abc import Iterable
from typing import NamedTuple

from ..model.record import Record, number_for, record_id
from ..model.tree import NOTHING, Not, Terms, all_of, any_of, term
from ..store.cached import once, presences_of
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..types import CopyLink, Evidence
from .naming import hash_filter

_MOST_KEPT = 1000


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
        self.commits = commits_of(snapshot, record)
        self.origins = [_copy(found[key], record, key) for key in record.picks if key in found]
        self.origin = found.get(record.same_as or "", record)
        self.backports = self._backports_of(self.origin, self.commits if self.origin is record else None)
        carriers = [record, self.origin, *(copy.record for copy in self.backports)]
        self.backports += self._copies_by_hand()
        self.reverts = pointing(snapshot, "undoes", carriers) + self._correctors("undone")
        again = pointing(snapshot, "redoes", carriers)
        again += pointing(snapshot, "picks", again) + self._correctors("redone")
        self.reapplies = list({each.id: each for each in again}.values())
        del self._snapshot  # a snapshot keeps these, and must be free to go

    def is_correction(self, record: Record | None) -> bool:
        """Whether only the code shows what this commit did to the change."""
        return record is not None and any(key == record.entry.key for key, _ in self.origin.corrected_by)

    def _correctors(self, how: str) -> list[Record]:
        return by_keys(self._snapshot, self.origin.source, self.origin.corrected(how))

    def _copies_by_hand(self) -> list[Copy]:
        listed = {copy.record.id for copy in self.backports}
        copiers = [each for each in self._correctors("copied") if each.id not in listed]
        return [Copy(each, "contents", partly=not self._is_whole_beside(self.origin, each)) for each in copiers]

    def _is_whole_beside(self, origin: Record, copy: Record) -> bool:
        """The other commits may have been picked one by one beside it."""
        return presences_of(self._snapshot, origin.source).came_whole_with(origin.serial, copy.serial)

    def _backports_of(self, origin: Record, commits: list[Record] | None) -> list[Copy]:
        """A commit is also in each whole copy of its pull request. A pull request is partly in a copy of a commit."""
        commits = commits_of(self._snapshot, origin) if commits is None else commits
        wholes = {origin.entry.key, *filter(None, [origin.merged_by])}
        plain = {commit.entry.key for commit in commits if len(commit.entry.parents) < 2}
        ids = tuple(record_id(origin.source, key) for key in (*wholes, *plain))
        copies = []
        for record in matching(self._snapshot, Terms("picks", ids)):
            if key := _pick_that_covers(record, origin):
                copies.append(_copy(record, record, key))
            elif key := next((key for key in record.picks if key in plain), None):
                copies.append(_copy(record, record, key)._replace(partly=not self._is_whole_beside(origin, record)))
        listed = {copy.record.entry.key for copy in copies}
        return [copy for copy in copies if copy.record.merged_by not in listed]


def relatives_of(snapshot: Snapshot, record: Record) -> Relatives:
    """They take five queries, and an audit needs those of each fix several times. So the snapshot keeps them."""
    kept: dict[str, Relatives] = once(snapshot, record.source, "relatives", dict)
    if found := kept.get(record.id):
        return found
    if len(kept) >= _MOST_KEPT:
        kept.clear()
    return kept.setdefault(record.id, Relatives(snapshot, record))


def _pick_that_covers(backport: Record, origin: Record) -> str | None:
    """Gives the key by which a backport picks the origin itself, or the whole of its pull request."""
    for key in backport.picks:
        if key == origin.entry.key or (key == origin.merged_by and key not in backport.partly_picks):
            return key
    return None


def _copy(shown: Record, backport: Record, origin_key: str) -> Copy:
    return Copy(shown, backport.evidence[backport.picks.index(origin_key)], origin_key in backport.partly_picks)


def commits_of(snapshot: Snapshot, record: Record) -> list[Record]:
    return matching(snapshot, term("merged_by", record.id)) if record.commit_titles else []


def follow_ups(snapshot: Snapshot, records: Iterable[Record]) -> list[Record]:
    """Finds what mends these origins, their pull requests or their commits: each once, as its original commit."""
    origins = {record.id: record for record in records if record.is_followed}
    if not origins:
        return []
    commits = matching(snapshot, Terms("merged_by", tuple(origins)))
    merges = (record_id(record.source, record.merged_by) for record in origins.values() if record.merged_by)
    own = {*origins, *(commit.id for commit in commits)}
    found = matching(snapshot, Terms("follows", (*own, *merges)))
    found = [record for record in found if not record.same_as and record.id not in own]
    merged = {record.merged_by for record in found}
    return [record for record in found if record.entry.key not in merged]


def copies_elsewhere(snapshot: Snapshot, record: Record) -> list[Record]:
    """Finds the same commit in mirrors, clones and saved logs."""
    hashes = (hash_filter(commit) for commit in (record.hash, record.upstream) if commit)
    same_text = term("fingerprint", str(record.message_fingerprint)) if record.message_fingerprint else NOTHING
    copies = any_of(*hashes, all_of(same_text, Not(term("repo", record.source))))
    found = matching(snapshot, all_of(term("change", str(number_for(record.change))), copies))
    return [other for other in found if other.id != record.id]


def by_keys(snapshot: Snapshot, source: str, keys: Iterable[str | None]) -> list[Record]:
    ids = tuple(record_id(source, key) for key in keys if key)
    return matching(snapshot, Terms("id", ids)) if ids else []


def pointing(snapshot: Snapshot, field: str, targets: Iterable[Record]) -> list[Record]:
    """Finds the records that name any of these in a field of links, oldest first."""
    ids = tuple(record.id for record in targets)
    return without_commits(matching(snapshot, Terms(field, ids))) if ids else []


def without_commits(records: list[Record]) -> list[Record]:
    """A merge stands for its commits."""
    keys = {record.entry.key for record in records}
    return [record for record in records if record.merged_by not in keys]
