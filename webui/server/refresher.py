"""Refreshes the sources now and then. A child process does it, so that it shares no interpreter lock with searches."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import indexer

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
_NICENESS = 5


@contextmanager
def refreshing(index: str | None, seconds: float, report: Callable[[str], None]) -> Iterator[None]:
    """Rests `seconds` between refreshes. Leaving the context ends one that is under way."""
    stopping = threading.Event()

    def repeat() -> None:
        # The child inherits this. An interrupt while Python is still starting would print a traceback.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        while not stopping.wait(seconds):
            try:
                _refresh(index, stopping, report)
            except OSError as error:
                report(f"The refresh could not start: {error.strerror}.")

    thread = threading.Thread(target=repeat, name="refresher")
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _refresh(index: str | None, stopping: threading.Event, report: Callable[[str], None]) -> None:
    # Not an argument, since a URL's password would show in `ps`. An index that nobody named stays so, and untrusted.
    environment = os.environ | ({"COMMITDEX_INDEX": index} if index else {})
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    # -P keeps the current folder's modules out. With a session of its own, ssh has no terminal to wait at.
    command = [sys.executable, "-P", "-m", "indexer", "index"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True) as child:
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, child.pid, _NICENESS)
        for _ in range(int(indexer.limits.REFRESH_SECONDS / _POLL_SECONDS)):
            if stopping.wait(_POLL_SECONDS) or child.poll() is not None:
                break
        else:
            report(f"The refresh was stopped at the limit of {indexer.limits.REFRESH_SECONDS:,} seconds.")
        if child.poll() is None:
            _end(child)
        elif child.returncode < 0:
            report(f"The refresh was killed by signal {-child.returncode}. The next one finishes its work.")


def _end(child: "subprocess.Popen[bytes]") -> None:
    """An interrupt lets it clear its unfinished files. A kill is as safe, but leaves them to the next run."""
    os.killpg(child.pid, signal.SIGINT)
    try:
        child.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
