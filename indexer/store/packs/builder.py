"""Makes a pack's `Files` and `Lines`. A line is only given its number as it comes, and arrays do the rest."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import compress, count, islice, repeat

import numpy as np
from numpy.typing import NDArray

from ..schema.rows import stable_order
from .functions import FUNCTION_MARK, function_key
from .lines import Lines, joined_lines
from .messages import message_keys
from .pack import FILES_HEAD, FileDiff, Files

# These bound the memory of a build.
_MOST_LINES = 1_000_000
_MOST_TEXT = 48 << 20
_MOST_EDITS = 12_000_000
_SIGNS = b"+-"
_MAY_HAVE_A_MESSAGE = re.compile(rb"""["'`][^ "'`]* .*["'`]""")

_Numbers = NDArray[np.uint32]


class PackBuilder:
    def __init__(self) -> None:
        self.serials: dict[int, int] = {}  # each with its place
        self._path_places: dict[str, int] = {}
        self._line_numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._text_bytes = 0
        # For each changed file, these have the places of its commit and of its path, and how many lines it changed.
        self._commits = array("I")
        self._paths = array("I")
        self._line_counts = array("I")
        # For each changed line of each file, these have its number and its sign.
        self._lines = array("I")
        self._signs = bytearray()

    @property
    def size(self) -> int:
        return self._text_bytes + 8 * len(self._line_numbers) + 4 * len(self._lines)

    @property
    def is_full(self) -> bool:
        return len(self._line_numbers) > _MOST_LINES or self._text_bytes > _MOST_TEXT or len(self._lines) > _MOST_EDITS

    def add_commit(self, serial: int) -> None:
        self.serials.setdefault(serial, len(self.serials))

    def add_file(self, serial: int, diff: FileDiff) -> None:
        self._add_path(serial, diff.path)
        self._line_counts.append(len(diff.lines))
        self._lines.fromlist(self._numbered(diff.lines))
        self._signs += diff.signs

    def absorb(self, files: Files, lines: Lines, kept: Container[int]) -> None:
        """Takes what another pack has of the `kept` commits."""
        for serial in filter(kept.__contains__, files.serials):
            self.add_commit(serial)
        is_kept = np.array([files.serials[place] in kept for place in files.commit_places], bool)
        for place in np.flatnonzero(is_kept).tolist():
            self._add_path(files.serial(2 * place), files.path(2 * place))

        edits = np.asarray(lines.every_edit)
        numbers = np.repeat(np.arange(lines.count, dtype=np.uint32), np.diff(lines.edit_ends))
        chosen = is_kept[edits >> 1]
        edits, numbers = edits[chosen], numbers[chosen]
        is_needed = np.bincount(numbers, minlength=lines.count) > 0
        new_numbers = np.zeros(lines.count, np.uint32)
        new_numbers[is_needed] = self._numbered(list(compress(lines.every_line(), is_needed.tolist())))

        by_file = stable_order(edits >> 1)
        self._line_counts.fromlist(np.bincount(edits >> 1, minlength=files.count)[is_kept].tolist())
        self._lines.frombytes(new_numbers[numbers[by_file]].tobytes())
        self._signs += np.frombuffer(_SIGNS, np.uint8)[edits[by_file] & 1].tobytes()

    def finish(self) -> tuple[bytes, bytes]:
        """The blobs of its files and of its lines. It gives up its memory, so it can be called once."""
        head = FILES_HEAD.pack(len(self.serials), len(self._commits))
        paths = json.dumps(list(self._path_places)).encode()
        files = b"".join([head, array("q", self.serials), self._commits, self._paths, paths])
        texts = list(self._line_numbers)
        self._line_numbers.clear()
        numbers, edits = self._edits_by_line()
        ends = numbers.searchsorted(np.arange(len(texts) + 1, dtype=np.uint32)).astype(np.uint32)
        return files, joined_lines(texts, ends.data, edits.data, _keys(texts))

    def _add_path(self, serial: int, path: str) -> None:
        self._commits.append(self.serials.setdefault(serial, len(self.serials)))
        self._paths.append(self._path_places.setdefault(path, len(self._path_places)))

    def _numbered(self, lines: Sequence[bytes]) -> list[int]:
        known = len(self._line_numbers)
        numbers = list(map(self._line_numbers.__getitem__, lines))
        if new := len(self._line_numbers) - known:
            self._text_bytes += new + sum(map(len, islice(reversed(self._line_numbers), new)))
        return numbers

    def _edits_by_line(self) -> tuple[_Numbers, _Numbers]:
        """Gives the line's number and the edit, once for each distinct pair."""
        edits = np.repeat(np.arange(0, 2 * len(self._commits), 2, dtype=np.uint32), self._line_counts)
        edits += np.frombuffer(self._signs, np.uint8) == ord("-")
        numbers = np.frombuffer(self._lines, np.uint32)
        order = stable_order(numbers)
        numbers, edits = numbers[order], edits[order]
        self._lines, self._signs = array("I"), bytearray()
        # A file may add and remove one line many times. Once equal neighbours are gone, the two alternate.
        for distance in (1, 2):
            is_first = np.ones(len(edits), bool)
            is_first[distance:] = (numbers[distance:] != numbers[:-distance]) | (edits[distance:] != edits[:-distance])
            numbers, edits = numbers[is_first], edits[is_first]
        return numbers, edits


def _keys(texts: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    for number in compress(count(), map(bytes.startswith, texts, repeat(FUNCTION_MARK))):
        yield function_key(texts[number]), number
    for number in compress(count(), map(_MAY_HAVE_A_MESSAGE.search, texts)):
        if not texts[number].startswith(FUNCTION_MARK):
            for key in message_keys(texts[number].decode()):
                yield key, number
