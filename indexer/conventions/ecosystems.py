"""How package ecosystems spell the names and the versions of their packages."""

import re
from functools import lru_cache

from .forges import forge_at
from .patterns import lazy_pattern
from .versions import version

# Their versions are the projects' own. Those of a distribution, such as Debian, are not.
_UPSTREAM = (
    *("", "Go", "PyPI", "npm", "crates.io", "Maven", "RubyGems", "NuGet", "Packagist", "Hex", "Pub", "Hackage", "CRAN"),
    *("SwiftURL", "GitHub Actions", "Julia", "opam", "Kubernetes", "Bitnami", "OSS-Fuzz", "GIT"),
)
GO_MAJOR = lazy_pattern(r"[/.]v([0-9]{1,4})$")
# Go's name for a commit between two releases: its time and its hash.
PSEUDO_VERSION = lazy_pattern(r"[-.]([0-9]{14})-([0-9a-f]{12})(?:\+\w+)?$")

SortKey = tuple[tuple[int, ...], int, tuple[tuple[str, int], ...]]


def package_name(ecosystem: str, package: str) -> str:
    """As a repository would be named: `helm` for `helm.sh/helm/v3`. Empty for a distribution's package."""
    if ecosystem.partition(":")[0] not in _UPSTREAM:
        return ""
    if ecosystem in ("Go", "Kubernetes"):
        steps = GO_MAJOR.sub("", package).split("/")
        package = steps[min(2 if project_of(package) else 1, len(steps) - 1)]
    return re.sub(r"[-_.]+", "-", re.split("[/:]", package.removesuffix(".git"))[-1].lower())


def project_of(package: str) -> str | None:
    """For a package that is named by its address on a forge."""
    steps = package.lower().split("/")
    return "/".join(steps[:3]) if len(steps) > 2 and forge_at(f"//{steps[0]}") else None


@lru_cache(maxsize=1 << 14)
def sort_key(text: str) -> SortKey:
    """One order for tags and for versions by SemVer, PEP 440 or Maven. `1.2.0.0rc1` comes before `1.2`."""
    pseudo = PSEUDO_VERSION.search(text)
    numbers, stage, suffix = version(text[: pseudo.start()] if pseudo else text).value
    while numbers[-1:] == (0,):
        numbers = numbers[:-1]
    return (numbers, -1, ()) if pseudo or text == "0" else (numbers, stage, suffix)
