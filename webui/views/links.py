"""Addresses within the app. Each starts at the path that the app is mounted on."""

import re
from urllib.parse import quote, urlencode

from flask import request

from indexer.types import Link

from ..pastes import parameters

_NO_PAGES = ("/api/", "/static/", "/feed.atom", "/opensearch.xml")


def running_version() -> str | None:
    given = parameters()
    return (given.get("in") or given.get("version", "")).strip()[:200] or None


# url_for needs a valid Host header, and the page that refuses a bad one has links too.
def url(path: str, /, **arguments: object) -> str:
    """A link to a page keeps the version that the user runs."""
    kept = {} if path.startswith(_NO_PAGES) or not path else {"in": running_version()}
    given = {name: value for name, value in (arguments | kept | arguments).items() if value is not None}
    query = urlencode(given, doseq=True, safe=":/,", errors="replace")
    return quote(request.script_root + path, safe="/:", errors="replace") + (f"?{query}" if query else "")


def record_url(record: Link, **arguments: object) -> str:
    return url(f"/commit/{record['id']}", **arguments)


def filter_url(name: str, value: str) -> str:
    return url("/", q=qualifier(name, value))


def qualifier(name: str, value: str) -> str:
    """An author in quotes is that one person."""
    value = re.sub('["\u201c\u201d]', " ", value)
    return f'{name}:"{value}"' if name == "author" or re.search(r"[\s,()*?]", value) else f"{name}:{value}"
