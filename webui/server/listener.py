"""Listens on a port until a signal comes, and then lets the requests under way finish."""

import ctypes
import errno
import logging
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from indexer import CommitdexError

from ..pastes import BODY_BYTES

_DRAIN_SECONDS = 5
_M_TOP_PAD, _M_ARENA_MAX = -2, -8
_WAITRESS: dict[str, Any] = {
    "ident": "commitdex",
    "threads": 32,  # most of them for long requests that wait for a turn
    "connection_limit": 500,
    "max_request_body_size": 4 * BODY_BYTES,  # up to here, the app refuses a long text in its own words
}


def bound(host: str, port: int) -> socket.socket:
    try:
        family, kind, _, _, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
        listener = socket.socket(family, kind)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is taken. Stop what listens there, or choose another with --port (0 picks one)."
        else:
            cause = getattr(error, "strerror", "That is no host name")
            message = f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        raise CommitdexError(message) from error
    return listener


def run(app: WSGIApplication, listener: socket.socket, proxy: str | None, ready: Callable[[], None]) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    _share_one_heap()
    channels: dict[int, Any] = {}
    trusted: dict[str, Any] = (
        {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"} if proxy else {}
    )
    server: Any = create_server(app, channels, sockets=[listener], **_WAITRESS | trusted)
    signals: list[int] = []

    def stop(number: int, frame: object) -> None:
        signals.append(number)
        server.pull_trigger()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    ready()
    while not signals:
        wasyncore.loop(1, use_poll=True, map=channels, count=1)
    server.accepting = False
    deadline = time.monotonic() + _DRAIN_SECONDS
    while time.monotonic() < deadline and any(
        channel.requests or channel.total_outbufs_len for channel in server.active_channels.values()
    ):
        wasyncore.loop(0.1, use_poll=True, map=channels, count=1)


def _share_one_heap() -> None:
    """Requests go to each thread in turn. With glibc's heap for each, every search would wait for new pages."""
    with suppress(AttributeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_TOP_PAD, 16 << 20)
