"""A pack's third blob: for each term of its changed lines, which commits have it, in what kind of line, how often.

It is made from the other two blobs alone, so a rebuild makes it again. It holds counts, and the weights are a search's
own affair. A term is stored as its hash.
"""

import re
import struct
import zlib
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...conventions.paths import is_test, product_files
from ...parse.changelogs.fragments import is_fragment
from ...parse.changelogs.names import is_changelog
from ...text.tokens import analyse, code_words
from ..schema.rows import Column, Lists, Rows, differs, distinct, stable_order
from .functions import FUNCTION_MARK
from .lines import Lines, cut
from .pack import Files

MOST_LINES = 1500  # a commit that changes more is an import or a sweep, and its words say nothing about it
_LONGEST_WORD = 48  # a longer one is data
_EDITS_AT_ONCE = 200_000  # bounds the memory that a pack takes to invert
_LINES_AT_ONCE = 10_000
_PUNCTUATION_AS_SPACES = re.sub(rb"[^\w\n\x80-\xff]", b" ", bytes(range(256)))
_LINE_END = ";"
_HEAD = struct.Struct("=2Q")  # how many commits and terms
# A posting has a commit's place in the pack, then the kind of line, then the count.
_KIND_BITS = 3
_COUNT_BITS = 5
_HIGHEST_COUNT = (1 << _COUNT_BITS) - 1
_POSTING_BITS = 32


class Kind(IntEnum):
    """The first four are lines that were added to such a file."""

    TEST = 0
    NOTE = 1
    DOCUMENT = 2
    SOURCE = 3
    REMOVED = 4
    FUNCTION = 5


class Postings(NamedTuple):
    commits: NDArray[np.uint32]
    kinds: NDArray[np.uint32]
    counts: NDArray[np.uint32]


def kind_of_file(path: str) -> Kind:
    if is_fragment(path) or is_changelog(path, None):
        return Kind.NOTE
    if is_test(path):
        return Kind.TEST
    return Kind.SOURCE if product_files([path]) else Kind.DOCUMENT


class Words:
    def __init__(self, data: bytes) -> None:
        commits, terms = _HEAD.unpack_from(data)
        sizes = [4 * commits * len(Kind), 4 * terms, 4 * terms, 4 * (terms + 1)]
        parts = (np.frombuffer(part, np.uint32) for part in cut(memoryview(data)[_HEAD.size :], sizes))
        lengths, self._hashes, self._commit_counts, self._starts, self._gaps = parts
        self.lengths = lengths.reshape(commits, len(Kind))  # the terms of each commit, by kind

    def commit_counts(self, terms: Collection[str]) -> list[int]:
        """How many commits have each term."""
        if not len(self._hashes):
            return [0] * len(terms)
        hashes = _hashes(terms)
        places = np.minimum(self._hashes.searchsorted(hashes), len(self._hashes) - 1)
        counts: list[int] = np.where(self._hashes[places] == hashes, self._commit_counts[places], 0).tolist()
        return counts

    def postings(self, term: str) -> Postings:
        [wanted] = _hashes([term])
        first, end = self._hashes.searchsorted(wanted), self._hashes.searchsorted(wanted, "right")
        found = self._gaps[self._starts[first] : self._starts[end]].cumsum(dtype=np.uint32)
        kinds = (found >> _COUNT_BITS) % (1 << _KIND_BITS)
        return Postings(found >> (_KIND_BITS + _COUNT_BITS), kinds, found & _HIGHEST_COUNT)


def pack_words(files: Files, lines: Lines) -> bytes:
    commits, kinds, numbers = _edits(files, lines)
    is_needed = np.bincount(numbers, minlength=lines.count) > 0
    places = is_needed.cumsum(dtype=np.int32)[numbers] - 1
    terms, hashes = _terms_of_lines(compress(lines.every_line(), is_needed.tolist()))
    owners = commits << _KIND_BITS | kinds
    lengths = np.zeros(len(files.serials) << _KIND_BITS, np.int64)
    pieces = [np.empty(0, np.uint64)]
    for chosen in _slices(commits):
        found = terms.replace(Rows(owners[chosen], places[chosen]))
        lengths += found.counts(len(lengths))
        pieces.append(_counted(hashes[found.items], found.records))
    keys = np.concatenate(pieces)
    del pieces
    keys.sort()
    by_kind = lengths.reshape(-1, 1 << _KIND_BITS)[:, : len(Kind)]
    return _packed(by_kind, (keys >> _POSTING_BITS).astype(np.uint32), keys.astype(np.uint32))


