"""Writes segments on every core, each in a process of its own."""

import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...errors import IndexUnavailableError
from ...model.record import Json

SEGMENT_RECORDS = 40_000  # bounds a worker's memory. A record's number must fit two bytes
_SEGMENT_BYTES = 80_000_000  # bounds it where messages are huge
_WORTH_A_PROCESS = 1500
_MOST_WORKERS = 4
_CHUNK = 200


def write_segments(folder: Path, records: Iterable[bytes], count: int) -> list[Json]:
    if count < _WORTH_A_PROCESS:
        from .segment_writer import write_segment  # slow to load, and a refresh with nothing new never comes here

        written = [write_segment(folder, batch) for batch in _batches(records, count)]
    else:
        written = _in_workers(folder, records, count)
    if (found := sum(segment["count"] for segment in written)) != count:
        raise IndexUnavailableError(
            "unwritable", f"Only {found:,} of {count:,} records were written. Nothing is changed."
        )
    return written


def _in_workers(folder: Path, records: Iterable[bytes], count: int) -> list[Json]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MOST_WORKERS)
    rounds = math.ceil(count / SEGMENT_RECORDS / workers)
    running: deque[subprocess.Popen[bytes]] = deque()
    written = []
    try:
        for batch in _batches(records, math.ceil(count / rounds / workers)):
            # Through a file, so that neither side holds a whole batch in memory.
            with tempfile.TemporaryFile(dir=folder) as job:
                while chunk := list(islice(batch, _CHUNK)):
                    pickle.dump(chunk, job, 5)
                job.seek(0)
                if len(running) == workers:
                    written.append(_result(running[0]))
                    _stop(running.popleft())
                running.append(_start(folder, job.fileno()))
        written += map(_result, running)
    finally:
        for worker in running:
            _stop(worker)
    return written


def _batches(records: Iterable[bytes], size: int) -> Iterator[Iterator[bytes]]:
    """Each must be used up before the next is taken."""
    remaining = iter(records)

    def batch(first: bytes) -> Iterator[bytes]:
        written = 0
        for record in chain([first], islice(remaining, max(size - 1, 0))):
            yield record
            if (written := written + len(record)) > _SEGMENT_BYTES:
                return

    return map(batch, remaining)


def _start(folder: Path, job: int) -> "subprocess.Popen[bytes]":
    # Not multiprocessing: forking is unsafe beside threads, and spawning runs the caller's script again.
    # Its own session keeps Ctrl-C from it; it ends when its input closes, even after a kill -9 of this process.
    # NumPy is kept from starting threads here too, since a program may index without the command.
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.segment_writer", folder, str(job)],
        pass_fds=[job],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


def _result(worker: "subprocess.Popen[bytes]") -> Json:
    # Not `communicate` with its input, since closing that ends the worker.
    lifeline, worker.stdin = worker.stdin, None
    try:
        output, complaints = worker.communicate()
    finally:
        worker.stdin = lifeline
    if status := worker.returncode:
        said = complaints.decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = f"was killed by signal {-status}" if status < 0 else f"failed ({said})"
        raise IndexUnavailableError("unwritable", f"An indexing worker {cause}. The index is unchanged; try again.")
    result: Json | OSError = pickle.loads(output)
    if isinstance(result, OSError):
        raise result
    return result


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    with worker:
        worker.kill()
