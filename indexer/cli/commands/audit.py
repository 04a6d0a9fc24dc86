"""The command that lists the advisories whose fixes a version lacks."""

from collections.abc import Iterator

import click

from indexer import wording
from indexer.types import Audit, AuditedAdvisory

from ..exporting import Output, output_options
from ..options import (
    ERROR,
    NOTHING_MATCHED,
    chosen_index,
    complete_ref,
    complete_source_name,
    index_or_server_option,
    warn,
)
from ..output.terminal import TONES, Screen, fitted, one_line, say

_COLUMNS = ("ids", "summary", "reason", "code", "upgrade", "shipped_in", "url", "state")
_MOST_BUMPS = 5


@click.command()
@click.argument("version", metavar="VERSION|PATH", shell_complete=complete_ref)
@click.option(
    "--source", metavar="NAME", shell_complete=complete_source_name, help="The project, if several could be meant."
)
@click.option("--ignore", metavar="ID", multiple=True, help="Leave out an advisory that you have judged. Repeatable.")
@output_options
@index_or_server_option
@click.pass_context
def audit(ctx: click.Context, version: str, source: str | None, ignore: tuple[str, ...], output: Output) -> None:
    """List the advisories whose fix a version or a folder lacks.

    It goes by history, changelogs, the code, and any advisories that were indexed. A PATH starts with ./, ../ or /.
    The exit status is 0 if it saw everything and every fix is there, 1 if a fix is lacking, and 2 if none is but
    something could not be decided or seen.

    \b
    Examples:
      commitdex index advisories.zip
      commitdex audit v3.14.0 --ignore CVE-2019-25210
      commitdex audit ./third_party/libxml2 --csv
    """
    ctx.meta["status"] = ERROR  # a reader that closes a pipe early must not turn anything into "none"
    export = output.exporter(AuditedAdvisory, columns=_COLUMNS)
    found = chosen_index().audit(version, source=source, ignore=ignore)
    ctx.meta["status"] = _status(found)
    if export:
        export(found["advisories"])
        say(one_line(f"{wording.audit_verdict(found)} {wording.audit_basis(found)}"))
    elif output.as_json:
        output.print_json(found, AuditedAdvisory, "advisories", "undecided", "dependencies")
    else:
        screen = Screen()
        screen.show(list(_lines(screen, found)))
    for warning in found["warnings"]:
        warn(warning)
    ctx.exit(ctx.meta["status"])


def _status(found: Audit) -> int:
    if found["advisories"]:
        return NOTHING_MATCHED
    return 0 if found["all_clear"] else ERROR


def _lines(screen: Screen, found: Audit) -> Iterator[str]:
    colour = TONES[wording.audit_tone(found)]
    yield screen.paint(one_line(wording.audit_verdict(found)), "bold", colour)
    yield from _rows(screen, found["advisories"])
    if found["undecided"]:
        yield from ("", screen.paint("Undecided", "bold"), *_rows(screen, found["undecided"]))
    if bumps := found["dependencies"]:
        yield from ("", screen.paint("Bumps for flaws of dependencies", "bold"), *_rows(screen, bumps[:_MOST_BUMPS]))
        if len(bumps) > _MOST_BUMPS:
            yield screen.paint(f"  and {len(bumps) - _MOST_BUMPS:,} more (--json lists all)", "dim")
    yield from ("", screen.paint(one_line(wording.audit_basis(found)), "dim"))


def _rows(screen: Screen, rows: list[AuditedAdvisory]) -> Iterator[str]:
    names = [one_line(row["ids"][0]) for row in rows]
    remedies = [one_line(wording.remedy(row)) for row in rows]
    name_width = max(map(len, names), default=0)
    room = max(screen.width - name_width - max(map(len, remedies), default=0) - 8, 20)
    for row, name, remedy in zip(rows, names, remedies, strict=True):
        link = screen.link(screen.paint(name, "cyan"), row["url"]) + " " * (name_width - len(name))
        mark = wording.MARKS[row["state"]]
        link = f"{screen.paint(mark.sign, TONES[mark.tone])} {link}"
        yield f"  {link}  {fitted(one_line(row['summary']), room):<{room}}  {screen.paint(remedy, 'green')}"
        yield from (screen.paint(f"    {one_line(warning)}", "yellow") for warning in row["warnings"])
