"""The links that a record keeps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..types import Evidence
from .copies.settle import Pick
from .link import History
from .masks import highest_bit
from .reverts import whole
from .structure import Structure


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
    corrected_by: Sequence[tuple[str, str]] = ()


def find_links(history: History) -> dict[int, Links]:
    structure, copies, undoes = history.structure, history.copies, history.reverts.shown
    keys, leads = structure.table.keys, structure.changes.leads
    same, redoes = copies.steps | copies.same, find_redoes(history)
    picks = copies.picks | {row: copies.picks[leads[row]] for row in copies.steps}
    backports = _backports(history, picks)
    reverted = _reverted(history)
    backported = _backported(history, (pick for row in backports - reverted for pick in picks.get(row, ())))
    followed = _whole_changes(history, chain.from_iterable(history.follows.values()))
    security = _whole_changes(history, _naming_a_flaw(history))

    def keys_of(rows: Iterable[int]) -> list[str]:
        return [keys[row] for row in rows]

    links = {}
    linked = backports.union(backported, reverted, followed, security)
    for row in linked.union(picks, undoes, redoes, history.follows, history.actors):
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
            undoes=sorted(keys_of(undoes.get(row, ()))),
            redoes=sorted(keys_of(redoes.get(row, ()))),
            follows=keys_of(history.follows.get(row, ())),
            followed=row in followed,
            security=row in security,
            corrected_by=[(keys[actor], how) for actor, how in history.actors.get(row, ())],
        )
    return links


def _reverted(history: History) -> set[int]:
    structure = history.structure
    masks, off_main = structure.ancestry.masks, structure.off_main
    return {
        row
        for row, effect in history.effects.items()
        if not effect.some & home(structure, masks[row], is_off_main=row in off_main)
    }


def _naming_a_flaw(history: History) -> list[int]:
    return [row for row, said in history.structure.references.items() if said.advisories or said.is_private_fix]


def find_redoes(history: History) -> dict[int, list[int]]:
    """By row on a line, what it lands again or brings back."""
    structure, undoes = history.structure, history.reverts.shown
    redoes = {row: whole(structure, row, rows) for row, rows in history.relands.items() if structure.is_on_a_line(row)}
    for row, rows in undoes.items():
        if again := [target for revert in rows for target in undoes.get(revert, ()) if target not in rows]:
            redoes[row] = list(dict.fromkeys([*again, *history.reverts.reapplied.get(row, ())]))
    return redoes


def _backports(history: History, picks: Mapping[int, Sequence[Pick]]) -> set[int]:
    """A copy on a topic branch, or within the same releases, is none. Nor is what brings a fix to the main line."""
    structure = history.structure
    found = set()
    for row in filter(structure.is_on_a_line, picks):
        earlier = (pick.origin for pick in picks[row] if structure.rank(pick.origin) < structure.rank(row))
        if any(structure.goes_further(row, origin) for origin in earlier):
            found.add(row)
    for row, claim in history.claims.items():
        if not claim.origins and row not in picks and structure.is_on_a_line(row):  # its origin is not indexed
            found.update([row, *(structure.changes.members.of(row) if claim.numbers else ())])
    return found


def _backported(history: History, picks: Iterable[Pick]) -> set[int]:
    structure, changes = history.structure, history.structure.changes
    found = {pick.origin for pick in picks if pick.is_whole}
    found.update(member for row in list(found) for member in changes.members.of(row))
    # Its commits may have been picked one by one.
    masks, lines = structure.ancestry.masks, structure.releases.line_mask
    return found | {
        lead for lead in map(changes.leads.__getitem__, found) if history.effect(lead).whole & ~masks[lead] & lines
    }


def _picked_numbers(history: History, row: int, picks: Sequence[Pick]) -> list[int]:
    """The message's own numbers are preferred, since some may not be indexed."""
    changes = history.structure.changes
    found = list(dict.fromkeys(filter(None, (changes.prs[changes.leads[pick.origin]] for pick in picks))))
    claim = history.claims.get(row) or history.claims.get(changes.leads[row])
    if not (claim and claim.numbers):
        return found
    is_borne_out = row in history.claims and not set(found).isdisjoint(claim.numbers)
    return list(claim.numbers) if is_borne_out or not found else found


def home(structure: Structure, mask: int, *, is_off_main: bool) -> int:
    """The bit of the line where a row was made; else of the last release that contains it, or all such refs."""
    ancestry, releases = structure.ancestry, structure.releases
    if mask & ancestry.main and not is_off_main:
        return ancestry.main
    tips = (ancestry.bits[releases.branches[line]] for line in reversed(releases.lines))
    last = highest_bit(mask & releases.line_mask)
    return next((tip for tip in tips if tip & mask), last or mask)


def _whole_changes(history: History, rows: Iterable[int]) -> set[int]:
    """These rows with their copies; a merge with its commits, and a commit with its merge."""
    changes, same = history.structure.changes, history.copies.steps | history.copies.same
    origins = {same.get(row, row) for row in rows}
    found = {each for row in origins for each in (row, changes.leads[row], *changes.members.of(row))}
    return found | {copy for copy, origin in same.items() if origin in found}
