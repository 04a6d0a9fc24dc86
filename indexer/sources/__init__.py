"""Where messages come from: repositories, saved logs and published notes."""

import os
import re
from pathlib import Path

from ..errors import SourceError
from .protocol import Source

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh|file)://.+|[\w.][\w.-]*@[\w.-]+:.+", re.IGNORECASE)


def open_source(given: str) -> Source:
    """Tells what kind of source this is. Only a pipe is read at once, since it cannot be read twice."""
    from .clone import Clone
    from .files import Files, Piped
    from .repository import Repository, is_repository

    if given == "-":
        return Piped(given)
    if _URL.fullmatch(given) and not os.path.exists(given):
        return Clone(given)
    if not os.path.exists(given):
        raise SourceError(f"{given} does not exist. Give a repository, a git URL, a saved log or a folder of logs.")
    path = Path(given)
    if not path.is_dir() and not path.is_file():
        return Piped(given)
    if str(path.resolve()).encode(errors="replace").decode() != str(path.resolve()):
        raise SourceError(f"The path {given!a} is not valid UTF-8. Rename it.")
    return Repository(path) if is_repository(path) else Files(path)
