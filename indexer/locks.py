"""Locks on files and folders. The system ends one with the last process that has its descriptor."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_RETRY_SECONDS = 0.05


@contextmanager
def opened(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int, seconds: float = 0) -> bool:
    """Says whether it got the lock within this time."""
    gives_up = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= gives_up:
                return False
            time.sleep(_RETRY_SECONDS)
        else:
            return True


def unlock(descriptor: int) -> None:
    """Unlike closing it, this also ends the lock for a process that was forked meanwhile."""
    fcntl.flock(descriptor, fcntl.LOCK_UN)
