"""Finds the project's file for each frame of a trace, wherever it was installed, and passes over other code."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...contents.moved import Namesakes, best_fit, shared_steps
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
        found += (Placed(path, place.line, place.function) for path in _candidates(place, Namesakes(paths))[:1])
    return found


def place_in_version(places: Sequence[Place], folder: Path, commit: str) -> list[Placed]:
    """Raises SourceError where the repository is not at hand."""
    files = files_of(folder, commit)
    candidates = [_candidates(place, files) for place in places]
    paths = sorted(set().union(*candidates))
    contents = zip(paths, read_files(folder, [f"{commit}:{path}" for path in paths]), strict=True)
    texts = {path: (data or b"").decode(errors="replace").replace("\r\n", "\n") for path, data in contents}
    found = (_in_best_file(place, own, texts) for place, own in zip(places, candidates, strict=True))
    return [placed for placed in found if placed]


@lru_cache(maxsize=4)
def files_of(folder: Path, commit: str) -> Namesakes:
    return Namesakes(filter(str.isprintable, paths_in(folder, commit)))


def _candidates(place: Place, files: Namesakes) -> list[str]:
    nearest = files.nearest(place.path)
    own = (path for path in nearest if _shares_enough(path, place.path) and kind_by_name(path) != "vendored")
    return sorted(own, key=lambda path: (is_test(path), len(path), path))[:_MOST_NAMESAKES]


def _shares_enough(path: str, printed: str) -> bool:
    """A name alone is enough only where one of the two paths has no more."""
    is_bare = "/" not in printed.lstrip("./") or "/" not in _SOURCE_FOLDER.sub("", path)
    return is_bare or shared_steps(path, printed) > 1


def _in_best_file(place: Place, candidates: Sequence[str], texts: Mapping[str, str]) -> Placed | None:
    """A file with the function at that line fits better than one that has it elsewhere."""
    fitting = {path: placed for path in candidates if (placed := _in_file(place, path, texts[path]))}
    best = best_fit(fitting, lambda path: 0.5 if fitting[path].is_misplaced else 1)
    return fitting[best] if best else None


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
    indent = math.inf
    for line in reversed(lines):
        if (own := len(line) - len(line.lstrip())) < indent and re.match(r"\s*\w(?!\w*:$)", line):
            if name.search(line):
                return True
            indent = own
    return False
