"""What a message says that it closes, copies, reverts or mends. History decides which of it holds."""

import re
from typing import NamedTuple

from ...conventions import pulls
from ...conventions.patterns import lazy_pattern
from .follow_ups import read_mended
from .mentions import FLAGS, HASH, ISSUE, LINE_START, PULLS, every_pull, hashes_in, pulls_in, spelled
from .subject import Pull, suffix_numbers

_CLOSING_SIGNS = ("fix", "clos", "resolv", "implement")
_ONE_ISSUE = lazy_pattern(ISSUE, FLAGS)
_CLOSES = lazy_pattern(rf"(?<![\w/-])(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]{{0,3}}{ISSUE}", FLAGS)
_CLOSES_LIST = lazy_pattern(
    r"(?<![\w/-])(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? {1,3}"
    rf"(?:(?:issues? )?{ISSUE} ?,? ?(?:and )?){{1,100}}",
    FLAGS,
)
_CLOSES_BUG = lazy_pattern(r"^(?:closes|fixes)[- ]bug:? {0,3}(?:lp ?)?#?([0-9]{1,9})\b", FLAGS)

_PICK_SIGNS = ("pick", "backport", "back-port", "back port", "upstream", "x-original")
_PICK = r"(?:cherry[ _-]?pick|back[ -]?port)"
_PICK_BRANCH = lazy_pattern(rf"{_PICK}(?:-of|(?=-[0-9]{{1,9}}-to-))((?:-#?[0-9]{{1,9}}(?=-|$))+)", re.IGNORECASE)
_HASH_BRANCH = lazy_pattern(r"cherry-pick-([0-9a-f]{8})(?:-[0-9]+)?")  # GitLab's
_LOOSE_PICK_BRANCH = lazy_pattern(
    rf"{_PICK}s?[_/-]?(?:pr[_-]?)?#?([0-9]{{3,9}})(?![0-9a-z.])|{_PICK}s?/.*/pr-([0-9]{{1,9}})$", re.IGNORECASE
)
_PICK_TEXT = lazy_pattern(
    rf"(?:{LINE_START}|\()(?:this (?:pr )?(?:is (?:an? |the )?)?)?(?:(?:automated|manual|minimal|batch)(?:ly)? )?"
    rf"{_PICK}(?:s|ed|ing)?(?:[- ](?:of|from|for))?:? (?:prs? |pull request |merge request )?{PULLS}",
    FLAGS,
)
_PICK_TAG = lazy_pattern(r"\[PR #([0-9]{1,9})/[0-9a-f]+ backport\]")  # patchback
_LISTED_PICK = lazy_pattern(r" #([0-9]{1,9}): ")
_BARE_PICK = lazy_pattern(rf"{_PICK}(?:ing)? (?:of )?(?:pr )?([0-9]{{3,9}})(?![\w.])", re.IGNORECASE)
_PICKED_HASH = lazy_pattern(
    rf"(?:{LINE_START}|\()(?:this is (?:an? )?)?(?:(?:manual(?:ly)?|clean) )?"
    rf"(?:{_PICK}(?:ed)?(?:[- ](?:from|of))?:?|upstream[- ]commit:?|x-original-commit:)\s{{1,3}}{HASH}"
    r"|^commit ([0-9a-f]{7,64}) upstream|\A\S{0,20}backports?/[^\s/]{1,40}/([0-9a-f]{40})\b",
    FLAGS,
)
_LISTED_TITLE = lazy_pattern(r"^\* (\S.{0,300})$", re.MULTILINE)
_NUMBERED_TITLE = lazy_pattern(r"^(?:- )?(\S.{0,300} \(#[0-9]{1,9}\))$", re.MULTILINE)
_AREA_TITLES = lazy_pattern(r"(?:[a-z][\w/*., -]{0,40}: ?\w.{0,300}(?:\n+|\Z)){2,100}")
_CHANGE_ID = lazy_pattern(r"^Change-Id: (I[0-9a-f]{8,40})\s*$", re.MULTILINE)