def _edits(files: Files, lines: Lines) -> tuple[Column, Column, Column]:
    """The commit, the kind and the line of each edit that counts, in order of the commits."""
    edits = np.asarray(lines.every_edit)
    numbers = np.repeat(np.arange(lines.count, dtype=np.int32), np.diff(lines.edit_ends))
    commits = np.asarray(files.commit_places, np.int32)[edits >> 1]
    kept = np.flatnonzero(np.bincount(commits)[commits] <= MOST_LINES)
    kept = kept[stable_order(commits[kept])]
    edits, numbers, commits = edits[kept], numbers[kept], commits[kept]

    kinds_of_paths = np.array([kind_of_file(path) for path in files.paths], np.int32)
    kinds = kinds_of_paths[np.asarray(files.path_places)[edits >> 1]]
    kinds[edits % 2 == 1] = Kind.REMOVED
    first_bytes = np.frombuffer(lines.terminated_text, np.uint8)[np.asarray(lines.starts)[numbers]]
    kinds[first_bytes == ord(FUNCTION_MARK)] = Kind.FUNCTION
    return commits, kinds, numbers


def _terms_of_lines(texts: Iterator[bytes]) -> tuple[Lists, NDArray[np.uint32]]:
    """A list of distinct terms for each line, and each term's hash. Each distinct word is analysed once."""
    words, terms_of_words, terms_of_lines = Lists(), Lists(), Lists()
    while some := list(islice(texts, _LINES_AT_ONCE)):
        known = len(words.numbering)
        found = _words_of_lines(some, words)
        for number, word in enumerate(words.numbered_since(known), known):
            terms_of_words.add(number, _terms_of(word))
        terms_of_lines.add_rows(distinct(terms_of_words.replace(found)), len(some))
    return terms_of_lines, _hashes(terms_of_words.numbering)


def _words_of_lines(texts: list[bytes], words: Lists) -> Rows:
    """Splits all at once, at ASCII's punctuation. `_terms_of` splits the few words that have any other."""
    spaced = b"\n".join([*texts, b""]).translate(_PUNCTUATION_AS_SPACES).decode()
    numbers = words.numbers(spaced.replace("\n", f" {_LINE_END} ").split())
    is_end = numbers == numbers[-1]
    return Rows(is_end.cumsum(dtype=np.int32), numbers).where(~is_end)


def _terms_of(text: str) -> list[str]:
    return [term for word in code_words(text) if len(word) <= _LONGEST_WORD for term in analyse(word).terms]


def _slices(commits: Column) -> Iterator[slice]:
    """Cuts sorted edits between commits, so that all of a commit's are counted together."""
    starts = sorted(set(commits.searchsorted(commits[::_EDITS_AT_ONCE]).tolist()))
    return map(slice, starts, [*starts[1:], len(commits)])


def _counted(hashes: NDArray[np.uint32], owners: Column) -> NDArray[np.uint64]:
    """A number for each distinct pair: the term's hash, and then its posting."""
    pairs = hashes.astype(np.uint64) << _POSTING_BITS | owners.astype(np.uint64) << _COUNT_BITS
    keys, counts = np.unique(pairs, return_counts=True)
    counted: NDArray[np.uint64] = keys | np.minimum(counts, _HIGHEST_COUNT).astype(np.uint64)
    return counted


def _packed(lengths: NDArray[np.int64], hashes: NDArray[np.uint32], postings: NDArray[np.uint32]) -> bytes:
    is_first = differs(hashes.view(np.int32))
    starts = np.flatnonzero(is_first)
    is_new_commit = is_first | differs((postings >> (_KIND_BITS + _COUNT_BITS)).view(np.int32))
    commit_counts = np.bincount(is_first.cumsum()[is_new_commit])[1:]
    gaps = np.diff(postings, prepend=np.uint32(0))  # they compress to half of what the postings would
    gaps[starts] = postings[starts]
    parts = (lengths, hashes[starts], commit_counts, np.append(starts, len(postings)), gaps)
    return _HEAD.pack(len(lengths), len(starts)) + b"".join(part.astype(np.uint32).tobytes() for part in parts)


def _hashes(terms: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(term.encode()) for term in terms], np.uint32)
