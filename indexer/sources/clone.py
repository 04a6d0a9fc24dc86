"""A git URL as a source: a clone beside the index, fetched on every refresh."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..conventions.forges import CREDENTIALS
from ..errors import SourceError
from ..git import process as git
from ..git.credentials import Credentials, offering, split_url
from ..model.refs import Refs
from ..store.repositories import clone_folder
from ..types import Warn
from . import lost_objects
from .protocol import Reading, State
from .repository import Repository

_FETCH = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-write-fetch-head")

_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)


def discard_clone(workspace: Path, location: str) -> None:
    folder = clone_folder(workspace, location)
    Credentials(folder).forget()
    _clear_leftovers(folder)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_suffix(".draft")))  # half a clone must not pass for a whole one


def _clear_leftovers(folder: Path) -> None:
    """A process that was killed may have left a clone that it was making or replacing."""
    for suffix in (".draft", ".old"):
        shutil.rmtree(folder.with_suffix(suffix), ignore_errors=True)


class Clone:
    kind = "clone"

    def __init__(self, url: str) -> None:
        public, self._given = split_url(url)
        self.location = public.rstrip("/")
        self.family = self.default_name = self.location.replace(":", "/").rpartition("/")[2].removesuffix(".git")

    def inspect(self, workspace: Path) -> State:
        self.folder = clone_folder(workspace, self.location)
        _clear_leftovers(self.folder)
        kept = Credentials(self.folder)
        try:
            if self.folder.exists():
                self._move_credentials(kept)
            self._online = git.ONLINE | offering(self._given or kept.read(), self.location)
            if self.folder.exists() and not self._lacks_contents():
                self._fetch()
            else:
                self._clone()
            if self._given:
                with suppress(OSError):  # with no home, each refresh needs the whole URL again
                    kept.keep(self._given)
        except SourceError as error:
            raise SourceError(f"Cannot fetch {self.location}. Check the URL and your access. {error}") from error
        self._repository = Repository(self.folder)
        return self._repository.inspect(workspace)

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        return self._repository.read(earlier, warn)

    def _lacks_contents(self) -> bool:
        """Clones were made so up to format 3."""
        return bool(git.run(self.folder, "config", "remote.origin.promisor", fine=(0, 1)))

    def _move_credentials(self, kept: Credentials) -> None:
        """A clone that was made for format 1 has them in its configuration."""
        url = git.run(self.folder, "config", "remote.origin.url").decode(errors="replace").strip()
        if url.rstrip("/") != self.location and (found := CREDENTIALS.search(url)):
            with suppress(OSError):
                kept.keep(found[1])
                git.run(self.folder, "config", "--", "remote.origin.url", self.location)

    def _clone(
        self,
    ) -> None:
        # An interrupted clone must not pass for a finished one.
        draft = self.folder.with_suffix(".draft")
        discard = self.folder.with_suffix(".old")
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        # Before git 2.39, --bare refuses --origin.
        command = ("-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare")
        git.run(draft.parent, *command, "--template=", "--", self.location, str(draft), env=self._online)
        lost_objects.mark_clean(draft)
        with suppress(FileNotFoundError):
            self.folder.rename(discard)
        draft.rename(self.folder)
        shutil.rmtree(discard, ignore_errors=True)

    def _fetch(self) -> None:
        # We hold the writer's lock, so any lock of git's was left by a process that was killed.
        for stale in list(self.folder.rglob("*.lock")):
            stale.unlink()
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        with lost_objects.watching(self.folder):
            git.run(self.folder, *_FETCH, "--prune", "origin", *refspecs, env=self._online)
        said = git.run(self.folder, "ls-remote", "--symref", "origin", "HEAD", env=self._online).decode(
            errors="replace"
        )
        if default := _DEFAULT_BRANCH.search(said):
            git.run(self.folder, "symbolic-ref", "HEAD", default[1])
