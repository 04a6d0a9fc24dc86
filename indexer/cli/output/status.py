"""What an index holds, laid out for a person."""

from collections.abc import Iterator

from indexer.types import Diffs, Source, Status
from indexer.wording import counted

from .terminal import Screen, cells, one_line

_MOST_SCHEMES = _MOST_CHANGELOGS = 6


def status_lines(screen: Screen, location: str, status: Status) -> Iterator[str]:
    totals = f"{counted(status['records'], 'record')}, {status['size'] / 2**20:,.1f} MiB, format {status['format']}"
    header, *rows = _table(status["sources"])
    yield one_line(f"{location}: {totals}")
    yield ""
    yield screen.paint(header, "bold")
    for source, row in zip(status["sources"], rows, strict=True):
        yield row
        for text, style in _details(source):
            yield screen.paint(f"  {one_line(text)}", style)


def _table(sources: list[Source]) -> list[str]:
    table = [["SOURCE", "RECORDS", "WITH SIG", "WITH NOTE", "NEWEST TAG"]]
    for source in sources:
        counts = (f"{count:,}" for count in (source["records"], source["with_sig"], source["with_note"]))
        table.append([one_line(source["name"]), *counts, one_line(source["newest_tag"] or "-")])
    if not any(source["with_sig"] for source in sources):  # few projects have SIGs
        table = [[*row[:2], *row[3:]] for row in table]
    widths = [max(map(cells, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join([name + " " * (widths[0] - cells(name)), *map(str.rjust, counts, widths[1:]), tag])
        for name, *counts, tag in table
    ]


def _details(source: Source) -> Iterator[tuple[str, str]]:
    """Gives each line below a source's row, with its style."""
    origin = "standard input" if source["kind"] == "stdin" else source.get("location", "On the server")
    yield f"{origin}, read {source['indexed_at']}", "dim"
    if source["kind"] == "advisories":
        yield f"{counted(source['advisories'], 'advisory')}, for `has` and `audit`", "dim"
    if source["kind"] in ("repository", "clone"):
        yield _layout(source), "dim"
        for line in _changelogs(source):
            yield line, "dim"
    if diffs := source["diffs"]:
        yield _diffs(diffs), "dim" if diffs["complete"] else "yellow"
    if source["error"]:
        yield f"Not up to date: {source['error']}", "red"
    elif source["needs_refresh"]:
        yield "Read for an older format. Run `commitdex index`.", "yellow"


def _diffs(diffs: Diffs) -> str:
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in diffs["left_out"].items()) or "nothing"
    state = diffs["problem"] or ("" if diffs["complete"] else "Not all are read yet: run `commitdex index`.")
    read = f"{counted(diffs['commits'], 'commit')}, {diffs['size'] / 2**20:,.1f} MiB"
    return f"Changed lines: {read}. Left out: {left_out}. {state}"


def _changelogs(source: Source) -> Iterator[str]:
    largest = sorted(source["changelogs"], key=lambda each: -each["entries"])
    for each in largest[:_MOST_CHANGELOGS]:
        line = f"{each['path']}: {counted(each['entries'], 'entry')}, {each['placed']:,} with a change"
        if each["generated"]:
            line += ". It repeats the titles, so it adds nothing"
        yield f"{line}. It gave no releases: {each['problem']}" if each["problem"] else line
    if more := largest[_MOST_CHANGELOGS:]:
        yield f"and {counted(len(more), 'more changelog')} (--json lists all)"
    if not largest:
        yield "No changelog was read" + _if_chosen(source, "changelogs")


def _layout(source: Source) -> str:
    releases = ", ".join(source["releases"][:_MOST_SCHEMES]) or "none found; name them with `index --releases`"
    if more := source["releases"][_MOST_SCHEMES:]:
        releases += f" and {len(more)} more"
    releases += _if_chosen(source, "releases")
    main_branch = (source["main_branch"] or "unknown") + _if_chosen(source, "main_branch")
    return f"Releases: {releases}. Main branch: {main_branch}"


def _if_chosen(source: Source, option: str) -> str:
    return " (your choice)" if option in source["overridden"] else ""
