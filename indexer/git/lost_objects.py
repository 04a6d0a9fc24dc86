"""Erases the objects that a force push leaves behind in a clone of our own.

A clone has a mark while it is known to hold none. So the next refresh finishes the job of one that was killed.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SourceError
from . import process as git

_MARK = "commitdex-clean"
# The user's settings could spare a large pack, move the objects to a cruft pack, or leave a stale commit graph.
_SETTINGS = ("-c", "gc.bigPackThreshold=0", "-c", "gc.cruftPacks=false", "-c", "gc.writeCommitGraph=true")


def mark_clean(folder: Path) -> None:
    (folder / _MARK).touch()


@contextmanager
def watching(folder: Path) -> Iterator[None]:
    """Goes around a fetch. The clone keeps its mark if the refs still reach all that they reached before."""
    was_clean = (folder / _MARK).exists()
    before = _tips(folder)
    (folder / _MARK).unlink(missing_ok=True)
    try:
        yield
    except SourceError:
        if was_clean and _tips(folder) == before:  # a server that is down must not cost a repacking
            mark_clean(folder)
        raise
    if was_clean and _reaches_all(folder, before):
        mark_clean(folder)


def erase(folder: Path) -> None:
    """Packs the clone anew, unless it has the mark."""
    if (folder / _MARK).exists():
        return
    shutil.rmtree(folder / "logs", ignore_errors=True)  # a reflog keeps its commits alive
    for keep in folder.glob("objects/pack/*.keep"):  # a fetch that was killed leaves one
        keep.unlink()
    git.run(folder, *_SETTINGS, "gc", "--quiet", "--force", "--prune=now")
    mark_clean(folder)


def _tips(folder: Path) -> set[str]:
    return set(git.lines(folder, "for-each-ref", "--format=%(objectname)"))


def _reaches_all(folder: Path, earlier_tips: set[str]) -> bool:
    tips = _tips(folder)
    if earlier_tips <= tips:
        return True
    revisions = [*(earlier_tips - tips), *(f"^{tip}" for tip in tips)]
    # With --objects, git also lists an annotated tag that was replaced.
    return not git.run(folder, "rev-list", "--objects", "--max-count=1", "--stdin", stdin=git.one_a_line(revisions))
