"""Tells which merge each commit belongs to. The rules are applied to all rows at once, as columns of Booleans."""

from collections.abc import Iterable, Set

import numpy as np

from .columns import Array, flags
from .graph import Graph
from .releases.map import ReleaseMap
from .rows import MERGES_A_BATCH, MERGES_A_LINE, MIRRORED, NAMES_PICKED_HASHES, ONE_FOLDER, PULL_MESSAGE
from .table import CommitTable


def find_imported(table: CommitTable, graph: Graph, cut_off: Set[str]) -> set[int]:
    """The commits of another repository that was merged into a folder of this one. Its numbers are not ours."""
    roots = np.flatnonzero(table.numbers["first_parents"] < 0).tolist()
    found = {row for row in roots if _is_grafted(table, graph, row) and table.keys[row] not in cut_off}
    if found:
        for row in graph.order[min(graph.positions[root] for root in found) :]:
            if table.first_parents[row] in found and found.issuperset(table.parents(row)):
                found.add(row)
    return found


def _is_grafted(table: CommitTable, graph: Graph, root: int) -> bool:
    merge = graph.mergers[root]
    is_graft = merge >= 0 and table.shapes[merge] & (ONE_FOLDER | MIRRORED) == ONE_FOLDER
    return is_graft and not table.shapes[root] & MIRRORED


def find_owners(table: CommitTable, graph: Graph, releases: ReleaseMap, imported: Array) -> Array:
    """By row, the merge that it belongs to; -1 for none. A pull request within another stays a change of its own."""
    mergers, sides = np.asarray(graph.mergers), table.numbers["second_parents"]
    is_pull_message, is_batch = table.has_shape(PULL_MESSAGE), table.has_shape(MERGES_A_BATCH)
    on_branches = _first_parents_of(table, graph, (releases.branches[line] for line in releases.lines))
    on_lines = on_branches | _first_parents_of(table, graph, releases.tagged_rows())
    has_parents = _gives_every_parent(table)

    may_belong = mergers >= 0
    if not has_parents:  # then a merge within a pull request may bring in any of the main line
        may_belong &= _is_a_parent_of_its_merger(table, mergers)
    may_belong &= ~on_branches | _is_cut_from(table, graph, releases)[mergers]
    may_belong &= ~(is_pull_message & ((sides >= 0) | ~table.has_shape(NAMES_PICKED_HASHES)))
    owners = np.where(may_belong & is_pull_message[mergers], mergers, -1)
    if not has_parents:
        return owners

    # Within any other merge, a commit belongs where that merge does, or to the merge itself if it brings a topic.
    brings_a_line = table.has_shape(MERGES_A_LINE) | on_lines[sides] | imported[sides]
    is_topic = ~(brings_a_line | is_batch) & bool(releases.lines)
    fallbacks = np.where(is_topic[mergers], mergers, -1)
    inherits = may_belong & ~is_pull_message[mergers] & ~is_batch[mergers] & (imported == imported[mergers])
    outermost_first = np.asarray(graph.order)[::-1]
    for merge in outermost_first[(inherits & (np.asarray(graph.brought) > 0))[outermost_first]].tolist():
        outer = owners[mergers[merge]]
        owners[merge] = outer if outer >= 0 else fallbacks[merge]
    return np.where(inherits, np.where(owners[mergers] >= 0, owners[mergers], fallbacks), owners)


def _is_a_parent_of_its_merger(table: CommitTable, mergers: Array) -> Array:
    found: Array = table.numbers["second_parents"][mergers] == np.arange(len(mergers))
    for merge, parents in table.more_parents.items():
        found[[parent for parent in parents if mergers[parent] == merge]] = True
    return found


def _is_cut_from(table: CommitTable, graph: Graph, releases: ReleaseMap) -> Array:
    """By merge. A branch that starts at the one commit of a pull request might as well start at its merge."""
    firsts, sides = table.numbers["first_parents"], table.numbers["second_parents"]
    is_plain = (np.asarray(graph.brought) == 1) & (firsts >= 0) & (firsts[sides] == firsts) & (sides[sides] < 0)
    is_tagged = flags(len(sides), releases.tagged_rows())
    found: Array = is_plain & ~is_tagged[sides] & table.has_shape(PULL_MESSAGE)
    return found


def _gives_every_parent(table: CommitTable) -> bool:
    """Most logs give the parents of merges alone."""
    return bool(np.any((table.numbers["first_parents"] >= 0) & (table.numbers["second_parents"] < 0)))


def _first_parents_of(table: CommitTable, graph: Graph, tips: Iterable[int]) -> Array:
    found: set[int] = set()
    spine_size = 0
    for row in tips:
        while row >= 0 and row not in found and not graph.is_on_the_spine(row):
            found.add(row)
            row = table.first_parents[row]
        if row >= 0 and row not in found:
            spine_size = max(spine_size, graph.positions[row] + 1)
    start = np.asarray(graph.order)[:spine_size]
    return flags(len(table.keys), found) | flags(len(table.keys), start[np.asarray(graph.mergers)[start] < 0])
