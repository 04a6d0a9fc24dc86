"""Reads `git log --oneline`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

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
    if all(map(_is_in_reference_form, subjects)):
        raise SourceError(f"is in the form of --pretty=reference, which runs subject and date together. {USE_GIT_LOG}")
    is_decorated = any(_SURE_REF.search(found[0]) for found in map(_DECORATION.match, subjects) if found)
    doubtful = None
    for commit in _commits(lines):
        title = _without_decoration(commit.subject) if is_decorated else commit.subject
        if is_decorated and not doubtful and title == commit.subject:
            doubtful = _DECORATION.match(title)
        message = MessageLines()
        message.add(title)
        yield Entry(commit.hash, message.text(), paths=list(commit.changed.paths))
    if doubtful:
        brackets = doubtful[0][:60].strip()
        warn(f"has decorations, and {brackets} may be a branch or part of a title. Save it with --no-decorate.")


class _Commit(NamedTuple):
    hash: str
    subject: str
    changed: ChangedFiles


def _commits(lines: Iterable[str]) -> Iterator[_Commit]:
    commit = None
    changed = ChangedFiles()
    graph_width = 0
    idle_lines = 0  # since the last commit
    for number, line in enumerate(lines, 1):
        found = _ONELINE.fullmatch(line)
        if found and (not commit or is_next_commit(found["graph"], graph_width)):
            if commit:
                yield commit
            changed = ChangedFiles()
            commit = _Commit(found["hash"], found["subject"] or "", changed)
            graph_width = len(found["graph"])
            idle_lines = 0
        elif changed.in_patch or tells_of_changes(line[graph_width:]):
            changed.take(line[graph_width:])
        else:
            idle_lines += 1
            if idle_lines > _MOST_EMPTY_LINES or (commit and not _is_filler(line)):
                raise SourceError(f"looks like `git log --oneline`, but line {number:,} has no hash. {USE_GIT_LOG}")
    if commit:
        yield commit


def _is_filler(line: str) -> bool:
    return bool(ONLY_GRAPH.fullmatch(line)) or is_shell_prompt(line)


def _is_in_reference_form(subject: str) -> bool:
    return subject.startswith("(") and subject.endswith(")") and ", " in subject


def _without_decoration(subject: str) -> str:
    """Brackets stay unless they look like the names of refs."""
    found = _DECORATION.match(subject)
    if not found:
        return subject
    brackets = found[0]
    if _SURE_REF.search(brackets) or re.search("/|, ", brackets) or RELEASE_BRANCH.fullmatch(brackets.strip("() ")):
        return subject[found.end() :]
    return subject
