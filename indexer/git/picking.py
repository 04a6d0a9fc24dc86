"""Tries cherry-picks. What git writes for them goes to a scratch folder, so the repository stays as it is."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import QueryError, SourceError
from . import process as git
from .objects import paths_in, read_files

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_NOBODY = "nobody <nobody@invalid> 4000000000 +0000"  # git looks for a merge's base among the newest commits first
_HUNK = re.compile(rb"^@@ -([0-9]+)(?:,([0-9]+))? ", re.MULTILINE)
_MOST_FILES = 10  # whose conflicts are traced


class Picked(NamedTuple):
    tree: str
    is_clean: bool
    conflicts: list[str]


class Picker:
    """Raises SourceError where the repository, or some contents, are not at hand."""

    def __init__(self, folder: Path, branch: str, scratch: Path) -> None:
        """`branch` is the commit that it stands at."""
        _check_version(folder)
        facts = ("--path-format=absolute", "--git-dir", "--git-path", "objects", f"{branch}^{{tree}}")
        git_folder, objects, self.tree = os.fsdecode(git.run(folder, "rev-parse", *facts)).splitlines()
        (scratch / "objects" / "info").mkdir(parents=True)
        (scratch / "objects" / "info" / "alternates").write_bytes(os.fsencode(objects))
        work_tree = _with_attributes(folder, branch, scratch / "tree")
        places = {"GIT_DIR": git_folder, "GIT_WORK_TREE": work_tree, "GIT_OBJECT_DIRECTORY": scratch / "objects"}
        self._environment = git.OFFLINE | {name: str(place) for name, place in places.items()}
        self._folder = folder
        self._branch = branch
        self._work_tree = work_tree
        self._tried: dict[tuple[str, str], Picked] = {}

    def pick(self, tree: str, commit: str, parent: str | None) -> Picked:
        if (tree, commit) not in self._tried:
            # With the same parent as the commit, a merge of the two is its cherry-pick.
            ancestry = f"parent {parent}\n" if parent else ""
            text = f"tree {tree}\n{ancestry}author {_NOBODY}\ncommitter {_NOBODY}\n\n"
            ours = self._run("hash-object", "-w", "-t", "commit", "--stdin", stdin=text).decode().strip()
            merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--allow-unrelated-histories", ours, commit)
            result, _, rest = self._run(*merge, fine=(0, 1)).decode(errors="replace").partition("\0")
            if not result:
                raise SourceError(f"git could not merge {commit}.")
            paths = f"\0{rest}".partition("\0\0")[0].split("\0")  # its messages follow an empty name
            self._tried[tree, commit] = Picked(result, not rest, list(filter(None, paths)))
        return self._tried[tree, commit]

    def earlier_edits(self, tree: str, commit: str, parent: str, paths: Sequence[str]) -> list[str]:
        """The commits since the branch's fork that changed the lines where the commit and the tree disagree."""
        spans = [
            f"-L{first},{last}:{path}"
            for path in paths[:_MOST_FILES]
            for first, last in self._disputed(tree, commit, parent, path)
        ]
        files = ["--", *(f":(literal){path}" for path in paths[:_MOST_FILES])]  # a binary or renamed one has no spans
        log = ("log", "--format=%H", "--no-patch", "--no-textconv", "--no-ext-diff", parent, f"^{self._branch}")
        found = self._run(*log, *(spans or files)).decode(errors="replace") if paths else ""
        return re.findall("^[0-9a-f]{40,64}$", found, re.MULTILINE)

    def _disputed(self, tree: str, commit: str, parent: str, path: str) -> Iterator[tuple[int, int]]:
        """Spans of the parent's lines. Edits that only touch each other conflict too."""
        own = self._edited(parent, commit, path)
        if not own:
            return
        for start, end in self._edited(parent, tree, path):
            if any(start <= own_end and own_start <= end for own_start, own_end in own):
                yield (start + 1, end) if start < end else (max(start, 1), start + 1)

    def _edited(self, old: str, new: str, path: str) -> list[tuple[int, int]]:
        """For each hunk, how many of the old lines stand before its start and before its end."""
        diff = ("diff-tree", "-p", "-U0", "--no-renames", "--no-textconv", "--no-ext-diff", "--diff-filter=MD")
        hunks = _HUNK.findall(self._run(*diff, old, new, "--", f":(literal){path}"))
        sizes = ((int(line), int(count or 1)) for line, count in hunks)
        return [(line - 1, line - 1 + count) if count else (line, line) for line, count in sizes]

    def _run(self, *arguments: str, stdin: str = "", fine: Sequence[int] = (0,)) -> bytes:
        within = ("-C", str(self._work_tree))
        return git.run(self._folder, *within, *arguments, stdin=stdin, env=self._environment, fine=fine)


def _with_attributes(folder: Path, branch: str, work_tree: Path) -> Path:
    """A real pick obeys the branch's attributes, such as `merge=union`, and not those of what is checked out now."""
    work_tree.mkdir()
    named = (path for path in paths_in(folder, branch) if path.rpartition("/")[2] == ".gitattributes")
    paths = [path for path in named if path.isprintable() and {"", ".."}.isdisjoint(path.split("/"))]
    for path, data in zip(paths, read_files(folder, [f"{branch}:{path}" for path in paths]), strict=True):
        (work_tree / path).parent.mkdir(parents=True, exist_ok=True)
        (work_tree / path).write_bytes(data or b"")
    return work_tree


def _check_version(folder: Path) -> None:
    found = tuple(map(int, re.findall("[0-9]+", git.run(folder, "version").decode())[:2]))
    if found < _OLDEST_GIT:
        raise QueryError("To try a pick needs git {}.{} or later, and this is {}.{}.".format(*_OLDEST_GIT, *found))
