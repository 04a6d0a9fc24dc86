"""Addresses within the app. Each starts at the path that the app is mounted on."""

from urllib.parse import quote, urlencode

from flask import request

from ..asking import Json
from .refining import qualifier


# url_for needs a valid Host header, and the page that refuses a bad one has links too.
def url(path: str, **arguments: object) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    query = urlencode(given, safe=":/,", errors="replace")
    return quote(request.script_root + path, safe="/:", errors="replace") + (f"?{query}" if query else "")


def record_url(record: Json, **arguments: object) -> str:
    return url(f"/commit/{record['id']}", **arguments)


def filter_url(name: str, value: str) -> str:
    return url("/", q=qualifier(name, value))
