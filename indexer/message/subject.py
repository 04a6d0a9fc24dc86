"""How forges and merge bots name a pull request in a commit's subject."""

import re
from typing import NamedTuple

_NUMBER = "(?P<number>[0-9]{1,9})"
_MERGES = tuple(
    map(
        re.compile,
        (
            rf"Merge pull request #{_NUMBER}(?: (?:in \S+ )?from (?:(?P<handle>[^\s/]+)/)?(?P<branch>\S+)(?: .*)?)?",
            rf"Auto merge of #{_NUMBER} - (?P<handle>[^\s:]+):(?P<branch>[^\s,]+).*",  # bors
            rf"Merge pull request '(?P<title>.+)' \(#{_NUMBER}\) from (?P<branch>\S+) into \S+",  # Gitea
            rf"Merged in (?P<branch>\S+) \(pull request #{_NUMBER}\)",  # Bitbucket
            rf"Merged PR {_NUMBER}: (?P<title>.+)",  # Azure Repos
        ),
    )
)
_GITLAB_SUBJECT = re.compile(r"Merge branch '(?P<branch>[^']+)' into '[^']+'")
_GITLAB_TRAILER = re.compile(rf"^See merge request [\w./-]*!{_NUMBER}\s?$", re.MULTILINE)
SQUASH_SUFFIX = re.compile(rf" ?\(#{_NUMBER}\)$")


class Pull(NamedTuple):
    number: int
    merge: bool  # false for a squashed pull request
    handle: str | None = None
    branch: str | None = None
    title: str | None = None  # where the subject holds it


def read_pull(subject: str, message: str) -> Pull | None:
    if subject.startswith(("Merge", "Auto merge")):
        for pattern in _MERGES:
            if found := pattern.fullmatch(subject):
                groups = found.groupdict()
                return Pull(int(found["number"]), True, *map(groups.get, ("handle", "branch", "title")))
        if (found := _GITLAB_SUBJECT.fullmatch(subject)) and (trailer := _GITLAB_TRAILER.search(message)):
            return Pull(int(trailer["number"]), True, branch=found["branch"])
    if subject.endswith(")") and (found := SQUASH_SUFFIX.search(subject)):
        return Pull(int(found["number"]), False)
    return None
