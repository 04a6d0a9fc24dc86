"""The OpenAPI description of the JSON routes."""

from typing import Annotated, Literal, NotRequired, TypedDict

import indexer
from indexer import SORTS, diff_types, types

from ..asking import MISSING_PAGE
from .schemas import Schema, schema_of

DEFAULT_LIMIT = 10


class Error(TypedDict):
    error: str
    status: int
    suggestion: NotRequired[Annotated[str, "With 400: a query that would work."]]
    state: NotRequired[Annotated[str, "With 503: the index's state."]]


class Health(TypedDict):
    status: Literal["ok"]
    sources: int


_TEXT, _INTEGER, _BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_SCHEMAS: dict[str, Schema] = {}
_FAILURES = {
    "400": "The request cannot be answered as it stands.",
    "404": "Nothing has that name.",
    "413": "The text is too long.",
    "503": "The index is unavailable.",
}


def _parameter(name: str, description: str, schema: Schema, place: str = "query", *, required: bool = False) -> Schema:
    return {"name": name, "in": place, "required": required, "description": description, "schema": schema}


def _route(
    name: str, summary: str, answer: object, *parameters: Schema, failures: tuple[str, ...] = ("400", "503")
) -> Schema:
    outcomes = {"200": (summary, answer)} | {status: (_FAILURES[status], Error) for status in failures}
    responses = {
        status: {"description": description, "content": {"application/json": {"schema": schema_of(shape, _SCHEMAS)}}}
        for status, (description, shape) in outcomes.items()
    }
    return {"get": {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}}


_QUERY = _parameter(
    "q", "A query. An empty one matches everything.", _TEXT | {"maxLength": indexer.limits.QUERY_CHARACTERS}
)
_VERSION = "A release, tag or branch. A release may be typed without its prefix."


def _paging(default: int) -> list[Schema]:
    size, depth = indexer.limits.PAGE_SIZE, indexer.limits.PAGE_DEPTH
    return [
        _parameter(
            "limit",
            f"Results a page. 0 is all, and is refused when there are over {size:,}.",
            _INTEGER | {"minimum": 0, "maximum": size, "default": default},
        ),
        _parameter(
            "page", f"page times limit is at most {depth:,}.", _INTEGER | {"minimum": 1, "maximum": depth, "default": 1}
        ),
    ]


_LISTING = [
    *_paging(DEFAULT_LIMIT),
    _parameter("sort", "The order of the hits.", _TEXT | {"enum": list(SORTS), "default": SORTS[0]}),
    _parameter("fold", "Whether the records of one change make one hit.", _BOOLEAN | {"default": True}),
]


def _search(name: str, summary: str, answer: object, *options: Schema) -> Schema:
    meaning = (
        "A query, or a whole bug report, log or stack trace. An empty query matches everything. "
        "Several lines are all text, but for a last line of qualifiers."
    )
    query = _parameter("q", f"{meaning} Send a long text by POST, since servers limit an address.", _TEXT)
    by_address = _route(name, summary, answer, query, *options)
    summary = "The same search, for a text that is too long or too private for an address. It changes nothing."
    by_form = _route(f"{name}Text", summary, answer, *options, failures=("400", "413", "503"))["get"]
    return by_address | _posting(by_form, meaning)


def _posting(operation: Schema, meaning: str) -> Schema:
    text = _TEXT | {"maxLength": indexer.limits.PASTED_CHARACTERS, "description": meaning}
    form = {"type": "object", "properties": {"q": text}, "required": ["q"]}
    body = {"required": True, "content": {"application/x-www-form-urlencoded": {"schema": form}}}
    return {"post": operation | {"requestBody": body}}


