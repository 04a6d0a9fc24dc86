"""What a ref's files add to history's answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..contents.comparison import Edit
from ..errors import SourceError
from ..lookup.relatives import Relatives, by_keys
from ..model.record import Record
from ..model.series import Release
from ..store.cached import names_of
from ..store.protocol import Snapshot
from ..types import CodeState, Reason
from ..wording import short_name
from .by_history import ByHistory
from .files import NOT_COMPARED, Files, Look, NotComparableError

_MOST_COPIES = 4
_MOST_UPGRADES = 8
_GONE = "The change only added files, and they are gone. It may have been undone, or made needless."


class ByCode(NamedTuple):
    look: Look | None = None
    state: CodeState | None = None
    overrules: bool = False
    undone_by: Record | None = None
    warnings: Sequence[str] = ()
    doubt: str | None = None  # why the files cannot bear out what history says


def by_code(snapshot: Snapshot, files: Files, history: ByHistory, ref: str) -> ByCode:
    commit = names_of(snapshot, history.record.source).commit_of(ref)
    reason = history.reason()
    if not history.subject.has_commits:
        return ByCode()
    try:
        if reason == "present":
            return _is_it_still_there(snapshot, files, history, commit)
        if history.has:
            return _is_it_as_said(snapshot, files, history, commit)
        return _is_it_there_after_all(snapshot, files, history, reason, commit)
    except NotComparableError:
        return ByCode(warnings=[NOT_COMPARED])
    except SourceError:
        return ByCode(doubt=files.why_unreadable)


def forms(snapshot: Snapshot, record: Record) -> Iterator[Record]:
    """Yields a change, and then its backports, which may have been adapted to an older line."""
    yield record
    relatives = Relatives(snapshot, record)
    copies = (
        relatives.origin,
        *(copy.record for copy in relatives.backports if copy.record.same_as == relatives.origin.entry.key),
    )
    yield from [copy for copy in copies if copy.id != record.id][:_MOST_COPIES]


def first_upgrade(snapshot: Snapshot, files: Files, history: ByHistory, upgrades: Sequence[Release]) -> Release | None:
    """Passes over a release that contains the commit, but whose code is as it was before."""
    for upgrade in upgrades[:_MOST_UPGRADES]:
        there = ByHistory(snapshot, history.subject, upgrade.name)
        is_agreed = there.reason() == "present" and there.said_by_database() == "fixed"
        if is_agreed or not by_code(snapshot, files, there, upgrade.name).overrules:
            return upgrade
    return None


def _is_it_still_there(snapshot: Snapshot, files: Files, history: ByHistory, commit: str) -> ByCode:
    carrier = history.via.record if history.via else history.record
    origin = history.relatives.origin
    # A copy may have fixed the same fault in another place.
    is_copy = carrier.same_as == origin.entry.key
    try:
        own_edits = files.edits(carrier) if is_copy else []
        edits = own_edits or files.edits(origin)
    except SourceError:
        if files.are_untouched(carrier, commit):
            return ByCode(state="holds")
        raise
    if not edits:
        return ByCode()
    look = files.look(edits, commit)
    if not look.paths and not any(edit.before.lines for edit in edits):
        return _added_files_are_gone(snapshot, files, edits, look, carrier, commit)
    if look.finding.state == "as-before":
        return _undone(snapshot, files, edits, look, carrier, commit)
    return ByCode(look, look.finding.state)


def _added_files_are_gone(
    snapshot: Snapshot, files: Files, edits: Sequence[Edit], look: Look, carrier: Record, commit: str
) -> ByCode:
    remover = files.last_to_change([edit.path for edit in edits], carrier.entry.key, commit)
    has_moved = any(files.has_moved(look.finding, each) for each in by_keys(snapshot, carrier.source, [remover]))
    return ByCode(look, "changed", doubt=None if has_moved else _GONE)


def _undone(
    snapshot: Snapshot, files: Files, edits: Sequence[Edit], look: Look, carrier: Record, commit: str
) -> ByCode:
    """Code that reads as before overrules history, unless the change's lines were only moved to other files."""
    undoer = files.undoer(edits, look, carrier.entry.key, commit)
    undone_by = next(iter(by_keys(snapshot, carrier.source, [undoer])), None)
    if undone_by and files.has_moved(look.finding, undone_by):
        return ByCode(look, "changed")
    return ByCode(look, "as-before", overrules=True, undone_by=undone_by)


def _is_it_as_said(snapshot: Snapshot, files: Files, history: ByHistory, commit: str) -> ByCode:
    """A line may have fixed it in another way. So the project's own word yields only if that release had the fix."""
    looks = [best for part in history.lacking_parts() if (best := _best_form(snapshot, files, part, commit))]
    for form, look in looks:
        if look.finding.state == "as-before":
            tag, reason = history.tag(), history.reason()
            was_there = tag and files.look(files.edits(form), names_of(snapshot, form.source).commit_of(tag))
            is_undone = bool(was_there and was_there.finding.state == "holds")
            said = f"The {reason} calls it fixed{f' in {tag}' if tag else ''}"
            warning = f"{said}, but the code here is as it was before {short_name(form.to_link())}."
            if is_undone or reason == "database":
                return ByCode(look, "as-before", overrules=True, warnings=[warning])
            return ByCode(look, "as-before", doubt=warning)
    worst = min((look for _, look in looks), key=lambda look: look.finding.state == "holds", default=None)
    return ByCode(worst, worst.finding.state) if worst else ByCode()


def _is_it_there_after_all(snapshot: Snapshot, files: Files, history: ByHistory, reason: Reason, commit: str) -> ByCode:
    found = ByCode()
    for part in history.lacking_parts():
        if not (best := _best_form(snapshot, files, part, commit)):
            return ByCode()
        form, look = best
        found = ByCode(look, look.finding.state)
        # Where history shows that it is not there, most of the lines will not do.
        is_there = look.finding.state == "holds" if reason == "not-found" else look.finding.is_exact
        if not is_there:
            return found if look.finding.state != "holds" else found._replace(state="changed")
        if files.is_cut(form):  # the part that was not compared may be missing
            return found._replace(state="changed")
        fork = files.fork(form, commit)
        if fork and files.look(files.edits(form), fork).finding.state == "holds":
            warning = "The code read so before this change was made, so it may never have needed the change."
            return found._replace(warnings=[warning])
    if reason in ("reverted", "partly"):
        found = found._replace(warnings=["History says that it is not in effect here, and the code has it."])
    return found._replace(overrules=bool(found.look))


def _best_form(snapshot: Snapshot, files: Files, part: Record, commit: str) -> tuple[Record, Look] | None:
    first = None
    for form in forms(snapshot, part):
        if not (edits := files.edits(form)):
            break
        look = files.look(edits, commit)
        if look.finding.state != "changed":
            return form, look
        first = first or (form, look)
    return first
