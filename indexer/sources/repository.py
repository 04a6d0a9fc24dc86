"""Reads a git repository, and never changes it."""

import fnmatch
import os
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from ..conventions.advisories import fixed_by_release
from ..conventions.manifests import MANIFESTS
from ..errors import SourceError
from ..git.log import count_commits, read_commits
from ..git.mailmap import MAILMAP, read_mailmap
from ..git.main_branch import MainBranch, find_main_branch
from ..git.objects import differing_files, kinds_of
from ..git.ref_state import read_ref_state
from ..git.revisions import first_root
from ..git.tags import tag_messages
from ..history.packages import tag_prefixes
from ..model.record import Entry
from ..model.refs import Refs
from ..types import Warn
from .go_modules import go_roots
from .manifests import published_packages
from .owners_files import OwnersFiles
from .protocol import Reading, State, in_batches
from .remotes import find_project

_BRANCHES = ("refs/heads/", "refs/remotes/")
_OWNERS = "OWNERS"
_TELLING_FILES = (_OWNERS, "go.mod", *MANIFESTS)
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
        return first_root(self.folder)

    def inspect(self, workspace: Path) -> State:
        self._state = read_ref_state(self.folder)
        return State(self._state.fingerprint, find_project(self._state.settings))

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        self._commits = self._named_commits(earlier.heads if earlier else ())
        self._main = self._main_branch()
        refs = self._refs(earlier)
        has_trees = self._state.has_trees
        gone_on_from = earlier.heads if earlier and _reads_alike(earlier, refs) else None
        revisions = [*refs.heads, *(f"^{head}" for head in gone_on_from or ())]
        entries = read_commits(self.folder, revisions, set(refs.shallow), warn, with_paths=has_trees)
        if not refs.heads:
            entries = iter(())
        newest = [] if gone_on_from is None else next(in_batches(entries), [])
        if has_trees:
            edited = self._edited_names(refs, earlier, newest)
            refs = self._with_packages(self._with_owners(refs, earlier, edited, warn), earlier, edited)
        else:
            warn("This clone has no trees, so path: finds nothing in it. Clone with --filter=blob:none instead.")
        count = partial(count_commits, self.folder, revisions)
        return Reading(refs, chain(newest, entries), gone_on_from is None, self.folder, count, newest)

    def _refs(self, earlier: Refs | None) -> Refs:
        commits = self._commits
        main = self._main
        # A local branch comes last, to win over a remote one of the same short name.
        branches = sorted((name for name in commits if name.startswith(_BRANCHES) or name == "HEAD"), reverse=True)
        main_first = sorted(commits, key=lambda name: (name != main.ref, not name.startswith("refs/"), name))
        return Refs(
            heads=list(dict.fromkeys(commits[name] for name in main_first)),
            tags={name.removeprefix(_TAGS): commit for name, commit in commits.items() if name.startswith(_TAGS)},
            branches={_short(name, commits): commits[name] for name in branches if not name.endswith("/HEAD")},
            default_branch=_short(main.ref, commits) if main.ref else None,
            default_is_guess=main.is_guess,
            tag_advisories=self._tag_advisories(earlier),
            tags_version=self._state.tags_version,
            shallow=self._state.shallow,
            is_partial=self._state.is_partial,
        )

    def _tag_advisories(self, earlier: Refs | None) -> Mapping[str, list[str]]:
        if earlier and earlier.tags_version == self._state.tags_version:
            return earlier.tag_advisories
        try:
            messages = tag_messages(self.folder)
        except SourceError:  # a tag's object is missing
            return {}
        project = find_project(self._state.settings)
        return {tag: ids for tag, message in messages.items() if (ids := fixed_by_release(message, project))}

    def _edited_names(self, refs: Refs, earlier: Refs | None, newest: Sequence[Entry]) -> set[str] | None:
        """Of the manifests and OWNERS files, the names of those that changed on the main line; None if unknown."""
        if not (earlier and earlier.heads and refs.heads):
            return None
        paths = _paths_between(earlier.heads[0], refs.heads[0], newest)
        if paths is None:
            try:
                paths = differing_files(self.folder, earlier.heads[0], refs.heads[0], *_TELLING_FILES)
            except SourceError:  # the earlier commit is gone
                return None
        names = {path.rpartition("/")[2] for path in paths}
        return {name for pattern in _TELLING_FILES for name in fnmatch.filter(names, pattern)}

    def _with_packages(self, refs: Refs, earlier: Refs | None, edited: set[str] | None) -> Refs:
        if not refs.heads:
            return refs
        if earlier and edited is not None and edited <= {_OWNERS} and _may_keep_packages(refs, earlier):
            return refs._replace(go_roots=earlier.go_roots, published=earlier.published)
        tip = refs.heads[0]
        return refs._replace(
            go_roots=go_roots(self.folder, tip, refs.tags), published=published_packages(self.folder, tip)
        )

    def _with_owners(self, refs: Refs, earlier: Refs | None, edited: set[str] | None, warn: Warn) -> Refs:
        if earlier and edited is not None and _OWNERS not in edited and self._may_keep_owners(earlier):
            return refs._replace(owners_version=earlier.owners_version, owners=earlier.owners)
        if files := self._owners_files():
            version, rules = files.read(earlier, warn)
            return refs._replace(owners_version=version, owners=rules)
        return refs

    def _may_keep_owners(self, earlier: Refs) -> bool:
        """A partial clone may have fetched some since."""
        return bool(earlier.owners_version and self._main.ref) and not (self._state.is_partial or earlier.is_partial)

    def _owners_files(self) -> OwnersFiles | None:
        with suppress(SourceError):  # a tree is missing, which reading the commits reports
            if self._main.ref:
                return OwnersFiles(self.folder, self._commits[self._main.ref])
        return None

    def _named_commits(self, known: Iterable[str]) -> dict[str, str]:
        """By full name, the refs that name a commit. Another worktree's HEAD is named by its hash."""
        named = self._state.refs | {commit: commit for commit in self._state.detached}
        unknown = list(set(named.values()).difference(known))
        kinds = dict(zip(unknown, kinds_of(self.folder, unknown) if unknown else (), strict=True))
        return {name: target for name, target in named.items() if kinds.get(target, "commit") == "commit"}

    def _main_branch(self) -> MainBranch:
        declared = self._state.default
        return MainBranch(declared) if declared in self._commits else find_main_branch(self.folder, self._commits)


