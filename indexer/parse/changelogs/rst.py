"""Turns the markup of reStructuredText into Markdown's."""

import re

from ...conventions.patterns import lazy_pattern

# Each with a text that it needs, which is quicker to look for.
_RULES = (
    (":`", lazy_pattern(r":(?:issue|ticket|bug|pr|pull|pullreq|gh|gh-issue):`#?([0-9]{1,9})`"), r"#\1"),
    (":cve:", lazy_pattern(r":cve:`(?:CVE-)?([0-9-]{9,17})`"), r"CVE-\1"),
    (":ghsa:", lazy_pattern(r":ghsa:`(?:GHSA-)?([\w-]{14})`"), r"GHSA-\1"),
    (":pep:", lazy_pattern(r":pep:`([0-9]{1,5})`"), r"PEP \1"),
    (":rfc:", lazy_pattern(r":rfc:`([0-9]{1,5})[^`]{0,40}`"), r"RFC \1"),
    (":commit:", lazy_pattern(r":commit:`([0-9a-f]{7,64})`"), r"\1"),
    ("user:", lazy_pattern(r":(?:gh)?user:`(?:[^`<]{1,100}<)?([\w-]{1,100})>?`"), r"@\1"),
    (">`", lazy_pattern(r":[\w:+-]{1,40}:`([^`<]{1,200}?)\s*<[^`]{1,200}>`"), r"\1"),
    (":`", lazy_pattern(r":[\w:+-]{1,40}:`[~!.]*(?:_[a-z]+\.(?=[A-Za-z]))?([^`]{1,200})`"), r"`\1`"),
    (">`_", lazy_pattern(r"(?<!`)`([^`<]{1,200}?)\s*<(https?://[^`>\s]{1,500})>`__?"), r"[\1](\2)"),
    ("seealso", lazy_pattern(r"^\.\. seealso::(?:\n+ .*)*", re.MULTILINE), ""),
    (":", lazy_pattern(r"^ {0,8}\.\. (?:code(?:-block)?::|_[^:\n]{1,80}:).*\n?|(?<=:):$", re.MULTILINE), ""),
    ("``", lazy_pattern(r"(?<!`)``([^`]{1,200})``(?!`)"), r"`\1`"),
)


def from_rst(text: str) -> str:
    for sign, pattern, replacement in _RULES:
        text = pattern.sub(replacement, text) if sign in text else text
    return text.strip()
