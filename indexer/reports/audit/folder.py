"""Audits a folder. Code that was rewritten since a fix tells nothing itself, but the release that it came from does."""

import hashlib
from collections.abc import Iterator
from itertools import pairwise

from ...conventions.paths import product_files
from ...errors import SourceError
from ...git.objects import changed_files, files_in
from ...git.revisions import current_commits
from ...store.cached import presences_of
from ...store.protocol import Snapshot
from ...store.repositories import folder_of
from ...types import Verdict
from ...verdict.in_folder import FolderVersion, explained
from ...verdict.version import Version
from .known import Known

_SAME_SHARE = 0.5  # of the folder's files that have the name of one of the project's


class FolderAudit:
    def __init__(self, snapshot: Snapshot, source: str, folder: str) -> None:
        self._snapshot, self._source = snapshot, source
        self._version = FolderVersion(snapshot, source, folder)
        self.has_seen_a_copy = False
        try:
            self.base = self._base_release()
        except SourceError:
            self.base = None
        self._release = Version(snapshot, source, self.base) if self.base else None

    def verdict(self, known: Known) -> Verdict:
        if self._release:
            answer = self._version.verdict_beside(self._release, known.subject, known.ids[0])
        else:
            answer = explained(self._version.verdict(known.subject, known.ids[0]))
        self.has_seen_a_copy |= bool(answer["copies"])
        return answer

    def _base_release(self) -> str | None:
        """The earliest with most of the folder's files just as they are."""
        trees = list(self._trees())
        names = {path.rpartition("/")[2] for _, edits in trees for path in product_files(edits)}
        found = [set(_blob_ids(data or b"")) for _, data in self._version.folder.files_named(sorted(names))]
        own = set[str]().union(*found)
        files: dict[str, str] = {}
        best, most = None, _SAME_SHARE * len(found)
        for release, edits in trees:
            files = {path: blob for path, blob in (files | edits).items() if blob}
            if (same := sum(blob in own for blob in files.values())) > most:
                best, most = release, same
        return best

    def _trees(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each release with the product's files that differ from the release before."""
        presences, folder = presences_of(self._snapshot, self._source), folder_of(self._snapshot, self._source)
        names = [each.name for series in presences.series[:1] for each in series.releases]
        commits = current_commits(folder, [f"refs/tags/{name}" for name in names])
        releases = {commit: name for commit, name in zip(commits, names, strict=True) if commit}
        steps = dict(changed_files(folder, {commit: last for last, commit in pairwise(releases)}))
        for number, (commit, release) in enumerate(releases.items()):
            edits = {file.path: file.new for file in steps.get(commit, ())} if number else files_in(folder, commit)
            yield release, {path: edits[path] for path in product_files(edits)}


def _blob_ids(data: bytes) -> Iterator[str]:
    for form in {data, data.replace(b"\r\n", b"\n")}:
        blob = b"blob %d\0%b" % (len(form), form)
        yield from (hashlib.sha1(blob, usedforsecurity=False).hexdigest(), hashlib.sha256(blob).hexdigest())
