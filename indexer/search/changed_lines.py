"""Searches the lines that commits added and removed."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from .. import deadline
from ..errors import QueryError
from ..model.tree import Node, Serials
from ..store.cached import load_once
from ..store.packs.functions import FUNCTION_MARK, function_key, function_line
from ..store.packs.lines import LINES_BLOB, Lines, Sought, is_added
from ..store.packs.pack import FILES_BLOB, DiffState, Files
from ..store.packs.patterns import Pattern
from ..store.protocol import ADVISORIES, Snapshot, SourceInfo
from ..types import ChangedLine


class Part(NamedTuple):
    files: Files
    lines: Lines


class LineEdit(NamedTuple):
    serial: int
    path: str
    added: bool

    @classmethod
    def of(cls, files: Files, edit: int) -> "LineEdit":
        return cls(files.serial(edit), files.path(edit), is_added(edit))


def states(snapshot: Snapshot) -> dict[str, DiffState]:
    """The state of each source that has any changed lines, or has none to have."""
    wanted = {name: DiffState(**info.diffs) for name, info in sorted(snapshot.sources.items()) if info.diffs}
    return {name: state for name, state in wanted.items() if state.packs or (state.fingerprint and not state.problem)}


def parts(snapshot: Snapshot, source: str, state: DiffState, sought: Sought) -> Iterator[Part]:
    for pack, _ in state.packs:
        for lines in snapshot.lines(source, LINES_BLOB + pack, sought):
            yield Part(load_once(snapshot, source, FILES_BLOB + pack, Files), lines)


def gaps(snapshot: Snapshot, among: set[str], *, needs_functions: bool = False) -> list[str]:
    """Warns of what a query for changed lines cannot see in these sources, and raises if it can see nothing."""
    names = sorted(name for name in among if snapshot.sources[name].kind != ADVISORIES)
    having = {name: state for name, state in states(snapshot).items() if name in names}
    if not having:
        raise QueryError(why_none([snapshot.sources[name] for name in names]))
    older = [name for name, state in having.items() if needs_functions and not state.has_functions]
    skipped = [name for name in names if name not in having]
    partly = [name for name, state in having.items() if not _is_whole(state, snapshot.sources[name])]
    warnings = []
    if older:
        warnings.append(f"The functions of {', '.join(older)} are not read yet. Run `commitdex index`.")
    if skipped:
        warnings.append(f"Skipped {', '.join(skipped)}: no changed lines are indexed there.")
    if partly:
        warnings.append(f"Only some of the changed lines of {', '.join(partly)} have been read. `status` says why.")
    return warnings


def _is_whole(state: DiffState, info: SourceInfo) -> bool:
    return not state.problem and state.fingerprint == info.fingerprint


def why_none(sources: list[SourceInfo]) -> str:
    if any(info.has_unread_diffs for info in sources):
        return "The changed lines are not read yet. Run `commitdex index`, or wait for it to end."
    if any(info.no_diffs for info in sources):
        return "Changed lines are turned off. Run `commitdex index --diffs`."
    return "These sources have no file contents. Index a full clone, or its URL."


def function_edits(snapshot: Snapshot, source: str, names: Collection[str]) -> dict[str, set[LineEdit]]:
    """The edits within each function, by its name."""
    wanted = {function_line(name): name for name in names}
    sought, found = Sought(keys=sorted(map(function_key, wanted))), {name: set[LineEdit]() for name in names}
    for files, lines in parts(snapshot, source, states(snapshot)[source], sought) if wanted else ():
        for number in lines.with_keys(sought.keys):
            if name := wanted.get(lines.line(number)):
                found[name].update(LineEdit.of(files, edit) for edit in lines.edits(number))
    return found


def line_edits(snapshot: Snapshot, source: str, text: str) -> set[LineEdit]:
    """The edits of the line that is just this text, with its indent."""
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
    def __init__(
        self, snapshot: Snapshot, qualifier: str, text: str, is_within: Callable[[str], bool] | None, *, is_regex: bool
    ) -> None:
        """`is_within` says which files count."""
        self._pattern = Pattern(text, is_regex=is_regex)
        self._found: list[tuple[Part, list[int], set[int]]] = []  # with its lines that match, and their edits
        for source, state in states(snapshot).items():
            for part in parts(snapshot, source, state, self._pattern.sought):
                numbers = self._matching(part.lines)
                edits = {edit for number in numbers for edit in part.lines.edits(number)}
                if qualifier != "diff":
                    edits = {edit for edit in edits if is_added(edit) == (qualifier == "added")}
                if is_within:
                    edits = {edit for edit in edits if is_within(part.files.path(edit))}
                self._found.append((part, numbers, edits))

    def _matching(self, lines: Lines) -> list[int]:
        numbers = []
        for number in lines.matching(self._pattern.find):
            deadline.check()
            if not lines.starts_with(number, FUNCTION_MARK):
                numbers.append(number)
        return numbers

    @property
    def match(self) -> Node:
        return Serials(frozenset(part.files.serial(edit) for part, _, edits in self._found for edit in edits))

    def lines_of(self, serials: set[int]) -> Iterator[tuple[int, ChangedLine]]:
        for (files, lines), numbers, edits in self._found:
            wanted = {edit for edit in edits if files.serial(edit) in serials}
            for number in numbers if wanted else ():
                for edit in wanted.intersection(lines.edits(number)):
                    text, added = lines.line(number).decode(), is_added(edit)
                    yield files.serial(edit), {"path": files.path(edit), "added": added, "text": text, "highlights": []}

    def spans(self, text: str) -> list[list[int]]:
        return self._pattern.spans(text)
