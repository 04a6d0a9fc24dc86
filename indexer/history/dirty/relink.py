"""Links a source. A first build is the case in which every row is dirty."""

import json
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...model.record import number_for
from ...model.refs import Correction
from ...model.written import Changelogs
from .. import touchpoints
from ..columns import Array, among, column, flags, listed
from ..link import Compare, Elsewhere, History, link
from ..standings import Outcomes, Standing, find_standings
from ..structure import Outline, Structure
from ..table import CommitTable
from .clusters import concerned_rows, whole_clusters, with_findings
from .memory import Asked, Facts, Findings, Memory
from .notes import Advisories, Kept, Notes, find_notes
from .places import Partners, Roles
from .seeds import askers_of, changed_rows


class Given(NamedTuple):
    """What linking goes by, besides the commits and the refs."""

    changelogs: Changelogs
    advisories: Advisories
    compare: Compare
    corrections: Sequence[Correction]
    is_alone: bool = True  # sources that share changes are linked whole
    marked: Collection[int] = ()  # the rows that are dirty for a reason that only the caller knows


class Relinked(NamedTuple):
    history: History  # of the dirty rows
    standings: Sequence[Standing]  # theirs
    outcomes: Outcomes
    notes: Notes
    memory: Memory


class _Start(NamedTuple):
    """What is left of the last linking, in today's terms."""

    is_dirty: Array
    findings: Findings
    asked: Asked
    notes: Kept = Kept()
    standings: Sequence[Standing] = ()
    outcomes: Sequence[int] = ()


def relink(structure: Structure, read: CommitTable, memory: Memory | None, given: Given) -> Relinked:
    """`read` is the table in which the lost commits are not yet blank."""
    facts, roles, outcomes = Facts.of(structure), Roles.of(structure), Outcomes(structure)
    scheme = _scheme(structure)
    settings = [structure.project, structure.forge, given.is_alone]
    people = structure.census.people
    if memory and memory.settings == settings and given.is_alone and memory.roles.named and roles.named:
        start = _resumed(structure, read, facts, roles, memory)
        start = _with_new_outcomes(start, outcomes) if scheme != memory.scheme else start
        start.is_dirty[_renamed(structure, people.items() ^ memory.people.items())] = True
    else:
        size = len(structure.table.keys)
        start = _Start(np.ones(size, bool), Findings.none(size), Asked.of(structure.asks))
    notes = find_notes(structure, given.changelogs, given.advisories, scheme, start.notes)
    has_other_entries = notes.digests != start.findings.entry_digests
    is_dirty = start.is_dirty | has_other_entries | flags(len(start.is_dirty), given.marked)

    history, findings, is_dirty = _link_until_closed(structure, is_dirty, start.findings, given)
    standings = find_standings(history)
    numbers, digests = _numbered(start, is_dirty, history.structure, standings, outcomes)
    memory = Memory(
        Outline(structure.graph, structure.census),
        facts,
        roles,
        findings._replace(standing_numbers=numbers, entry_digests=notes.digests),
        _still_asked(start.asked, is_dirty, notes).joined(Asked.of(history.structure.asks), Asked.of(notes.asks)),
        list(digests),
        list(digests.values()),
        scheme,
        settings,
        people,
        notes.by_asker,
        notes.summary,
    )
    return Relinked(history, standings, outcomes, notes, memory)


def _scheme(structure: Structure) -> int:
    """Digests all that an outcome depends on besides its standing. Only the order of places counts."""
    releases, keys, positions = structure.releases, structure.table.keys, structure.graph.positions
    tags = sorted(releases.tags.items(), key=lambda pair: (positions[pair[1]], pair[0]))
    series = [(each.package, [release._replace(place=0) for release in each.releases]) for each in releases.series]
    return number_for(json.dumps([[(tag, keys[row]) for tag, row in tags], series, list(releases.lines)]))


