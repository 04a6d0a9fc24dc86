"""Places the entries of each release, and joins the advisories, unless the last linking's result still holds."""

import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from hashlib import blake2s
from typing import Any, NamedTuple

from ...model.advisory import Flaws
from ...model.written import Written
from .. import touchpoints
from ..asks import Asks
from ..entries import Finder, Placement
from ..flaws.find import Found
from ..noted import Noted, hand_out, with_releases
from ..structure import Structure


class Advisories(NamedTuple):
    state: str  # of the databases, and all else that `join` goes by besides the history
    join: Callable[[Structure], Found]


class Notes(NamedTuple):
    noted: Noted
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
    for (release, _), numbers in _by_release(entries).items():
        own = [entries[number] for number in numbers]
        asker = _asker(structure.project, finder.span(release), list(map(tuple, own)))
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
    return Notes(noted, flaws, len(reports), by_asker, structure.asks, kept)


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


def _asker(*question: object) -> int:
    """It stays the same while the question does."""
    return -1 - int.from_bytes(blake2s(json.dumps(question).encode(), digest_size=6).digest())
