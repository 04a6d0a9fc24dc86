"""Makes and updates a bare clone of our own. Nothing else lets git reach a network."""

import re
from pathlib import Path

from . import lost_objects
from . import process as git
from .credentials import offering

_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)


def clone_bare(url: str, folder: Path, credentials: str) -> None:
    # Before git 2.39, --bare refuses --origin.
    command = ("-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", "--template=")
    git.run(folder.parent, *command, "--", url, str(folder), env=git.ONLINE | offering(credentials, url))
    lost_objects.mark_clean(folder)


def fetch(url: str, folder: Path, credentials: str) -> None:
    """Gives the clone its origin's branches, tags and default branch. The caller must be its only writer."""
    for stale in list(folder.rglob("*.lock")):  # left by a process that was killed
        stale.unlink()
    online = git.ONLINE | offering(credentials, url)
    command = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-write-fetch-head", "--prune")
    with lost_objects.watching(folder):
        git.run(folder, *command, "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", env=online)
    said = git.run(folder, "ls-remote", "--symref", "origin", "HEAD", env=online)
    if default := _DEFAULT_BRANCH.search(said.decode(errors="replace")):
        git.run(folder, "symbolic-ref", "HEAD", default[1])


def lacks_contents(folder: Path) -> bool:
    return bool(git.run(folder, "config", "remote.origin.promisor", fine=(0, 1)))


def origin_url(folder: Path) -> str:
    return git.run(folder, "config", "remote.origin.url").decode(errors="replace").strip()


def set_origin_url(folder: Path, url: str) -> None:
    git.run(folder, "config", "--", "remote.origin.url", url)
