"""Renders a message as safe HTML: tags stay text, images become links, and bare references are linked."""

import re
from collections.abc import Iterator

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from .text import visible

# The parser takes tens of microseconds a character on hostile text. Longer messages are mostly pasted logs.
_LONGEST = 16_000
_MOST_CELLS = 5000  # short rows are padded, so a small table can stand for a huge one

# One link definition, used thousands of times, would multiply the size of a page.
_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True})
_PARSER.enable(["table", "strikethrough"]).disable("reference")
_TAGS = {"a", "blockquote", "br", "code", "em", "h3", "hr", "li", "ol", "p", "pre", "s", "strong", "ul"}
_TABLE_TAGS = {"table", "tbody", "td", "th", "thead", "tr"}
_REFERENCE = re.compile(r"(?P<url>https?://[^\s<>\"]*[^\s<>\"'.,;:!?)\]])|(?<![\w&/])#(?P<number>[0-9]{1,9})\b")


def render(text: str, project: str | None = None) -> Markup:
    """`project` is the address of the forge project whose issue numbers the text uses."""
    if len(text) > _LONGEST or _possible_cells(text) > _MOST_CELLS:
        return Markup("<pre>%s</pre>") % text
    tokens = _PARSER.parse(visible(text))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"  # below the page's own headings
        if token.children:
            token.children = list(_linked(token.children, project))
    html = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return Markup(
        nh3.clean(
            html,
            tags=_TAGS | _TABLE_TAGS,
            attributes={"a": {"href"}, "ol": {"start"}},
            attribute_filter=_without_relative_links,
            url_schemes={"http", "https", "mailto"},
            set_tag_attribute_values={tag: {"tabindex": "0"} for tag in ("pre", "table")},  # keys can scroll them
            link_rel="nofollow noopener noreferrer",
        )
    )


def _possible_cells(text: str) -> int:
    lines = text.splitlines()
    return len(lines) * max((line.count("|") for line in lines), default=0)


def _without_relative_links(tag: str, attribute: str, value: str) -> str | None:
    """They were written for the forge, and would lead nowhere here."""
    return None if attribute == "href" and not value.lower().startswith(("http:", "https:", "mailto:")) else value


def _linked(tokens: list[Token], project: str | None) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.markup == "__":  # in a commit message, that is nearly always a name such as __init__.py
            yield _text(token.markup)
            continue
        if token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
        if token.type == "image":
            label = f"[image: {token.content}]" if token.content else "[image]"
            if in_link:
                yield _text(label)
            else:
                yield from _link(label, str(token.attrs["src"]))
        elif token.type == "text" and not in_link:
            yield from _references(token.content, project)
        else:
            yield token


def _references(text: str, project: str | None) -> Iterator[Token]:
    at = 0
    for found in _REFERENCE.finditer(text):
        if found["url"] or project:
            yield _text(text[at : found.start()])
            yield from _link(found[0], found["url"] or f"{project}/issues/{found['number']}")
            at = found.end()
    yield _text(text[at:])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _link(label: str, address: str) -> list[Token]:
    return [Token("link_open", "a", 1, attrs={"href": address}), _text(label), Token("link_close", "a", -1)]
