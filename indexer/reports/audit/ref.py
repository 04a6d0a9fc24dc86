"""Audits a tag or a branch. Its files are read once for all advisories."""

from collections.abc import Hashable, Sequence

from ... import deadline
from ...store.cached import names_of
from ...store.protocol import Snapshot
from ...types import Verdict
from ...verdict.in_ref import verdict
from ...verdict.version import LackSeekingVersion, UnreadVersion, Version
from .known import Known


class RefAudit:
    def __init__(self, snapshot: Snapshot, source: str, ref: str, typed: str, known: Sequence[Known]) -> None:
        self._version, self._typed = Version(snapshot, source, ref), typed
        self._for_bumps = LackSeekingVersion(snapshot, source, ref, self._version.files)  # only lacking ones are listed
        self._by_fix: dict[Hashable, Verdict | None] = {}  # one bump often stands for many ids
        self._settle_bumps(UnreadVersion(snapshot, source, ref), [each for each in known if each.is_a_dependencys])
        unsettled = [each.subject for each in known if _fix_of(each) not in self._by_fix]
        fixes = [part for subject in unsettled if subject.has_commits for part in subject.parts]
        self._version.files.read_ahead(fixes, names_of(snapshot, source).commit_of(ref))

    def verdict(self, known: Known) -> Verdict | None:
        """Gives None for a bump that the version has."""
        name, fix = known.ids[0], _fix_of(known)
        if fix not in self._by_fix:
            version = self._for_bumps if known.is_a_dependencys else self._version
            self._by_fix[fix] = verdict(version, known.subject, name, self._typed)
        answer = self._by_fix[fix]
        return answer and answer | {"ref": name}

    def _settle_bumps(self, unread: Version, bumps: Sequence[Known]) -> None:
        """A bump never sets the exit status, so the files are read only for one that the index leaves open."""
        for fix, bump in {_fix_of(each): each for each in bumps}.items():
            deadline.check()
            subject = bump.subject
            if subject.has_commits and all(unread.recorded(part.serial) == "present" for part in subject.parts):
                self._by_fix[fix] = None
                continue
            answer = verdict(unread, subject, bump.ids[0], self._typed)
            if answer["state"] != "unknown":
                self._by_fix[fix] = answer


def _fix_of(known: Known) -> Hashable:
    subject = known.subject
    if not known.is_a_dependencys:
        return known.ids[0]
    return tuple(part.id for part in subject.parts), tuple(subject.said_fixed.items()), subject.has_commits
