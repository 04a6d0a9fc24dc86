"""The commands that answer for one change, or for one release."""

import sys

import click

from indexer import QueryError, without_secrets
from indexer.diff_types import Diff
from indexer.types import Story, Verdict

from ..options import (
    ERROR,
    NOTHING_MATCHED,
    AnyIndex,
    QueryCommand,
    chosen_index,
    complete_query,
    complete_ref,
    fields_option,
    index_or_server_option,
    json_option,
    warn,
)
from ..output.exports import chosen_fields, only, with_diffs
from ..output.listing import candidate_line
from ..output.patch import diff_lines
from ..output.story import story_lines, verdict_lines, verdict_row
from ..output.terminal import Screen, plain, say, to_json, write
from ..reading import read_references

_MOST_STORIES = 3
_MOST_REVIEW_LINES = 20


@click.command()
@click.argument("refs", metavar="REF...", nargs=-1, required=True)
@click.option("-p", "--patch", is_flag=True, help="Print each change's diff. A merge shows what it brought.")
@click.option(
    "--path", "paths", metavar="PATH", multiple=True, help="Print the diff of only this file or folder. Repeatable."
)
@json_option
@fields_option
@index_or_server_option
@click.pass_context
def show(
    ctx: click.Context, refs: tuple[str, ...], patch: bool, paths: tuple[str, ...], as_json: bool, fields: str | None
) -> None:
    """Show changes: their releases, backports and reverts.

    REF is 4 or more digits of a hash (own or upstream), '#PR', a forge URL, an advisory's id, a tag, a branch or
    a record's id. It is also what holds a hash, such as a Go pseudo-version, a line of git blame or a pip URL. In a
    clone it is also any git revision, FILE:LINE or FILE:FIRST-LAST. With -, each line of standard input is one.

    \b
    Examples:
      commitdex show -p 53d14e9
      commitdex show '#43609' '#34524'
      commitdex show src/main.c:120
      commitdex show v0.0.0-20170324091011-53d14e9a4c3b
      git log --oneline -3 | commitdex show -
      commitdex show https://github.com/kubernetes/kubernetes/pull/43609 --json
    """
    if fields is not None and not as_json:
        ctx.fail("--fields goes with --json.")
    index = chosen_index()
    chosen = chosen_fields(fields, Story)
    named = [(ref, _stories_of(index, ref, is_alone=refs == (ref,))) for ref in _with_piped(refs)]
    stories = [story for _, records in named for story in records or ()]
    diffs = {story["id"]: index.diff(story["id"], paths=paths) for story in stories if patch or paths}
    if as_json:
        write(to_json(with_diffs(only(chosen, stories), stories, diffs), 2) + "\n")
    else:
        screen = Screen()
        screen.show([line for _, records in named if records for line in _stories(screen, records, diffs)][1:])
    ctx.exit(_remark_on(index, named, as_json=as_json))


def _remark_on(index: AnyIndex, named: list[tuple[str, list[Story] | None]], *, as_json: bool) -> int:
    """Says which references name nothing, or more than was meant. Gives the exit status."""
    unknown = [ref for ref, records in named if records == []]
    for ref, records in named:
        if records and len(records) > 1 and not as_json:
            say(f"{without_secrets(ref)} names {len(records):,} records.")
        if records and _hides_a_pull_request(index, ref, records[0]):
            say(f"{ref} starts a hash. For the pull request: '#{ref}'")
    for ref in unknown:
        say(f"Nothing in the index is named {without_secrets(ref)}.")
    if unknown:
        say("If it is new, fetch and index it first.")
    if numbers := [ref[1:] for ref in unknown if ref[:1] == "#" and ref[1:].isdecimal()]:
        say(f"If it is an issue, search for fixes:{numbers[0]}.")
    if any(records is None for _, records in named):
        return ERROR
    return NOTHING_MATCHED if unknown else 0


def _with_piped(refs: tuple[str, ...]) -> list[str]:
    piped = read_references() if "-" in refs else []
    return [each for ref in refs for each in (piped if ref == "-" else [ref])]


def _stories_of(index: AnyIndex, ref: str, *, is_alone: bool) -> list[Story] | None:
    """One that cannot be read gives None, and does not keep the others from their answers."""
    try:
        return index.show(ref)
    except QueryError as error:
        if is_alone:
            raise
        warn(str(error))
        return None


def _hides_a_pull_request(index: AnyIndex, ref: str, shown: Story) -> bool:
    """Digits that start a hash may have been meant as a pull request's number."""
    is_number = ref.isdecimal() and len(ref) < 10
    return is_number and shown["pr"] != int(ref) and bool(index.show(f"#{ref}"))


