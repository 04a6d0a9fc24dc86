"""The serve command."""

import ipaddress
import re
import threading
from contextlib import nullcontext, suppress

import click

from indexer import CommitdexError, Index

from ..options import ERROR, index_option, named_index, upgraded_index
from ..output.terminal import ProgressLine, complain, say
from .maintain import SOURCE, update


def _url_prefix(ctx: click.Context, param: click.Parameter, value: str) -> str:
    if not re.fullmatch(r"/?(?:[\w~-][\w.~-]*+/?)*", value, re.ASCII):
        raise click.BadParameter("give a path such as /history.")
    return f"/{value.strip('/')}".rstrip("/")


def _host_names(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    for value in values:
        if not value or "/" in value or "*" in value or value.count(":") == 1:
            raise click.BadParameter("give a whole name with no scheme or port, such as search.example.org.")
    return tuple(map(str.lower, values))


def _address(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    try:
        return value if value in (None, "*") else str(ipaddress.ip_address(value or ""))
    except ValueError:
        raise click.BadParameter("give the proxy's IP address, such as 127.0.0.1, or * for any.") from None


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
    "--allow-host",
    metavar="NAME",
    multiple=True,
    callback=_host_names,
    help="Also answer to this name, which has no port. Repeatable.",
)
@click.option("--trusted-proxy", metavar="ADDRESS", callback=_address, help="Believe its X-Forwarded-For and -Proto.")
@click.option("--diffs", is_flag=True, help="Turn changed lines on again, as `index --diffs` does.")
@index_option
def serve(
    sources: tuple[str, ...],
    host: str,
    port: int,
    refresh: float | None,
    url_prefix: str,
    allow_host: tuple[str, ...],
    trusted_proxy: str | None,
    diffs: bool,
) -> None:
    """Index the sources, then serve the pages and the JSON API.

    The server follows the index as it changes, and stops on Ctrl-C or SIGTERM. It has no authentication of its own.

    \b
    Examples:
      commitdex serve
      commitdex serve . --port 8080 --refresh 300
      commitdex serve --url-prefix /history --allow-host tools.example.org
    """
    # Flask is slow to load, and `--help` loads every command.
    from webui.app import create_app
    from webui.server.hosting import ANY_HOST, LOOPBACK_NAMES
    from webui.server.listener import bound, run
    from webui.server.refresher import refreshing
    from webui.server.request_log import logged

    with bound(host, port) as listener:  # first, so that a taken port shows before a long build
        index = _prepare(sources, diffs or None)
        address, port = listener.getsockname()[:2]
        is_loopback = address.startswith("127.") or address == "::1"
        if not is_loopback:
            complain(
                f"Listening on {address}, beyond loopback: whoever reaches this port can read the whole index. "
                "Put a proxy with authentication in front."
            )
        names = {*LOOPBACK_NAMES, host.lower(), *allow_host} if is_loopback or allow_host else {ANY_HOST}
        app = create_app(index, allowed_hosts=names, url_prefix=url_prefix)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}{url_prefix}/"
        with logged(app) as logging_app, refreshing(named_index(), refresh, complain) if refresh else nullcontext():
            run(logging_app, listener, trusted_proxy, lambda: click.echo(f"Serving on {url}"))
    say("Stopped.")


def _prepare(sources: tuple[str, ...], diffs: bool | None) -> Index:
    """A source that fails does not keep the others from being served. With nothing to serve, this raises."""
    index = upgraded_index(in_a_clone=not sources, background="attached")
    if (sources or diffs) and not update(index, sources, diffs=diffs):
        with suppress(CommitdexError):
            if index.sources():
                complain("Serving the index as it is, in spite of the failure above.")
                return index
        click.get_current_context().exit(ERROR)
    index.sources()
    ProgressLine.clear()
    return index
