"""The default engine: a Whoosh index in a folder.

The fields that people know are in Whoosh's format, and stock Whoosh searches them. Its matchers and collectors return
wrong results (docs/architecture.md), so we evaluate ourselves.
"""

import warnings
from contextlib import AbstractContextManager
from pathlib import Path

from ...errors import IndexUnavailableError
from ..format1.folder import Format1Folder
from ..protocol import Originals, Writer, damaged, missing_index, require_version
from . import manifest
from .check import find_faults
from .snapshot import WhooshSnapshot

_LOCK_WAIT_SECONDS = 5


class WhooshEngine:
    def __init__(self, folder: Path, *, named: bool, patient: bool) -> None:
        self.workspace = folder.expanduser().absolute()
        self.label = str(folder)
        self._named = named
        self._wait = _LOCK_WAIT_SECONDS if patient else 0
        self._latest: tuple[bytes, WhooshSnapshot] | None = None

    def snapshot(self, *, any_format: bool = False) -> WhooshSnapshot:
        snapshot = self.open()
        if snapshot is None or not snapshot.manifest.generation:
            raise missing_index(self.label)
        require_version(snapshot.version, self.label, older_will_do=any_format)
        return snapshot

    def originals(self) -> Originals:
        snapshot = self.snapshot(any_format=True)
        if snapshot.version.format == 1:
            return Format1Folder(self.workspace, self.label, snapshot.manifest._asdict())
        snapshot.hold()
        return snapshot

    def open(self) -> WhooshSnapshot | None:
        """What is published now; None where no index was ever begun."""
        latest = self._latest
        while (data := manifest.read(self.workspace, self.label)) is not None:
            if latest and latest[0] == data:
                return latest[1]
            parsed = manifest.parse(data, self.label, signed=not self._named)
            try:
                snapshot = WhooshSnapshot(self.workspace, self.label, parsed, latest and latest[1])
            except OSError as error:
                if manifest.read(self.workspace, self.label) == data:
                    cause = f"{Path(error.filename or 'a segment').name} cannot be read ({error.strerror})"
                    raise damaged(self.label, cause) from error
                continue  # a writer published meanwhile, and cleared what it replaced
            self._latest = (data, snapshot)
            return snapshot
        return None

    def writer(self, *, replace: bool = False) -> AbstractContextManager[Writer]:
        if not self._named and self.workspace.is_symlink() and not self.open():
            message = f"{self.label} is a symbolic link that may have come with a checkout. Name it with --index."
            raise IndexUnavailableError("untrusted", message)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Whoosh 2.7.4 predates Python's stricter compiler
            from .writer import writing
        return writing(self.workspace, self.label, self.open, self._wait, replace=replace)

    def check(self) -> list[str]:

        return find_faults(self.workspace, self.label, self.originals, signed=not self._named)
