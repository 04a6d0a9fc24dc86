"""Where messages come from: repositories, saved logs and published notes."""

import os
import re
from pathlib import Path

from ..errors import SourceError
from ..forge import without_credentials
from .protocol import Source

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh|file)://.+|[\w.][\w.-]*@[\w.-]+:.+", re.IGNORECASE)
_UNDECODED = re.compile("[\ud800-\udfff]")


def open_source(given: str) -> Source:
    """Tells what kind of source this is. Only a pipe is read at once, since it cannot be read twice."""
    from .clone import Clone
    from .files import Files, Piped
    from .repository import Repository, is_repository

    if given == "-":
        return Piped(given)
    shown, exists = without_credentials(given), os.path.exists(given)
    if _UNDECODED.search(os.path.realpath(given) if exists else given):
        raise SourceError(f"{shown!a} is not valid UTF-8. Rename it.")
    if not exists and _URL.fullmatch(given):
        return Clone(given)
    if not exists:
        raise SourceError(f"{shown} does not exist. Give a repository, a git URL, a saved log or a folder of logs.")
    path = Path(given)
    if not path.is_dir() and not path.is_file():
        return Piped(given)
    return Repository(path) if is_repository(path) else Files(path)
