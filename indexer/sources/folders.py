"""Reads a folder of source files that has no history. It follows no link, and runs nothing."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import limits
from ..errors import QueryError


def files_below(top: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes | None]]:
    """The plain files whose names are wanted, by their paths from the top. None stands for one that is too large."""
    pending, seen = [""], 0
    try:
        while pending:
            with os.scandir(top / (folder := pending.pop())) as entries:
                for entry in entries:
                    if (seen := seen + 1) > limits.FOLDER_ENTRIES:
                        raise QueryError(f"{top} has over {limits.FOLDER_ENTRIES:,} files. Give a folder within it.")
                    if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                        pending.append(f"{folder}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False) and is_wanted(entry.name):
                        is_small = entry.stat().st_size <= limits.COMPARED_FILE_BYTES
                        yield folder + entry.name, Path(entry.path).read_bytes() if is_small else None
    except OSError as error:  # what cannot be read may be a copy that lacks the change
        raise QueryError(f"Cannot read {error.filename}: {error.strerror}.") from None
