"""How package ecosystems spell the names of their packages."""

import re
from collections.abc import Collection
from typing import NamedTuple

from .forges import forge_at
from .paths import kind_by_name
from .patterns import lazy_pattern

# Their versions are the projects' own. Those of a distribution, such as Debian, are not.
_UPSTREAM = (
    *("", "Go", "PyPI", "npm", "crates.io", "Maven", "RubyGems", "NuGet", "Packagist", "Hex", "Pub", "Hackage", "CRAN"),
    *("SwiftURL", "GitHub Actions", "Julia", "opam", "Kubernetes", "Bitnami", "OSS-Fuzz", "GIT"),
)
# No module ends in /v0 or /v1: those are ordinary folders.
_GO_MAJOR = lazy_pattern(r"(?:/v([2-9]|[1-9][0-9]{1,3})|\.v([0-9]{1,4}))(?=/|$)")
# Go's name for a commit between two releases: its time and its hash.
PSEUDO_VERSION = lazy_pattern(r"[-.]([0-9]{14})-([0-9a-f]{12})(?:\+\w+)?$")


class _Signs(NamedTuple):
    manifests: tuple[str, ...]  # how the name of a file at the project's top ends
    sources: tuple[str, ...]


COMMITS = "GIT"  # OSV's name for projects with no registry, whose advisories give ranges of commits
_SIGNS = {
    COMMITS: _Signs((), (".c", ".cc", ".cpp", ".cxx")),
    "Go": _Signs(("go.mod",), (".go",)),
    "PyPI": _Signs(("pyproject.toml", "setup.py", "setup.cfg"), (".py",)),
    "npm": _Signs(("package.json",), (".js", ".mjs", ".ts", ".tsx")),
    "crates.io": _Signs(("Cargo.toml",), (".rs",)),
    "Maven": _Signs(("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"), (".java", ".kt", ".scala")),
    "RubyGems": _Signs((".gemspec",), (".rb",)),
    "NuGet": _Signs((".csproj", ".sln"), (".cs", ".fs")),
    "Packagist": _Signs(("composer.json",), (".php",)),
    "Hex": _Signs(("mix.exs", "rebar.config"), (".ex", ".erl")),
    "Pub": _Signs(("pubspec.yaml",), (".dart",)),
    "Hackage": _Signs((".cabal",), (".hs",)),
    "CRAN": _Signs((), (".R",)),
    "SwiftURL": _Signs(("Package.swift",), (".swift",)),
    "Julia": _Signs((), (".jl",)),
    "opam": _Signs((".opam",), (".ml",)),
}


def ecosystem_of_project(paths: Collection[str]) -> str:
    """A manifest at the top tells it. With several or none, the commonest language does."""
    top = [path for path in paths if "/" not in path]
    declared = [name for name, signs in _SIGNS.items() if any(path.endswith(signs.manifests) for path in top)]
    own = [path for path in paths if not kind_by_name(path)]
    return max(declared or _SIGNS, key=lambda name: sum(path.endswith(_SIGNS[name].sources) for path in own))


def ecosystem_named(typed: str) -> str:
    """An entry that was written by hand may say `pypi`, and must not pass for a distribution's."""
    return next((name for name in _UPSTREAM if name.lower() == typed.lower()), typed)


def package_name(ecosystem: str, package: str) -> str:
    """As a repository would be named: `helm` for `helm.sh/helm/v3`. Empty for a distribution's package."""
    if ecosystem.partition(":")[0] not in _UPSTREAM:
        return ""
    if ecosystem in ("Go", "Kubernetes"):
        steps = _GO_MAJOR.sub("", package).split("/")
        package = steps[min(2 if project_of(package) else 1, len(steps) - 1)]
    return re.sub(r"[-_.]+", "-", re.split("[/:]", package.removesuffix(".git"))[-1].lower())


def project_of(package: str) -> str | None:
    """For a package that is named by its address on a forge."""
    steps = package.lower().split("/")
    return "/".join(steps[:3]) if len(steps) > 2 and forge_at(f"//{steps[0]}") else None


def go_major(path: str) -> int | None:
    """Gives 3 for `helm.sh/helm/v3`, for a package within that, and for `gopkg.in/yaml.v3`."""
    found = _GO_MAJOR.search(path)
    return int(found[1] or found[2]) if found else None


def go_root(module: str, folder: str) -> str | None:
    """Gives the path that stands for the top of the repository, from that of the module in one of its folders."""
    path = _GO_MAJOR.sub("", module.lower())
    if not folder:
        return path
    ending = f"/{folder.lower()}"
    return path.removesuffix(ending) if path.endswith(ending) else None


def go_module_in(root: str, path: str) -> str | None:
    """Gives the folder that a path names below the root. It is empty for the top, and None for another's path."""
    path = _GO_MAJOR.sub("", path.lower(), count=1)
    return path[len(root) + 1 :] if f"{path}/".startswith(f"{root}/") else None
