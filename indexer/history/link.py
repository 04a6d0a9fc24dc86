"""The later steps: copies, reverts and follow-ups, and then where each change is in effect."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..model.refs import Comparisons, Correction
from . import touchpoints
from .columns import Column
from .copies.claims import Claim, find_claims
from .copies.contents import Questions, questions, with_contents
from .copies.likeness import Likeness
from .copies.settle import Copies, settle
from .corrections import correct
from .effect import Effect, Judge, find_effects
from .entries import OwnWritings, find_own_writings
from .folding import find_roots
from .follow_ups import find_follows
from .relands import find_relands
from .reverts import Reverts, find_reverts
from .structure import Structure

Compare = Callable[[Structure, Questions], Comparisons]  # answers questions about the contents of commits


class Elsewhere(NamedTuple):
    """All that the rules know of the results of the rows that are not to be linked."""

    picked: Column  # by row, the `last_origin` that its message or title gives; -1 for a row to link
    reverted: Sequence[int]  # the rows that a revert undid


class History(NamedTuple):
    """The rows to link, linked within their source. It is right if `structure.asks` joins them to no others."""

    structure: Structure
    said: dict[int, Claim]  # before the contents were compared
    claims: dict[int, Claim]
    copies: Copies
    reverts: Reverts
    relands: dict[int, list[int]]
    follows: dict[int, list[int]]
    effects: dict[int, Effect]
    actors: dict[int, list[tuple[int, str]]]  # of the corrections
    roots: dict[int, int]
    writings: OwnWritings

    def effect(self, row: int) -> Effect:
        mask = self.structure.ancestry.masks[row]
        return self.effects.get(row) or Effect(mask, mask, mask)


def link(structure: Structure, elsewhere: Elsewhere, compare: Compare, corrections: Sequence[Correction]) -> History:
    likeness = Likeness(structure)
    said = find_claims(structure, likeness, elsewhere.picked)
    claims = with_contents(structure, said, compare(structure, questions(structure, likeness, said)))
    likeness.forget()
    _join_copies(structure, claims)
    copies = settle(structure, claims)
    reverts = find_reverts(structure, copies)
    relands = find_relands(structure, reverts, elsewhere.reverted)
    follows = find_follows(structure, copies.steps | copies.same, reverts)
    judge = Judge(structure, copies, reverts, relands)
    effects = find_effects(structure, copies, judge)
    corrected = correct(structure, copies, judge, corrections)
    return History(
        structure,
        said,
        claims,
        copies,
        reverts,
        relands,
        follows,
        effects | corrected.effects,
        corrected.actors,
        find_roots(structure, claims, copies),
        find_own_writings(structure),
    )


def _join_copies(structure: Structure, claims: dict[int, Claim]) -> None:
    """A mirror's commit is also joined to any other that stands for the same original."""
    for row, claim in claims.items():
        structure.asks.join(row, claim.origins)
    for row in structure.rows:
        if upstream := structure.table.upstreams[row]:
            structure.asks.join(row, structure.having(row, touchpoints.commit(upstream)))
