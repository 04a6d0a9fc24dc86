"""Holds pairs of commits against the files, with the comparison that `has` makes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...contents.comparison import is_cut
from ...contents.dependencies import is_a_fix
from ...contents.rework import is_reworked, mend_different_flaws
from ...conventions.paths import product_files
from ...git.objects import ChangedFile, changed_files
from ...history.thresholds import MOST_FILES
from ...model.record import Record
from ...model.refs import Correction, How
from ..holding import Holding

_AT_ONCE = 50


class Suspicion(NamedTuple):
    change: Record
    actor: Record
    may_undo: bool
    found_by: str  # as in a `Correction`

    @property
    def question(self) -> tuple[str, str, bool]:
        return self.change.entry.key, self.actor.entry.key, self.may_undo


def verified(folder: Path, asked: Sequence[Suspicion], tick: Callable[[], None]) -> list[Correction]:
    """`tick` is called now and then."""
    distinct = list({each.question: each for each in asked}.values())
    answers = {each.question: how for each, how in _found(folder, distinct, tick)}
    borne_out = (each for each in asked if each.question in answers)
    return [Correction(*each.question[:2], answers[each.question], each.found_by) for each in borne_out]


def _found(folder: Path, asked: Sequence[Suspicion], tick: Callable[[], None]) -> Iterator[tuple[Suspicion, How]]:
    files = _files(folder, [record for each in asked for record in (each.change, each.actor)])
    asked = [each for each in asked if _may_tell(each, files[each.change.entry.key], files[each.actor.entry.key])]
    # Pairs of the same files and of the same time share what is read.
    asked.sort(key=lambda each: (files[each.change.entry.key][0].path, -each.actor.seconds))
    fixes = {each.change.entry.key for each in asked if is_a_fix(each.change.title, each.change.entry.message)}
    for start in range(0, len(asked), _AT_ONCE):
        tick()
        batch = [(each, (each.change.entry.key, each.actor.entry.key)) for each in asked[start : start + _AT_ONCE]]
        holding = Holding(folder, files, [pair for _, pair in batch], fixes)
        for each, (change, _) in batch:
            judge = _undoing if each.may_undo else _copying
            is_comparable = holding.is_readable(change) and not is_cut(holding.edits(change))
            if is_comparable and (how := judge(holding, each)):
                yield each, how


def _files(folder: Path, records: Iterable[Record]) -> dict[str, list[ChangedFile]]:
    newest_first = sorted(records, key=lambda record: -record.seconds)
    parents = {record.entry.key: next(iter(record.entry.parents), "") for record in newest_first}
    found: dict[str, list[ChangedFile]] = {commit: [] for commit in parents}
    for commit, files in changed_files(folder, parents) if parents else ():
        found[commit] = [file for file in files if product_files([file.path]) and file.path.isprintable()]
    return found


def _may_tell(suspicion: Suspicion, own: Sequence[ChangedFile], actors: Sequence[ChangedFile]) -> bool:
    """Code whose file is gone may have been moved or made needless, so it does not read as before."""
    if not 0 < len(own) <= MOST_FILES:
        return False
    deleted = {file.path for file in actors if not file.new}
    return not suspicion.may_undo or any(file.old and file.path not in deleted for file in own)


def _undoing(holding: Holding, suspicion: Suspicion) -> How | None:
    change, actor, _ = suspicion.question
    if holding.after(change, actor).state != "as-before" or holding.before(change, actor).state == "as-before":
        return None
    before, after = holding.files_before(change, actor), holding.files_after(change, actor)
    are_both_fixes = mend_different_flaws(suspicion.change.entry.message, suspicion.actor.entry.message)
    return None if is_reworked(holding.edits(change), before, after, are_both_fixes=are_both_fixes) else "undone"


def _copying(holding: Holding, suspicion: Suspicion) -> How | None:
    change, actor, _ = suspicion.question
    after = holding.after(change, actor)
    if after.state != "holds" or holding.before(change, actor).state == "holds":
        return None
    return "copied" if after.is_exact else "adapted"
