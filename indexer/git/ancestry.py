"""How two commits stand to each other: where they forked, and what changed some files between them."""

from collections.abc import Iterable
from pathlib import Path

from . import process as git


def merge_base(folder: Path, one: str, other: str) -> str | None:
    """Gives the last commit that both contain, or None for unrelated histories."""
    return next(iter(git.lines(folder, "merge-base", one, other, fine=(0, 1))), None)


def last_to_change(folder: Path, paths: Iterable[str], start: str, end: str) -> str | None:
    """Gives the last commit of `start..end` that changed any of these files."""
    return next(iter(git.lines(folder, "rev-list", "-1", end, f"^{start}", "--", *_literal(paths))), None)


def first_parents_changing(folder: Path, paths: Iterable[str], start: str, end: str) -> list[str]:
    """Lists the first parents in `start..end` that changed any of these files, oldest first."""
    return git.lines(folder, "rev-list", "--first-parent", "--reverse", end, f"^{start}", "--", *_literal(paths))


def paths_differ(folder: Path, paths: Iterable[str], one: str, other: str) -> bool:
    """Compares trees alone, so it works in a clone without contents."""
    return bool(git.lines(folder, "diff-tree", "-r", "--name-only", one, other, "--", *_literal(paths)))


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]
