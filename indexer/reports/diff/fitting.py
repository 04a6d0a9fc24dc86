"""Cuts a diff down: to what a query matches, and to what opens quickly."""

from ... import deadline
from ...diff_types import FileDiff
from ...search.in_diffs import Finder
from .files import length_of

LARGE_FILE_LINES = 500
BRIEF_LINES = 2000
# A hunk with only the commonest of a query's words is no match beside one that has the rare ones.
_SHARE_OF_THE_BEST = 0.5


def narrow(files: list[FileDiff], finder: Finder, *, drop_others: bool) -> tuple[list[FileDiff], bool]:
    """Counts each file's matching hunks, and says whether the answer has only what matches.

    A change may have matched by its message alone. Its diff then stays whole.
    """
    named = [file for file in files if finder.names(file["path"]) or finder.names(file["old_path"])]
    sought = named or files
    weights = [_weights(file, finder) for file in sought]
    least = _SHARE_OF_THE_BEST * max((weight for own in weights for weight in own), default=0)
    narrowed: list[FileDiff] = []
    for file, own in zip(sought, weights, strict=True):
        hunks = [hunk for hunk, weight in zip(file["hunks"], own, strict=True) if weight >= least > 0]
        file["matches"] = len(hunks)
        if hunks:
            narrowed.append({**file, "hunks": hunks})
    if not (drop_others and (narrowed or named)):
        return files, False
    return narrowed or named, True


def _weights(file: FileDiff, finder: Finder) -> list[float]:
    deadline.check()
    return [finder.weight_of(hunk) for hunk in file["hunks"]]


def fold(files: list[FileDiff]) -> None:
    """Takes the hunks out of large files, and out of those that no longer fit. Files that match keep theirs first."""
    room = BRIEF_LINES
    for file in sorted(files, key=lambda file: not file["matches"]):
        length = length_of(file)
        if length > LARGE_FILE_LINES:
            file["left_out"], file["hunks"] = "large", []
        elif length > room:
            file["left_out"], file["hunks"] = "beyond", []
        else:
            room -= length
