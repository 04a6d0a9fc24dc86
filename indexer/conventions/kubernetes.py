"""What merge bots and pull request templates write, as opposed to the author."""

import re

from .patterns import lazy_pattern

BANNERS = ("Automatic merge from submit-queue", "Auto commit by PR queue bot")

_HEADING = lazy_pattern(
    r"[\s#*_]{0,8}(?:"
    r"(?P<note>release[ -]?notes?|does this pr introduce a user-facing change\??)"
    r"|what this pr does(?: ?/ ?why we need it)?|what type of pr is this\??"
    r"|which issues?(?:\(s\))? this pr (?:fixes|is related to)|special notes? for (?:your |the )?reviewers?"
    r"|additional documentation e\.g\.,? keps [^:]{0,80}|pull request guidelines"
    r")(?P<close>[\s*_:]{0,8})(?:\(optional, in .{0,200}?merged\)[\s*_:]{0,8})?",
    re.IGNORECASE,
)
# They stand outside a comment in old templates, and in comments whose end an author deleted.
_HINT = lazy_pattern(
    r"(?:<!-- {1,4}|[0-9]\. |\* )?(?:"
    r"Thanks for sending a pull request|Steps to write your release note|Write your release note:"
    r"|If this is your first time, |If you want \*faster\* PR reviews|Follow the instructions for (?:writing|\[label)"
    r"|Use the release-note-\* labels|Enter your extended release note|Clear this block to use the PR title"
    r"|If no release note is required, just write|Please read our \[contributor guidelines|See our \[developer guide"
    r"|\[!\[Analytics\]\(|This change is \[<img src=|-OR-$|-->$|[Ff]ixes #$)"
)


def is_banner(line: str) -> bool:
    return line.lstrip().startswith(BANNERS)


def is_hint(line: str) -> bool:
    return _HINT.match(line) is not None


def split_heading(line: str) -> tuple[bool, str] | None:
    """For a template heading: whether it asks for the release note, and what the author wrote behind it."""
    found = _HEADING.match(line)
    if not found:
        return None
    rest = line[found.end() :]
    if rest and ":" not in found["close"] and "**" not in found["close"]:
        return None  # a sentence that starts alike: "Release notes for v1.2"
    return bool(found["note"]), rest
