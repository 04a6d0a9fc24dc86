"""What a ref's files show. Where the index says yes, they are searched for an undoing, and else for a copy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..contents.comparison import Edit
from ..errors import SourceError
from ..lookup.relatives import by_keys, relatives_of
from ..model.record import Record
from ..store.cached import names_of
from ..store.protocol import Snapshot
from ..types import CodeState, Finding
from ..wording import short_name
from .by_history import ByHistory
from .files import NOT_COMPARED, Files, Look, NotComparableError

_MOST_COPIES = 4
_GONE = "The change only added files, and they are gone. It may have been undone, or made needless."
_NEVER_NEEDED = "The code read so before this change was made, so it may never have needed the change."


class ByCode(NamedTuple):
    findings: Sequence[Finding] = ()
    look: Look | None = None
    state: CodeState | None = None
    undone_by: Record | None = None
    lacking_form: Record | None = None  # the commit whose edits are not there, though someone calls the ref fixed
    warnings: Sequence[str] = ()


PLAINLY: dict[CodeState, Finding] = {"holds": "files:holds", "as-before": "files:as-before", "changed": "files:changed"}


def by_code(snapshot: Snapshot, files: Files, history: ByHistory, ref: str, *, seeks_a_yes: bool = True) -> ByCode:
    commit = names_of(snapshot, history.record.source).commit_of(ref)
    if not history.subject.has_commits:
        return ByCode()
    try:
        if "history:present" in history.findings:
            return _is_it_still_there(snapshot, files, history, commit)
        if history.has:
            return _is_it_as_said(snapshot, files, history, commit)
        return _is_it_there_after_all(snapshot, files, history, commit, seeks_a_yes=seeks_a_yes)
    except NotComparableError:
        return ByCode(warnings=[NOT_COMPARED])
    except SourceError:
        return ByCode(["files:unreadable"], warnings=[files.why_unreadable])


def forms(snapshot: Snapshot, record: Record) -> Iterator[Record]:
    """Yields a change, and then its backports, which may have been adapted to an older line."""
    yield record
    relatives = relatives_of(snapshot, record)
    copies = (
        relatives.origin,
        *(copy.record for copy in relatives.backports if copy.record.same_as == relatives.origin.entry.key),
    )
    yield from [copy for copy in copies if copy.id != record.id][:_MOST_COPIES]


def _seen(look: Look, state: CodeState | None = None) -> ByCode:
    state = state or look.finding.state
    return ByCode([PLAINLY[state]], look, state)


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
            return ByCode(["files:holds"], state="holds")
        raise
    if not edits:
        return ByCode()
    look = files.look(edits, commit)
    if not look.paths and not any(edit.before.lines for edit in edits):
        return _added_files_are_gone(snapshot, files, edits, look, carrier, commit)
    if look.finding.state == "as-before":
        return _undone(snapshot, files, edits, look, carrier, commit)
    return _seen(look)


def _added_files_are_gone(
    snapshot: Snapshot, files: Files, edits: Sequence[Edit], look: Look, carrier: Record, commit: str
) -> ByCode:
    remover = files.last_to_change([edit.path for edit in edits], carrier.entry.key, commit)
    has_moved = any(files.has_moved(look.finding, each) for each in by_keys(snapshot, carrier.source, [remover]))
    return _seen(look, "changed") if has_moved else ByCode(["files:unreadable"], look, "changed", warnings=[_GONE])


def _undone(
    snapshot: Snapshot, files: Files, edits: Sequence[Edit], look: Look, carrier: Record, commit: str
) -> ByCode:
    """Code that reads as before was undone, unless the change's lines were only moved, or were done over."""
    undoer = files.undoer(edits, look, carrier.entry.key, commit)
    undone_by = next(iter(by_keys(snapshot, carrier.source, [undoer])), None)
    if undone_by and files.has_moved(look.finding, undone_by):
        return _seen(look, "changed")
    if undone_by and files.has_reworked(edits, carrier, undone_by):
        warning = f"{short_name(undone_by.to_link())} took its lines out, and wrote others in their stead."
        return _seen(look, "changed")._replace(warnings=[warning])
    return ByCode(["files:undone"], look, "as-before", undone_by)


def _is_it_as_said(snapshot: Snapshot, files: Files, history: ByHistory, commit: str) -> ByCode:
    """Code that reads as before was undone if the release that is called fixed had the fix."""
    looks = [best for part in history.lacking_parts() if (best := _best_form(snapshot, files, part, commit))]
    for form, look in looks:
        if look.finding.state == "as-before":
            tag = history.tag()
            was_there = tag and files.look(files.edits(form), names_of(snapshot, form.source).commit_of(tag))
            is_undone = was_there and was_there.finding.state == "holds"
            return ByCode(["files:undone" if is_undone else "files:as-before"], look, "as-before", lacking_form=form)
    worst = min((look for _, look in looks), key=lambda look: look.finding.state == "holds", default=None)
    return _seen(worst) if worst else ByCode()


def _is_it_there_after_all(
    snapshot: Snapshot, files: Files, history: ByHistory, commit: str, *, seeks_a_yes: bool
) -> ByCode:
    """Where history shows that it is not there, most of the lines will not do."""
    needs_every_line = "history:not-found" not in history.findings
    looks: list[Look] = []
    for part in history.lacking_parts():
        if not (best := _best_form(snapshot, files, part, commit)):
            return ByCode()
        form, look = best
        if look.finding.state != "holds":
            return _seen(look)
        if not seeks_a_yes:
            continue
        # The part of a large change that was not compared may be missing.
        if files.is_cut(form) or (needs_every_line and not look.finding.is_exact):
            return _seen(look, "changed")
        fork = files.fork(form, commit)
        if fork and files.look(files.edits(form), fork).finding.state == "holds":
            return ByCode([], look, "holds", warnings=[_NEVER_NEEDED])
        looks.append(look)
    if not looks:
        return ByCode()
    return ByCode(
        ["files:exact" if all(look.finding.is_exact for look in looks) else "files:holds"], looks[-1], "holds"
    )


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
