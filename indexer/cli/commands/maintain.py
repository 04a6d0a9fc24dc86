"""The commands that build an index and look after it."""

from collections.abc import Iterable, Sequence
from typing import Any

import click

from indexer import Index, SourceError, holds_advisories
from indexer.types import Updated
from indexer.wording import counted

from ..options import (
    ERROR,
    chosen_index,
    complete_source_name,
    index_as_it_is,
    index_option,
    index_or_server_option,
    json_option,
    upgraded_index,
)
from ..output.status import status_lines
from ..output.terminal import ProgressLine, Screen, complain, say, to_json, write

SOURCE = click.Path(readable=False)  # a path for completion's sake; it may also be a URL or -
_OF_ONE_SOURCE = ("name", "main_branch", "releases", "changelogs")


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=SOURCE)
@click.option("--name", help="What to call the source. A source of that name is replaced.")
@click.option("--main-branch", metavar="BRANCH", help="The main line, if it is not the default branch. '' clears it.")
@click.option("--releases", metavar="PATTERNS", help="The tags that are releases, such as 'v*,rel-*'. '' clears it.")
@click.option("--changelogs", metavar="PATTERNS", help="The changelogs, such as 'doc/news/*'; or none. '' clears it.")
@click.option("--diffs/--no-diffs", default=None, help="Read changed lines, as by default; or drop them from now on.")
@click.option("--diff-include", metavar="PATTERNS", help="Files whose changed lines count after all, such as 'vendor'.")
@click.option("--diff-exclude", metavar="PATTERNS", help="More files to leave out, such as 'docs,*.po'.")
@index_option
@click.pass_context
def index(ctx: click.Context, /, sources: tuple[str, ...], **choices: Any) -> None:
    """Add or update sources. With none, refresh the known ones.

    A SOURCE is a git repository, a git URL, a saved log (also .gz), published release notes in JSON, a folder of
    such files, or - for standard input. Advisories in the format of OSV are a file, a folder or an archive.

    The options below are remembered for later refreshes. A source that fails does not stop the others, and makes the
    exit status 2.

    \b
    Examples:
      commitdex index .
      commitdex index https://github.com/kubernetes/client-go release-notes-1.27.0.json
      git log | commitdex index - --name mine
      commitdex index . --main-branch develop --releases 'server-v*'
      commitdex index
    """
    for option in _OF_ONE_SOURCE:
        if choices[option] is not None and len(sources) != 1:
            ctx.fail(f"--{option.replace('_', '-')} goes with exactly one SOURCE.")
    if not update(upgraded_index(in_a_clone=all(map(holds_advisories, sources))), sources, **choices):
        ctx.exit(ERROR)


def update(target: Index, sources: Sequence[str], **choices: Any) -> bool:
    """Indexes the sources, or with none refreshes the known ones. One that fails does not stop the others."""
    if not sources and set(target.sources().values()) <= {"stdin"}:
        say("No source can be refreshed. Add one with `commitdex index SOURCE`.")
    all_well = True
    with ProgressLine() as progress:
        if any(choices.get(option) is not None for option in _OF_ONE_SOURCE):
            results: Iterable[Updated | SourceError] = [target.add(sources[0], **choices, progress=progress)]
        else:
            shared = {option: value for option, value in choices.items() if option not in _OF_ONE_SOURCE}
            results = target.update(sources or None, **shared, progress=progress)
        for result in results:
            if isinstance(result, SourceError):
                complain(str(result))
                all_well = False
            else:
                for warning in result["warnings"]:
                    complain(f"{result['name']}: {warning}")
                say(_summary(result))
    return all_well


def _summary(result: Updated) -> str:
    if "advisories" in result:
        return f"{result['name']}: {counted(result['advisories'], 'advisory')} in {result['seconds']:.1f} s"
    counts = {"added": result["added"], "updated": result["updated"], "removed": result["removed"]}
    changes = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    records = counted(result["records"], "record")
    return f"{result['name']}: {records} ({changes or 'nothing new'}) in {result['seconds']:.1f} s"


@click.command()
@json_option
@index_or_server_option
def status(as_json: bool) -> None:
    """List the sources, and what is known of their records.

    \b
    Example:
      commitdex status --json
    """
    target = chosen_index()
    result = target.status()
    if as_json:
        write(to_json(result, 2) + "\n")
        return
    screen = Screen()
    screen.show(list(status_lines(screen, target.location, result)))


@click.command()
@click.argument("name", shell_complete=complete_source_name)
@index_option
def remove(name: str) -> None:
    """Drop one source from the index.

    What it added to the records of other sources goes too.

    \b
    Example:
      commitdex remove client-go
    """
    with ProgressLine() as progress:
        result = upgraded_index().remove(name, progress=progress)
    say(f"{name}: removed, with {counted(result['removed'], 'record')}")


@click.command()
@index_option
def rebuild() -> None:
    """Build the index again from its stored messages.

    It needs no source. It upgrades an older format, and mends the damage that `check` says it can.

    \b
    Example:
      commitdex rebuild
    """
    with ProgressLine() as progress:
        target = index_as_it_is()
        result = target.rebuild(progress=progress)
    for source in target.status()["sources"]:
        if source["error"]:
            complain(f"{source['name']}: {source['error']}")
    say(f"Rebuilt {counted(result['records'], 'record')} of {counted(result['sources'], 'source')}")


@click.command()
@click.argument("destination", metavar="DIR|URL")
@index_option
def copy(destination: str) -> None:
    """Copy the index to a cluster or a folder. It needs no source.

    The destination must hold no sources. The clones of git URLs are not copied.

    \b
    Examples:
      commitdex copy https://search.example.org:9200/history
      commitdex copy --index https://search.example.org:9200/history ./index_data
    """
    with ProgressLine() as progress:
        result = index_as_it_is().copy_to(destination, progress=progress)
    say(f"Copied {counted(result['records'], 'record')} of {counted(result['sources'], 'source')}")


@click.command()
@index_option
@click.pass_context
def check(ctx: click.Context) -> None:
    """Verify the stored files, and name the remedy for any fault.

    A fault makes the exit status 2.

    \b
    Example:
      commitdex check
    """
    faults = index_as_it_is().check()
    for fault in faults:
        complain(f"The index is damaged: {fault}")
    if faults:
        ctx.exit(ERROR)
    target = upgraded_index()
    say(f"{target.location}: {counted(target.status()['records'], 'record')}, no fault found")
