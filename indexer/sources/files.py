"""Saved files as a source: one file, a folder of them, or a pipe. Opens them and picks the reader."""

import gzip
import hashlib
import os
import re
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, cast

from .. import limits
from ..errors import SourceError
from ..model.record import Entry
from ..model.refs import Refs
from ..parse.message import parse
from ..types import Warn
from .decoding import as_text, warn_if_garbled
from .logs import read_log
from .logs.common import USE_GIT_LOG
from .protocol import Reading, State
from .published import read_published

_NOT_A_LOG = re.compile(r"\..*|(?:README|LICEN[CS]E)\b.*|.*\.md|Thumbs\.db|desktop\.ini", re.IGNORECASE)


class Files:
    kind = "file"
    family = None

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.location = str(self._path)
        name = Path(os.path.abspath(path)).name
        self.default_name = name if path.is_dir() else Path(name.removesuffix(".gz")).stem

    def inspect(self, workspace: Path) -> State:
        with _naming(self._path.name):
            self._files = _files_in(self._path, workspace.resolve()) if self._path.is_dir() else [self._path]
            stats = [(str(path), path.stat()) for path in self._files]
        marks = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
        return State(hashlib.sha256(ascii(marks).encode()).hexdigest())

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        entries: list[Entry] = []
        for path in self._files:
            with _naming(path.name), path.open("rb") as file:
                entries += _read_file(file, path.name, warn, limits.LOG_RECORDS - len(entries))
        return Reading(Refs(), _numbered(entries), whole=True)


class Piped:
    kind = "stdin"
    family = None
    location = "-"
    default_name = "stdin"

    def __init__(self, given: str) -> None:
        if given == "-" and (sys.stdin is None or sys.stdin.isatty()):
            raise SourceError("Nothing is piped to standard input. Try: git log | commitdex index -")
        self._warnings: list[str] = []
        pipe = nullcontext(sys.stdin.buffer) if given == "-" else None
        with _naming("standard input"), pipe or open(given, "rb") as file, tempfile.TemporaryFile() as copy:
            for chunk in _limited(file):
                copy.write(chunk)
            copy.seek(0)
            entries = _read_file(copy, "standard input", self._warnings.append, limits.LOG_RECORDS)
        self.entries = list(_numbered(entries))

    def inspect(self, workspace: Path) -> State:
        digest = hashlib.sha256()
        for entry in self.entries:
            digest.update(ascii(entry).encode())
        return State(digest.hexdigest())

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        for warning in self._warnings:
            warn(warning)
        return Reading(Refs(), iter(self.entries), whole=True)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise SourceError(f"{name} {error}") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SourceError(f"{name} is a damaged gzip file ({error}). Save it again.") from error
    except OSError as error:
        raise SourceError(f"{name} cannot be read: {error.strerror}.") from error


def _files_in(folder: Path, workspace: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error  # to skip a folder would be to drop its records

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".") and Path(parent, name) != workspace]
        files += [path for name in names if not _NOT_A_LOG.fullmatch(name) and (path := Path(parent, name)).is_file()]
        if len(files) > limits.LOG_FILES:
            raise SourceError(
                f"holds over {limits.LOG_FILES:,} files. Give a folder of saved logs, or a repository's top folder."
            )
    if not files:
        raise SourceError("holds no saved logs, and is not the top folder of a git repository.")
    return sorted(files)


def _limited(file: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(limits.MIB):
        size += len(chunk)
        if size > limits.LOG_BYTES:
            raise SourceError(
                f"is over the limit of {limits.LOG_BYTES // limits.MIB:,} MiB. Index its repository instead."
            )
        yield chunk


def _read_file(file: IO[bytes], name: str, warn: Warn, room: int) -> list[Entry]:
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    if is_gzip:
        file = cast(IO[bytes], gzip.GzipFile(fileobj=file))
    # Measured first, since a small file can unpack to more lines than could be read in an hour.
    chunks = _limited(file)
    head = next(chunks, b"")
    size = len(head) + sum(map(len, chunks))
    file.seek(0)
    text = as_text(file, head)
    start = text.read(4096)
    text.seek(0)
    if "\0" in start:
        raise SourceError(f"is binary, or a log with NUL separators. {USE_GIT_LOG}")
    if not start:
        raise SourceError(f"is empty. {USE_GIT_LOG}")
    if name.lower().endswith((".json", ".json.gz")) or re.match(r'\s*(?:\{\s*["}]|\[\s*[{\]])', start):
        if size > limits.NOTES_FILE_BYTES:
            raise SourceError(f"is over the limit of {limits.NOTES_FILE_BYTES // limits.MIB} MiB for release notes.")
        entries = read_published(text.read())
    else:
        entries = _newest_first(list(islice(read_log(_lines(text), lambda said: warn(f"{name} {said}")), room + 1)))
    if len(entries) > room:
        raise SourceError(f"goes over the limit of {limits.LOG_RECORDS:,} records. Index its repository instead.")
    warn_if_garbled(name, (entry.message for entry in entries), warn)
    return _told_apart(entries)


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.MESSAGE_BYTES + 16):
        rest = line
        while len(rest) == limits.MESSAGE_BYTES + 16 and not rest.endswith("\n"):  # harmless in a patch
            rest = text.readline(limits.MESSAGE_BYTES + 16)
        yield line.rstrip("\r\n").removeprefix("\ufeff")  # joined files have a mark at each start


def _newest_first(entries: list[Entry]) -> list[Entry]:
    """Undoes --reverse. Parents tell the order best; a log that shows none has its dates."""
    places = {entry.key[:7]: place for place, entry in enumerate(entries)}
    steps = [places.get(parent[:7], place) - place for place, entry in enumerate(entries) for parent in entry.parents]
    if not any(steps):
        moments = (datetime.fromisoformat(entry.date).timestamp() for entry in entries if entry.date)
        steps = [int(one - two) for one, two in pairwise(moments)]
    return entries[::-1] if sum(step < 0 for step in steps) > 2 * sum(step > 0 for step in steps) else entries


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Records with no hash can have the same text. Counting from the oldest keeps their ids when the log grows."""
    keys: Counter[str] = Counter()
    message_fingerprints: Counter[int] = Counter()
    for number, entry in reversed(list(enumerate(entries))):
        if entry.key.startswith("m"):
            message_fingerprint = parse(entry.message).message_fingerprint()
            key = f"{entry.key}-{keys[entry.key] + 1}" if keys[entry.key] else entry.key
            entries[number] = entry._replace(
                key=key, occurrence=message_fingerprints[message_fingerprint] if message_fingerprint else 0
            )
            keys[entry.key] += 1
            message_fingerprints[message_fingerprint] += 1
    return entries


def _numbered(entries: list[Entry]) -> Iterator[Entry]:
    """Files that overlap give each record once."""
    distinct: dict[str, Entry] = {}
    for entry in entries:
        distinct.setdefault(entry.key, entry)
    return (entry._replace(position=len(distinct) - number) for number, entry in enumerate(distinct.values()))
