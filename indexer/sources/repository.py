"""Reads a git repository, and never changes it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from .. import limits
from ..conventions.forges import project_url
from ..history.owners import read_owners
from ..model.record import Entry, Json
from ..model.refs import Refs
from . import git
from .protocol import Reading, State, Warn

_INDEXED = ("refs/heads/", "refs/remotes/", "refs/tags/")
# Which line is the original and which the backport must not depend on what is checked out.
_MAIN_LINES = (
    *(f"refs/remotes/{remote}/HEAD" for remote in ("upstream", "origin")),
    *(f"refs/{place}/{name}" for name in ("main", "master") for place in ("heads", "remotes/origin")),
    "HEAD",
)
# An empty field starts each commit, since no path is empty. The options undo whatever the user has configured.
# --ignore-missing is for the old tips that a force push and gc removed, and counts only before --stdin.
_LOG = (
    *("log", "--ignore-missing", "--stdin", "-z", "--format=%x00%H%x00%P%x00%an%x00%ae%x00%cI%x00%at%x00%B"),
    *("--encoding=UTF-8", "--no-color", "--no-show-signature", "--no-notes", "--no-use-mailmap", "--no-decorate"),
)
_PATHS = (
    *("--name-only", "--root", "--diff-merges=first-parent", "--no-renames", "--no-relative", "--no-ext-diff"),
    *("--ignore-submodules=none", f"-O{os.devnull}"),
)


def is_repository(path: Path) -> bool:
    return os.path.exists(path / ".git") or all(os.path.exists(path / name) for name in ("HEAD", "objects", "refs"))


class Repository:
    kind = "repository"

    def __init__(self, path: Path) -> None:
        path = path.resolve()
        self.folder = path.parent if path.name == ".git" else path
        self.location = str(self.folder)
        self.default_name = self.folder.name.removesuffix(".git")

    def inspect(self, workspace: Path) -> State:
        self._refs = {}
        # -d peels tags, and tags of tags. Status 1 is an empty repository.
        for line in self._lines("show-ref", "--head", "-d", fine=(0, 1)):
            commit, _, name = line.partition(" ")
            if name == "HEAD" or name.startswith(_INDEXED):
                self._refs[name.removesuffix("^{}")] = commit
        settings = dict(
            line.partition(" ")[::2] for line in self._lines("config", "--get-regexp", "^remote\\.", fine=(0, 1))
        )
        self._filters = [value for name, value in settings.items() if name.endswith(".partialclonefilter")]
        self._is_partial = bool(self._filters) or any(name.endswith(".promisor") for name in settings)
        # A fork's PR numbers are those of its upstream.
        remotes = ["remote.upstream.url", "remote.origin.url", *(name for name in settings if name.endswith(".url"))]
        project = next(filter(None, (project_url(settings.get(name, "")) for name in remotes)), None)
        shallow = self.folder / self._lines("rev-parse", "--git-path", "shallow")[0]
        self._shallow = sorted(shallow.read_text().split()) if shallow.exists() else []
        return State(hashlib.sha256(repr((self._refs, project, self._shallow)).encode()).hexdigest(), project)

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        kinds = self._lines("cat-file", "--batch-check=%(objecttype)", stdin=_one_a_line(self._refs.values()))
        commits = {name: self._refs[name] for name, kind in zip(self._refs, kinds, strict=True) if kind == "commit"}
        order = [name for name in _MAIN_LINES if name in commits] + sorted(commits)
        refs = Refs(
            heads=list(dict.fromkeys(commits[name] for name in order)),
            tags={
                name[len("refs/tags/") :]: commit for name, commit in commits.items() if name.startswith("refs/tags/")
            },
            shallow=self._shallow,
        )
        has_trees = not any("tree:" in value for value in self._filters)
        if not has_trees:
            warn("This clone has no trees, so path: finds nothing in it. Clone with --filter=blob:none instead.")
        elif refs.heads:
            refs.owners_version, refs.owners = self._owners(refs.heads[0], earlier, warn)
        # Deepening a shallow clone gives known commits new parents.
        known = earlier.heads if earlier and earlier.shallow == refs.shallow else None
        revisions = _one_a_line([*refs.heads, *(f"^{head}" for head in known or ())])
        entries = self._entries(revisions, has_trees, warn) if refs.heads else iter(())
        return Reading(refs, entries, whole=known is None)

    def missing_owners(self) -> list[str]:
        """The blobs of the main line's OWNERS files that a partial clone lacks. Comes after `inspect`."""
        head = next((self._refs[name] for name in _MAIN_LINES if name in self._refs), None)
        return sorted(self._missing(head, self._owners_blobs(head))) if head else []

    def _lines(self, *arguments: str, stdin: str = "", fine: tuple[int, ...] = (0,)) -> list[str]:
        return git.run(self.folder, *arguments, stdin=stdin, fine=fine).decode(errors="replace").split("\n")[:-1]

    def _entries(self, revisions: str, with_paths: bool, warn: Warn) -> Iterator[Entry]:
        fields = _fields(git.stream(self.folder, *_LOG, *(_PATHS if with_paths else ()), "--", stdin=revisions))
        cut_off = set(self._shallow)
        next(fields, None)
        for commit in fields:
            parents, author, email, date, authored, message = (next(fields, b"") for _ in range(6))
            listed = b"\0".join(iter(lambda: next(fields, b""), b"")).removeprefix(b"\n").decode(errors="replace")
            paths = [path for path in listed.split("\0") if 0 < len(path) <= limits.PATH_CHARACTERS]
            key = commit.decode()
            if len(message) > limits.MESSAGE_BYTES:
                warn(f"Only the first {limits.MESSAGE_BYTES:,} bytes of the message of {key[:12]} are indexed.")
            yield Entry(
                key=key,
                message=message[: limits.MESSAGE_BYTES].decode(errors="replace"),
                parents=parents.decode().split(),
                author=author.decode(errors="replace") or None,
                email=email.decode(errors="replace") or None,
                date=_checked(date.decode(errors="replace")),
                authored=authored.decode() or None,
                # Where a shallow clone ends, git lists the whole tree as added.
                paths=[] if key in cut_off else paths,
            )

    def _owners_blobs(self, head: str) -> dict[str, str]:
        listing = git.run(self.folder, "ls-tree", "-r", "-z", "--full-tree", head).split(b"\0")
        blobs = {}
        for line in listing:
            if line.endswith((b"/OWNERS", b"\tOWNERS")) and line.startswith(b"100"):
                facts, _, path = line.decode(errors="replace").partition("\t")
                blobs[path.rpartition("/")[0]] = facts.split()[2]
        return blobs

    def _missing(self, head: str, blobs: dict[str, str]) -> set[str]:
        if not (blobs and self._is_partial):
            return set()
        objects = self._lines("rev-list", "--objects", "--missing=print", "--no-walk", head, "--")
        return {line[1:] for line in objects if line.startswith("?")}.intersection(blobs.values())

    def _owners(self, head: str, earlier: Refs | None, warn: Warn) -> tuple[str, dict[str, Json]]:
        blobs = self._owners_blobs(head)
        if missing := self._missing(head, blobs):
            warn(f"{len(missing)} OWNERS files are not in this partial clone, so they give no SIGs.")
            blobs = {folder: blob for folder, blob in blobs.items() if blob not in missing}
        version = hashlib.sha256(repr(blobs).encode()).hexdigest()
        if earlier and earlier.owners_version == version:
            return version, earlier.owners
        output = git.run(self.folder, "cat-file", "--batch", stdin=_one_a_line(blobs.values()))
        owners, position = {}, 0
        for folder in blobs:
            end = output.index(b"\n", position)
            size, position = output[position:end].split()[-1], end + 1
            if size.isdigit():  # else "missing"
                if found := read_owners(output[position : position + int(size)]):
                    owners[folder] = found
                position += int(size) + 1
        return version, owners


def _one_a_line(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


def _fields(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Splits at NUL, keeping of an oversized field only enough to tell that it is."""
    pending = b""
    for chunk in chunks:
        first, *rest = chunk.split(b"\0")
        if len(pending) <= limits.MESSAGE_BYTES:
            pending += first
        if rest:
            yield pending
            pending = rest.pop()
            yield from rest


def _checked(date: str) -> str | None:
    try:
        return datetime.fromisoformat(date).isoformat()
    except ValueError:  # git stores any date and offset that it is given
        return None
