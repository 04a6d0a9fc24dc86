"""Reads the lines that commits added and removed."""

import pickle
import re
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import compress, islice, takewhile
from pathlib import Path
from typing import IO

from .. import limits
from ..batching import batches
from ..conventions.paths import ATTRIBUTES, kind_by_name
from ..errors import SourceError
from ..git.attributes import Attributes
from ..git.patches import END_OF_COMMIT, PatchReader, hunks_of, path_of
from ..store.packs.functions import function_lines
from ..store.packs.pack import DiffState, FileDiff

_BATCH_BYTES = 8 * limits.MIB
_BATCH_PATCHES = 5000
_FAILURES_BEFORE_A_SAMPLE = 2
_SAMPLE = 12
_LEAST_READABLE_SHARE = 0.25
_READERS = 2
_COMMITS_AT_ONCE = 2500
_LINE, _SIGN = re.compile(rb"\n[-+](.*)"), re.compile(rb"\n([-+])")

_Patch = tuple[str, bytes]  # a commit, with the patch of one file or END_OF_COMMIT


class DiffReader:
    def __init__(self, folder: Path, head: str, state: DiffState) -> None:
        """`head` is the commit whose .gitattributes count."""
        self._folder = folder
        self._head = head
        self._state = state
        self._reasons: dict[str, str | None] = {}  # by path, why the file is left out
        self.left_out: Counter[str] = Counter()
        self.failed = 0
        self._has_ended = False

    def read(self, commits: Sequence[str]) -> Generator[tuple[str, FileDiff | None], None, None]:
        """Each commit's files, and then the commit with None. One whose contents are missing is passed over."""
        with tempfile.TemporaryDirectory() as scratch:
            attributes = cache(partial(Attributes, self._folder, self._head, Path(scratch)))
            reader = PatchReader(self._folder, Path(scratch))
            patches_of = partial(self._readable_patches, reader, cache(partial(_lacks_most_contents, reader, commits)))
            is_few = len(commits) <= _COMMITS_AT_ONCE
            with closing(_batches(patches_of(commits)) if is_few else self._read_ahead(patches_of, commits)) as read:
                for batch in read:
                    yield from self._diffs(batch, attributes)

    def _read_ahead(
        self, patches_of: Callable[[Sequence[str]], Iterator[_Patch]], commits: Sequence[str]
    ) -> Generator[list[_Patch], None, None]:
        """Git takes twice as long as all the rest, so two run at once. What they give waits on disk for its turn."""
        from concurrent.futures import Future, ThreadPoolExecutor  # slow to load, and a few commits need no threads

        with ThreadPoolExecutor(_READERS) as threads:
            started: deque[Future[IO[bytes]]] = deque()
            try:
                for start in range(0, len(commits), _COMMITS_AT_ONCE):
                    patches = patches_of(commits[start : start + _COMMITS_AT_ONCE])
                    started.append(threads.submit(_spooled, takewhile(lambda _: not self._has_ended, patches)))
                    if len(started) > _READERS:
                        yield from _unspooled(started.popleft().result())
                while started:
                    yield from _unspooled(started.popleft().result())
            finally:
                self._has_ended = True  # or an interruption would wait for the threads to read on
                for reading in started:
                    reading.add_done_callback(lambda unread: unread.result().close())

    def _readable_patches(
        self, reader: PatchReader, is_hopeless: Callable[[], bool], commits: Sequence[str]
    ) -> Iterator[_Patch]:
        """Git stops at a commit whose contents are missing, so it is started again behind that one."""
        while commits and not self._has_ended:
            if self.failed >= _FAILURES_BEFORE_A_SAMPLE and is_hopeless():
                return
            done = files_given = 0
            try:
                for commit, patch in reader.read(commits):
                    yield commit, patch
                    files_given += 1
                    if patch == END_OF_COMMIT:
                        done, files_given = done + 1, 0
                return
            except SourceError:
                pass
            # A commit is known to have ended only when the next begins, so this one may well be whole.
            try:
                yield from islice(reader.read([commits[done]]), files_given, None)
            except SourceError:
                self.failed += 1
            commits = commits[done + 1 :]

    def _diffs(
        self, batch: list[_Patch], attributes: Callable[[], Attributes]
    ) -> Iterator[tuple[str, FileDiff | None]]:
        paths = [path_of(patch) for _, patch in batch]
        new_paths = {path for path in paths if path and path not in self._reasons}
        if new_paths:
            self._reasons |= _reasons_to_leave_out(new_paths, attributes(), self._state)
        for (commit, patch), path in zip(batch, paths, strict=True):
            if patch == END_OF_COMMIT:
                yield commit, None
            elif not path:
                if b"\nBinary files " in patch:  # else it was only renamed
                    self.left_out["binary"] += 1
            elif reason := self._reasons[path]:
                self.left_out[reason] += 1
            elif len(patch) > limits.DIFF_FILE_BYTES:
                self.left_out["huge file"] += 1
            else:
                yield commit, self._file_diff(path, patch)

    def _file_diff(self, path: str, patch: bytes) -> FileDiff:
        hunks = hunks_of(patch)
        if b"\r" in hunks:
            hunks = hunks.replace(b"\r\n", b"\n").removesuffix(b"\r")
        if not hunks.isascii():
            hunks = hunks.decode(errors="replace").encode()
        lines = _LINE.findall(hunks)
        signs = b"".join(_SIGN.findall(hunks))
        if len(hunks) > limits.DIFF_LINE_BYTES and max(map(len, lines), default=0) >= limits.DIFF_LINE_BYTES:
            is_short = [len(line) < limits.DIFF_LINE_BYTES for line in lines]  # the sign counts too
            edits = zip(lines, signs, strict=True)
            self.left_out["long line"] += len({edit for edit in edits if len(edit[0]) >= limits.DIFF_LINE_BYTES})
            lines, signs = list(compress(lines, is_short)), bytes(compress(signs, is_short))
        functions = function_lines(path, hunks)
        return FileDiff(path, lines + functions, signs + b"+" * len(functions))


