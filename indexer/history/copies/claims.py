"""Finds what each commit is a copy of, by all the evidence that needs no file contents. The strongest counts."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ...conventions.titles import bare_title, title_words
from ...model.record import number_for
from ...parse.message.subject import suffix_numbers
from ...types import Evidence
from .. import touchpoints
from ..columns import Column
from ..rows import PULL_MESSAGE
from ..structure import Structure
from ..thresholds import EARLIEST_COPY, KEPT_WORDS, TELLING_WORDS
from .likeness import Likeness


class Claim(NamedTuple):
    evidence: Evidence
    origins: list[int]  # empty where the message names one that is not indexed
    numbers: tuple[int, ...] = ()  # the pull requests that the message names
    is_all: bool = True  # false where the commit also does something else

    @property
    def is_final(self) -> bool:
        """Whether the files could add nothing to it."""
        return bool(self.origins) and self.is_all and self.evidence not in ("title", "issue")

    @property
    def last_origin(self) -> int:
        return self.origins[-1] if self.origins else -1


def find_claims(structure: Structure, likeness: Likeness, picked_elsewhere: Column) -> dict[int, Claim]:
    """`picked_elsewhere` has the `last_origin` of each row that is not to be linked."""
    table = structure.table
    claims: dict[int, Claim] = {}
    for row in sorted({*likeness.suspects, *structure.references}, key=structure.graph.positions.__getitem__):
        declared = _declared(structure, likeness, row) if row in structure.references else None
        if declared and declared.origins:
            claims[row] = declared
            continue
        alike = likeness.origin_of(row) if row in likeness.suspects else None
        if alike:
            claims[row] = Claim(alike[0], [alike[1]], declared.numbers if declared else ())
        elif claim := _listed(structure, likeness, row) or declared:
            claims[row] = claim
    for row in sorted(likeness.suspects - claims.keys(), key=structure.graph.positions.__getitem__):
        parent = table.first_parents[row]
        picked = claims[parent].last_origin if parent in claims else picked_elsewhere[parent]
        if parent >= 0 and (origin := _next_of_a_series(structure, picked, row)) is not None:
            claims[row] = Claim("title", [origin])
    return claims


def _next_of_a_series(structure: Structure, picked: int, row: int) -> int | None:
    """After a pick of one commit of a pull request, its author's next commit may be the next one, reworded."""
    table = structure.table
    if picked < 0 or table.says(row).is_revert:
        return None
    structure.asks.note(row, touchpoints.commit(table.keys[picked]))
    following = dict(pairwise(structure.commits(structure.changes.leads[picked]))).get(picked)
    if following is None or table.author_keys[following] != table.author_keys[row]:
        return None
    own, theirs = title_words(table.titles[row]), title_words(table.titles[following])
    is_alike = len(own & theirs) >= max(TELLING_WORDS, KEPT_WORDS * min(len(own), len(theirs)))
    return following if is_alike else None


def _declared(structure: Structure, likeness: Likeness, row: int) -> Claim | None:
    table, said = structure.table, structure.table.says(row)
    if hashes := _others(structure, row, (structure.find(row, commit) for commit in said.picked_hashes)):
        return Claim("trailer", hashes)
    # On the main line, people also speak of picking from their own drafts.
    may_pick = row in structure.off_main or not structure.is_repository
    scripted = _pulls(structure, row, said.branch_picks)
    written = _pulls(structure, row, said.picked_pulls if may_pick or table.shapes[row] & PULL_MESSAGE else ())
    # The text is often edited, and sometimes wrong. So is a branch that somebody used a second time.
    if named := [claim for claim in (scripted, written) if claim.numbers]:
        return max(named, key=lambda claim: any(likeness.are_alike(row, origin) for origin in claim.origins))
    if not may_pick:
        return None
    if mentioned := _mentioned(structure, likeness, row):
        return Claim("reference", mentioned, tuple(structure.changes.prs[each] for each in mentioned))
    return Claim("trailer", []) if said.picked_hashes else None


def _mentioned(structure: Structure, likeness: Likeness, row: int) -> list[int]:
    """A number that is only mentioned must name a change that looks like this one."""
    said = structure.table.says(row)
    named = _pulls(structure, row, said.stacked_pulls).origins or _pulls(structure, row, said.mentioned_picks).origins
    return [each for each in named if likeness.may_copy(row, each) and likeness.are_alike(row, each)]


def _listed(structure: Structure, likeness: Likeness, row: int) -> Claim | None:
    """A squash lists what it was made of. It holds those changes of other lines whose files it has."""
    table = structure.table
    titles = table.says(row).listed_titles
    if not (titles and table.files[row]):
        return None
    files = table.files_of(row)
    origins: list[int] = []
    evidence: Evidence = "reference"
    for title in titles:
        pulls = structure.pulls(row, [f"#{number}" for number in suffix_numbers(title)]).values()
        by_number = [pull for pull in pulls if pull >= 0]
        candidates = by_number or likeness.with_telling_title(row, number_for(bare_title(title)))
        origin = _first_held(structure, row, files, candidates)
        if origin is not None:
            origins.append(origin)
            if not by_number:
                evidence = "title"
    if not origins:
        return None
    is_all = len(origins) == len(titles) and files <= set().union(*map(table.files_of, origins))
    return Claim(evidence, list(dict.fromkeys(origins)), is_all=is_all)


def _first_held(structure: Structure, row: int, files: frozenset[str], candidates: Iterable[int]) -> int | None:
    table = structure.table
    for other in candidates:
        is_elsewhere = structure.is_on_a_line(other) and structure.goes_further(row, other)
        if is_elsewhere and table.files[other] and table.files_of(other) <= files:
            return other
    return None


def _pulls(structure: Structure, row: int, references: Iterable[str]) -> Claim:
    """A number that names something written long afterwards was meant as something else."""
    table, date = structure.table, structure.table.dates[row]

    def is_in_time(origin: int) -> bool:
        return (
            origin < 0 or not 0 < date < min(table.authored[each] for each in structure.commits(origin)) - EARLIEST_COPY
        )

    kept = {number: origin for number, origin in structure.pulls(row, references).items() if is_in_time(origin)}
    return Claim("reference", _others(structure, row, kept.values()), tuple(kept))


def _others(structure: Structure, row: int, rows: Iterable[int]) -> list[int]:
    leads = structure.changes.leads
    return [other for other in dict.fromkeys(rows) if other >= 0 and leads[other] != leads[row]]