def _may_keep_packages(refs: Refs, earlier: Refs) -> bool:
    """A new tag may be that of a Go module in a folder. A partial clone may have been filled since."""
    is_alike = (earlier.tags_version, earlier.is_partial) == (refs.tags_version, refs.is_partial)
    return is_alike and earlier.published is not None


def with_mailmap(folder: Path, refs: Refs, earlier: Refs | None, newest: Sequence[Entry]) -> Refs:
    """Comes after the user's choices, which may name the main line. A partial clone may have fetched the file since."""
    tip = _main_tip(refs)
    if earlier and not earlier.is_partial:
        paths = _paths_between(_main_tip(earlier), tip, newest)
        if paths is not None and MAILMAP not in paths:
            return refs._replace(mailmap=earlier.mailmap)
    return refs._replace(mailmap=read_mailmap(folder, tip) if tip else "")


def _paths_between(base: str | None, tip: str | None, newest: Sequence[Entry]) -> list[str] | None:
    """Gives what the first parents changed on the way, so that an ordinary refresh need not ask git; else None."""
    known = {entry.key: entry for entry in newest if entry.parents and entry.paths}  # a lost tree gives no paths
    paths: list[str] = []
    while tip != base:
        if tip not in known:
            return None
        paths += known[tip].paths
        tip = known[tip].parents[0]
    return paths


def _main_tip(refs: Refs) -> str | None:
    return refs.branches.get(refs.main_branch or "")


def _reads_alike(earlier: Refs, refs: Refs) -> bool:
    """Deepening gives known commits new parents, contents tell more, and a new package gives paths a new meaning."""
    has_same_packages = earlier.tags == refs.tags or tag_prefixes(earlier.tags) == tag_prefixes(refs.tags)
    has_like_hashes = set(map(len, earlier.heads)) == set(map(len, refs.heads))  # the table has one width for them
    has_same_objects = (earlier.shallow, earlier.is_partial) == (refs.shallow, refs.is_partial)
    return has_same_packages and has_like_hashes and has_same_objects


def _short(branch: str, refs: Container[str]) -> str:
    """As git abbreviates it: a tag keeps its name from a branch."""
    name = branch.split("/", 2)[-1]
    return branch.removeprefix("refs/") if _TAGS + name in refs and name != branch else name
