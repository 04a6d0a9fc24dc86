"""What a repository says besides its commits. It is kept with the index, since a rebuild has no source to ask."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from ..conventions.manifests import Published
from ..conventions.versions import REMOTES
from .record import Json

# What the files of a commit say of another change.
Relation = Literal[
    "patch",  # both make the same edits
    "same",  # each holds the other, though some line was adapted
    "bundles",  # it holds the other, and nothing but such copies
    "holds",  # it holds the other, and does more
    "within",  # the other holds it, and does more
    "rewrites",  # both replace the same lines, each in its own way
    "lacks",  # its files are as they were before the other
]


class Comparison(NamedTuple):
    question: int  # a digest of what the commit was compared with; while that stays, so does the answer
    relations: Mapping[str, Relation]


Comparisons = Mapping[str, Comparison]  # by commit
How = Literal["adapted", "copied", "undone"]


class Correction(NamedTuple):
    """From the actor on, the files read as after the change, or again as before it. Commits are named by their keys."""

    change: str
    actor: str
    how: How
    found_by: str  # the commit whose lines led to it: the change itself, or one of a pull request's


class Refs(NamedTuple):
    heads: Sequence[str] = []  # every commit that a ref names, the default branch's first
    tags: Mapping[str, str] = {}
    branches: Mapping[str, str] = {}  # by git's short name, with HEAD. Format 1 kept none
    tag_advisories: Mapping[str, list[str]] = {}  # by tag, those that its message calls fixed
    tags_version: str = ""
    default_branch: str | None = None
    default_is_guess: bool = False
    comparisons: Mapping[str, Comparison] = {}
    corrections: Sequence[Correction] = []
    chosen_main: str | None = None  # these three are the user's
    chosen_releases: str | None = None
    chosen_changelogs: str | None = None
    owners: Mapping[str, Json] = {}
    owners_version: str = ""
    mailmap: str = ""  # the text of the main line's file
    go_roots: Sequence[str] = []  # the paths by which Go imports it, less any major version
    published: list[Published] | None = None  # by the main line's manifests. None until they are read
    shallow: Sequence[str] = []
    is_partial: bool = False

    @property
    def main_branch(self) -> str | None:
        is_known = self.default_branch in self.branches
        return self.find_branch(self.chosen_main) or (self.default_branch if is_known else None)

    def find_branch(self, name: str | None) -> str | None:
        if not name:
            return None
        options = (prefix + name for prefix in (*REMOTES, "", "heads/"))
        return next((option for option in options if option in self.branches), None)

    def to_bytes(self) -> bytes:
        return json.dumps(self._asdict()).encode()

    @classmethod
    @lru_cache(maxsize=1)  # each step of a refresh reads them again
    def from_bytes(cls, data: bytes) -> "Refs":
        stored = json.loads(data or "{}")
        comparisons = {commit: Comparison(*each) for commit, each in stored.pop("comparisons", {}).items()}
        stored["corrections"] = [Correction(*each) for each in stored.get("corrections", ())]
        if stored.get("published"):
            stored["published"] = [Published(*each) for each in stored["published"]]
        return cls(comparisons=comparisons | _from_patch_ids(stored.pop("patches", {})), **stored)


def _from_patch_ids(patches: Mapping[str, int]) -> dict[str, Comparison]:
    """Format 2 kept a number for each commit that is equal for the same patch."""
    groups: dict[int, dict[str, Relation]] = {}
    for commit, patch in patches.items():
        groups.setdefault(patch, {})[commit] = "patch"
    return {commit: Comparison(0, groups[patch]) for commit, patch in patches.items() if patch}
