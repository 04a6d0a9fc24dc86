"""Searches the lines that commits added and removed."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from .. import deadline
from ..errors import QueryError
from ..model.tree import Node, Serials
from ..store.cached import load_once
from ..store.packs.functions import FUNCTION_MARK, function_key, function_line
from ..store.packs.lines import LINES_BLOB, Lines, Sought
from ..store.packs.pack import FILES_BLOB, DiffState, Files
from ..store.protocol import ADVISORIES, Snapshot
from ..types import ChangedLine
from .query.parser import Text

_SIDES = {"diff": (0, 1), "added": (0,), "removed": (1,)}


class Part(NamedTuple):
    files: Files
    lines: Lines


class LineEdit(NamedTuple):
    serial: int
    path: str
    added: bool

    @classmethod
    def of(cls, files: Files, edit: int) -> "LineEdit":
        return cls(files.serial(edit), files.path(edit), not edit & 1)


def states(snapshot: Snapshot) -> dict[str, DiffState]:
    """By source, for those with any changed lines, or with none to have."""
    wanted = {name: DiffState(**info.diffs) for name, info in sorted(snapshot.sources.items()) if info.diffs}
    return {name: state for name, state in wanted.items() if state.packs or (state.fingerprint and not state.problem)}


def parts(snapshot: Snapshot, source: str, state: DiffState, sought: Sought) -> Iterator[Part]:
    for pack, _ in state.packs:
        for lines in snapshot.lines(source, LINES_BLOB + pack, sought):
            yield Part(load_once(snapshot, source, FILES_BLOB + pack, Files), lines)


def gaps(snapshot: Snapshot, among: set[str], *, needs_functions: bool = False) -> list[str]:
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
    older = [name for name in sorted(among & having.keys()) if needs_functions and not having[name].has_functions]
    return [
        *([f"The functions of {', '.join(older)} are not read yet. Run `commitdex index`."] if older else []),
        *([f"Skipped {', '.join(skipped)}: no changed lines are indexed there."] if skipped else []),
        *([f"Only some of the changed lines of {', '.join(partly)} have been read."] if partly else []),
    ]


def function_edits(snapshot: Snapshot, source: str, names: Collection[str]) -> dict[str, set[LineEdit]]:
    """By the name of the function."""
    wanted = {function_line(name): name for name in names}
    sought, found = Sought(keys=sorted(map(function_key, wanted))), {name: set[LineEdit]() for name in names}
    for files, lines in parts(snapshot, source, states(snapshot)[source], sought) if wanted else ():
        for number in lines.with_keys(sought.keys):
            if name := wanted.get(lines.line(number)):
                found[name].update(LineEdit.of(files, edit) for edit in lines.edits(number))
    return found


def line_edits(snapshot: Snapshot, source: str, text: str) -> set[LineEdit]:
    """Of the line that is just this text, with its indent."""
    from ..store.packs.patterns import Pattern  # slow to load

    pattern, found = Pattern(text, is_regex=False), set[LineEdit]()
    for files, lines in parts(snapshot, source, states(snapshot)[source], pattern.sought):
        for number in lines.matching(pattern.find):
            if lines.line(number) == text.encode():
                found.update(LineEdit.of(files, edit) for edit in lines.edits(number))
                break
    return found


def changing_function(snapshot: Snapshot, name: str, is_within: Callable[[str], bool]) -> Node:
    edits = (edit for source in states(snapshot) for edit in function_edits(snapshot, source, [name])[name])
    return Serials(frozenset(edit.serial for edit in edits if is_within(edit.path)))


class LineSearch:
    def __init__(self, snapshot: Snapshot, asked: Text, is_within: Callable[[str], bool] | None) -> None:
        """`is_within` says which files count."""
        from ..store.packs.patterns import Pattern  # slow to load

        self._pattern, sides = Pattern(asked.value, is_regex=asked.is_regex), _SIDES[asked.qualifier or "diff"]
        self._found: list[tuple[Part, list[int], set[int]]] = []  # with its lines that match, and their edits
        for source, state in states(snapshot).items():
            for part in parts(snapshot, source, state, self._pattern.sought):
                numbers, edits = list[int](), set[int]()
                for number in part.lines.matching(self._pattern.find):
                    deadline.check()
                    if not part.lines.starts_with(number, FUNCTION_MARK):
                        numbers.append(number)
                        edits.update(part.lines.edits(number))
                edits = {edit for edit in edits if edit & 1 in sides}
                if is_within:
                    edits = {edit for edit in edits if is_within(part.files.path(edit))}
                self._found.append((part, numbers, edits))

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
