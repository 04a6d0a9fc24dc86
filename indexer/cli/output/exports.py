"""Records for other programs: JSON lines, CSV, and the user's own format."""

import csv
import io
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from indexer import QueryError
from indexer.diff_types import Diff

from .terminal import plain, to_json

Printer = Callable[[Mapping[str, object]], str]

CSV_COLUMNS = (
    *("id", "source", "hash", "upstream", "pr", "title", "author", "date", "first_release", "first_stable", "sigs"),
    *("inferred_sigs", "kinds", "areas", "fixes", "cherry_pick_of", "action_required", "release_note"),
    *("shipped_in", "advisories"),
)
_WIDEST_FIELD = 1000


def chosen_fields(typed: str | None, shape: type) -> list[str]:
    """An empty list stands for all fields."""
    names = [name.strip() for name in (typed or "").split(",") if name.strip()]
    if unknown := [name for name in names if name not in shape.__annotations__]:
        raise QueryError(f"--fields: there is no {unknown[0]!r}. The fields are: {', '.join(shape.__annotations__)}.")
    return names


def only(fields: Sequence[str], records: Iterable[Mapping[str, object]]) -> list[Mapping[str, object]]:
    return [{name: record.get(name) for name in fields} if fields else record for record in records]


def with_diffs(
    rows: Sequence[Mapping[str, object]], records: Sequence[Mapping[str, Any]], diffs: Mapping[str, Diff]
) -> list[Mapping[str, object]]:
    """`rows` are what is printed of `records`, which may leave out their ids."""
    if not diffs:
        return list(rows)
    return [{**row, "diff": diffs[record["id"]]} for row, record in zip(rows, records, strict=True)]


def json_line(fields: Sequence[str], record: Mapping[str, object]) -> str:
    [narrowed] = only(fields, [record])
    return to_json(narrowed) + "\n"


def csv_row(columns: Sequence[str], record: Mapping[str, object]) -> str:
    texts = (_text(record.get(column)) for column in columns)
    # A spreadsheet runs a cell that starts with one of these, unless a quote comes first.
    cells = (f"'{text}" if text.lstrip()[:1] in tuple("=+-@\uff1d\uff0b\uff0d\uff20") else text for text in texts)
    row = io.StringIO()
    csv.writer(row).writerow(cells)
    return row.getvalue()


def formatter(template: str, shape: type) -> Printer:
    fields = tuple(shape.__annotations__)
    template = plain(template).replace("\\t", "\t").replace("\\n", "\n")
    try:
        for _, name, spec, _ in string.Formatter().parse(template):
            if name is not None and name not in fields:
                raise ValueError(f"there is no field {{{name}}}")
            width = "".join(filter(str.isdigit, (spec or "").partition(".")[0]))
            if "{" in (spec or "") or int(width or 0) > _WIDEST_FIELD:
                raise ValueError(f"a width is a number up to {_WIDEST_FIELD}")
        template.format_map(dict.fromkeys(fields, ""))
    except ValueError as error:
        raise QueryError(
            f"--format: {error}. Try '{{hash:.10}} {{title}}'. The fields are: {', '.join(fields)}."
        ) from error

    def line(record: Mapping[str, object]) -> str:
        shown = {**record, "hash": record.get("hash") or record.get("upstream")}
        return template.format_map({name: _text(shown.get(name)) for name in fields}) + "\n"

    return line


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, dict) and "hash" in value:  # a link to another record
        return _text(value["hash"] or value["id"])
    if isinstance(value, bool | dict):
        return to_json(value)
    return "" if value is None else plain(str(value))
