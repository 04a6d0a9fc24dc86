"""Scores changes by the words of their changed lines: BM25F, over one document that pools each change's commits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...store.cached import load_once
from ...store.packs.pack import Files, blobs_of
from ...store.packs.words import Kind, Words
from ...store.protocol import Snapshot
from ..changed_lines import states

# A regression test often repeats the reporter's example, so tests tell more than source.
LINE_WEIGHTS = {
    Kind.NOTE: 2.0,
    Kind.TEST: 0.7,
    Kind.FUNCTION: 0.5,
    Kind.DOCUMENT: 0.2,
    Kind.SOURCE: 0.15,
    Kind.REMOVED: 0.1,
}
SATURATION = 2.0  # BM25's k1
NORMALISATION = 0.92  # BM25's b
TYPICAL_LENGTH = 40.0  # a constant, so that a score never depends on which pack holds the commit

_WEIGHTS = np.array([LINE_WEIGHTS[kind] for kind in Kind])

Floats = NDArray[np.float64]


class CodeMatch(NamedTuple):
    score: float
    terms: set[str]


class _Pack(NamedTuple):
    serials: NDArray[np.int64]
    words: Words


class CodeWords:
    """The words of all the packs of some sources."""

    def __init__(self, snapshot: Snapshot, sources: Collection[str]) -> None:
        self._packs: list[_Pack] = []
        for source, state in states(snapshot).items():
            for names in map(blobs_of, state.packs if source in sources else ()):
                files = load_once(snapshot, source, names.files, Files)
                self._packs.append(_Pack(np.asarray(files.serials), load_once(snapshot, source, names.words, Words)))
        self.commits = sum(len(pack.serials) for pack in self._packs)

    def commit_counts(self, terms: Collection[str]) -> dict[str, int]:
        totals = np.zeros(len(terms), np.int64)
        for pack in self._packs:
            totals += np.array(pack.words.commit_counts(terms), np.int64)
        return {term: count for term, count in zip(terms, totals.tolist(), strict=True) if count}

    def scored(self, weights: Mapping[str, float]) -> "CodeScores":
        return CodeScores(self._packs, weights)


class CodeScores:
    """Commits are numbered through all the packs. A row is one term in one kind of line of one commit."""

    def __init__(self, packs: Sequence[_Pack], weights: Mapping[str, float]) -> None:
        self._terms, self._weights = list(weights), np.array(list(weights.values()))
        self._serials = np.concatenate([np.empty(0, np.int64), *(pack.serials for pack in packs)])
        self._lengths = np.concatenate([np.empty(0), *(pack.words.lengths @ _WEIGHTS for pack in packs)])
        commits, terms, frequencies = [np.empty(0, np.intp)], [np.empty(0, np.intp)], [np.empty(0)]
        first_commit = 0
        for pack in packs:
            for number, term in enumerate(self._terms):
                found = pack.words.postings(term)
                commits.append(found.commits.astype(np.intp) + first_commit)
                terms.append(np.full(len(found.commits), number))
                frequencies.append(_WEIGHTS[found.kinds] * found.counts)
            first_commit += len(pack.serials)
        self._row_commits, self._row_terms = np.concatenate(commits), np.concatenate(terms)
        self._row_frequencies = np.concatenate(frequencies)

    def best_commits(self) -> NDArray[np.int64]:
        """The serial numbers of those with any term, the best first. It only finds candidates, so it pools nothing."""
        gains = _saturated(self._row_frequencies, self._lengths[self._row_commits]) * self._weights[self._row_terms]
        scores = np.bincount(self._row_commits, gains, len(self._serials))
        scored = np.flatnonzero(scores)
        return self._serials[scored[(-scores[scored]).argsort()]]

    def of_changes(self, changes: Sequence[Iterable[int]]) -> list[CodeMatch]:
        """Each change is given as the serial numbers of its commits."""
        change_of_serial = {serial: number for number, serials in enumerate(changes) for serial in serials}
        commits = np.flatnonzero(np.isin(self._serials, list(change_of_serial)))
        owners = np.full(len(self._serials), -1)
        owners[commits] = [change_of_serial[serial] for serial in self._serials[commits].tolist()]

        lengths = np.bincount(owners[commits], self._lengths[commits], len(changes)).astype(np.float64)
        frequencies = np.zeros((len(changes), len(self._terms)))
        rows = np.flatnonzero(owners[self._row_commits] >= 0)
        np.add.at(frequencies, (owners[self._row_commits[rows]], self._row_terms[rows]), self._row_frequencies[rows])
        scores = _saturated(frequencies, lengths[:, None]) @ self._weights
        return [
            CodeMatch(score, {self._terms[number] for number in row.nonzero()[0].tolist()})
            for score, row in zip(scores.tolist(), frequencies, strict=True)
        ]


def _saturated(frequencies: Floats, lengths: Floats) -> Floats:
    return frequencies / (frequencies + SATURATION * (1 - NORMALISATION + NORMALISATION * lengths / TYPICAL_LENGTH))
