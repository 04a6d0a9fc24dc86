"""The later steps: copies, reverts and follow-ups, and then where each change is in effect."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..model.refs import Comparisons, Correction
from ..model.written import Written
from .copies.claims import Claim, find_claims
from .copies.contents import Questions, questions, with_contents
from .copies.likeness import Likeness
from .copies.settle import Copies, settle
from .corrections import correct
from .effect import Effect, Judge, find_effects
from .entries import Noted, find_noted
from .flaws.find import NONE_FOUND, Found
from .follow_ups import find_follows
from .relands import find_relands
from .reverts import Reverts, find_reverts
from .structure import Structure


class Claims(NamedTuple):
    by_row: Mapping[int, Claim]
    open_questions: Callable[[], Questions]  # which commits' contents could tell more


class History(NamedTuple):
    """One source, linked within itself."""

    structure: Structure
    claims: Mapping[int, Claim]
    copies: Copies
    reverts: Reverts
    relands: dict[int, list[int]]
    follows: dict[int, list[int]]
    effects: dict[int, Effect]
    actors: dict[int, list[tuple[int, str]]]  # of the corrections
    noted: Noted
    flaws: Found

    def effect(self, row: int) -> Effect:
        mask = self.structure.ancestry.masks[row]
        return self.effects.get(row) or Effect(mask, mask, mask)


def read_claims(structure: Structure) -> Claims:
    likeness = Likeness(structure)
    claims = find_claims(structure, likeness)
    return Claims(claims, lambda: questions(structure, likeness, claims))


def link(
    structure: Structure,
    said: Claims,
    comparisons: Comparisons,
    entries: Sequence[Written] = (),
    found: Found = NONE_FOUND,
    corrections: Sequence[Correction] = (),
) -> History:
    claims = with_contents(structure, said.by_row, comparisons)
    copies = settle(structure, claims)
    reverts = find_reverts(structure, copies)
    relands = find_relands(structure, reverts)
    follows = find_follows(structure, copies.steps | copies.same, reverts)
    judge = Judge(structure, copies, reverts, relands)
    effects = find_effects(structure, copies, judge)
    corrected = correct(structure, copies, judge, corrections)
    return History(
        structure,
        claims,
        copies,
        reverts,
        relands,
        follows,
        effects | corrected.effects,
        corrected.actors,
        find_noted(structure, entries, found.reports),
        found,
    )
