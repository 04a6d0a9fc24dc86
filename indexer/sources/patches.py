"""Gives commits a number that is equal for the same patch."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import SourceError
from ..model.record import number_for
from ..wording import counted
from . import git
from .protocol import Warn

_BATCH = 300
_GIT_PROCESSES = 3
_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--full-index")
_ABSENT = ("000000", "160000")  # the modes of no file, and of a submodule


def patch_ids(folder: Path, parents: Mapping[str, str], warn: Warn, *, is_partial: bool) -> dict[str, int]:
    """`parents` has each commit's first parent. Without contents, two patches are the same only between equal files."""
    from concurrent.futures import ThreadPoolExecutor  # slow to load, and most refreshes have no patches to compare

    pairs = list(parents.items())
    batches = [dict(pairs[at : at + _BATCH]) for at in range(0, len(pairs), _BATCH)]
    with ThreadPoolExecutor(_GIT_PROCESSES) as pool:
        done = list(pool.map(lambda batch: _batch_ids(folder, batch, is_partial=is_partial), batches))
    if lacking := sum(count for _, count in done):
        warn(f"The contents of {counted(lacking, 'commit')} are missing, so a backport may not be known by its patch.")
    return {commit: number for found, _ in done for commit, number in found.items()}


def _batch_ids(folder: Path, parents: Mapping[str, str], *, is_partial: bool) -> tuple[dict[str, int], int]:
    """Also gives how many of the commits lack their contents."""
    try:
        changes = dict(changed_blobs(folder, parents))
    except SourceError:  # a tree is missing
        return {}, len(parents)
    found = {commit: number_for(repr(files)) for commit, files in changes.items()}
    if is_partial:  # asking for a blob that it lacks would make git try to fetch it
        return found, 0
    blobs = {commit: {blob for _, *pair in files for blob in pair if blob} for commit, files in changes.items()}
    listed = "".join(f"{blob}\n" for blob in set().union(*blobs.values()))
    listing = git.run(folder, "cat-file", "--batch-check=%(objectname)", stdin=listed).decode().splitlines()
    missing = {line.split()[0] for line in listing if line.endswith("missing")}
    whole = {commit: parents[commit] for commit in changes if missing.isdisjoint(blobs[commit])}
    return found | (_by_contents(folder, whole) if whole else {}), len(changes) - len(whole)


def changed_blobs(folder: Path, parents: Mapping[str, str]) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    """For each commit, its paths with their blobs before and after."""
    fields = iter(
        git.run(folder, *_DIFF, "--raw", "-z", "--no-abbrev", stdin=_pairs(parents))
        .decode(errors="replace")
        .split("\0")
    )
    commit, files = "", list[tuple[str, str, str]]()
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split()
            path = next(fields) + (f" {old} {new}" if _ABSENT[1] in (old_mode, new_mode) else "")
            files.append((path, "" if old_mode in _ABSENT else old, "" if new_mode in _ABSENT else new))
        else:
            yield from [(commit, files)] if files else []
            commit, files = field, []


def _by_contents(folder: Path, parents: Mapping[str, str]) -> dict[str, int]:
    # One line of context tells two places apart, and mostly survives the move to another branch.
    patches = git.run(folder, *_DIFF, "--patch", "--unified=1", "--diff-algorithm=myers", stdin=_pairs(parents))
    lines = git.run(folder, "patch-id", "--stable", stdin=patches.decode(errors="replace")).decode().splitlines()
    return {commit: number_for(patch) for patch, commit in map(str.split, lines) if commit in parents}


def _pairs(parents: Mapping[str, str]) -> str:
    return "".join(f"{commit} {parent}".rstrip() + "\n" for commit, parent in parents.items())
