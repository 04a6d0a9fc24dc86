"""The commands that list changes."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import click

from indexer import QUALIFIERS, SORTS
from indexer.types import Hit, MissingChange, Record, Results
from indexer.wording import counted, found_count

from ..options import (
    NOTHING_MATCHED,
    QueryCommand,
    chosen_index,
    complete_query,
    complete_ref,
    fields_option,
    index_option,
    json_option,
    warn,
)
from ..output.terminal import Screen, one_line, say, to_json, write

_MISSING_PAGE = 100


def _output_options(function: Callable[..., None]) -> Callable[..., None]:
    template = "Print each record as, say, '{hash:.10} {title}'."
    function = click.option("--format", "template", metavar="TEXT", help=template)(function)
    function = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")(function)
    function = fields_option(function)
    return json_option(click.option("--jsonl", is_flag=True, help="Print one record a line, as JSON.")(function))


@click.command(cls=QueryCommand, epilog=f"Qualifiers: {' '.join(f'{name}:' for name in QUALIFIERS)}")
@click.argument("query", nargs=-1, shell_complete=complete_query)
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="Results a page; 0 is all.")
@click.option("--page", type=click.IntRange(min=1), default=1, help="Which page.")
@click.option("--sort", type=click.Choice(SORTS), default=SORTS[0], show_default=True, help="The order of results.")
@click.option("--no-fold", is_flag=True, help="List each record, not each change once.")
@_output_options
@index_option
@click.pass_context
def search(
    ctx: click.Context,
    query: tuple[str, ...],
    limit: int,
    page: int,
    sort: str,
    no_fold: bool,
    as_json: bool,
    jsonl: bool,
    as_csv: bool,
    template: str | None,
    fields: str | None,
) -> None:
    """Search the history, best match first.

    Words are ANDed. "A phrase", OR, NOT, -word, ( ) and prefix* work; anything else is text.

    \b
    Examples:
      commitdex search leader election timeout
      commitdex search '"not ready"' sig:node -flaky after:2017-03
      commitdex search is:reverted release:v1.6.0 --format '{pr} {title}'
      commitdex search 'added:"retry later"' path:*.go
      commitdex search -- --validate=false
    """
    export = _exporter(as_json, jsonl, as_csv, template, fields)
    index, text = chosen_index(), " ".join(query)
    if export:
        found = export(index.records(text, limit=limit, page=page, sort=sort, fold=not no_fold, warn=warn))
    else:
        results = index.search(text, limit=limit, page=page, sort=sort, fold=not no_fold, facets=as_json)
        found = bool(results["hits"])
        if as_json:
            _print_json(results, fields, Hit, "hits", "near")
        else:
            _list(results, with_source=len(index.sources()) > 1)
        for warning in results["warnings"]:
            warn(warning)
    if not found:
        ctx.exit(NOTHING_MATCHED)


@click.command(cls=QueryCommand)
@click.argument("branch", shell_complete=complete_ref)
@click.argument("query", nargs=-1, shell_complete=complete_query)
@click.option(
    "--limit", type=click.IntRange(min=0), help=f"Changes a page; 0 is all. {_MISSING_PAGE}, or all when exporting."
)
@click.option("--page", type=click.IntRange(min=1), default=1, help="Which page.")
@click.option("--no-fold", is_flag=True, help="List the commits of a pull request, not its merge.")
@_output_options
@index_option
@click.pass_context
def missing(
    ctx: click.Context,
    branch: str,
    query: tuple[str, ...],
    limit: int | None,
    page: int,
    no_fold: bool,
    as_json: bool,
    jsonl: bool,
    as_csv: bool,
    template: str | None,
    fields: str | None,
) -> None:
    """List the main line's changes that a branch or release lacks.

    Follow-ups to what the branch has come first, then the rest, oldest first.

    \b
    Examples:
      commitdex missing release-1.6 is:security
      commitdex missing release/1.0 title:fix --no-fold --format '{hash}' | xargs git cherry-pick -x
    """
    from ..output.listing import missing_lines

    export = _exporter(as_json, jsonl, as_csv, template, fields)
    limit = (0 if export and page == 1 else _MISSING_PAGE) if limit is None else limit
    result = chosen_index().missing(branch, " ".join(query), limit=limit, page=page, fold=not no_fold)
    if export:
        export(result["changes"])
    elif as_json:
        _print_json(result, fields, MissingChange, "changes")
    else:
        screen, total = Screen(), counted(result["total"], "commit" if no_fold else "change")
        screen.show(list(missing_lines(screen, result)))
        more = f" For more: --page {page + 1}" * result["more"]
        say(one_line(f"{total} of {result['main']} not found in {result['branch']}.{more}"))
    for warning in result["warnings"]:
        warn(warning)
    if not result["changes"]:
        ctx.exit(NOTHING_MATCHED)


def _exporter(
    as_json: bool, jsonl: bool, as_csv: bool, template: str | None, fields: str | None
) -> Callable[[Iterable[Record]], bool] | None:
    """It prints records for another program, and says whether there were any."""
    if as_json + jsonl + as_csv + (template is not None) > 1:
        click.get_current_context().fail("Give only one of --json, --jsonl, --csv and --format.")
    if fields is not None and not (as_json or jsonl or as_csv):
        click.get_current_context().fail("--fields goes with --json, --jsonl or --csv.")
    if not (jsonl or as_csv or template is not None):
        return None
    from ..output import exports

    chosen = exports.chosen_fields(fields, Record)
    if as_csv:
        columns = chosen or exports.CSV_COLUMNS
        return lambda records: _export(",".join(columns) + "\r\n", records, partial(exports.csv_row, columns))
    if jsonl:
        return lambda records: _export("", records, lambda record: to_json(exports.only(chosen, [record])[0]) + "\n")
    printer = exports.formatter(template or "")
    return lambda records: _export("", records, printer)


def _print_json(answer: Mapping[str, Any], fields: str | None, shape: type, *lists: str) -> None:
    from ..output.exports import chosen_fields, only

    chosen = chosen_fields(fields, shape)
    write(to_json({**answer, **{key: only(chosen, answer[key]) for key in lists}}, 2) + "\n")


def _export(header: str, records: Iterable[Record], printer: Callable[[Record], str]) -> bool:
    write(header)
    found = False
    for record in records:
        write(printer(record))
        found = True
    return found


def _list(results: Results, *, with_source: bool) -> None:
    from ..output.listing import result_lines

    screen, total = Screen(), results["total"]
    screen.show(list(result_lines(screen, results, with_source=with_source)))
    if not total and not results["best"] and not results["warnings"]:
        say("No record has every word." if results["near"] else "Nothing matched. Try fewer words or qualifiers.")
    elif total and not results["hits"]:
        say(f"{found_count(results)}, but none on page {results['page']:,}.")
    elif total:
        say(f"{found_count(results)}." + (f" For more: --page {results['page'] + 1}" * results["more"]))
    if results["suggestion"]:
        say(f"Did you mean: {one_line(results['suggestion'])}")
