"""Reads a change's edits out of its repository, and holds them against the files of a commit."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .. import limits
from ..contents.comparison import HOLDS_FROM, Edit, Finding, compare, is_cut, to_edit
from ..contents.moved import resemblance, shared_steps, stem
from ..contents.text import Code
from ..conventions.paths import kind_by_name, product_files
from ..errors import SourceError
from ..git import process as git
from ..git.objects import changed_files, paths_in, read_files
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
        found: dict[str, ComparedFile] = {}
        for marks, is_new in ((self.finding.old, False), (self.finding.new, True)):
            for edit, run, is_found in marks:
                blank: ComparedFile = {
                    "path": edit.path,
                    "found_at": self.paths.get(edit.path),
                    "found": 0,
                    "of": 0,
                    "lines": [],
                }
                file, code = found.setdefault(edit.path, blank), edit.after if is_new else edit.before
                file["found"] += is_new and is_found
                file["of"] += is_new
                if sum(line["added"] == is_new for line in file["lines"]) < _MOST_SHOWN_LINES:
                    text = "\n".join(code.as_written(line)[:_LONGEST_SHOWN_LINE] for line in run.split(b"\n") if line)
                    shown: ComparedLine = {"text": text, "added": is_new, "found": is_found}
                    file["lines"].append(shown)
        return list(found.values())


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
        """Empty for a change of only tests, documents or comments."""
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
        paths = [f":(literal){path}" for path in product_files(record.entry.paths)]
        if not 0 < len(paths) <= limits.COMPARED_FILES:
            return False
        return not git.lines(self._folder, "diff-tree", "-r", "--name-only", record.entry.key, commit, "--", *paths)

    def last_to_change(self, paths: Sequence[str], start: str, end: str) -> str | None:
        """The last commit of `start..end` that changed any of these files."""
        literal = (f":(literal){path}" for path in paths)
        return next(iter(git.lines(self._folder, "rev-list", "-1", end, f"^{start}", "--", *literal)), None)

    def look(self, edits: Sequence[Edit], commit: str) -> Look:
        paths = {edit.path: edit.path for edit in edits}
        codes = self._codes(commit, list(paths))
        if lost := [edit for edit in edits if edit.path not in codes and edit.after.lines]:
            for path, (moved, code) in self._moved(lost, commit).items():
                paths[path], codes[path] = moved, code
        return Look(compare(edits, codes), {path: paths[path] for path in codes})

    def paths(self, commit: str) -> list[str]:
        return paths_in(self._folder, commit)

    def fork(self, record: Record, commit: str) -> str | None:
        """The last commit that the change's own line and this one have in common."""
        asked = ("merge-base", *record.entry.parents[:1], commit)
        return next(iter(git.lines(self._folder, *asked, fine=(0, 1))), None) if record.entry.parents else None

    def undoer(self, edits: Sequence[Edit], look: Look, start: str, end: str) -> str | None:
        """A commit in `start..end` from which on the code is as before."""
        paths = (f":(literal){path}" for path in {*look.paths, *look.paths.values()})
        commits = git.lines(self._folder, "rev-list", "--first-parent", "--reverse", end, f"^{start}", "--", *paths)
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
        if self._is_partial:  # git would try to fetch what it lacks
            raise SourceError(_PARTIAL)
        changes = dict(changed_files(self._folder, {record.entry.key: "".join(record.entry.parents[:1])}))
        if not changes:  # git passes over a commit that it does not have
            raise SourceError(_UNREADABLE)
        every = [
            file for file in changes.get(record.entry.key, ()) if product_files([file.path]) and file.path.isprintable()
        ]
        files = sorted(every, key=lambda file: bool(kind_by_name(file.path)))[: limits.COMPARED_FILES]
        blobs = list({blob for file in files for blob in (file.old, file.new) if blob})
        contents = {"": b""} | dict(zip(blobs, read_files(self._folder, blobs), strict=True))
        sides = [(path, contents[old], contents[new]) for path, old, new in files]
        edits = [
            to_edit(path, Code(path, old), Code(path, new))
            for path, old, new in sides
            if old is not None and new is not None
        ]
        if files and not edits:
            raise NotComparableError(NOT_COMPARED)
        if len(edits) < len(every) or is_cut(edits):
            self._cut.add(record.id)
        return [edit for edit in edits if edit.places]

    def _codes(self, commit: str, paths: list[str]) -> dict[str, Code]:
        contents = read_files(self._folder, [f"{commit}:{path}" for path in paths])
        return {path: Code(path, data) for path, data in zip(paths, contents, strict=True) if data is not None}

    def _moved(self, edits: list[Edit], commit: str) -> dict[str, tuple[str, Code]]:
        by_stem: dict[str, list[str]] = {stem(edit.path): [] for edit in edits}
        for path in self.paths(commit):
            if (name := stem(path)) in by_stem and path.isprintable():
                by_stem[name] += product_files([path])
        options = {
            edit.path: sorted(by_stem[stem(edit.path)], key=lambda path: -shared_steps(path, edit.path))[
                :_MOST_NAMESAKES
            ]
            for edit in edits
        }
        codes, found = self._codes(commit, sorted(set().union(*options.values()))), {}
        for edit in edits:
            scores = {path: resemblance(edit, codes[path]) for path in options[edit.path] if path in codes}
            if any(scores.values()):
                found[edit.path] = (best := max(scores, key=scores.__getitem__)), codes[best]
        return found
