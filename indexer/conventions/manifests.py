"""Reads which package a manifest publishes. A package need not be named as its repository is."""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from .paths import is_product, kind_by_name
from .patterns import lazy_pattern

_NAME = lazy_pattern(r"""(?m)(?:^|[\s(,.])name *= *["']([\w.-]+)["']""")
_SETTING = lazy_pattern(r"(?m)^name *[=:] *([\w.-]+)\s*$")
_APPLICATION = lazy_pattern(r"\bapp: +:(\w+)")
# A task has a group too, but with no dot in it.
_GROUP = lazy_pattern(r"""(?mi)^[ \t]*(?:project\.)?group(?:Id)?[ =]+["']?([\w-]+\.[\w.-]+)["']?\s*$""")
_ARTIFACT = lazy_pattern(
    r"""(?m)^[ \t]*(?:(?:rootProject\.name|artifactId|archivesBaseName)[ =]+["']|POM_ARTIFACT_ID *= *)"""
    r"""([\w.-]+)["']?\s*$"""
)
_ENTITY = lazy_pattern(r"&[^\s&;<]+;")
_MODULE = lazy_pattern(r'(?ma)^\s*module\s+(?:\(\s*)?"?([\w.~/-]+)')


class Published(NamedTuple):
    ecosystem: str
    name: str
    is_in_step: bool  # it lies at the top, or takes its version from there
    version: str  # empty unless the manifest spells it out


class _File(NamedTuple):
    path: PurePosixPath
    text: str


class _Said(NamedTuple):
    """What a manifest has in these places, of whatever type."""

    name: Any
    version: Any = None
    inherits_version: bool = False


def _toml(text: str) -> dict[str, Any]:
    import tomllib  # slow to load, and a search seldom comes here

    return tomllib.loads(text)


def _xml(text: str, *places: str) -> list[str]:
    """Gives the text at each place. It is empty where there is none, or where only the build could work it out."""
    from xml.etree import ElementTree  # slow to load

    # Maven allows the entities of HTML. With none left, nothing can be expanded without end either.
    root = ElementTree.fromstring(_ENTITY.sub("", text).strip())
    found = (root.findtext("/".join(f"{{*}}{step}" for step in place.split("/")), "").strip() for place in places)
    return ["" if "$" in each else each for each in found]


def _cargo(file: _File) -> _Said | None:
    package = _toml(file.text)["package"]
    version = package.get("version")
    return None if package.get("publish") is False else _Said(package["name"], version, version == {"workspace": True})


def _json(file: _File) -> _Said | None:
    package = json.loads(file.text)
    return None if package.get("private") else _Said(package["name"], package.get("version"))


def _pyproject(file: _File) -> _Said:
    tables = _toml(file.text)
    project = tables.get("project") or tables["tool"]["poetry"]
    return _Said(project["name"], project.get("version"))


def _pom(file: _File) -> _Said | None:
    places = ("artifactId", "groupId", "version", "parent/groupId", "parent/version")
    artifact, group, version, parents_group, parents_version = _xml(file.text, *places)
    return _Said(f"{group or parents_group}:{artifact}", version or parents_version) if artifact else None


def _gradle(file: _File) -> _Said | None:
    """Leaves a half of `group:artifact` empty where another file has it. A module is named as its folder is."""
    group = found[1] if (found := _GROUP.search(file.text)) else ""
    artifact = found[1] if (found := _ARTIFACT.search(file.text)) else file.path.parent.name
    return _Said(f"{group}:{artifact}") if group or artifact else None


def _msbuild(file: _File) -> _Said | None:
    places = (f"PropertyGroup/{each}" for each in ("PackageId", "AssemblyName", "Version", "IsPackable"))
    package, assembly, version, is_packable = _xml(file.text, *places)
    return None if is_packable.lower() == "false" else _Said(package or assembly or file.path.stem, version)


def _nuspec(file: _File) -> _Said:
    package, version = _xml(file.text, "metadata/id", "metadata/version")
    return _Said(package or file.path.stem, version)


def _by_pattern(pattern: re.Pattern[str]) -> Callable[[_File], _Said | None]:
    return lambda file: _Said(found[1]) if (found := pattern.search(file.text)) else None


_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "gradle.properties")
# By a pattern for the file's name: its ecosystem, and its reader.
MANIFESTS: dict[str, tuple[str, Callable[[_File], _Said | None]]] = {
    "Cargo.toml": ("crates.io", _cargo),
    "package.json": ("npm", _json),
    "pyproject.toml": ("PyPI", _pyproject),
    "setup.cfg": ("PyPI", _by_pattern(_SETTING)),
    "setup.py": ("PyPI", _by_pattern(_NAME)),
    "*.gemspec": ("RubyGems", _by_pattern(_NAME)),
    "pom.xml": ("Maven", _pom),
    **dict.fromkeys(_GRADLE_FILES, ("Maven", _gradle)),
    **dict.fromkeys(("*.csproj", "*.fsproj", "*.vbproj"), ("NuGet", _msbuild)),
    "*.nuspec": ("NuGet", _nuspec),
    "composer.json": ("Packagist", _json),
    "pubspec.yaml": ("Pub", _by_pattern(_SETTING)),
    "mix.exs": ("Hex", _by_pattern(_APPLICATION)),
}
NUMBERED_BY_THE_BUILD = ("Maven", "NuGet")  # their manifests often have no version


def _form(path: str) -> str:
    name = path.rpartition("/")[2]
    return name if name in MANIFESTS else "*." + name.rpartition(".")[2]


def may_publish(path: str) -> bool:
    """A manifest among the tests, or in a vendored copy, is not the project's."""
    return _form(path) in MANIFESTS and is_product(path) and not kind_by_name(path)


def published_by(path: str, text: str) -> Published | None:
    """Gives None for a manifest that is private, broken, or names no package."""
    ecosystem, read = MANIFESTS[_form(path)]
    try:
        said = read(_File(PurePosixPath(path), text))
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, SyntaxError):  # the last is XML's
        return None
    if not (said and isinstance(said.name, str)):
        return None
    version = said.version if isinstance(said.version, str) else ""
    return Published(ecosystem, spelled(ecosystem, said.name), "/" not in path or said.inherits_version, version)


def name_in(path: str, text: str) -> str | None:
    """Gives the module of a `go.mod`, or the package that another manifest publishes."""
    if _form(path) == "*.mod":
        return found[1] if (found := _MODULE.search(text)) else None
    return published.name if (published := published_by(path, text)) else None


def spelled(ecosystem: str, name: str) -> str:
    """Is equal for the names that a registry takes for one."""
    return re.sub("[-_.]+", "-", name.lower()) if ecosystem in ("PyPI", "crates.io") else name.lower()
