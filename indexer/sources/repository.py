"""Reads a git repository, and never changes it."""

import os
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from ..conventions.advisories import advisories_in
from ..errors import SourceError
from ..git import process as git
from ..git.log import count_commits, read_commits
from ..git.main_branch import MainBranch, find_main_branch
from ..git.ref_state import read_ref_state
from ..history.packages import tag_prefixes
from ..model.refs import Refs
from ..types import Warn
from .owners_files import OwnersFiles
from .protocol import Reading, State
from .remotes import find_project

_BRANCHES = ("refs/heads/", "refs/remotes/")
_TAGS = "refs/tags/"


def is_repository(path: Path) -> bool:
    layouts = ((".git",), ("HEAD", "objects", "refs"), ("HEAD", "commondir"))  # the last is a worktree's git folder
    return any(all(os.path.exists(path / name) for name in names) for names in layouts)


class Repository:
    kind = "repository"

    def __init__(self, path: Path) -> None:
        path = path.resolve()
        self.folder = path.parent if path.name == ".git" else path
        self.location = str(self.folder)
        self.default_name = self.folder.name.removesuffix(".git")

    @cached_property
    def family(self) -> str | None:
        with suppress(SourceError, IndexError):
            return git.lines(self.folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")[0]
        return None

    def inspect(self, workspace: Path) -> State:
        self._state = state = read_ref_state(self.folder)
        filters = [values[-1] for name, values in state.settings.items() if name.endswith(".partialclonefilter")]
        self._is_partial = bool(filters) or any(name.endswith(".promisor") for name in state.settings)
        self._has_trees = not any("tree:" in value for value in filters)
        return State(state.fingerprint, find_project(state.settings))

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        commits, main = self._commits, self._main
        # A local branch comes last, to win over a remote one of the same short name.
        branches = sorted((name for name in commits if name.startswith(_BRANCHES) or name == "HEAD"), reverse=True)
        order = sorted(commits, key=lambda name: (name != main.ref, not name.startswith("refs/"), name))
        tags = {name.removeprefix(_TAGS): commit for name, commit in commits.items() if name.startswith(_TAGS)}
        refs = Refs(
            heads=list(dict.fromkeys(commits[name] for name in order)),
            tags=tags,
            branches={_short(name, commits): commits[name] for name in branches if not name.endswith("/HEAD")},
            default_branch=main.ref and _short(main.ref, commits),
            default_is_guess=main.is_guess,
            tag_advisories=self._tag_advisories(earlier),
            tags_version=self._state.tags_version,
            shallow=self._state.shallow,
            is_partial=self._is_partial,
        )
        if not self._has_trees:
            warn("This clone has no trees, so path: finds nothing in it. Clone with --filter=blob:none instead.")
        elif earlier and self._has_the_same_owners(earlier):
            refs = replace(refs, owners_version=earlier.owners_version, owners=earlier.owners)
        elif owners := self._owners_files():
            version, rules = owners.read(earlier, warn)
            refs = replace(refs, owners_version=version, owners=rules)
        goes_on = earlier and _reads_alike(earlier, refs)
        revisions = [*refs.heads, *(f"^{head}" for head in (earlier.heads if earlier and goes_on else ()))]
        entries = read_commits(self.folder, revisions, set(refs.shallow), warn, with_paths=self._has_trees)
        count = partial(count_commits, self.folder, revisions)
        return Reading(refs, entries if refs.heads else iter(()), not goes_on, self.folder, count)

    def _tag_advisories(self, earlier: Refs | None) -> dict[str, list[str]]:
        if earlier and earlier.tags_version == self._state.tags_version:
            return earlier.tag_advisories
        shape = "--format=%(refname:strip=2)%00%(if)%(tag)%(then)%(contents)%(end)%00"
        with suppress(SourceError):  # a tag's object is missing
            fields = git.run(self.folder, "for-each-ref", shape, _TAGS).decode(errors="replace").split("\0")
            found = {tag.strip(): advisories_in(text) for tag, text in zip(fields[::2], fields[1::2], strict=False)}
            return {tag: list(ids) for tag, ids in found.items() if ids}
        return {}

    def _has_the_same_owners(self, earlier: Refs) -> bool:
        """Quicker than listing every file. A partial clone may have fetched some since."""
        if earlier.owners_version and self._main.ref and not (self._is_partial or earlier.is_partial):
            with suppress(SourceError):  # the earlier commit is gone
                ends = earlier.heads[0], self._commits[self._main.ref]
                asked = ("diff-tree", "-r", "--name-only", *ends, "--", ":(top,glob)**/OWNERS")
                return len(set(ends)) == 1 or not git.run(self.folder, *asked)
        return False

    def _owners_files(self) -> OwnersFiles | None:
        with suppress(SourceError):  # a tree is missing, which reading the commits reports
            if self._main.ref:
                return OwnersFiles(self.folder, self._commits[self._main.ref])
        return None

    @cached_property
    def _commits(self) -> dict[str, str]:
        """By full name, the refs that name a commit. Another worktree's HEAD is named by its hash."""
        named = self._state.refs | {commit: commit for commit in self._state.detached}
        listed = "".join(f"{commit}\n" for commit in named.values())
        kinds = git.lines(self.folder, "cat-file", "--batch-check=%(objecttype)", stdin=listed)
        return {name: named[name] for name, kind in zip(named, kinds, strict=True) if kind == "commit"}

    @cached_property
    def _main(self) -> MainBranch:
        declared = self._state.default
        return MainBranch(declared) if declared in self._commits else find_main_branch(self.folder, self._commits)


def _reads_alike(earlier: Refs, refs: Refs) -> bool:
    """Deepening gives known commits new parents, contents tell more, and a new package gives paths a new meaning."""
    has_same_packages = earlier.tags == refs.tags or tag_prefixes(earlier.tags) == tag_prefixes(refs.tags)
    return has_same_packages and (earlier.shallow, earlier.is_partial) == (refs.shallow, refs.is_partial)


def _short(branch: str, refs: Container[str]) -> str:
    """As git abbreviates it: a tag keeps its name from a branch."""
    name = branch.split("/", 2)[-1]
    return branch.removeprefix("refs/") if _TAGS + name in refs and name != branch else name
