"""Orders versions as each ecosystem does."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ...conventions.versions import version

SEMVER = "SemverVersion"
# By ecosystem, the class of univers that knows its order. The others have none, or that of ordinary tags.
_SCHEMES = {
    **dict.fromkeys(("Go", "npm", "crates.io", "Hex", "Pub", "SwiftURL", "GitHub Actions", "Julia"), SEMVER),
    "PyPI": "PypiVersion",
    "Maven": "MavenVersion",
    "RubyGems": "RubygemsVersion",
    "NuGet": "NugetVersion",
}
_PLAUSIBLE = re.compile(r"v?[0-9][\w.!+-]{0,99}", re.ASCII)
# The library would take a fourth number, or the letter of 1.1.1w, for something else than a later release.
_NEARLY_SEMVER = re.compile(r"v?[0-9]+(?:\.[0-9]+){0,2}(?:-.+)?")
_HASH = re.compile(r"(?=.*[a-f])[0-9a-f]{7,}")

Identity = tuple[tuple[int, ...], int, tuple[tuple[str, int], ...]]


def order_of(ecosystem: str, *, is_semver: bool) -> Callable[[str, str], bool]:
    """Gives a test of whether one version is at most another."""
    scheme = SEMVER if is_semver else _SCHEMES.get(ecosystem.partition(":")[0])
    return lambda one, other: _is_at_most(scheme, one, other)


def is_a_version(text: str) -> bool:
    """A database may have put a commit's hash, or a word, in the place of one."""
    return not (version(text).unnumbered or _HASH.fullmatch(text))


def identity(text: str) -> Identity:
    """Is equal for every spelling of one version, such as the tag `rel_1_2_0rc1` and the version `1.2-rc.1`."""
    numbers, stage, suffix = version(text).value
    while numbers[-1:] == (0,):
        numbers = numbers[:-1]
    return numbers, stage, suffix


@lru_cache(maxsize=1 << 14)
def version_in(tag: str) -> str:
    """Spells a tag's version as a registry would: `8.4.0` for `curl-8_4_0`."""
    found = version(tag)
    numbers = [str(number) for number in found.numbers[: found.length]]
    spelled = re.search("(?<![0-9])0*" + "[._-]0*".join(numbers) + "(?![0-9])", tag)
    if not spelled or (found.stable and not found.suffix):  # as with `-final`, which SemVer takes for a pre-release
        return ".".join(numbers)
    return ".".join(numbers) + (tag[spelled.end() :] or "-0")  # its prefix alone may say that it is a pre-release


@lru_cache(maxsize=1 << 16)
def _is_at_most(scheme: str | None, one: str, other: str) -> bool:
    """Old tags and careless databases break their ecosystem's rules. Such a version is ordered as a tag is."""
    first, second = _parsed(scheme, one), _parsed(scheme, other)
    if first is None or second is None:
        return identity(one) <= identity(other)
    return not second < first


@lru_cache(maxsize=1 << 14)
def _parsed(scheme: str | None, text: str) -> Any:
    from univers import nuget, versions  # slow to load, and a build with no advisories never comes here

    text = text.partition("+")[0]  # the number of a build has no say in the order
    if not (scheme and _PLAUSIBLE.fullmatch(text)) or (scheme == SEMVER and not _NEARLY_SEMVER.fullmatch(text)):
        return None
    try:
        return getattr(versions, scheme)(text)
    except (ValueError, nuget.InvalidNuGetVersion):
        return None
