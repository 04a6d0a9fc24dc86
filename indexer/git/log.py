"""Reads commits out of `git log`."""

import os
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from .. import limits
from ..errors import SourceError
from ..model.record import Entry
from ..types import Warn
from . import process as git

# No message can hold the mark that starts each commit.
# --ignore-missing is for the old tips that a force push and gc removed, and counts only before --stdin.
_MARK = f"{os.urandom(8).hex()}:"
_LOG = (
    *("log", "--ignore-missing", "--stdin", "-z", f"--format={_MARK}%H%x00%P%x00%an%x00%ae%x00%cI%x00%at%x00%B"),
    "--no-notes",
)
# The last option overrules .gitmodules, which no setting does.
_PATHS = ("--name-only", "--diff-merges=first-parent", "--no-renames", "--no-ext-diff", "--ignore-submodules=none")
_MOST_RESTARTS = 20


def read_commits(
    folder: Path, revisions: list[str], cut_off: Collection[str], warn: Warn, *, with_paths: bool
) -> Iterator[Entry]:
    """`cut_off` has the commits where a shallow clone ends. Git would list their whole trees as added."""
    seen: set[str] = set()
    try:
        for entry in _log(folder, revisions, _PATHS if with_paths else (), cut_off, warn):
            seen.add(entry.key)
            yield entry
    except SourceError:
        if not with_paths:
            raise
        # If git can go on without trees, one of them is missing. That costs the paths of the commits that need it.
        rest = {
            entry.key: entry for entry in _log(folder, revisions, (), cut_off, lambda _: None) if entry.key not in seen
        }
        yield from _with_what_paths_there_are(folder, rest, cut_off, warn)


def count_commits(folder: Path, revisions: list[str]) -> int:
    listed = git.one_a_line(revisions)
    return int(git.run(folder, "rev-list", "--count", "--ignore-missing", "--stdin", "--", stdin=listed))


def _with_what_paths_there_are(
    folder: Path, rest: dict[str, Entry], cut_off: Collection[str], warn: Warn
) -> Iterator[Entry]:
    lacking = 0
    while rest and lacking < _MOST_RESTARTS:
        try:
            for entry in _log(folder, list(rest), (*_PATHS, "--no-walk=unsorted"), cut_off, warn):
                del rest[entry.key]
                yield entry
        except SourceError:
            # Git may have died on the first one, or on the next while it still held the first one's output.
            first = rest.pop(next(iter(rest)))
            try:
                [first] = _log(folder, [first.key], (*_PATHS, "--no-walk"), cut_off, warn)
            except SourceError:
                lacking += 1
            yield first
    warn(
        f"Some trees are missing from the repository, so {lacking + len(rest):,} commits have no paths. Run `git fsck`."
    )
    yield from rest.values()


def _log(
    folder: Path, revisions: list[str], options: tuple[str, ...], cut_off: Collection[str], warn: Warn
) -> Iterator[Entry]:
    output = git.stream(folder, *_LOG, *options, "--", stdin=git.one_a_line(revisions))
    for commit in git.split(output, _MARK.encode()):
        key, parents, author, email, date, authored, message, listed = commit.decode(errors="replace").split("\0", 7)
        paths = [] if key in cut_off else listed.removeprefix("\n").split("\0")[:-1]
        if len(listed) > limits.PATH_CHARACTERS:
            paths = [path for path in paths if len(path) <= limits.PATH_CHARACTERS]
        if len(commit) > limits.MESSAGE_BYTES and len(whole := message.encode()) > limits.MESSAGE_BYTES:
            warn(f"Only the first {limits.MESSAGE_BYTES:,} bytes of the message of {key[:12]} are indexed.")
            message = whole[: limits.MESSAGE_BYTES].decode(errors="replace")
        yield Entry(
            key, message, parents.split(), author or None, email or None, _checked(date), authored or None, paths
        )


def _checked(date: str) -> str | None:
    try:
        return datetime.fromisoformat(date).isoformat()
    except ValueError:  # git stores any date and offset that it is given
        return None