# A branch such as "revert2" is somebody's second try, and names no pull request.
_REVERT_BRANCH = lazy_pattern(r"revert(?![_-]?[0-9]$)[_-]?(?:pr-)?#?([0-9]{1,9})(?:-[^0-9]|-[0-9]+-|$)", re.IGNORECASE)
_REVERT = rf"{LINE_START}(?:this (?:pr |commit |change )?)?(?:manually )?revert(?:s|ing)?:? (?:of |back )?"
_REVERT_TEXT = lazy_pattern(rf"{_REVERT}(?:prs? |pull request |merge request )?{PULLS}", FLAGS)
_REVERTED_HASH = lazy_pattern(rf"{_REVERT}{HASH}", FLAGS)
_REVERTED_TO = lazy_pattern(r"reversing\schanges made to ([0-9a-f]{7,64})")
_REVERT_TITLE = lazy_pattern(
    r"(?:\[[^\]]{1,40}\] ?){0,3}"
    r"(?:revert(?:(?P<scope>\([^()]{1,60}\))!?:|(?:s|ed|ing)?\b!?:?)|reapply(?= \")) ?(?P<rest>.*)",
    re.IGNORECASE,
)
_SQUASHED_REVERT = lazy_pattern(r'^\* (?:Revert "(Revert ")?|(Reapply "))', re.MULTILINE)
_RELAND_SIGNS = ("reland", "re-land", "reappl", "re-appl", "submit", "nrevert", "n-revert")
_RELANDS = lazy_pattern(
    rf"{LINE_START}(?:this (?:pr |commit |change )?(?:is an? )?)?(?:re-?(?:land|appl(?:y|ie)|submit)|un-?revert)s?:? "
    rf"(?:of )?(?:(?:prs? )?{PULLS}|(?:commit )?(?P<hash>[0-9a-f]{{7,64}})\b)",
    FLAGS,
)


class Closings(NamedTuple):
    issues: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()  # as a forge reads them whose keyword closes a whole list
    bugs: tuple[str, ...] = ()  # on Launchpad


class References(NamedTuple):
    """Each is stored in the commit table, where it is given."""

    closing_line: int = 0  # may be its pull request
    closes_a_pull: bool = False  # the message itself tells that from an issue
    batch: tuple[int, ...] = ()
    picked_hashes: tuple[str, ...] = ()
    branch_picks: tuple[str, ...] = ()  # from the name that a script gives its branch
    picked_pulls: tuple[str, ...] = ()
    stacked_pulls: tuple[str, ...] = ()  # before its own number, at the subject's end
    mentioned_picks: tuple[str, ...] = ()  # near talk of picking; they count only if the changes look alike
    change_id: str | None = None
    is_revert: bool = False
    reverted_pulls: tuple[str, ...] = ()
    reverted_hashes: tuple[str, ...] = ()
    reverted_to: str | None = None  # the parent that the revert of a merge went back to
    reverted_title: str | None = None
    reverted_scope: str | None = None  # of `revert(scope): subject`
    relanded_pulls: tuple[str, ...] = ()
    relanded_hashes: tuple[str, ...] = ()
    mended_hashes: tuple[str, ...] = ()
    mended_pulls: tuple[str, ...] = ()
    advisories: tuple[str, ...] = ()
    fixed_advisories: tuple[str, ...] = ()  # those that it may be the fix of
    is_private_fix: bool = False
    listed_titles: tuple[str, ...] = ()  # of the commits that it was squashed from


# Shared, since most messages have nothing to say and a spool stores a shared object once.
_NO_CLOSINGS, NO_REFERENCES = Closings(), References()


def read_closings(title: str, prose: str) -> Closings:
    bugs = tuple(dict.fromkeys(f"#{int(number)}" for number in _CLOSES_BUG.findall(prose))) if "ug" in prose else ()
    # The patterns are slow, and few lines both name an issue and say that they close one.
    lines = f"{title}\n{prose}".split("\n")
    numbered = [line for line in lines if "#" in line or "/issues/" in line or "gh-" in line.lower()]
    text = "\n".join([line for line in numbered if any(map(line.lower().__contains__, _CLOSING_SIGNS))])
    if not text and not bugs:
        return _NO_CLOSINGS
    lists = " ".join(found[0] for found in _CLOSES_LIST.finditer(text))
    return Closings(spelled(_CLOSES.findall(text)), spelled(_ONE_ISSUE.findall(lists)), bugs)


def read_references(title: str, prose: str, pull: Pull | None) -> References:
    text = f"{title}\n{prose}"
    branch = (pull.branch or "") if pull else ""
    lowered = f"{text}\n{branch}".lower()
    found = NO_REFERENCES
    # The patterns are slow, so each step runs only where the text has a sign of what it looks for.
    if not pull and "loses" in prose:
        found = _with_closing_line(found, prose)
    if "Change-Id: " in prose and (ids := _CHANGE_ID.findall(prose)):
        found = found._replace(change_id=ids[-1])
    found = _with_parts(found, title, prose, pull)
    # What a revert's title quotes was said by the change that it undoes.
    if any(mended := read_mended(prose if lowered.startswith('revert "') else f"{title}\n\n{prose}")):
        found = found._replace(mended_hashes=mended[0], mended_pulls=mended[1])
    if "revert" in lowered or "reapply" in lowered:
        found = _with_reverts(found, title, text, branch, is_squash=bool(pull))
    if any(map(lowered.__contains__, _RELAND_SIGNS)):
        found = _with_relands(found, text)
    if any(map(lowered.__contains__, _PICK_SIGNS)):
        found = _with_picks(found, title, text, branch, f"#{pull.number}" if pull else "")
    return found


