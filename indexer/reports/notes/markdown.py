"""Writes release notes as Markdown. What people wrote is parsed and written again, so none of it becomes HTML."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any, cast

from ... import deadline
from ...conventions.kinds import below_heading
from ...model.record import is_loose_entry
from ...types import Link, Note, Notes
from ...wording import counted
from .sections import HOUSEKEEPING, SEVERAL_SIGS

_LONGEST = 4000  # the parser is slow on hostile text, and a longer note is a pasted log
_MOST_CITED = 60
_PLAIN = re.compile(r"[A-Za-z](?:[A-Za-z0-9,.:;'\"()/=?%-]| (?! )|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9]))*(?<! )")
_OWN_NUMBERS = re.compile(r"(?: \([#!][0-9]+\))+$")
_LINE_MARK = re.compile(r"\[[\w/ -]{0,12}[0-9]+\.[0-9x.]+\]:? ")

_NUMBER = re.compile(r"(`+)[^`]*\1|\[[^\[\]]*\](?:\([^()]*\))?|(?<![^\s(])(#[0-9]{1,9})\b")  # outside of code and links


def numbers_in(text: str) -> list[str]:
    return [number for _, number in _NUMBER.findall(text[:_LONGEST]) if number]


def to_publish(result: Notes) -> str:
    entries = [entry for entry in result["notes"] + result["changes"] if entry["is_published"]]
    remarks = ", ".join(filter(None, [result["date"], result["query"] and f"only {result['query']}"]))
    title = f"Release notes for {result['source']} {result['range']}"
    if remarks:
        title += f" ({remarks})"
    return "\n".join([f"# {_inline(title)}", "", *_sections(result["sections"], entries, "##")])


def to_review(result: Notes) -> str:
    """For the release manager: what is not in the notes, and why."""
    lines = []
    if unpublished := [entry for entry in result["changes"] if not entry["is_published"]]:
        lines += [f"## {counted(len(unpublished), 'change')} without a note", ""]
        lines += _sections(result["sections"], unpublished, "###")
    if result["reverted"]:
        lines += ["## Left out: reverted within this range", ""]
        lines += [
            f"- {_title(each['title'])} ({_link(each)}, reverted by {_link(each['reverted_by'])})"
            for each in result["reverted"]
        ]
        lines.append("")
    if shipped := result["already_shipped"]:
        lines += [
            f"## Left out: already in {_inline(result['range'].partition('..')[0])}",
            "",
            _some(map(_link, shipped)),
            "",
        ]
    if result["writes_notes"] and (coverage := result["coverage"])["prs"]:
        matching = f" that match {_inline(result['query'])}" if result["query"] else ""
        lines += [
            f"Coverage: {coverage['with_note']:,} of {coverage['prs']:,} merged pull requests{matching} had a note.",
            "",
        ]
    return "\n".join(lines)


def _sections(order: list[str], entries: list[Note], mark: str) -> Iterator[str]:
    for heading in order:
        if own := [entry for entry in entries if entry["section"] == heading]:
            yield from (f"{mark} {_inline(heading)}", "")
            if heading == HOUSEKEEPING:
                what = "to dependencies, documentation, tests and tools"
                yield f"{counted(len(own), 'change')} {what}: {_some(_citations(entry)[0] for entry in own)}"
            else:  # titles sort by their area, and notes stay in the order of their landing
                yield from map(
                    _bullet, sorted(own, key=lambda entry: "" if entry["note_from"] else entry["text"].lower())
                )
            yield ""


def _some(links: Iterable[str]) -> str:
    every = list(dict.fromkeys(links))
    more = f" and {len(every) - _MOST_CITED:,} more" if len(every) > _MOST_CITED else ""
    return f"{', '.join(every[:_MOST_CITED])}{more}."


def _bullet(entry: Note) -> str:
    deadline.check()
    unsaid = [name for name in entry["advisories"] if name not in entry["text"]]
    sigs = [_inline(f"SIG {', '.join(entry['sigs'])}")] if entry["section"] == SEVERAL_SIGS else []
    issue_urls, in_text = entry["issue_urls"], numbers_in(entry["text"])
    issues = [_linked(name, url) for name, url in issue_urls.items() if name not in in_text]
    own, *origins = _citations(entry)
    citations = ", ".join(filter(None, [*unsaid, own, *issues, *origins, *sigs]))
    cited = f"({citations})" if citations else ""
    if not entry["note_from"]:
        return f"- {_title(below_heading(entry['text'], entry['section']))} {cited}"
    text = re.sub(r"\A[-*] +", "", entry["text"])
    text = text.replace(f" ({entry['pr_sign']}{entry['pr']})", "")  # it is cited at the end
    if len(text) > _LONGEST:
        text = text[:_LONGEST] + "…"
    urls = issue_urls | {f"{entry['pr_sign']}{number}": url for number, url in entry["urls"].items()}
    text = _NUMBER.sub(lambda found: _linked(found[0], urls.get(found[0])), text)
    starts_with_prose, written = _rewritten(text, is_title=False)
    # The links stand behind the first paragraph, never within a code block or a list.
    first, _, rest = written.partition("\n") if starts_with_prose else ("", "", f"\n{written}")
    if first and rest.startswith("\n- "):  # an empty line before the sub-items would spread out the whole list
        rest = rest[1:]
    if cited and rest and first.endswith(":"):  # it leads on to what follows
        first, cited = first[:-1], f"{cited}:"
    return "\n".join(
        [
            " ".join(filter(None, ["-", first, cited])),
            *(f"  {line}" if line else "" for line in rest.split("\n") if rest),
        ]
    )


def _citations(entry: Note) -> list[str]:
    def pull(number: int) -> str:
        return _linked(f"{entry['pr_sign']}{number}", entry["urls"].get(str(number)))

    if is_loose_entry(entry["id"].rpartition(":")[2]):
        return [""]
    own = pull(entry["pr"]) if entry["pr"] else _linked((entry["hash"] or "")[:10], entry["commit_url"])
    return [own, *([f"backport of {', '.join(map(pull, entry['origins']))}"] if entry["origins"] else [])]


def _link(change: Link) -> str:
    if change["pr"]:
        return _linked(f"{change['pr_sign']}{change['pr']}", change["urls"]["pr"])
    return _linked((change["hash"] or "")[:10], change["urls"]["commit"])


def _linked(name: str, url: str | None) -> str:
    return f"[{name}]({url})" if url else name


def _title(text: str) -> str:
    return _inline(_OWN_NUMBERS.sub("", _LINE_MARK.sub("", text[:_LONGEST], 1)))


def _inline(text: str) -> str:
    return _rewritten(" ".join(text.split()), is_title=True)[1]


def _rewritten(text: str, *, is_title: bool) -> tuple[bool, str]:
    """Also says whether it starts with a paragraph, which is then one line."""
    if _PLAIN.fullmatch(text):
        return True, text
    parser = _parser(is_title=is_title)
    tokens = parser.parse(text)
    for child in (child for token in tokens for child in token.children or ()):
        # Across lines, text could read as a table, whose cells would break up code spans.
        if child.type in ("softbreak", "hardbreak"):
            child.type, child.content = "text", " "
        child.content = child.content.replace("\n", " ")
    written = parser.renderer.render(tokens, parser.options, {}).rstrip("\n")
    return not tokens or tokens[0].type == "paragraph_open", written


@cache
def _parser(*, is_title: bool) -> Any:
    from markdown_it import MarkdownIt  # slow to load
    from mdformat.renderer import MDRenderer

    # The renderer leaves tildes as they are, and three at the start of a line would open a code block.
    tildes = SimpleNamespace(RENDERERS={}, POSTPROCESSORS={"text": lambda text, *_: text.replace("~~~", r"\~\~\~")})
    options = {"html": False, "mdformat": {}, "parser_extension": [tildes], "codeformatters": {}}
    parser = MarkdownIt("zero" if is_title else "commonmark", options, renderer_cls=cast(Any, MDRenderer))
    # In a title, `__init__` and `*.c` are what they look like. A note's heading would upset the document's.
    return (
        parser.enable("backticks")
        if is_title
        else parser.disable(["reference", "image", "heading", "lheading", "entity"])
    )
