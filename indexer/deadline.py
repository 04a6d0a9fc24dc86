"""A limit on the time that questions may take. Whatever can run long calls `check` as it goes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import QueryError

# Threads share one core, so a question that has used this much of it goes on only when it has a turn.
_QUICK_SECONDS = 0.3
_turns = threading.BoundedSemaphore(2)


class _Limit:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.ends = time.monotonic() + seconds
        self.quick_until = time.thread_time() + _QUICK_SECONDS  # in this thread's processor time
        self.has_turn = False


_limit: ContextVar[_Limit | None] = ContextVar("limit", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within it, a question raises QueryError once the time is up. Long questions take turns, and quick ones pass."""
    limit = _Limit(seconds)
    token = _limit.set(limit)
    try:
        yield
    finally:
        _limit.reset(token)
        if limit.has_turn:
            _turns.release()


@contextmanager
def paused() -> Iterator[None]:
    limit, token, started = _limit.get(), _limit.set(None), time.monotonic()
    try:
        yield
    finally:
        _limit.reset(token)
        if limit:
            limit.ends += time.monotonic() - started
            limit.quick_until = time.thread_time() + _QUICK_SECONDS


def check() -> float | None:
    """Gives the seconds that are left, if there is a limit."""
    if not (limit := _limit.get()):
        return None
    if not limit.has_turn and time.thread_time() > limit.quick_until:
        limit.has_turn = _turns.acquire(timeout=max(limit.ends - time.monotonic(), 0))
    if (left := limit.ends - time.monotonic()) <= 0:
        raise QueryError(
            f"This took longer than the limit of {limit.seconds:g} seconds. Ask for less, or use the command line "
            "with an index of your own, which has no such limit."
        )
    return left
