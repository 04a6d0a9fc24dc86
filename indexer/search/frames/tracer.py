"""From a stack trace to the changes of its functions: the one that last touched each line, and the later ones."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...contents.moved import Namesakes, file_name
from ...conventions.kinds import calls_itself_a_fix
from ...errors import QueryError, SourceError
from ...git.blame import blamed
from ...git.patches import lines_touched
from ...lookup.relatives import by_keys
from ...lookup.versions import refs_named
from ...model.record import Record
from ...model.tree import Serials
from ...parse.traces import Place
from ...store.cached import every_name, names_of
from ...store.protocol import Snapshot
from ...store.repositories import folder_of
from ...types import Frame, FunctionChange
from ...verdict.ranges import is_on_main
from ...verdict.version import Version
from ..changed_lines import LineEdit, function_edits, gaps, line_edits, states, why_none
from .placing import Placed, files_of, place_by_function, place_in_version

_MOST_FRAMES, _MOST_LATER, _MOST_LOADED = 12, 10, 40
_MOST_DIFFED, _MOST_BLAMED = 12, 2  # for a whole trace, from its innermost frame on
_NEAR_LINES = 2
_NO_VERSION = "Give the version that printed this trace, to see which changes it lacks and which touch its lines."


class Traced(NamedTuple):
    frames: list[Frame]
    warnings: list[str]


def trace(snapshot: Snapshot, places: Sequence[Place], version: str | None, among: set[str]) -> Traced:
    """Follows it in the source that has most of its frames."""
    is_a_trace = len(places) > 1  # a single place may be no frame at all
    among = among & every_name(snapshot).keys()
    refs = refs_named(snapshot, [version], among) if version and among else {source: [""] for source in among}
    if not (sources := sorted(refs.keys() & states(snapshot))):
        advice = (
            f"A stack trace is followed through changed lines. {why_none([snapshot.sources[name] for name in among])}"
        )
        return Traced([], [advice] if is_a_trace else [])
    tracer = max(
        (_Tracer(snapshot, source, refs[source][0], places) for source in sources), key=lambda each: len(each.placed)
    )
    if not tracer.placed:
        return Traced([], [f"No frame of this trace is in {', '.join(sources)}."] if is_a_trace else [])
    with suppress(QueryError):
        tracer.warnings += gaps(snapshot, {tracer.source}, needs_functions=True)
    return Traced(tracer.frames(), tracer.warnings)


class _Tracer:
    def __init__(self, snapshot: Snapshot, source: str, ref: str, places: Sequence[Place]) -> None:
        self._snapshot, self.source, self._ref = snapshot, source, ref
        self._folder = folder_of(snapshot, source)
        self._version = Version(snapshot, source, ref) if ref else None
        self._files: Namesakes | None = None
        self._diffs_left, self._blames_left = _MOST_DIFFED, _MOST_BLAMED
        self.warnings = [] if ref else [_NO_VERSION]
        self.placed = list(dict.fromkeys(self._placed(places)))[:_MOST_FRAMES]

    def _placed(self, places: Sequence[Place]) -> list[Placed]:
        if self._ref:
            commit = names_of(self._snapshot, self.source).commit_of(self._ref)
            try:
                self._files = files_of(self._folder, commit)
                return place_in_version(places, self._folder, commit)
            except SourceError:
                self.warnings.append(f"The files of {self._ref} cannot be read here, so the lines were not looked at.")
        names = {place.function for place in places if place.function}
        return place_by_function(places, function_edits(self._snapshot, self.source, names))

    def frames(self) -> list[Frame]:
        names = {name for each in self.placed for name in (each.function, each.around) if name}
        edits = function_edits(self._snapshot, self.source, names)
        if misplaced := next((each for each in self.placed if each.is_misplaced), None):
            place = f"{misplaced.path}:{misplaced.line}"
            self.warnings.append(f"In {self._ref}, {place} is not in {misplaced.function}. Is that the right version?")
        return [
            self._frame(each, edits.get(each.function or "", set()) | edits.get(each.around or "", set()))
            for each in self.placed
        ]

    def _frame(self, placed: Placed, of_function: set[LineEdit]) -> Frame:
        of_line = (
            line_edits(self._snapshot, self.source, placed.text) if placed.is_unique and placed.text.strip() else set()
        )
        last = self._last_to_add(placed, of_line, of_function) or self._blamed(placed)
        return {
            "source": self.source,
            "path": placed.path,
            "function": placed.function,
            "line": placed.line,
            "text": placed.text.strip() or None,
            "last_changed": last.to_link() if last else None,
            "later": self._later(
                placed, of_line, {edit for edit in of_function if self._is_its_file(placed, edit.path)}
            ),
        }

    def _is_its_file(self, placed: Placed, path: str) -> bool:
        """A namesake that the version does not have is where the file was before, or has gone since."""
        if path == placed.path:
            return True
        name = file_name(placed.path)
        return self._files is not None and file_name(path) == name and path not in self._files.by_name.get(name, ())

    def _last_to_add(self, placed: Placed, of_line: set[LineEdit], of_function: set[LineEdit]) -> Record | None:
        """Works for a line that its text identifies. A file that was renamed is known by the function."""
        own = [edit for edit in of_line if edit.added and self._is_its_file(placed, edit.path)] or of_line & of_function
        there = (edit.serial for edit in own if self._version and self._version.contains(edit.serial))
        return next(iter(self._load(there, "newest", 1)), None)

    def _blamed(self, placed: Placed) -> Record | None:
        """It can take seconds, so only a few frames get it."""
        names = names_of(self._snapshot, self.source)
        if not (placed.text and self._blames_left):
            return None
        self._blames_left -= 1
        with suppress(SourceError):
            commits = blamed(self._folder, placed.path, [(placed.line, placed.line)], names.commit_of(self._ref))
            return next(iter(by_keys(self._snapshot, self.source, set(commits) - set(names.shallow))), None)
        return None

    def _later(self, placed: Placed, of_line: set[LineEdit], of_function: set[LineEdit]) -> list[FunctionChange]:
        paths = {edit.serial: edit.path for edit in of_function if self._is_lacking(edit.serial)}
        touching = {edit.serial for edit in of_line if not edit.added and paths.get(edit.serial) == edit.path}
        records = self._load(paths, "oldest" if self._ref else "newest", _MOST_LOADED)
        records += self._load(touching - {record.serial for record in records}, "oldest", _MOST_LATER)
        if placed.text.strip():
            touching |= self._beside(placed, [each for each in records if each.serial not in touching], paths.values())
        return self._ranked(records, touching)

    def _ranked(self, records: list[Record], touching: set[int]) -> list[FunctionChange]:
        """Lists each change once: first those that touch the line, and among equals the fixes."""
        ranked = sorted(
            records, key=lambda each: (each.serial not in touching, not _is_a_fix(each), "backport" in each.flags)
        )
        by_change: dict[str, list[Record]] = {}
        for each in ranked:
            by_change.setdefault(each.change, []).append(each)
        return [
            {**self._lead(own).to_link(), "touches_line": own[0].serial in touching, "is_fix": _is_a_fix(own[0])}
            for own in islice(by_change.values(), _MOST_LATER)
        ]

    def _lead(self, commits: list[Record]) -> Record:
        """The pull request stands for its commits where several change the function."""
        merge = commits[0].merged_by
        if merge and sum(each.merged_by == merge for each in commits) > 1:
            return by_keys(self._snapshot, self.source, [merge])[0]
        return commits[0]

    def _beside(self, placed: Placed, records: list[Record], paths: Collection[str]) -> set[int]:
        """Finds those that edit next to the line, as a new check does. That takes git, so only the first are tried."""
        asked = {each.entry.key: each.serial for each in records if "backport" not in each.flags}
        asked = dict(islice(asked.items(), self._diffs_left))
        self._diffs_left -= len(asked)
        try:
            touched = lines_touched(self._folder, list(asked), set(paths), _NEAR_LINES) if asked else {}
        except SourceError:
            return set()
        return {asked[commit] for (commit, _), lines in touched.items() if placed.text.strip() in lines}

    def _is_lacking(self, serial: int) -> bool:
        if self._version:
            return self._version.can_still_get(serial)
        return is_on_main(self._snapshot, self.source, serial)

    def _load(self, serials: Iterable[int], order: str, most: int) -> list[Record]:
        wanted = frozenset(serials)
        if not wanted:
            return []
        rows = self._snapshot.find(Serials(wanted)).rows(order)
        return self._snapshot.load(list(islice(rows, most)))


def _is_a_fix(record: Record) -> bool:
    is_labelled = "bug" in record.usual_kinds or bool(record.fixes and "feature" not in record.usual_kinds)
    return "security" in record.flags or calls_itself_a_fix(record.title, is_labelled=is_labelled)
