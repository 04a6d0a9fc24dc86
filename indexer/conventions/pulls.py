"""How forges, merge bots and maintainers name a pull request in a commit message.

A pattern's groups are `number`, `handle`, `branch` and `title`, where the message has them.
"""

import re
from typing import NamedTuple

from .patterns import lazy_pattern
from .versions import MAIN_BRANCHES, RELEASE_BRANCH


class MergeForm(NamedTuple):
    subject: re.Pattern[str]
    forge: str | None = None  # the only one that writes it
    body: re.Pattern[str] | None = None  # a line that must follow, with more of the groups


def _form(subject: str, forge: str | None = None, body: str | None = None) -> MergeForm:
    return MergeForm(lazy_pattern(subject), forge, lazy_pattern(body, re.MULTILINE) if body else None)


_NUMBER = "(?P<number>[0-9]{1,9})"
_MERGE_REQUEST = rf"(?:[\w./-]*!|<?https?://\S{{1,300}}/merge_requests/){_NUMBER}"

# GitHub's subject for the fix of an advisory, which is made in a private fork and has no number.
PRIVATE_FIX = lazy_pattern(r"Merge (?:commit from fork|pull request from GHSA-[\w-]+)")
MERGE_TAGS = lazy_pattern(r"(?:\[[^\]]{1,40}\] ){0,3}")  # `[skip ci] Merge pull request …`
MERGE_STARTS = ("Merge", "Auto merge", "Rollup merge", "Pull request #")
MERGES = (
    _form(rf"Merge pull request #{_NUMBER} in \S+ from (?P<branch>\S+) to \S+", "bitbucket-server"),
    _form(rf"Merge pull request #{_NUMBER}(?: from (?:(?P<handle>[^\s/]+)/)?(?P<branch>\S+)(?: .*)?)?", "github"),
    _form(PRIVATE_FIX.pattern, "github"),
    _form(rf"Pull request #{_NUMBER}: (?P<title>.+)", "bitbucket-server"),
    _form(rf"Merged in (?P<branch>\S+) \(pull request #{_NUMBER}\)", "bitbucket"),
    _form(rf"Merged PR {_NUMBER}: (?P<title>.+)", "azure"),
    _form(rf"Merge pull request {_NUMBER} from (?P<branch>\S+) into \S+", "azure"),
    _form(
        rf"Merge pull request '(?P<title>.+)' \([#!]{_NUMBER}\) from "
        r"(?:(?P<handle>[^\s/:]+)/\S+:)?(?P<branch>\S+) into \S+",
        "gitea",
    ),
    _form(
        r"Merge (?:remote-tracking )?branch '(?P<branch>[^']+)' into \S+",
        "gitlab",
        rf"^See merge request {_MERGE_REQUEST}",
    ),
    # homu, and the pull requests within one of its rollups
    _form(rf"(?:Auto|Rollup) merge of (?:[\w./-]+)?#{_NUMBER} - (?P<handle>[^\s:]+):(?P<branch>[^\s,]+).*", "github"),
    # bors
    _form(rf"Merge #{_NUMBER}", "github", r"^[0-9]+: (?P<title>.{1,1000}?) r=\S* a=(?P<handle>\S*)"),
    _form(rf"Merge (?:pull request |PR )?(?:[\w./-]+)?#{_NUMBER}(?:: (?P<title>.+))?"),
    # Gerrit and Zuul give no number
    _form(r'Merge "(?P<title>.+)"(?: into \S+)?'),
)
# bors merges several at once. Each number belongs to the parent in the same place.
BATCH = lazy_pattern(r"Merge(?: #[0-9]{1,9}){2,200}")

# At the subject's end. A backport keeps its origin's, and adds its own.
SUFFIX = lazy_pattern(rf" ?\((?:#|(?i:gh)-|[\w./-]{{0,200}}!){_NUMBER}\)\.?$")

# Lines by which a commit that was squashed or rebased names its pull request.
_PULL_URL = rf"<?https?://\S{{1,300}}/pull/{_NUMBER}"
TRAILERS = (
    (lazy_pattern(rf"^(?:See merge request|Part-of:) {_MERGE_REQUEST}", re.MULTILINE), "gitlab"),
    (lazy_pattern(rf"^Reviewed-on: https?://\S{{1,300}}/pulls/{_NUMBER}", re.MULTILINE), "gitea"),
    (
        lazy_pattern(
            rf"^(?:(?:PR-URL:|Pull[ -]Request(?: resolved)?:|\(Merged from) {_PULL_URL}"
            rf"|(?:GitHub-Pull-Request: [\w./-]*|PR Close |Closes (?=#[0-9]+ from \S+/))#(?P<other>[0-9]{{1,9}}))",
            re.MULTILINE,
        ),
        "github",
    ),
)
TRAILER_SIGNS = ("merge_requests/", "See merge request", "/pull", "Pull-Request", "PR Close", "Closes #")

# Where maintainers push by hand, `Closes` on a line of its own names the pull request, and `Fixes` the issue.
CLOSES_LINE = lazy_pattern(
    r"^[Cc]loses:? (?:#|(?P<url>https?://\S{1,300}/pull/))(?P<number>[0-9]{1,9})\.?\s*$", re.MULTILINE
)
FIXES_LINE = lazy_pattern(r"^Fixes:? (?:#|https?://\S{1,300}/issues/)[0-9]", re.MULTILINE)

# Lines of a merge that stand where its title would: a trailer, and Bitbucket Server's heading of its commits.
NO_TITLE = lazy_pattern(r"[\w-]+-by: |\* commit '[0-9a-f]+':$", re.IGNORECASE)

_MERGED_REF = lazy_pattern(r"Merge (?:(?P<tag>tag )|(?:remote[- ]tracking )?branch )?'?(?P<ref>[^\s']+)'?")


def merges_a_line(subject: str) -> bool:
    """Whether a plain merge says that it brings the main line, a release branch or a tag, and so no topic."""
    found = _MERGED_REF.match(subject)
    if not found:
        return False
    names = (found["ref"], found["ref"].partition("/")[2])  # the second is without a remote
    return bool(found["tag"]) or any(name in MAIN_BRANCHES or RELEASE_BRANCH.fullmatch(name) for name in names)
