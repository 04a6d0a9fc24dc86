"""Advisories as a source: a file, a folder or an archive. It has no records; its advisories join repositories."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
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
from .unpacking import Document, Unpacker, files_in, is_archive, require_within_limits

_OSV_KEY = re.compile(
    r'^(?:aliases|affected|modified):|"(?:schema_version|aliases|affected|modified)"\s*:', re.MULTILINE
)
_ENDINGS = re.compile(r"(?<=.)(?:\.(?:tar|json|ya?ml))?\.\w+$", re.IGNORECASE)
_FIRST_FILES = 20
_FIRST_BYTES = 1 << 16


def holds_advisories(given: str | os.PathLike[str]) -> bool:
    """Whether `index` takes this path for advisories. It looks only at the start of the first few files."""
    path = Path(given)
    with suppress(OSError, SourceError):
        if path.is_file() and (is_archive(path.name) or path.suffix.lower() in (".yaml", ".yml")):
            return True
        for _, start in islice(_documents(path, files_in(path), _FIRST_BYTES), _FIRST_FILES):
            if _OSV_KEY.search(start.decode(json.detect_encoding(start), "replace")):
                return True
    return False


class Advisories:
    kind = ADVISORIES
    family = None

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.location = str(self._path)
        self.default_name = self._path.name if path.is_dir() else _ENDINGS.sub("", self._path.name)

    def inspect(self, workspace: Path) -> State:
        try:
            self._files = list(islice(files_in(self._path), limits.ADVISORY_FILES + 1))
            stats = [(str(path), path.stat()) for path in self._files or [self._path]]
        except OSError as error:
            raise SourceError(f"{error.filename} cannot be read: {error.strerror}.") from error
        require_within_limits(len(stats), sum(stat.st_size for _, stat in stats))
        marks = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
        return State(hashlib.sha256(ascii(marks).encode()).hexdigest())

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        return Reading(Refs(), iter(()), whole=True, database=lambda stored: self._database(stored, warn))

    def _database(self, earlier: Database, warn: Warn) -> Database:
        """A bad file keeps the advisories that it had."""
        from .osv import read_osv  # slow to load

        advisories = list[Advisory]()
        faults = dict[str, str]()
        for name, data in _documents(self._path, self._files, limits.ADVISORY_FILE_BYTES + 1):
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


def _documents(source: Path, files: Iterable[Path], most_bytes: int) -> Iterator[Document]:
    top = source if source.is_dir() else source.parent
    unpacker = Unpacker(most_bytes)
    for path in files:
        yield from unpacker.documents(path, str(path.relative_to(top)))
