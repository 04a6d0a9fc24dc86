"""Cuts a changelog into the parts that tell of one release each."""

import re
from collections import Counter
from typing import NamedTuple

from ...conventions.patterns import lazy_pattern

UNRELEASED = lazy_pattern(r"unreleased|not (?:yet )?released|\btb[ad]\b|upcoming|in development", re.IGNORECASE)

# A version, with up to four words before it and a short remark behind it.
_HEADING = lazy_pattern(
    r"^(?P<mark>#{1,4} +|=+ +|--\[ | {0,8}:version: +|\*\*|(?=\w))(?:<small>)?\[?"
    r"(?P<words>(?:[A-Za-z@][\w'@/.-]{0,40} ){0,4}?)\[?(?:[A-Za-z][\w-]{0,40}[-@/])?v?"
    r"(?P<version>[0-9]{1,4}(?:\.[0-9]{1,8}){1,4}(?:[ .-]?(?i:alpha|beta|rc|pre|dev|post|[ab](?=[0-9]))[.]?[0-9]{0,4})?"
    r"|(?i:unreleased))(?P<rest>[^\n]{0,250})$(?P<underline>\n[-=~^*+]{3,})?",
    re.MULTILINE,
)
_REMARK = lazy_pattern(r"[\W_]*(?:(?:GA|final|release notes|released?)[\W_]*)?", re.IGNORECASE)
_DATE = lazy_pattern(r"\b(?:19|20)[0-9]{2}\b")
_MARKUP = lazy_pattern(r"\(https?://[^)\s]*\)|</?\w+>")
_ANOTHER = lazy_pattern(r"\b(?:since|to|from|before|after|on)\b", re.IGNORECASE)  # "Upgrading from 1.2"
_PLAIN_WORDS = ("", "version", "release")
_LONGEST_REMARK = 70


class Part(NamedTuple):
    version: str  # empty for what is not released
    text: str


def parts_of(text: str) -> list[Part]:
    headings = _headings(text)
    ends = [*(each.start() for each in headings), len(text)]
    versions = ["" if each["version"].isalpha() else each["version"].replace(" ", "-").lower() for each in headings]
    if versions[1:] and versions[1].startswith(f"{versions[0]}.") and not _DATE.search(headings[0]["rest"]):
        versions[0] = ""  # "7.2 release notes" above 7.2.6 is the title of the file
    parts = [
        Part(version, text[each.end() : end]) for version, each, end in zip(versions, headings, ends[1:], strict=True)
    ]
    return [Part("", text[: ends[0]]), *parts]


def announces_a_release(lines: str) -> bool:
    return any(not UNRELEASED.search(each[0]) for each in _headings(lines))


def _headings(text: str) -> list[re.Match[str]]:
    """Without a date, the words before a version must be this file's usual ones: "Python 3.12" opens no release."""
    found = [each for each in _HEADING.finditer(text) if _is_a_heading(each)]
    counts = Counter(_words(each) for each in found)
    usual = [words for words, count in counts.items() if count > 1 or words == _words(found[0])]
    return [each for each in found if _words(each) in (*_PLAIN_WORDS, *usual) or _DATE.search(each["rest"])]


def _words(heading: re.Match[str]) -> str:
    return heading["words"].strip().lower()


def _is_a_heading(found: re.Match[str]) -> bool:
    rest = _MARKUP.sub("", found["rest"])
    is_dated = len(rest) <= _LONGEST_REMARK and (_DATE.search(rest) or UNRELEASED.search(rest))
    is_set_apart = (
        found["mark"] or found["underline"] or not found.string[max(found.start() - 2, 0) : found.start()].strip()
    )
    follows_a_rule = found.string.endswith(("===\n", "---\n"), 0, found.start())
    return bool((is_set_apart or follows_a_rule) and (is_dated or _REMARK.fullmatch(rest))) and not _ANOTHER.search(
        found["words"]
    )
