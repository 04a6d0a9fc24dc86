"""Places the entries of each release, and joins the advisories, unless the last linking's result still holds."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from hashlib import blake2s
from typing import Any, NamedTuple

import numpy as np

from ...model.advisory import Flaws, Found
from ...model.written import Changelogs, Written
from .. import touchpoints
from ..asks import Asks
from ..columns import Array
from ..entries import Finder, Placement
from ..masks import union
from ..noted import Noted, hand_out, with_releases
from ..rows import checksum
from ..structure import Structure

_NO_DIGESTS = np.zeros(0, np.uint32)


class Advisories(NamedTuple):
    state: str  # of the databases, and all else that `join` goes by besides the history
    join: Callable[[Structure], Found]


class Summary(NamedTuple):
    """What the notes come to for the source as a whole."""

    question: int  # a digest of all that they go by, besides the commits
    loose: Mapping[str, Sequence[Any]]  # by the key of each entry with no change: its release, and its record's digest
    advisories: Mapping[str, Sequence[str]]  # these two are as in `Noted`
    counts: Mapping[str, Sequence[int]]
    report_count: int


class Notes(NamedTuple):
    summary: Summary
    digests: Array  # by row, of its entries; 0 for none
    noted: Callable[[], Noted]  # most refreshes never need the entries themselves
    flaws: Flaws | None  # None where the stored ones still hold
    by_asker: Mapping[int, str]  # what was found for each, as JSON
    asks: Asks  # of those that were not kept
    kept: Set[int]


class Kept(NamedTuple):
    by_asker: Mapping[int, str] = {}  # less those that looked for a changed row
    changed_masks: Set[int] = frozenset()  # of the changed rows
    summary: Summary | None = None  # None if any asker is left out
    digests: Array = _NO_DIGESTS


def find_notes(
    structure: Structure, changelogs: Changelogs, advisories: Advisories, scheme: int, earlier: Kept
) -> Notes:
    """Keeps the last result whole if it was for the same question, and no release has a row that changed."""
    question = _digest([changelogs.state, advisories.state, scheme])

    @cache
    def worked_out() -> Notes:
        return _notes(replace(structure, asks=Asks()), list(changelogs.entries), advisories, scheme, question, earlier)

    touches_a_release = union(earlier.changed_masks) & structure.releases.release_mask
    if touches_a_release or not earlier.summary or earlier.summary.question != question:
        return worked_out()
    return Notes(
        earlier.summary,
        earlier.digests,
        noted=lambda: worked_out().noted(),
        flaws=None,
        by_asker=earlier.by_asker,
        asks=Asks(),
        kept=earlier.by_asker.keys(),
    )


def _notes(
    structure: Structure, entries: Sequence[Written], advisories: Advisories, scheme: int, question: int, earlier: Kept
) -> Notes:
    finder = Finder(structure)
    entries = with_releases(structure, entries)
    by_asker: dict[int, str] = {}
    kept: set[int] = set()
    placements: dict[int, Placement] = {}  # by the number of the entry
    for (release, _), numbers in _by_release(entries).items():
        own = [entries[number] for number in numbers]
        asker = _asker(structure.project, finder.span(release), _checksum(own), len(own))
        if asker in earlier.by_asker and not finder.brought_any(release, earlier.changed_masks):
            by_asker[asker] = earlier.by_asker[asker]
            kept.add(asker)
        else:
            with structure.asks.on_behalf_of(asker):
                by_asker[asker] = json.dumps(finder.place(own))
        placements.update(zip(numbers, map(Placement._make, json.loads(by_asker[asker])), strict=True))
    asker = _asker(advisories.state, scheme)
    flaws = None
    if asker in earlier.by_asker:
        by_asker[asker] = earlier.by_asker[asker]
        kept.add(asker)
    else:
        flaws, found = _joined(structure, advisories, asker)
        by_asker[asker] = json.dumps(found)
    reports = [(Written(*report), rows) for report, rows in json.loads(by_asker[asker])]
    noted = hand_out([(entry, placements[number]) for number, entry in enumerate(entries)], reports)
    digests = np.zeros(len(structure.table.keys), np.uint32)
    digests[list(noted.by_row)] = list(map(_checksum, noted.by_row.values()))
    loose = {entry.key: (entry.release, _loose_digest(entry, structure)) for entry in noted.loose}
    summary = Summary(question, loose, noted.advisories, noted.counts, len(reports))
    return Notes(summary, digests, lambda: noted, flaws, by_asker, structure.asks, kept)


def _loose_digest(entry: Written, structure: Structure) -> int:
    """Covers all that `loose_record` goes by."""
    commit = structure.table.keys[structure.releases.tags[entry.release]] if entry.release else None
    return _digest([entry, commit, structure.project, structure.forge])


def _by_release(entries: Sequence[Written]) -> dict[tuple[str | None, str], list[int]]:
    """Gives their numbers. Those of no tag go by the version in their heading."""
    found: dict[tuple[str | None, str], list[int]] = {}
    for number, entry in enumerate(entries):
        found.setdefault((entry.release, "" if entry.release else entry.version), []).append(number)
    return found


def _joined(structure: Structure, advisories: Advisories, asker: int) -> Found:
    with structure.asks.on_behalf_of(asker):
        found = advisories.join(structure)
    if found.flaws.every:
        for row in structure.releases.tags.values():  # their ranges are held against each of these
            structure.asks.note(asker, touchpoints.commit(structure.table.keys[row]))
    return found


def _checksum(entries: Iterable[Written]) -> int:
    """It tells a tuple from a list. Were a parser to give one, stored entries would be placed once more."""
    return checksum(tuple(map(tuple, entries)))


def _asker(*question: object) -> int:
    """It stays the same while the question does."""
    return -1 - _digest(question)


def _digest(values: object) -> int:
    return int.from_bytes(blake2s(json.dumps(values).encode(), digest_size=6).digest())
