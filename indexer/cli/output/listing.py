"""Lists of changes, laid out for a person."""

from collections.abc import Iterator

from indexer import wording
from indexer.types import Hit, Link, Missing
from indexer.wording import short_name

from .terminal import Screen, cells, fitted, one_line

_BADGES = {
    "reverted": "red",
    "action-required": "red",
    "backport": "magenta",
    "backported": "magenta",
    "revert": "yellow",
    "security": "red",
}


def hash_text(screen: Screen, record: Link) -> str:
    return screen.link(
        screen.paint(one_line(short_name(record)), "yellow"), record["urls"]["commit" if record["hash"] else "upstream"]
    )


def pull_text(screen: Screen, record: Link) -> str:
    return screen.link(screen.paint(wording.pull(record), "cyan"), record["urls"]["pr"]) if record["pr"] else ""


def shipping(record: Link) -> tuple[str, str]:
    """Its releases, and their colour. Green would mislead for a change that was reverted since."""
    if shipped := wording.shipped_in(record):
        return shipped, "dim" if "reverted" in record["flags"] else "green"
    return wording.not_shipped(record), "dim"


def hit_lines(screen: Screen, hit: Hit, *, with_source: bool) -> Iterator[str]:
    title = fitted(hit["title"].replace("\t", " "), screen.width) or "(no title)"
    yield screen.marked(title, hit["highlights"]["title"], "bold")
    facts = [(one_line(short_name(hit)), hash_text(screen, hit))]
    facts += [(wording.pull(hit), pull_text(screen, hit))] if hit["pr"] else []
    styled: list[tuple[str | None, str]] = [((hit["date"] or "")[:10], "dim"), shipping(hit)]
    styled += [(f"[{flag}]", colour) for flag, colour in _BADGES.items() if flag in hit["flags"]]
    essential = len(facts) + sum(bool(text) for text, _ in styled)
    styled += [(hit["source"] if with_source and (hit["hash"] or hit["upstream"]) else "", "dim")]
    styled += [(hit["handle"] or hit["author"], "dim"), (f"+{len(hit['also'])} folded" if hit["also"] else "", "dim")]
    styled += [(f"sig/{sig}", "dim") for sig in hit["sigs"]]
    facts += [(one_line(text), screen.paint(one_line(text), style)) for text, style in styled if text]
    used, shown = 0, list[str]()
    for place, (text, painted) in enumerate(facts):
        if (used := used + cells(text) + 2) > screen.width and shown:
            if place >= essential:
                break
            yield "  " + "  ".join(shown)
            used, shown = cells(text) + 2, []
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


def candidate_line(screen: Screen, record: Link) -> str:
    title = fitted(one_line(record["title"]), screen.width - len(short_name(record)) - 2)
    return f"{hash_text(screen, record)}  {title}"


def link_line(screen: Screen, link: Link, text: str, indent: int) -> str:
    names = [*filter(None, [wording.pull(link)]), short_name(link)]
    room = max(screen.width - indent - sum(len(name) + 2 for name in names), 20)
    return "  ".join(filter(None, [pull_text(screen, link), hash_text(screen, link), fitted(one_line(text), room)]))


def missing_lines(screen: Screen, result: Missing) -> Iterator[str]:
    headings = {True: "Follow-ups to changes that the branch has", False: "Other changes"}
    for mends, heading in headings.items():
        changes = [change for change in result["changes"] if change["mends_the_branch"] == mends]
        if changes and result["follow_ups"]:
            yield screen.paint(heading, "bold")
        for change in changes:
            mended = ", ".join(dict.fromkeys(map(wording.name, change["follows"][:4])))
            tail = one_line(f"mends {mended}") if mended else ""
            yield f"  {link_line(screen, change, change['title'], 4 + len(tail))}  {screen.paint(tail, 'dim')}".rstrip()
