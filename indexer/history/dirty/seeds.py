"""Finds the rows that differ from the last linking's, and whoever looked for them."""

import numpy as np

from .. import touchpoints
from ..columns import Array, among, flags, listed, padded
from ..structure import Structure
from ..table import CommitTable
from .memory import Asked, Facts, Memory
from .places import Partners

_HALF = 32


def changed_rows(structure: Structure, facts: Facts, memory: Memory, partners: Partners) -> Array:
    """By row, whether it is new or lost, or the first steps say anything else of it or of its change."""
    graph, earlier = structure.graph, memory.outline.graph
    size, known = len(graph.positions), len(earlier.positions)
    is_reached, was_reached = np.asarray(graph.positions) >= 0, np.asarray(earlier.positions) >= 0
    differs = is_reached[:known] != was_reached
    columns = zip(
        (*facts, graph.mergers, graph.brought), (*memory.facts, earlier.mergers, earlier.brought), strict=True
    )
    for now, before in columns:
        differs |= np.asarray(now)[:known] != before
    differs |= _in_other_refs(structure, memory, partners)
    changed = padded(differs & was_reached, is_reached)
    changed[_reordered(np.asarray(earlier.order), np.asarray(graph.positions))] = True
    leads = flags(size, np.concatenate([facts.leads[changed], memory.facts.leads[changed[:known]]]))
    whole: Array = changed | leads[facts.leads]
    return whole


def _in_other_refs(structure: Structure, memory: Memory, partners: Partners) -> Array:
    ancestry, old_numbers = structure.ancestry, memory.findings.standing_numbers
    pairs = old_numbers.astype(np.int64) << _HALF | ancestry.mask_numbers[: len(old_numbers)]

    def has_moved(pair: int) -> bool:
        old, new = divmod(pair, 1 << _HALF)
        return not partners.agree(memory.standings[old].masks.contains, ancestry.distinct_masks[new])

    in_order = np.sort(pairs)
    distinct = in_order[np.diff(in_order, prepend=-1) != 0]
    return among(pairs, listed(filter(has_moved, distinct.tolist())))


def _reordered(old_order: Array, positions: Array) -> Array:
    """Gives rows without which the others are in the same order as before: those that went ahead, or fell behind."""
    rows = old_order[positions[old_order] >= 0]
    now = positions[rows]
    ahead = now != np.maximum.accumulate(now)
    behind = now != np.minimum.accumulate(now[::-1])[::-1]
    fewer: Array = rows[min(ahead, behind, key=np.count_nonzero)]
    return fewer


def askers_of(changed: Array, table: CommitTable, facts: Facts, memory: Memory) -> Array:
    """Gives those who looked for a touchpoint of a changed row. The table still has the lost commits."""
    rows = np.flatnonzero(changed)
    times = np.minimum(table.numbers["dates"][rows], table.numbers["authored"][rows])
    counts = table.numbers["touchpoint_counts"][rows]
    timed = _concerned(memory.asked, table.touchpoints_of(changed), np.repeat(times, counts))
    # What follows from the rest of the history is not among a row's own touchpoints.
    derived: set[int] = set()
    for own, chosen in ((facts, rows), (memory.facts, rows[rows < len(memory.facts.prs)])):
        derived.update(map(touchpoints.pull, set(own.prs[chosen].tolist()) - {0}))
        givers = own.title_rows[chosen]
        if len(givers := givers[givers != chosen]):
            derived.update(table.touchpoints_of(flags(len(changed), givers)).tolist())
    concerned: Array = memory.asked.askers[timed | among(memory.asked.touchpoints, listed(derived))]
    return concerned


def _concerned(asked: Asked, found: Array, times: Array) -> Array:
    """By ask, whether its touchpoint is among those found, at a time within its horizon."""
    if not len(found):
        return np.zeros(len(asked.askers), bool)
    earliest_first = np.lexsort((times, found))
    found, times = found[earliest_first], times[earliest_first]
    at = np.minimum(np.searchsorted(found, asked.touchpoints), len(found) - 1)
    concerned: Array = (found[at] == asked.touchpoints) & (times[at] <= asked.horizons)
    return concerned
