"""Reads which package a manifest publishes. A package need not be named as its repository is."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .paths import is_product, kind_by_name
from .patterns import lazy_pattern

_NAME = lazy_pattern(r"""(?m)(?:^|[\s(,.])name *= *["']([\w.-]+)["']""")
_SETTING = lazy_pattern(r"(?m)^name *[=:] *([\w.-]+)\s*$")
_MODULE = lazy_pattern(r'(?ma)^\s*module\s+(?:\(\s*)?"?([\w.~/-]+)')


class Published(NamedTuple):
    ecosystem: str
    name: str
    is_in_step: bool  # it lies at the top, or takes its version from there
    version: str  # empty unless the manifest spells it out


class _Said(NamedTuple):
    """What a manifest has in these places, of whatever type."""

    name: Any
    version: Any = None
    inherits_version: bool = False


def _toml(text: str) -> dict[str, Any]:
    import tomllib  # slow to load, and a search seldom comes here

    return tomllib.loads(text)


def _cargo(text: str) -> _Said | None:
    package = _toml(text)["package"]
    version = package.get("version")
    return None if package.get("publish") is False else _Said(package["name"], version, version == {"workspace": True})


def _npm(text: str) -> _Said | None:
    package = json.loads(text)
    return None if package.get("private") else _Said(package["name"], package.get("version"))


def _pyproject(text: str) -> _Said:
    tables = _toml(text)
    project = tables.get("project") or tables["tool"]["poetry"]
    return _Said(project["name"], project.get("version"))


def _by_pattern(pattern: re.Pattern[str]) -> Callable[[str], _Said | None]:
    return lambda text: _Said(found[1]) if (found := pattern.search(text)) else None


# By a pattern for the file's name: its ecosystem, and its reader.
MANIFESTS: dict[str, tuple[str, Callable[[str], _Said | None]]] = {
    "Cargo.toml": ("crates.io", _cargo),
    "package.json": ("npm", _npm),
    "pyproject.toml": ("PyPI", _pyproject),
    "setup.cfg": ("PyPI", _by_pattern(_SETTING)),
    "setup.py": ("PyPI", _by_pattern(_NAME)),
    "*.gemspec": ("RubyGems", _by_pattern(_NAME)),
}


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
        said = read(text)
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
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
