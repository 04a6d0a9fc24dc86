"""Chooses the few changes that are worth a close look for a description: by their messages, and by their code."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..model.record import BACKPORT_PRECEDENCE
from ..model.tree import Node, Not, Ranking, Serials, Terms, all_of, any_of
from ..store.protocol import Row, Snapshot
from ..store.schema.document import HIGHEST_WEIGHT
from .folding import by_change
from .ranking.code import CodeMatch, CodeWords
from .ranking.description import Description
from .ranking.signals import CODE_AMONG_CANDIDATES, FirstLook
from .ranking.weights import Weighing, rarity, weightiest

CANDIDATES = 30
_HAD_CANDIDATES = 8  # more of those that the version already has, in case it has the fix
_MESSAGE_TERMS = 24
_CODE_TERMS = 64
_BY_MESSAGES = 60
_BY_CODE = 60
_WIDENING = 8  # a narrow filter lets few of the best commits through, so this many times more are tried


class Chosen(NamedTuple):
    rows: list[Row]  # the change's records that meet the filters, the closest to the original first
    first_look: FirstLook


class Chooser:
    def __init__(
        self,
        snapshot: Snapshot,
        description: Description,
        sources: Collection[str],
        bonuses: Sequence[tuple[Node, float]],
    ) -> None:
        """A message that meets one of the `bonuses` is a candidate, whatever its words."""
        self._snapshot, self._bonuses = snapshot, bonuses
        code = CodeWords(snapshot, sources)
        in_messages = snapshot.frequencies("text", description.shares)
        in_code = code.commit_counts(description.shares)
        total = sum(info.records for info in snapshot.sources.values()) + code.commits
        self.rarities = {
            term: rarity(in_messages.get(term, 0) + in_code.get(term, 0), total) / rarity(1, total + 1)
            for term in (*in_messages, *in_code)
        }
        self.weights = {term: description.shares[term] * each for term, each in self.rarities.items()}
        self._most = sum(weightiest(self.weights, _CODE_TERMS).values())
        self._ranking = Ranking(_for_the_engine(self._weightiest(in_messages, _MESSAGE_TERMS)))
        self._code = code.scored(self._weightiest(in_code, _CODE_TERMS))
        self._best_commits = self._code.best_commits()

    def choose(self, filters: Node, in_version: Node | None, count: int) -> list[Chosen]:
        """With `in_version`, what the version lacks gets most of the places."""
        changes = self._by_messages(filters) | self._by_code(filters)
        if in_version:
            lacking = all_of(filters, Not(in_version))
            changes |= self._by_messages(lacking) | self._by_code(lacking)
        if not changes:
            return []
        members = all_of(Terms("change", tuple(map(str, sorted(changes)))), filters)
        groups = list(by_change(list(self._snapshot.find(members, self._ranking).rows("relevance"))).values())
        had = self._meeting(in_version, [rows[0] for rows in groups]) if in_version else set()
        matches = self._code.of_changes([[row.serial for row in originals(rows)] for rows in groups])
        return self._best(groups, matches, had, count)

    def _best(self, groups: list[list[Row]], matches: list[CodeMatch], had: set[int], count: int) -> list[Chosen]:
        best_code = max(match.score for match in matches) or 1.0
        scored = []
        for rows, match in zip(groups, matches, strict=True):
            messages = max(row.score for row in rows)
            look = FirstLook(messages / self._most, match.score / best_code, match.terms, rows[0].serial in had)
            scored.append((messages + CODE_AMONG_CANDIDATES * match.score, Chosen(rows, look)))
        ordered = [each for _, each in sorted(scored, key=lambda pair: (-pair[0], pair[1].rows[0].serial))]
        lacking = [each for each in ordered if not each.first_look.is_in_version]
        present = [each for each in ordered if each.first_look.is_in_version]
        return lacking[:count] + present[: max(count - len(lacking), _HAD_CANDIDATES)]

    def _weightiest(self, terms: Collection[str], most: int) -> dict[str, float]:
        return weightiest({term: self.weights[term] for term in terms}, most)

    def _by_messages(self, filters: Node) -> set[int]:
        weights = dict(self._ranking.weights)
        rows: list[Row] = []
        # The records with one of the weightiest terms are far fewer, and mostly enough.
        for terms in dict.fromkeys([Weighing(weights, []).telling(), tuple(weights)]):
            shares_a_term = any_of(Terms("text", terms), Terms("context", terms), *(node for node, _ in self._bonuses))
            matches = self._snapshot.find(all_of(filters, shares_a_term), Ranking(weights, self._bonuses))
            rows = list(islice(matches.rows("relevance"), _BY_MESSAGES))
            if len(rows) == _BY_MESSAGES:
                break
        return {row.change for row in rows}

    def _by_code(self, filters: Node) -> set[int]:
        found: list[int] = []
        start, end = 0, _BY_CODE
        while len(found) < _BY_CODE // 2 and start < len(self._best_commits):
            serials = self._best_commits[start:end].tolist()
            rows = self._snapshot.find(all_of(Serials(frozenset(serials)), filters)).rows("newest")
            changes = {row.serial: row.change for row in rows}
            found += (changes[serial] for serial in serials if serial in changes)
            start, end = end, end * _WIDENING
        return set(found[:_BY_CODE])

    def _meeting(self, node: Node, rows: list[Row]) -> set[int]:
        among = Serials(frozenset(row.serial for row in rows))
        return {row.serial for row in self._snapshot.find(all_of(among, node)).rows("newest")}


def originals(rows: list[Row]) -> list[Row]:
    """A backport only repeats its original's lines and words."""
    return [row for row in rows if not row.precedence & BACKPORT_PRECEDENCE] or rows


def _for_the_engine(weights: Mapping[str, float]) -> dict[str, float]:
    return {term: weight / HIGHEST_WEIGHT for term, weight in weights.items()}
