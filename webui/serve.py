"""The serve command: indexes, listens, logs requests, and stops cleanly."""

import errno
import os
import re
import signal
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

import click

from indexer import CommitdexError
from indexer.cli.maintain import SOURCE, update, upgrade
from indexer.cli.options import ERROR, chosen_index, index_option, named_index
from indexer.cli.terminal import complain, say

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1", "[::1]")
_DRAIN_SECONDS = 5
_LOG_SECONDS = 0.2
_LOG_BACKLOG = 10_000
_LOGGED_CHARACTERS = 2000
_WAITRESS: dict[str, Any] = {
    "ident": "commitdex",
    "threads": 4,
    "connection_limit": 500,
    "max_request_body_size": 1 << 16,  # no route reads a body
}


def _url_prefix(ctx: click.Context, param: click.Parameter, value: str) -> str:
    if not re.fullmatch(r"/?(?:[\w~-][\w.~-]*+/?)*+", value, re.ASCII):
        raise click.BadParameter("give a path such as /history.")
    return f"/{value.strip('/')}".rstrip("/")


def _host_names(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    for value in values:
        if not value or "/" in value or "*" in value or value.count(":") == 1:
            raise click.BadParameter("give a whole name with no scheme or port, such as search.example.org.")
    return tuple(map(str.lower, values))


def _seconds(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= threading.TIMEOUT_MAX:
        raise click.BadParameter("give a number of seconds, such as 300.")
    return value


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=SOURCE)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True, help="0 picks a free one.")
@click.option("--refresh", metavar="SECONDS", type=float, callback=_seconds, help="Refresh every source this often.")
@click.option("--url-prefix", metavar="PATH", default="", callback=_url_prefix, help="Serve under this path.")
@click.option(
    "--allow-host", metavar="NAME", multiple=True, callback=_host_names, help="Also answer to this name. Repeatable."
)
@index_option
def serve(
    sources: tuple[str, ...], host: str, port: int, refresh: float | None, url_prefix: str, allow_host: tuple[str, ...]
) -> None:
    """Index the sources, then serve the pages and the JSON API.

    The server follows the index as it changes, and stops on Ctrl-C or SIGTERM. It has no authentication of its own.

    \b
    Examples:
      commitdex serve
      commitdex serve . --port 8080 --refresh 300
      commitdex serve --url-prefix /history --allow-host tools.example.org
    """
    from .app import create_app
    from .refresher import refreshing

    with _bound(host, port) as listener:  # first, so that a taken port shows before a long build
        _prepare(sources)
        address, port = listener.getsockname()[:2]
        is_loopback = address.startswith("127.") or address == "::1"
        if not is_loopback:
            complain(
                f"Listening on {address}, beyond loopback: whoever reaches this port can read the whole index. "
                "Put a proxy with authentication in front."
            )
        names = {*_LOOPBACK_NAMES, host.lower(), *allow_host} if is_loopback or allow_host else None
        app = create_app(named_index(), allowed_hosts=names, url_prefix=url_prefix)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}{url_prefix}/"
        with _logged(app) as logged, refreshing(named_index(), refresh, complain) if refresh else nullcontext():
            _run(logged, listener, url)
    say("Stopped.")


def _bound(host: str, port: int) -> socket.socket:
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


def _prepare(sources: tuple[str, ...]) -> None:
    """A source that fails does not keep the others from being served. With nothing to serve, this raises."""
    index = chosen_index()
    if not sources:
        upgrade(index)
    elif not update(index, sources):
        with suppress(CommitdexError):
            if index.sources():
                return complain("Serving the index as it is, in spite of the failure above.")
        click.get_current_context().exit(ERROR)
    index.sources()


def _run(app: "WSGIApplication", listener: socket.socket, url: str) -> None:
    import logging

    from waitress import wasyncore
    from waitress.server import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    channels: dict[int, Any] = {}
    server: Any = create_server(app, channels, sockets=[listener], **_WAITRESS)
    signals: list[int] = []

    def stop(number: int, frame: object) -> None:
        signals.append(number)
        server.pull_trigger()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    click.echo(f"Serving on {url}")
    while not signals:
        wasyncore.loop(1, use_poll=True, map=channels, count=1)
    server.accepting = False
    deadline = time.monotonic() + _DRAIN_SECONDS
    while time.monotonic() < deadline and any(
        channel.requests or channel.total_outbufs_len for channel in server.active_channels.values()
    ):
        wasyncore.loop(0.1, use_poll=True, map=channels, count=1)


@contextmanager
def _logged(app: "WSGIApplication") -> Iterator["WSGIApplication"]:
    """A request only leaves a note. A thread writes the lines, so a slow or unread log never holds up a search."""
    notes: deque[tuple[float, str, str, str, str, float]] = deque(maxlen=_LOG_BACKLOG)
    stopping = threading.Event()

    def noting(environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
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
        thread.join(_DRAIN_SECONDS)


def _log_line(when: float, client: str, method: str, target: str, status: str, seconds: float) -> bytes:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(when))
    return f"{stamp} {client} {method} {target} {status} {seconds * 1000:.1f} ms".encode("unicode_escape") + b"\n"
