"""Reads a change's edits out of its repository, and holds them against the files of a commit."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from .. import limits
from ..contents.comparison import HOLDS_FROM, Edit, Finding, Mark, compare, is_cut, to_edit, with_later_releases
from ..contents.dependencies import is_a_fix
from ..contents.moved import Namesakes, best_fit, resemblance, stem
from ..contents.rework import is_reworked, mend_different_flaws
from ..contents.text import Code, may_have_any
from ..conventions.paths import is_a_bump, is_manifest, kind_by_name, product_files
from ..errors import SourceError
from ..git import ancestry
from ..git.objects import ChangedFile, changed_files, paths_in, read_files
from ..model.record import Record
from ..store.cached import names_of, once
from ..store.protocol import Snapshot
from ..store.repositories import folder_of
from ..types import ComparedFile, ComparedLine
from .kept_edits import KeptEdits, ReadEdits

_MOST_NAMESAKES = 8
_MOST_SHOWN_LINES, _LONGEST_SHOWN_LINE = 12, 200
CUT = "The change is large, so only the first part of it was compared with the code."
NOT_COMPARED = "The change's files are too large, or the repository has lost them, so this goes by history alone."
_PARTIAL = "The clone is partial, and lacks the files that would tell. Clone it without --filter, or index its URL."
_UNREADABLE = (
    "The repository cannot be read here, so its files cannot tell. If it has moved, index it at its new place."
)


class NotComparableError(SourceError):
    """The repository is at hand, but no fetch could give contents to compare."""


class Look(NamedTuple):
    finding: Finding
    paths: Mapping[str, str]  # where each of the change's files was found

    def to_json(self) -> list[ComparedFile]:
        old, new = self.finding.old, self.finding.new
        compared: list[ComparedFile] = []
        for path in dict.fromkeys(mark.edit.path for mark in (*old, *new)):
            removed = [mark for mark in old if mark.edit.path == path]
            added = [mark for mark in new if mark.edit.path == path]
            compared.append(
                {
                    "path": path,
                    "found_at": self.paths.get(path),
                    "found": sum(mark.is_found for mark in added),
                    "of": len(added),
                    "lines": [*_shown(removed, are_added=False), *_shown(added, are_added=True)],
                }
            )
        return compared


def _shown(marks: Sequence[Mark], *, are_added: bool) -> Iterator[ComparedLine]:
    for edit, run, is_found in marks[:_MOST_SHOWN_LINES]:
        code = edit.after if are_added else edit.before
        text = "\n".join(code.as_written(line)[:_LONGEST_SHOWN_LINE] for line in run.split(b"\n") if line)
        yield {"text": text, "added": are_added, "found": is_found}


class Files:
    """Raises SourceError where the repository, or the contents, are not at hand."""

    def __init__(self, snapshot: Snapshot, source: str) -> None:
        self._folder = folder_of(snapshot, source)
        self._is_partial = names_of(snapshot, source).is_partial
        self._kept = once(snapshot, source, "edits", KeptEdits)
        self._edits: dict[str, ReadEdits] = {}
        self._changed: dict[str, list[ChangedFile]] = {}  # these three keep what git gave, by commit or object
        self._contents: dict[str, bytes | None] = {"": b""}
        self._namesakes: dict[str, Namesakes] = {}
        self._code = cache(Code)
        self.warnings: set[str] = set()
        self.why_unreadable = _PARTIAL if self._is_partial else _UNREADABLE

    def read_ahead(self, records: Iterable[Record], commit: str) -> None:
        """Reads many changes, and the commit's files for them, in a few runs of git. Else each takes as many."""
        wanted = [record for record in records if product_files(record.entry.paths)]
        self._edits |= {record.id: kept for record in wanted if (kept := self._kept.get(record.id))}
        paths = [edit.path for read in self._edits.values() for edit in read.edits]
        with suppress(SourceError):  # each change then meets its own error
            unread = [record for record in wanted if record.id not in self._edits]
            self._list_changes(unread)
            listed = (record for record in unread if record.entry.key in self._changed)
            files = [file for record in listed for file in self._telling_files(record)[: limits.COMPARED_FILES]]
            paths += (file.path for file in files)
            blobs = [blob for file in files for blob in (file.old, file.new)]
            self._read([*blobs, *(f"{commit}:{path}" for path in paths)])
            lost = (path for path in paths if self._contents[f"{commit}:{path}"] is None)
            self._read(f"{commit}:{other}" for path in lost for other in self._namesakes_of(path, commit))

    def edits(self, record: Record) -> list[Edit]:
        """Gives none for a change of only tests, documents or comments."""
        if self._is_partial and not record.entry.paths:  # a clone without trees cannot even list them
            raise SourceError(_PARTIAL)
        if not product_files(record.entry.paths):
            return []
        if record.id not in self._edits:
            self._edits[record.id] = self._kept.get(record.id) or self._read_edits(record)
        if self.is_cut(record):
            self.warnings.add(CUT)
        return self._edits[record.id].edits

    def is_cut(self, record: Record) -> bool:
        """Whether its `edits` are only a part of it."""
        return record.id in self._edits and self._edits[record.id].is_cut

    def are_untouched(self, record: Record, commit: str) -> bool:
        """Whether the commit has a change's files just as it left them. That takes trees, and no contents."""
        paths = product_files(record.entry.paths)
        if not 0 < len(paths) <= limits.COMPARED_FILES:
            return False
        return not ancestry.paths_differ(self._folder, paths, record.entry.key, commit)

    def last_to_change(self, paths: Sequence[str], start: str, end: str) -> str | None:
        return ancestry.last_to_change(self._folder, paths, start, end)

    def look(self, edits: Sequence[Edit], commit: str) -> Look:
        codes, paths = self._found(edits, commit)
        return Look(compare(edits, codes), paths)

    def paths(self, commit: str) -> list[str]:
        return paths_in(self._folder, commit)

    def fork(self, record: Record, commit: str) -> str | None:
        """Gives the last commit that the change's own line and this one have in common."""
        parents = record.entry.parents
        return ancestry.merge_base(self._folder, parents[0], commit) if parents else None

    def undoer(self, edits: Sequence[Edit], look: Look, start: str, end: str) -> str | None:
        """Finds a commit in `start..end` from which on the code is as before."""
        commits = ancestry.first_parents_changing(self._folder, {*look.paths, *look.paths.values()}, start, end)
        at = bisect_left(commits, True, key=lambda commit: self.look(edits, commit).finding.state == "as-before")
        return commits[at] if at < len(commits) else None

    def has_moved(self, finding: Finding, mover: Record) -> bool:
        """Whether the commit that took a change's lines out of their files put them into others."""
        files = self._telling_files(mover)[: limits.COMPARED_FILES]
        self._read(file.new for file in files)
        runs = [mark.run for mark in finding.new]
        sides = list(self._sides([file for file in files if may_have_any(self._contents[file.new] or b"", runs)]))
        moved = sum(
            any(mark.run in after and mark.run not in before for _, before, after in sides) for mark in finding.new
        )
        return bool(moved) and moved >= HOLDS_FROM * len(finding.new)

    def has_reworked(self, edits: Sequence[Edit], change: Record, later: Record) -> bool:
        if not later.entry.parents:
            return False
        before, _ = self._found(edits, later.entry.parents[0])
        after, _ = self._found(edits, later.entry.key)
        are_both_fixes = mend_different_flaws(change.entry.message, later.entry.message)
        return is_reworked(edits, before, after, are_both_fixes=are_both_fixes)

    def _found(self, edits: Sequence[Edit], commit: str) -> tuple[dict[str, Code], dict[str, str]]:
        """Gives the commit's code for each of the edits' paths, and the path that it has there."""
        codes = self._codes(commit, [edit.path for edit in edits])
        paths = {path: path for path in codes}
        if lost := [edit for edit in edits if edit.path not in codes and edit.after.lines]:
            for path, (moved, code) in self._moved(lost, commit).items():
                paths[path] = moved
                codes[path] = code
        return codes, paths

    def _read_edits(self, record: Record) -> ReadEdits:
        every = self._telling_files(record)
        files = every[: limits.COMPARED_FILES]
        edits = [to_edit(*each) for each in self._sides(files)]
        if files and not edits:
            raise NotComparableError(NOT_COMPARED)
        is_whole = len(edits) == len(every) and not is_cut(edits)
        if "security" in record.flags or is_a_fix(record.title, record.entry.message):
            edits = list(map(with_later_releases, edits))
        read = ReadEdits([edit for edit in edits if edit.places], is_cut=not is_whole)
        if len(edits) == len(files):  # a file that is lost may be fetched again
            self._kept.add(record.id, read)
        return read

    def _telling_files(self, record: Record) -> list[ChangedFile]:
        """Those written by hand come first. In a bump they alone tell, since the vendored copies only follow them."""
        self._list_changes([record])
        if record.entry.key not in self._changed:  # git passes over a commit that it does not have
            raise SourceError(_UNREADABLE)
        every = self._changed[record.entry.key]
        by_hand = [file for file in every if not kind_by_name(file.path)]
        if by_hand and is_a_bump(record.title, record.entry.paths) and any(is_manifest(file.path) for file in by_hand):
            return by_hand
        return by_hand + [file for file in every if kind_by_name(file.path)]

    def _list_changes(self, records: Iterable[Record]) -> None:
        if self._is_partial:  # git would try to fetch what it lacks
            raise SourceError(_PARTIAL)
        unlisted = (record.entry for record in records if record.entry.key not in self._changed)
        parents = {entry.key: entry.parents[0] if entry.parents else "" for entry in unlisted}
        for commit, files in changed_files(self._folder, parents) if parents else ():
            self._changed[commit] = [file for file in files if product_files([file.path]) and file.path.isprintable()]

    def _read(self, names: Iterable[str]) -> None:
        if unread := [name for name in dict.fromkeys(names) if name not in self._contents]:
            self._contents |= zip(unread, read_files(self._folder, unread), strict=True)

    def _sides(self, files: Sequence[ChangedFile]) -> Iterator[tuple[str, Code, Code]]:
        """Yields each path with its code before and after. Leaves out a file that is too large or lost."""
        self._read(blob for file in files for blob in (file.old, file.new))
        for path, old, new in files:
            before, after = self._contents[old], self._contents[new]
            if before is not None and after is not None:
                yield path, self._code(path, before), self._code(path, after)

    def _codes(self, commit: str, paths: list[str]) -> dict[str, Code]:
        self._read(f"{commit}:{path}" for path in paths)
        contents = ((path, self._contents[f"{commit}:{path}"]) for path in paths)
        return {path: self._code(path, data) for path, data in contents if data is not None}

    def _moved(self, edits: list[Edit], commit: str) -> dict[str, tuple[str, Code]]:
        """Finds the commit's file for each edit. A port may have changed its ending too."""
        candidates = {edit.path: self._namesakes_of(edit.path, commit) for edit in edits}
        codes = self._codes(commit, sorted(set().union(*candidates.values())))

        def moved_to(edit: Edit) -> str | None:
            readable = (path for path in candidates[edit.path] if path in codes)
            return best_fit(readable, lambda path: resemblance(edit, codes[path]))

        return {edit.path: (path, codes[path]) for edit in edits if (path := moved_to(edit))}

    def _namesakes_of(self, path: str, commit: str) -> list[str]:
        if commit not in self._namesakes:
            self._namesakes[commit] = Namesakes(filter(str.isprintable, self.paths(commit)), stem)
        return product_files(self._namesakes[commit].of(path))[:_MOST_NAMESAKES]
