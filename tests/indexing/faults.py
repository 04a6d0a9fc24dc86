"""Runs the command in a real process, and strikes it just before its Nth change to the disk."""

import errno
import multiprocessing
import os
import signal
import sys
import traceback

from indexer.cli import commitdex

# Forking from a process that has imported everything makes a run cost milliseconds.
_CONTEXT = multiprocessing.get_context("forkserver")
_LAZY_MODULES = (
    "cli.commands.maintain",
    "indexing.update",
    "indexing.upgrade",
    "search.results",
    "store.whoosh.writer",
    "store.whoosh.segment_writer",
    "indexing.read",
    "indexing.write",
)
_CONTEXT.set_forkserver_preload([__name__, "pytest", "yaml", *(f"indexer.{name}" for name in _LAZY_MODULES)])
STATUSES = {"kill": -signal.SIGKILL, "interrupt": 130, "full disk": 2}
_CRASHED = 70


def strike(folder, arguments, fault=None, moment=0):
    """Returns the exit status, what the command said, and its steps up to the fault."""
    said, steps = folder.with_name("said"), folder.with_name("steps")
    arguments = [*map(str, arguments), "--index", str(folder)]
    process = _CONTEXT.Process(target=_run, args=(folder, arguments, dict(os.environ), fault, moment, said, steps))
    process.start()
    process.join(120)
    process.kill()
    return process.exitcode, said.read_text(), steps.read_text().splitlines()


def _run(folder, arguments, environment, fault, moment, said, steps):
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(said, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    log, taken = os.open(steps, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 0

    def step(action, name):
        nonlocal taken
        taken += 1
        os.write(log, f"{action} {name}\n".encode())
        if taken == moment and fault == "full disk":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if taken == moment:
            signal.raise_signal(signal.SIGKILL if fault == "kill" else signal.SIGINT)

    def audit(event, details):
        writes = event in ("os.rename", "os.remove") or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and str(details[0]).startswith(str(folder)):
            step(event.removeprefix("os."), os.path.basename(details[event == "os.rename"]))

    def sync(descriptor):
        """Only noted: no process can tell whether it happened, and waiting for the disk is slow."""
        inode = os.fstat(descriptor).st_ino
        step("sync", next((entry.name for entry in os.scandir(folder) if entry.inode() == inode), "."))

    os.fsync = sync
    sys.addaudithook(audit)
    try:
        commitdex(arguments)
    except SystemExit as stop:
        os._exit(stop.code)
    except BaseException:
        traceback.print_exc()
        os._exit(_CRASHED)
