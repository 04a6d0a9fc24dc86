"""Ranks the changes that are related to a description of a fault, and says whether the first is likely its fix."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from .. import deadline
from ..conventions.versions import version
from ..lookup.versions import refs_named
from ..model.tree import Node, any_of
from ..store.cached import every_name
from ..store.packs.words import Kind
from ..store.protocol import Row, Snapshot
from ..text.tokens import code_words, word
from ..verdict.ranges import included
from .candidates import CANDIDATES, Chooser, Chosen, originals
from .commit_lines import CodeLine, lines_of_commits
from .folding import Group
from .ranking.description import Description
from .ranking.signals import Candidate, is_likely_the_fix, points_of
from .ranking.weights import weightiest

_MOST_RECORDS = 8  # of one change; a larger one is judged by its best
_MOST_LINES = 600
_MARKED_TERMS = 32
_MARKED_RARITY = 0.3  # a commoner word, such as "the", does not show why a change is related
# With a suffix, as in 6.0.1rc0 or 3.1.0+, it is a build from before that release.
_NUMBER = r"v?([0-9]+\.[0-9]+(?:\.[0-9]+)?)(?![\w+~]|[.-]\w)"
_MOST_NAMED_VERSIONS = 20


class Asked(NamedTuple):
    description: Description
    filters: Node
    sources: Collection[str]
    version: str = ""  # the one that the user runs
    bonuses: Sequence[tuple[Node, float]] = ()
    shown: Collection[int] = ()  # changes that are listed already. They are rivals, and no results


class Related(NamedTuple):
    groups: list[Group]
    is_fix: bool  # whether the first is very likely the fix
    weights: dict[str, float]  # of the terms to mark


class _Ranked(NamedTuple):
    score: float
    points: dict[str, float]
    rows: list[Row]
    candidate: Candidate


def find_related(snapshot: Snapshot, asked: Asked, room: int) -> Related:
    chooser = Chooser(snapshot, asked.description, asked.sources, asked.bonuses)
    chosen = chooser.choose(asked.filters, _in_version(snapshot, asked), max(room, CANDIDATES))
    every = sorted(_ranked(snapshot, asked, chooser.rarities, chosen), key=lambda each: -each.score)
    listed = [each for each in every if each.rows[0].change not in asked.shown][:room]
    if asked.version:
        listed.sort(key=lambda each: each.candidate.first_look.is_in_version)
    is_fix = bool(listed) and is_likely_the_fix(listed[0].score, [each.score for each in every])
    if any(snapshot.sources[name].has_unread_diffs for name in asked.sources if name in snapshot.sources):
        is_fix = False  # a rival whose lines are not read yet has had no chance
    telling = {term: weight for term, weight in chooser.weights.items() if chooser.rarities[term] >= _MARKED_RARITY}
    weights = weightiest(telling, _MARKED_TERMS)
    return Related([_to_group(each, weights) for each in listed], is_fix, weights)


def _ranked(snapshot: Snapshot, asked: Asked, rarities: Mapping[str, float], chosen: list[Chosen]) -> list[_Ranked]:
    read = [_worth_reading(each.rows) for each in chosen]
    records = iter(snapshot.load([row for rows in read for row in rows]))
    lines = lines_of_commits(snapshot, asked.sources, {row.serial for rows in read for row in rows})
    ranked = []
    for (rows, first_look), own_rows in zip(chosen, read, strict=True):
        deadline.check()
        own_lines = sorted((line for row in own_rows for line in lines.get(row.serial, ())), key=_telling_first)
        own_records = list(islice(records, len(own_rows)))
        candidate = Candidate(asked.description, rarities, own_records, own_lines[:_MOST_LINES], first_look)
        points = points_of(candidate)
        ranked.append(_Ranked(sum(points.values()), points, rows, candidate))
    return ranked


def _worth_reading(rows: list[Row]) -> list[Row]:
    lead, *others = originals(rows)
    return [lead, *sorted(others, key=lambda row: -row.score)[: _MOST_RECORDS - 1]]


def _telling_first(line: CodeLine) -> bool:
    return line.kind not in (Kind.TEST, Kind.FUNCTION)


def _to_group(ranked: _Ranked, weights: Mapping[str, float]) -> Group:
    lead, *others = ranked.rows
    best = max(ranked.rows, key=lambda row: row.score)
    line = _best_line(ranked.candidate.lines, weights)
    return Group(
        lead,
        [row for row in others if row.score],
        best._replace(score=ranked.score),
        points=ranked.points,
        line=(line.path, line.text) if line else None,
    )


def _best_line(lines: Sequence[CodeLine], weights: Mapping[str, float]) -> CodeLine | None:
    """A line of a changelog shows as the release note, so it is not shown again as code."""

    def weight(line: CodeLine) -> float:
        terms = {term for each in code_words(line.text) for term in word(each).terms}
        return sum(weights[term] for term in terms & weights.keys())

    best = max((line for line in lines if line.kind != Kind.NOTE), key=weight, default=None)
    return best if best and weight(best) else None


def _in_version(snapshot: Snapshot, asked: Asked) -> Node | None:
    """What the reporter's version has cannot be the fix. Unless it is given, the report may name it."""
    if asked.version:
        refs = {source: ref for source, [ref] in refs_named(snapshot, [asked.version]).items()}
    else:
        refs = _named_releases(snapshot, asked)
    return any_of(*(included(snapshot, source, ref) for source, ref in refs.items())) if refs else None


def _named_releases(snapshot: Snapshot, asked: Asked) -> dict[str, str]:
    """For each source, the newest release that the text names, as in "harbour 1.2.0" or on a line "Version: 1.2.0"."""
    found = {}
    for source, names in every_name(snapshot).items():
        if source not in asked.sources:
            continue
        project = re.escape((snapshot.sources[source].project or source).rpartition("/")[2])
        label = rf"(?:(?<![\w-]){project}(?:\W{{1,4}}version)?|^\W{{0,4}}version)"
        numbers = re.findall(rf"{label}\W{{1,4}}{_NUMBER}", asked.description.text, re.IGNORECASE | re.MULTILINE)
        releases = [tag for number in dict.fromkeys(numbers[:_MOST_NAMED_VERSIONS]) for tag in names.spelled(number)]
        if releases:
            found[source] = max(releases, key=version)
    return found
