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
    if pull := _from_merge(subject, message) or _from_trailer(subject, message):
        return pull
    stacked = suffix_numbers(subject)
    return Pull(stacked[-1], False) if stacked else None


def _from_merge(subject: str, message: str) -> Pull | None:
    untagged = pulls.MERGE_TAGS.sub("", subject, 1) if subject.startswith("[") else subject
    if not untagged.startswith(pulls.MERGE_STARTS):
        return None
    for form in pulls.MERGES:
        found = form.subject.fullmatch(untagged)
        if not found:
            continue
        groups = found.groupdict()
        if form.body:
            lines = list(form.body.finditer(message))
            if not lines:
                continue
            groups |= lines[-1].groupdict()  # a backport's own line comes after those that it copied
        handle, branch, title = (groups.get(name) or None for name in ("handle", "branch", "title"))
        return Pull(int(groups.get("number") or 0), True, handle, branch, title, form.forge)
    return None


def _from_trailer(subject: str, message: str) -> Pull | None:
    if not any(map(message.__contains__, pulls.TRAILER_SIGNS)):
        return None
    for trailer, forge in pulls.TRAILERS:
        # A backport's own trailer comes after those that it copied.
        if numbers := [found["number"] or found["other"] for found in trailer.finditer(message)]:
            own = suffix_numbers(subject)[-1:] if forge == "github" else ()
            return Pull(int([*numbers, *own][-1]), False, forge=forge)
    return None


def suffix_numbers(subject: str) -> list[int]:
    """Those of `Title (#10) (#12)`, in order."""
    numbers: list[int] = []
    end = subject[-300:]
    while end.endswith((")", ").")):
        found = pulls.SUFFIX.search(end)
        if not found:
            break
        numbers.insert(0, int(found["number"]))
        end = end[: found.start()]
    return numbers


def batch_numbers(subject: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", subject))) if pulls.BATCH.fullmatch(subject) else ()
