"""Puts a request's question to the index, for pages, feeds and the API alike."""

import re
from typing import NamedTuple

from flask import abort, current_app, request

import indexer
from indexer import SORTS, Index, QueryError
from indexer.types import Missing, Records, Results, Status, Story

from .pastes import posted_query

MISSING_PAGE = 100
SWITCHES = {"true": True, "1": True, "false": False, "0": False}
_WHOLE_NUMBER = re.compile("[0-9]{1,9}")
_MERGED_SLASHES = re.compile(r"\A(https?):/(?!/)")


class Search(NamedTuple):
    q: str
    limit: int
    page: int
    sort: str
    fold: bool
    version: str = ""
    explain: bool = False

    @classmethod
    def from_request(cls, default_limit: int) -> "Search":
        query = posted_query() if request.method == "POST" else request.args.get("q", "")
        arguments = request.values
        limit = _number("limit", arguments.get("limit"), default_limit, 0, indexer.limits.PAGE_SIZE)
        page = _number("page", arguments.get("page"), 1, 1, indexer.limits.PAGE_DEPTH)
        sort, version = arguments.get("sort", SORTS[0]), arguments.get("in", "").strip()
        return cls(query, limit, page, sort, switch("fold", default=True), version, switch("explain", default=False))

    def run(self, *, expand: bool = False) -> Results:
        index = current_index()
        if self.limit == 0 and (total := count(self.q)) > indexer.limits.PAGE_SIZE:
            raise _too_many(total)
        return index.search(
            self.q,
            limit=self.limit,
            page=self.page,
            sort=self.sort,
            fold=self.fold,
            expand=expand,
            version=self.version,
            explain=self.explain,
        )

    def records(self) -> Records:
        index = current_index()
        counts = index.search(self.q, limit=1, fold=self.fold, facets=False)
        if self.limit == 0 and counts["total"] > indexer.limits.PAGE_SIZE:
            raise _too_many(counts["total"])
        warnings: list[str] = []
        found = index.records(
            self.q, limit=self.limit, page=self.page, sort=self.sort, fold=self.fold, warn=warnings.append
        )
        more = 0 < self.limit * self.page < (counts["changes"] if self.fold else counts["total"])
        return {"total": counts["total"], "page": self.page, "more": more, "records": list(found), "warnings": warnings}

    def missing_from(self, branch: str, *, apply_check: bool = False) -> Missing:
        most = indexer.limits.PAGE_SIZE
        if not self.limit and self.page > 1:
            raise QueryError("With limit=0 there is only one page.")
        result = current_index().missing(
            branch, self.q, limit=self.limit or most, page=self.page, fold=self.fold, apply_check=apply_check
        )
        if not self.limit and result["more"]:
            raise _too_many(result["total"])
        return result


def switch(name: str, *, default: bool) -> bool:
    if (value := SWITCHES.get(request.values.get(name, str(default)).lower())) is None:
        raise QueryError(f"{name} is true or false.")
    return value


def current_index() -> Index:
    index: Index = current_app.extensions["index"]
    return index


def repositories() -> list[str]:
    return [name for name, kind in current_index().sources().items() if kind in ("repository", "clone")]


def count(query: str) -> int:
    return current_index().search(query, limit=1, fold=False, facets=False)["total"]


def look_up(reference: str) -> list[Story]:
    # Proxies merge the two slashes of a URL that stands in a path.
    records = current_index().show(_MERGED_SLASHES.sub(r"\1://", reference))
    if not records:
        abort(404, f"Nothing in the index is named {reference[:200]}. If it is new, the index may not have it yet.")
    return records


def public_status() -> Status:
    """A source's location and the text of its error can hold local paths and credentials."""
    status = current_index().status()
    for source in status["sources"]:
        del source["location"]
        source["error"] = source["error"] and "Its last update failed or has not finished."
    return status


def _too_many(total: int) -> QueryError:
    return QueryError(
        f"limit=0 asks for all {total:,} matches, and one answer holds at most {indexer.limits.PAGE_SIZE:,}. "
        "Narrow the query, or use limit and page."
    )


def _number(name: str, given: str | None, default: int, low: int, high: int) -> int:
    if given is None:
        return default
    if not (_WHOLE_NUMBER.fullmatch(given) and low <= int(given) <= high):
        raise QueryError(f"{name} is a whole number from {low} to {high:,}.")
    return int(given)
