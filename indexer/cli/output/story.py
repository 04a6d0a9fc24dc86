"""A change's story, and the answer of `has`, laid out for a person."""

import textwrap
from collections.abc import Iterator, Sequence

from indexer import QueryError, wording
from indexer.types import CopyLink, Line, Link, Story, Verdict
from indexer.wording import counted

from .listing import hash_text, link_line, pull_text, shipping
from .terminal import TONES, Screen, one_line, plain

_HASH_DIGITS = 10
_MOST_LISTED = 15
_MOST_BRANCHES = 6
_LABEL_WIDTH = 14
_STATE_COLOURS = {"shipped": "green", "unreleased": "dim", "partly": "yellow", "reverted": "red"}

_Facts = Iterator[tuple[str, list[str]]]  # each label with its lines; one with no lines is not shown


def verdict_lines(screen: Screen, answer: Verdict) -> Iterator[str]:
    colour = TONES[wording.verdict_tone(answer)]
    yield screen.paint(one_line(wording.verdict(answer)), "bold", colour)
    yield from map(one_line, wording.alternatives(answer))
    if lacking := answer["lacks_follow_ups"]:
        said = f"Warning: it lacks {counted(len(lacking), 'follow-up')}:" if answer["has"] else "A backport also needs:"
        yield screen.paint(said, "yellow")
        yield from (f"  {line}" for line in _listed(screen, lacking, list(map(wording.title, lacking))))
    yield screen.paint("The change: ", "dim") + link_line(screen, answer["change"], wording.title(answer["change"]), 12)


def verdict_row(screen: Screen, ref: str, outcome: Verdict | QueryError) -> str:
    """The answer for one of many references, on one line."""
    name = screen.paint(one_line(ref), "yellow")
    if isinstance(outcome, QueryError):
        return f"{name}  {screen.paint('Not answered.', 'yellow')}"
    said = screen.paint(one_line(wording.verdict(outcome)), TONES[wording.verdict_tone(outcome)])
    if outcome["has"] and outcome["lacks_follow_ups"]:
        said += screen.paint(f" It lacks {counted(len(outcome['lacks_follow_ups']), 'follow-up')}.", "yellow")
    return f"{name}  {said}"


def story_lines(screen: Screen, record: Story) -> Iterator[str]:
    yield screen.paint(one_line(record["title"]) or "(no title)", "bold")
    for label, values in _facts(screen, record):
        for number, value in enumerate(values):
            heading = label if number == 0 else ""
            yield f"  {screen.paint(heading.ljust(_LABEL_WIDTH), 'dim')}{value}"
    if note := record["release_note"]:
        origin = "the message" if record["note_from"] == "message" else one_line(record["note_from"] or "")
        yield from ("", screen.paint("Release note", "bold") + screen.paint(f" (from {origin})", "dim"))
        yield from _wrapped(screen, note)
    if record["body"]:
        yield ""
        yield from _wrapped(screen, record["body"])
    if paths := record["paths"]:
        yield from ("", screen.paint(counted(len(paths), "file"), "bold"))
        yield from (f"    {one_line(path)}" for path in paths[:_MOST_LISTED])
        if len(paths) > _MOST_LISTED:
            yield screen.paint(f"    and {len(paths) - _MOST_LISTED:,} more (--json lists all)", "dim")


def _wrapped(screen: Screen, text: str) -> Iterator[str]:
    for line in plain(text).split("\n"):
        wrapped = textwrap.wrap(line, screen.width - 4, break_long_words=False, break_on_hyphens=False)
        if not wrapped:
            yield ""
        for piece in wrapped:
            yield f"    {piece}"


def _listed(screen: Screen, links: Sequence[Link], texts: Sequence[str]) -> list[str]:
    pairs = list(zip(links, texts, strict=True))
    lines = [link_line(screen, link, text, _LABEL_WIDTH + 2) for link, text in pairs[:_MOST_LISTED]]
    return lines + ([f"and {len(links) - _MOST_LISTED:,} more"] if len(links) > _MOST_LISTED else [])


def _line_rows(screen: Screen, lines: list[Line], own: Story) -> Iterator[str]:
    width = max((len(line["line"]) for line in lines), default=0)
    for line in lines:
        state = screen.paint(one_line(wording.line_state(line)), _STATE_COLOURS[line["state"]])
        via = line["via"]
        through = f"  through {one_line(wording.name_beside(via, own))}" if via and via["id"] != own["id"] else ""
        yield f"{one_line(line['line']):<{width}}  {state}{through}"
        for verb, events in (("reverted", line["reverted_by"]), ("reapplied", line["reapplied_by"])):
            for event in events[:_MOST_LISTED]:
                release = f" in {event['release']}" if event["release"] else ""
                yield " " * (width + 2) + one_line(f"{verb} by {wording.name(event)}{release}")


def _facts(screen: Screen, record: Story) -> _Facts:
    yield from _shipping(screen, record)
    yield from _aftermath(screen, record)
    yield from _identity(screen, record)
    if record["in_repository"]:
        yield from _whereabouts(record)
    yield from _relatives(screen, record)
    yield from _labels(screen, record)


