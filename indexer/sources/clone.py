"""A git URL as a source: a clone beside the index, fetched on every refresh. It has blobs only if diffs are wanted."""

import hashlib
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..conventions.forges import CREDENTIALS
from ..errors import SourceError
from ..model.refs import Refs
from . import git
from .credentials import Credentials, offering, split_url
from .protocol import Reading, State, Warn
from .repository import Repository

_FETCH = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-write-fetch-head")
_NO_BLOBS = "--filter=blob:none"

_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)


def clone_folder(workspace: Path, location: str) -> Path:
    return workspace / "clones" / f"{hashlib.sha256(location.encode()).hexdigest()[:16]}.git"


def discard_clone(workspace: Path, location: str) -> None:
    folder = clone_folder(workspace, location)
    Credentials(folder).forget()
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(draft))  # half a clone must not pass for a whole one


def prune_clone(workspace: Path, location: str) -> None:
    """Erases what a force push has left behind."""
    with suppress(SourceError):  # it may not have been cloned on this machine
        git.run(clone_folder(workspace, location), "gc", "--quiet", "--prune=now")


class Clone:
    kind = "clone"

    def __init__(self, url: str) -> None:
        public, self._given = split_url(url)
        self.location = public.rstrip("/")
        self.family = self.default_name = self.location.replace(":", "/").rpartition("/")[2].removesuffix(".git")

    def inspect(self, workspace: Path, *, with_contents: bool = False) -> State:
        self.folder = clone_folder(workspace, self.location)
        kept = Credentials(self.folder)
        try:
            if self.folder.exists():
                self._move_credentials(kept)
            self._online = git.ONLINE | offering(self._given or kept.read(), self.location)
            is_partial = self.folder.exists() and git.run(self.folder, "config", "remote.origin.promisor", fine=(0, 1))
            if self.folder.exists() and not (with_contents and is_partial):
                self._fetch()  # with the filter that the clone was made with
            else:
                self._clone([] if with_contents else [_NO_BLOBS])
            if self._given:
                with suppress(OSError):  # with no home, each refresh needs the whole URL again
                    kept.keep(self._given)
        except SourceError as error:
            raise SourceError(f"Cannot fetch {self.location}. Check the URL and your access. {error}") from error
        self._repository = Repository(self.folder)
        return self._repository.inspect(workspace)

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        self._fetch_blobs(self._repository.missing_owners())
        return self._repository.read(earlier, warn, self._fetch_blobs)

    def _fetch_blobs(self, blobs: Collection[str]) -> None:
        arguments = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, _NO_BLOBS, "--no-tags", "--stdin", "origin")
        with suppress(SourceError):  # some servers give out no single blobs; the history is of use without them
            if blobs:
                git.run(self.folder, *arguments, stdin="\n".join(blobs) + "\n", env=self._online)

    def _move_credentials(self, kept: Credentials) -> None:
        """A clone that was made for format 1 has them in its configuration."""
        url = git.run(self.folder, "config", "remote.origin.url").decode(errors="replace").strip()
        if url.rstrip("/") != self.location and (found := CREDENTIALS.search(url)):
            with suppress(OSError):
                kept.keep(found[1])
                git.run(self.folder, "config", "--", "remote.origin.url", self.location)

    def _clone(self, options: list[str]) -> None:
        # An interrupted clone must not pass for a finished one.
        draft = self.folder.with_suffix(".draft")
        discard = self.folder.with_suffix(".old")
        for leftover in (draft, discard):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        # Before git 2.39, --bare refuses --origin.
        command = ("-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", *options)
        git.run(draft.parent, *command, "--template=", "--", self.location, str(draft), env=self._online)
        with suppress(FileNotFoundError):
            self.folder.rename(discard)
        draft.rename(self.folder)
        shutil.rmtree(discard, ignore_errors=True)

    def _fetch(self) -> None:
        # We hold the writer's lock, so any lock of git's was left by a process that was killed.
        for stale in list(self.folder.rglob("*.lock")):
            stale.unlink()
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        git.run(self.folder, *_FETCH, "--prune", "origin", *refspecs, env=self._online)
        said = git.run(self.folder, "ls-remote", "--symref", "origin", "HEAD", env=self._online).decode(
            errors="replace"
        )
        if default := _DEFAULT_BRANCH.search(said):
            git.run(self.folder, "symbolic-ref", "HEAD", default[1])
