"""The options by which a command prints its list for another program."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import click

from indexer.types import Record

from .options import fields_option, json_option
from .output.terminal import to_json, write

_Row = Mapping[str, Any]


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    template = "Print each record as, say, '{hash:.10} {title}'."
    function = click.option("--format", "template", metavar="TEXT", help=template)(function)
    function = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")(function)
    function = fields_option(function)
    return json_option(click.option("--jsonl", is_flag=True, help="Print one record a line, as JSON.")(function))


def exporter(
    as_json: bool,
    jsonl: bool,
    as_csv: bool,
    template: str | None,
    fields: str | None,
    shape: type = Record,
    columns: Sequence[str] = (),
) -> Callable[[Iterable[_Row]], bool] | None:
    """It prints records for another program, and says whether there were any."""
    if as_json + jsonl + as_csv + (template is not None) > 1:
        click.get_current_context().fail("Give only one of --json, --jsonl, --csv and --format.")
    if fields is not None and not (as_json or jsonl or as_csv):
        click.get_current_context().fail("--fields goes with --json, --jsonl or --csv.")
    if not (jsonl or as_csv or template is not None):
        return None
    from .output import exports

    chosen = exports.chosen_fields(fields, shape)
    if as_csv:
        columns = chosen or columns or exports.CSV_COLUMNS
        return lambda records: _export(",".join(columns) + "\r\n", records, partial(exports.csv_row, columns))
    if jsonl:
        return lambda records: _export("", records, lambda record: to_json(exports.only(chosen, [record])[0]) + "\n")
    printer = exports.formatter(template or "", shape)
    return lambda records: _export("", records, printer)


def print_json(answer: Mapping[str, Any], fields: str | None, shape: type, *lists: str) -> None:
    from .output.exports import chosen_fields, only

    chosen = chosen_fields(fields, shape)
    write(to_json({**answer, **{key: only(chosen, answer[key]) for key in lists}}, 2) + "\n")


def _export(header: str, records: Iterable[_Row], printer: Callable[[_Row], str]) -> bool:
    write(header)
    found = False
    for record in records:
        write(printer(record))
        found = True
    return found
