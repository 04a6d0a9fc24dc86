"""Reads which pull request a message says that it is."""

import re
from typing import NamedTuple

from ...conventions import pulls


class Pull(NamedTuple):
    number: int  # 0 for a Gerrit change
    merge: bool  # a forge wrote the subject; false for a squashed pull request
    handle: str | None = None
    branch: str | None = None
    title: str | None = None  # where the subject, or a bot's line, holds it
    forge: str | None = None  # the only one that writes this form


def read_pull(subject: str, message: str) -> Pull | None:
    untagged = pulls.MERGE_TAGS.sub("", subject, 1) if subject.startswith("[") else subject
    for form in pulls.MERGES if untagged.startswith(pulls.MERGE_STARTS) else ():
        found = form.subject.fullmatch(untagged)
        # A backport's own line comes after those that it copied.
        line = found and ([None, *form.body.finditer(message)][-1] if form.body else found)
        if found and line:
            groups = found.groupdict() | line.groupdict()
            handle, branch, title = (groups.get(name) or None for name in ("handle", "branch", "title"))
            return Pull(int(groups.get("number") or 0), True, handle, branch, title, form.forge)
    for trailer, forge in pulls.TRAILERS if any(map(message.__contains__, pulls.TRAILER_SIGNS)) else ():
        # A backport's own trailer comes after those that it copied.
        if numbers := [found["number"] or found["other"] for found in trailer.finditer(message)]:
            own = suffix_numbers(subject)[-1:] if forge == "github" else ()
            return Pull(int([*numbers, *own][-1]), False, forge=forge)
    stacked = suffix_numbers(subject)
    return Pull(stacked[-1], False) if stacked else None


def suffix_numbers(subject: str) -> list[int]:
    """Those of `Title (#10) (#12)`, in order."""
    numbers: list[int] = []
    end = subject[-300:]
    while end.endswith((")", ").")) and (found := pulls.SUFFIX.search(end)):
        numbers.insert(0, int(found["number"]))
        end = end[: found.start()]
    return numbers


def batch_numbers(subject: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", subject))) if pulls.BATCH.fullmatch(subject) else ()
