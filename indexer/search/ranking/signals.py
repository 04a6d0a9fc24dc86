"""What makes a change likely to be the fix for a description. Its score is the sum of these signals.

A score is the logarithm of its odds, so it also says when the first result may be called the fix. The weights were
fitted to real reports; docs/performance.md has the method.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ...conventions.paths import is_test, product_files
from ...model.record import Record
from ...store.packs.words import Kind
from ...text.tokens import word, words
from ..commit_lines import CodeLine
from .description import Description, Run, code_runs_of, quote_runs_of, terms_of

CODE_AMONG_CANDIDATES = 1.2  # what the code's BM25F counts beside the messages', when candidates are chosen
NO_FIX_SCORE = 13.0  # of the chance that the fix is not in the index, or has not been written
CLAIM_FROM = 0.63  # the chance from which the first result is called the fix. Nine in ten such claims are right

_UNSHARED_WORD = 0.4  # what a word of a title weighs if the description lacks it, where the rarest word weighs 1
_SHORT_TITLE = 0.75  # added to every title's weight, so that two common words are no perfect match
_FEW_RUNS = 2  # added to the description's runs, for the same reason
_LONGEST_NOTE = 400
_LONGEST_BODY = 3000


class Candidate:
    """A change, with what is known of it and of the description. Rarities run from 0 to 1."""

    def __init__(
        self,
        description: Description,
        rarities: Mapping[str, float],
        records: Sequence[Record],
        lines: Sequence[CodeLine],
        first_look: "FirstLook",
    ) -> None:
        self.description, self.rarities = description, rarities
        self.records, self.lines, self.first_look = records, lines, first_look
        self.paths = records[0].entry.paths

    @cached_property
    def titles(self) -> list[str]:
        """The lead's own comes first. A note and a branch's name say the same in other words."""
        notes = [each.release_note[:_LONGEST_NOTE] for each in self.records if each.release_note]
        return list(dict.fromkeys([*(each.title for each in self.records), *notes, self.records[0].branch or ""]))

    @cached_property
    def bodies(self) -> list[str]:
        return [each.body[:_LONGEST_BODY] for each in self.records if each.body]

    def shared_runs(self, *kinds: Kind) -> set[Run]:
        texts = (line.text for line in self.lines if line.kind in kinds)
        return self.description.code_runs & code_runs_of(" _ ".join(texts))


class FirstLook(NamedTuple):
    """What choosing the candidates has found out about one."""

    messages: float  # their BM25F, as a share of the most that the description could give
    code: float  # its BM25F, as a share of the best candidate's
    terms_in_code: set[str]
    is_in_version: bool


def _headline_share(change: Candidate) -> float:
    weights = {term: change.rarities.get(term, 1.0) for term in change.description.headline_terms}
    having = terms_of([*change.titles, *change.bodies]) | change.first_look.terms_in_code
    return sum(weight for term, weight in weights.items() if term in having) / (sum(weights.values()) or 1)


def _title_share(change: Candidate) -> float:
    """A fix's title says little that the report does not."""

    def share(title: str) -> float:
        parts = {part for each in words(title) for part in each.parts if not part.isdigit()}
        shared = sum(change.rarities.get(part, 0.0) for part in parts)
        return shared / (shared + _UNSHARED_WORD * len(parts - change.rarities.keys()) + _SHORT_TITLE)

    shares = list(map(share, change.titles))
    return (shares[0] + max(shares)) / 2


def _same_code(change: Candidate) -> float:
    """A fix adds the reporter's example to the tests, or removes the line that the report blames.

    Lines that it only moves do not count. Nor does new source, since what adds the failing line is the cause.
    """
    tested, removed = change.shared_runs(Kind.TEST), change.shared_runs(Kind.REMOVED)
    moved = removed & (tested | change.shared_runs(Kind.SOURCE, Kind.DOCUMENT)) if removed else set()

    def rarity(run: Run) -> float:
        return max((change.rarities.get(part, 0.0) for each in run for part in word(each).parts), default=0.0)

    return math.log1p(2 * sum(map(rarity, (tested | removed) - moved)))


def _quoted_share(change: Candidate) -> float:
    runs = change.description.quote_runs
    return len(runs & quote_runs_of(" ".join(change.bodies))) / (len(runs) + _FEW_RUNS)


def _changes_a_frame(change: Candidate) -> bool:
    functions = change.description.functions
    return any(line.kind == Kind.FUNCTION and line.text in functions for line in change.lines)


def _changes_the_product(change: Candidate) -> bool:
    """A record of a saved log may name no paths, and is not held to be a change of documents for that."""
    return not change.paths or bool(product_files(change.paths[:50]))


class Signal(NamedTuple):
    name: str
    weight: float
    measure: Callable[[Candidate], float]


SIGNALS = (
    Signal("words in its messages", 9.0, lambda change: change.first_look.messages),
    Signal("words in its changed lines", 5.0, lambda change: change.first_look.code),
    Signal("has the first line's words", 2.0, _headline_share),
    Signal("its title says the same", 5.5, _title_share),
    Signal("has the same code", 1.2, _same_code),
    # Few reports are quoted, so this is set for lines of a log: one that is quoted whole outweighs a like title.
    Signal("quotes the text", 12.0, _quoted_share),
    # It only breaks ties: many changes touch such a function, and the words of a trace count in any case.
    Signal("changes a function of the trace", 0.5, _changes_a_frame),
    Signal("closes an issue", 1.2, lambda change: any(each.fixes for each in change.records)),
    Signal("changes the product", 2.0, _changes_the_product),
    # Every fix of the reports that the weights were fitted to has a test, so this is held well below its fit.
    Signal("changes a test", 1.0, lambda change: any(map(is_test, change.paths[:50]))),
    Signal("number of files", -0.8, lambda change: math.log1p(len(change.paths))),
    Signal("already in the version", -3.0, lambda change: change.first_look.is_in_version),
)


def points_of(change: Candidate) -> dict[str, float]:
    """What each signal adds to the score, leaving out those that add nothing."""
    every = {signal.name: signal.weight * signal.measure(change) for signal in SIGNALS}
    return {name: points for name, points in every.items() if points}


def is_likely_the_fix(score: float, every_score: Sequence[float]) -> bool:
    odds = sum(math.exp(each - score) for each in (*every_score, NO_FIX_SCORE))
    return 1 / odds >= CLAIM_FROM
