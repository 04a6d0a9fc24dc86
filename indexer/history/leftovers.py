"""Pairs the entries of a release that have no change yet with its changes that have no entry yet.

Less likeness is enough here, since each must be the other's best match.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import takewhile

from ..conventions.paths import SOURCE_ENDINGS
from .rows import file_key
from .structure import Structure
from .thresholds import ALIKE_IF_COMMON, ALIKE_IF_LEFT, LEAD_IF_LEFT
from .wordings import IDENTIFIER, Match, Wordings, has_code, terms_of

_FIRST_SENTENCE = re.compile(r".{20,}?[.;](?=\W* [^a-z])")


def pair_up(structure: Structure, rows: Sequence[int], texts: Sequence[str], taken: Set[int]) -> dict[str, int]:
    """Gives the change of each text that has one. `rows` are the release's, and `taken` the changes with an entry.

    A change to tests or documents alone is left out, since it often has the words of the change that it is about.
    """
    with_code = [row for row in rows if has_code(structure, structure.changes.leads[row])]
    wordings = Wordings(structure, with_code, _named_files(texts))
    matches = {text: _matches(wordings, text, ALIKE_IF_LEFT) for text in texts}
    closest: dict[int, float] = defaultdict(float)  # by change, how alike its best text is
    for own in matches.values():
        for match in own:
            closest[match.lead] = max(closest[match.lead], match.likeness)
    free = {text: own[0] for text, own in matches.items() if own and own[0].lead not in taken}
    mutual = {text: match.lead for text, match in free.items() if match.likeness == closest[match.lead]}
    return {text: lead for text, lead in mutual.items() if _stands_out(*_matches(wordings, text, 0))}


def _stands_out(best: Match, *others: Match) -> bool:
    if len(best.shared) < 2:
        return False
    if not best.is_whole and any(best.shared <= other.shared for other in others):
        return False  # it leads only because its title is shorter
    if best.likeness < ALIKE_IF_COMMON and not best.shared.difference(*(other.shared for other in others)):
        return False
    return all(best.likeness - other.likeness >= LEAD_IF_LEFT for other in others)


def _matches(wordings: Wordings, text: str, least: float) -> list[Match]:
    """A long entry often says in its first sentence what was done, and then why."""
    sentence = _FIRST_SENTENCE.match(text)
    found: list[Match] = []
    for words in [text, sentence[0]] if sentence else [text]:
        found += takewhile(lambda match: match.likeness >= least, wordings.matches(words))
    return sorted({match.lead: match for match in sorted(found)}.values(), reverse=True)


def _named_files(texts: Iterable[str]) -> Mapping[str, frozenset[str]]:
    """By the key of each file that may be named after a class or a module of the texts, the words of that name."""
    names = sorted({name for text in texts for name in IDENTIFIER.findall(text)})
    return {key: terms_of(name) for name in names for key in _keys(name)}


@lru_cache(maxsize=1 << 12)
def _keys(name: str) -> list[str]:
    return [file_key(f"{name}.{ending}") for ending in SOURCE_ENDINGS.split("|")]
