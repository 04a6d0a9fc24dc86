"""From a stack trace to the changes of its functions: the one that last touched each line, and the later ones."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ...contents.moved import Namesakes, file_name
from ...errors import QueryError, SourceError
from ...git.blame import blamed, reformats_listed_in
from ...lookup.relatives import by_keys
from ...lookup.versions import refs_named
from ...model.record import Record
from ...model.tree import Serials
from ...parse.traces import Place
from ...store.cached import every_name, names_of
from ...store.protocol import Snapshot
from ...store.repositories import folder_of
from ...types import Frame
from ...verdict.ranges import is_on_main
from ...verdict.version import Version
from ..changed_lines import LineEdit, function_edits, gaps, line_edits, states, why_none
from .candidates import candidates, files_of
from .later import LaterChanges
from .ownership import Ownership
from .placing import Placed, place_by_function, place_in_version
from .versions import release_in_paths

_MOST_FRAMES = 12
# For a whole trace, from its innermost frame on. After a reformat nothing but blame tells of any line.
_MOST_BLAMED, _MOST_BLAMED_PAST_A_REFORMAT = 2, 6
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
    tracers = [_Tracer(snapshot, source, refs[source][0], places) for source in sources]
    tracer = max(tracers, key=lambda each: len(each.placed))
    if not tracer.placed:
        if any(each.needs_a_version(places) for each in tracers):
            return Traced([], [_NO_VERSION])
        return Traced([], [f"No frame of this trace is in {', '.join(sources)}."] if is_a_trace else [])
    with suppress(QueryError):
        tracer.warnings += gaps(snapshot, {tracer.source}, needs_functions=True)
    return Traced(tracer.frames(), tracer.warnings)


class _Tracer:
    def __init__(self, snapshot: Snapshot, source: str, ref: str, places: Sequence[Place]) -> None:
        self._snapshot, self.source = snapshot, source
        self._folder, self._names = folder_of(snapshot, source), names_of(snapshot, source)
        self._main = self._names.commit_of(self._names.main) if self._names.main else None
        self._files: Namesakes | None = None
        self._blames = 0
        self.warnings: list[str] = []
        self._ref = self._chosen_ref(ref, places)
        self._commit = self._names.commit_of(self._ref) if self._ref else None
        self._version = Version(snapshot, source, self._ref) if self._ref else None
        self.placed = list(islice(_each_line_once(self._placed(places)), _MOST_FRAMES))

    def _chosen_ref(self, given: str, places: Sequence[Place]) -> str:
        told = release_in_paths(places, self._names, self._folder, self._ownership)
        if not (given or told):
            self.warnings.append(_NO_VERSION)
        elif given and told and self._names.commit_of(given) != self._names.commit_of(told):
            self.warnings.append(f"The paths in this trace are those of {told}, not of {given}.")
        return given or told or ""

    def _ownership(self, commit: str | None) -> Ownership:
        names = filter(None, [self.source, self._snapshot.sources[self.source].project])
        return Ownership(names, self._folder, commit)

    def _placed(self, places: Sequence[Place]) -> list[Placed]:
        if self._commit:
            try:
                self._files = files_of(self._folder, self._commit)
                return list(place_in_version(places, self._folder, self._commit, self._ownership(self._commit)))
            except SourceError:
                self.warnings.append(f"The files of {self._ref} cannot be read here, so the lines were not looked at.")
        edits = function_edits(self._snapshot, self.source, {place.function for place in places if place.function})
        return list(place_by_function(places, edits, self._ownership(self._main)))

    def needs_a_version(self, places: Sequence[Place]) -> bool:
        """Whether a frame may be ours, though only its line could tell its function."""
        if self._ref or not self._main:
            return False
        try:
            files = files_of(self._folder, self._main)
        except SourceError:
            return False
        ownership = self._ownership(self._main)
        open_places = (place for place in places if not place.function or place.language.invents_names)
        return any(candidates(place, files, ownership) for place in open_places)

    def frames(self) -> list[Frame]:
        names = {name for each in self.placed for name in (each.function, each.around) if name}
        edits = function_edits(self._snapshot, self.source, names)
        if misplaced := next((each for each in self.placed if each.is_misplaced), None):
            place = f"{misplaced.path}:{misplaced.line}"
            self.warnings.append(f"In {self._ref}, {place} is not in {misplaced.function}. Is that the right version?")
        later = LaterChanges(self._snapshot, self.source, self._folder, self._is_lacking, self._reformats)
        return [
            self._frame(each, edits.get(each.function or "", set()) | edits.get(each.around or "", set()), later)
            for each in self.placed
        ]

    def _frame(self, placed: Placed, of_function: set[LineEdit], later: LaterChanges) -> Frame:
        is_telling = placed.is_unique and placed.text.strip()
        of_line = line_edits(self._snapshot, self.source, placed.text) if is_telling else set()
        last = self._last_changed(placed, of_line, of_function)
        order = "oldest" if self._ref else "newest"
        return {
            "source": self.source,
            "version": self._ref or None,
            "path": placed.path,
            "function": placed.function,
            "line": placed.line,
            "text": placed.text.strip() or None,
            "last_changed": last.to_link() if last else None,
            "later": later.of(
                placed, self._in_its_file(placed, of_line), self._in_its_file(placed, of_function), order
            ),
        }

    def _in_its_file(self, placed: Placed, edits: set[LineEdit]) -> set[LineEdit]:
        return {edit for edit in edits if self._is_its_file(placed, edit.path)}

    def _is_its_file(self, placed: Placed, path: str) -> bool:
        """A namesake that the version does not have is where the file was before, or has gone since."""
        if path == placed.path:
            return True
        if self._files is None or file_name(path) != file_name(placed.path):
            return False
        return not self._files.has(path)

    @cached_property
    def _reformats(self) -> set[str]:
        """The main line counts too, since the list of them is often younger than the version."""
        return reformats_listed_in(self._folder, [commit for commit in (self._commit, self._main) if commit])

    def _last_changed(self, placed: Placed, of_line: set[LineEdit], of_function: set[LineEdit]) -> Record | None:
        last = self._last_to_add(placed, of_line, of_function)
        if not last:
            return self._blamed(placed, _MOST_BLAMED)
        if last.entry.key in self._reformats:
            return self._blamed(placed, _MOST_BLAMED_PAST_A_REFORMAT)
        return last

    def _last_to_add(self, placed: Placed, of_line: set[LineEdit], of_function: set[LineEdit]) -> Record | None:
        """Works for a line that its text identifies. A file that was renamed is known by the function."""
        own = [edit for edit in self._in_its_file(placed, of_line) if edit.added] or of_line & of_function
        there = frozenset(edit.serial for edit in own if self._version and self._version.contains(edit.serial))
        if not there:
            return None
        newest = list(islice(self._snapshot.find(Serials(there)).rows("newest"), 1))
        return next(iter(self._snapshot.load(newest)), None)

    def _blamed(self, placed: Placed, most: int) -> Record | None:
        """It can take seconds, so only a few frames get it."""
        if not (placed.text and self._commit) or self._blames >= most:
            return None
        self._blames += 1
        with suppress(SourceError):
            commits = blamed(self._folder, placed.path, (placed.line, placed.line), self._reformats, self._commit)
            return next(iter(by_keys(self._snapshot, self.source, set(commits) - set(self._names.shallow))), None)
        return None

    def _is_lacking(self, serial: int) -> bool:
        if self._version:
            return self._version.can_still_get(serial)
        return is_on_main(self._snapshot, self.source, serial)


def _each_line_once(frames: Sequence[Placed]) -> Iterable[Placed]:
    """A runtime may print a line twice, and name its function only once."""
    by_line: dict[tuple[str, int], Placed] = {}
    for each in frames:
        known = by_line.get((each.path, each.line))
        if not (known and known.function) or each.is_misplaced:
            by_line[each.path, each.line] = each
    return by_line.values()
