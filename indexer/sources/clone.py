"""A git URL as a source: a clone beside the index, fetched on every refresh."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..conventions.forges import CREDENTIALS
from ..errors import SourceError
from ..git import cloning
from ..git.credentials import Credentials, split_url
from ..model.refs import Refs
from ..store.repositories import clone_folder
from ..types import Warn
from .protocol import Reading, State
from .repository import Repository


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
            credentials = self._given or kept.read()
            # Up to format 3, clones were made without contents.
            if self.folder.exists() and not cloning.lacks_contents(self.folder):
                cloning.fetch(self.location, self.folder, credentials)
            else:
                self._clone(credentials)
            if self._given:
                with suppress(OSError):  # with no home, each refresh needs the whole URL again
                    kept.keep(self._given)
        except SourceError as error:
            raise SourceError(f"Cannot fetch {self.location}. Check the URL and your access. {error}") from error
        self._repository = Repository(self.folder)
        return self._repository.inspect(workspace)

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        return self._repository.read(earlier, warn)

    def _move_credentials(self, kept: Credentials) -> None:
        """A clone that was made for format 1 has them in its configuration."""
        url = cloning.origin_url(self.folder)
        if url.rstrip("/") != self.location and (found := CREDENTIALS.search(url)):
            with suppress(OSError):
                kept.keep(found[1])
                cloning.set_origin_url(self.folder, self.location)

    def _clone(self, credentials: str) -> None:
        # An interrupted clone must not pass for a finished one.
        draft = self.folder.with_suffix(".draft")
        discard = self.folder.with_suffix(".old")
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        cloning.clone_bare(self.location, draft, credentials)
        with suppress(FileNotFoundError):
            self.folder.rename(discard)
        draft.rename(self.folder)
        shutil.rmtree(discard, ignore_errors=True)
