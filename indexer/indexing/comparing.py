"""Answers linking's questions about contents. A quick look at the changed lines picks the pairs for the comparison."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..contents.comparison import AS_BEFORE_UP_TO, HOLDS_FROM
from ..contents.text import SPACES
from ..conventions.paths import product_files
from ..errors import SourceError
from ..git.objects import ChangedFile, changed_files, present, read_files
from ..history.copies.contents import Question, Questions
from ..history.keys import Keys
from ..history.structure import Structure
from ..history.table import CommitTable
from ..model.record import number_for
from ..model.refs import Comparison, Comparisons, Relation
from ..types import Warn
from ..wording import counted
from .holding import Holding

_Delta = frozenset[int]  # a number for each line that came or went, in a file of some name
_PAIRS_AT_ONCE = 50
_LIKELIEST = 2


class _Pair(NamedTuple):
    row: int
    other: int
    may_hold: bool
    may_be_within: bool


def answer(
    folder: Path,
    structure: Structure,
    asked: Questions,
    known: Comparisons,
    *,
    is_partial: bool,
    warn: Warn,
    tick: Callable[[], None],
) -> Comparisons:
    """`tick` is called now and then while files are read."""
    keys = structure.table.keys
    digests = {row: _digest(keys, question) for row, question in asked.items()}
    kept = {row: each for row in asked if (each := known.get(keys[row])) and each.question == digests[row]}
    unanswered = {row: each for row, each in asked.items() if row not in kept}
    unrelated = {pair for row, each in unanswered.items() for pair in _unrelated(structure.table, row, each, known)}
    comparer = _Comparer(folder, structure, unanswered, unrelated, is_partial, tick)
    with suppress(SourceError):  # a tree is missing, which reading the commits has reported
        comparer.run()
    if comparer.lacking and not is_partial:
        warn(f"The contents of {counted(comparer.lacking, 'commit')} are missing, so backports may be missed.")
    for row in asked.keys() - kept.keys():
        kept[row] = Comparison(digests[row], {keys[other]: how for other, how in comparer.relations(row).items()})
    return {keys[row]: comparison for row, comparison in kept.items()}


def _unrelated(table: CommitTable, row: int, question: Question, known: Comparisons) -> list[tuple[int, int]]:
    """Where new commits only add to a question that found nothing, its earlier pairs need not be read again."""
    stored = known.get(table.keys[row])
    if not stored or stored.relations:
        return []
    twins, rivals = ([other for other in own if other not in table.unsaved] for own in question[1:])
    earlier = Question(question.namesake, twins, rivals)
    return [(row, other) for other in _others(earlier)] if stored.question == _digest(table.keys, earlier) else []


def _others(question: Question, *, has_contents: bool = True) -> list[int]:
    namesakes = [] if question.namesake is None else [question.namesake]
    rivals = question.rivals if has_contents else ()
    return list(dict.fromkeys([*namesakes, *question.twins, *rivals]))


def _digest(keys: Keys, question: Question) -> int:
    return number_for(f"{question.namesake is None} {' '.join(map(keys.__getitem__, _others(question)))}")


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _telling_files(files: list[ChangedFile]) -> list[ChangedFile]:
    """The files of the product say what a commit does. If it has none, all of its files count."""
    product = set(product_files([file.path for file in files]))
    return [file for file in files if file.path in product] or files


def _delta_between(name: str, old: set[bytes], new: set[bytes]) -> _Delta:
    """`old` and `new` are the paragraphs of a file of this name."""
    come = _bare_lines(new - old)
    gone = _bare_lines(old - new)
    # Edits that only repeat or reorder lines look alike at first.
    lines = (come ^ gone) - {b""} or {b""}
    return frozenset(hash((name, line, line in come)) for line in lines)


def _bare_lines(paragraphs: set[bytes]) -> set[bytes]:
    return set(b"\n".join(paragraphs).translate(None, SPACES).split(b"\n"))


class _Comparer:
    def __init__(
        self,
        folder: Path,
        structure: Structure,
        asked: Questions,
        unrelated: Set[tuple[int, int]],
        is_partial: bool,
        tick: Callable[[], None],
    ) -> None:
        """What it finds for a pair never depends on which other pairs there are, or a refresh would find otherwise."""
        self._unrelated = unrelated
        self._were_read: set[tuple[int, int]] = set()
        self._tick = tick
        self._folder = folder
        self._structure = structure
        self._asked = asked
        self._is_partial = is_partial
        self._files: dict[int, list[ChangedFile]] = {}  # by row, those that say what it does
        self._names: dict[int, set[str]] = defaultdict(set)  # of those files
        self._present: set[str] = set()
        self._deltas: dict[ChangedFile, _Delta] = {}
        self._others: dict[int, list[int]] = {}  # by row, the likeliest first
        self._found: dict[tuple[int, int], Relation] = {}
        self._joined: dict[int, _Delta] = {}

    def run(self) -> None:
        self._list_files(self._asked)
        readable = {row for row in self._asked if self._is_readable(row)}
        self._others = {row: _others(each, has_contents=row in readable) for row, each in self._asked.items()}
        # Most copies are of one of the likeliest, and then the rest need not be read.
        self._judge([(row, other) for row, others in self._others.items() for other in others[:_LIKELIEST]])
        self._judge([(row, other) for row, others in self._others.items() for other in others[_LIKELIEST:]])
        # A commit that is not all of a merge may be one of its commits.
        parts = [(row, commit) for row in readable for commit in self._commits_to_try(row)]
        for row, commit in parts:
            self._others[row].append(commit)
        self._judge(parts)

    @property
    def lacking(self) -> int:
        return sum(not self._is_readable(row) for row in self._files)

    def relations(self, row: int) -> dict[int, Relation]:
        found = {other: self._found[row, other] for other in self._others.get(row, ()) if (row, other) in self._found}
        held = [other for other, relation in found.items() if relation == "holds"]
        if held and self._delta(row) <= frozenset().union(*map(self._delta, held)):
            found |= dict.fromkeys(held, "bundles")
        return found

    def _commits_to_try(self, row: int) -> Iterator[int]:
        table = self._structure.table
        others = self._others[row]
        if not any(self._found.get((row, other)) in ("patch", "same") for other in others):
            for other in (other for other in others if (row, other) in self._were_read):
                if self._found.get((row, other)) != "holds" and self._delta(row) & self._delta(other):
                    commits = self._structure.commits(other)
                    yield from (each for each in commits if each not in others and table.shares_a_file(row, each))

    def _judge(self, pairs: list[tuple[int, int]]) -> None:
        pairs = [pair for pair in self._unsettled(pairs) if pair not in self._unrelated]
        self._list_files(other for _, other in pairs)
        self._found |= {pair: "patch" for pair in pairs if self._files[pair[0]] == self._files[pair[1]] != []}
        pairs = [pair for pair in self._unsettled(pairs) if self._is_worth_reading(*pair)]
        self._read_deltas(pairs)
        self._were_read.update(pairs)
        self._found |= {pair: "patch" for pair in pairs if self._is_plainly_the_same(*pair)}
        close = [pair for row, other in sorted(self._unsettled(pairs)) if (pair := self._first_look(row, other))]
        for start in range(0, len(close), _PAIRS_AT_ONCE):
            self._tick()
            self._compare(close[start : start + _PAIRS_AT_ONCE])

    def _unsettled(self, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """A commit is explained once the main line is known to have the same patch."""
        off_main = self._structure.off_main
        settled = {row for (row, other), how in self._found.items() if how == "patch" and other not in off_main}
        return [pair for pair in pairs if pair[0] not in settled and pair not in self._found]

    def _is_worth_reading(self, row: int, other: int) -> bool:
        """One change can hold another only if it edits half of its files."""
        own, theirs = self._names[row], self._names[other]
        may_hold = 2 * len(own & theirs) >= min(len(own), len(theirs)) or other == self._asked[row].namesake
        return may_hold and self._is_readable(row) and self._is_readable(other)

    def _list_files(self, rows: Iterable[int]) -> None:
        table = self._structure.table
        # Git unpacks neighbouring trees and files several times faster, so all reading goes in order of time.
        new = sorted(set(rows) - self._files.keys(), key=table.dates.__getitem__, reverse=True)
        parents = {
            table.keys[row]: table.keys[table.first_parents[row]] for row in new if table.first_parents[row] >= 0
        }
        self._files |= {row: [] for row in new}
        if not parents:
            return
        for commit, files in changed_files(self._folder, parents):
            row = table.keys.row(commit)
            self._files[row] = _telling_files(files)
            self._names[row] = {_name(file.path) for file in self._files[row]}
        if not self._is_partial:
            self._present |= present(self._folder, {blob for row in new for blob in self._blobs(row)})

    def _blobs(self, row: int) -> Iterator[str]:
        return (blob for file in self._files[row] for blob in (file.old, file.new) if blob)

    def _is_readable(self, row: int) -> bool:
        return self._present.issuperset(self._blobs(row))

    def _files_to_read(self, pairs: list[tuple[int, int]]) -> list[ChangedFile]:
        """They are in order of path and then newest first, so that one's old blob is often the next one's new blob."""
        names: dict[int, set[str]] = defaultdict(set)
        for row, other in pairs:
            names[row] |= self._names[row]
            is_namesake = other == self._asked[row].namesake
            names[other] |= self._names[other] if is_namesake else self._names[other] & self._names[row]
        dates: dict[ChangedFile, int] = {}
        for row, own in names.items():
            dates |= {file: self._structure.table.dates[row] for file in self._files[row] if _name(file.path) in own}
        return sorted(dates.keys() - self._deltas.keys(), key=lambda file: (file.path, -dates[file]))

    def _read_deltas(self, pairs: list[tuple[int, int]]) -> None:
        if not (files := self._files_to_read(pairs)):
            return
        blobs = [blob for file in files for blob in (file.new, file.old) if blob]
        # A blob that comes twice in a row is read once, and the cache below gives it the second time.
        contents = read_files(self._folder, [blob for blob, _ in groupby(blobs)])

        @lru_cache(maxsize=1)
        def paragraphs_of(_: str) -> set[bytes]:
            return set((next(contents) or b"").split(b"\n\n"))

        for file in files:
            self._tick()
            new, old = (paragraphs_of(blob) if blob else set() for blob in (file.new, file.old))
            self._deltas[file] = _delta_between(_name(file.path), old, new)
        self._joined.clear()

    def _delta(self, row: int) -> _Delta:
        """Joins the deltas of the commit's files, as far as they have been read."""
        if row not in self._joined:
            self._joined[row] = frozenset().union(*(self._deltas.get(file, ()) for file in self._files[row]))
        return self._joined[row]

    def _delta_within(self, row: int, other: int) -> _Delta:
        """Gives the other's, in just the files that are read for this pair."""
        if other == self._asked[row].namesake or self._names[other] <= self._names[row]:
            return self._delta(other)
        shared = (file for file in self._files[other] if _name(file.path) in self._names[row])
        return frozenset().union(*map(self._deltas.__getitem__, shared))

    def _first_look(self, row: int, other: int) -> _Pair | None:
        own, theirs = self._delta(row), self._delta_within(row, other)
        shared = len(own & theirs)
        may_hold, may_be_within = (shared > AS_BEFORE_UP_TO * len(delta) for delta in (theirs, own))
        if other == self._asked[row].namesake:
            return _Pair(row, other, True, may_be_within) if shared < HOLDS_FROM * len(theirs) else None
        return _Pair(row, other, may_hold, may_be_within) if may_hold or may_be_within else None

    def _is_same_patch(self, row: int, other: int) -> bool:
        return len(self._files[row]) == len(self._files[other]) and self._delta(row) == self._delta(other)

    def _is_plainly_the_same(self, row: int, other: int) -> bool:
        """Two changes may each add or replace the same single line, in different places."""
        is_telling = len(self._delta(row)) > 2 * len(self._files[row]) or other == self._asked[row].namesake
        return is_telling and self._is_same_patch(row, other)

    def _compare(self, pairs: list[_Pair]) -> None:
        asks = [(pair.other, pair.row) for pair in pairs if pair.may_hold]
        asks += [(pair.row, pair.other) for pair in pairs if pair.may_be_within]
        keys = self._structure.table.keys
        files = {keys[row]: self._files[row] for ask in asks for row in ask}
        holding = Holding(self._folder, files, [(keys[change], keys[holder]) for change, holder in asks])

        def state(change: int, holder: int) -> str:
            """As the holder left it. It "completes" a change of which some was there, and "had" one that all was."""
            after = holding.after(keys[change], keys[holder])
            if after.state == "changed" and holding.replaces_its_lines(keys[change], keys[holder]):
                return "rewrites"
            if after.state != "holds":
                return after.state if after.new or after.old else "no code"
            before = holding.before(keys[change], keys[holder])
            if before.state == "holds":
                return "had"
            return "completes" if before.made else "holds"

        for row, other, may_hold, may_be_within in pairs:
            forward = state(other, row) if may_hold else ""
            backward = state(row, other) if may_be_within else ""
            if relation := self._relation(row, other, forward, backward):
                self._found[row, other] = relation

    def _relation(self, row: int, other: int, forward: str, backward: str) -> Relation | None:
        if forward == backward and forward in ("holds", "no code") and self._is_same_patch(row, other):
            return "patch"
        if forward in ("holds", "completes"):
            return "same" if forward == backward == "holds" else "holds"
        if forward == backward == "rewrites":
            return "rewrites"
        if other == self._asked[row].namesake:
            return "lacks" if forward == "as-before" else None
        return "within" if backward == "holds" else None
