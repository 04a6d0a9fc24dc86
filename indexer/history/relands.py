"""Links each change that lands again to the one that was reverted."""

from collections.abc import Iterable, Iterator

from ..conventions.titles import bare_title, is_chore, relanded_title
from ..model.record import number_for
from . import touchpoints
from .reverts import Reverts, latest_before
from .structure import Structure
from .thresholds import LATEST_COPY


def find_relands(structure: Structure, reverts: Reverts, reverted_elsewhere: Iterable[int]) -> dict[int, list[int]]:
    """By the later landing. It comes back under its old title, or in a message that says so.

    `reverted_elsewhere` has the rows that a revert undid, of those that are not to be linked.
    """
    reverts_of: dict[int, list[int]] = {}
    for revert in sorted(reverts.shown, key=structure.graph.positions.__getitem__):
        for row in reverts.shown[revert]:
            reverts_of.setdefault(row, []).append(revert)
    relands: dict[int, dict[int, None]] = {}
    for again, row in (*_by_title(structure, {*reverts_of, *reverted_elsewhere}), *_declared(structure)):
        structure.asks.join(again, [row])
        if again not in reverts.undone and latest_before(structure, reverts_of.get(row, []), again) is not None:
            relands.setdefault(again, {})[row] = None
    for again, row in list(_whole_merges(structure, relands)):
        if row in reverts_of:
            relands.setdefault(again, {})[row] = None
    return {again: sorted(rows, key=structure.graph.positions.__getitem__) for again, rows in relands.items()}


def _declared(structure: Structure) -> Iterator[tuple[int, int]]:
    for again, said in structure.references.items():
        yield from ((again, structure.find(again, commit)) for commit in (*said.relanded_hashes, *said.picked_hashes))
        if said.relanded_pulls:
            yield from ((again, row) for row in structure.pulls(again, said.relanded_pulls).values())


def _by_title(structure: Structure, undone: set[int]) -> Iterator[tuple[int, int]]:
    """Each with the last reverted merge and the last reverted commit of its title."""
    table, changes = structure.table, structure.changes
    reverted: dict[int, tuple[list[int], list[int]]] = {}
    for row in sorted(undone, key=structure.graph.positions.__getitem__):
        commits, merges = reverted.setdefault(table.title_keys[row], ([], []))
        if row in changes.members:
            merges.append(row)
        else:
            commits.append(row)
    reverted.pop(0, None)
    for again in structure.rows if reverted else ():
        says_so = relanded_title(changes.title(again))
        title_key = number_for(says_so) if says_so else table.title_keys[again]
        for rows in reverted.get(title_key, ()):
            structure.asks.note(again, touchpoints.title(title_key))
            last = latest_before(structure, rows, again)
            if last is not None and (says_so or _is_the_same(structure, again, last)):
                yield again, last


def _is_the_same(structure: Structure, again: int, row: int) -> bool:
    table, changes = structure.table, structure.changes
    # A commit that is titled as a whole merge stands for it only if it is a change of its own.
    if row in changes.members and changes.leads[again] != again:
        return False
    same_author = table.author_keys[again] == table.author_keys[row]
    if same_author and table.authored[again] == table.authored[row]:
        return True
    if is_chore(bare_title(changes.title(row))) or table.dates[again] - table.dates[row] > LATEST_COPY:
        return False
    return table.shares_a_file(again, row) if table.files[again] or table.files[row] else same_author


def _whole_merges(structure: Structure, relands: dict[int, dict[int, None]]) -> Iterator[tuple[int, int]]:
    """A second try often rewords or squashes some commits. It is all of the first if it has all of its files."""
    table, leads = structure.table, structure.changes.leads
    for again, rows in relands.items():
        for first in {leads[row] for row in rows if leads[row] != row}:
            if table.files[first] and table.files_of(first) <= table.files_of(leads[again]):
                yield leads[again], first
