"""The OpenAPI description of the JSON routes."""

import indexer

from ..asking import SORTS, Json

DEFAULT_LIMIT = 10

_TEXT, _INTEGER, _BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
_MAYBE_TEXT, _MAYBE_INTEGER = {"type": ["string", "null"]}, {"type": ["integer", "null"]}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _map(values: Json) -> Json:
    return {"type": "object", "additionalProperties": values}


def _named(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _extending(name: str, **properties: Json) -> Json:
    return {"allOf": [_named(name), _object(**properties)]}


def _said(schema: Json, description: str) -> Json:
    return schema | {"description": description}


_TEXTS, _LINKS = _list(_TEXT), _list(_named("Link"))
_SPANS = _said(_list(_list(_INTEGER)), "Pairs of start and end, in Unicode code points.")
_SCHEMAS = {
    "Link": _object(
        id=_said(_TEXT, "Stable, and accepted as a reference."),
        source=_TEXT,
        hash=_said(_MAYBE_TEXT, "Null in a log of bodies only."),
        upstream=_said(_MAYBE_TEXT, "The hash of the commit that this one mirrors."),
        pr=_MAYBE_INTEGER,
        title=_TEXT,
        date=_said(_MAYBE_TEXT, "The commit date in ISO 8601, with its offset."),
        first_release=_said(_MAYBE_TEXT, "The lowest indexed tag that contains this commit."),
        first_stable=_said(_MAYBE_TEXT, "The lowest such tag with no pre-release suffix."),
        flags=_said(_TEXTS, "The values of is: that it matches."),
        urls=_object(commit=_MAYBE_TEXT, upstream=_MAYBE_TEXT, pr=_MAYBE_TEXT, project=_MAYBE_TEXT, fixes=_map(_TEXT)),
    ),
    "Record": _extending(
        "Link",
        body=_said(_TEXT, "The text without boilerplate."),
        message=_said(_TEXT, "The message as it was read."),
        release_note=_MAYBE_TEXT,
        note_from=_said(_MAYBE_TEXT, '"message", or the source that published the note.'),
        action_required=_BOOLEAN,
        sigs=_TEXTS,
        published_sigs=_said(_TEXTS, "Those of sigs that only published notes declare."),
        inferred_sigs=_said(_TEXTS, "From the OWNERS files above the changed paths."),
        kinds=_TEXTS,
        areas=_TEXTS,
        cherry_pick_of=_list(_INTEGER),
        fixes=_TEXTS,
        author=_MAYBE_TEXT,
        handle=_said(_MAYBE_TEXT, "The account that the pull request came from."),
    ),
    "Hit": _extending(
        "Record",
        score={"type": "number"},
        also=_said(_TEXTS, "The ids of the matching records that are folded into this one."),
        snippet=_TEXT,
        snippet_field={"enum": ["title", "body", "release_note", "folded"]},
        snippet_from=_said(_TEXT, "The id of the record that the snippet is from."),
        highlights=_object(snippet=_SPANS, title=_SPANS, release_note=_SPANS),
    ),
    "Results": _object(
        query=_TEXT,
        total=_said(_INTEGER, "The matching records, counted before folding."),
        page=_INTEGER,
        more=_said(_BOOLEAN, "Whether there is a next page."),
        hits=_list(_named("Hit")),
        near=_said(_list(_named("Hit")), "Close records that do not match. They are never counted."),
        facets=_said(_map(_map(_INTEGER)), "Counts by value, commonest first; months are in date order."),
        suggestion=_said(_MAYBE_TEXT, "The query with its spelling corrected."),
    ),
    "Story": _extending(
        "Record",
        in_repository=_said(_BOOLEAN, "If false, its tags and backports cannot be known."),
        email=_MAYBE_TEXT,
        parents=_TEXTS,
        paths=_TEXTS,
        merge={"anyOf": [_named("Link"), {"type": "null"}]},
        commits=_LINKS,
        backport_of=_LINKS,
        backports=_LINKS,
        reverts=_LINKS,
        reverted_by=_LINKS,
        reverted=_said(_BOOLEAN, "False again once the revert was itself reverted."),
        mirrors=_LINKS,
        shipped_in=_said(_TEXTS, "The first stable tag of each release line that has the change or a backport."),
    ),
    "Note": _object(
        id=_TEXT,
        hash=_MAYBE_TEXT,
        pr=_MAYBE_INTEGER,
        origins=_said(_list(_INTEGER), "The pull requests that it backports."),
        title=_TEXT,
        text=_TEXT,
        note_from=_MAYBE_TEXT,
        sigs=_TEXTS,
        sigs_inferred=_BOOLEAN,
        kinds=_TEXTS,
        action_required=_BOOLEAN,
        urls=_map(_TEXT),
    ),
    "Notes": _object(
        range=_TEXT,
        query=_TEXT,
        notes=_list(_named("Note")),
        reverted=_list(_extending("Link", reverted_by=_named("Link"))),
        coverage=_object(commits=_INTEGER, prs=_INTEGER, with_note=_INTEGER),
        markdown=_TEXT,
    ),
    "Source": _object(
        name=_TEXT,
        kind=_TEXT,
        project=_MAYBE_TEXT,
        records=_INTEGER,
        with_sig=_INTEGER,
        with_note=_INTEGER,
        newest_tag=_MAYBE_TEXT,
        indexed_at=_MAYBE_TEXT,
        error=_MAYBE_TEXT,
    ),
    "Status": _object(
        format=_INTEGER,
        size=_said(_INTEGER, "In bytes."),
        records=_INTEGER,
        with_sig=_INTEGER,
        with_note=_INTEGER,
        sources=_list(_named("Source")),
    ),
    "Error": {
        "type": "object",
        "properties": {"error": _TEXT, "status": _INTEGER, "state": _said(_TEXT, "With 503: the index's state.")},
        "required": ["error", "status"],
    },
}
_FAILURES = {
    "400": "The request cannot be answered as it stands.",
    "404": "Nothing has that name.",
    "503": "The index is unavailable.",
}


def _parameter(name: str, description: str, schema: Json, place: str = "query", *, required: bool = False) -> Json:
    return {"name": name, "in": place, "required": required, "description": description, "schema": schema}


def _route(
    name: str, summary: str, answer: Json, *parameters: Json, failures: tuple[str, ...] = ("400", "503")
) -> Json:
    outcomes = {"200": (summary, answer)} | {status: (_FAILURES[status], _named("Error")) for status in failures}
    responses = {
        status: {"description": description, "content": {"application/json": {"schema": schema}}}
        for status, (description, schema) in outcomes.items()
    }
    return {"get": {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}}


_QUERY = _parameter(
    "q", "A query. An empty one matches everything.", _TEXT | {"maxLength": indexer.limits.QUERY_CHARACTERS}
)
_PATHS = {
    "/api/v1/search": _route(
        "search",
        "Ranked matches, with their exact total and facets.",
        _named("Results"),
        _QUERY,
        _parameter(
            "limit",
            f"Hits a page. 0 is all, and is refused when over {indexer.limits.PAGE_SIZE:,} records match.",
            _INTEGER | {"minimum": 0, "maximum": indexer.limits.PAGE_SIZE, "default": DEFAULT_LIMIT},
        ),
        _parameter(
            "page",
            f"page times limit is at most {indexer.limits.PAGE_DEPTH:,}.",
            _INTEGER | {"minimum": 1, "maximum": indexer.limits.PAGE_DEPTH, "default": 1},
        ),
        _parameter("sort", "The order of the hits.", _TEXT | {"enum": list(SORTS), "default": SORTS[0]}),
        _parameter("fold", "Whether the records of one change make one hit.", _BOOLEAN | {"default": True}),
    ),
    "/api/v1/commits/{ref}": _route(
        "show",
        "Each record that a reference names, with its story.",
        _list(_named("Story")),
        _parameter("ref", "A hash or prefix, #PR, forge URL or record id.", _TEXT, "path", required=True),
        failures=("400", "404", "503"),
    ),
    "/api/v1/notes": _route(
        "notes",
        "The release notes between two tags.",
        _named("Notes"),
        _parameter("range", "Two indexed tags, as A..B.", _TEXT, required=True),
        _QUERY,
    ),
    "/api/v1/status": _route("status", "What the index holds.", _named("Status")),
    "/api/v1/suggest": _route(
        "suggest",
        "What could replace the last word of a query.",
        _list(_object(text=_TEXT, help=_TEXT)),
        _parameter("q", "The query as typed so far.", _TEXT),
    ),
    "/api/v1/openapi.json": _route("describe", "This document.", {"type": "object"}, failures=("400",)),
    "/healthz": _route("health", "Whether the index answers.", _object(status={"const": "ok"}, sources=_INTEGER)),
}


def document(root: str) -> Json:
    return {
        "openapi": "3.1.0",
        "info": {"title": "commitdex", "version": "1", "description": "Read-only full-text search for git history."},
        "servers": [{"url": root}],
        "paths": _PATHS,
        "components": {"schemas": _SCHEMAS},
    }
