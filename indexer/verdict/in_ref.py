"""Says whether a release or branch has a change, and if not, which release does."""

from ..errors import QueryError
from ..lookup.references import cleaned
from ..lookup.versions import refs_named
from ..model.presence import Presences
from ..model.ref_set import RefSet
from ..store.cached import names_of, presences_of
from ..store.protocol import Snapshot
from ..types import Link, Reason, Verdict
from ..wording import short_name
from .by_code import ByCode, by_code, first_upgrade
from .by_database import decide
from .by_history import ByHistory
from .certainty import (
    blaming_the_cut,
    check_joined,
    check_unmoved,
    doubt_from_the_cut,
    history_warnings,
    other_meanings,
)
from .files import Files
from .subject import Subject, find_subject


def has(snapshot: Snapshot, reference: str, version: str) -> Verdict:
    reference, version = cleaned(reference), cleaned(version)
    with blaming_the_cut(snapshot):
        refs = refs_meant(snapshot, version)
        subject = find_subject(snapshot, reference, refs)
    source = subject.parts[0].source
    warnings = [*check_unmoved(snapshot, source, version, refs[source]), *check_joined(snapshot, source)]
    answer = verdict(snapshot, Files(snapshot, source), subject, reference, version, refs[source])
    return answer | {"warnings": warnings + answer["warnings"]}


def refs_meant(snapshot: Snapshot, version: str) -> dict[str, str]:
    """Gives the ref that is meant in each source that has one."""
    if not version:
        raise QueryError("Give the version to look in: a release, a tag or a branch.")
    return {source: ref for source, [ref] in refs_named(snapshot, [version]).items()}


def verdict(snapshot: Snapshot, files: Files, subject: Subject, reference: str, typed: str, ref: str) -> Verdict:
    source = subject.parts[0].source
    history = ByHistory(snapshot, subject, ref)
    via, where = history.via, history.where
    files.warnings.clear()
    code = by_code(snapshot, files, history, ref)
    has_it, reason, disagreement = decide(history, code, ref)
    doubt = doubt_from_the_cut(snapshot, source, ref, history.decisive)
    having = _refs_having(presences_of(snapshot, source), history, code, ref)
    upgrade = None if has_it else first_upgrade(snapshot, files, history, history.upgrades(having))
    upgrade_via = history.via_in(upgrade.place) if upgrade else None
    if doubt or (code.doubt and _needs_the_files(has_it, reason)):
        has_it, reason = False, "undecided"
    warnings = [
        *([doubt] if doubt else history_warnings(snapshot, source)),
        *_reverted_commits(history),
        *subject.warnings,
        *filter(None, [disagreement, code.doubt]),
        *code.warnings,
        *files.warnings,
        *other_meanings(snapshot, source, typed, ref, having),
    ]
    revert = None if has_it else code.undone_by or history.revert
    tag = history.tag()
    is_branch = names_of(snapshot, source).is_branch(ref)
    return {
        "ref": reference,
        "version": ref,
        "is_branch": is_branch,
        "since": history.since() if is_branch and has_it else None,
        "warnings": warnings,
        "change": (history.relatives.origin if subject.is_advisory else history.record).to_link(),
        "has": has_it,
        "reason": reason,
        "code": code.state,
        "compared": code.look.to_json() if code.look else [],
        "copies": [],
        "via": via.to_link() if via else None,
        "named_by_tag": tag if subject.said_fixed.get(tag or "") == "tag" else None,
        "said_fixed_in": tag,
        "reverted_by": revert.to_link() if revert else None,
        "upgrade": upgrade.name if upgrade else None,
        "upgrade_via": upgrade_via.to_link() if upgrade_via else None,
        "shipped_in": _shipped_in(history, code, having),
        "lines_without": where.lines_without(having | history.unaffected, history.written()),
        "branches": where.branches(having),
        "lacks_follow_ups": _lacking_follow_ups(history, reason),
    }


def _refs_having(presences: Presences, history: ByHistory, code: ByCode, ref: str) -> RefSet:
    """Corrects what history says by what the ref's files showed."""
    having = history.having
    if code.overrules and history.has:
        having -= presences.only(ref)
    elif code.overrules:
        having |= presences.only(ref)
    if code.undone_by:
        having -= presences.of(code.undone_by.serial).contains
    return having


def _shipped_in(history: ByHistory, code: ByCode, having: RefSet) -> list[str]:
    subject = history.subject
    is_as_stored = len(subject.parts) == 1 and not (subject.said_fixed or subject.flaw or code.overrules)
    if is_as_stored:
        return list(history.record.shipped_in)
    return [release.name for series in history.where.series for release in series.first_of_each_line(having.mask)]


def _reverted_commits(history: ByHistory) -> list[str]:
    return [
        f"One of its commits was reverted there: {short_name(commit.to_link())} {commit.title}"
        for commit in history.reverted_commits()
    ]


def _lacking_follow_ups(history: ByHistory, reason: Reason) -> list[Link]:
    return [] if reason == "not-affected" else [each.to_link() for each in history.lacking_follow_ups()]


def _needs_the_files(has_it: bool, reason: Reason) -> bool:
    """History shows a revert or an earlier release well enough by itself, and a database a release before the flaw."""
    return reason != "not-affected" if has_it else reason == "not-found"