def _resumed(structure: Structure, read: CommitTable, facts: Facts, roles: Roles, memory: Memory) -> _Start:
    ancestry, size = structure.ancestry, len(structure.table.keys)
    partners = Partners(read, memory.roles, roles, partial(_old_mask, memory), ancestry.masks.__getitem__)
    changed = changed_rows(structure, facts, memory, partners)
    askers = askers_of(changed, read, facts, memory)
    findings = memory.findings.for_rows(size)
    concerned_notes = set(askers[askers < 0].tolist())
    notes = Kept(
        {asker: found for asker, found in memory.notes.items() if asker not in concerned_notes},
        {ancestry.distinct_masks[number] for number in set(ancestry.mask_numbers[changed].tolist())},
        None if concerned_notes else memory.summary,
        findings.entry_digests,
    )
    standings = partners.translated(memory.standings)
    is_dirty = changed | flags(size, askers[askers >= 0])
    return _Start(is_dirty, findings, memory.asked, notes, standings, memory.outcomes)


def _old_mask(memory: Memory, row: int) -> int:
    positions = memory.outline.graph.positions
    if row >= len(positions) or positions[row] < 0:
        return 0
    standing: Standing = memory.standings[memory.findings.standing_numbers[row]]
    return standing.masks.contains


def _with_new_outcomes(start: _Start, outcomes: Outcomes) -> _Start:
    """Marks the rows that a new, moved or lost release concerns."""
    differs = np.array(list(map(outcomes.digest, start.standings))) != start.outcomes
    return start._replace(is_dirty=start.is_dirty | differs[start.findings.standing_numbers])


def _renamed(structure: Structure, names: Collection[tuple[str, str]]) -> Array:
    return listed(row for name, _ in names for row in structure.table.having(touchpoints.author(name)))


def _link_until_closed(
    structure: Structure, is_dirty: Array, earlier: Findings, given: Given
) -> tuple[History, Findings, Array]:
    """Linking may join a dirty row to a clean one. Then that one's cluster is dirty too, and they are linked again."""
    leads = np.asarray(structure.changes.leads)
    while True:
        is_dirty = whole_clusters(is_dirty, earlier.clusters, leads)
        reverted = np.flatnonzero(earlier.is_reverted & ~is_dirty).tolist()
        elsewhere = Elsewhere(column(np.where(is_dirty, -1, earlier.picked)), reverted)
        history = link(structure.among(is_dirty), elsewhere, given.compare, given.corrections)
        findings = with_findings(earlier, history, is_dirty)
        if is_dirty.all() or is_dirty[concerned := concerned_rows(history, earlier, findings)].all():
            return history, findings, is_dirty
        is_dirty = is_dirty | concerned


def _numbered(
    start: _Start, is_dirty: Array, structure: Structure, standings: Sequence[Standing], outcomes: Outcomes
) -> tuple[Array, dict[Standing, int]]:
    """Gives the number of each row's standing, and the distinct standings in that order with their outcomes."""
    is_kept = ~is_dirty & (np.asarray(structure.graph.positions) >= 0)
    old_numbers = start.findings.standing_numbers[is_kept]
    used = np.flatnonzero(np.bincount(old_numbers)).tolist()
    digests = {start.standings[number]: start.outcomes[number] for number in used}
    digests |= {standing: outcomes.digest(standing) for standing in dict.fromkeys(standings)}
    number_of = dict(zip(digests, range(len(digests)), strict=True))
    renumbered = np.zeros(len(start.standings), np.int32)
    renumbered[used] = [number_of[start.standings[number]] for number in used]
    numbers = np.zeros(len(is_dirty), np.int32)
    numbers[is_kept] = renumbered[old_numbers]
    numbers[structure.rows] = list(map(number_of.__getitem__, standings))
    return numbers, digests


def _still_asked(asked: Asked, is_dirty: Array, notes: Notes) -> Asked:
    is_a_row = asked.askers >= 0
    is_clean_row = is_a_row & ~is_dirty[np.where(is_a_row, asked.askers, 0)]
    return asked.only(is_clean_row | among(asked.askers, listed(notes.kept)))
