"""The options by which a command prints its list for another program."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

import click

from indexer.diff_types import Diff
from indexer.types import Record

from .options import fields_option, json_option
from .output.terminal import to_json, write

_OF_GIT = r"%[A-Za-z]|\A(?:oneline|short|medium|fuller|full|raw)\Z"
_Row = Mapping[str, Any]


class Output(NamedTuple):
    """What the output options ask for. The exports are imported on use, since a list for a person needs none."""

    as_json: bool
    as_jsonl: bool
    as_csv: bool
    template: str | None
    fields: str | None

    def check(self) -> None:
        forms = [self.as_json, self.as_jsonl, self.as_csv, self.template is not None]
        if forms.count(True) > 1:
            click.get_current_context().fail("Give only one of --json, --jsonl, --csv and --format.")
        if self.template and "{" not in self.template and re.search(_OF_GIT, self.template):
            click.get_current_context().fail("--format takes keys in braces, as in '{hash:.10} {author} {title}'.")
        if self.fields is not None and not (self.as_json or self.as_jsonl or self.as_csv):
            click.get_current_context().fail("--fields goes with --json, --jsonl or --csv.")

    def exporter(
        self, shape: type = Record, *, columns: Sequence[str] = (), more_columns: Sequence[str] = ()
    ) -> Callable[[Iterable[_Row]], bool] | None:
        """Gives a function that prints one record a line and says whether there were any, if that was asked for."""
        if not (self.as_jsonl or self.as_csv or self.template is not None):
            return None
        from .output import exports

        chosen = exports.chosen_fields(self.fields, shape)
        if self.as_csv:
            header = chosen or [*(columns or exports.CSV_COLUMNS), *more_columns]
            return partial(_export, ",".join(header) + "\r\n", partial(exports.csv_row, header))
        if self.as_jsonl:
            return partial(_export, "", partial(exports.json_line, chosen))
        return partial(_export, "", exports.formatter(self.template or "", shape))

    def print_json(self, answer: Mapping[str, Any], shape: type, *lists: str, diffs: Mapping[str, Diff] = {}) -> None:
        """`lists` are the keys of the answer whose records `--fields` applies to."""
        from .output import exports

        chosen = exports.chosen_fields(self.fields, shape)
        narrowed = {key: exports.with_diffs(exports.only(chosen, answer[key]), answer[key], diffs) for key in lists}
        write(to_json({**answer, **narrowed}, 2) + "\n")


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options to a command, which gets them as one argument, `output`."""

    @json_option
    @click.option("--jsonl", "as_jsonl", is_flag=True, help="Print one record a line, as JSON.")
    @fields_option
    @click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
    @click.option("--format", "template", metavar="TEXT", help="Print each record as, say, '{hash:.10} {title}'.")
    @wraps(command)
    def with_output(**arguments: Any) -> None:
        output = Output(*(arguments.pop(name) for name in Output._fields))
        output.check()
        command(output=output, **arguments)

    return with_output


def _export(header: str, printer: Callable[[_Row], str], records: Iterable[_Row]) -> bool:
    write(header)
    found = False
    for record in records:
        write(printer(record))
        found = True
    return found
