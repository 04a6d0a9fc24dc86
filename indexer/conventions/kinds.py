"""What projects call the kinds of change, and how a title gives its kind and area."""

from typing import NamedTuple

from .patterns import lazy_pattern

# Headings of release notes in reading order, each with the names that mean it.
HEADINGS = {
    "Action required": ("breaking", "breaking-changes", "upgrade", "major", "removal", "removed", "removed-features"),
    "Security": ("security", "security-fixes"),
    "Deprecations": ("deprecation", "deprecations", "deprecated", "deprecated-features"),
    "Features": ("feature", "features", "feat", "added", "new", "minor", "major-changes", "prelude"),
    "Improvements": ("improvement", "enhancement", "changed", "change", "minor-changes"),
    "Performance": ("performance", "perf"),
    "Bug fixes": ("bug", "fix", "fixes", "fixed", "bugfix", "bugfixes", "patch", "critical", "regression"),
    "Known issues": ("issues", "known-issues"),
    "Documentation": ("documentation", "doc", "docs"),
    "Packaging": ("packaging", "vendor", "build", "deps", "dependency"),
    "Internal changes": ("cleanup", "chore", "refactor", "style", "test", "tests", "ci", "trivial", "misc", "contrib"),
}
HEADING_OF = {name: heading for heading, names in HEADINGS.items() for name in names}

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


def same_kinds(name: str) -> tuple[str, ...]:
    """`kind:bug` also finds what a project calls `fix` or `bugfix`."""
    return HEADINGS[HEADING_OF[name]] if name in ("bug", "feature", "documentation", "deprecation") else (name,)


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
