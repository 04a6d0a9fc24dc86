"""The routes that people read."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from indexer import QUALIFIERS, SORTS, QueryError, is_reference
from indexer.diff_types import Diff
from indexer.types import Notes, Source, Story

from ..asking import MISSING_PAGE, Search, count, current_index, look_up, public_status, repositories
from ..pastes import fits_an_address
from ..views.examples import examples, syntax_examples
from ..views.links import record_url, running_version, url
from ..views.results import PAGE_LENGTH, Controls, options_of
from ..views.timeline import events

blueprint = Blueprint("pages", __name__)

_Answer = TypeVar("_Answer")


@blueprint.get("/")
def search() -> ResponseReturnValue:
    if "q" not in request.args:
        return render_template("home.html", status=public_status(), examples=examples())
    asked = Search.from_request(PAGE_LENGTH)
    if "list" not in request.args and (record := _named_by(asked.q.strip())):
        return redirect(record_url(record, q=asked.q.strip()))
    return _results(asked)


@blueprint.post("/")
def posted_search() -> ResponseReturnValue:
    """The box posts, since it may hold a paste. A query is sent on to an address that can be shared."""
    asked = Search.from_request(PAGE_LENGTH)
    query = f"{asked.q} {request.args.get('filters', '')}".rstrip()
    if fits_an_address(query):
        return redirect(url("/", q=query.strip(), **options_of(asked)), 303)
    return _results(asked._replace(q=query))


def _results(asked: Search) -> str:
    result, problem = _or_problem(lambda: asked.run(expand=True))
    if not result:  # if the query is at fault, and not the version, this fails too
        result = asked._replace(version="").run(expand=True)
    return render_template(
        "results.html",
        result=result,
        controls=Controls(asked._replace(q=result["query"]), result),
        sorts=SORTS,
        problem=problem,
        sources=current_index().sources(),
    )


@blueprint.get("/commit/<path:ref>")
def commit(ref: str) -> str:
    records = look_up(ref)
    # Digits that start a hash may have been meant as a pull request.
    is_number = ref.isdecimal() and len(ref) < 10 and records[0]["pr"] != int(ref)
    pull = next(iter(current_index().show(f"#{ref}")), None) if is_number else None
    if record := _one_change(records):
        version = running_version()
        answer, _ = _or_problem(lambda: current_index().has(record["id"], version, folders=False) if version else None)
        find = request.args.get("find") or None
        return render_template(
            "commit.html",
            record=record,
            events=events(record),
            pull=pull,
            answer=answer,
            diff=_diff_of(record, find or ""),
            find=find,
        )
    return render_template("candidates.html", ref=ref, records=records, pull=pull)


def _diff_of(record: Story, find: str) -> Diff:
    """The story is worth showing even if the diff takes too long."""
    diff, problem = _or_problem(lambda: _marked_diff(record["id"], find))
    return diff or {"change": record, "parent": None, "is_narrowed": False, "files": [], "problem": problem}


def _marked_diff(ref: str, find: str, *paths: str) -> Diff:
    """A query that cannot be read only goes without its marks."""
    ask = partial(current_index().diff, ref, paths=paths, brief=True)
    marked, _ = _or_problem(lambda: ask(find) if find else None)
    return marked or ask()


@blueprint.get("/diff")
def file_diff() -> str:
    ref, path, find = (request.args.get(name, "") for name in ("ref", "path", "find"))
    diff = _marked_diff(ref, find, path) if path else _marked_diff(ref, find)
    return render_template("file.html", diff=diff, path=path or None, find=find or None)


@blueprint.get("/has")
def has() -> ResponseReturnValue:
    ref, version = (request.args.get(name, "").strip() for name in ("ref", "in"))
    answer, problem = _or_problem(lambda: current_index().has(ref, version, folders=False) if ref and version else None)
    page = render_template("has.html", ref=ref, version=version, answer=answer, problem=problem)
    return page, 400 if problem else 200


@blueprint.get("/audit")
def audit() -> ResponseReturnValue:
    version = running_version()
    source = request.args.get("source") or None
    ask = partial(current_index().audit, source=source, folders=False, ignore=request.args.getlist("ignore"))
    result, problem = _or_problem(lambda: ask(version) if version else None)
    page = render_template(
        "audit.html", version=version, source=source, sources=repositories(), result=result, problem=problem
    )
    return page, 400 if problem else 200


@blueprint.get("/missing")
def missing() -> ResponseReturnValue:
    arguments = request.args
    branch = arguments.get("branch", "").strip()
    asked = Search.from_request(MISSING_PAGE)
    ticked = list(dict.fromkeys([*arguments.getlist("pick"), *arguments.get("also", "").split()]))
    is_check = "check" in arguments or "also" in arguments
    if is_check:
        asked = asked._replace(page=max(arguments.get("stay", 1, type=int), 1))
    result, problem = _or_problem(lambda: asked.missing_from(branch) if branch else None)
    if result and not result["changes"] and asked.page > 1:  # the query was narrowed since the page was turned
        asked = asked._replace(page=1)
        result = asked.missing_from(branch)
    plan = refusal = None
    if result and is_check:
        plan, refusal = _or_problem(lambda: current_index().picks(result["branch"], ticked, source=result["source"]))
    sources = [] if result else [each for each in public_status()["sources"] if each["name"] in repositories()]
    page = render_template(
        "missing.html",
        branch=branch,
        asked=asked,
        result=result,
        ticked=ticked,
        plan=plan,
        sources=sources,
        problem=problem,
        refusal=refusal,
    )
    return page, 400 if problem or refusal else 200


@blueprint.get("/notes")
def notes() -> ResponseReturnValue:
    arguments = request.args
    index = current_index()
    query = arguments.get("q", "")
    source = arguments.get("source") or None
    if "to" in arguments:  # a form cannot join two fields by itself
        span = "..".join(filter(None, (arguments.get(name, "").strip() for name in ("from", "to"))))
        return redirect(url("/notes", range=span, source=source, q=query or None))
    span = arguments.get("range", "").strip()
    result, problem = _or_problem(lambda: index.notes(span, query, source=source) if span else None)
    sources = [each for each in public_status()["sources"] if each["kind"] in ("repository", "clone")]
    source = result["source"] if result else source
    chosen = max(sources, key=lambda each: (each["name"] == source, each["with_note"]), default=None)
    start, _, end = _shown_range(result, span, chosen).rpartition("..")
    page = render_template(
        "notes.html",
        sources=sources,
        chosen=chosen,
        start=start,
        is_start_typed=".." in span,
        end=end,
        result=result,
        problem=problem,
    )
    return page, 400 if problem else 200


def _shown_range(result: Notes | None, typed: str, source: Source | None) -> str:
    """A form that nobody has filled in offers the newest release."""
    if result:
        return result["range"]
    if typed or not source:
        return typed
    return source["newest_tag"] or ""


@blueprint.get("/help")
def help_page() -> str:
    return render_template("help.html", qualifiers=QUALIFIERS.values(), examples=syntax_examples(), count=count)


def _or_problem(ask: Callable[[], _Answer]) -> tuple[_Answer | None, str | None]:
    """A problem is shown beside the form, where it can be put right."""
    try:
        return ask(), None
    except QueryError as error:
        return None, str(error)


def _named_by(query: str) -> Story | None:
    try:
        return _one_change(current_index().show(query)) if is_reference(query) else None
    except QueryError:  # it only looked like a reference
        return None


def _one_change(records: list[Story]) -> Story | None:
    """The first record, if the others are its mirrors."""
    if not records:
        return None
    mirrors = {mirror["id"] for mirror in records[0]["mirrors"]}
    return records[0] if all(other["id"] in mirrors for other in records[1:]) else None
