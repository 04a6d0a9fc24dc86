"""What projects call the kinds of change, and how a title gives its kind and area."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .patterns import lazy_pattern

ACTION_REQUIRED, SECURITY, KNOWN_ISSUE = "Action required", "Security", "known-issue"
DEPENDENCIES = "Dependencies"

# Each kind with its heading in release notes, and the other names that mean it. The headings are in reading order.
_KINDS = {
    "breaking": (ACTION_REQUIRED, "breaking-change breaking-changes upgrade major"),
    "removal": (ACTION_REQUIRED, "removed removed-features"),
    "security": (SECURITY, "security-fix security-fixes"),
    "deprecation": ("Deprecations", "deprecations deprecated deprecated-features"),
    "feature": ("Features", "features feat added new minor major-changes prelude usecase"),
    "improvement": ("Improvements", "enhancement"),
    "change": ("Changes in behaviour", "changed minor-changes api-change"),
    "performance": ("Performance", "perf"),
    "bug": ("Bug fixes", "fix fixes fixed bugfix bugfixes patch critical regression"),
    KNOWN_ISSUE: ("Known issues", "issues known-issues"),
    "documentation": ("Documentation", "doc docs"),
    "build": ("Packaging", "packaging"),
    "dependency": (DEPENDENCIES, "deps vendor"),
    "cleanup": ("Internal changes", "chore refactor style trivial misc contrib"),
    "test": ("Internal changes", "tests"),
    "ci": ("Internal changes", ""),
}
KIND_OF = {name: kind for kind, (_, others) in _KINDS.items() for name in (kind, *others.split())}
HEADING_OF = {name: _KINDS[kind][0] for name, kind in KIND_OF.items()}
HEADINGS = tuple(dict.fromkeys(HEADING_OF.values()))

# The words of a changelog's heading or tag. The first that fits gives the kind.
_HEADING_WORDS = {
    KNOWN_ISSUE: r"known (?:issue|bug|problem|vulnerab|limitation)",
    "breaking": r"(?<!non-)breaking|\bbc[ -]break|incompatib|action required|urgent upgrade|upgrade notes",
    "security": r"security|vulnerab",
    "deprecation": r"deprecat",
    "removal": r"\bremov",
    "documentation": r"\bdoc(?:s|umentation)?\b",
    "dependency": r"\bdependenc|^deps$",
    "build": r"packaging|\bbuild|portability",
    "test": r"\btest",
    "cleanup": r"internal|trivial|clean-?up|refactor|contributor|\bmisc\b|chore|maintenance|\bci\b",
    "bug": r"\bbug|\bfix|regression",
    "performance": r"\bperf|optimi[sz]",
    "feature": r"\bfeat|\bnew\b|\badd(?:ed|itions)\b",
    "improvement": r"improve|enhance",
    "change": r"^change[ds]?$|(?:api|behaviou?r(?:al)?) change",
}
# The other words of a heading that only names a kind.
_LABEL_WORDS = frozenset(
    {
        "and",
        "or",
        "other",
        "others",
        "minor",
        "major",
        "notable",
        "important",
        "general",
        "misc",
        "miscellaneous",
        "api",
    }
    | {
        "backward",
        "backwards",
        "known",
        "issues",
        "behavior",
        "behaviour",
        "in",
        "updates",
        "notes",
        "highlights",
        "non",
    }
)
_MOST_LABEL_WORDS = 7
# For a change that has no label, the verb of its title.
_VERB = lazy_pattern(
    r"(?:\[[^\]]{0,40}\] ?)*(?:[\w./, +-]{1,40}: )?"
    r"(?:(?P<bug>(?:bug)?fix(?:e[sd]|ing)?)|(?P<feature>add(?:s|ed)?|implement|introduce)|(?P<deprecation>deprecated?))\b",
    re.IGNORECASE,
)
_FAULT = lazy_pattern(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|panics?|crash\w*|segfault|nil|null|NPE|overflow|leak|race|deadlock|regression)\b",
    re.IGNORECASE,
)
_TIDYING = lazy_pattern(r"lint|typo|spelling|^(?:chore|style|docs?|refactor|test)\b", re.IGNORECASE)

_TYPES = (
    "feat",
    "feature",
    "fix",
    "bugfix",
    "perf",
    "docs",
    "doc",
    "refactor",
    "style",
    "test",
    "build",
    "ci",
    "chore",
)
_CONVENTIONAL = lazy_pattern(r"(?P<type>[A-Za-z]{2,12})(?:\((?P<scopes>[^()]{1,60})\))?(?P<bang>!)?: ")
_AREAS = lazy_pattern(r"([A-Za-z_.][\w./+-]{0,39}(?:, ?[\w./+-]{1,40}){0,3}): ")
_NO_AREA = frozenset(
    ("wip", "revert", "backport", "cherry-pick", "fixup", "squash", "note", "todo", "rfc", "draft", "fixes")
)
_LINE_MARK = lazy_pattern(r"\[[^\]]{0,40}\] ?")


class Prefix(NamedTuple):
    kinds: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()
    is_breaking: bool = False


def usual_names(kinds: Iterable[str]) -> tuple[str, ...]:
    """`fix` and `bugfix` are `bug`. A name that only the project knows stays as it is."""
    return tuple(dict.fromkeys(KIND_OF.get(kind, kind) for kind in kinds))


def requires_action(kind: str | None) -> bool:
    return HEADING_OF.get(kind or "") == ACTION_REQUIRED


@lru_cache(maxsize=1 << 12)
def kind_of_heading(heading: str) -> str | None:
    return next((kind for kind, words in _HEADING_WORDS.items() if re.search(words, heading[:80].lower())), None)


def is_a_label(heading: str) -> bool:
    """Whether it only names a kind, as "Other bug fixes" does and "Fix the parser" does not."""
    words = re.findall(r"\w+", heading[:200].lower().lstrip("0123456789"))  # "3 bugfixes"
    return 0 < len(words) <= _MOST_LABEL_WORDS and all(word in _LABEL_WORDS or kind_of_heading(word) for word in words)


def kind_of_verb(title: str) -> str | None:
    found = _VERB.match(title)
    return found.lastgroup if found else None


def calls_itself_a_fix(title: str, *, is_labelled: bool) -> bool:
    """Of the program's behaviour."""
    return (is_labelled or bool(_FAULT.search(title))) and not _TIDYING.search(title)


def read_prefix(title: str) -> Prefix:
    """Of `fix(parser)!: text`, or of `parser: text`."""
    start = mark.end() if (mark := _LINE_MARK.match(title)) else 0
    typed = _CONVENTIONAL.match(title, start)
    if typed and (typed["type"].lower() in _TYPES or typed["bang"]):
        return Prefix((typed["type"].lower(),), _names(typed["scopes"] or ""), bool(typed["bang"]))
    found = _AREAS.match(title, start)
    return Prefix(areas=_names(found[1])) if found and found[1].lower() not in _NO_AREA else Prefix()


def below_heading(title: str, heading: str) -> str:
    """`fix(parser): text` is `parser: text` below "Bug fixes", which has said the rest."""
    typed = _CONVENTIONAL.match(title)
    if not typed or HEADING_OF.get(typed["type"].lower()) != heading:
        return title
    return (f"{typed['scopes']}: " if typed["scopes"] else "") + title[typed.end() :]


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (name.strip().lower().replace(" ", "-") for name in text.split(",")))))
