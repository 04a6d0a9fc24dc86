"""Finds the main line of a repository that declares none, such as the checkout of a CI job."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ..conventions.versions import LIKELY_MAIN_BRANCHES, MAIN_BRANCHES, RELEASE_BRANCH, REMOTES, version
from . import process as git

_PLACES = ("refs/heads/", *(f"refs/remotes/{remote}" for remote in REMOTES))


class MainBranch(NamedTuple):
    ref: str | None
    is_guess: bool = False


def find_main_branch(folder: Path, commits: Mapping[str, str]) -> MainBranch:
    """`commits` has each ref by its full name. The result never depends on what is checked out."""
    branches = _by_short_name(commits)
    for name in (*MAIN_BRANCHES, *LIKELY_MAIN_BRANCHES):
        if name in branches:
            return MainBranch(branches[name])
    if not branches:
        return MainBranch("HEAD" if "HEAD" in commits else None, is_guess=bool(commits))
    unnumbered = [name for name in branches if not RELEASE_BRANCH.fullmatch(name)]
    if not unnumbered:
        return MainBranch(branches[max(branches, key=version)], is_guess=True)
    if len(unnumbered) == 1:
        # With no remote, a lone branch is all that there is.
        has_a_remote = any(ref.startswith("refs/remotes/") for ref in commits)
        return MainBranch(branches[unnumbered[0]], is_guess=has_a_remote)
    shares = _shared_history(folder, {name: commits[ref] for name, ref in branches.items()})
    chosen = max(sorted(unnumbered), key=lambda name: (shares[name], "/" not in name, -len(name)))
    return MainBranch(branches[chosen], is_guess=True)


def _by_short_name(refs: Collection[str]) -> dict[str, str]:
    """The full name of each branch. A local one wins over a remote one."""
    branches: dict[str, str] = {}
    for place in reversed(_PLACES):
        branches |= {ref.removeprefix(place): ref for ref in refs if ref.startswith(place) and ref != f"{place}HEAD"}
    return branches


def _shared_history(folder: Path, tips: Mapping[str, str]) -> dict[str, int]:
    """Branches leave the main line, so it shares more commits with the others than any of those does."""
    listed = git.one_a_line(tips.values())
    lines = git.lines(folder, "rev-list", "--first-parent", "--parents", "--topo-order", "--stdin", stdin=listed)
    parents = {commit: next(iter(rest), "") for commit, *rest in map(str.split, lines)}  # children first
    branches_through = Counter(tips.values())
    for commit, parent in parents.items():
        branches_through[parent] += branches_through[commit]
    shared: dict[str, int] = {}
    for commit, parent in reversed(parents.items()):
        shared[commit] = shared.get(parent, 0) + branches_through[commit] - 1
    return {name: shared[tip] for name, tip in tips.items()}
