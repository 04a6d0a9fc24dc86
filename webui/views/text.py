"""Text as pages and feeds show it."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from markupsafe import Markup, escape

# What XML forbids, what has no glyph, and what would reorder the text around it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# A code span counts only if it holds its marks whole. A fence means nothing once the lines are joined.
_CODE = re.compile(r"`{3,}[a-z]*|`((?:[^`<]|<mark>[^`<]*</mark>){1,120})`")


def visible(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable(value: object) -> object:
    """Everything that a template prints passes through here, so none can forget it."""
    if isinstance(value, Markup):
        return Markup(visible(str(value)))
    return visible(value) if isinstance(value, str) else value


def marked(text: str, spans: Iterable[Sequence[int]], most: int = 400) -> Markup:
    """The start of a text, with its matches marked and its code set as code."""
    html = str(marked_code(text, spans, most))
    return Markup(_CODE.sub(lambda found: f"<code>{found[1]}</code>" if found[1] else "", html))


def marked_code(text: str, spans: Iterable[Sequence[int]], most: int = 1000) -> Markup:
    shown, pieces, at = text[:most], [], 0
    for start, end in spans:
        if at <= start < len(shown):
            pieces += [escape(shown[at:start]), Markup("<mark>%s</mark>") % shown[start:end]]
            at = end
    return Markup().join([*pieces, shown[at:], "…" if len(text) > most else ""])


def sentence(message: str) -> Markup:
    """One of our own, with what it has in backticks set as code."""
    return marked(message, [], 2000)


def number(count: int) -> str:
    return f"{count:,}"


def day(timestamp: str) -> str:
    try:
        parsed = date.fromisoformat(timestamp[:10])
    except ValueError:
        return timestamp
    return f"{parsed.day} {parsed:%b %Y}"
