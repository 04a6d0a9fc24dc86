"""Asks git about revisions: which commit one names, and which commits lie in its history."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import SourceError
from . import process as git

_LONGEST_REVISION = 1000


def first_root(folder: Path) -> str | None:
    """The commit that HEAD's line starts with."""
    with suppress(SourceError, IndexError):
        return git.lines(folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")[0]
    return None


def followed(folder: Path, head: str, path: str) -> list[str]:
    log = ("--literal-pathspecs", "log", "--follow", "--format=%H")
    try:
        return git.run(folder, *log, head, "--", path).decode().split()
    except SourceError:  # without contents, git can still follow a file that was moved as it was
        return git.run(folder, *log, "-M100%", head, "--", path).decode().split()


def lies_between(folder: Path, start: str, end: str, commits: Collection[str]) -> bool:
    """Whether any of the commits is in `start..end`."""
    return not set(commits).isdisjoint(git.lines(folder, "rev-list", end, f"^{start}", "--"))


def current_commits(folder: Path, refs: Sequence[str]) -> list[str | None]:
    """Where each ref stands now; None for one that is not there."""
    listed = "".join(f"{ref}^{{commit}}\n" for ref in refs)
    found = git.lines(folder, "cat-file", "--batch-check=%(objectname)", stdin=listed)
    return [None if " " in line else line for line in found]


def may_be_a_revision(text: str) -> bool:
    return text.isprintable() and len(text) <= _LONGEST_REVISION


def commit_of(folder: Path, revision: str) -> str | None:
    if not may_be_a_revision(revision):
        return None
    with suppress(SourceError):
        if revision.startswith(":/"):  # it would take the ending that asks for a commit for more of its text
            [revision] = git.lines(folder, "rev-parse", "--verify", "--end-of-options", revision)
        return current_commits(folder, [revision])[0]
    return None