def _diff() -> Schema:
    meaning = "A query or a paste. What it finds in the diff is marked."
    switch = _BOOLEAN | {"default": False}
    options = [
        _parameter("ref", "A hash or prefix, #PR, forge URL, tag, branch or record id.", _TEXT, required=True),
        _parameter("path", "Gives only this file or folder. Repeatable.", {"type": "array", "items": _TEXT}),
        _parameter("matching", "Whether to give only the hunks that match, if any do.", switch),
        _parameter("brief", "Whether to leave out the hunks of large and generated files.", switch),
    ]
    summary = "What a change did to its files; for a merge, what it brought."
    by_address = _route("diff", summary, diff_types.Diff, _parameter("q", meaning, _TEXT), *options)
    summary = "The same diff, for a long text. It changes nothing."
    by_form = _route("diffForText", summary, diff_types.Diff, *options, failures=("400", "413", "503"))["get"]
    return by_address | _posting(by_form, meaning)


_PATHS = {
    "/api/v1/search": _search(
        "search",
        "Ranked matches, with their exact total and facets; for a paste, the related changes.",
        types.Results,
        *_LISTING,
        _parameter("in", f"Marks each result as included in this version, or not. {_VERSION}", _TEXT),
        _parameter("explain", "Whether each hit has the signals of its score.", _BOOLEAN | {"default": False}),
    ),
    "/api/v1/records": _search("records", "The bare records of a search, for an export.", types.Records, *_LISTING),
    "/api/v1/show": _route(
        "lookUp",
        "Each record that a reference names, with its story. The list may be empty.",
        list[types.Story],
        _parameter("ref", "A hash in any form, #PR, forge URL, advisory, tag, branch or id.", _TEXT, required=True),
    ),
    "/api/v1/commits/{ref}": _route(
        "show",
        "Each record that a reference names, with its story.",
        list[types.Story],
        _parameter(
            "ref", "A hash or prefix, #PR, forge URL, advisory, tag, branch or record id.", _TEXT, "path", required=True
        ),
        failures=("400", "404", "503"),
    ),
    "/api/v1/diff": _diff(),
    "/api/v1/has": _route(
        "has",
        "Whether a version has a change, and if not, the smallest upgrade.",
        types.Verdict,
        _parameter("ref", "A hash or prefix, #PR, forge URL, advisory's id, or record id.", _TEXT, required=True),
        _parameter("in", _VERSION, _TEXT, required=True),
    ),
    "/api/v1/audit": _route(
        "audit",
        "The known advisories whose fix a version lacks.",
        types.Audit,
        _parameter("version", _VERSION, _TEXT, required=True),
        _parameter("source", "The source, where several have this version.", _TEXT),
        _parameter("ignore", "The id of an advisory to leave out. Repeatable.", {"type": "array", "items": _TEXT}),
    ),
    "/api/v1/missing": _route(
        "missing",
        "The main line's changes that a branch lacks.",
        types.Missing,
        _parameter("branch", _VERSION, _TEXT, required=True),
        _QUERY,
        *_paging(MISSING_PAGE),
        _parameter("fold", "If false, lists a pull request's commits, not its merge.", _BOOLEAN | {"default": True}),
        _parameter("apply_check", "Whether to try to cherry-pick each listed change.", _BOOLEAN | {"default": False}),
    ),
    "/api/v1/notes": _route(
        "notes",
        "The release notes between two tags.",
        types.Notes,
        _parameter("range", "Two tags or branches, as A..B; or one, for what it brought.", _TEXT, required=True),
        _parameter("source", "The source, where several have these tags.", _TEXT),
        _QUERY,
    ),
    "/api/v1/status": _route("status", "What the index holds.", types.Status),
    "/api/v1/suggest": _route(
        "suggest",
        "What could replace the last word of a query.",
        list[types.Completion],
        _parameter("q", "The query as typed so far.", _TEXT),
        _parameter("following", "The rest of the query, behind that word.", _TEXT),
        _parameter("branch", "Counts the changes that this branch lacks, not the matching records.", _TEXT),
        _parameter("fold", "With a branch, as for its missing changes.", _BOOLEAN | {"default": True}),
    ),
    "/api/v1/openapi.json": _route("describe", "This document.", dict[str, object], failures=("400",)),
    "/healthz": _route("health", "Whether the index answers.", Health),
}


def document(root: str) -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {"title": "commitdex", "version": "1", "description": "Read-only full-text search for git history."},
        "servers": [{"url": root}],
        "paths": _PATHS,
        "components": {"schemas": _SCHEMAS},
    }
