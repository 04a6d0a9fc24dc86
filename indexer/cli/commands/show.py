"""The commands that answer for one change, or for one release."""

from itertools import chain

import click

from indexer import Index, without_passwords
from indexer.types import Story

from ..options import (
    ERROR,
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
from ..output.exports import chosen_fields, only
from ..output.listing import candidate_line
from ..output.story import story_lines, verdict_lines
from ..output.terminal import Screen, plain, say, to_json, write

_MOST_STORIES = 3


@click.command()
@click.argument("refs", metavar="REF...", nargs=-1, required=True)
@json_option
@fields_option
@index_option
@click.pass_context
def show(ctx: click.Context, refs: tuple[str, ...], as_json: bool, fields: str | None) -> None:
    """Show changes: their releases, backports and reverts.

    REF is 4 or more digits of a hash (own or upstream), '#PR', a forge URL, an advisory's id, a tag, a branch or
    a record's id. In a clone it is also any git revision, FILE:LINE or FILE:FIRST-LAST. Quote the #, which
    starts a comment in the shell.

    \b
    Examples:
      commitdex show 53d14e9
      commitdex show '#43609' '#34524'
      commitdex show src/main.c:120
      commitdex show https://github.com/kubernetes/kubernetes/pull/43609 --json
    """
    if fields is not None and not as_json:
        ctx.fail("--fields goes with --json.")
    index = chosen_index()
    chosen = chosen_fields(fields, Story)
    named = {ref: index.show(ref) for ref in refs}
    if as_json:
        write(to_json(only(chosen, chain.from_iterable(named.values())), 2) + "\n")
    else:
        screen = Screen()
        screen.show([line for records in named.values() for line in _stories(screen, records)][1:])
    for ref, records in named.items():
        if not records:
            say(f"Nothing in the index is named {without_passwords(ref)}. If it is new, run `commitdex index` first.")
        elif len(records) > 1 and not as_json:
            say(f"{ref} names {len(records):,} records.")
        if records and _hides_a_pull_request(index, ref, records[0]):
            say(f"{ref} starts a hash. For the pull request: '#{ref}'")
    if not all(named.values()):
        ctx.exit(NOTHING_MATCHED)


def _hides_a_pull_request(index: Index, ref: str, shown: Story) -> bool:
    """Digits that start a hash may have been meant as a pull request's number."""
    is_number = ref.isdecimal() and len(ref) < 10
    return is_number and shown["pr"] != int(ref) and bool(index.show(f"#{ref}"))


def _stories(screen: Screen, records: list[Story]) -> list[str]:
    if len(records) > _MOST_STORIES:
        return ["", *(candidate_line(screen, record) for record in records)]
    return [line for record in records for line in ("", *story_lines(screen, record))]


@click.command()
@click.argument("ref")
@click.option(
    "--in",
    "version",
    metavar="VERSION",
    required=True,
    shell_complete=complete_ref,
    help="A release, tag or branch. In a clone, any revision. A folder of source files starts with ./, ../ or /.",
)
@json_option
@index_option
@click.pass_context
def has(ctx: click.Context, ref: str, version: str, as_json: bool) -> None:
    """Say whether a version has a change, and if not, the smallest upgrade.

    It counts backports and reverts, and compares the code. REF is what `show` takes. The exit status is 0 for yes,
    1 for no, and 2 if the question cannot be answered.

    \b
    Examples:
      commitdex has CVE-2023-41056 --in 7.0.12
      commitdex has '#43609' --in release-1.5 || echo 'not fixed'
      commitdex has CVE-2022-40303 --in ./third_party/libxml2
    """
    # A reader that closes a pipe early must not turn anything into a yes.
    ctx.meta["status"] = ERROR
    answer = chosen_index().has(ref, version)
    if answer["reason"] != "undecided":
        ctx.meta["status"] = 0 if answer["has"] else NOTHING_MATCHED
    if as_json:
        write(to_json(answer, 2) + "\n")
    else:
        screen = Screen()
        screen.show(list(verdict_lines(screen, answer)))
    for warning in answer["warnings"]:
        warn(warning)
    ctx.exit(ctx.meta["status"])


@click.command(cls=QueryCommand)
@click.argument("span", metavar="A..B|TAG")
@click.argument("query", nargs=-1, shell_complete=complete_query)
@json_option
@index_option
@click.pass_context
def notes(ctx: click.Context, span: str, query: tuple[str, ...], as_json: bool) -> None:
    """Draft the release notes between two tags or branches, as Markdown.

    One tag alone means since the release before it. What was left out goes to standard error, to be checked.

    \b
    Examples:
      commitdex notes v1.6.2
      commitdex notes v1.7.2..main
      commitdex notes v1.6.0..v1.7.0 sig:storage > storage.md
    """
    result = chosen_index().notes(span, " ".join(query))
    if as_json:
        write(to_json(result, 2) + "\n")
    else:
        Screen().show(plain(result["markdown"]).split("\n")[:-1])
        if result["review"]:
            say(f"\n# To check, not to publish\n\n{result['review'].rstrip()}")
    for warning in result["warnings"]:
        warn(warning)
    if not (result["notes"] or result["changes"]):
        ctx.exit(NOTHING_MATCHED)
