"""Reads the lines that commits added and removed."""

import codecs
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from .. import limits
from ..conventions.functions import LANGUAGES
from ..conventions.paths import ATTRIBUTES, kind_by_name
from ..diffs.functions import function_lines
from ..diffs.packs import DiffState, FileDiff
from ..errors import SourceError
from . import git

# No changed line can start so, since each has a + or a - in front. A commit's own header has its hash behind it.
PATCH_MARK = b"\ndiff --git "
PATCHES = (
    *("-c", "core.quotePath=false", "-c", f"core.bigFileThreshold={4 * limits.DIFF_FILE_BYTES}"),
    # Or git would map every pack whole, and its memory would grow with the repository.
    *("-c", "core.packedGitLimit=256m", "-c", "core.packedGitWindowSize=32m", "diff-tree", "--stdin"),
    *("--always", "--root", "-r", "--patch", "--unified=0", "--find-renames", "--diff-algorithm=myers", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules", f"-O{os.devnull}", "--format=%ndiff --git %H"),
)
_BATCH_BYTES = 8 * limits.MIB
_MOST_FAILURES = 10


class DiffReader:
    def __init__(self, folder: Path, head: str, state: DiffState) -> None:
        """`head` is the commit whose .gitattributes count."""
        self._folder, self._head, self._state = folder, head, state
        self._reasons: dict[str, str | None] = {}
        self.left_out: Counter[str] = Counter()
        self.failed = 0

    def read(self, commits: Sequence[str]) -> Iterator[tuple[str, FileDiff | None]]:
        """Each commit's files, and then the commit with None. One whose contents are missing is passed over."""
        with tempfile.TemporaryDirectory() as scratch:
            attributes = self._attributes_index(Path(scratch, "index"))
            batch, size = list[tuple[str, bytes]](), 0
            for commit, patch in self._patches(list(commits), _naming_functions(Path(scratch, "drivers"))):
                batch.append((commit, patch))
                if (size := size + len(patch) + 1000) > _BATCH_BYTES:
                    yield from self._diffs(batch, attributes)
                    batch, size = [], 0
            yield from self._diffs(batch, attributes)

    def _patches(self, commits: list[str], options: list[str]) -> Iterator[tuple[str, bytes]]:
        while commits and self.failed < _MOST_FAILURES:
            done, begun = 0, False
            output = git.stream(self._folder, *options, *PATCHES, stdin="".join(f"{commit}\n" for commit in commits))
            try:
                for part in git.split(output, PATCH_MARK, limits.DIFF_FILE_BYTES):
                    if part.startswith((b"a/", b'"a/')):
                        yield commits[done], part
                    elif begun:
                        yield commits[done], b""
                        done += 1
                    begun = True
                yield commits[done], b""
                return
            except SourceError:
                self.failed += 1
                commits = commits[done + 1 :]

    def _diffs(self, batch: list[tuple[str, bytes]], attributes: Path | None) -> Iterator[tuple[str, FileDiff | None]]:
        paths = [path_of(patch[: patch.find(b"\n@@")]) if patch else None for _, patch in batch]
        self._judge({path for path in paths if path and path not in self._reasons}, attributes)
        for (commit, patch), path in zip(batch, paths, strict=True):
            if not patch:
                yield commit, None
            elif not path:  # binary, or only renamed
                self.left_out["binary"] += b"\nBinary files " in patch
            elif reason := self._reasons[path] or ("huge file" if len(patch) > limits.DIFF_FILE_BYTES else None):
                self.left_out[reason] += 1
            else:
                hunks = patch[patch.find(b"\n@@") :].replace(b"\r\n", b"\n").removesuffix(b"\r")
                hunks = hunks if hunks.isascii() else hunks.decode(errors="replace").encode()
                lines = [line for line in dict.fromkeys(hunks.split(b"\n")) if line[:1] in (b"+", b"-")]
                if max(map(len, lines), default=0) > limits.DIFF_LINE_BYTES:
                    count, lines = len(lines), [line for line in lines if len(line) <= limits.DIFF_LINE_BYTES]
                    self.left_out["long line"] += count - len(lines)
                yield commit, FileDiff(path, [*lines, *(b"+" + line for line in function_lines(path, hunks))])

    def _judge(self, paths: set[str], attributes: Path | None) -> None:
        """The user's word wins over .gitattributes, and those over a file's name."""
        self._reasons |= {path: kind_by_name(path) for path in paths}
        if attributes and paths:
            asked, env = "".join(f"{path}\0" for path in paths), git.OFFLINE | {"GIT_INDEX_FILE": str(attributes)}
            said = git.run(
                self._folder, "check-attr", "--cached", "--stdin", "-z", *ATTRIBUTES, "diff", stdin=asked, env=env
            )
            fields = said.decode(errors="replace").split("\0")
            for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
                if name == "diff":
                    self._reasons[path] = "binary" if value == "unset" else self._reasons[path]
                elif value != "unspecified":
                    self._reasons[path] = None if value in ("unset", "false") else ATTRIBUTES[name]
        for path in paths if self._state.include or self._state.exclude else ():
            if _fits(path, self._state.exclude):
                self._reasons[path] = "excluded"
            elif _fits(path, self._state.include):
                self._reasons[path] = None

    def _attributes_index(self, index: Path) -> Path | None:
        """Before 2.40, git reads a commit's attributes only through an index file. This one is ours alone."""
        try:
            if b".gitattributes\0" not in git.run(
                self._folder, "ls-tree", "-r", "-z", "--name-only", "--full-tree", self._head
            ):
                return None
            options = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
            git.run(self._folder, *options, "read-tree", self._head, env=git.OFFLINE | {"GIT_INDEX_FILE": str(index)})
        except SourceError:  # a tree is missing
            return None
        return index


def _naming_functions(attributes: Path) -> list[str]:
    """Options with which git puts the name of the function around each hunk into its heading."""
    rules = (f"*.{ending} diff={name}\n" for name, (endings, _) in LANGUAGES.items() for ending in endings.split())
    attributes.write_text("".join(rules))
    settings = [f"diff.{name}.xfuncname=" + "\n".join(patterns) for name, (_, patterns) in LANGUAGES.items()]
    return [part for setting in (f"core.attributesFile={attributes}", *settings) for part in ("-c", setting)]


def lines_touched(
    folder: Path, commits: Sequence[str], paths: Collection[str], context: int
) -> dict[tuple[str, str], set[str]]:
    """By commit and path, the lines that it removed and those around its hunks, without their indents."""
    asked = (*PATCHES, f"--unified={context}", "--no-renames", "--", *(f":(literal){path}" for path in sorted(paths)))
    output = git.stream(folder, *asked, stdin="".join(f"{commit}\n" for commit in commits))
    found, commit = {}, ""
    for part in git.split(output, PATCH_MARK, limits.DIFF_FILE_BYTES):
        header, _, hunks = part.partition(b"\n@@")
        if not part.startswith((b"a/", b'"a/')):
            commit = part.decode().strip()
        elif path := path_of(header):
            lines = hunks.decode(errors="replace").split("\n")[1:]
            found[commit, path] = {line[1:].strip() for line in lines if line[:1] in ("-", " ")}
    return found


def path_of(header: bytes) -> str | None:
    """A file's new name; its old one if it was deleted."""
    before, found, after = header.rpartition(b"\n+++ ")
    name = (before.rpartition(b"\n--- ")[2] if after == b"/dev/null" else after).removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name[2:].decode(errors="replace") if found else None


def _fits(path: str, patterns: str) -> bool:
    """A pattern names a file or a folder, at any depth."""
    wanted = filter(None, (pattern.strip().strip("/") for pattern in patterns.split(",")))
    return any(fnmatchcase(f"/{path}/", f"*/{pattern}/*") for pattern in wanted)
