"""Whether changes can be cherry-picked onto a branch, and which missing commits make one apply that does not."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import QueryError, SourceError
from ..git.picking import Picked, Picker
from ..lookup.relatives import by_keys
from ..model.record import Record
from ..store.cached import names_of
from ..store.protocol import Snapshot
from ..store.repositories import folder_of
from ..types import Trial
from ..verdict.certainty import check_unmoved
from ..wording import counted

_MOST_ROUNDS, _MOST_NEEDS = 5, 15
_UNREADABLE = "the repository, or the contents of its files, are not at hand."


class Branch(NamedTuple):
    source: str
    typed: str
    ref: str
    lacks: frozenset[int]  # the serials of its missing commits


def try_picks(
    snapshot: Snapshot, branch: Branch, records: Sequence[Record], *, in_turn: bool, progress: Callable[[int], None]
) -> tuple[list[Trial], list[str]]:
    """Gives the trials and any warnings. With `in_turn`, each pick goes on top of those before it that apply."""
    warnings = check_unmoved(snapshot, branch.source, branch.typed, branch.ref)
    names = names_of(snapshot, branch.source)
    folder = folder_of(snapshot, branch.source)
    trials: list[Trial] = []
    failed = 0
    with TemporaryDirectory(prefix="commitdex-") as scratch:
        try:
            bench = _Bench(snapshot, branch, Picker(folder, names.commit_of(branch.ref), Path(scratch)))
        except SourceError:
            raise QueryError(f"No pick can be tried: {_UNREADABLE}") from None
        for record in records:
            progress(len(trials))
            try:
                trials.append(untried() if record.hash in names.shallow else bench.attempt(record, keep=in_turn))
            except SourceError:
                trials.append(untried())
                failed += 1
    if failed:
        warnings = [*warnings, f"{counted(failed, 'pick')} could not be tried: {_UNREADABLE}"]
    return trials, warnings


def untried() -> Trial:
    return {"applies": None, "changes_nothing": False, "conflicts": [], "needs": []}


def in_order(snapshot: Snapshot, source: str, records: Iterable[Record]) -> list[Record]:
    """As they landed on the main line, with the commits of a pull request together."""
    distinct = {record.id: record for record in records}.values()
    merges = by_keys(snapshot, source, {record.merged_by for record in distinct})
    landed: dict[str | None, int] = {merge.entry.key: merge.depth for merge in merges}
    return sorted(distinct, key=lambda each: (landed.get(each.merged_by, each.depth), each.depth, each.id))


class _Bench:
    def __init__(self, snapshot: Snapshot, branch: Branch, picker: Picker) -> None:
        self._snapshot, self._branch, self._picker = snapshot, branch, picker
        self._tree, self._kept = picker.tree, set[str]()

    def attempt(self, record: Record, *, keep: bool) -> Trial:
        picked = self._pick(self._tree, record)
        trial: Trial = {
            "applies": picked.is_clean,
            "changes_nothing": picked.is_clean and picked.tree == self._tree,
            "conflicts": picked.conflicts,
            "needs": [],
        }
        if not picked.is_clean:
            with suppress(SourceError):  # that it conflicts is still known
                trial["needs"] = [each.to_link() for each in self._needs(record)]
        elif keep:
            self._tree = picked.tree
            self._kept.add(record.entry.key)
        return trial

    def _pick(self, tree: str, record: Record) -> Picked:
        return self._picker.pick(tree, record.entry.key, next(iter(record.entry.parents), None))

    def _needs(self, record: Record) -> list[Record]:
        """Adds what changed the lines of each conflict, until none is left."""
        needs: list[Record] = []
        for _ in range(_MOST_ROUNDS):
            more = self._causes([*needs, record])
            if not more:
                return []
            needs = in_order(self._snapshot, record.source, [*needs, *more])
            if len(needs) > _MOST_NEEDS:
                return []
            if not self._first_conflict([*needs, record]):
                return self._fewest(needs, record)
        return []

    def _first_conflict(self, records: Sequence[Record]) -> tuple[Record, str, list[str]] | None:
        """The commit, the tree that it does not go onto, and the files."""
        tree = self._tree
        for record in records:
            if not (picked := self._pick(tree, record)).is_clean:
                return record, tree, picked.conflicts
            tree = picked.tree
        return None

    def _causes(self, records: Sequence[Record]) -> list[Record]:
        conflict = self._first_conflict(records)
        if not (conflict and conflict[0].entry.parents):
            return []
        stuck, tree, paths = conflict
        commits = self._picker.earlier_edits(tree, stuck.entry.key, stuck.entry.parents[0], paths)
        new = set(commits) - {each.entry.key for each in records} - self._kept
        return [
            each
            for each in by_keys(self._snapshot, self._branch.source, new)
            if each.serial in self._branch.lacks and len(each.entry.parents) < 2 and each.merged_by not in self._kept
        ]

    def _fewest(self, needs: list[Record], record: Record) -> list[Record]:
        for need in reversed(needs):
            fewer = [each for each in needs if each is not need]
            needs = needs if self._first_conflict([*fewer, record]) else fewer
        return needs
