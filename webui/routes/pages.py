"""The routes that people read."""

import re

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from indexer import QUALIFIERS, SORTS, QueryError
from indexer.types import Story

from ..asking import Search, current_index, look_up, public_status
from ..views.examples import examples
from ..views.links import record_url, url
from ..views.results import PAGE_LENGTH, Controls
from ..views.timeline import events

blueprint = Blueprint("pages", __name__)

_REFERENCE = re.compile(r"[0-9a-fA-F]{7,64}|#[0-9]{1,9}|https?://\S+/(?:commits?|pulls?|merge_requests)/\S+")
_STABLE_TAG = re.compile(r"v?[0-9]+(?:\.[0-9]+)+")


@blueprint.get("/")
def search() -> ResponseReturnValue:
    if "q" not in request.args:
        return render_template("home.html", status=public_status(), examples=examples())
    asked = Search.from_request(PAGE_LENGTH)
    if "list" not in request.args and (record := _named_by(asked.q.strip())):
        return redirect(record_url(record, q=asked.q.strip()))
    result = asked.run(expand=True)
    return render_template(
        "results.html", result=result, controls=Controls(asked, result), sorts=SORTS, sources=current_index().sources()
    )


@blueprint.get("/commit/<path:ref>")
def commit(ref: str) -> str:
    records = look_up(ref)
    if record := _one_change(records):
        return render_template("commit.html", record=record, events=events(record))
    return render_template("candidates.html", ref=ref, records=records)


@blueprint.get("/notes")
def notes() -> ResponseReturnValue:
    arguments, index = request.args, current_index()
    query = arguments.get("q", "")
    if "from" in arguments and "to" in arguments:  # a form cannot join two fields by itself
        return redirect(url("/notes", range=f"{arguments['from']}..{arguments['to']}", q=query or None))
    tags, span = index.tags(), arguments.get("range", "").strip()
    start, _, end = (span or _latest_range(tags)).partition("..")
    result, problem = None, None
    try:
        result = index.notes(span, query) if span else None
    except QueryError as error:
        problem = str(error)  # shown beside the picker, where it can be put right
    page = render_template("notes.html", tags=tags, start=start, end=end, result=result, problem=problem)
    return page, 400 if problem else 200


@blueprint.get("/help")
def help_page() -> str:
    return render_template("help.html", qualifiers=QUALIFIERS.values())


def _named_by(query: str) -> Story | None:
    try:
        return _one_change(current_index().show(query)) if _REFERENCE.fullmatch(query) else None
    except QueryError:  # it only looked like a reference
        return None


def _one_change(records: list[Story]) -> Story | None:
    """The first record, if the others are its mirrors."""
    if not records:
        return None
    mirrors = {mirror["id"] for mirror in records[0]["mirrors"]}
    return records[0] if all(other["id"] in mirrors for other in records[1:]) else None


def _latest_range(tags: dict[str, list[str]]) -> str:
    """The last two releases of the source that has the most notes."""
    sources = sorted(public_status()["sources"], key=lambda source: -source["with_note"])
    for names in (tags.get(source["name"], []) for source in sources):
        for candidates in ([name for name in names if _STABLE_TAG.fullmatch(name)], names):
            if len(candidates) > 1:
                return "..".join(candidates[-2:])
    return ""
