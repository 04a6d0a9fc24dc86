"""Lists the project's files that a frame's path may stand for, wherever the project was installed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ...contents.moved import Namesakes, file_name, shared_steps
from ...conventions.installed import installed_at
from ...conventions.paths import is_test, kind_by_name
from ...conventions.traces import JAVASCRIPT, JVM
from ...git.objects import paths_in
from ...parse.traces import Place
from .ownership import Ownership

_MOST_NAMESAKES = 6
_SOURCE_FOLDER = re.compile("^(?:src|lib)/")  # it is often not installed
_CLASS_ROOT = re.compile("^(?:.*/)?(?:java|kotlin|scala|src)/")


@lru_cache(maxsize=4)
def files_of(folder: Path, commit: str) -> Namesakes:
    return by_name(filter(str.isprintable, paths_in(folder, commit)))


def by_name(paths: Iterable[str]) -> Namesakes:
    return Namesakes(paths, lambda path: file_name(_in_steps(path)))


def candidates(place: Place, files: Namesakes, ownership: Ownership) -> list[str]:
    """They are those that share most of the path."""
    paths = files.of(place.path)
    if installed := installed_at(place.path):
        paths = ownership.among(installed, paths)
    shared = {path: shared_steps(_in_steps(path), _in_steps(place.path)) for path in paths}
    most = max(shared.values(), default=0)
    own = (path for path in paths if shared[path] == most and _shares_enough(path, place))
    written = (path for path in own if kind_by_name(path) != "vendored")
    return sorted(written, key=lambda path: (is_test(path), len(path), path))[:_MOST_NAMESAKES]


def is_surely(path: str, place: Place, ownership: Ownership) -> bool:
    """Whether the path alone shows a candidate to be the frame's file. Any program may have a `lib/index.js`."""
    printed, own = _in_steps(place.path).removeprefix("./"), _in_steps(path)
    shared = own.split("/")[-shared_steps(own, printed) :]
    if installed_at(place.path) or sum(step not in ("src", "lib") for step in shared) > 1:
        return True
    if printed == own:
        return "/" in own
    folder = printed.removesuffix(f"/{own}")
    return folder != printed and ownership.is_our_name(file_name(folder))


def is_built_from(place: Place, path: str) -> bool:
    """A script that was built from a source has other lines than that."""
    folders = place.path.split("/")[:-1]
    return place.language == JAVASCRIPT and "src" in path.split("/") and bool(folders) and "src" not in folders


def _in_steps(path: str) -> str:
    """A printed path may lack what stands before a space, so a space ends a step too."""
    return path.replace(" ", "/")


def _shares_enough(path: str, place: Place) -> bool:
    """A name alone is enough only where one of the two paths has no more."""
    own, printed = _in_steps(path), _in_steps(place.path).lstrip("./")
    if place.language == JVM:  # another package has another class, but Kotlin may leave out the first folders
        in_package = printed.rpartition(".jar/")[2]
        return f"/{own}".endswith(f"/{in_package}") or f"/{printed}".endswith(f"/{_CLASS_ROOT.sub('', own)}")
    is_bare = "/" not in printed or "/" not in _SOURCE_FOLDER.sub("", own)
    return is_bare or shared_steps(own, printed) > 1
