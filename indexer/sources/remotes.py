"""Finds the web address of a repository's project from its remotes."""

import re
import subprocess
from collections.abc import Mapping

from ..conventions.forges import project_url, ssh_host

_SSH_SECONDS = 5
# `github.com-work` and `github-work` are common names for a second key.
_PUBLIC_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}|[0-9.]+|localhost")


def find_project(settings: Mapping[str, list[str]]) -> str | None:
    """`settings` has git's `remote.*` and `url.*` configuration."""
    # A fork's PR numbers are those of its upstream.
    others = (name for name in settings if name.startswith("remote.") and name.endswith(".url"))
    urls = (url for name in ("remote.upstream.url", "remote.origin.url", *others) for url in settings.get(name, [])[:1])
    return next(filter(None, (_web_address(url, settings) for url in urls)), None)


def _web_address(url: str, settings: Mapping[str, list[str]]) -> str | None:
    # A whole address stays as it is, since insteadOf often sends it to a mirror that has no pages.
    if not _is_whole(url):
        rules = (
            (start, name[4:-10]) for name, starts in settings.items() if name.endswith(".insteadof") for start in starts
        )
        start, base = max(
            (rule for rule in rules if url.startswith(rule[0])), key=lambda rule: len(rule[0]), default=("", "")
        )
        url = base + url[len(start) :]
    if (alias := ssh_host(url)) and not _is_whole(url):
        user, at, rest = url.rpartition(f"@{alias}") if f"@{alias}" in url else url.partition(alias)
        url = user + at.replace(alias, _host_behind(alias)) + rest
        return project_url(url) if _is_whole(url) else None
    return project_url(url)


def _is_whole(url: str) -> bool:
    host = ssh_host(url)
    return bool(_PUBLIC_HOST.fullmatch(host) if host else project_url(url))


def _host_behind(alias: str) -> str:
    """ssh prints its configuration for a host without connecting to it."""
    try:
        command = ["ssh", "-G", "--", alias]
        said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SSH_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    found = re.search(r"^hostname (\S+)", said.decode(errors="replace"), re.MULTILINE)
    return re.sub(r"(?<=\.com|\.org)[-_].*", "", found[1] if found else alias)
