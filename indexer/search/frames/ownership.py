"""Tells whether a package in a trace is the indexed project, or another with files of the same names."""

from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...conventions.ecosystems import go_module_in, go_root, package_name
from ...conventions.installed import Installed
from ...conventions.manifests import name_in, spelled
from ...errors import SourceError
from ...git.objects import read_files

_MANIFESTS = {"npm": "package.json", "crates.io": "Cargo.toml", "Go": "go.mod", "RubyGems": "{package}.gemspec"}


class _Manifest(NamedTuple):
    package: str
    text: str
    is_at_the_top: bool


class Ownership:
    def __init__(self, names: Iterable[str], folder: Path, commit: str | None) -> None:
        """`names` are those of the repository. They decide where the commit has no manifest, or cannot be read."""
        self._names = {package_name("", name) for name in names}
        self._folder, self._commit = folder, commit
        self._texts: dict[str, str | None] = {}

    def is_our_name(self, name: str) -> bool:
        return package_name("", name) in self._names

    def among(self, installed: Installed, paths: Collection[str]) -> list[str]:
        """Keeps those of our paths that belong to the package."""
        self._read(manifest for path in paths for manifest in _manifests_above(installed, path))
        return [path for path in paths if self._belongs(installed, path)]

    def has_its_number(self, installed: Installed, path: str) -> bool:
        """Whether this commit is the package's version. One of several packages may have numbers of its own."""
        manifest = self._manifest(installed, path)
        if not manifest:
            return self.has_our_name(installed)
        return manifest.is_at_the_top or f"{installed.version}" in manifest.text

    def _belongs(self, installed: Installed, path: str) -> bool:
        layout = installed.layout
        if layout.ecosystem == "Maven":  # a class's whole name is in its path, whichever jar it came in
            return True
        if layout.is_import_path and self._is_imported_as(path, installed.path):
            return True
        manifest = self._manifest(installed, path)
        if not manifest:  # a package's main file often has its name
            is_its_main_file = layout.ecosystem in _MANIFESTS and PurePosixPath(path).stem == installed.package
            return is_its_main_file or self.has_our_name(installed)
        if layout.ecosystem == "Go":
            return go_module_in(go_root(manifest.package, "") or "", installed.package) is not None
        return manifest.package == spelled(layout.ecosystem, installed.package or "")

    def has_our_name(self, installed: Installed) -> bool:
        layout = installed.layout
        return package_name(layout.ecosystem, installed.package) in self._names or layout.project in self._names

    def _is_imported_as(self, path: str, imported: str) -> bool:
        """`src/tides/table.py` is imported as `tides/table.py`, unless `src` is a package itself."""
        if not f"/{path}".endswith(f"/{imported}"):
            return False
        marker = path.removesuffix(imported) + "__init__.py"
        if path == imported or not path.endswith(".py"):
            return True
        self._read([marker])
        return self._texts[marker] is None

    def _manifest(self, installed: Installed, path: str) -> _Manifest | None:
        """Finds the nearest above the file that names a package."""
        above = _manifests_above(installed, path)
        self._read(above)
        for manifest in above:
            text = self._texts[manifest] or ""
            if name := name_in(manifest, text):
                return _Manifest(name, text, "/" not in manifest)
        return None

    def _read(self, paths: Iterable[str]) -> None:
        unread = sorted(set(paths) - self._texts.keys())
        self._texts.update(dict.fromkeys(unread))
        if not (unread and self._commit):
            return
        try:
            contents = list(read_files(self._folder, [f"{self._commit}:{path}" for path in unread]))
        except SourceError:
            self._commit = None
            return
        for path, data in zip(unread, contents, strict=True):
            self._texts[path] = None if data is None else data.decode("utf-8-sig", "replace")


def _manifests_above(installed: Installed, path: str) -> list[str]:
    if installed.layout.ecosystem not in _MANIFESTS or not f"{installed.package}{path}".isprintable():
        return []
    name = _MANIFESTS[installed.layout.ecosystem].format(package=installed.package)
    return [str(folder / name) for folder in PurePosixPath(path).parents]
