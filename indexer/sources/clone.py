"""A git URL as a source: a clone without blobs, kept beside the index and fetched on every refresh."""

import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..conventions.forges import without_credentials
from ..errors import SourceError
from ..model.refs import Refs
from . import git
from .protocol import Reading, State, Warn
from .repository import Repository

_FETCH = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-write-fetch-head", "--filter=blob:none")

_PASSWORD = re.compile(r"(?<=://)([^/:@]*):.*@")
_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)


def _clone_folder(workspace: Path, location: str) -> Path:
    return workspace / "clones" / f"{hashlib.sha256(location.encode()).hexdigest()[:16]}.git"


def discard_clone(workspace: Path, location: str) -> None:
    folder = _clone_folder(workspace, location)
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(draft))  # half a clone must not pass for a whole one


class Clone:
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
        self._repository = Repository(self.folder)
        return self._repository.inspect(workspace)

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        if blobs := self._repository.missing_owners():
            arguments = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--no-tags", "--stdin", "origin")
            with suppress(SourceError):  # some servers give out no single blobs; the history is of use without them
                git.run(self.folder, *arguments, stdin="\n".join(blobs) + "\n", online=True)
        return self._repository.read(earlier, warn)

    def _clone(self) -> None:
        # An interrupted clone must not pass for a finished one.
        draft = self.folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        # Before git 2.39, --bare refuses --origin.
        command = ("-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", "--filter=blob:none")
        git.run(draft.parent, *command, "--template=", "--", self._url, str(draft), online=True)
        draft.rename(self.folder)

    def _fetch(self) -> None:
        # We hold the writer's lock, so any lock of git's was left by a process that was killed.
        for stale in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
            stale.unlink()
        if self._url.rstrip("/") != self.location:
            git.run(self.folder, "config", "--", "remote.origin.url", self._url)
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        git.run(self.folder, *_FETCH, "--prune", "origin", *refspecs, online=True)
        said = git.run(self.folder, "ls-remote", "--symref", "origin", "HEAD", online=True).decode(errors="replace")
        if default := _DEFAULT_BRANCH.search(said):
            git.run(self.folder, "symbolic-ref", "HEAD", default[1])
