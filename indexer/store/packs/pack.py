"""A pack holds the changed lines of some commits, as three blobs: `Files`, `Lines` and `Words`. It never changes."""

import json
import struct
from array import array
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .functions import FUNCTION_MARK, function_key
from .lines import LINES_BLOB, Lines, cut, pack_lines
from .messages import message_keys

FILES_BLOB = "files-"
WORDS_BLOB = "words-"
# These bound the memory of a build.
_MOST_LINES = 1_000_000
_MOST_TEXT = 48 << 20
_MOST_EDITS = 12_000_000
_HEAD = struct.Struct("=2Q")  # how many commits and changed files
_MINUS = ord("-")

Pack = tuple[str, int]  # its name and its size


class BlobNames(NamedTuple):
    files: str
    lines: str
    words: str


def blobs_of(pack: Pack) -> BlobNames:
    name, _ = pack
    return BlobNames(FILES_BLOB + name, LINES_BLOB + name, WORDS_BLOB + name)


class DiffState(NamedTuple):
    """What is known of one source's changed lines."""

    include: str = ""  # the user's patterns
    exclude: str = ""
    packs: Sequence[Pack] = ()  # oldest first
    fingerprint: str = ""  # of the source when the last commit was read; empty until then
    commits: int = 0
    to_read: int = 0  # the commits that an unfinished reading had left
    left_out: Mapping[str, int] = {}  # by reason
    problem: str | None = None
    has_functions: bool = False  # which format 2 did not read
    learned: str = ""  # the fingerprint when the corrections were last brought up to date
    has_code: bool = False  # whether they had any lines to go by

    @property
    def blobs(self) -> list[str]:
        return [name for pack in self.packs for name in blobs_of(pack)]


class FileDiff(NamedTuple):
    path: str
    lines: Collection[bytes]  # each with its + or -


class Files:
    """The commits of a pack, by serial number, and each file that one of them changed."""

    def __init__(self, data: bytes) -> None:
        commits, self.count = _HEAD.unpack_from(data)
        body = memoryview(data)[_HEAD.size :]
        serials, file_commits, file_paths, self._names = cut(body, [8 * commits, 4 * self.count, 4 * self.count])
        self.serials = serials.cast("q")
        # For each changed file, these have the places of its commit and of its path.
        self.commit_places = file_commits.cast("I")
        self.path_places = file_paths.cast("I")

    def serial(self, edit: int) -> int:
        return self.serials[self.commit_places[edit >> 1]]

    def path(self, edit: int) -> str:
        return self.paths[self.path_places[edit >> 1]]

    @cached_property
    def paths(self) -> list[str]:
        paths: list[str] = json.loads(bytes(self._names))
        return paths


class PackBuilder:
    def __init__(self) -> None:
        self.serials: dict[int, int] = {}  # each with its place
        self._path_places: dict[str, int] = {}
        # For each changed file, these have the places of its commit and of its path.
        self._commits = array("I")
        self._paths = array("I")
        self._edits: dict[bytes, array[int]] = {}
        self._text_bytes = self._edit_count = 0

    @property
    def size(self) -> int:
        return self._text_bytes + 8 * len(self._edits) + 4 * self._edit_count

    @property
    def is_full(self) -> bool:
        return len(self._edits) > _MOST_LINES or self._text_bytes > _MOST_TEXT or self._edit_count > _MOST_EDITS

    def add_commit(self, serial: int) -> None:
        self.serials.setdefault(serial, len(self.serials))

    def add_file(self, serial: int, diff: FileDiff) -> None:
        self.add_commit(serial)
        added = 2 * self._place(serial, diff.path)
        removed = added + 1
        edits = self._edits
        self._edit_count += len(diff.lines)
        for line in diff.lines:
            text = line[1:]
            known = edits.get(text)
            if known is None:
                known = edits[text] = array("I")
                self._text_bytes += len(line)
            known.append(removed if line[0] == _MINUS else added)

    def absorb(self, files: Files, lines: Lines, kept: Container[int]) -> None:
        """Takes what another pack has of the `kept` commits."""
        for serial in filter(kept.__contains__, files.serials):
            self.add_commit(serial)
        moved: dict[int, int] = {}
        for edit in range(0, 2 * files.count, 2):
            if (serial := files.serial(edit)) in kept:
                moved[edit] = 2 * self._place(serial, files.path(edit))
                moved[edit + 1] = moved[edit] + 1
        for number in range(lines.count):
            if edits := [moved[edit] for edit in lines.edits(number) if edit in moved]:
                text = lines.line(number)
                if text not in self._edits:
                    self._text_bytes += len(text) + 1
                self._edit_count += len(edits)
                self._edits.setdefault(text, array("I")).extend(edits)

    def finish(self) -> tuple[bytes, bytes]:
        """The blobs of its files and of its lines."""
        head = _HEAD.pack(len(self.serials), len(self._commits))
        paths = json.dumps(list(self._path_places)).encode()
        files = b"".join([head, array("q", self.serials), self._commits, self._paths, paths])
        return files, pack_lines(list(self._edits), list(self._edits.values()), _keys(self._edits))

    def _place(self, serial: int, path: str) -> int:
        self._commits.append(self.serials[serial])
        self._paths.append(self._path_places.setdefault(path, len(self._path_places)))
        return len(self._commits) - 1


def _keys(texts: Iterable[bytes]) -> Iterable[tuple[int, int]]:
    for number, text in enumerate(texts):
        if text.startswith(FUNCTION_MARK):
            yield function_key(text), number
        elif b'"' in text or b"'" in text or b"`" in text:
            yield from ((key, number) for key in message_keys(text.decode()))
