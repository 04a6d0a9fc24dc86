"""What words must match: in a row, or by their start."""

from collections.abc import Sequence
from typing import NamedTuple

from ...model.qualifiers import TEXT_QUALIFIERS
from ...model.tree import EVERYTHING, Node, Phrase, Terms, all_of, any_of
from ...store.protocol import Snapshot
from ...text.tokens import Word, stem
from .filters import expand

TEXT_FIELDS = (*TEXT_QUALIFIERS, "branch")
_MOST_RANKED_EXPANSIONS = 8
_MOST_PHRASE_ENDINGS = 80


class Expanded(NamedTuple):
    match: Node
    ranked: list[str]  # the commonest terms that the prefix stands for


def in_a_row(found: Sequence[Word], fields: tuple[str, ...]) -> Node:
    options: list[Node] = []
    for form in dict.fromkeys(_forms(found)):
        if len(form) == 1:
            options.append(Terms("text" if fields == TEXT_FIELDS else fields[0], form))
        else:
            options += [Phrase(field, form) for field in fields]
    return any_of(*options)


def _forms(found: Sequence[Word]) -> list[tuple[str, ...]]:
    """Words match by their parts, by their runs, or joined."""
    parts = tuple(part for each in found for part in each.parts)
    forms = [parts, tuple(run for each in found for run in each.runs)]
    if len(found) == 1 and found[0].whole:
        forms.append((found[0].whole,))
    if len(parts) > 1 and parts[0].isdigit() and parts[1][0].isdigit():
        forms.append((f"v{parts[0]}", *parts[1:]))  # 1.6 finds v1.6
    return forms


def starting_with(snapshot: Snapshot, typed: Word, fields: tuple[str, ...]) -> Expanded:
    options: list[Node] = []
    ranked: list[str] = []
    # `syncLant*` is the part sync before lant*, and also the run synclant*.
    for stems, spellings in dict.fromkeys([(typed.parts, typed.spellings), (typed.runs, typed.run_spellings)]):
        counts = expand(snapshot, "word", spellings[-1])
        commonest = list(dict.fromkeys(map(stem, sorted(counts, key=lambda spelling: -counts[spelling]))))
        ranked += [*stems[:-1], *commonest[:_MOST_RANKED_EXPANSIONS]]
        if len(stems) > 1:
            endings = commonest[:_MOST_PHRASE_ENDINGS]
            placed = any_of(*(Phrase(field, (*stems[:-1], ending)) for field in fields for ending in endings))
        elif fields == TEXT_FIELDS:
            placed = EVERYTHING
        else:
            placed = Terms(fields[0], tuple(commonest))
        options.append(all_of(Terms("word", tuple(counts)), placed))
    return Expanded(any_of(*options), ranked)
