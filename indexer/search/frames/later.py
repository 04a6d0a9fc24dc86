"""Lists the changes of a frame's function that a version lacks, with the likeliest fix first."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ...conventions.kinds import calls_itself_a_fix
from ...errors import SourceError
from ...git.patches import lines_touched
from ...lookup.relatives import by_keys
from ...model.record import Record
from ...model.tree import Serials, all_of, term
from ...store.loading import load_all
from ...store.protocol import Snapshot
from ...types import FunctionChange
from ..changed_lines import LineEdit
from .placing import Placed

_MOST_DIFFED = 12  # for a whole trace, from its innermost frame on
_NEAR_LINES = 2


class LaterChanges:
    def __init__(
        self,
        snapshot: Snapshot,
        source: str,
        folder: Path,
        is_lacking: Callable[[int], bool],
        reformats: Collection[str],
    ) -> None:
        self._snapshot, self._source, self._folder = snapshot, source, folder
        self._is_lacking, self._reformats = is_lacking, reformats
        self._diffs_left = _MOST_DIFFED

    def of(
        self, placed: Placed, of_line: set[LineEdit], of_function: set[LineEdit], order: str
    ) -> list[FunctionChange]:
        """Both kinds of edit are those of the frame's file."""
        paths = {edit.serial: edit.path for edit in of_function if self._is_lacking(edit.serial)}
        removing = {edit.serial for edit in of_line if not edit.added and self._is_lacking(edit.serial)}
        if placed.is_unique and not placed.around:  # a line that repeats would match edits anywhere in the file
            return self._of_line_in_no_function(placed, paths, removing)
        records = self._load(set(paths), order)
        return self._ranked(records, self._touching(placed, records, removing, paths.values()))

    def _of_line_in_no_function(
        self, placed: Placed, paths: Mapping[int, str], removing: set[int]
    ) -> list[FunctionChange]:
        """Git sees no function around a method within its C++ class, or around a callback at the top of a script."""
        known = {*paths, *removing}
        records = self._load(known, "oldest") + self._of_file(placed.path, known)
        touching = self._touching(placed, records, removing, paths.values())
        return self._ranked([each for each in records if each.serial in known or each.serial in touching], touching)

    def _load(self, serials: set[int], order: str) -> list[Record]:
        if not serials:
            return []
        return list(load_all(self._snapshot, self._snapshot.find(Serials(frozenset(serials))).rows(order)))

    def _of_file(self, path: str, known: set[int]) -> list[Record]:
        """Gives as many of its first later commits as can be tried."""
        rows = self._snapshot.find(all_of(term("repo", self._source), term("path", path))).rows("oldest")
        lacking = (row for row in rows if row.serial not in known and self._is_lacking(row.serial))
        commits = (each for each in load_all(self._snapshot, lacking) if "merge" not in each.flags)
        return list(islice(commits, self._diffs_left))

    def _touching(self, placed: Placed, records: list[Record], removing: set[int], paths: Iterable[str]) -> set[int]:
        edits = [each for each in records if each.entry.key not in self._reformats]
        untried = [each for each in edits if each.serial not in removing and "backport" not in each.flags]
        beside = self._beside(placed.text.strip(), untried, {placed.path, *paths})
        return beside | removing.intersection(each.serial for each in edits)

    def _beside(self, line: str, records: list[Record], paths: Collection[str]) -> set[int]:
        """Finds those that edit next to the line, as a new check does. That takes git, so only the first are tried."""
        asked = {each.entry.key: each.serial for each in records[: self._diffs_left]}
        if not (line and asked):
            return set()
        self._diffs_left -= len(asked)
        try:
            touched = lines_touched(self._folder, list(asked), paths, _NEAR_LINES)
        except SourceError:
            return set()
        return {asked[commit] for (commit, _), lines in touched.items() if line in lines}

    def _ranked(self, records: list[Record], touching: set[int]) -> list[FunctionChange]:
        """Lists each change once: first those that touch the line, and among equals the fixes."""

        def rank(record: Record) -> tuple[bool, ...]:
            is_a_reformat = record.entry.key in self._reformats
            return is_a_reformat, record.serial not in touching, not _is_a_fix(record), "backport" in record.flags

        by_change: dict[str, list[Record]] = {}
        for each in sorted(records, key=rank):
            by_change.setdefault(each.change, []).append(each)
        keys = {_merge_of_several(own) for own in by_change.values()}
        merges: dict[str | None, Record] = {
            each.entry.key: each for each in by_keys(self._snapshot, self._source, keys)
        }
        return [
            {
                **merges.get(_merge_of_several(own), own[0]).to_link(),
                "touches_line": own[0].serial in touching,
                "is_fix": _is_a_fix(own[0]),
            }
            for own in by_change.values()
        ]


def _merge_of_several(commits: Sequence[Record]) -> str | None:
    """The pull request stands for its commits where several change the function."""
    merge = commits[0].merged_by
    return merge if sum(each.merged_by == merge for each in commits) > 1 else None


def _is_a_fix(record: Record) -> bool:
    is_labelled = "bug" in record.usual_kinds or bool(record.fixes and "feature" not in record.usual_kinds)
    return "security" in record.flags or calls_itself_a_fix(record.title, is_labelled=is_labelled)
