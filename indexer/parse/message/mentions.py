"""The spellings of an issue, a pull request and a commit. Issues and pull requests become "#12" or "owner/repo#12"."""

import re

from ...conventions.patterns import lazy_pattern

FLAGS = re.IGNORECASE | re.MULTILINE
LINE_START = r"(?:^[ *\[(-]{0,4}|(?<=[.\]:]) )"

_REPOSITORY = r"[\w.-]{1,100}(?:/[\w.-]{1,100}){1,4}?"
_SITE = r"https?://[\w.:-]{1,100}"
_DIGITS = r"([0-9]{1,9})\b"
PULL = rf"(?:{_SITE}/({_REPOSITORY})(?:/-)?/(?:pulls?|merge_requests)/|({_REPOSITORY})?[#!]|GH-){_DIGITS}"
ISSUE = rf"(?:{_SITE}/({_REPOSITORY})(?:/-)?/issues/|({_REPOSITORY})?#|GH-){_DIGITS}"
PULLS = rf"(?P<pulls>(?:{PULL}[ ,&+]{{0,3}}(?:and )?){{1,100}})"
HASH = r"(?:commit\s|https?://\S{1,200}/commit/)?([0-9a-f]{7,64})\b"

_ONE_PULL = lazy_pattern(PULL, re.IGNORECASE)


def spelled(matches: list[tuple[str, str, str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{in_url or named}#{int(number)}" for in_url, named, number in matches))


def every_pull(text: str) -> tuple[str, ...]:
    return spelled(_ONE_PULL.findall(text))


def pulls_in(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    """The pattern holds PULLS."""
    return every_pull(" ".join(found["pulls"] for found in pattern.finditer(text)))


def hashes_in(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    """The pattern's only groups are those of HASH."""
    return tuple(dict.fromkeys("".join(found.groups("")).lower() for found in pattern.finditer(text)))