def _stories(screen: Screen, records: list[Story], diffs: dict[str, Diff]) -> list[str]:
    if diffs:
        return [line for record in records for line in _story_and_diff(screen, record, diffs[record["id"]])]
    if len(records) > _MOST_STORIES:
        return ["", *(candidate_line(screen, record) for record in records)]
    return [line for record in records for line in ("", *story_lines(screen, record))]


def _story_and_diff(screen: Screen, record: Story, diff: Diff) -> list[str]:
    """A diff names its files itself."""
    told: Story = {**record, "paths": []} if diff["files"] else record
    return ["", *story_lines(screen, told), "", *diff_lines(screen, diff)]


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
@index_or_server_option
@click.pass_context
def has(ctx: click.Context, ref: str, version: str, as_json: bool) -> None:
    """Say whether a version has a change, and what to upgrade to.

    It counts backports and reverts, and compares the code. REF is what `show` takes. The exit status is 0 for yes,
    1 for no, and 2 if the question cannot be answered. With -, each line of standard input is one REF, and the
    status is the highest of theirs.

    \b
    Examples:
      commitdex has CVE-2023-41056 --in 7.0.12
      commitdex has '#43609' --in release-1.5 || echo 'not fixed'
      commitdex has CVE-2022-40303 --in ./third_party/libxml2
      commitdex has - --in v1.6.2 < fixes.txt
    """
    # A reader that closes a pipe early must not turn anything into a yes.
    ctx.meta["status"] = ERROR
    if ref == "-":
        ctx.exit(_has_each(ctx, read_references(), version, as_json=as_json))
    answer = chosen_index().has(ref, version)
    ctx.meta["status"] = _status_of(answer)
    if as_json:
        write(to_json(answer, 2) + "\n")
    else:
        screen = Screen()
        screen.show(list(verdict_lines(screen, answer)))
    for warning in answer["warnings"]:
        warn(warning)
    ctx.exit(ctx.meta["status"])


def _has_each(ctx: click.Context, refs: list[str], version: str, *, as_json: bool) -> int:
    """Every line gets a row, so that a program can pair the two. Gives the exit status."""
    index = chosen_index()
    outcomes = [(without_secrets(ref), _verdict_of(index, ref, version)) for ref in refs]
    status = max(_status_of(outcome) for _, outcome in outcomes)
    ctx.meta["status"] = status
    if as_json:
        write(to_json([_as_json(ref, outcome) for ref, outcome in outcomes], 2) + "\n")
    else:
        screen = Screen()
        screen.show([verdict_row(screen, ref, outcome) for ref, outcome in outcomes])
    _warn_of_each(outcomes)
    return status


def _verdict_of(index: AnyIndex, ref: str, version: str) -> Verdict | QueryError:
    try:
        return index.has(ref, version)
    except QueryError as error:
        return error


def _status_of(outcome: Verdict | QueryError) -> int:
    if isinstance(outcome, QueryError) or outcome["reason"] == "undecided":
        return ERROR
    return 0 if outcome["has"] else NOTHING_MATCHED


def _as_json(ref: str, outcome: Verdict | QueryError) -> object:
    if isinstance(outcome, QueryError):
        return {"ref": ref, "state": "unknown", "has": False, "reason": "undecided", "error": str(outcome)}
    return outcome


def _warn_of_each(outcomes: list[tuple[str, Verdict | QueryError]]) -> None:
    """What holds for all of them, such as an unknown version, is said once. Any other warning names its references."""
    concerned: dict[str, list[str]] = {}
    for ref, outcome in outcomes:
        for warning in [str(outcome)] if isinstance(outcome, QueryError) else outcome["warnings"]:
            concerned.setdefault(warning, []).append(ref)
    for warning, refs in concerned.items():
        is_clear = len(refs) == len(outcomes) or refs[0] in warning
        warn(warning if is_clear else f"{', '.join(refs)}: {warning}")


@click.command(cls=QueryCommand)
@click.argument("span", metavar="A..B|TAG")
@click.argument("query", nargs=-1, shell_complete=complete_query)
@json_option
@index_or_server_option
@click.pass_context
def notes(ctx: click.Context, span: str, query: tuple[str, ...], as_json: bool) -> None:
    """Draft release notes between two refs, as Markdown.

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
            say(f"\n# To check, not to publish\n\n{_short_review(result['review'])}")
    for warning in result["warnings"]:
        warn(warning)
    if not (result["notes"] or result["changes"]):
        ctx.exit(NOTHING_MATCHED)


def _short_review(review: str) -> str:
    """At a terminal, all of it would push the notes out of sight."""
    lines = review.rstrip().split("\n")
    if len(lines) <= _MOST_REVIEW_LINES or not sys.stderr.isatty():
        return "\n".join(lines)
    return "\n".join([*lines[:_MOST_REVIEW_LINES], "…", "For all of it, add: 2> review.md"])
