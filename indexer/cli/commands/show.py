"""The commands that answer for one change, or for one release."""

import click

from ..options import NOTHING_MATCHED, QueryCommand, chosen_index, complete_query, index_option, json_option
from ..output.listing import candidate_line, story_lines
from ..output.terminal import Screen, plain, say, to_json, write

_MOST_STORIES = 3


@click.command()
@click.argument("ref")
@json_option
@index_option
@click.pass_context
def show(ctx: click.Context, ref: str, as_json: bool) -> None:
    """Show a change: its releases, backports and reverts.

    REF is 4 or more digits of a hash (own or upstream), '#PR', a forge URL or a record's id. Quote the #, which
    starts a comment in the shell.

    \b
    Examples:
      commitdex show 53d14e9
      commitdex show '#43609'
      commitdex show https://github.com/kubernetes/kubernetes/pull/43609 --json
    """
    records, screen = chosen_index().show(ref), Screen()
    if as_json:
        write(to_json(records, 2) + "\n")
    elif len(records) > _MOST_STORIES:
        screen.show([candidate_line(screen, record) for record in records])
    else:
        screen.show([line for record in records for line in ("", *story_lines(screen, record))][1:])
    if len(records) > 1 and not as_json:
        say(f"{ref} names {len(records):,} records.")
    if not records:
        say(f"Nothing in the index is named {ref}. If it is new, run `commitdex index` first.")
        ctx.exit(NOTHING_MATCHED)


@click.command(cls=QueryCommand)
@click.argument("span", metavar="A..B")
@click.argument("query", nargs=-1, shell_complete=complete_query)
@json_option
@index_option
@click.pass_context
def notes(ctx: click.Context, span: str, query: tuple[str, ...], as_json: bool) -> None:
    """Print the release notes between two tags, as Markdown.

    \b
    Examples:
      commitdex notes v1.6.1..v1.6.2
      commitdex notes v1.6.0..v1.7.0 sig:storage > storage.md
    """
    result = chosen_index().notes(span, " ".join(query))
    if as_json:
        write(to_json(result, 2) + "\n")
    else:
        Screen().show(plain(result["markdown"]).split("\n")[:-1])
    if not result["notes"]:
        ctx.exit(NOTHING_MATCHED)
