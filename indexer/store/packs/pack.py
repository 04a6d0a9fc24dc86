"""A pack holds the changed lines of some commits, as three blobs: `Files`, `Lines` and `Words`. It never changes."""

import json
import struct
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .lines import LINES_BLOB, cut

FILES_BLOB = "files-"
WORDS_BLOB = "words-"
FILES_HEAD = struct.Struct("=2Q")  # how many commits and changed files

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
    lines: Sequence[bytes]
    signs: bytes  # a + or a - for each line


class Files:
    """The commits of a pack, by serial number, and each file that one of them changed."""

    def __init__(self, data: bytes) -> None:
        commits, self.count = FILES_HEAD.unpack_from(data)
        body = memoryview(data)[FILES_HEAD.size :]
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
