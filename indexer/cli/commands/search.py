"""The commands that list changes."""

import sys
from itertools import chain

import click

from indexer import QUALIFIERS, SORTS, QueryError, is_reference, split_query
from indexer.diff_types import Diff
from indexer.types import Hit, Missing, MissingChange, Results
from indexer.wording import excluded, found_count, missing_count, nothing_related

from ..exporting import Output, output_options
from ..options import (
    NOTHING_MATCHED,
    AnyIndex,
    QueryCommand,
    chosen_index,
    complete_query,
    complete_ref,
    index_or_server_option,
    warn,
)
from ..output.listing import missing_lines, result_lines
from ..output.terminal import ProgressLine, Screen, one_line, say
from ..reading import read_text

_MISSING_PAGE = 100
_TRIAL_COLUMNS = ("applies", "conflicts", "needs")


@click.command(cls=QueryCommand, epilog=f"Qualifiers: {' '.join(f'{name}:' for name in QUALIFIERS)}")
@click.argument("query", nargs=-1, shell_complete=complete_query)
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="Results a page; 0 is all.")
@click.option("--page", type=click.IntRange(min=1), default=1, help="Which page.")
@click.option("--sort", type=click.Choice(SORTS), default=SORTS[0], show_default=True, help="The order of results.")
@click.option("--no-fold", is_flag=True, help="List each record, not each change once.")
@click.option(
    "--in", "version", metavar="VERSION", shell_complete=complete_ref, help="The release or branch that you run."
)
@click.option("--explain", is_flag=True, help="Print what each result's score is made of.")
@click.option("-p", "--patch", is_flag=True, help="Print the hunks that matched, or else each result's whole diff.")
@output_options
@index_or_server_option
@click.pass_context
def search(
    ctx: click.Context,
    query: tuple[str, ...],
    limit: int,
    page: int,
    sort: str,
    no_fold: bool,
    version: str | None,
    explain: bool,
    patch: bool,
    output: Output,
) -> None:
    """Search the history, best match first.

    Words are ANDed. "A phrase", OR, NOT, -word, ( ) and prefix* work; anything else is text. With - or no query,
    the text comes from standard input: a bug report, a log or a stack trace. Several lines are all text, but for a
    last line of qualifiers.

    These options of git log work too: -S and -G (with -i), --grep, --author, --since, --after, --until, --before,
    --follow, --merges, --no-merges, -n, --max-count, --reverse and --oneline. Words after -- are searched.

    \b
    Examples:
      commitdex search leader election timeout
      commitdex search '"not ready"' sig:node -flaky after:2017-03
      commitdex search is:reverted release:v1.6.0 --format '{pr} {title}'
      commitdex search 'added:"retry later"' path:*.go
      commitdex search -S loadIndex --since '2 weeks ago' --oneline
      commitdex search - --in v3.14.1 < report.txt
      commitdex search -- --validate=false
    """
    export = output.exporter()
    if export and version:
        ctx.fail(f"--in goes with the list or with --json. To export what a version has, add included:{version}.")
    if export and (explain or patch):
        ctx.fail(f"{'--explain' if explain else '-p'} goes with the list or with --json.")
    text = _text(query)
    index = chosen_index()
    if export:
        found = export(index.records(text, limit=limit, page=page, sort=sort, fold=not no_fold, warn=warn))
    else:
        results = index.search(
            text,
            limit=limit,
            page=page,
            sort=sort,
            fold=not no_fold,
            facets=output.as_json,
            version=version,
            explain=explain,
        )
        found = bool(results["hits"]) or results["best"] == "frames" or (results["is_report"] and bool(results["best"]))
        diffs = _matching_diffs(index, results) if patch else {}
        if output.as_json:
            output.print_json(results, Hit, "hits", "near", diffs=diffs)
        else:
            with_source = sum(kind != "advisories" for kind in index.sources().values()) > 1
            _list(results, version, diffs, with_source=with_source, explain=explain, is_whole=not limit)
        for warning in results["warnings"]:
            warn(warning)
    if not found:
        for hint in ctx.meta["hints"]:
            warn(hint)
        ctx.exit(NOTHING_MATCHED)


