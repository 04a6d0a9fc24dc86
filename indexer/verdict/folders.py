"""Reads a folder of source files that has no history. It follows no link, and runs nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import limits
from ..errors import QueryError


class Folder:
    """It is listed once, however many questions are put to it."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._by_name: dict[str, list[str]] = {}
        pending = [""]
        seen = 0
        with _explained():
            while pending:
                folder = pending.pop()
                with os.scandir(top / folder) as entries:
                    for entry in entries:
                        seen += 1
                        if seen > limits.FOLDER_ENTRIES:
                            raise QueryError(
                                f"{top} has over {limits.FOLDER_ENTRIES:,} files. Give a folder within it."
                            )
                        if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                            pending.append(f"{folder}{entry.name}/")
                        elif entry.is_file(follow_symlinks=False):
                            self._by_name.setdefault(entry.name, []).append(folder)

    def files_named(self, names: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Yields the plain files, by their paths from the top. None stands for one that is too large."""
        with _explained():
            for path in (folder + name for name in names for folder in self._by_name.get(name, ())):
                is_small = (self._top / path).stat().st_size <= limits.COMPARED_FILE_BYTES
                yield path, (self._top / path).read_bytes() if is_small else None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # what cannot be read may be a copy that lacks the change
        raise QueryError(f"Cannot read {error.filename}: {error.strerror}.") from None
