"""Reads `git log --oneline`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ... import limits
from ...conventions.versions import RELEASE_BRANCH
from ...errors import SourceError
from ...model.record import Entry
from ...types import Warn
from .common import (
    GRAPH,
    ONLY_GRAPH,
    USE_GIT_LOG,
    ChangedFiles,
    MessageLines,
    is_next_commit,
    is_shell_prompt,
    tells_of_changes,
)

_MOST_EMPTY_LINES = 2 * limits.MESSAGE_BYTES
_ONELINE = re.compile(rf"{GRAPH}(?P<hash>[0-9a-f]{{7,64}})(?: (?P<subject>.*))?")
_DECORATION = re.compile(r"\((?:HEAD -> |tag: )?[^\s,()]++(?:, (?:tag: |HEAD -> )?[^\s,()]++)*\)(?: |$)")
# "(docs) Fix a typo" and "(api/v1, cli) Fix a typo" are subjects, unless the log shows that it is decorated.
_SURE_REF = re.compile(r"HEAD|tag: |origin/|upstream/|refs/|[( ](?:main|master|grafted)[,)]")


def is_oneline(head: Sequence[str]) -> bool:
    listed = [line for line in head if not ONLY_GRAPH.fullmatch(line)]
    matches = list(map(_ONELINE.fullmatch, listed))
    with_changes = (
        found and tells_of_changes(following[len(found["graph"]) :])
        for found, following in zip(matches, listed[1:], strict=False)
    )
    return any(matches) and (2 * sum(map(bool, matches)) >= len(listed) or any(with_changes))


def read_onelines(head: Sequence[str], lines: Iterable[str], warn: Warn) -> Iterator[Entry]:
    subjects = [found["subject"] or "" for found in map(_ONELINE.fullmatch, head) if found]
    if all(subject.startswith("(") and subject.endswith(")") and ", " in subject for subject in subjects):
        raise SourceError(f"is in the form of --pretty=reference, which runs subject and date together. {USE_GIT_LOG}")
    is_decorated = any(_SURE_REF.search(found[0]) for found in map(_DECORATION.match, subjects) if found)
    entry, changed, width, empty, doubtful = None, ChangedFiles(), 0, 0, None
    for number, line in enumerate(lines, 1):
        found = _ONELINE.fullmatch(line)
        if found and (not entry or is_next_commit(found["graph"], width)):
            if entry:
                yield entry._replace(paths=list(changed.paths))
            entry = _entry(found["hash"], found["subject"] or "", is_decorated)
            doubtful = doubtful or (
                is_decorated and entry.message.startswith(found["subject"] or "") and _DECORATION.match(entry.message)
            )
            changed, width, empty = ChangedFiles(), len(found["graph"]), 0
        elif changed.in_patch or tells_of_changes(line[width:]):
            changed.take(line[width:])
        elif (empty := empty + 1) > _MOST_EMPTY_LINES or (
            entry and not ONLY_GRAPH.fullmatch(line) and not is_shell_prompt(line)
        ):
            raise SourceError(f"looks like `git log --oneline`, but line {number:,} has no hash. {USE_GIT_LOG}")
    if entry:
        yield entry._replace(paths=list(changed.paths))
    if doubtful:
        brackets = doubtful[0][:60].strip()
        warn(f"has decorations, and {brackets} may be a branch or part of a title. Save it with --no-decorate.")


def _entry(commit: str, subject: str, is_decorated: bool) -> Entry:
    decoration = _DECORATION.match(subject) if is_decorated else None
    if decoration and (
        _SURE_REF.search(decoration[0])
        or re.search("/|, ", decoration[0])
        or RELEASE_BRANCH.fullmatch(decoration[0].strip("() "))
    ):
        subject = subject[decoration.end() :]
    message = MessageLines()
    message.add(subject)
    return Entry(commit, message.text())
