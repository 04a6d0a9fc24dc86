"""Finds the commits that last changed some lines."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import QueryError, SourceError
from ..wording import DEEPEN
from . import process as git
from .ref_state import read_ref_state
from .revisions import may_be_a_revision

_FILE_LINE = re.compile(r"(.+?):([0-9]{1,9})(?:[-,]([0-9]{1,9})|:[0-9]*)?")
_BLAMED = re.compile("([0-9a-f]{40,64}) ")


def last_to_change(top: Path, here: Path, reference: str) -> list[str]:
    """For FILE:LINE as an editor or a compiler prints it, or FILE:FIRST-LAST. Empty for any other reference."""
    place = _FILE_LINE.fullmatch(reference) if may_be_a_revision(reference) else None
    file = _file(top, here, place[1]) if place else None
    if not (place and file):
        return []
    try:
        commits = blamed(top, file, [(int(place[2]), int(place[3] or place[2]))])
    except SourceError as error:
        raise QueryError(_why_not_blamed(top, reference, str(error))) from None
    if not commits:
        raise QueryError(f"{reference} is not committed yet.")
    if not set(commits).isdisjoint(read_ref_state(top).shallow):
        raise QueryError(f"This clone is shallow, and {reference} was last changed at its cut or before. {DEEPEN}")
    return commits


def blamed(folder: Path, path: str, spans: Iterable[tuple[int, int]], *revisions: str) -> list[str]:
    """The commits that last changed these lines: in the work tree, or in a revision. Each span has both its ends."""
    # No later setting takes back blame.ignoreRevsFile.
    blame = ("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file")
    asked = (*blame, *(f"-L{first},{last}" for first, last in spans), *revisions)
    commits = (found[1] for line in git.lines(folder, *asked, "--", path) if (found := _BLAMED.match(line)))
    return [commit for commit in dict.fromkeys(commits) if commit.strip("0")]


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
