"""Reads what commits write about themselves in files: news fragments, and lines that they add to a changelog."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from .. import limits
from ..errors import SourceError
from ..git.objects import ChangedFile, changed_files, present, read_files
from ..model.record import Entry
from ..parse.changelogs.fragments import SIGNS, is_fragment
from ..parse.changelogs.names import is_changelog, may_name_a_changelog
from .changelog_edits import added_lines
from .decoding import decoded

_BATCH = 5000
_BATCH_CHARACTERS = 20 * limits.MIB
_MOST_FRAGMENTS = 8  # a commit with more is a release, a move or an import

_Files = dict[str, list[ChangedFile]]  # by commit


class _Fragment(NamedTuple):
    path: str
    blob: str
    earlier_path: str | None  # None for a new one


def _written(files: list[ChangedFile]) -> list[_Fragment]:
    """The fragments that a commit added, edited or renamed, out of all that it changed."""
    deleted = [file.path for file in files if not file.new]
    written = [_Fragment(file.path, file.new, file.path if file.old else None) for file in files if file.new]
    is_rename = len(deleted) == len(written) == 1 and not written[0].earlier_path
    if is_rename:
        return [written[0]._replace(earlier_path=deleted[0])]
    return written if len(written) <= _MOST_FRAGMENTS else []


class NoteReader:
    def __init__(self, folder: Path, choice: str | None, *, is_partial: bool) -> None:
        """`choice` names the changelogs, where the user did."""
        self._folder = folder
        self._choice = choice
        self._is_partial = is_partial
        self._is_changelog = cache(partial(is_changelog, choice=choice))
        self._is_fragment = cache(is_fragment)

    def with_notes(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """Commits that have any are held back, so that git is asked about many at once."""
        held: dict[str, Entry] = {}
        size = 0
        for entry in entries:
            listed = "\0".join(entry.paths)
            if may_name_a_changelog(listed, self._choice) and any(map(self._is_changelog, entry.paths)):
                entry = entry._replace(edits_a_changelog=True)
            has_fragments = any(map(listed.__contains__, SIGNS)) and any(map(self._is_fragment, entry.paths))
            if len(entry.parents) > 1 or not (has_fragments or entry.edits_a_changelog):
                yield entry
                continue
            held[entry.key] = entry
            size += len(entry.message) + len(listed)
            if len(held) >= _BATCH or size > _BATCH_CHARACTERS:
                yield from self._read(held)
                held, size = {}, 0
        if held:
            yield from self._read(held)

    def _read(self, entries: dict[str, Entry]) -> Iterator[Entry]:
        fragments: dict[str, list[list[str | None]]] = {}
        lines: dict[str, list[list[str]]] = {}
        with suppress(SourceError):  # an object is missing, which costs these notes alone
            changed = dict(changed_files(self._folder, dict.fromkeys(entries, "")))
            fragments = self._fragments(changed)
            lines = self._changelog_lines(changed)
        for key, entry in entries.items():
            yield entry._replace(fragments=fragments.get(key, ()), changelog_lines=lines.get(key, ()))

    def _fragments(self, changed: _Files) -> dict[str, list[list[str | None]]]:
        wanted = {
            commit: _written([file for file in files if self._is_fragment(file.path)])
            for commit, files in changed.items()
        }
        named = {blob for files in wanted.values() for _, blob, _ in files}
        blobs = list(present(self._folder, named) if self._is_partial else named)
        contents = zip(blobs, read_files(self._folder, blobs, limits.FRAGMENT_BYTES), strict=True)
        texts = {blob: decoded(data) for blob, data in contents if data is not None}
        return {
            commit: [[path, texts[blob], was] for path, blob, was in files if blob in texts]
            for commit, files in wanted.items()
        }

    def _changelog_lines(self, changed: _Files) -> dict[str, list[list[str]]]:
        logs = {commit: [file for file in files if self._is_changelog(file.path)] for commit, files in changed.items()}
        blobs = {
            commit: {*filter(None, (blob for file in files for blob in file[1:]))} for commit, files in logs.items()
        }
        there = present(self._folder, set().union(*blobs.values()))
        readable = [commit for commit, files in logs.items() if files and blobs[commit] <= there]
        return added_lines(self._folder, readable, {file.path for commit in readable for file in logs[commit]})
