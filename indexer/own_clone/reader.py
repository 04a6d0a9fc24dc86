"""Starts and stops the one process that reads a clone's changed lines in the background.

The process holds the lock of a file for as long as it lives, and ends when that file is deleted.
"""

import atexit
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ..locks import opened, try_lock

_GRACE_SECONDS = 2


def lock_file_of(index: Path) -> Path:
    return index.with_name("reader")


class Reader:
    def __init__(self, index: Path, *, is_trusted: bool) -> None:
        self._index = index
        self._is_trusted = is_trusted
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, source: str, *, detached: bool) -> bool:
        """Says whether one is running now. Unless it is `detached`, it ends with this process."""
        try:
            with opened(lock_file_of(self._index), os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW) as lock:
                if try_lock(lock):
                    self._spawn(source, lock, detached=detached)
        except OSError:  # then the index cannot be written either
            return False
        return True

    def may_be_running(self) -> bool:
        """Trying the lock would tell for sure, but could keep another command from starting one."""
        return lock_file_of(self._index).exists()

    def dismiss(self) -> None:
        """Whoever waits for the changed lines reads them faster than a process of low priority does."""
        with suppress(OSError):
            lock_file_of(self._index).unlink()

    def _spawn(self, source: str, lock: int, *, detached: bool) -> None:
        """The child inherits the lock, so there is no moment at which a second could start."""
        parent = 0 if detached else os.getpid()
        arguments = (self._index, source, lock, parent, int(self._is_trusted))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.reading", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            cwd="/",
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, filter(None, sys.path)))},
            start_new_session=True,
        )
        if not detached:
            atexit.unregister(self._end)
            atexit.register(self._end)

    def _end(self) -> None:
        assert self._process
        self._process.terminate()
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
