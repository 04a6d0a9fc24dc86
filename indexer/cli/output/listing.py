"""Search results and a change's story, laid out for a person."""

import textwrap
from collections.abc import Iterator
from typing import Literal

from indexer.types import Hit, Link, Story
from indexer.wording import counted

from .terminal import Screen, cells, fitted, one_line, plain

_HASH_DIGITS = 10
_BADGES = {
    "reverted": "red",
    "action-required": "red",
    "backport": "magenta",
    "backported": "green",
    "revert": "yellow",
}
_MOST_LISTED = 15
_LinkKey = Literal["reverted_by", "backport_of", "backports", "reverts", "mirrors", "commits"]


def short_name(record: Link) -> str:
    """What `show` takes to find it again."""
    commit = record["hash"] or record["upstream"]
    return str(commit[:_HASH_DIGITS] if commit else one_line(record["id"]))


def _hash(screen: Screen, record: Link) -> str:
    return screen.link(
        screen.paint(short_name(record), "yellow"), record["urls"]["commit" if record["hash"] else "upstream"]
    )


def _pull(screen: Screen, record: Link) -> str:
    return screen.link(screen.paint(f"#{record['pr']}", "cyan"), record["urls"]["pr"]) if record["pr"] else ""


def hit_lines(screen: Screen, hit: Hit, *, with_source: bool) -> Iterator[str]:
    title = fitted(hit["title"].replace("\t", " "), screen.width) or "(no title)"
    yield screen.marked(title, hit["highlights"]["title"], "bold")
    facts = [(short_name(hit), _hash(screen, hit))]
    facts += [(f"#{hit['pr']}", _pull(screen, hit))] if hit["pr"] else []
    styled = [((hit["date"] or "")[:10], "dim"), (hit["first_stable"] or hit["first_release"], "green")]
    styled += [(f"[{flag}]", colour) for flag, colour in _BADGES.items() if flag in hit["flags"]]
    styled += [(hit["source"] if with_source and (hit["hash"] or hit["upstream"]) else "", "dim")]
    styled += [(hit["handle"] or hit["author"], "dim"), (f"+{len(hit['also'])} folded" if hit["also"] else "", "dim")]
    styled += [(f"sig/{sig}", "dim") for sig in hit["sigs"]]
    facts += [(one_line(text), screen.paint(one_line(text), style)) for text, style in styled if text]
    used, shown = 0, list[str]()
    for text, painted in facts:
        if (used := used + cells(text) + 2) > screen.width and shown:
            break
        shown.append(painted)
    yield "  " + "  ".join(shown)
    if hit["snippet_field"] != "title" and hit["highlights"]["snippet"]:
        yield from _snippet_lines(screen, hit["snippet"], hit["highlights"]["snippet"])


def _snippet_lines(screen: Screen, text: str, spans: list[list[int]]) -> Iterator[str]:
    width, start = screen.width - 4, 0
    if spans[0][1] > 2 * width - 20:  # only two lines show
        start = text.rfind(" ", 0, max(spans[0][0] - 20, 0)) + 1
    for is_last in (False, True):
        line = fitted(text[start:], width)
        if not is_last and line != text[start:]:
            line = line[: line.rfind(" ")] if " " in line[width // 2 :] else line[:-1]
        if line:
            yield "    " + screen.marked(line, [(low - start, high - start) for low, high in spans])
        start += len(line) + text.startswith(" ", start + len(line))


def story_lines(screen: Screen, record: Story) -> Iterator[str]:
    yield screen.paint(one_line(record["title"]) or "(no title)", "bold")
    for label, values in _facts(screen, record):
        for number, value in enumerate(values):
            yield f"  {screen.paint(f'{label if number == 0 else chr(32):<12}', 'dim')}{value}"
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


def candidate_line(screen: Screen, record: Link) -> str:
    return f"{_hash(screen, record)}  {fitted(one_line(record['title']), screen.width - len(short_name(record)) - 2)}"


def _wrapped(screen: Screen, text: str) -> Iterator[str]:
    for line in plain(text).split("\n"):
        wrapped = textwrap.wrap(line, screen.width - 4, break_long_words=False, break_on_hyphens=False)
        yield from (f"    {piece}" for piece in wrapped) if wrapped else ("",)


def _facts(screen: Screen, record: Story) -> Iterator[tuple[str, list[str]]]:
    def links(key: _LinkKey, detail: str = "title") -> list[str]:
        lines = []
        for link in record[key][:_MOST_LISTED]:
            release = link["first_stable"] or link["first_release"]
            said = {
                "release": f"in {release or 'no indexed tag'}",
                "source": f"in {link['source']}",
                "title": link["title"],
            }
            undone = "reverted" in link["flags"] and key in ("backports", "reverted_by")
            said_of_it = one_line(said[detail]) if not undone else f"(itself reverted) {one_line(said[detail])}"
            names = [_pull(screen, link)] if key != "commits" and link["pr"] else []
            lines.append("  ".join([*names, _hash(screen, link), fitted(said_of_it, screen.width - 35)]))
        return lines + ([f"and {len(record[key]) - _MOST_LISTED:,} more"] if len(record[key]) > _MOST_LISTED else [])

    def labels(*groups: tuple[list[str], str]) -> list[str]:
        return [one_line(", ".join(names)) + screen.paint(origin, "dim") for names, origin in groups if names]

    first = record["first_stable"] or record["first_release"]
    if record["shipped_in"]:
        yield "Shipped in", [screen.paint(one_line(", ".join(record["shipped_in"])), "bold", "green")]
    if record["reverted_by"] or record["reverted"]:
        verdict = screen.paint("yes", "bold", "red") if record["reverted"] else "no longer"
        yield "Reverted", [verdict]
        yield "Reverted by", links("reverted_by")
    if record["action_required"]:
        yield "Action", [screen.paint("required", "bold", "red")]
    if record["pr"]:
        yield "PR", [_pull(screen, record) + (f" from {one_line(record['handle'])}" if record["handle"] else "")]
    yield "Commit", [_hash(screen, record) + (f" in {one_line(record['source'])}" if record["hash"] else "")]
    if record["hash"] and record["upstream"]:
        yield "Upstream", [screen.link(record["upstream"][:_HASH_DIGITS], record["urls"]["upstream"])]
    if record["author"] or record["date"]:
        yield "Author", [one_line(", ".join(filter(None, (record["author"], (record["date"] or "")[:10]))))]
    if record["in_repository"]:
        earliest = f" (first in {record['first_release']})" if first != record["first_release"] else ""
        yield "This commit", [one_line(f"in {first or 'no indexed tag'}{earliest}")]
    unknown_origins = [f"#{number}" for number in record["cherry_pick_of"]]
    yield "Backport of", links("backport_of") or unknown_origins
    if record["in_repository"] and "backport" not in record["flags"]:
        yield "Backports", links("backports", "release") or ["no backport found"]
    yield "Reverts", links("reverts")
    yield "Also as", links("mirrors", "source")
    yield "Commits", links("commits")
    fixes = [screen.link(issue, record["urls"]["fixes"].get(issue)) for issue in record["fixes"]]
    yield "Fixes", [", ".join(fixes)] if fixes else []
    declared = [sig for sig in record["sigs"] if sig not in record["published_sigs"]]
    yield (
        "SIGs",
        labels(
            (declared, " (from the message)"),
            (record["published_sigs"], " (from published notes)"),
            (record["inferred_sigs"], " (inferred from OWNERS)"),
        ),
    )
    yield "Kinds", labels((record["kinds"], ""))
    yield "Areas", labels((record["areas"], ""))
