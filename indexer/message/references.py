"""What a message says that it closes, backports or reverts. Issues and PRs are "#12" or "owner/repo#12"."""

import re
from typing import NamedTuple

from .subject import SQUASH_SUFFIX, Pull

_REPOSITORY = r"[\w.-]{1,100}/[\w.-]{1,100}"
_DIGITS = r"([0-9]{1,9})\b"
_PULL = rf"(?:https?://[\w.-]{{1,100}}/({_REPOSITORY})/pull/|({_REPOSITORY})?#|GH-){_DIGITS}"
_ISSUE = rf"(?:https?://[\w.-]{{1,100}}/({_REPOSITORY})/issues/|({_REPOSITORY})?#){_DIGITS}"
_PULLS = rf"(?P<pulls>(?:{_PULL}[ ,&+]{{0,3}}(?:and )?)+)"
_HASH = r"([0-9a-f]{7,64})\b"
_FLAGS = re.IGNORECASE | re.MULTILINE
_LINE_START = r"(?:^[ *\[(-]{0,4}|(?<=[.\]:]) )"

_ONE_PULL = re.compile(_PULL)
_CLOSES = re.compile(rf"(?<![\w/-])(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]{{0,3}}{_ISSUE}", _FLAGS)

_PICK = r"(?:cherry[ _-]?pick|back-?port)"
_PICK_BRANCH = re.compile(rf"{_PICK}-of((?:-#?[0-9]{{1,9}}(?=-|$))+)", re.IGNORECASE)
_LOOSE_PICK_BRANCH = re.compile(rf"{_PICK}[_/-]?(?:pr[_-]?)?#?([0-9]{{3,9}})(?![0-9a-z.])", re.IGNORECASE)
_PICK_TEXT = re.compile(
    rf"(?:{_LINE_START}|\()(?:this (?:pr )?(?:is (?:an? |the )?)?)?(?:(?:automated|manual|minimal|batch)(?:ly)? )?"
    rf"{_PICK}(?:s|ed)?:? (?:of |from |for )?(?:prs? )?{_PULLS}",
    _FLAGS,
)
_LISTED_PICK = re.compile(r" #([0-9]{1,9}): ")
_PICKED_HASH = re.compile(
    rf"{_LINE_START}(?:{_PICK}(?:ed)? (?:from|of) (?:commit )?{_HASH}|commit {_HASH} upstream|upstream commit {_HASH})",
    _FLAGS,
)

_REVERT_BRANCH = re.compile(r"revert[_-]?#?([0-9]{1,9})(?:-[^0-9]|-[0-9]+-|$)", re.IGNORECASE)
_REVERT = rf"{_LINE_START}(?:this (?:pr |commit |change )?)?(?:manually )?revert(?:s|ing)?:? (?:of |back )?"
_REVERT_TEXT = re.compile(rf"{_REVERT}(?:prs? |pull request )?{_PULLS}", _FLAGS)
_REVERTED_HASH = re.compile(rf"{_REVERT}(?:commit\s|https?://\S{{1,200}}/commit/)?{_HASH}", _FLAGS)
_REVERT_TITLE = re.compile(r"(?:\[[^\]]{1,40}\] )?(?:revert(?:s|ed|ing)?\b:?|reapply(?= \")) ?(.*)", re.IGNORECASE)


class References(NamedTuple):
    fixes: tuple[str, ...] = ()
    picked_pulls: tuple[str, ...] = ()
    picked_hashes: tuple[str, ...] = ()
    mentioned_picks: tuple[str, ...] = ()  # in a title that speaks of picking: a clue only off the main line
    is_revert: bool = False
    reverted_pulls: tuple[str, ...] = ()
    reverted_hashes: tuple[str, ...] = ()
    reverted_title: str | None = None


def read_references(title: str, prose: str, pull: Pull | None) -> References:
    text, branch = f"{title}\n{prose}", (pull and pull.branch) or ""
    lowered = f"{text}\n{branch}".lower()
    found = References()
    if "#" in text or "/issues/" in text:
        found = found._replace(fixes=_spelled(_CLOSES.findall(text)))
    if "revert" in lowered or "reapply" in lowered:
        found = _with_reverts(found, title, text, branch)
    if "pick" in lowered or "backport" in lowered or "back-port" in lowered or "upstream" in lowered:
        # A revert quotes the title and the branch of the backport that it undoes.
        quotes_another = _REVERT_TITLE.match(title) and not _PICK_BRANCH.search(branch)
        pulls = () if quotes_another or branch.startswith("revert-") else _picked_pulls(title, text, branch)
        found = found._replace(
            picked_pulls=tuple(picked for picked in pulls if not pull or picked != f"#{pull.number}"),
            mentioned_picks=() if pulls or quotes_another else _mentioned_picks(title),
            picked_hashes=tuple(dict.fromkeys("".join(groups).lower() for groups in _PICKED_HASH.findall(text))),
        )
    return found


def _spelled(matches: list[tuple[str, str, str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{in_url or named}#{int(number)}" for in_url, named, number in matches))


def _pulls_in(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    return _spelled([pull for found in pattern.finditer(text) for pull in _ONE_PULL.findall(found["pulls"])])


def _picked_pulls(title: str, text: str, branch: str) -> tuple[str, ...]:
    # The script writes the branch name; the text is often edited, and sometimes wrong.
    if found := _PICK_BRANCH.search(branch):
        return tuple(dict.fromkeys(f"#{int(number)}" for number in re.findall("[0-9]+", found[1])))
    if pulls := _pulls_in(_PICK_TEXT, text):
        listed = _LISTED_PICK.findall(title) if _PICK_TEXT.match(title) else []
        return tuple(dict.fromkeys([*pulls, *(f"#{int(number)}" for number in listed)]))
    found = _LOOSE_PICK_BRANCH.search(branch)
    return (f"#{int(found[1])}",) if found else ()


def _mentioned_picks(title: str) -> tuple[str, ...]:
    speaks_of_picking = re.search(_PICK, title, re.IGNORECASE)
    return _spelled(_ONE_PULL.findall(SQUASH_SUFFIX.sub("", title))) if speaks_of_picking else ()


def _with_reverts(found: References, title: str, text: str, branch: str) -> References:
    titled = _REVERT_TITLE.match(title)
    quoted = None
    if titled:
        quoted = SQUASH_SUFFIX.sub("", titled[1]).strip()
        if quoted.startswith('"'):
            quoted = quoted[1 : quoted.rfind('"') or None]
    from_branch = _REVERT_BRANCH.match(branch)
    # What a quoted title says was said of another change.
    own_text = text[len(title) :] if titled and '"' in title else text
    pulls = (f"#{int(from_branch[1])}",) if from_branch else _pulls_in(_REVERT_TEXT, own_text)
    hashes = tuple(dict.fromkeys(commit.lower() for commit in _REVERTED_HASH.findall(own_text)))
    return found._replace(
        is_revert=bool(titled or pulls or hashes),
        reverted_pulls=pulls,
        reverted_hashes=hashes,
        reverted_title=quoted or None,
    )
