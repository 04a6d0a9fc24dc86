"""The program that `Reader` starts. It reads one source's changed lines, and publishes them as it goes."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from ..errors import IndexUnavailableError
from ..store import open_engine
from ..store.protocol import Engine
from .reader import lock_file_of

_NICENESS = 10  # no lower, since a refresh waits while this process publishes
_POLL_SECONDS = 0.1


def main(index: Path, source: str, lock: int, parent: int, *, is_trusted: bool) -> None:
    """`parent` is the process to end with, or 0."""
    os.nice(_NICENESS)
    # An interruption, unlike a kill, clears the scratch files and ends git.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
    lock_file = lock_file_of(index)
    threading.Thread(target=_interrupt_when_unwanted, args=(lock_file, lock, parent), daemon=True).start()
    try:
        _read_all(open_engine(str(index), named=is_trusted), source)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if _is_ours(lock_file, lock):
            lock_file.unlink()


def _read_all(engine: Engine, source: str) -> None:
    """Goes round again if a refresh brought more commits meanwhile, or erased some."""
    from ..indexing.collector import without_collector
    from ..indexing.corrections.learn import learn  # slow to load, so not before the priority is low
    from ..indexing.diffs import DiffChoices, update_diffs
    from ..indexing.packs import Pace

    while engine.snapshot().sources[source].has_more_to_learn:
        try:
            with without_collector():
                update_diffs(engine, source, DiffChoices(pace=Pace.BACKGROUND), lambda *_: None)
                if not learn(engine, source, lambda *_: None):
                    return
        except IndexUnavailableError as error:
            if error.state != "locked":
                raise
            time.sleep(_POLL_SECONDS)


def _interrupt_when_unwanted(lock_file: Path, lock: int, parent: int) -> None:
    while _is_ours(lock_file, lock) and parent in (0, os.getppid()):
        time.sleep(_POLL_SECONDS)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _is_ours(lock_file: Path, lock: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(lock_file.stat(), os.fstat(lock))
    return False


if __name__ == "__main__":
    folder, name, *numbers = sys.argv[1:]
    descriptor, parent_id, trusted = map(int, numbers)
    main(Path(folder), name, descriptor, parent_id, is_trusted=bool(trusted))
