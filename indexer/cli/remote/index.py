"""The questions of `Index`, put to a server. They give the same values, so no printer knows the difference."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import Any, cast

from indexer import QueryError, is_folder, limits, without_secrets
from indexer.diff_types import Diff
from indexer.types import (
    Audit,
    Completion,
    Missing,
    Notes,
    Progress,
    Record,
    Records,
    Results,
    Status,
    Story,
    Verdict,
    Warn,
)

from .connection import Connection

_SHORT_PAGE = 10  # with no limit, near results fill a page up to this many
_HEAD = re.compile(r"(?:\A|\.\.)(?:HEAD|@)(?![\w/-])")
_HEAD_IN_A_QUERY = re.compile(r"\b(?:included|release|shipped|range):\S*\bHEAD\b")
_LINES = re.compile(r"(.+?):[0-9]+(?:[-:][0-9]+)?:?")
_INSTEAD = "Ask an index on this machine for that: leave out --server, and unset $COMMITDEX_SERVER."


class RemoteIndex:
    def __init__(self, url: str, seconds: float = limits.SERVER_SECONDS) -> None:
        self._server = Connection(url, seconds)
        self.location = self._server.url

    def search(
        self,
        query: str = "",
        *,
        limit: int = 10,
        page: int = 1,
        sort: str = "relevance",
        fold: bool = True,
        facets: bool = True,
        version: str | None = None,
        explain: bool = False,
    ) -> Results:
        asked = {"q": _query(query), "sort": sort, "fold": fold, "in": _version(version or ""), "explain": explain}
        results = cast(Results, self._listed("search", Results, "hits", asked, limit, page))
        return results if facets else results | {"facets": {}, "without_sig": None}

    def records(
        self, query: str, *, limit: int = 0, page: int = 1, sort: str = "relevance", fold: bool = True, warn: Warn
    ) -> Iterator[Record]:
        asked = {"q": _query(query), "sort": sort, "fold": fold}
        found = cast(Records, self._listed("records", Records, "records", asked, limit, page))
        for warning in found["warnings"]:
            warn(warning)
        return iter(found["records"])

    def show(self, reference: str) -> list[Story]:
        return cast(list[Story], self._server.ask("show", list[Story], {"ref": _reference(reference)}))

    def diff(
        self, reference: str, query: str = "", *, paths: Iterable[str] = (), matching: bool = False, brief: bool = False
    ) -> Diff:
        asked = {"ref": _reference(reference), "q": query, "path": list(paths), "matching": matching, "brief": brief}
        return cast(Diff, self._server.ask("diff", Diff, asked, posted=True))

    def has(self, reference: str, version: str, *, folders: bool = False) -> Verdict:
        return cast(Verdict, self._server.ask("has", Verdict, {"ref": _reference(reference), "in": _version(version)}))

    def audit(
        self, version: str, *, source: str | None = None, folders: bool = False, ignore: Iterable[str] = ()
    ) -> Audit:
        asked = {"version": _version(version), "source": source, "ignore": list(ignore)}
        return cast(Audit, self._server.ask("audit", Audit, asked))

    def missing(
        self,
        branch: str,
        query: str = "",
        *,
        limit: int = 0,
        page: int = 1,
        fold: bool = True,
        apply_check: bool = False,
        progress: Progress | None = None,
    ) -> Missing:
        asked = {"branch": _version(branch), "q": _query(query), "fold": fold, "apply_check": apply_check}
        return cast(Missing, self._listed("missing", Missing, "changes", asked, limit, page))

    def notes(self, span: str, query: str = "", *, source: str | None = None) -> Notes:
        asked = {"range": _version(span), "q": _query(query), "source": source}
        return cast(Notes, self._server.ask("notes", Notes, asked))

    def status(self) -> Status:
        return cast(Status, self._server.ask("status", Status, {}))

    def sources(self) -> dict[str, str]:
        return {source["name"]: source["kind"] for source in self.status()["sources"]}

    def complete(self, query: str) -> list[Completion]:
        return cast(list[Completion], self._server.ask("suggest", list[Completion], {"q": query}))

    def _listed(self, route: str, shape: type, key: str, asked: dict[str, Any], limit: int, page: int) -> Any:
        """Gives an answer whose list under `key` may be longer than a server's page."""

        def ask(limit: int, page: int) -> Any:
            return self._server.ask(route, shape, asked | {"limit": limit, "page": page}, posted=route != "missing")

        if 0 < limit <= limits.PAGE_SIZE or (page > 1 and not limit):
            return ask(limit, page)
        first = ask(limits.PAGE_SIZE if limit else _SHORT_PAGE, 1)
        start, end = limit * (page - 1), limit * page
        if not (first["more"] or start):
            return first
        items = self._items(ask, key, first["total"])
        window = list(islice(items, start, end or None))
        return first | {key: window, "page": page, "more": next(items, None) is not None}

    def _items(self, ask: Callable[[int, int], Any], key: str, total: int) -> Iterator[Any]:
        for page in count(1):
            part = ask(min(max(total, 1), limits.PAGE_SIZE), page)
            if part["total"] != total or (part["more"] and not part[key]):
                raise self._server.error("took in an update between two pages of the answer. Ask again.")
            yield from part[key]
            if not part["more"]:
                return


def _version(version: str) -> str:
    """The server's HEAD is not what the user has checked out, and an answer about it could be a wrong yes."""
    if is_folder(version):
        raise QueryError(f"A server cannot look in your folder {version}. {_INSTEAD}")
    if _HEAD.search(version):
        raise QueryError("A server does not know your HEAD. Give a release, a tag or a branch.")
    return version


def _query(query: str) -> str:
    if _HEAD_IN_A_QUERY.search(query.rpartition("\n")[2]):
        _version("HEAD")
    return query


def _reference(reference: str) -> str:
    lines = _LINES.fullmatch(reference)
    if lines and os.path.isfile(lines[1]):
        raise QueryError(f"A server cannot read your file {lines[1]}. Pipe in its lines of `git blame` instead.")
    if _HEAD.match(reference):
        raise QueryError("A server does not know your HEAD. Give its hash.")
    return without_secrets(reference)
