"""Reads by which paths Go imports a repository. A path such as `golang.org/x/net` says nothing of its address."""

from collections.abc import Iterable
from pathlib import Path

from ..conventions.ecosystems import go_root
from ..conventions.manifests import name_in
from ..errors import SourceError
from ..git.objects import read_files


def go_roots(repository: Path, commit: str, tags: Iterable[str]) -> list[str]:
    """Reads the `go.mod` at the top, and that of each folder that has tags of its own."""
    folders = sorted({"", *(tag.rpartition("/")[0] for tag in tags)})
    names = [f"{commit}:{folder}/go.mod" if folder else f"{commit}:go.mod" for folder in folders]
    try:
        contents = list(read_files(repository, names))
    except SourceError:  # a partial clone lacks it
        return []
    roots = set()
    for folder, data in zip(folders, contents, strict=True):
        module = name_in("go.mod", (data or b"").decode("utf-8-sig", "replace"))
        if module and (root := go_root(module, folder)):
            roots.add(root)
    return sorted(roots)
