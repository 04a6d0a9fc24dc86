"""Gives what a change did to its files. Every command, page and tool that shows a diff shows this."""

from collections.abc import Sequence

from ...diff_types import Diff, FileDiff
from ...errors import QueryError, SourceError
from ...lookup.references import cleaned, resolve
from ...model.record import Record
from ...search.in_diffs import Finder
from ...store.cached import names_of
from ...store.protocol import Snapshot
from ...store.repositories import folder_of
from .files import FileReader
from .fitting import fold, narrow

_FROM_A_FILE = "This record was read from a saved file, so it has no diff. Index its repository for that."
_NO_COMMIT = "This record belongs to no commit, so it has no diff."
_SHALLOW = "The clone is shallow and ends at this commit, so its diff is not known."
_UNREADABLE = "The repository cannot be read here, or no longer has this commit's files, so there is no diff."


def diff(snapshot: Snapshot, reference: str, query: str, paths: Sequence[str], *, matching: bool, brief: bool) -> Diff:
    record = _one_record(snapshot, cleaned(reference))
    finder = Finder(snapshot, query) if query.strip() else None
    answer: Diff = {
        "change": record.to_link(),
        "parent": next(iter(record.entry.parents), None),
        "is_narrowed": False,
        "files": [],
        "problem": _why_none(snapshot, record),
    }
    if answer["problem"]:
        return answer
    try:
        reader = FileReader(folder_of(snapshot, record.source), record.entry.key, answer["parent"])
        files = reader.read(paths, finder, without_generated=brief and not paths)
    except SourceError:  # its words may name a local path
        answer["problem"] = _UNREADABLE
        return answer
    if finder:
        files, answer["is_narrowed"] = narrow(files, finder, drop_others=matching)
    if brief and not paths:
        fold(files)
    if finder:
        _mark(files, finder)
    answer["files"] = files
    return answer


def _one_record(snapshot: Snapshot, reference: str) -> Record:
    """Of a commit that several sources have, it takes a repository's."""
    records = resolve(snapshot, reference)
    if not records:
        raise QueryError(f"Nothing in the index is named {reference[:200]}.")
    commits = [each for each in records if each.hash and snapshot.sources[each.source].is_repository] or records
    if len({each.change for each in commits}) > 1 or len({each.source for each in commits}) < len(commits):
        named = ", ".join(each.id for each in commits[:5])
        raise QueryError(f"{reference[:200]} names {len(commits):,} commits. Give one, such as: {named}")
    return commits[0]


def _why_none(snapshot: Snapshot, record: Record) -> str | None:
    if not snapshot.sources[record.source].is_repository:
        return _FROM_A_FILE
    if not record.hash:
        return _NO_COMMIT
    if record.hash in names_of(snapshot, record.source).shallow:
        return _SHALLOW
    return None


def _mark(files: list[FileDiff], finder: Finder) -> None:
    for file in files:
        for hunk in file["hunks"]:
            for line in hunk["lines"]:
                line["highlights"] = finder.spans(line)
