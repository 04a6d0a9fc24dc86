"""Logs each request to standard error."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_LOG_SECONDS = 0.2
_LAST_LINES_SECONDS = 5
_LOG_BACKLOG = 10_000
_LOGGED_CHARACTERS = 2000


@contextmanager
def logged(app: WSGIApplication) -> Iterator[WSGIApplication]:
    """A request only leaves a note. A thread writes the lines, so a slow or unread log never holds up a search."""
    notes: deque[tuple[float, str, str, str, str, float]] = deque(maxlen=_LOG_BACKLOG)
    stopping = threading.Event()

    def noting(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()

        def start(status: str, *rest: Any) -> Any:
            request = environ["REMOTE_ADDR"], environ["REQUEST_METHOD"], environ["REQUEST_URI"][:_LOGGED_CHARACTERS]
            notes.append((time.time(), *request, status[:3], time.perf_counter() - started))
            return start_response(status, *rest)

        return app(environ, start)

    def write_lines() -> None:
        is_last = False
        while not is_last:
            is_last = stopping.wait(_LOG_SECONDS)
            lines = [_log_line(*notes.popleft()) for _ in range(len(notes))]
            with suppress(OSError):
                for line in lines:
                    os.write(2, line)

    thread = threading.Thread(target=write_lines, name="request log", daemon=True)
    thread.start()
    try:
        yield noting
    finally:
        stopping.set()
        thread.join(_LAST_LINES_SECONDS)


def _log_line(when: float, client: str, method: str, target: str, status: str, seconds: float) -> bytes:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(when))
    return f"{stamp} {client} {method} {target} {status} {seconds * 1000:.1f} ms".encode("unicode_escape") + b"\n"
