"""Tells which commits form one change: a merge of a topic stands for the commits that it brought."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from ..conventions.titles import are_alike, names_a_backport
from .graph import Graph
from .releases.map import ReleaseMap
from .rows import MERGES_A_LINE, MIRRORED, ONE_FOLDER, PULL_MESSAGE, UNTITLED
from .table import CommitTable
from .thresholds import LATEST_COPY


class Changes(NamedTuple):
    leads: list[int]  # by row: the merge that stands for it, else the row itself
    members: dict[int, list[int]]  # a merge's commits, oldest first
    prs: list[int]  # by row: a lead's pull request; 0 for none
    by_number: dict[int, int]  # see `pull_key`
    reused: dict[int, list[int]]  # by the same key: later pull requests with that number, as a fork has
    titles: list[str]  # by row; a merge that says nothing has its first commit's


def pull_key(table: CommitTable, row: int, number: int) -> int:
    """A mirror holds its own pull requests and its upstream's, which must not mix."""
    return -number if table.shapes[row] & MIRRORED else number


def find_changes(
    table: CommitTable, graph: Graph, releases: ReleaseMap, cut_off: Set[str], *, closes_pulls: bool
) -> Changes:
    imported = _imported(table, graph, cut_off) if releases.lines else set()
    prs = _numbers(table, graph, closes_pulls=closes_pulls)
    for row in imported:
        prs[row] = 0
    leads, members = _without_squashed_pulls(table, graph, _owners(table, graph, releases, imported), prs)
    numbered = [row for row in reversed(graph.order) if prs[row] and leads[row] == row]
    numbered.sort(key=table.is_merge)  # a merge wins over a subject that only cites it
    by_number = {pull_key(table, row, prs[row]): row for row in numbered}
    titles = _titles(table, graph, members)
    reused: dict[int, list[int]] = {}
    for row in sorted(numbered, key=lambda row: (table.dates[row], graph.positions[row])):
        key = pull_key(table, row, prs[row])
        is_on_a_line = graph.mergers[row] < 0  # else a contributor merged it in their own fork
        if is_on_a_line and row != by_number[key] and _is_another_pull(table, titles, row, by_number[key]):
            reused.setdefault(key, []).append(row)
    return Changes(leads, members, prs, by_number, reused, titles)


def _is_another_pull(table: CommitTable, titles: list[str], row: int, first: int) -> bool:
    """A copy keeps the number too, and so may a subject that only cites a merge."""
    age = table.dates[row] - table.dates[first]
    may_cite = table.is_merge(first) and not table.is_merge(row) and age <= LATEST_COPY
    may_copy = names_a_backport(titles[row]) or are_alike(titles[row], titles[first])
    return age > 0 and not (may_cite or may_copy or table.shapes[row] & UNTITLED)


def _numbers(table: CommitTable, graph: Graph, *, closes_pulls: bool) -> list[int]:
    prs = list(table.prs)
    if closes_pulls:
        for row, said in table.references.items():
            prs[row] = said.closing_line or prs[row]
    for merge, said in table.references.items():
        if not said.batch:
            continue
        # bors merges several at once. Each number belongs to the parent in the same place.
        tips = list(zip(table.parents(merge)[1:], said.batch, strict=False))
        for row, number in reversed(tips):
            while row >= 0 and graph.mergers[row] == merge:
                prs[row] = number
                row = table.first_parents[row]
    return prs


def _imported(table: CommitTable, graph: Graph, cut_off: Set[str]) -> set[int]:
    """The commits of another repository that was merged into a folder of this one. Its numbers are not ours."""
    found: set[int] = set()
    for row in graph.order:
        if table.first_parents[row] < 0:
            merge = graph.mergers[row]
            is_graft = merge >= 0 and table.shapes[merge] & (ONE_FOLDER | MIRRORED) == ONE_FOLDER
            is_imported = is_graft and table.keys[row] not in cut_off and not table.shapes[row] & MIRRORED
        else:
            is_imported = table.first_parents[row] in found and found.issuperset(table.parents(row))
        if is_imported:
            found.add(row)
    return found


