"""Where messages come from: repositories, saved logs, published notes and advisories."""

import os
import re
from pathlib import Path

from ..conventions.forges import without_credentials
from ..errors import SourceError
from .clone import Clone
from .protocol import Source
from .repository import Repository, is_repository

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh|file)://.+|[\w.][\w.-]*@[\w.-]+:.+", re.IGNORECASE | re.DOTALL)
_UNDECODED = re.compile("[\ud800-\udfff]")


def open_source(given: str) -> Source:
    """Tells what kind of source this is. Only a pipe is read at once, since it cannot be read twice."""
    if given == "-":
        return _from_files(given)
    shown = without_credentials(given)
    exists = os.path.exists(given)
    if _UNDECODED.search(os.path.realpath(given) if exists else given):
        raise SourceError(f"{shown!a} is not valid UTF-8. Rename it.")
    if not exists and _URL.fullmatch(given):
        return Clone(given)
    if not exists:
        raise SourceError(f"{shown} does not exist. Give a repository, a git URL, a saved log or a folder of logs.")
    return Repository(Path(given)) if is_repository(Path(given)) else _from_files(given)


def _from_files(given: str) -> Source:
    # Slow to load, and refreshing a repository has no need of them.
    from .advisories import Advisories, holds_advisories
    from .files import Files, Piped

    if given != "-" and holds_advisories(given):
        return Advisories(Path(given))
    is_saved = given != "-" and (os.path.isdir(given) or os.path.isfile(given))
    return Files(Path(given)) if is_saved else Piped(given)
