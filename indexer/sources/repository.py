"""Reads a git repository, and never changes it."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..conventions.advisories import advisories_in
from ..conventions.versions import MAIN_BRANCHES
from ..errors import SourceError
from ..history.packages import tag_prefixes
from ..history.tags import REMOTES
from ..model.refs import Refs
from . import git
from .fragments import Fetch, with_fragments
from .git_log import read_commits
from .owners_files import OwnersFiles
from .patches import patch_ids
from .protocol import Reading, State, Warn
from .remotes import find_project

_BRANCHES = ("refs/heads/", "refs/remotes/")
_TAGS = "refs/tags/"
_INDEXED = re.compile(" (?:HEAD$|refs/(?:heads|remotes|tags)/)")


def is_repository(path: Path) -> bool:
    return os.path.exists(path / ".git") or all(os.path.exists(path / name) for name in ("HEAD", "objects", "refs"))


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
            return self._lines("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")[0]
        return None

    def inspect(self, workspace: Path, *, with_contents: bool = False) -> State:
        self._refs = {}
        # -d peels tags, and tags of tags. Status 1 is an empty repository.
        listed = [line for line in self._lines("show-ref", "--head", "-d", fine=(0, 1)) if _INDEXED.search(line)]
        for line in listed:
            commit, _, name = line.partition(" ")
            self._refs[name.removesuffix("^{}")] = commit
        settings: dict[str, list[str]] = {}
        for line in self._lines("config", "--get-regexp", r"^(remote|url)\.", fine=(0, 1)):
            name, _, value = line.partition(" ")
            settings.setdefault(name, []).append(value)
        filters = [values[-1] for name, values in settings.items() if name.endswith(".partialclonefilter")]
        self._is_partial = bool(filters) or any(name.endswith(".promisor") for name in settings)
        self._has_trees = not any("tree:" in value for value in filters)
        self._default = self._default_branch()
        project = find_project(settings)
        shallow = self.folder / self._lines("rev-parse", "--git-path", "shallow")[0]
        self._shallow = sorted(shallow.read_text().split()) if shallow.exists() else []
        state = (listed, self._default, project, self._shallow, self._is_partial)
        return State(hashlib.sha256(repr(state).encode()).hexdigest(), project)

    def read(self, earlier: Refs | None, warn: Warn, fetch: Fetch | None = None) -> Reading:
        """`fetch` gets blobs into a partial clone of our own."""
        listed = "".join(f"{commit}\n" for commit in self._refs.values())
        kinds = self._lines("cat-file", "--batch-check=%(objecttype)", stdin=listed)
        commits = {name: self._refs[name] for name, kind in zip(self._refs, kinds, strict=True) if kind == "commit"}
        # A local branch comes last, to win over a remote one of the same short name.
        branches = sorted((name for name in commits if name.startswith(_BRANCHES) or name == "HEAD"), reverse=True)
        order = [
            *filter(commits.__contains__, [self._default or ""]),
            *sorted(commits, key=lambda name: (name == "HEAD", name)),
        ]
        refs = Refs(
            heads=list(dict.fromkeys(commits[name] for name in order)),
            tags={name.removeprefix(_TAGS): commit for name, commit in commits.items() if name.startswith(_TAGS)},
            branches={_short(name): commits[name] for name in branches if not name.endswith("/HEAD")},
            default_branch=self._default and _short(self._default),
            tag_advisories=self._tag_advisories(),
            shallow=self._shallow,
            is_partial=self._is_partial,
        )
        if not self._has_trees:
            warn("This clone has no trees, so path: finds nothing in it. Clone with --filter=blob:none instead.")
        elif owners := self._owners_files():
            refs.owners_version, refs.owners = owners.read(earlier, warn)
        goes_on = earlier and _footing(earlier) == _footing(refs)
        revisions = [*refs.heads, *(f"^{head}" for head in (earlier.heads if earlier and goes_on else ()))]
        entries = read_commits(self.folder, revisions, set(self._shallow), warn, with_paths=self._has_trees)
        entries = with_fragments(self.folder, entries, fetch, is_partial=self._is_partial)
        return Reading(refs, entries if refs.heads else iter(()), whole=not goes_on, patch_ids=self._patch_ids)

    def missing_owners(self) -> list[str]:
        """The blobs of the main line's OWNERS files that a partial clone lacks. Comes after `inspect`."""
        owners = self._owners_files()
        return sorted(owners.missing) if owners else []

    def _tag_advisories(self) -> dict[str, list[str]]:
        shape = "--format=%(refname:strip=2)%00%(if)%(tag)%(then)%(contents)%(end)%00"
        with suppress(SourceError):  # a tag's object is missing
            fields = git.run(self.folder, "for-each-ref", shape, _TAGS).decode(errors="replace").split("\0")
            found = {tag.strip(): advisories_in(text) for tag, text in zip(fields[::2], fields[1::2], strict=False)}
            return {tag: list(ids) for tag, ids in found.items() if ids}
        return {}

    def _owners_files(self) -> OwnersFiles | None:
        with suppress(SourceError):  # a tree is missing, which reading the commits reports
            if self._default:
                return OwnersFiles(self.folder, self._refs[self._default], is_partial=self._is_partial)
        return None

    def _patch_ids(self, parents: Mapping[str, str], warn: Warn) -> dict[str, int]:
        return patch_ids(self.folder, parents, warn, is_partial=self._is_partial)

    def _default_branch(self) -> str | None:
        """Which line is the original and which the backport must not depend on what is checked out."""
        pointers = [f"refs/remotes/{remote}HEAD" for remote in REMOTES]
        is_bare = not (self.folder / ".git").exists()
        usual = [f"refs/{place}{name}" for name in MAIN_BRANCHES for place in ("heads/", "remotes/origin/")]
        for name in (*pointers, *(["HEAD"] if is_bare else []), *usual, "HEAD", *sorted(self._refs)):
            if name in self._refs and not name.startswith(_TAGS):
                target = self._lines("symbolic-ref", "--quiet", name, fine=(0, 1)) if name.endswith("HEAD") else [name]
                if target and target[0] in self._refs:
                    return target[0]
        return "HEAD" if "HEAD" in self._refs else None

    def _lines(self, *arguments: str, stdin: str = "", fine: tuple[int, ...] = (0,)) -> list[str]:
        return git.run(self.folder, *arguments, stdin=stdin, fine=fine).decode(errors="replace").split("\n")[:-1]


def _footing(refs: Refs) -> object:
    """Deepening gives known commits new parents, contents tell more, and a new package gives paths a new meaning."""
    return refs.shallow, refs.is_partial, tag_prefixes(refs.tags)


def _short(branch: str) -> str:
    return branch.split("/", 2)[-1]
