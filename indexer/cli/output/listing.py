"""Lists of changes, laid out for a person."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from indexer import wording
from indexer.diff_types import Diff
from indexer.types import ChangedLine, Frame, Hit, Link, Missing, Printed, Results
from indexer.wording import short_name

from .patch import diff_lines
from .terminal import TONES, Screen, cells, fitted, one_line

_MOST_CODE, _MOST_LINES, _MOST_LATER = 3, 6, 3
_BADGES = {
    "reverted": "red",
    "action-required": "red",
    "backport": "magenta",
    "backported": "magenta",
    "revert": "yellow",
    "security": "red",
    "topic-branch": "yellow",
}


class _Fact(NamedTuple):
    plain: str
    painted: str


def hash_text(screen: Screen, record: Link) -> str:
    return screen.link(
        screen.paint(one_line(short_name(record)), "yellow"), record["urls"]["commit" if record["hash"] else "upstream"]
    )


def pull_text(screen: Screen, record: Link) -> str:
    return (
        screen.link(screen.paint(one_line(wording.pull(record)), "cyan"), record["urls"]["pr"]) if record["pr"] else ""
    )


def shipping(record: Link) -> tuple[str, str]:
    """Its releases, and their colour. Green would mislead for a change that was reverted since."""
    if shipped := wording.shipped_in(record):
        return shipped, "dim" if "reverted" in record["flags"] else "green"
    return wording.not_shipped(record), "dim"


def result_lines(
    screen: Screen,
    results: Results,
    version: str | None,
    diffs: Mapping[str, Diff],
    *,
    with_source: bool,
    explain: bool,
    is_whole: bool,
) -> Iterator[str]:
    """The best answer comes first. Unless `is_whole`, a frame shows only the likeliest of its later changes."""

    def listed(heading: str, hits: list[Hit]) -> Iterator[str]:
        if heading and hits:
            yield screen.paint(one_line(heading), "magenta")
            yield ""
        for hit in hits:
            diff = diffs.get(hit["id"])
            told: Hit = {**hit, "changed_lines": [], "changed_line_count": 0} if diff and diff["files"] else hit
            yield from hit_lines(screen, told, version, with_source=with_source)
            if explain:
                yield from _score_lines(screen, hit)
            if diff:
                yield from ("", *diff_lines(screen, diff))
            yield ""

    frames = [line for frame in results["frames"] for line in _frame_lines(screen, frame, version, is_whole=is_whole)]
    if not results["is_report"]:
        yield from frames
    if results["best"] == "code":
        yield from _code_lines(screen, results["code"], version)
    yield from listed("", results["hits"])
    near = results["near"]
    if results["best"] == "near":
        yield from listed(wording.claim(results, version), near[:1])
        near = near[1:]
    if results["best"] != "code":
        yield from _code_lines(screen, results["code"], version)
    yield from listed(wording.related(results, version), near)
    if results["is_report"] and frames:
        yield from (screen.paint("The frames of its stack trace:", "magenta"), "", *frames)


def _score_lines(screen: Screen, hit: Hit) -> Iterator[str]:
    for name, points in hit.get("signals", {}).items():
        yield screen.paint(f"    {points:>+10.2f}  {one_line(name)}", "dim")
    yield f"    {hit['score']:>10.2f}  score"


def _frame_lines(screen: Screen, frame: Frame, version: str | None, *, is_whole: bool) -> Iterator[str]:
    place = screen.paint(one_line(f"{frame['path']}:{frame['line']}"), "cyan")
    yield f"{place}  {screen.paint(one_line(frame['function'] or ''), 'bold')}".rstrip()
    if frame["text"]:
        yield screen.paint(f"    {fitted(one_line(frame['text']), screen.width - 4)}", "dim")
    since = version or frame["version"]
    shown = frame["later"] if is_whole else frame["later"][:_MOST_LATER]
    if shown:
        yield "  " + one_line(f"Changed since {since}" if since else "Changes of this function")
    for change in shown:
        yield f"    {link_line(screen, change, wording.title(change), 4)}"
        facts = [_shipped(screen, change), screen.paint(wording.why_likely(change), "bold")]
        if any(facts):
            yield "      " + "  ".join(filter(None, facts))
    if hidden := len(frame["later"]) - len(shown):
        yield screen.paint(f"    {hidden:,} more. For all: --limit 0", "dim")
    if last := frame["last_changed"]:
        yield from ("  Last changed before", f"    {link_line(screen, last, wording.title(last), 4)}")
        yield f"      {_shipped(screen, last)}".rstrip()
    yield ""


def _shipped(screen: Screen, link: Link) -> str:
    text, colour = shipping(link)
    return screen.paint(one_line(f"shipped in {text}" if link["shipped_in"] else text), colour)


def _inclusion(link: Link, version: str | None) -> tuple[str, str]:
    """Says whether the version has the change, and in which colour."""
    if "included" not in link:
        return "", "dim"
    mark = wording.mark_of(link)
    return f"[{mark.of(version or '')}]", TONES[mark.tone]


def _code_lines(screen: Screen, code: list[Printed], version: str | None) -> Iterator[str]:
    if code:
        yield screen.paint("Printed by the code", "magenta")
    for entry in code[:_MOST_CODE]:
        quoted = one_line(f'"{entry["text"]}"')
        gone = one_line(f"(not in {version or 'the main line'})") if entry["present"] is False else ""
        yield f"  {screen.paint(one_line(entry['path']), 'cyan')}  {screen.paint(quoted, 'bold')}  {gone}".rstrip()
        steps: list[tuple[str, Link]] = [("added in", entry["added"])]
        steps += [("removed in" if each["removed"] else "changed in", each) for each in entry["changed"][-_MOST_CODE:]]
        for verb, link in steps:
            mark, colour = _inclusion(link, version)
            line = link_line(screen, link, wording.title(link), len(verb + shipping(link)[0] + mark) + 18)
            yield f"  {verb} {line}  {_shipped(screen, link)}  {screen.paint(one_line(mark), colour)}".rstrip()
        yield ""


def _changed_line(screen: Screen, line: ChangedLine) -> str:
    text = line["text"].replace("\t", " ")
    room = screen.width - 6
    low, high = line["highlights"][0] if line["highlights"] else (0, 0)
    indent = len(text) - len(text.lstrip())
    start = min(indent, low) if high - indent < room else max(low - 20, 0)
    spans = [(begin - start, end - start) for begin, end in line["highlights"]]
    sign = screen.paint("+", "green") if line["added"] else screen.paint("-", "red")
    return f"    {sign} {screen.marked(fitted(text[start:], room), spans)}"


def hit_lines(screen: Screen, hit: Hit, version: str | None, *, with_source: bool) -> Iterator[str]:
    title = fitted(wording.title(hit).replace("\t", " "), screen.width) or "(no title)"
    yield screen.marked(title, hit["highlights"]["title"], "bold")
    yield from _fact_lines(screen, _essential_facts(screen, hit, version), _further_facts(screen, hit, with_source))
    if hit["snippet_path"]:
        yield f"    {screen.paint(one_line(hit['snippet_path']), 'cyan')}"
    if hit["snippet_field"] != "title" and hit["highlights"]["snippet"] and hit["snippet"] != title:
        yield from _snippet_lines(screen, hit["snippet"], hit["highlights"]["snippet"])
    for path, lines in groupby(hit["changed_lines"][:_MOST_LINES], lambda line: line["path"]):
        yield f"    {screen.paint(one_line(path), 'cyan')}"
        yield from (_changed_line(screen, line) for line in lines)
    if hit["changed_line_count"] > _MOST_LINES:
        yield screen.paint(f"    and {wording.counted(hit['changed_line_count'] - _MOST_LINES, 'more line')}", "dim")


def _essential_facts(screen: Screen, hit: Hit, version: str | None) -> list[_Fact]:
    facts = [_Fact(one_line(short_name(hit)), hash_text(screen, hit))]
    if hit["pr"]:
        facts.append(_Fact(wording.pull(hit), pull_text(screen, hit)))
    styled = [((hit["date"] or "")[:10], "dim"), shipping(hit), _inclusion(hit, version)]
    styled += [(f"[{flag}]", colour) for flag, colour in _BADGES.items() if flag in hit["flags"]]
    return facts + [_fact(screen, text, style) for text, style in styled if text]


def _further_facts(screen: Screen, hit: Hit, with_source: bool) -> list[_Fact]:
    texts: list[str | None] = []
    if with_source and (hit["hash"] or hit["upstream"]):
        texts.append(hit["source"])
    texts.append(hit["person"] or hit["author"])
    if hit["also"]:
        texts.append(f"+{len(hit['also'])} folded")
    texts += [f"sig/{sig}" for sig in hit["sigs"]]
    return [_fact(screen, text, "dim") for text in texts if text]


def _fact(screen: Screen, text: str, style: str) -> _Fact:
    return _Fact(one_line(text), screen.paint(one_line(text), style))


def _fact_lines(screen: Screen, essential: list[_Fact], further: list[_Fact]) -> list[str]:
    """The essential facts take as many lines as they need. The further ones only fill the last line."""

    def fits(row: list[_Fact]) -> bool:
        return sum(cells(fact.plain) + 2 for fact in row) <= screen.width

    rows = [essential[:1]]
    for fact in essential[1:]:
        if fits([*rows[-1], fact]):
            rows[-1].append(fact)
        else:
            rows.append([fact])
    for fact in further:
        if not fits([*rows[-1], fact]):
            break
        rows[-1].append(fact)
    return ["".join(f"  {fact.painted}" for fact in row) for row in rows]


def _snippet_lines(screen: Screen, text: str, spans: list[list[int]]) -> Iterator[str]:
    width = screen.width - 4
    start = 0
    if spans[0][1] > 2 * width - 20:  # only two lines show
        start = text.rfind(" ", 0, max(spans[0][0] - 20, 0)) + 1
    for is_last in (False, True):
        line = fitted(text[start:], width)
        if not is_last and line != text[start:]:
            line = line[: line.rfind(" ")] if " " in line[width // 2 :] else line[:-1]
        if line:
            yield "    " + screen.marked(line, [(low - start, high - start) for low, high in spans])
        start += len(line)
        if text.startswith(" ", start):
            start += 1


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
            line = link_line(screen, change, wording.title(change), 4 + len(tail))
            yield f"  {line}  {screen.paint(tail, 'dim')}".rstrip()
            if outcome := wording.trial(change):
                yield f"      {screen.paint(one_line(outcome), TONES[wording.trial_tone(change)])}"