def _with_closing_line(found: References, prose: str) -> References:
    lines = list(pulls.CLOSES_LINE.finditer(prose))
    if not lines:
        return found
    is_sure = bool(lines[-1]["url"] or pulls.FIXES_LINE.search(prose))
    return found._replace(closing_line=int(lines[-1]["number"]), closes_a_pull=is_sure)


def _with_parts(found: References, title: str, prose: str, pull: Pull | None) -> References:
    """Adds the pull requests and the commits that the change says it was made from."""
    stacked = suffix_numbers(title)
    if not (pull and pull.merge):
        stacked = stacked[:-1]  # the last is its own
        if listed := _listed_titles(prose.lstrip(), is_squash=bool(pull)):
            found = found._replace(listed_titles=tuple(listed))
    if stacked:
        found = found._replace(stacked_pulls=tuple(f"#{number}" for number in stacked))
    return found


def _with_relands(found: References, text: str) -> References:
    relands = list(_RELANDS.finditer(text))
    return found._replace(
        relanded_pulls=every_pull(" ".join(each["pulls"] or "" for each in relands)),
        relanded_hashes=tuple(each["hash"].lower() for each in relands if each["hash"]),
    )


def _listed_titles(prose: str, *, is_squash: bool) -> list[str]:
    """A forge lists them as bullets. Plain lines tell only where each names an area, or ends with its number."""
    if prose.startswith("* ") or (is_squash and "* " in prose):
        return _LISTED_TITLE.findall(prose)
    if lines := _AREA_TITLES.match(prose):
        return list(filter(None, lines[0].split("\n")))
    numbered = _NUMBERED_TITLE.findall(prose) if prose.count("(#") > 1 else []
    return numbered if len(numbered) > 1 else []


def _with_picks(found: References, title: str, text: str, branch: str, own: str) -> References:
    from_branch = _HASH_BRANCH.fullmatch(branch)
    found = found._replace(picked_hashes=hashes_in(_PICKED_HASH, text) or (from_branch.groups() if from_branch else ()))
    scripted = _PICK_BRANCH.search(branch)
    # A revert quotes the title and the branch of the backport that it undoes.
    if branch.startswith("revert-") or (_REVERT_TITLE.match(title) and not scripted):
        return found
    listed = [*(_LISTED_PICK.findall(title) if _PICK_TEXT.match(title) else ()), *_PICK_TAG.findall(title)]
    loose = ["".join(each.groups("")) for each in _LOOSE_PICK_BRANCH.finditer(branch)] + _BARE_PICK.findall(title)
    talk = [line for line in text.split("\n") if len(line) < 500 and re.search(_PICK, line, re.IGNORECASE)]

    def others(named: tuple[str, ...], numbers: list[str]) -> tuple[str, ...]:
        return tuple(each for each in dict.fromkeys([*named, *(f"#{int(n)}" for n in numbers)]) if each != own)

    return found._replace(
        branch_picks=others((), re.findall("[0-9]+", scripted[1]) if scripted else []),
        picked_pulls=others(pulls_in(_PICK_TEXT, text), listed),
        mentioned_picks=others(every_pull(talk[0]) if talk and talk[0] == title else (), loose),
    )


def _with_reverts(found: References, title: str, text: str, branch: str, *, is_squash: bool) -> References:
    titled = _REVERT_TITLE.match(title)
    from_branch = _REVERT_BRANCH.match(branch)
    # What a quoted title says was said of another change.
    own_text = text[len(title) :] if titled and '"' in title else text
    numbers = (f"#{int(from_branch[1])}",) if from_branch else pulls_in(_REVERT_TEXT, own_text)
    hashes = hashes_in(_REVERTED_HASH, own_text)
    # A squash lists the commits that it was made of. One of those may undo another, which never landed.
    drafts = _SQUASHED_REVERT.findall(text) if is_squash and not titled else []
    if any(map(any, drafts)):
        return found
    return found._replace(
        is_revert=bool(titled or ((numbers or hashes) and not drafts)),
        reverted_pulls=() if drafts else numbers,
        reverted_hashes=hashes,
        reverted_to=next(iter(_REVERTED_TO.findall(own_text)), None),
        reverted_title=_quoted_title(titled["rest"]) if titled else None,
        reverted_scope=titled["scope"] if titled else None,
    )


def _quoted_title(after_revert: str) -> str | None:
    title = pulls.SUFFIX.sub("", after_revert).strip()
    if title.startswith('"'):
        closing = title.rfind('"')
        title = title[1:closing] if closing else title[1:]
    return title or None
