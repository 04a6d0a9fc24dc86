"""The commands that list changes."""

from collections.abc import Callable, Iterable

import click

from indexer import QUALIFIERS, SORTS
from indexer.types import Record, Results
from indexer.wording import counted

from ..options import (
    NOTHING_MATCHED,
    QueryCommand,
    chosen_index,
    complete_query,
    complete_ref,
    index_option,
    json_option,
)
from ..output.terminal import Screen, one_line, say, to_json, write

_MISSING_PAGE = 100


def _output_options(function: Callable[..., None]) -> Callable[..., None]:
    template = "Print each record as, say, '{hash:.10} {title}'."
    function = click.option("--format", "template", metavar="TEXT", help=template)(function)
    function = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")(function)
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
) -> None:
    """Search the history, best match first.

    Words are ANDed. "A phrase", OR, NOT, -word, ( ) and prefix* work; anything else is text.

    \b
    Examples:
      commitdex search leader election timeout
      commitdex search '"not ready"' sig:node -flaky after:2017-03
      commitdex search is:reverted release:v1.6.0 --format '{pr} {title}'
      commitdex search -- --validate=false
    """
    export = _exporter(as_json, jsonl, as_csv, template)
    index, text = chosen_index(), " ".join(query)
    if export:
        found = export(index.records(text, limit=limit, page=page, sort=sort, fold=not no_fold))
    else:
        results = index.search(text, limit=limit, page=page, sort=sort, fold=not no_fold, facets=as_json)
        found = bool(results["hits"])
        if as_json:
            write(to_json(results, 2) + "\n")
        else:
            _list(results, with_source=len(index.sources()) > 1)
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
) -> None:
    """List the main line's changes that a branch or release lacks.

    Follow-ups to what the branch has come first, then the rest, oldest first.

    \b
    Examples:
      commitdex missing release-1.6 is:security
      commitdex missing release/1.0 title:fix --no-fold --format '{hash}' | xargs git cherry-pick -x
    """
    from ..output.listing import missing_lines

    export = _exporter(as_json, jsonl, as_csv, template)
    limit = (0 if export and page == 1 else _MISSING_PAGE) if limit is None else limit
    result = chosen_index().missing(branch, " ".join(query), limit=limit, page=page, fold=not no_fold)
    if export:
        export(result["changes"])
    elif as_json:
        write(to_json(result, 2) + "\n")
    else:
        screen, total = Screen(), counted(result["total"], "commit" if no_fold else "change")
        screen.show(list(missing_lines(screen, result)))
        more = f" For more: --page {page + 1}" * result["more"]
        say(one_line(f"{total} of {result['main']} not found in {result['branch']}.{more}"))
    if not result["changes"]:
        ctx.exit(NOTHING_MATCHED)


def _exporter(
    as_json: bool, jsonl: bool, as_csv: bool, template: str | None
) -> Callable[[Iterable[Record]], bool] | None:
    """It prints records for another program, and says whether there were any."""
    if as_json + jsonl + as_csv + (template is not None) > 1:
        click.get_current_context().fail("Give only one of --json, --jsonl, --csv and --format.")
    if not (jsonl or as_csv or template is not None):
        return None
    from ..output import exports

    printer = exports.json_line if jsonl else exports.csv_row if as_csv else exports.formatter(template or "")
    return lambda records: _export(exports.CSV_HEADER if as_csv else "", records, printer)


def _export(header: str, records: Iterable[Record], printer: Callable[[Record], str]) -> bool:
    write(header)
    found = False
    for record in records:
        write(printer(record))
        found = True
    return found


def _list(results: Results, *, with_source: bool) -> None:
    from ..output.listing import hit_lines

    screen, total = Screen(), results["total"]
    lines = [line for hit in results["hits"] for line in (*hit_lines(screen, hit, with_source=with_source), "")]
    if results["near"]:
        lines += [screen.paint("Near results, which do not match every word:", "magenta"), ""]
        lines += [line for hit in results["near"] for line in (*hit_lines(screen, hit, with_source=with_source), "")]
    screen.show(lines)
    if not total:
        say("No record has every word." if results["near"] else "Nothing matched. Try fewer words or qualifiers.")
    elif not results["hits"]:
        say(f"{counted(total, 'matching record')}, but none on page {results['page']:,}.")
    else:
        say(f"{counted(total, 'matching record')}." + (f" For more: --page {results['page'] + 1}" * results["more"]))
    if results["suggestion"]:
        say(f"Did you mean: {one_line(results['suggestion'])}")
