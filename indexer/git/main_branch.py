"""Finds the main line of a repository that declares none, such as the checkout of a CI job."""

from collections import Counter
from collections.abc import Mapping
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
    branches: dict[str, str] = {}
    for place in reversed(_PLACES):
        branches |= {ref.removeprefix(place): ref for ref in commits if ref.startswith(place) and ref != f"{place}HEAD"}
    for name in (*MAIN_BRANCHES, *LIKELY_MAIN_BRANCHES):
        if name in branches:
            return MainBranch(branches[name])
    if not branches:
        return MainBranch("HEAD" if "HEAD" in commits else None, is_guess=bool(commits))
    unnumbered = [name for name in branches if not RELEASE_BRANCH.fullmatch(name)]
    if not unnumbered:
        return MainBranch(branches[max(branches, key=version)], is_guess=True)
    tips = {name: commits[ref] for name, ref in branches.items()}
    shares = _shared_history(folder, tips) if len(unnumbered) > 1 else {}
    chosen = max(sorted(unnumbered), key=lambda name: (shares.get(name, 0), "/" not in name, -len(name)))
    # With no remote, a lone branch is all that there is.
    return MainBranch(branches[chosen], len(unnumbered) > 1 or any(ref.startswith("refs/remotes/") for ref in commits))


def _shared_history(folder: Path, tips: Mapping[str, str]) -> dict[str, int]:
    """Branches leave the main line, so it shares more commits with the others than any of those does."""
    listed = "".join(f"{tip}\n" for tip in tips.values())
    lines = git.lines(folder, "rev-list", "--first-parent", "--parents", "--topo-order", "--stdin", stdin=listed)
    parents = {commit: next(iter(rest), "") for commit, *rest in map(str.split, lines)}  # children first
    branches_through = Counter(tips.values())
    for commit, parent in parents.items():
        branches_through[parent] += branches_through[commit]
    shared: dict[str, int] = {}
    for commit, parent in reversed(parents.items()):
        shared[commit] = shared.get(parent, 0) + branches_through[commit] - 1
    return {name: shared[tip] for name, tip in tips.items()}
