"""Finds the repository that a folder belongs to."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from ..errors import SourceError
from . import process as git


class Checkout(NamedTuple):
    top: Path  # of the work tree; the git folder itself where there is none
    git_folder: Path
    shared: Path  # the git folder that worktrees share


def discover(folder: Path) -> Checkout | None:
    """The repository that git itself would use from here."""
    found = _discover(folder, git.own_environment())
    # A hook is given its git folder alone, and git then takes whichever folder it is in for the top.
    places = {name: os.environ[name] for name in git.PLACES if name in os.environ}
    named = _discover(folder, git.own_environment() | places) if "GIT_DIR" in places else None
    if named and not (found and found.git_folder == named.git_folder):
        return named._replace(top=named.git_folder)
    return found


def _discover(folder: Path, environment: dict[str, str]) -> Checkout | None:
    facts = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
    try:
        done = subprocess.run(
            ["git", "rev-parse", *facts],
            cwd=folder,
            env=environment | git.ALWAYS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        return None
    if done.returncode:
        if b"not a git repository" in done.stderr:
            return None
        raise SourceError(f"git refuses this repository: {done.stderr.decode(errors='replace').strip()}")
    # Outside a work tree, git prints no way up, and the empty text after the last line stands in.
    git_folder, shared, in_work_tree, up = os.fsdecode(done.stdout).split("\n")[:4]
    top = (folder / up).resolve()
    if in_work_tree != "true" or not os.path.exists(top / ".git"):  # core.worktree can name any folder
        top = Path(git_folder.removesuffix("/.git"))
    return Checkout(top, Path(git_folder), Path(shared))
