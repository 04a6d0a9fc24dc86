"""Where the app answers, how long it may take, and the headers that every answer carries."""

import re
from collections.abc import Collection, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, request

import indexer

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
ANY_HOST = "*"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),  # a forge is not told what was searched for
    (indexer.types.API_LEVEL_HEADER, str(indexer.types.API_LEVEL)),
]
_PORT = re.compile(r":[0-9]*\Z")


def install(app: Flask, allowed_hosts: Collection[str], url_prefix: str) -> None:
    app.after_request(_add_headers)
    app.wsgi_app = _limited(app.wsgi_app)  # type: ignore[assignment]
    if ANY_HOST not in allowed_hosts:
        allowed = {_bare(host) for host in allowed_hosts}

        @app.before_request
        def refuse_foreign_host() -> None:
            # This guards against DNS rebinding, and a browser always sends the header.
            host = request.environ.get("HTTP_HOST")
            if host is not None and _bare(_PORT.sub("", host)) not in allowed:
                abort(400, "This server does not answer to that host name.")

    if prefix := url_prefix.strip("/"):
        app.wsgi_app = _mounted(app.wsgi_app, f"/{prefix}")  # type: ignore[assignment]


def _add_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    return response


def _limited(app: WSGIApplication) -> WSGIApplication:
    def limited(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with indexer.time_limit(indexer.limits.REQUEST_SECONDS):
            return app(environ, start_response)

    return limited


def _bare(host: str) -> str:
    return host.lower().removeprefix("[").removesuffix("]").removesuffix(".")


def _mounted(app: WSGIApplication, prefix: str) -> WSGIApplication:
    prefix = prefix.encode().decode("latin-1")  # as WSGI spells paths

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if environ.get("SCRIPT_NAME") != prefix and f"{path}/".startswith(f"{prefix}/"):
            path = path[len(prefix) :]
        environ.update(SCRIPT_NAME=prefix, PATH_INFO=path or "/")
        return app(environ, start_response)

    return mounted
