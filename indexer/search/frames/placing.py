"""Finds the project's file for each frame of a trace, wherever it was installed, and passes over other code."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...contents.moved import shared_steps
from ...conventions.functions import function_around
from ...conventions.paths import is_test, kind_by_name
from ...git.objects import paths_in, read_files
from ...parse.traces import Place
from ..changed_lines import LineEdit

_MOST_NAMESAKES = 6
_SOURCE_FOLDER = re.compile("^(?:src|lib)/")  # it is often not installed


class Placed(NamedTuple):
    path: str
    line: int
    function: str | None
    around: str | None = None  # the function that git names for that line, which differs within a nested one
    text: str = ""  # of the line
    is_unique: bool = False  # no other line of the file reads the same
    is_misplaced: bool = False  # the version has another function at that line


def place_by_function(places: Sequence[Place], edits: Mapping[str, Collection[LineEdit]]) -> list[Placed]:
    """With no version, a frame belongs to a file that has ever had its function."""
    found: list[Placed] = []
    for place in places:
        paths = {edit.path for edit in edits.get(place.function or "", ())}
        found += (Placed(path, place.line, place.function) for path in _likeliest(place, paths)[:1])
    return found


def place_in_version(places: Sequence[Place], folder: Path, commit: str) -> list[Placed]:
    """Raises SourceError where the repository is not at hand."""
    by_name = files_by_name(folder, commit)
    options = [_likeliest(place, by_name.get(place.path.rpartition("/")[2], ())) for place in places]
    paths = sorted({path for each in options for path in each})
    contents = zip(paths, read_files(folder, [f"{commit}:{path}" for path in paths]), strict=True)
    texts = {path: (data or b"").decode(errors="replace").replace("\r\n", "\n") for path, data in contents}
    found = []
    for place, each in zip(places, options, strict=True):
        fitting = filter(None, (_in_file(place, path, texts[path]) for path in each))
        found += sorted(fitting, key=lambda placed: placed.is_misplaced)[:1]
    return found


@lru_cache(maxsize=4)
def files_by_name(folder: Path, commit: str) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in filter(str.isprintable, paths_in(folder, commit)):
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name


def _likeliest(place: Place, paths: Iterable[str]) -> list[str]:
    """Those that share most of the printed path. A name alone is enough only where one of the two has no more."""
    steps = {path: shared_steps(path, place.path) for path in paths}
    most = max(steps.values(), default=0)
    is_bare = "/" not in place.path.lstrip("./")
    fitting = (
        path
        for path, shared in steps.items()
        if shared == most > 0 and (shared > 1 or is_bare or "/" not in _SOURCE_FOLDER.sub("", path))
    )
    own = (path for path in fitting if kind_by_name(path) != "vendored")
    return sorted(own, key=lambda path: (is_test(path), len(path), path))[:_MOST_NAMESAKES]


def _in_file(place: Place, path: str, text: str) -> Placed | None:
    lines = text.split("\n")
    around = function_around(path, lines, place.line)
    line = lines[place.line - 1] if 0 < place.line <= len(lines) else None
    if not place.function:
        return None if line is None else Placed(path, place.line, around, around, line, lines.count(line) == 1)
    name = re.compile(rf"\b{re.escape(place.function)}\b")
    if line is not None and (around == place.function or _encloses(name, lines[: place.line])):
        return Placed(path, place.line, place.function, around, line, lines.count(line) == 1)
    return Placed(path, place.line, place.function, is_misplaced=True) if name.search(text) else None


def _encloses(name: re.Pattern[str], lines: list[str]) -> bool:
    """Whether one of the less indented lines above the last has the name."""
    indent = 1 << 30
    for line in reversed(lines):
        if (own := len(line) - len(line.lstrip())) < indent and re.match(r"\s*\w(?!\w*:$)", line):
            if name.search(line):
                return True
            indent = own
    return False
