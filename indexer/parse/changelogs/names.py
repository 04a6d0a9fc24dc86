"""Which files are changelogs."""

import re
from fnmatch import fnmatchcase

from ...conventions.paths import is_test, kind_by_name
from ...conventions.patterns import lazy_pattern

NONE = "none"  # as a source's choice, it turns changelogs off

_WORDS = r"(?:change[-_]?logs?|changes|news|history|release[-_]?notes?|relnotes|releases|what[-_]?s[-_]?new)"
_VERSION = r"v?[0-9][0-9x._-]{0,20}"
_PATH = lazy_pattern(
    rf"(?:^|/)(?:(?:[0-9]{{1,2}}-)?{_WORDS}(?:[-_.]?{_VERSION})?|{_WORDS}/(?:index|(?:version|release)[-_]?{_VERSION}|version"
    r"|v?[0-9]+[._][0-9x][\w.-]{0,20}))(?:\.(?:md|markdown|rst|txt|rdoc))?$",
    re.IGNORECASE,
)
_NO_TEXT = lazy_pattern(r"\.(?!(?:md|markdown|rst|txt|rdoc|x)$)[a-z][a-z0-9]*$", re.IGNORECASE)
_FOREIGN = lazy_pattern(r"(?:^|/)(?:deps|external|extern|debian|examples?)/")
_DOCUMENTS = lazy_pattern(rf"(?:(?:docs?|documentation)/(?:[^/]+/)*|{_WORDS}/)?[^/]+", re.IGNORECASE)
_SIGNS = ("hange", "news", "histor", "elease", "relnotes", "what")


def may_name_a_changelog(paths: str, choice: str | None) -> bool:
    """A quick look at many paths at once."""
    return choice != NONE and (bool(choice) or any(map(paths.lower().__contains__, _SIGNS)))


def is_changelog(path: str, choice: str | None) -> bool:
    """`choice` has the user's patterns, with commas between them."""
    if choice:
        return choice != NONE and any(fnmatchcase(path, each.strip().lstrip("/")) for each in choice.split(","))
    if not _PATH.search(path) or _NO_TEXT.search(path):
        return False
    return not (kind_by_name(path) or is_test(path) or _FOREIGN.search(path))


def is_the_projects_own(path: str) -> bool:
    """One that stands deeper may be that of a library which was copied in."""
    return _DOCUMENTS.fullmatch(path) is not None


def pathspecs(choice: str | None) -> list[str]:
    """For git, to leave out most of the other files."""
    return [] if choice else [f":(icase)*{sign}*" for sign in _SIGNS]
