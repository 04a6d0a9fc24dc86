"""Reads the `.mailmap` of a commit."""

from pathlib import Path

from ..errors import SourceError
from .objects import read_files

MAILMAP = ".mailmap"


def read_mailmap(folder: Path, commit: str) -> str:
    """Git's own mapping would also read the work tree's file and the user's, so only the text is taken from it."""
    try:
        [data] = read_files(folder, [f"{commit}:{MAILMAP}"])
    except SourceError:  # a partial clone may lack the file
        return ""
    return (data or b"").decode(errors="replace")