def _lacks_most_contents(reader: PatchReader, commits: Sequence[str]) -> bool:
    """Judged by commits from all over the history. Each that fails costs a process, which adds up to minutes."""
    if len(commits) <= _SAMPLE:
        return False
    readable = 0
    for place in range(_SAMPLE):
        with suppress(SourceError):
            deque(reader.read([commits[place * len(commits) // _SAMPLE]]), maxlen=0)
            readable += 1
    return readable < _LEAST_READABLE_SHARE * _SAMPLE


def _batches(patches: Iterable[_Patch]) -> Generator[list[_Patch], None, None]:
    yield from batches(patches, lambda patch: len(patch[1]), _BATCH_PATCHES, _BATCH_BYTES)


def _spooled(patches: Iterable[_Patch]) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115
    for batch in _batches(patches):
        pickle.dump(batch, file)
    return file


def _unspooled(file: IO[bytes]) -> Iterator[list[_Patch]]:
    with file:
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield pickle.load(file)


def _reasons_to_leave_out(paths: set[str], attributes: Attributes, state: DiffState) -> dict[str, str | None]:
    """A path that is kept has None. The user's word wins over .gitattributes, and those over a file's name."""
    reasons = {path: kind_by_name(path) for path in paths}
    for path, name, value in attributes.of(paths, [*ATTRIBUTES, "diff"]):
        if name != "diff":
            reasons[path] = None if value in ("unset", "false") else ATTRIBUTES[name]
        elif value == "unset":
            reasons[path] = "binary"
    for path in paths:
        if state.exclude and _fits(path, state.exclude):
            reasons[path] = "excluded"
        elif state.include and _fits(path, state.include):
            reasons[path] = None
    return reasons


def _fits(path: str, patterns: str) -> bool:
    """A pattern names a file or a folder, at any depth."""
    wanted = filter(None, (pattern.strip().strip("/") for pattern in patterns.split(",")))
    return any(fnmatchcase(f"/{path}/", f"*/{pattern}/*") for pattern in wanted)
