"""Finds the project's file and function for each frame of a trace, and passes over other code."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...contents.moved import best_fit
from ...conventions.functions import function_around, function_started, language_of
from ...conventions.installed import installed_at
from ...conventions.traces import JAVASCRIPT, PYTHON, C
from ...git.objects import read_files
from ...parse.traces import Place
from ..changed_lines import LineEdit
from .candidates import by_name, candidates, files_of, is_built_from, is_surely
from .ownership import Ownership

_CALLBACK = re.compile(r"=>|\bfunction ?\(")


class Placed(NamedTuple):
    path: str
    line: int
    function: str | None
    around: str | None = None  # the function that git names for that line, which differs within a nested one
    text: str = ""  # of the line
    is_unique: bool = False  # no other line of the file reads the same
    is_misplaced: bool = False  # the version has another function at that line


def place_by_function(
    places: Sequence[Place], edits: Mapping[str, Collection[LineEdit]], ownership: Ownership
) -> Iterator[Placed]:
    """With no version, a frame belongs to a file that has ever had its function."""
    for place in places:
        files = by_name({edit.path for edit in edits.get(place.function or "", ())})
        for path in candidates(place, files, ownership)[:1]:
            yield Placed(path, place.line, place.function)


def place_in_version(places: Sequence[Place], folder: Path, commit: str, ownership: Ownership) -> Iterator[Placed]:
    """Raises SourceError where the repository is not at hand."""
    files = files_of(folder, commit)
    options = {place: candidates(place, files, ownership) for place in places}
    paths = sorted(set().union(*options.values()))
    contents = zip(paths, read_files(folder, [f"{commit}:{path}" for path in paths]), strict=True)
    lines = {path: (data or b"").decode(errors="replace").replace("\r\n", "\n").split("\n") for path, data in contents}
    # Where the project runs as an installed package, a namesake elsewhere belongs to the program that uses it.
    is_installed = any(own and _is_in_a_package(place) for place, own in options.items())
    for place, own in options.items():
        sure = [path for path in own if is_surely(path, place, ownership)]
        fitting = (_in_file(place, path, lines[path], is_sure=path in sure) for path in (sure if is_installed else own))
        if best := _best(place, {placed.path: placed for placed in fitting if placed}):
            yield best


def _is_in_a_package(place: Place) -> bool:
    installed = installed_at(place.path)
    return installed is not None and not installed.layout.project


def _best(place: Place, fitting: Mapping[str, Placed]) -> Placed | None:
    """A file with the printed function at that line fits better than one where either is amiss."""

    def fit(path: str) -> float:
        return 1 if fitting[path].function == place.function and not fitting[path].is_misplaced else 0.5

    best = best_fit(fitting, fit)
    return fitting[best] if best else None


def _in_file(place: Place, path: str, lines: list[str], *, is_sure: bool) -> Placed | None:
    """Where the printed name is no function of the source, the line decides."""
    by_line = _by_line(path, lines, place.line)
    unnamed = None if is_built_from(place, path) else by_line
    if not place.function:
        if unnamed and place.language == PYTHON and _is_outside_python_functions(lines[: place.line]):
            return unnamed._replace(function=None, around=None)
        return unnamed
    name = re.compile(rf"(?<![\w$]){re.escape(place.function)}(?![\w$])")
    enclosing = _enclosing(lines[: place.line]) if by_line else []
    if by_line and (by_line.around == place.function or any(map(name.search, enclosing))):
        return by_line._replace(function=place.function)
    misplaced = Placed(path, place.line, place.function, is_misplaced=True)
    if _is_defined(place, path, list(filter(name.search, lines))):
        return misplaced
    if not place.language.invents_names:
        return misplaced if is_sure else None
    # V8 names a callback after the property through which it was called.
    is_a_callback = place.language == JAVASCRIPT and any(map(_CALLBACK.search, enclosing))
    return unnamed if is_sure or is_a_callback else None


def _by_line(path: str, lines: list[str], number: int) -> Placed | None:
    if not 0 < number <= len(lines):
        return None
    around, text = function_around(path, lines, number), lines[number - 1]
    return Placed(path, number, around, around, text, lines.count(text) == 1)


def _is_outside_python_functions(lines: list[str]) -> bool:
    """No line ends a function there, so git takes a module's own statements for a part of the one above."""
    return not any(function_started("python", line) for line in _enclosing(lines))


def _is_defined(place: Place, path: str, mentions: list[str]) -> bool:
    if place.language == C:  # the patterns for git do not see a method within its class
        return any(f"{place.function}(" in line for line in mentions)
    language = language_of(path) or ""
    return any(function_started(language, line) == place.function for line in mentions)


def _enclosing(lines: list[str]) -> list[str]:
    """Gives the last line, and those above it that are less and less indented."""
    found = []
    indent = math.inf
    for line in reversed(lines):
        own = len(line) - len(line.lstrip())
        if own < indent and re.match(r"\s*(?:[\w$](?!\w*:$)|[.(\[#~].*\{$)", line):
            found.append(line)
            indent = own
    return found