@click.command(cls=QueryCommand)
@click.argument("branch", shell_complete=complete_ref)
@click.argument("query", nargs=-1, shell_complete=complete_query)
@click.option(
    "--limit", type=click.IntRange(min=0), help=f"Changes a page; 0 is all. {_MISSING_PAGE}, or all when exporting."
)
@click.option("--page", type=click.IntRange(min=1), default=1, help="Which page.")
@click.option("--no-fold", is_flag=True, help="List the commits of a pull request, not its merge.")
@click.option("--apply-check", is_flag=True, help="Try to cherry-pick each, and say what a conflict needs (git 2.38+).")
@output_options
@index_or_server_option
@click.pass_context
def missing(
    ctx: click.Context,
    branch: str,
    query: tuple[str, ...],
    limit: int | None,
    page: int,
    no_fold: bool,
    apply_check: bool,
    output: Output,
) -> None:
    """List the main line's changes that a branch or release lacks.

    Follow-ups to what the branch has come first, then the rest, oldest first.

    \b
    Examples:
      commitdex missing release-1.6 is:security
      commitdex missing release-4.0 kind:fix --apply-check
      commitdex missing release/1.0 title:fix --no-fold --format '{hash}' | xargs git cherry-pick -x
    """
    export = output.exporter(MissingChange, more_columns=_TRIAL_COLUMNS if apply_check else ())
    if limit is None:
        limit = 0 if export and page == 1 else _MISSING_PAGE
    index = chosen_index()
    text = " ".join(query)
    with ProgressLine() as progress:
        result = index.missing(
            branch, text, limit=limit, page=page, fold=not no_fold, apply_check=apply_check, progress=progress
        )
    if export:
        export(result["changes"])
    elif output.as_json:
        output.print_json(result, MissingChange, "changes")
    else:
        _list_missing(result)
    if result["query_finds_nothing"] or not (export or output.as_json):
        say(one_line(f"{missing_count(result, fold=not no_fold)}.{_next_page(result)}"))
    if result["suggestion"]:
        say(f"Did you mean: {one_line(result['suggestion'])}")
    for warning in result["warnings"]:
        warn(warning)
    if not result["changes"]:
        ctx.exit(NOTHING_MATCHED)


def _text(query: tuple[str, ...]) -> str:
    """Beside a -, the other arguments are the last line of what is piped."""
    if "-" not in query[:1] + query[-1:]:
        return " ".join(query) if query else _piped()
    others = " ".join(each for each in query if each != "-")
    if others and not all(clause["filter"] for clause in split_query(others)):
        return " ".join(query)  # the dash is a part of a pasted line
    if sys.stdin and sys.stdin.isatty():
        say("Paste the text, and end it with Ctrl-D.")
    text = read_text()
    if not text:
        raise QueryError("Standard input is empty. Pipe a text into `search -`, or give words to search for.")
    return f"{text}\n{others}" if others else text


def _piped() -> str:
    return "" if sys.stdin and sys.stdin.isatty() else read_text()


def _matching_diffs(index: AnyIndex, results: Results) -> dict[str, Diff]:
    diffs = {}
    for hit in (*results["hits"], *results["near"]):
        # The lines that were found may be in a commit of the change, and not in what its merge brought.
        records = [hit["id"], *hit["also"]] if hit["changed_line_count"] else [hit["id"]]
        tried = (index.diff(each, results["query"], matching=True) for each in records)
        own = next(tried)
        diffs[hit["id"]] = next(filter(_has_matches, chain([own], tried)), own)
    return diffs


def _has_matches(diff: Diff) -> bool:
    return any(file["matches"] for file in diff["files"])


def _next_page(answer: Results | Missing) -> str:
    return f" For more: --page {answer['page'] + 1}" if answer["more"] else ""


def _list_missing(result: Missing) -> None:

    screen = Screen()
    screen.show(list(missing_lines(screen, result)))


def _list(
    results: Results, version: str | None, diffs: dict[str, Diff], *, with_source: bool, explain: bool, is_whole: bool
) -> None:

    screen = Screen()
    total = results["total"]
    lines = result_lines(screen, results, version, diffs, with_source=with_source, explain=explain, is_whole=is_whole)
    screen.show(list(lines))
    if results["is_report"] and not results["near"]:
        say(nothing_related())
    elif not (total or results["best"] or results["is_report"]):
        _say_nothing_matched(results)
    elif total and not results["hits"]:
        say(f"{found_count(results)}, but none on page {results['page']:,}.")
    elif total:
        say(f"{found_count(results)}.{_next_page(results)}")
    if results["excluded"]:
        say(one_line(excluded(results["excluded"], with_advice=not total)))
    if results["suggestion"]:
        say(f"Did you mean: {one_line(results['suggestion'])}")


def _say_nothing_matched(results: Results) -> None:
    """The heading of near results says so already, and so does the warning for a reference."""
    if results["near"] or (results["warnings"] and is_reference(results["query"])):
        return
    say("Nothing matched." if results["warnings"] else "Nothing matched. Try fewer words or qualifiers.")
