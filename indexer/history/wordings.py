"""Finds the changes that a release brought, and the one among them whose words are most like an entry's."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import islice, repeat
from typing import NamedTuple

from ..model.series import Release
from ..text.tokens import stem
from .masks import has_place
from .rows import NO_PRODUCT
from .structure import Structure
from .thresholds import ALIKE, ALIKE_IF_HINTED, ALIKE_LEAD, MOST_TELLING_FILES, VERY_ALIKE

_PART = re.compile(r"CVE-[0-9-]+|GHSA-[\w-]+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+(?:\.[0-9]+)*")
IDENTIFIER = re.compile(r"\b[A-Za-z][a-z0-9]*+[A-Z_][A-Za-z0-9_]*")
_NUMBERS = re.compile(r"#[0-9]+")
_EMPTY_WORDS = frozenset(
    {"a", "an", "the", "to", "of", "in", "on", "for", "and", "or", "is", "are", "be", "it", "that", "with", "when"}
    | {"as", "by", "from", "now", "this", "was", "s", "fix", "fixed", "fixes", "add", "added", "adds", "feat", "bug"}
    | {"new", "update", "updated", "updates"}
)
_ASSUMED_CHANGES = 20  # a small release says little of how rare a word is


def release_before(release: Release, lower: Sequence[Release]) -> Release | None:
    """For a stable release, it is stable too."""
    earlier = (each for each in reversed(lower) if each.date <= release.date and (each.stable or not release.stable))
    return next((each for each in earlier if each.place != release.place), None)


def brought_by(structure: Structure, release: Release, last: Release | None) -> set[int]:
    """Gives the rows that a release has and the last one before it lacks."""
    masks, tags = structure.ancestry.masks, structure.releases.tags
    found: set[int] = set()
    pending = [tags[release.name]]
    while pending:
        row = pending.pop()
        if row not in found and not (last and has_place(masks[row], last.place)):
            found.add(row)
            pending += structure.table.parents(row)
    return found


@lru_cache(maxsize=1 << 14)
def _term(part: str) -> str:
    return "" if part.lower() in _EMPTY_WORDS else stem(part.lower())


@lru_cache(maxsize=1 << 12)
def terms_of(text: str) -> frozenset[str]:
    """An identifier counts by its parts, and once more as a whole."""
    text = _NUMBERS.sub("", text)
    return frozenset(map(_term, _PART.findall(text) + IDENTIFIER.findall(text))) - {""}


def has_code(structure: Structure, lead: int) -> bool:
    return any(not structure.table.shapes[row] & NO_PRODUCT for row in structure.commits(lead))


class Match(NamedTuple):
    likeness: float
    lead: int
    shared: frozenset[str]  # words
    is_whole: bool  # the change says nothing that the text does not


class Wordings:
    """What some changes say of themselves: their titles, and the entries that they added."""

    def __init__(self, structure: Structure, rows: Sequence[int], files: Mapping[str, frozenset[str]] = {}) -> None:
        """`files` has words for some files, by their keys. They count beside the title of a change to such a file."""
        self._structure = structure
        leads = structure.changes.leads
        self._texts = [(leads[row], terms) for row in rows for terms in _wordings(structure, row, files)]
        self._having: dict[str, list[int]] = defaultdict(list)
        for number, (_, terms) in enumerate(self._texts):
            for term in terms:
                self._having[term].append(number)
        owners = [lead for lead, _ in self._texts]
        changes = len(set(owners)) + _ASSUMED_CHANGES
        self._rarest = math.log(changes)
        self._weights = {
            term: math.log(changes / len(set(map(owners.__getitem__, numbers))))
            for term, numbers in self._having.items()
        }
        self._sizes = [self._size(terms) for _, terms in self._texts]

    def most_like(self, text: str, hinted: Set[int], least: float = ALIKE) -> int | None:
        """Gives the change that is much like the text, and clearly more so than any other.

        Less is enough for one of the `hinted` changes, to which something else points.
        """
        matches = list(islice(self.matches(text), 2))
        agreed = [match.lead for match in matches if match.lead in hinted and match.likeness >= ALIKE_IF_HINTED]
        if agreed or not matches:
            return next(iter(agreed), None)
        best, *others = matches
        is_alike = best.likeness >= (least if len(best.shared) > 1 else VERY_ALIKE)
        return best.lead if is_alike and all(self._beats(best, other) for other in others) else None

    def _beats(self, best: Match, second: Match) -> bool:
        if best.likeness >= VERY_ALIKE and self._author(second) == self._author(best):
            return True
        # The tests and documents of a change often have a better title than the change.
        may_be_about_it = has_code(self._structure, second.lead) and not has_code(self._structure, best.lead)
        return best.likeness - second.likeness >= (2 * ALIKE_LEAD if may_be_about_it else ALIKE_LEAD)

    def _author(self, match: Match) -> int:
        return self._structure.table.author_keys[self._structure.commits(match.lead)[0]]

    def matches(self, text: str) -> Iterator[Match]:
        """Gives the changes, the best first, by the cosine of their words. A rare word counts for more."""
        terms = terms_of(text)
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(terms):
            weight = self._weights.get(term, 0)
            for number in self._having.get(term, ()):
                shared[number] += weight
        size, sizes = self._size(terms), self._sizes
        ranked = sorted([(weight / size / sizes[number], number) for number, weight in shared.items()], reverse=True)
        seen = set()
        for likeness, number in ranked:
            lead, own = self._texts[number]
            if lead not in seen:
                seen.add(lead)
                yield Match(likeness, lead, terms & own, own <= terms)

    def _size(self, terms: frozenset[str]) -> float:
        return math.sqrt(math.fsum(map(self._weights.get, terms, repeat(self._rarest))))


def _wordings(structure: Structure, row: int, files: Mapping[str, frozenset[str]]) -> Iterator[frozenset[str]]:
    title = terms_of(structure.changes.title(row)[:300])
    yield title
    own = structure.table.files_of(row) if files else frozenset()
    if len(own) <= MOST_TELLING_FILES and (named := own & files.keys()):
        yield title.union(*(files[key] for key in named))
    for _, _, summary in structure.table.writings[row]:
        yield terms_of(summary)
