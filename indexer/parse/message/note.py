"""The release note's own conventions: its fence, the ways of saying none, and "action required"."""

import re

from ...conventions.kubernetes import is_hint
from ...conventions.patterns import lazy_pattern

FENCE = lazy_pattern(
    r"(?:`{3,9}|~{3,9}) {0,3}/?(?:dev-|devel-)?(?:relea[st]e[ _-]?notes?|relnotes?|release$)"
    r"(?P<label>-action-required|-experimental|-needed|-label-needed)?[-:\\]?(?P<rest>.*)",
    re.IGNORECASE,
)
_NONE = lazy_pattern(
    r"(?:releasenotes?)?(?:(?:none?)+|na|no|notes?|tb[ad]|todo|wip|nope|nil|null|nothing|empty|notapplicable|(?:not|none)(?:needed|required)"
    r"|no(?:releasenotes?|userfacingchanges?)(?:is|are)?(?:needed|required|necessary)?|)"
)
_NONE_WITH_REASON = lazy_pattern(r"(?:none|n/a)(?: ?\([^()\n]*\)\.?| [-\u2013\u2014] .*)|n/a, .*", re.IGNORECASE)
_ACTION = lazy_pattern(r"(?<!\bno )(?<!\bno user )(?<!\bno further )\bactions?[ _-](?:is )?required", re.IGNORECASE)
_COMMENT = lazy_pattern(r"<!--(?:(?!<!--|-->).)*-->", re.DOTALL)
_NOT_LETTERS = lazy_pattern(r"[\W_]+")


# It runs up to the next footer.
_BREAKING = lazy_pattern(
    r"^BREAKING[ -]CHANGES?:\s*(\S.*?)"
    r"(?=^(?:[\w-]+-[\w-]+: |(?i:refs?|closes|fixes|resolves):? \S*#|BREAKING|\(cherry)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_STRAY_FENCE = lazy_pattern(r"`{2,9} ?(?:release-notes?)?|~{3,9}")


def breaking_change(body: str) -> str | None:
    return "\n\n".join(text.strip() for text in _BREAKING.findall(body)) or None


def clean_note(text: str) -> str | None:
    """The note without template text; None for every way of saying that there is none."""
    lines = _COMMENT.sub("", text).strip().split("\n")
    if sum(line.lstrip().startswith(("``", "~~~")) for line in lines) % 2:
        lines = [line for line in lines if not _STRAY_FENCE.fullmatch(line.strip())]
    if len(lines) > 1 and _NOT_LETTERS.sub("", lines[0]).lower() == "none":  # the template's, left above the note
        del lines[0]
    note = "\n".join(line.rstrip() for line in lines if not is_hint(line.strip())).strip()
    says_none = _NONE.fullmatch(_NOT_LETTERS.sub("", note).lower()) or _NONE_WITH_REASON.fullmatch(note)
    return None if says_none else note


def requires_action(note: str | None) -> bool:
    return note is not None and _ACTION.search(note) is not None
