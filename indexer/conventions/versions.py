"""How projects spell a version in a tag, and name their release branches."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .patterns import lazy_pattern

# Tried in turn, since a prefix can hold digits: `s3-v1.2.0`, `curl-8_4_0`, `2024-01-31`, `v245`.
_NUMBERS = tuple(
    map(
        re.compile,
        (
            r"(?<![0-9])[0-9]{1,18}(?:\.[0-9]{1,18})+",
            r"(?<![0-9])[0-9]{1,18}(?:_[0-9]{1,18})+",
            r"(?<![0-9])[0-9]{1,18}(?:-[0-9]{1,18})+",
            r"(?:^|(?<=[-_/@])|(?<=\b[vVrRb])|(?<=[-_][vVrR]))[0-9]{1,18}",
        ),
    )
)
_PREFIX_END = lazy_pattern(r"(?:(?:^|[-_/@ ])(?:v|ver|version|rel|release|releases|tags?))*[-_/@.]*$")
_STABLE_WORDS = frozenset(("final", "release", "ga", "stable", "lts", "post", "p", "patch", "hotfix", "sp"))
# In the order in which they come.
_EARLY_WORDS = (
    ("dev", "snapshot", "nightly", "canary", "next", "insiders", "experimental", "unstable", "test", "ea"),
    ("a", "alpha", "m", "milestone"),
    ("b", "beta"),
    ("pre", "preview", "prerelease"),
    ("c", "cr", "rc"),
)
_STAGES = {word: stage for stage, words in enumerate(_EARLY_WORDS) for word in words}
_STABLE = len(_EARLY_WORDS)
# Before the number, as in `rc-8_22_0-1`. Most of those words can also end a package's name: `jest-snapshot`.
_EARLY_PREFIX = lazy_pattern(r"(?:.*[-/](?=rc|alpha|beta))?(rc|alpha|beta|pre|prerelease|nightly|snapshot|dev)")
_PATCH_LETTERS = lazy_pattern("[a-z]|z[a-z]")  # 1.1.1w

_BRANCH_WORDS = r"(?:releases?|rel|stable|maint(?:enance)?|support|lts|series|unmaintained)"
_BRANCH_NUMBER = r"v?[0-9]+(?:[._-][0-9]+)*(?:[._-][xy*])*"
RELEASE_BRANCH = lazy_pattern(
    rf"{_BRANCH_WORDS}[-_/]?{_BRANCH_NUMBER}|{_BRANCH_NUMBER}[-_](?:{_BRANCH_WORDS}|branch)"
    r"|v?[0-9]+(?:\.[0-9]+)*\.[0-9xy]+|v[0-9]{1,3}|stable/[\w.-]+|stable|maint",
    re.IGNORECASE,
)
# Where a release branch is named by a word, such as `unmaintained/yoga`.
BRANCH_FOLDER = lazy_pattern(rf"{_BRANCH_WORDS}/(?=[\w.]+$)", re.IGNORECASE)
MAIN_BRANCHES = ("main", "master", "trunk", "develop")
LIKELY_MAIN_BRANCHES = ("unstable", "mainline", "default", "development", "devel", "dev")  # where none of those is
REMOTES = ("upstream/", "origin/")  # whose branches count as the project's own, the likelier first


class Version(NamedTuple):
    """Sorts in version order within each prefix, with a pre-release before its release."""

    unnumbered: bool  # such as `latest`
    prefix: str  # in lower case, less any `v` or `release-`: empty for a tag that names no product
    numbers: tuple[int, ...]  # at least three
    stage: int
    suffix: tuple[tuple[str, int], ...]
    variant: str  # the words of the suffix that say nothing of its stage: `eol`, `alpine`; "+" for a build's number
    length: int  # how many of the numbers it spells out
    name: str

    @property
    def stable(self) -> bool:
        return self.stage == _STABLE

    @property
    def value(self) -> tuple[tuple[int, ...], int, tuple[tuple[str, int], ...]]:
        """Equal for `v1.2` and `1.2.0`."""
        return self.numbers, self.stage, self.suffix


@lru_cache(maxsize=1 << 15)
def version(tag: str) -> Version:
    found = next(filter(None, (pattern.search(tag) for pattern in _NUMBERS)), None)
    if not found:
        return Version(True, "", (), 0, (), "", 0, tag)
    numbers = tuple(map(int, re.findall("[0-9]+", found[0])))
    prefix = _PREFIX_END.sub("", tag[: found.start()].lower()[:200], 1).replace("_", "-")
    suffix, plus, _ = tag[found.end() :].lower().partition("+")
    pieces = _pieces(suffix)
    words = [] if _PATCH_LETTERS.fullmatch(suffix) else [word for word, _ in pieces if word]
    if early := _EARLY_PREFIX.fullmatch(prefix):
        words.append(early[1])
    return Version(
        unnumbered=False,
        prefix=prefix,
        numbers=(*numbers, 0, 0)[: max(3, len(numbers))],
        stage=min((_STAGES.get(word, _STABLE) for word in words), default=_STABLE),
        suffix=_for_sorting(pieces),
        variant=_variant(words, pieces, has_metadata=bool(plus)),
        length=len(numbers),
        name=tag,
    )


def _pieces(suffix: str) -> list[tuple[str, int]]:
    """Splits a suffix into words, each with the number after it, or with -1."""
    found = re.findall("([a-z]*)[._-]?([0-9]{0,18})", suffix)
    return [(word, int(digits or -1)) for word, digits in found if word or digits]


def _for_sorting(pieces: list[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    """Drops the words that only give the stage, so that `rc1` equals `cr1` and `1.0.final` equals `1.0`."""
    telling = ((word, number) for word, number in pieces if number >= 0 or word not in _STABLE_WORDS)
    return tuple(("" if word in _STAGES else word, number) for word, number in telling)


def _variant(words: list[str], pieces: list[tuple[str, int]], *, has_metadata: bool) -> str:
    if others := [word for word in words if word not in _STAGES and word not in _STABLE_WORDS]:
        return "-".join(others)
    is_only_numbers = bool(pieces) and not any(word for word, _ in pieces)
    return "+" if has_metadata or is_only_numbers else ""


def as_pre_release(found: Version) -> Version | None:
    """For a spelling that can mean a pre-release or a later build: `1.1b`, `2.0.0-0`."""
    ending = re.search(r"[0-9]\.[0-9]+(?:([abc])|\.[0-9]+-[0-9.]+)$", found.name) if found.stable else None
    if not ending:
        return None
    return found._replace(stage=_STAGES.get(ending[1], 0), variant="")


def matching_tags(tags: Iterable[str], patterns: str) -> list[str]:
    """Those with a version, of the tags that match any of the patterns, which have commas between them."""
    wanted = [pattern.strip() for pattern in patterns.split(",")]
    return [tag for tag in tags if any(fnmatchcase(tag, each) for each in wanted) and not version(tag).unnumbered]
