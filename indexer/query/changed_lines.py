"""Searches the lines that commits added and removed."""

from collections.abc import Iterator
from typing import NamedTuple

from .. import deadline
from ..diffs.lines import LINES_BLOB, Lines, Sought
from ..diffs.packs import FILES_BLOB, DiffState, Files
from ..engines.protocol import ADVISORIES, Snapshot
from ..errors import QueryError
from ..model.tree import Node, Serials
from ..types import ChangedLine
from .refs import load_once

_SIDES = {"diff": (0, 1), "added": (0,), "removed": (1,)}


class Part(NamedTuple):
    files: Files
    lines: Lines


def states(snapshot: Snapshot) -> dict[str, DiffState]:
    """By source, for those with any changed lines, or with none to have."""
    wanted = {name: DiffState(**info.diffs) for name, info in sorted(snapshot.sources.items()) if info.diffs}
    return {name: state for name, state in wanted.items() if state.packs or (state.fingerprint and not state.problem)}


def parts(snapshot: Snapshot, source: str, state: DiffState, sought: Sought) -> Iterator[Part]:
    for pack, _ in state.packs:
        for lines in snapshot.lines(source, LINES_BLOB + pack, sought):
            yield Part(load_once(snapshot, source, FILES_BLOB + pack, Files), lines)


def gaps(snapshot: Snapshot, among: set[str]) -> list[str]:
    """Warnings of what a query for changed lines cannot see in these sources."""
    having, among = states(snapshot), {name for name in among if snapshot.sources[name].kind != ADVISORIES}
    if not among & having.keys():
        infos = [snapshot.sources[name] for name in sorted(among)]
        if any(info.diffs and not info.diffs["fingerprint"] for info in infos):
            raise QueryError("The changed lines are not read yet. Wait for `commitdex index`, or run it again.")
        if infos and all(not info.is_repository or info.diffs for info in infos):
            raise QueryError("These sources have no file contents. Run `commitdex index --diffs` on a full clone.")
        raise QueryError("No changed lines are indexed. Run `commitdex index --diffs`.")
    skipped = sorted(among - having.keys())
    partly = [
        name
        for name in sorted(among & having.keys())
        if having[name].problem or having[name].fingerprint != snapshot.sources[name].fingerprint
    ]
    return [
        *([f"Skipped {', '.join(skipped)}: no changed lines are indexed there."] if skipped else []),
        *([f"Only some of the changed lines of {', '.join(partly)} have been read."] if partly else []),
    ]


class LineSearch:
    def __init__(self, snapshot: Snapshot, qualifier: str, text: str, *, is_regex: bool) -> None:
        from ..diffs.patterns import Pattern  # slow to load

        self._pattern, self._sides = Pattern(text, is_regex=is_regex), _SIDES[qualifier]
        self._found: list[tuple[Part, list[int], set[int]]] = []  # with its lines that match, and their edits
        for source, state in states(snapshot).items():
            for part in parts(snapshot, source, state, self._pattern.sought):
                numbers, edits = list[int](), set[int]()
                for number in part.lines.matching(self._pattern.find):
                    deadline.check()
                    numbers.append(number)
                    edits.update(part.lines.edits(number))
                self._found.append((part, numbers, {edit for edit in edits if edit & 1 in self._sides}))

    @property
    def match(self) -> Node:
        return Serials(frozenset(part.files.serial(edit) for part, _, edits in self._found for edit in edits))

    def lines_of(self, serials: set[int]) -> Iterator[tuple[int, ChangedLine]]:
        for (files, lines), numbers, edits in self._found:
            wanted = {edit for edit in edits if files.serial(edit) in serials}
            for number in numbers if wanted else ():
                for edit in wanted.intersection(lines.edits(number)):
                    text, added = lines.line(number).decode(), not edit & 1
                    yield files.serial(edit), {"path": files.path(edit), "added": added, "text": text, "highlights": []}

    def spans(self, text: str) -> list[list[int]]:
        return self._pattern.spans(text)
