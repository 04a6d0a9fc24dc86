"""Chooses the reader for a file, and turns its inline markup into plain Markdown."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal

from ...conventions.patterns import lazy_pattern
from .plain import hides_a_list, read_plain
from .roles import code_span, role_as_markdown
from .simple_rst import simple_as_markdown, simple_paragraphs
from .tree import Block, Paragraph

Markup = Literal["markdown", "rst", "plain"]
Links = tuple[tuple[str, str], ...]  # names in lower case, each with the address that the file defines for it

LONGEST_TEXT = 8000
MOST_LINES = 20_000  # of one release. The parsers need much memory a line, so a longer one is read as plain text
MOST_SIGNS = 400  # of markup in one paragraph. docutils searches the rest of it for the end of each

_SIGN_OF_RST = lazy_pattern(r"(?<!`)``(?!`)|\w:`|`_|^\.\. ", re.MULTILINE)
_DEFINITION = lazy_pattern(r"\n {0,3}(?:\[([^\]\n]{1,200})\]|\.\. _`?([^`\n:]{1,200})`?):\s{1,20}<?(https?://[^\s>]+)")
_BRACKETED_NAME = lazy_pattern(r"\[([^\[\]\n]{1,200})\]")
_QUOTED_NAME = lazy_pattern(r"`([^`<]{1,200})`_")
_END_OF_A_NAME, _BARE_NAME = lazy_pattern(r"_\b"), lazy_pattern(r"\b([\w.-]{1,60})_\b")
_MARKDOWN = lazy_pattern(
    r"\{(?P<role>[\w:-]{1,40})\}`(?P<content>[^`]+)`|``.{1,200}?``|`[^`]+`"
    r"|(?P<entity>&#?\w{2,10};)|!\[\]\((?P<picture>[^()\s]{1,1000})\)"
    r"|(?<![\w\]\\])!?\[(?P<label>[^\[\]]{1,200})\](?:\((?P<address>[^()\s]{0,500})\)|\[(?P<name>[^\[\]]{0,200})\])?"
    r"|<(?P<tag>code|tt|kbd)>(?P<code>[^<]+)</(?P=tag)>|<a href=\"(?P<href>http[^\"]{1,500})\">(?P<anchor>[^<]+)</a>"
    r"|(?P<html><!--[^<>]*-->|<img [^<>]*src=[^<>]*>|</?(?:br|b|i|em|strong|sup|sub|small|details|summary)(?: ?/)?>)"
)
_DUNDER = lazy_pattern(r"`[^`]+`|(?<![\w/])((?:\w{1,80}\.){0,5}__\w{1,40}__(?:\.py|\(\))?)(?!\w)")


def markup_of(path: str, text: str) -> Markup:
    if path.lower().endswith((".md", ".markdown")):
        return "markdown"
    return "rst" if path.lower().endswith(".rst") or _SIGN_OF_RST.search(text) else "plain"


def read_blocks(text: str, markup: Markup) -> list[Block]:
    if text[:1].isalpha() and all(line[:1].isalpha() for line in text.strip().split("\n")):
        return [Paragraph(text.strip())]  # as most fragments are, and they need not wait for a parser
    if markup == "plain" or text.count("\n") > MOST_LINES:
        return read_plain(text)
    if markup == "markdown":
        from .markdown import read_markdown  # slow to load

        return read_markdown(text)
    if (paragraphs := simple_paragraphs(text.expandtabs().split("\n"))) and not hides_a_list(text):
        return [Paragraph(each) for each in paragraphs]
    from .rst import read_rst  # slow to load

    return read_rst(text)


def defined_links(text: str) -> dict[str, str]:
    return {(one or other).lower(): address for one, other, address in _DEFINITION.findall(text)}


def links_used(text: str, defined: Mapping[str, str]) -> Links:
    return links_among(link_names(text), defined) if defined else ()


def link_names(text: str) -> list[str]:
    """Gives all that may be the name of a link which the file defines elsewhere."""
    names = _BRACKETED_NAME.findall(text) if "[" in text else []
    if "`_" in text:
        names += _QUOTED_NAME.findall(text)
    for found in _END_OF_A_NAME.finditer(text):
        names += _BARE_NAME.findall(text, max(found.start() - 61, 0), found.end())
    return sorted(set(map(str.lower, names)))


def links_among(names: Iterable[str], defined: Mapping[str, str]) -> Links:
    return tuple((name, defined[name]) for name in names if name in defined)


def as_markdown(source: str, markup: Markup, links: Mapping[str, str]) -> str:
    """Gives a paragraph as one line, with no role, no HTML, and no link that works only within the file."""
    text = " ".join(_lines(source[:LONGEST_TEXT]))
    return _converted(text, markup, links_used(text, links))


def _lines(source: str) -> Iterator[str]:
    is_quoted = source.startswith(">")
    for line in source.split("\n"):
        yield from (line.removeprefix(">") if is_quoted else line).split()


@lru_cache(maxsize=1 << 14)
def _converted(text: str, markup: Markup, links: Links) -> str:
    """An entry is met in the commit that added it, and again in the changelog."""
    if markup != "markdown":
        text = _from_rst(text, dict(links)) if markup == "rst" or _SIGN_OF_RST.search(text) else text
        if "__" in text:  # Markdown would print `__init__` in bold
            text = _DUNDER.sub(lambda found: code_span(found[1]) if found[1] else found[0], text)
    if markup != "rst" and any(sign in text for sign in "[<{&"):
        addresses = dict(links)
        text = _MARKDOWN.sub(lambda found: _simplified(found, addresses), text)
    return text.strip()


def _from_rst(text: str, links: Mapping[str, str]) -> str:
    if text.endswith("::"):  # it announces code
        text = text[:-2] if text[-3:-2] in ("", " ") else text[:-1]
    has_markup = "`" in text or "\\" in text or "]_" in text or links
    if not has_markup or sum(map(text.count, "`*_|[")) > MOST_SIGNS:
        return text
    if not links and (simple := simple_as_markdown(text)) is not None:
        return simple
    from .rst import inline_as_markdown  # slow to load

    return inline_as_markdown(text, links)


def _simplified(found: re.Match[str], links: Mapping[str, str]) -> str:
    if found["role"]:
        return role_as_markdown(found["role"], found["content"])
    if found["code"]:
        return code_span(found["code"])
    if found["href"]:
        return f"[{found['anchor']}]({found['href']})"
    if found["html"]:
        return " " if found["html"].startswith("<br") else ""
    if found["entity"]:
        import html  # slow to load

        sign = html.unescape(found[0])
        if len(sign) == 1 and sign.isprintable():
            return f"\\{sign}" if sign in string.punctuation else sign
        return " " if sign.isspace() else found[0]
    if found["picture"]:
        return f"[Picture]({found['picture']})" if "://" in found["picture"] else ""
    return _link(found, links) if found["label"] else found[0]


def _link(found: re.Match[str], links: Mapping[str, str]) -> str:
    address = found["address"] or links.get((found["name"] or found["label"]).lower(), "")
    if "://" in address:
        return f"[{found['label']}]({address})"
    is_a_link = found["address"] is not None or found["name"] == "" or re.fullmatch(r"[#@][\w-]+", found["label"])
    return found["label"] if is_a_link else found[0]
