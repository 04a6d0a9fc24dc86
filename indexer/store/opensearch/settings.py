"""Reads an index's URL, and the environment variables that go with it."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import IndexUnavailableError

USER = "COMMITDEX_CLUSTER_USER"
PASSWORD = "COMMITDEX_CLUSTER_PASSWORD"
CA_FILE = "COMMITDEX_CLUSTER_CA"
SHARDS = "COMMITDEX_CLUSTER_SHARDS"
REPLICAS = "COMMITDEX_CLUSTER_REPLICAS"
TIMEOUT = "COMMITDEX_CLUSTER_TIMEOUT"

_URL = re.compile(r"(?i:(https?))://([^/]+)((?:/[\w.~-]+)*)/([a-z0-9][a-z0-9._-]{0,199})/?", re.ASCII)
_NODE = re.compile(r"(?:([\w.-]+)|\[([0-9a-fA-F:]+)\])(?::([0-9]{1,5}))?", re.ASCII)
_URL_FORM = "A cluster's URL is http(s)://HOST:PORT/NAME, where NAME has lower-case letters, digits, '.', '_' and '-'."
_DEFAULT_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Settings:
    label: str
    secure: bool
    nodes: list[tuple[str, int]]
    path_prefix: str
    name: str
    credentials: str | None = field(repr=False)
    ca_file: str | None
    shards: int | None
    replicas: int | None
    timeout: int

    @property
    def workspace(self) -> Path:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return Path(cache, "commitdex", hashlib.sha256(self.label.encode()).hexdigest()[:16])


def read_settings(location: str) -> Settings:
    # No error repeats the URL, since a malformed one may hold a secret anywhere.
    if "@" in location:
        raise _unusable(f"A cluster's URL must not hold credentials. Set ${USER} and ${PASSWORD} instead.")
    url = _URL.fullmatch(location)
    if not url:
        raise _unusable(_URL_FORM)
    secure = url[1].lower() == "https"
    user = os.environ.get(USER)
    return Settings(
        label=location.rstrip("/"),
        secure=secure,
        nodes=[_host_and_port(node, secure=secure) for node in url[2].split(",")],
        path_prefix=url[3],
        name=url[4],
        credentials=f"{user}:{os.environ.get(PASSWORD, '')}" if user else None,
        ca_file=os.environ.get(CA_FILE) or None,
        shards=_number(SHARDS, least=1),
        replicas=_number(REPLICAS, least=0),
        timeout=_number(TIMEOUT, least=1) or _DEFAULT_TIMEOUT_SECONDS,
    )


def _host_and_port(node: str, *, secure: bool) -> tuple[str, int]:
    found = _NODE.fullmatch(node)
    if not found:
        raise _unusable(_URL_FORM)
    name, ipv6_address, given_port = found.groups()
    default_port = 443 if secure else 80
    port = int(given_port) if given_port else default_port
    if port >= 1 << 16:
        raise _unusable(_URL_FORM)
    return name or ipv6_address, port


def _number(variable: str, *, least: int) -> int | None:
    value = os.environ.get(variable)
    if value and not (re.fullmatch("[0-9]{1,6}", value) and int(value) >= least):
        raise _unusable(f"${variable} takes a whole number, {least} or more.")
    return int(value) if value else None


def _unusable(message: str) -> IndexUnavailableError:
    return IndexUnavailableError("unreachable", message)
