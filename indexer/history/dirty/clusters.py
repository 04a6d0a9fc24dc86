"""A *cluster* is the rows that rules have joined, with the rest of their changes. It is linked whole or not at all."""

from collections.abc import Iterable

import numpy as np

from .. import touchpoints
from ..columns import Array, flags, listed
from ..link import History
from .memory import Findings


def whole_clusters(is_dirty: Array, clusters: Array, leads: Array) -> Array:
    """The clusters are those of the last linking, and the leads those of now."""
    while True:
        grown = flags(len(leads), clusters[is_dirty])[clusters]
        grown = flags(len(leads), leads[grown])[leads]
        if np.array_equal(grown, is_dirty):
            return is_dirty
        is_dirty = grown


def with_findings(earlier: Findings, history: History, is_dirty: Array) -> Findings:
    """Puts in what was found for the dirty rows, but for their standings and entries."""
    size, leads = len(is_dirty), np.asarray(history.structure.changes.leads)
    picked = np.where(is_dirty, -1, earlier.picked)
    picked[list(history.said)] = [claim.last_origin for claim in history.said.values()]
    undone = flags(size, (row for rows in history.reverts.shown.values() for row in rows))
    return earlier._replace(
        clusters=np.where(is_dirty, _lowest_leads(leads, history.structure.asks.joined), earlier.clusters),
        picked=picked,
        is_reverted=np.where(is_dirty, undone, earlier.is_reverted),
    )


def _lowest_leads(leads: Array, joined: Iterable[tuple[int, int]]) -> Array:
    towards: dict[int, int] = {}

    def lowest(lead: int) -> int:
        passed = []
        while lead in towards:
            passed.append(lead)
            lead = towards[lead]
        towards.update(dict.fromkeys(passed, lead))
        return lead

    for pair in leads[np.array(list(joined), np.int64).reshape(-1, 2)].tolist():
        lower, higher = sorted(map(lowest, pair))
        if lower != higher:
            towards[higher] = lower
    by_lead = np.arange(len(leads), dtype=np.int32)
    by_lead[list(towards)] = list(map(lowest, list(towards)))
    by_row: Array = by_lead[leads]
    return by_row


def concerned_rows(history: History, earlier: Findings, now: Findings) -> Array:
    """By row, whether linking joined it to a dirty row, or changed what it knows from `Elsewhere`."""
    table, changes = history.structure.table, history.structure.changes
    rows = [other for _, other in history.structure.asks.joined]
    for title_key in set(table.numbers["title_keys"][earlier.is_reverted != now.is_reverted].tolist()) - {0}:
        rows += table.having(touchpoints.title(title_key))
        rows += changes.with_borrowers(table.having(touchpoints.relanding(title_key)))
    firsts = table.numbers["first_parents"]
    follows_a_new_pick = (earlier.picked != now.picked)[firsts] & (firsts >= 0)
    concerned: Array = flags(len(firsts), listed(rows)) | follows_a_new_pick
    return concerned
