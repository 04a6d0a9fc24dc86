"""A source's tags and branches by name, and the ancestry of its tags.

A record keeps only its earliest tagged commits, and each of those knows the next ones after it. That answers every
range of tags exactly, and a new tag touches only the commits that it newly contains.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..conventions.versions import REMOTES, version

_VERSION_SPELLING = re.compile(r"(?:[\w/@+-]+\.?)*+(?<=[^\W_])")  # `v1.2^` and `v1.2..` are something else
TAG_DIGITS = 12  # of a tagged commit's hash


def without_remote(branch: str) -> str:
    """A branch is stored as `heads/1.0` where a tag has its name."""
    return branch.partition("/")[2] if branch.startswith((*REMOTES, "heads/")) else branch


@dataclass
class RefNames:
    commits: Mapping[str, str] = field(default_factory=dict)  # by tag, in version order
    following: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by tagged commit
    releases: Mapping[str, str] = field(default_factory=dict)  # by each name of a release, the one that records use
    branches: Mapping[str, str] = field(default_factory=dict)  # with their commits, the lines first
    advisories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by tag, those that its message calls fixed
    listed: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by release, those that its changelog fixes
    changelogs: Mapping[str, Sequence[int]] = field(default_factory=dict)  # as `Noted.counts`
    changelog_problems: Mapping[str, str] = field(default_factory=dict)  # by path, why it gave no releases
    main: str | None = None
    scheme: Sequence[str] = ()  # patterns that describe the releases
    chosen: Sequence[str] = ()  # which of "main_branch", "releases" and "changelogs" the user set
    main_is_guess: bool = False
    shallow: Sequence[str] = ()  # the commits where the history is cut off
    is_partial: bool = False  # a clone without file contents
    highest_pr: int = 0
    revisions: Sequence[str] = ()  # those of `branches` that a question in a clone has added, such as HEAD~3

    def to_bytes(self) -> bytes:
        return json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "RefNames":
        return cls(**json.loads(data or "{}"))

    def resolve(self, typed: str) -> list[str]:
        """The tag or branch of this name, as git would take it. Else the releases that have this version."""
        full = typed.removeprefix("refs/")
        kind, _, name = full.partition("/")
        tags = [typed, *([name] if kind == "tags" else [])]
        branches = [typed, *([full, name] if kind in ("heads", "remotes") else [])]
        branches += [remote + each for each in branches for remote in REMOTES]
        if found := [*filter(self.commits.__contains__, tags), *filter(self.branches.__contains__, branches)]:
            return found[:1]
        return self.spelled(typed)

    def spelled(self, typed: str) -> list[str]:
        """Finds the tags that have this version. If it was typed without a prefix, any will do."""
        wanted = version(typed)
        if wanted.unnumbered or not _VERSION_SPELLING.fullmatch(typed):
            return []
        same = self._of_same_version(typed)
        found = [tag for tag in same if version(tag).prefix == wanted.prefix]
        if not found and not wanted.prefix:
            found = same
        return list(dict.fromkeys(self.releases.get(tag, tag) for tag in found))

    def _of_same_version(self, typed: str) -> list[str]:
        wanted = version(typed)
        if not wanted.variant:
            return [tag for tag in self.releases if version(tag).value == wanted.value]
        # Each build and each variant is a version of its own.
        return [tag for tag in self.commits if version(tag).value == wanted.value and _build(tag) == _build(typed)]

    def is_branch(self, ref: str) -> bool:
        return ref in self.branches and ref not in ("HEAD", *self.revisions) and ref not in self.commits

    def commit_of(self, ref: str) -> str:
        return self.commits.get(ref) or self.branches[ref]

    def likeliest_first(self) -> list[str]:
        """The releases from the newest, the branches, and then the other tags."""
        return list(dict.fromkeys([*reversed(list(self.releases)), *self.branches, *reversed(list(self.commits))]))

    def ancestry(self, tags: Iterable[str]) -> set[str]:
        """The tagged commits that these tags contain."""
        return _reachable(self._preceding, map(self.commits.__getitem__, tags))

    def before(self, tag: str) -> list[str]:
        """For a tag that is no release: those of its kind that a commit must not be in, to be first in this one."""
        own = version(tag)
        later = _reachable(self.following, self.following[self.commits[tag]])
        return [
            other
            for other, commit in self.commits.items()
            if (lower := version(other)) < own
            and (own.unnumbered or lower.prefix == own.prefix)
            and (lower.stable or not own.stable)
            and commit not in later
        ]

    @cached_property
    def _preceding(self) -> dict[str, list[str]]:
        preceding: dict[str, list[str]] = {commit: [] for commit in self.following}
        for commit, following in self.following.items():
            for later in following:
                preceding[later].append(commit)
        return preceding


def _build(tag: str) -> tuple[str, str]:
    return version(tag).variant, tag.partition("+")[2].lower()


def _reachable(edges: Mapping[str, Iterable[str]], starts: Iterable[str]) -> set[str]:
    reached, pending = set(), list(starts)
    while pending:
        commit = pending.pop()
        if commit not in reached:
            reached.add(commit)
            pending.extend(edges.get(commit, ()))
    return reached
