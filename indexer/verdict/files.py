"""Reads a change's edits out of its repository, and holds them against the files of a commit."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .. import limits
from ..contents.comparison import HOLDS_FROM, Edit, Finding, Mark, compare, is_cut, to_edit
from ..contents.moved import Namesakes, best_fit, resemblance, stem
from ..contents.text import Code
from ..conventions.paths import kind_by_name, product_files
from ..errors import SourceError
from ..git import ancestry
from ..git.objects import ChangedFile, changed_files, paths_in, read_files
from ..model.record import Record
from ..store.cached import names_of
from ..store.protocol import Snapshot
from ..store.repositories import folder_of
from ..types import ComparedFile, ComparedLine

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
        self._edits: dict[str, list[Edit]] = {}
        self._cut: set[str] = set()
        self.warnings: set[str] = set()
        self.why_unreadable = _PARTIAL if self._is_partial else _UNREADABLE

    def edits(self, record: Record) -> list[Edit]:
        """Gives none for a change of only tests, documents or comments."""
        if self._is_partial and not record.entry.paths:  # a clone without trees cannot even list them
            raise SourceError(_PARTIAL)
        if record.id not in self._edits:
            self._edits[record.id] = self._read_edits(record) if product_files(record.entry.paths) else []
        if self.is_cut(record):
            self.warnings.add(CUT)
        return self._edits[record.id]

    def is_cut(self, record: Record) -> bool:
        """Whether its `edits` are only a part of it."""
        return record.id in self._cut

    def are_untouched(self, record: Record, commit: str) -> bool:
        """Whether the commit has a change's files just as it left them. That takes trees, and no contents."""
        paths = product_files(record.entry.paths)
        if not 0 < len(paths) <= limits.COMPARED_FILES:
            return False
        return not ancestry.paths_differ(self._folder, paths, record.entry.key, commit)

    def last_to_change(self, paths: Sequence[str], start: str, end: str) -> str | None:
        return ancestry.last_to_change(self._folder, paths, start, end)

    def look(self, edits: Sequence[Edit], commit: str) -> Look:
        paths = {edit.path: edit.path for edit in edits}
        codes = self._codes(commit, list(paths))
        if lost := [edit for edit in edits if edit.path not in codes and edit.after.lines]:
            for path, (moved, code) in self._moved(lost, commit).items():
                paths[path] = moved
                codes[path] = code
        return Look(compare(edits, codes), {path: paths[path] for path in codes})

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
        edits = self.edits(mover)
        moved = sum(
            any(mark.run in edit.after and mark.run not in edit.before for edit in edits) for mark in finding.new
        )
        return bool(moved) and moved >= HOLDS_FROM * len(finding.new)

    def _read_edits(self, record: Record) -> list[Edit]:
        every = self._changed_product_files(record)
        files = sorted(every, key=lambda file: bool(kind_by_name(file.path)))[: limits.COMPARED_FILES]
        edits = self._to_edits(files)
        if files and not edits:
            raise NotComparableError(NOT_COMPARED)
        if len(edits) < len(every) or is_cut(edits):
            self._cut.add(record.id)
        return [edit for edit in edits if edit.places]

    def _changed_product_files(self, record: Record) -> list[ChangedFile]:
        if self._is_partial:  # git would try to fetch what it lacks
            raise SourceError(_PARTIAL)
        commit, parents = record.entry.key, record.entry.parents
        changes = dict(changed_files(self._folder, {commit: parents[0] if parents else ""}))
        if not changes:  # git passes over a commit that it does not have
            raise SourceError(_UNREADABLE)
        return [file for file in changes.get(commit, ()) if product_files([file.path]) and file.path.isprintable()]

    def _to_edits(self, files: Sequence[ChangedFile]) -> list[Edit]:
        """Leaves out a file that is too large or lost, on either side."""
        blobs = list({blob for file in files for blob in (file.old, file.new) if blob})
        contents = {"": b""} | dict(zip(blobs, read_files(self._folder, blobs), strict=True))
        edits = []
        for path, old, new in files:
            before, after = contents[old], contents[new]
            if before is not None and after is not None:
                edits.append(to_edit(path, Code(path, before), Code(path, after)))
        return edits

    def _codes(self, commit: str, paths: list[str]) -> dict[str, Code]:
        contents = read_files(self._folder, [f"{commit}:{path}" for path in paths])
        return {path: Code(path, data) for path, data in zip(paths, contents, strict=True) if data is not None}

    def _moved(self, edits: list[Edit], commit: str) -> dict[str, tuple[str, Code]]:
        """Finds the commit's file for each edit. A port may have changed its ending too."""
        stems = {stem(edit.path) for edit in edits}
        paths = (path for path in self.paths(commit) if stem(path) in stems and path.isprintable())
        namesakes = Namesakes(product_files(paths), stem)
        candidates = {edit.path: namesakes.of(edit.path)[:_MOST_NAMESAKES] for edit in edits}
        codes = self._codes(commit, sorted(set().union(*candidates.values())))

        def moved_to(edit: Edit) -> str | None:
            readable = (path for path in candidates[edit.path] if path in codes)
            return best_fit(readable, lambda path: resemblance(edit, codes[path]))

        return {edit.path: (path, codes[path]) for edit in edits if (path := moved_to(edit))}