def _shipping(screen: Screen, record: Story) -> _Facts:
    if record["shipped_in"]:
        text, colour = shipping(record)
        yield "Shipped in", [screen.paint(one_line(text), "bold", colour)]
    elif record["in_repository"]:
        yield "Shipped in", ["no indexed stable release"]
    if "topic-branch" in record["flags"]:
        yield "Merged", [screen.paint("no, it is only on a topic branch", "yellow")]
    if original := record["original"]:
        shipped = f", shipped in {wording.shipped_in(original)}" if original["shipped_in"] else ""
        yield "Copy of", _listed(screen, [original], [f"in {original['source']}{shipped}"])
    if record["reverted"]:
        yield "Reverted", [screen.paint("yes", "bold", "red")]
    lines = record["lines"]
    if len(lines) > 1 or any(line["state"] != "shipped" or line["reverted_by"] for line in lines):
        yield "Lines", list(_line_rows(screen, lines, record))


def _aftermath(screen: Screen, record: Story) -> _Facts:
    yield "Reverted by", _titled(screen, record["reverted_by"])
    yield "Reapplied by", _titled(screen, record["reapplied_by"])
    yield "Follow-ups", _titled(screen, record["follow_ups"])
    if record["advisories"]:
        yield "Advisories", [one_line(", ".join(record["advisories"]))]
    if summary := record["advisory_summary"]:
        yield "Flaw", [one_line(line) for line in summary.split("\n") if line]
    if record["action_required"]:
        yield "Action", [screen.paint("required", "bold", "red")]


def _identity(screen: Screen, record: Story) -> _Facts:
    if record["pr"]:
        opener = f" from {one_line(record['handle'])}" if record["handle"] else ""
        yield "PR", [pull_text(screen, record) + opener]
    source = f" in {one_line(record['source'])}" if record["hash"] else ""
    yield "Commit", [hash_text(screen, record) + source]
    if record["hash"] and record["upstream"]:
        yield "Upstream", [screen.link(one_line(record["upstream"][:_HASH_DIGITS]), record["urls"]["upstream"])]
    if record["author"] or record["date"]:
        author = record["person"] or record["author"]
        day = (record["date"] or "")[:10]
        yield "Author", [one_line(", ".join(filter(None, [author, day])))]


def _whereabouts(record: Story) -> _Facts:
    if branches := record["branches"]:
        more = f" and {len(branches) - _MOST_BRANCHES} more" if len(branches) > _MOST_BRANCHES else ""
        yield "Branches", [one_line(", ".join(branches[:_MOST_BRANCHES]) + more)]
    first = record["first_stable"] or record["first_release"]
    earliest = f" (first in {record['first_release']})" if first != record["first_release"] else ""
    if earliest or record["shipped_in"] != ([first] if first else []):  # else "Shipped in" has said it
        yield "This commit", [one_line(f"in {first or 'no indexed release'}{earliest}")]


def _relatives(screen: Screen, record: Story) -> _Facts:
    unknown_origins = [f"#{number}" for number in record["cherry_pick_of"]]
    yield "Backport of", _copies(screen, record["backport_of"]) or unknown_origins
    if record["in_repository"] and "backport" not in record["flags"]:
        yield "Backports", _copies(screen, record["backports"]) or ["no backport found"]
    yield "Reverts", _titled(screen, record["reverts"])
    yield "Reapplies", _titled(screen, record["reapplies"])
    yield "Mends", _titled(screen, record["follows"])
    yield "Also as", _listed(screen, record["mirrors"], [f"in {each['source']}" for each in record["mirrors"]])
    commits = _titled(screen, [{**commit, "pr": None} for commit in record["commits"]])
    if record["commit_count"] > min(len(record["commits"]), _MOST_LISTED):
        commits.insert(0, one_line(wording.commits(record)))
    yield "Commits", commits


def _labels(screen: Screen, record: Story) -> _Facts:
    def line(names: list[str], origin: str = "") -> list[str]:
        return [one_line(", ".join(names)) + screen.paint(origin, "dim")] if names else []

    if record["fixes"]:
        issues = [screen.link(one_line(issue), record["urls"]["fixes"].get(issue)) for issue in record["fixes"]]
        yield "Fixes", [", ".join(issues)]
    declared = [sig for sig in record["sigs"] if sig not in record["published_sigs"]]
    sigs = line(declared, " (from the message)")
    sigs += line(record["published_sigs"], " (from published notes)")
    sigs += line(record["inferred_sigs"], " (inferred from OWNERS)")
    yield "SIGs", sigs
    yield "Kinds", line(record["kinds"])
    yield "Areas", line(record["areas"])


def _titled(screen: Screen, links: Sequence[Link]) -> list[str]:
    return _listed(screen, links, [_if_reverted(link, "(reverted) ") + wording.title(link) for link in links])


def _copies(screen: Screen, links: Sequence[CopyLink]) -> list[str]:
    return _listed(screen, links, [_if_reverted(link, "reverted; ") + wording.evidence(link) for link in links])


def _if_reverted(link: Link, remark: str) -> str:
    return remark if "reverted" in link["flags"] else ""
