"""Places the entries of each release, and joins the advisories, unless the last linking's result still holds."""

import json
import marshal
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from hashlib import blake2s
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ...model.advisory import Flaws, Found
from ...model.written import Written
from .. import touchpoints
from ..asks import Asks
from ..columns import Array, listed
from ..entries import Finder, Placement
from ..noted import Noted, hand_out, with_releases
from ..structure import Structure


class Advisories(NamedTuple):
    state: str  # of the databases, and all else that `join` goes by besides the history
    join: Callable[[Structure], Found]


class Notes(NamedTuple):
    noted: Noted
    digests: Array  # by row, of its entries; 0 for none
    flaws: Flaws | None  # None where the stored ones still hold
    report_count: int
    by_asker: dict[int, Any]
    asks: Asks  # of those that were not kept
    kept: set[int]


class Kept(NamedTuple):
    by_asker: Mapping[int, Any] = {}  # less those that looked for a changed row
    changed_masks: Set[int] = frozenset()  # of the changed rows


def find_notes(
    structure: Structure, entries: Sequence[Written], advisories: Advisories, scheme: int, earlier: Kept
) -> Notes:
    structure = replace(structure, asks=Asks())
    finder = Finder(structure)
    entries = with_releases(structure, entries)
    by_asker: dict[int, Any] = {}
    kept: set[int] = set()
    placements: dict[int, Placement] = {}  # by the number of the entry
    marks: dict[int, int] = {}  # likewise. One changes with any entry of its release, which spares a digest of each
    for (release, _), numbers in _by_release(entries).items():
        own = [entries[number] for number in numbers]
        contents = _digest_of_bytes(marshal.dumps(list(map(tuple, own)), 2))  # JSON takes several times as long
        marks.update(zip(numbers, count(contents)))
        asker = _asker(structure.project, finder.span(release), contents)
        if asker in earlier.by_asker and not finder.brought_any(release, earlier.changed_masks):
            by_asker[asker] = earlier.by_asker[asker]
            kept.add(asker)
        else:
            with structure.asks.on_behalf_of(asker):
                by_asker[asker] = finder.place(own)
        placements.update(zip(numbers, map(Placement._make, by_asker[asker]), strict=True))
    asker = _asker(advisories.state, scheme)
    flaws = None
    if asker in earlier.by_asker:
        by_asker[asker] = earlier.by_asker[asker]
        kept.add(asker)
    else:
        flaws, by_asker[asker] = _joined(structure, advisories, asker)
    reports = [(Written(*report), rows) for report, rows in by_asker[asker]]
    noted = hand_out([(entry, placements[number]) for number, entry in enumerate(entries)], reports)
    generated = _digest([path for path, (_, _, is_generated) in noted.counts.items() if is_generated])
    marked = [(hash((marks[at], own.author_at, generated)), own.rows) for at, own in sorted(placements.items())]
    digests = _by_row([*marked, *((_digest(report), rows) for report, rows in reports)], len(structure.table.keys))
    return Notes(noted, digests, flaws, len(reports), by_asker, structure.asks, kept)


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


def _by_row(marked: Iterable[tuple[int, Sequence[int]]], size: int) -> Array:
    """Digests the marks of each row, in their order. Python hashes integers alike in every run."""
    found: dict[int, int] = {}
    for mark, rows in marked:
        for row in rows:
            found[row] = hash((found.get(row, 0), mark))
    digests = np.zeros(size, np.uint32)
    digests[list(found)] = listed(found.values())
    return digests


def _asker(*question: object) -> int:
    """It stays the same while the question does."""
    return -1 - _digest(question)


def _digest(values: object) -> int:
    return _digest_of_bytes(json.dumps(values).encode())


def _digest_of_bytes(data: bytes) -> int:
    return int.from_bytes(blake2s(data, digest_size=6).digest())
