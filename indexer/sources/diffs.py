"""Reads the lines that commits added and removed."""

import pickle
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from .. import limits
from ..conventions.functions import LANGUAGES
from ..conventions.paths import ATTRIBUTES, kind_by_name
from ..errors import SourceError
from ..git import process as git
from ..git.patches import PATCH_MARK, PATCHES, path_of
from ..store.packs.functions import function_lines
from ..store.packs.pack import DiffState, FileDiff

_BATCH_BYTES = 8 * limits.MIB
_MOST_FAILURES = 10
_READERS, _COMMITS_AT_ONCE = 2, 2500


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
            for commit, patch in self._read_ahead(list(commits), _naming_functions(Path(scratch, "drivers"))):
                batch.append((commit, patch))
                if (size := size + len(patch) + 1000) > _BATCH_BYTES:
                    yield from self._diffs(batch, attributes)
                    batch, size = [], 0
            yield from self._diffs(batch, attributes)

    def _read_ahead(self, commits: list[str], options: list[str]) -> Iterator[tuple[str, bytes]]:
        """Git takes twice as long as all the rest, so two run at once. What they give waits on disk for its turn."""

        def spool(some: list[str]) -> IO[bytes]:
            file = tempfile.TemporaryFile()  # noqa: SIM115
            for patch in self._patches(some, options):
                pickle.dump(patch, file)
            return file

        with ThreadPoolExecutor(_READERS) as readers:
            started: deque[Future[IO[bytes]]] = deque()
            for start in range(0, len(commits), _COMMITS_AT_ONCE):
                started.append(readers.submit(spool, commits[start : start + _COMMITS_AT_ONCE]))
                if len(started) > _READERS:
                    yield from _unspooled(started.popleft().result())
            for reading in started:
                yield from _unspooled(reading.result())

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


def _unspooled(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with file:
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield pickle.load(file)


def _naming_functions(attributes: Path) -> list[str]:
    """Options with which git puts the name of the function around each hunk into its heading."""
    rules = (f"*.{ending} diff={name}\n" for name, (endings, _) in LANGUAGES.items() for ending in endings.split())
    attributes.write_text("".join(rules))
    settings = [f"diff.{name}.xfuncname=" + "\n".join(patterns) for name, (_, patterns) in LANGUAGES.items()]
    return [part for setting in (f"core.attributesFile={attributes}", *settings) for part in ("-c", setting)]


def _fits(path: str, patterns: str) -> bool:
    """A pattern names a file or a folder, at any depth."""
    wanted = filter(None, (pattern.strip().strip("/") for pattern in patterns.split(",")))
    return any(fnmatchcase(f"/{path}/", f"*/{pattern}/*") for pattern in wanted)
