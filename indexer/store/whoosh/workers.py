"""Writes segments on every core, each in a process of its own."""

import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ...errors import IndexUnavailableError
from ...model.record import Json

SEGMENT_RECORDS = 40_000  # bounds a worker's memory. A record's number must fit two bytes
_SEGMENT_BYTES = 80_000_000  # bounds it where messages are huge
_WORTH_A_PROCESS = 1500
_MOST_WORKERS = 4
_CHUNK = 200
# NumPy would start a thread for each core, and glibc would keep the memory of every array that was freed.
_THRIFT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": str(1 << 20)}


class SegmentWriters:
    """The workers go on between `write` and `finish`, so the caller can do its other work meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._expected = 0
        self._written: list[Json] = []
        self._running: deque[subprocess.Popen[bytes]] = deque()

    def write(self, records: Iterable[bytes], count: int, *, in_one: bool = False) -> None:
        self._expected += count
        if count < _WORTH_A_PROCESS:
            from .segment_writer import write_segment  # slow to load, and a refresh with nothing new never comes here

            self._written += (write_segment(self._folder, batch) for batch in _batches(records, count))
            return
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        workers = min(cores, _MOST_WORKERS)
        rounds = math.ceil(count / SEGMENT_RECORDS / workers)
        for batch in _batches(records, count if in_one else math.ceil(count / rounds / workers)):
            self._wait(leaving=workers - 1)
            # Through a file, so that neither side holds a whole batch in memory, or waits for the other.
            with tempfile.TemporaryFile(dir=self._folder) as job:
                self._running.append(worker := _start(self._folder, job.fileno()))
                while chunk := list(islice(batch, _CHUNK)):
                    size = job.write(pickle.dumps(chunk, 5))
                    job.flush()
                    _tell(worker, size)
                _tell(worker, 0)

    def finish(self) -> list[Json]:
        self._wait(leaving=0)
        if (found := sum(segment["count"] for segment in self._written)) != self._expected:
            message = f"Only {found:,} of {self._expected:,} records were written. Nothing is changed."
            raise IndexUnavailableError("unwritable", message)
        return self._written

    def close(self) -> None:
        for worker in self._running:
            _stop(worker)

    def _wait(self, leaving: int) -> None:
        while len(self._running) > leaving:
            self._written.append(_result(self._running[0]))
            _stop(self._running.popleft())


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
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.segment_writer", folder, str(job)],
        pass_fds=[job],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **_THRIFT, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
    )


def _tell(worker: "subprocess.Popen[bytes]", size: int) -> None:
    assert worker.stdin
    with suppress(BrokenPipeError):  # `_result` will name the cause
        os.write(worker.stdin.fileno(), size.to_bytes(8))


def _result(worker: "subprocess.Popen[bytes]") -> Json:
    # Not `communicate` with its input, since closing that ends the worker.
    lifeline = worker.stdin
    worker.stdin = None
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
