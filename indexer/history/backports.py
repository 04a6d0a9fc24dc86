"""Settles which commits and pull requests are copies of which, and which of those are backports."""

from typing import NamedTuple, get_args

from ..types import Evidence
from .evidence import Claim, Finder
from .layout import Layout
from .pulls import plain_commits

_STRONGEST_FIRST = get_args(Evidence)


class Pick(NamedTuple):
    origin: int
    evidence: Evidence
    is_whole: bool = True  # false for a pull request that has only some of its origin's commits


class Backports:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._graph = layout, layout.graph
        self.copied: dict[int, list[Pick]] = {}  # what each row holds a copy of. No origin is a mere copy itself
        self.same: dict[int, int] = {}  # for a row that is one change with another, that origin
        self.numbers: dict[int, list[int]] = {}  # a backport's origins' pull requests
        self.named: set[int] = set()  # their messages name their origins
        self._unknown: set[int] = set()  # they name an origin that is not indexed
        finder = Finder(layout)
        claims = _claims(layout, finder)
        for row in sorted({*claims, *(self._graph.leads[row] for row in claims)}, key=finder.rank):
            self._settle(row, claims.get(row), finder)
        # By backport, its picks. A copy on a topic branch, or within the same releases, is none.
        self.origins = {
            row: picks for row in (*self.copied, *self._unknown) if (picks := self._backported(row)) is not None
        }
        for lead in [row for row in self.origins if row in self.same or row in self.numbers]:
            for member in self._graph.members.get(lead, ()):
                if member not in self.copied:
                    self.origins[member] = self.origins[lead]
                    self.numbers.setdefault(member, self.numbers.get(lead, []))
                    if lead in self.same:
                        self.same[member] = self.same[lead]
        prs, leads = self._graph.prs, self._graph.leads
        self.numbers = {
            row: self.numbers.get(row) or list(dict.fromkeys(filter(None, (prs[leads[pick.origin]] for pick in picks))))
            for row, picks in self.origins.items()
        }

    def _settle(self, row: int, claim: Claim | None, finder: Finder) -> None:
        picks: dict[int, Pick] = {}
        for origin in claim.origins if claim else ():
            assert claim
            picks.setdefault(root := self.same.get(origin, origin), Pick(root, claim.evidence))
        if row in self._graph.members:
            picks = self._with_commits(row, picks)
        # A pull request and its only commit are one origin.
        picks = {
            root: pick
            for root, pick in picks.items()
            if self._graph.leads[root] == root or self._graph.leads[root] not in picks
        }
        found = [pick for pick in picks.values() if finder.rank(pick.origin) < finder.rank(row)]
        if (
            claim
            and claim.numbers
            and (not found or not set(picks).isdisjoint(self.same.get(o, o) for o in claim.origins))
        ):
            self.numbers[row] = list(claim.numbers)
        if found:
            self.copied[row] = found
            self.named.update([row] if claim and claim.origins else [])
            if len(found) == 1 and found[0].is_whole and (row in self.named or self.share_copied(row) >= 0.5):
                self.same[row] = found[0].origin
        elif claim and not claim.origins:
            self._unknown.add(row)

    def _with_commits(self, lead: int, claimed: dict[int, Pick]) -> dict[int, Pick]:
        """What a pull request says of itself, held against what its commits are copies of."""
        table, graph = self._layout.table, self._graph
        commits = plain_commits(table, graph, lead)
        by_pull: dict[int, dict[int, Evidence]] = {}
        for pick in (pick for commit in commits if commit != lead for pick in self.copied.get(commit, ())):
            by_pull.setdefault(graph.leads[pick.origin], {})[pick.origin] = pick.evidence
        is_all_known = all(commit in self.copied for commit in commits)
        picks = {graph.leads[origin]: pick for origin, pick in claimed.items() if graph.leads[origin] not in by_pull}
        picks = {} if is_all_known and by_pull else {pick.origin: pick for pick in picks.values()}
        for origin, copied in by_pull.items():
            has_all = origin in copied or copied.keys() >= set(plain_commits(table, graph, origin))
            evidence = max(copied.values(), key=_STRONGEST_FIRST.index)
            # Commits are often squashed on the way, so a pull request is believed unless its files say otherwise.
            may_have_all = not is_all_known or not table.path_bits[origin] & ~table.path_bits[lead]
            if origin in claimed and (has_all or may_have_all):
                options = [claimed[origin].evidence, *([evidence] if has_all else [])]
                picks[origin] = Pick(origin, min(options, key=_STRONGEST_FIRST.index))
            else:
                picks[origin] = Pick(origin, evidence, has_all)
        return {origin: picks[origin] for origin in (*claimed, *picks) if origin in picks}

    def share_copied(self, row: int) -> float:
        commits = plain_commits(self._layout.table, self._graph, row)
        return sum(commit in self.copied for commit in commits) / len(commits)

    def _backported(self, row: int) -> list[Pick] | None:
        layout, masks = self._layout, self._layout.ancestry.masks
        if row in self._unknown:
            return [] if layout.is_on_a_line(row) else None
        picks = [pick for pick in self.copied[row] if masks[row] & ~masks[pick.origin] & layout.line_mask]
        return picks or (None if layout.is_repository else self.copied[row])


def _claims(layout: Layout, finder: Finder) -> dict[int, Claim]:
    table = layout.table
    saying = (table.rows[key] for key, said in table.references.items() if not said.keys().isdisjoint(_SAID))
    claims = {row: claim for row in {*finder.suspects, *saying} if (claim := finder.claim(row))}
    # A fix that reached a release branch first names that copy. The main line's is still the origin.
    for row, claim in sorted(claims.items(), key=lambda pair: finder.rank(pair[0])):
        if len(claim.origins) == 1 and finder.rank(named := claim.origins[0]) > finder.rank(row):
            del claims[row]
            known = claims.get(named)
            if not (known and known.origins) or known.origins == [row] or known.evidence == "title":
                claims[named] = Claim(claim.evidence, [row])
    return claims


_SAID = ("picked_hashes", "branch_picks", "picked_pulls", "stacked_pulls", "mentioned_picks")
