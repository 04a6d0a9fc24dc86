"""A git URL as a source: a clone without blobs, kept beside the index and fetched on every refresh."""

import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..conventions.forges import without_credentials
from ..errors import SourceError
from . import git
from .protocol import State
from .repository import Repository

_FETCH = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-write-fetch-head", "--filter=blob:none")

_PASSWORD = re.compile(r"(?<=://)([^/:@]*):[^/]*@")


def _clone_folder(workspace: Path, location: str) -> Path:
    return workspace / "clones" / f"{hashlib.sha256(location.encode()).hexdigest()[:16]}.git"


def discard_clone(workspace: Path, location: str) -> None:
    folder = _clone_folder(workspace, location)
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(draft))  # half a clone must not pass for a whole one


class Clone(Repository):
    kind = "clone"

    def __init__(self, url: str) -> None:
        self._url = url
        # Credentials stay in the clone's own configuration, as with any clone. An ssh user name is no secret.
        public = without_credentials(url) if url.lower().startswith("http") else _PASSWORD.sub(r"\1@", url)
        self.location = public.rstrip("/")
        self.default_name = self.location.replace(":", "/").rpartition("/")[2].removesuffix(".git")

    def inspect(self, workspace: Path) -> State:
        self.folder = _clone_folder(workspace, self.location)
        try:
            if self.folder.exists():
                self._fetch()
            else:
                self._clone()
        except SourceError as error:
            raise SourceError(f"Cannot fetch {self.location}. Check the URL and your access. {error}") from error
        return super().inspect(workspace)

    def obtain(self, blobs: list[str]) -> bool:
        arguments = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--no-tags", "--stdin", "origin")
        try:
            git.run(self.folder, *arguments, stdin="\n".join(blobs) + "\n", online=True)
        except SourceError:  # some servers give out no single blobs; the history is of use without them
            return False
        return True

    def _clone(self) -> None:
        # An interrupted clone must not pass for a finished one.
        draft = self.folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        options = ("--quiet", "--bare", "--filter=blob:none", "--origin=origin", "--template=")
        git.run(draft.parent, "clone", *options, "--", self._url, str(draft), online=True)
        draft.rename(self.folder)

    def _fetch(self) -> None:
        # We hold the writer's lock, so any lock of git's was left by a process that was killed.
        for stale in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
            stale.unlink()
        if self._url.rstrip("/") != self.location:
            git.run(self.folder, "config", "--", "remote.origin.url", self._url)
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        git.run(self.folder, *_FETCH, "--prune", "origin", *refspecs, online=True)