def _owners(table: CommitTable, graph: Graph, releases: ReleaseMap, imported: Set[int]) -> list[int]:
    """By row, the merge that it belongs to; -1 for none. A pull request within another stays a change of its own."""
    shapes = table.shapes
    owners = [-1] * len(table.keys)
    on_branches = _first_parents_of(table, (releases.branches[line] for line in releases.lines))
    tagged = set(releases.tagged_rows())
    on_lines = on_branches | _first_parents_of(table, tagged)
    # Without parents, a merge within a pull request may bring in any of the main line.
    has_parents = _gives_every_parent(table)

    def is_topic(merge: int) -> bool:
        side = table.second_parents[merge]
        is_other = shapes[merge] & MERGES_A_LINE or table.says(merge).batch or side in on_lines or side in imported
        return bool(releases.lines) and not is_other

    for row in reversed(graph.order):
        merge = graph.mergers[row]
        if merge < 0 or not (has_parents or row in table.parents(merge)):
            continue
        if row in on_branches and not _is_cut_from(table, graph, merge, tagged):
            continue
        is_a_pull = shapes[row] & PULL_MESSAGE and (table.is_merge(row) or not table.says(row).picked_hashes)
        if is_a_pull:
            continue
        if shapes[merge] & PULL_MESSAGE:
            owners[row] = merge
        elif has_parents and not table.says(merge).batch and (row in imported) == (merge in imported):
            if owners[merge] >= 0:
                owners[row] = owners[merge]
            elif is_topic(merge):
                owners[row] = merge
    return owners


def _is_cut_from(table: CommitTable, graph: Graph, merge: int, tagged: Set[int]) -> bool:
    """A branch that starts at the one commit of a pull request might as well start at its merge."""
    side = table.second_parents[merge]
    is_plain = graph.brought.get(merge) == 1 and table.parents(side) == [table.first_parents[merge]]
    return is_plain and side not in tagged and bool(table.shapes[merge] & PULL_MESSAGE)


def _gives_every_parent(table: CommitTable) -> bool:
    """Most logs give the parents of merges alone."""
    return any(first >= 0 > second for first, second in zip(table.first_parents, table.second_parents, strict=True))


def _first_parents_of(table: CommitTable, tips: Iterable[int]) -> set[int]:
    found: set[int] = set()
    for row in tips:
        while row >= 0 and row not in found:
            found.add(row)
            row = table.first_parents[row]
    return found


def _without_squashed_pulls(
    table: CommitTable, graph: Graph, owners: list[int], prs: list[int]
) -> tuple[list[int], dict[int, list[int]]]:
    """One "(#12)" inside a pull request is usually an issue. Several are squashed pull requests, merged up together."""
    first_with_number = {prs[row]: row for row in reversed(graph.order) if prs[row]}
    squashes: dict[int, list[int]] = {}
    for row in first_with_number.values():
        if owners[row] >= 0 and prs[row] != prs[owners[row]]:
            squashes.setdefault(owners[row], []).append(row)
    apart = {row for merge, rows in squashes.items() if len(rows) > 1 or not prs[merge] for row in rows}
    leads = list(range(len(table.keys)))
    members: dict[int, list[int]] = {}
    for row in graph.order:
        if owners[row] >= 0 and row not in apart:
            leads[row] = owners[row]
            members.setdefault(owners[row], []).append(row)
    return leads, members


def _titles(table: CommitTable, graph: Graph, members: dict[int, list[int]]) -> list[str]:
    titles = list(table.titles)
    for row in graph.order:
        shape = table.shapes[row]
        if shape & UNTITLED or (row in members and not shape & PULL_MESSAGE and titles[row].startswith("Merge ")):
            commits = (member for member in members.get(row, ()) if not table.is_merge(member))
            giver = next(commits, table.second_parents[row])
            if giver >= 0 and titles[giver]:
                titles[row] = titles[giver]
    return titles
