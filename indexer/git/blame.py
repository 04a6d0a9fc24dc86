"""Finds the commits that last changed some lines."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import QueryError, SourceError
from ..wording import DEEPEN
from . import process as git
from .objects import read_files
from .ref_state import read_ref_state
from .revisions import may_be_a_revision

_FILE_LINE = re.compile(r"(.+?):([0-9]{1,9})(?:[-,]([0-9]{1,9})|:[0-9]*)?")
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_BLAMED = re.compile("([0-9a-f]{40,64}) ")


def last_to_change(top: Path, here: Path, reference: str) -> list[str]:
    """For FILE:LINE as an editor or a compiler prints it, or FILE:FIRST-LAST. Empty for any other reference."""
    place = _FILE_LINE.fullmatch(reference) if may_be_a_revision(reference) else None
    file = _file(top, here, place[1]) if place else None
    if not (place and file):
        return []
    try:
        commits = blamed(top, file, (int(place[2]), int(place[3] or place[2])), _reformats_in_work_tree(top))
    except SourceError as error:
        raise QueryError(_why_not_blamed(top, reference, str(error))) from None
    if not commits:
        raise QueryError(f"{reference} is not committed yet.")
    if not set(commits).isdisjoint(read_ref_state(top).shallow):
        raise QueryError(f"This clone is shallow, and {reference} was last changed at its cut or before. {DEEPEN}")
    return commits


def blamed(folder: Path, path: str, span: tuple[int, int], passed_over: Collection[str], *revision: str) -> list[str]:
    """The commits that last changed these lines: in the work tree, or in a revision. The span has both its ends."""
    # No later setting takes back blame.ignoreRevsFile.
    asked = ["blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file", f"-L{span[0]},{span[1]}"]
    if passed_over:  # in a file, unlike in an option, git allows commits that the clone lacks
        asked.append("--ignore-revs-file=/dev/stdin")
    lines = git.lines(folder, *asked, *revision, "--", path, stdin=git.one_a_line(passed_over))
    commits = (found[1] for line in lines if (found := _BLAMED.match(line)))
    return [commit for commit in dict.fromkeys(commits) if commit.strip("0")]


def reformats_listed_in(folder: Path, commits: Sequence[str]) -> set[str]:
    """The commits that the project asks blame to pass over. None are known where the files cannot be read."""
    try:
        lists = list(read_files(folder, [f"{commit}:{_IGNORED_REVISIONS}" for commit in commits]))
        return _hashes_in(folder, b"\n".join(filter(None, lists)))
    except SourceError:
        return set()


def _reformats_in_work_tree(top: Path) -> set[str]:
    listed = top / _IGNORED_REVISIONS
    if listed.is_symlink() or not listed.is_file():  # a sparse checkout may leave it out
        return reformats_listed_in(top, ["HEAD"])
    with suppress(OSError):
        return _hashes_in(top, listed.read_bytes())
    return set()


def _hashes_in(folder: Path, listing: bytes) -> set[str]:
    """Git gives up at a line that is no whole hash, so such lines are left out."""
    if not listing:
        return set()
    digits = 64 if git.lines(folder, "rev-parse", "--show-object-format") == ["sha256"] else 40
    lines = listing.decode("utf-8-sig", "replace").lower().splitlines()
    names = (line.partition("#")[0].strip() for line in lines)
    return {name for name in names if re.fullmatch(f"[0-9a-f]{{{digits}}}", name)}


def _why_not_blamed(top: Path, reference: str, complaint: str) -> str:
    if short := re.search("has only [0-9]+ lines?|invalid line number", complaint):
        return f"{reference} is no line: the file {short[0].replace('invalid line number', 'starts at line 1')}."
    if "no such path" in complaint:
        return f"{reference} is not committed yet."
    if read_ref_state(top).is_partial:
        return (
            f"This partial clone lacks the older contents that {reference} needs, and commitdex fetches nothing. "
            "Run `git blame` on that file once, which fetches them."
        )
    return f"git cannot tell who last changed {reference}. `git blame` on that file says why."


def _file(top: Path, here: Path, name: str) -> str | None:
    for folder in (here, top):
        path = Path(os.path.realpath(folder / name))
        if path.is_relative_to(top) and os.path.isfile(path):
            return str(path.relative_to(top))
    return None
