"""Finds a clone's own index, and keeps it up with the clone's refs."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .. import deadline, limits
from ..errors import IndexUnavailableError, SourceError
from ..git.blame import last_to_change
from ..git.checkout import Checkout
from ..git.ref_state import has_fingerprint
from ..git.revisions import commit_of
from ..store import open_engine
from ..store.packs.pack import DiffState
from ..store.protocol import Snapshot, SourceInfo
from ..types import Background, Progress
from .reader import Reader
from .revisions import with_revisions

_CHECK_SECONDS = 1  # a server asks git this often at most
_VERDICT_PATIENCE_SECONDS = 10
_READER_PATIENCE_SECONDS = 3  # it holds the lock only to publish
_RETRY_SECONDS = 0.2
_CAUSES = {"locked": "Another process is updating the index", "unwritable": "The index cannot be written"}


class OwnClone:
    def __init__(
        self,
        here: Path,
        checkout: Checkout,
        progress: Progress,
        warn: Callable[[str], None],
        background: Background | None,
    ) -> None:
        self._here = here
        self._checkout = checkout
        self._progress = progress
        self._warn = warn
        self.background = background
        top, git_folder, shared = checkout
        # Every worktree indexes the same folder, so that none undoes another's work.
        self._source_folder = top if git_folder == shared else Path(str(shared).removesuffix("/.git"))
        self._location = shared / "commitdex" / "index"
        self._is_trusted = _is_trusted(shared, self._location)
        self.engine = open_engine(str(self._location), named=self._is_trusted)
        self.reader = Reader(self._location, is_trusted=self._is_trusted)
        self._is_reading = False
        self._updating = threading.Lock()
        self._next_check = 0.0
        self.warnings: list[str] = []  # of the last catching up

    def catch_up(self, *, insist: bool = False, with_diffs: bool = False) -> None:
        """Builds the index, or refreshes it if refs have moved.

        If that cannot be done now, what is there will do, unless the caller insists or needs the changed lines.
        """
        if time.monotonic() < self._next_check and not (insist or with_diffs):
            return
        known = self._own_source()
        is_unbuilt = not known or (with_diffs and known.has_unread_diffs)
        is_needed = insist or is_unbuilt
        if not self._updating.acquire(blocking=is_needed):
            return
        try:
            with deadline.paused():
                patience = self._patience(insist=insist, is_unbuilt=is_unbuilt)
                self.warnings = self._refresh(patience, with_diffs=with_diffs)
            self._is_reading = self._keep_reading()
        except IndexUnavailableError as error:
            if error.state not in _CAUSES or is_needed:
                raise
            self.warnings = [f"{_CAUSES[error.state]}, so the newest commits may be missing."]
        finally:
            self._updating.release()
        self._next_check = time.monotonic() + _CHECK_SECONDS
        for warning in self.warnings:
            self._warn(warning)

    def still_reading(self) -> list[str]:
        """The warning of a search that could not see all of the code yet."""
        known = self._own_source() if self._is_reading else None
        if not (known and known.has_unread_diffs):
            return []
        state = DiffState(**(known.diffs or {}))
        if state.fingerprint and not state.to_read:
            return ["Still reading the changed lines of the newest commits."]
        percent = 100 * state.commits // max(state.commits + state.to_read, 1)
        return [f"Still reading the changed lines: {percent}% so far."]

    def resolve(self, reference: str, *, with_lines: bool) -> list[str]:
        """The hash of a revision, or those of FILE:LINES. Any other reference comes back as it is."""

        if reference.isdecimal():
            return [reference]
        of_lines = last_to_change(self._checkout.top, self._here, reference) if with_lines else []
        return of_lines or [self.commit_of(reference) or reference]

    def commit_of(self, revision: str) -> str | None:

        return commit_of(self._checkout.top, revision)

    def view(self, snapshot: Snapshot, revisions: dict[str, str]) -> Snapshot:
        """The index as this worktree sees it, with a name for each of these commits."""
        is_linked = self._checkout.top != self._source_folder
        if not (revisions or is_linked) or not (info := self._own_source(snapshot)):
            return snapshot

        here = info._replace(location=str(self._checkout.top))
        return with_revisions(snapshot, here, self.commit_of("HEAD"), revisions)

    def _keep_reading(self) -> bool:
        """Says whether changed lines are being read in the background."""
        known = self._own_source() if self.background else None
        if not (known and known.has_more_to_learn):
            return False
        return self.reader.start(known.name, detached=self.background == "detached")

    def _patience(self, *, insist: bool, is_unbuilt: bool) -> float:
        """How many seconds to wait for another writer."""
        if is_unbuilt:
            return limits.REFRESH_SECONDS
        if insist:
            return _VERDICT_PATIENCE_SECONDS
        return _READER_PATIENCE_SECONDS if self.reader.may_be_running() else 0

    def _refresh(self, patience: float, *, with_diffs: bool) -> list[str]:
        """Returns warnings. While it waits for another writer, that one may well do the job."""
        gives_up = time.monotonic() + patience
        while not self._is_current(known := self._own_source(), with_diffs=with_diffs):
            try:
                return self._update(known, with_diffs=with_diffs)
            except IndexUnavailableError as error:
                if error.state != "locked" or time.monotonic() >= gives_up:
                    raise
            self._progress(self._source_folder.name, "waiting for another writer", 0, None)
            time.sleep(_RETRY_SECONDS)
        return []

    def _is_current(self, known: SourceInfo | None, *, with_diffs: bool) -> bool:
        if not known or known.needs_refresh or (with_diffs and known.has_unread_diffs):
            return False
        return known.location == str(self._source_folder) and has_fingerprint(self._source_folder, known.fingerprint)

    def _update(self, known: SourceInfo | None, *, with_diffs: bool) -> list[str]:
        # Indexing is slow to load, and most commands find the index current.
        from ..indexing.diffs import DiffChoices
        from ..indexing.naming import usable
        from ..indexing.packs import Pace
        from ..indexing.update import UpdateRequest, update

        if with_diffs and known and not known.no_diffs:
            self.reader.dismiss()
        diffs = DiffChoices(pace=Pace.FOREGROUND if with_diffs else Pace.IN_PASSING)
        name = known.name if known else usable(self._source_folder.name.removesuffix(".git"))
        impatient = open_engine(str(self._location), named=self._is_trusted, patient=with_diffs)
        [outcome] = update(impatient, [UpdateRequest(str(self._source_folder), name, diffs=diffs)], self._progress)
        if isinstance(outcome, SourceError):
            raise outcome
        return outcome["warnings"]

    def _own_source(self, snapshot: Snapshot | None = None) -> SourceInfo | None:
        """The clone may have been moved, and other sources may have been added beside it."""
        try:
            sources = (snapshot or self.engine.snapshot()).sources.values()
        except IndexUnavailableError as error:
            if error.state != "missing":
                raise
            return None
        repositories = [info for info in sources if info.kind == "repository"]
        return min(repositories, key=lambda info: info.location != str(self._source_folder), default=None)


def _is_trusted(shared: Path, location: Path) -> bool:
    """Whether the index needs no signature, as one from a CI cache or of a user with no home has none.

    Git checks out nothing below a `.git`. But a bare repository within a work tree may have come with a checkout.
    """
    came_with_a_checkout = ".git" not in shared.parts and any(os.path.exists(up / ".git") for up in shared.parents)
    if came_with_a_checkout and os.path.realpath(location) != str(location):
        message = f"{location} leads through a symbolic link that may have come with a checkout. Delete the link."
        raise IndexUnavailableError("untrusted", message)
    # Fetching into the clone of a URL obeys that clone's configuration.
    return not came_with_a_checkout and not os.path.lexists(location / "clones")
