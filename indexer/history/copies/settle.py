"""Joins the claims: which rows are one change, and which hold others among their own edits."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

from ...types import Evidence
from ..structure import Structure
from .claims import Claim

_STRONGEST_FIRST = get_args(Evidence)


class Pick(NamedTuple):
    origin: int
    evidence: Evidence
    is_whole: bool = True  # false for a merge that has only some of its origin's commits


class Copies(NamedTuple):
    same: dict[int, int]  # for a row that is one change with another, that origin
    picks: dict[int, list[Pick]]  # what each row holds a copy of. No origin is a mere copy itself
    only_picks: set[int]  # the rows of `picks` that do nothing else
    steps: dict[int, int]  # the other commits of a copy that is a merge, with its origin. None of them is a whole copy


def settle(structure: Structure, claims: Mapping[int, Claim]) -> Copies:
    changes = structure.changes
    settling = _Settling(structure)
    for row in sorted((row for row in claims if row not in changes.members), key=structure.rank):
        claim = claims[row]
        if claim.origins:
            settling.record(row, [Pick(origin, claim.evidence) for origin in claim.origins], is_all=claim.is_all)
    linked = {changes.leads[row] for row in (*claims, *settling.evidence)}
    for merge in sorted((row for row in linked if row in changes.members), key=structure.rank):
        settling.record_merge(merge, claims.get(merge))
    return settling.result()


class _Settling:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._towards: dict[int, int] = {}  # a step towards the origin of a row's change
        self.evidence: dict[int, Evidence] = {}  # of the rows that are one change with another
        self._held: dict[int, list[Pick]] = {}
        self._only_picks: set[int] = set()
        self._steps: dict[int, int] = {}

    def origin(self, row: int) -> int:
        passed = []
        while row in self._towards:
            passed.append(row)
            row = self._towards[row]
        self._towards |= dict.fromkeys(passed, row)
        return row

    def record(self, row: int, picks: list[Pick], *, is_all: bool) -> None:
        """A fix that reached a release branch first names that copy. The main line's is still the origin."""
        picks = self._distinct(row, picks)
        if len(picks) == 1 and picks[0].is_whole and is_all:
            first, second = sorted((self.origin(row), picks[0].origin), key=self._structure.rank)
            self._towards[second] = first
            self.evidence[row] = picks[0].evidence
            self.evidence.setdefault(picks[0].origin, picks[0].evidence)
        elif picks:
            self._held[row] = picks
            if is_all:
                self._only_picks.add(row)

    def record_merge(self, merge: int, claim: Claim | None) -> None:
        """What a merge says of itself is held against what its commits are copies of."""
        structure, leads = self._structure, self._structure.changes.leads
        copied = self._copied_by_commits(merge)
        unexplained = [each for each in structure.essential_commits(merge) if not self._is_only_picks(each)]
        named = {self.origin(origin): claim.evidence for origin in claim.origins} if claim else {}
        picks = [self._pick(merge, lead, commits, named.get(lead), unexplained) for lead, commits in copied.items()]
        if unexplained:  # else its commits have said it all
            picks += [Pick(origin, evidence) for origin, evidence in named.items() if leads[origin] not in copied]
        self.record(merge, picks, is_all=not unexplained or bool(claim and claim.origins and claim.is_all))
        if merge in self._towards:
            self._adopt(merge, is_complete=any(self._has_all(lead, commits) for lead, commits in copied.items()))

    def result(self) -> Copies:
        same = {row: self.origin(row) for row in list(self._towards)}
        picks = {row: [Pick(origin, self.evidence[row])] for row, origin in same.items()}
        for row, held in self._held.items():
            if held := self._distinct(row, held):
                picks.setdefault(self.origin(row), held)
        steps = {row: self.origin(merge) for row, merge in self._steps.items() if row not in picks}
        return Copies(same, picks, (self._only_picks | same.keys()) & picks.keys(), steps)

    def _copied_by_commits(self, merge: int) -> dict[int, dict[int, Evidence]]:
        """Groups the origins of a merge's commits by their leads."""
        leads = self._structure.changes.leads
        copied: dict[int, dict[int, Evidence]] = {}
        for commit in self._structure.commits(merge):
            if commit != merge:
                for pick in self._picks_of(commit):
                    copied.setdefault(leads[pick.origin], {})[pick.origin] = pick.evidence
        return copied

    def _picks_of(self, row: int) -> list[Pick]:
        if row in self._towards:
            return [Pick(self.origin(row), self.evidence[row])]
        return self._distinct(row, self._held.get(row, []))

    def _is_only_picks(self, row: int) -> bool:
        return row in self._towards or row in self._only_picks

    def _distinct(self, row: int, picks: list[Pick]) -> list[Pick]:
        """Keeps one pick for each origin. A merge that is there whole stands for its commits."""
        leads = self._structure.changes.leads
        found: dict[int, Pick] = {}
        for pick in picks:
            origin = self.origin(pick.origin)
            found.setdefault(origin, pick._replace(origin=origin))
        wholes = {origin for origin, pick in found.items() if pick.is_whole}
        others = (pick for origin, pick in found.items() if leads[origin] == origin or leads[origin] not in wholes)
        return [pick for pick in others if pick.origin != self.origin(row) and leads[pick.origin] != leads[row]]

    def _has_all(self, lead: int, commits: Mapping[int, Evidence]) -> bool:
        return lead in commits or all(self.origin(each) in commits for each in self._structure.essential_commits(lead))

    def _pick(
        self, merge: int, lead: int, commits: dict[int, Evidence], named: Evidence | None, unexplained: list[int]
    ) -> Pick:
        table, weakest = self._structure.table, max(commits.values(), key=_STRONGEST_FIRST.index)
        if self._has_all(lead, commits):
            return Pick(lead, min(weakest, named or weakest, key=_STRONGEST_FIRST.index))
        # Commits are often squashed on the way, so a merge is believed unless its files say otherwise.
        if named and (unexplained or table.files_of(lead) <= table.files_of(merge)):
            return Pick(lead, named)
        return Pick(lead, weakest, is_whole=False)

    def _adopt(self, merge: int, *, is_complete: bool) -> None:
        """The commits of a copy that are linked to nothing. Once the origin is all there, more code is their own."""
        structure = self._structure
        commits, essential = structure.commits(merge), structure.essential_commits(merge)
        for member in structure.changes.members[merge]:
            if self._picks_of(member) or (is_complete and member in essential):
                continue
            if [member] == commits:
                self.record(member, [Pick(self.origin(merge), self.evidence[merge])], is_all=True)
            else:
                self._steps[member] = merge
