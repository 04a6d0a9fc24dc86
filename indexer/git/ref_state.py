"""Where a repository's refs stand. It is quick to load and to read, since every command in a clone asks."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from ..conventions.forges import without_credentials
from ..conventions.versions import REMOTES
from . import process as git

_INDEXED = re.compile(" (?:HEAD$|refs/(?:heads|remotes|tags)/)")
_WORKTREE_HEAD = re.compile("HEAD ([0-9a-f]+)")


class RefState(NamedTuple):
    refs: dict[str, str]  # by full name, with tags peeled
    detached: list[str]  # the HEADs of other worktrees that no ref names
    default: str | None  # the branch that the repository or its remote declares
    settings: dict[str, list[str]]  # of remotes and URLs
    shallow: list[str]  # the commits where the history is cut off
    tags_version: str  # it changes with any tag, or its message
    refs_version: str  # and this with any ref

    @property
    def is_partial(self) -> bool:
        return any(name.endswith((".promisor", ".partialclonefilter")) for name in self.settings)

    @property
    def has_trees(self) -> bool:
        filters = (values[-1] for name, values in self.settings.items() if name.endswith(".partialclonefilter"))
        return not any("tree:" in value for value in filters)

    @property
    def fingerprint(self) -> str:
        # A CI job has a new token in its remote's URL each time.
        settings = [(name, list(map(without_credentials, values))) for name, values in self.settings.items()]
        return self.refs_version + _digest((self.detached, self.default, settings, self.shallow))


def read_ref_state(folder: Path) -> RefState:
    return _state(folder, _listed_refs(folder))


def has_fingerprint(folder: Path, fingerprint: str) -> bool:
    """Where a ref has moved, one run of git tells."""
    listed = _listed_refs(folder)
    return fingerprint.startswith(_digest(listed)) and _state(folder, listed).fingerprint == fingerprint


def _digest(values: object) -> str:
    return hashlib.blake2s(ascii(values).encode(), digest_size=16).hexdigest()


def _listed_refs(folder: Path) -> list[str]:
    """-d peels tags, and tags of tags. Status 1 is an empty repository."""
    return list(filter(_INDEXED.search, git.lines(folder, "show-ref", "--head", "-d", fine=(0, 1))))


def _state(folder: Path, listed: list[str]) -> RefState:
    refs = {}
    for line in listed:
        commit, _, name = line.partition(" ")
        refs[name.removesuffix("^{}")] = commit
    settings: dict[str, list[str]] = {}
    for line in git.lines(folder, "config", "--get-regexp", r"^(remote\.|url\.|core\.bare$)", fine=(0, 1)):
        name, _, value = line.partition(" ")
        settings.setdefault(name, []).append(value)
    shared = folder / os.fsdecode(git.run(folder, "rev-parse", "--git-common-dir")[:-1])
    shallow = (shared / "shallow").read_text(errors="replace").split() if (shared / "shallow").is_file() else []
    worktrees = git.lines(folder, "worktree", "list", "--porcelain") if (shared / "worktrees").is_dir() else []
    heads = {found[1] for found in map(_WORKTREE_HEAD.fullmatch, worktrees) if found}
    is_bare = settings.get("core.bare", [""])[-1] == "true" and not (folder / ".git").exists()
    default = _declared_default(folder, refs, is_bare=is_bare)
    detached = sorted(heads.difference(refs.values()))
    tags_version = _digest([line for line in listed if " refs/tags/" in line])
    return RefState(refs, detached, default, settings, sorted(shallow), tags_version, _digest(listed))


def _declared_default(folder: Path, refs: dict[str, str], *, is_bare: bool) -> str | None:
    """A work tree's HEAD says only what happens to be checked out."""
    pointers = [f"refs/remotes/{remote}HEAD" for remote in REMOTES]
    if is_bare:
        pointers.append("HEAD")
    for pointer in filter(refs.__contains__, pointers):
        for target in git.lines(folder, "symbolic-ref", "--quiet", pointer, fine=(0, 1)):
            if target in refs:
                return target
    return None
