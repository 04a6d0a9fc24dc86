"""Chooses the pairs of commits that are worth holding against the files. Most say only what the messages do."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from ...model.record import Record
from ...model.refs import Correction
from ...model.tree import Serials
from ...store.cached import presences_of
from ...store.loading import matching
from ...store.protocol import Snapshot
from ...store.repositories import folder_of
from ..diffs import serials_of
from .keys import Pair
from .verifying import Suspicion, verified


def find_corrections(
    snapshot: Snapshot, source: str, pairs: Collection[Pair], known: Sequence[Correction], tick: Callable[[], None]
) -> list[Correction]:
    """Undoings come first, since a later commit that has a change's lines matters only after one."""
    if not pairs:
        return []
    folder, every = folder_of(snapshot, source), _suspicions(snapshot, pairs)
    undoings = [each for each in every if each.may_undo and _may_undo(each.change, each.actor)]
    found = verified(folder, undoings, tick)
    # A pull request stands until the whole of it is undone.
    undone = {(each.change, each.actor) for each in found}
    found += verified(folder, _of_merges(snapshot, [each for each in undoings if each.question[:2] in undone]), tick)

    copies = [each for each in every if not each.may_undo]
    # Some of its commits may have been squashed or left out, and all of its code may still be there.
    wholes = [each for each in _of_merges(snapshot, copies) if each.change.commit_count > 1]
    unknown = [each for each in copies if not _is_a_known_copy(each.change, each.actor)]
    adds_a_ref = _ref_adder(snapshot, source, [*known, *found])
    return found + verified(folder, list(filter(adds_a_ref, [*unknown, *wholes])), tick)


def records_of(snapshot: Snapshot, serials: Collection[int]) -> dict[int, Record]:
    return {record.serial: record for record in matching(snapshot, Serials(frozenset(serials)))} if serials else {}


def _suspicions(snapshot: Snapshot, pairs: Collection[Pair]) -> list[Suspicion]:
    """A change that is a copy is left out, since it shares its origin's answers."""
    records = records_of(snapshot, {serial for pair in pairs for serial in (pair.change, pair.actor)})
    return [
        Suspicion(records[change], records[actor], may_undo, records[change].entry.key)
        for change, actor, may_undo in sorted(pairs)
        if change in records and actor in records and not records[change].same_as
    ]


def _of_merges(snapshot: Snapshot, suspicions: Sequence[Suspicion]) -> list[Suspicion]:
    """Gives the same suspicions of the pull requests that their changes belong to."""
    merged = [each for each in suspicions if each.change.merged_by not in (None, each.actor.merged_by)]
    if not merged:
        return []
    serials = serials_of(merged[0].change.source, {each.change.merged_by or "" for each in merged})
    merges = {merge.entry.key: merge for merge in records_of(snapshot, serials).values()}
    return [each._replace(change=merges[each.change.merged_by or ""]) for each in merged]


def _may_undo(change: Record, actor: Record) -> bool:
    return actor.seconds >= change.authored and change.entry.key not in actor.undoes


def _is_a_known_copy(change: Record, actor: Record) -> bool:
    """Two commits of one change are copies, unless a pull request took a line out and put it back."""
    return change.change == actor.change and not (change.merged_by and change.merged_by == actor.merged_by)


def _ref_adder(snapshot: Snapshot, source: str, corrections: Iterable[Correction]) -> Callable[[Suspicion], bool]:
    """Gives a test of whether a copy would take its change to some ref that does not have it."""
    presence_of = cache(presences_of(snapshot, source).of)
    undone = {each.change for each in corrections if each.how == "undone"}

    def adds_a_ref(suspicion: Suspicion) -> bool:
        change, actor = suspicion.change, suspicion.actor
        own, theirs = presence_of(change.serial), presence_of(actor.serial).contains
        if actor.depth < change.depth and not own.contains - theirs:  # an ancestor had the same lines
            return False
        was_the_cause = actor.entry.key in change.corrected("copied", "redone")  # when all is learned anew
        return was_the_cause or change.entry.key in undone or bool(theirs - own.in_effect)

    return adds_a_ref
