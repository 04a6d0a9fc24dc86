"""Brings an index of an older format, or of another analyser, up to date. It needs no source."""

import time

from .. import limits
from ..errors import IndexUnavailableError
from ..store.protocol import Engine
from ..types import Progress
from .rebuild import write_again


def upgrade(engine: Engine, progress: Progress) -> bool:
    """Whether this call did it. Of several that start at once, one does it and the others wait."""
    deadline = time.monotonic() + limits.REFRESH_SECONDS
    while True:
        try:
            with engine.writer(replace=True) as writer:
                if writer.snapshot.version.is_current:
                    return False
                write_again(engine.originals(), writer, engine.workspace, progress, unfinished_will_do=True)
                return True
        except IndexUnavailableError as error:
            if error.state in ("unwritable", "unreachable"):
                raise _cannot(engine.label, error) from error
            if error.state != "locked" or time.monotonic() > deadline:
                raise
        if engine.snapshot(any_format=True).version.is_current:
            return False
        progress(engine.label, "waiting for another writer", 0, None)


def _cannot(label: str, cause: IndexUnavailableError) -> IndexUnavailableError:
    return IndexUnavailableError(
        "older",
        f"The index at {label} has an older format, and could not be upgraded. It is unchanged. {cause} "
        "Run `commitdex rebuild` as a user who can write it, or make an upgraded copy with `commitdex copy NEW`.",
    )
