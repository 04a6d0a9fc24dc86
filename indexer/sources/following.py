"""Asks git what only it can tell: a file's history through renames, a revision's commit, and a line's."""

import re
from contextlib import suppress
from pathlib import Path

from ..errors import SourceError
from . import git

_FILE_LINE = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]*)?")


def followed(folder: Path, head: str, path: str) -> list[str]:
    log = ("--literal-pathspecs", "log", "--follow", "--format=%H", "--no-show-signature")
    try:
        return git.run(folder, *log, head, "--", path).decode().split()
    except SourceError:  # without contents, git can still follow a file that was moved as it was
        return git.run(folder, *log, "-M100%", head, "--", path).decode().split()


def commit_named(top: Path, here: Path, reference: str) -> str | None:
    """For any revision, or for FILE:LINE as an editor or a compiler prints it."""
    if (place := _FILE_LINE.fullmatch(reference)) and (file := _file(top, here, place[1])):
        said = git.run(top, "blame", "--porcelain", f"-L{place[2]},{place[2]}", "--", str(file))
        if not said.partition(b" ")[0].strip(b"0"):
            raise SourceError(f"{reference} is not committed yet.")
        return said.partition(b" ")[0].decode()
    with suppress(SourceError):
        found = git.run(top, "rev-parse", "--verify", "--end-of-options", reference).decode().strip()
        return git.run(top, "rev-parse", "--verify", "--end-of-options", f"{found}^{{commit}}").decode().strip()
    return None


def _file(top: Path, here: Path, name: str) -> Path | None:
    with suppress(OSError):
        options = ((folder / name).resolve() for folder in (here, top))
        return next((path for path in options if path.is_relative_to(top) and path.is_file()), None)
    return None
