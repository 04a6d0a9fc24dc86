"""The links that a record keeps, and the change that it folds under."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..types import Evidence
from .changes import pull_key
from .copies.settle import Pick
from .link import History
from .reverts import whole
from .rows import PULL_MESSAGE


class Links(NamedTuple):
    """What only some commits have. Other commits are named by their keys."""

    backport: bool = False
    backported: bool = False
    reverted: bool = False
    same_as: str | None = None
    picks: Sequence[str] = ()
    evidence: Sequence[Evidence] = ()
    partly_picks: Sequence[str] = ()
    does_more: bool = False  # than what it picks
    cherry_pick_of: Sequence[int] = ()
    undoes: Sequence[str] = ()
    redoes: Sequence[str] = ()
    follows: Sequence[str] = ()
    followed: bool = False
    security: bool = False


def find_links(history: History) -> dict[int, Links]:
    structure, copies, undoes = history.structure, history.copies, history.reverts.shown
    keys, leads = structure.table.keys, structure.changes.leads
    same, redoes = copies.steps | copies.same, find_redoes(history)
    picks = copies.picks | {row: copies.picks[leads[row]] for row in copies.steps}
    backports = _backports(history, picks)
    reverted = {row for row, effect in history.effects.items() if not effect.some & _home(history, row)}
    backported = _backported(history, (pick for row in backports - reverted for pick in picks.get(row, ())))
    followed = _whole_changes(history, (row for rows in history.follows.values() for row in rows))
    naming = (row for row, said in structure.table.references.items() if said.advisories or said.is_private_fix)
    security = _whole_changes(history, naming)
    links = {}
    for row in backports.union(backported, reverted, followed, security, picks, undoes, redoes, history.follows):
        own = picks.get(row, ())
        links[row] = Links(
            backport=row in backports,
            backported=row in backported,
            reverted=row in reverted,
            same_as=keys[same[row]] if row in same else None,
            picks=[keys[pick.origin] for pick in own],
            evidence=[pick.evidence for pick in own],
            partly_picks=[keys[pick.origin] for pick in own if not pick.is_whole],
            does_more=row in copies.picks and row not in copies.only_picks,
            cherry_pick_of=_picked_numbers(history, row, own) if row in backports else (),
            undoes=sorted(keys[target] for target in undoes.get(row, ())),
            redoes=sorted(keys[target] for target in redoes.get(row, ())),
            follows=[keys[target] for target in history.follows.get(row, ())],
            followed=row in followed,
            security=row in security,
        )
    return links


def find_redoes(history: History) -> dict[int, list[int]]:
    """By row on a line, what it lands again or brings back."""
    structure, undoes = history.structure, history.reverts.shown
    redoes = {row: whole(structure, row, rows) for row, rows in history.relands.items() if structure.is_on_a_line(row)}
    for row, rows in undoes.items():
        if again := [target for revert in rows for target in undoes.get(revert, ()) if target not in rows]:
            redoes[row] = list(dict.fromkeys([*again, *history.reverts.reapplied.get(row, ())]))
    return redoes


def find_roots(history: History) -> list[int]:
    """For each row, the row that leads its change."""
    table, changes = history.structure.table, history.structure.changes
    steps = history.copies.steps | history.copies.same
    for row, picks in history.copies.picks.items():
        # A batch of picks that names none of them is a change of its own. Each commit folds into its origin.
        is_named = row in history.claims and history.claims[row].evidence in ("trailer", "reference")
        if row in history.copies.only_picks and row in history.structure.off_main and (is_named or len(picks) == 1):
            steps.setdefault(row, picks[0].origin)
    for row, number in enumerate(changes.prs):
        # The same pull request, merged twice. Equal numbers alone may come from a history that was imported.
        if number and table.shapes[row] & PULL_MESSAGE and row not in steps:
            first = changes.by_number.get(pull_key(table, row, number), row)
            if first != row and table.titles[first] == table.titles[row]:
                steps[row] = first
    ends = {row: _end_of_chain(table.keys, changes.leads, steps, row) for row in steps}
    roots = list(changes.leads)
    for row, end in ends.items():
        roots[row] = end
        for member in changes.members.get(row, ()):
            roots[member] = ends.get(member, end)
    return roots


def _end_of_chain(keys: Sequence[str], leads: Sequence[int], steps: Mapping[int, int], row: int) -> int:
    passed: dict[int, None] = {}
    while row not in passed:
        passed[row] = None
        row = steps.get(row, leads[row])
    # Messages can name each other in a circle; any member of it will do, as long as it is always the same.
    chain = list(passed)
    return min(chain[chain.index(row) :], key=keys.__getitem__)


def _backports(history: History, picks: Mapping[int, Sequence[Pick]]) -> set[int]:
    """A copy on a topic branch, or within the same releases, is none. Nor is what brings a fix to the main line."""
    structure, found = history.structure, set()
    for row in filter(structure.is_on_a_line, picks):
        earlier = (pick.origin for pick in picks[row] if structure.rank(pick.origin) < structure.rank(row))
        if any(structure.goes_further(row, origin) for origin in earlier):
            found.add(row)
    for row, claim in history.claims.items():
        if not claim.origins and row not in picks and structure.is_on_a_line(row):  # its origin is not indexed
            found.update([row, *(structure.changes.members.get(row, ()) if claim.numbers else ())])
    return found


def _backported(history: History, picks: Iterable[Pick]) -> set[int]:
    structure, changes = history.structure, history.structure.changes
    found = {pick.origin for pick in picks if pick.is_whole}
    found.update(member for row in list(found) for member in changes.members.get(row, ()))
    # Its commits may have been picked one by one.
    masks, lines = structure.ancestry.masks, structure.releases.line_mask
    return found | {
        lead for lead in map(changes.leads.__getitem__, found) if history.effect(lead).whole & ~masks[lead] & lines
    }


def _picked_numbers(history: History, row: int, picks: Sequence[Pick]) -> list[int]:
    """As the message gives them, since some may not be indexed."""
    changes = history.structure.changes
    found = list(dict.fromkeys(filter(None, (changes.prs[changes.leads[pick.origin]] for pick in picks))))
    claim = history.claims.get(row) or history.claims.get(changes.leads[row])
    is_borne_out = (
        claim and claim.numbers and (not found or (row in history.claims and not set(found).isdisjoint(claim.numbers)))
    )
    return list(claim.numbers) if claim and is_borne_out else found


def _home(history: History, row: int) -> int:
    """The bit of the line where a row was made; else of the last release that contains it, or all such refs."""
    ancestry, releases = history.structure.ancestry, history.structure.releases
    mask = ancestry.masks[row]
    if mask & ancestry.main and row not in history.structure.off_main:
        return ancestry.main
    tips = (ancestry.bits[releases.branches[line]] for line in reversed(releases.lines))
    last = 1 << (mask & releases.line_mask).bit_length() >> 1
    return next((tip for tip in tips if tip & mask), last or mask)


def _whole_changes(history: History, rows: Iterable[int]) -> set[int]:
    """These rows with their copies; a merge with its commits, and a commit with its merge."""
    changes, same = history.structure.changes, history.copies.steps | history.copies.same
    origins = {same.get(row, row) for row in rows}
    found = {each for row in origins for each in (row, changes.leads[row], *changes.members.get(row, ()))}
    return found | {copy for copy, origin in same.items() if origin in found}
