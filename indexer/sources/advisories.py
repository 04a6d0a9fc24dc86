"""Advisories as a source: a file, a folder or a zip of them. It has no records; its advisories join repositories."""

import hashlib
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .. import limits
from ..errors import SourceError
from ..model.advisory import Advisory, Database
from ..model.refs import Refs
from ..store.protocol import ADVISORIES
from ..types import Warn
from .protocol import Reading, State

_ENDINGS = (".json", ".yaml", ".yml")
_OSV_KEY = re.compile(
    r'^(?:aliases|affected|modified):|"(?:schema_version|aliases|affected|modified)"\s*:', re.MULTILINE
)
_LISTINGS = re.compile(r"(?:^|/)(?:\.|__MACOSX/|index/)")  # hidden files, and the lists beside Go's advisories
_FIRST_FILES = 20
_FIRST_BYTES = 1 << 16


def holds_advisories(given: str | os.PathLike[str]) -> bool:
    """Whether `index` takes this path for advisories. It looks only at the start of the first few files."""
    path = Path(given)
    with suppress(OSError):
        if path.is_file() and path.suffix.lower() in (".zip", ".yaml", ".yml"):
            return True
        for file in islice(_files_in(path), _FIRST_FILES):
            with file.open("rb") as opened:
                start = opened.read(_FIRST_BYTES)
            if _OSV_KEY.search(start.decode(json.detect_encoding(start), "replace")):
                return True
    return False


class Advisories:
    kind = ADVISORIES
    family = None

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.location = str(self._path)
        self.default_name = self._path.name if path.is_dir() else self._path.stem

    def inspect(self, workspace: Path) -> State:
        is_zip = self._path.suffix.lower() == ".zip" and self._path.is_file()
        try:
            self._files = [] if is_zip else list(islice(_files_in(self._path), limits.ADVISORY_FILES + 1))
            stats = [(str(path), path.stat()) for path in self._files or [self._path]]
        except OSError as error:
            raise SourceError(f"{error.filename} cannot be read: {error.strerror}.") from error
        _require_within_limits(len(stats), sum(stat.st_size for _, stat in stats))
        marks = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
        return State(hashlib.sha256(ascii(marks).encode()).hexdigest())

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        return Reading(Refs(), iter(()), whole=True, database=lambda stored: self._database(stored, warn))

    def _database(self, earlier: Database, warn: Warn) -> Database:
        """A bad file keeps the advisories that it had."""
        from .osv import read_osv  # slow to load

        advisories = list[Advisory]()
        faults = dict[str, str]()
        for name, data in self._contents():
            name = name.encode(errors="replace").decode()
            try:
                if len(data) > limits.ADVISORY_FILE_BYTES:
                    raise SourceError(f"is over the limit of {limits.ADVISORY_FILE_BYTES // limits.MIB} MiB.")
                advisories += read_osv(data, name)
            except SourceError as error:
                faults[name] = f"{name} {error}"
        if not advisories:
            raise SourceError(next(iter(faults.values()), "It holds no advisories in the format of OSV."))
        for fault in faults.values():
            warn(fault)
        return Database([*advisories, *(each for each in earlier.advisories if each.file in faults)], list(faults))

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        top = self._path if self._path.is_dir() else self._path.parent
        most = limits.ADVISORY_FILE_BYTES + 1
        try:
            for path in self._files:
                with path.open("rb") as file:
                    yield str(path.relative_to(top)), file.read(most)
            if self._files or self._path.is_dir():
                return
            with zipfile.ZipFile(self._path) as archive:
                # Unpacking stops at the size that the zip states, so that size can be trusted.
                _require_within_limits(len(archive.filelist), sum(each.file_size for each in archive.filelist))
                for member in sorted(archive.filelist, key=lambda each: each.filename):
                    if _is_wanted(member.filename):
                        with archive.open(member) as file:
                            yield member.filename, file.read(most)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise SourceError(f"It is a damaged or encrypted zip ({error}). Download it again.") from error
        except OSError as error:
            raise SourceError(f"{error.filename or self._path} cannot be read: {error.strerror or error}.") from error


def _files_in(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # to skip a folder would be to drop its advisories

    if not path.is_dir():
        if path.is_file() and path.name.lower().endswith(_ENDINGS):
            yield path
        return
    for parent, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names))
        yield from (file for file in files if _is_wanted(str(file.relative_to(path))) and file.is_file())


def _is_wanted(name: str) -> bool:
    return name.lower().endswith(_ENDINGS) and not _LISTINGS.search(name)


def _require_within_limits(files: int, size: int) -> None:
    remedy = "Give the advisories of one ecosystem."
    if files > limits.ADVISORY_FILES:
        raise SourceError(f"It holds over {limits.ADVISORY_FILES:,} files, which is the limit. {remedy}")
    if size > limits.ADVISORY_BYTES:
        raise SourceError(f"Unpacked, it is over the limit of {limits.ADVISORY_BYTES // limits.MIB:,} MiB. {remedy}")
