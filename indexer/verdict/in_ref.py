"""Says whether a release or branch has a change, and if not, which release does."""

from ..errors import QueryError
from ..lookup.references import cleaned
from ..lookup.versions import refs_named
from ..model.ref_set import RefSet
from ..store.cached import names_of
from ..store.protocol import Snapshot
from ..types import Verdict
from ..wording import short_name
from .by_history import ByHistory
from .certainty import blaming_the_cut, check_joined, check_unmoved, history_warnings, other_meanings
from .subject import Subject, find_subject
from .version import Hearing, Version


def has(snapshot: Snapshot, reference: str, version: str) -> Verdict:
    reference, version = cleaned(reference), cleaned(version)
    with blaming_the_cut(snapshot):
        refs = refs_meant(snapshot, version)
        subject = find_subject(snapshot, reference, refs)
    source = subject.parts[0].source
    warnings = [*check_unmoved(snapshot, source, version, refs[source]), *check_joined(snapshot, source)]
    answer = verdict(Version(snapshot, source, refs[source]), subject, reference, version)
    return answer | {"warnings": warnings + answer["warnings"]}


def refs_meant(snapshot: Snapshot, version: str) -> dict[str, str]:
    """Gives the ref that is meant in each source that has one."""
    if not version:
        raise QueryError("Give the version to look in: a release, a tag or a branch.")
    return {source: ref for source, [ref] in refs_named(snapshot, [version]).items()}


def verdict(version: Version, subject: Subject, reference: str, typed: str) -> Verdict:
    """Gives the standing with all that a user needs beside it. `typed` is how the version was named."""
    version.files.warnings.clear()
    standing, history, code, _ = hearing = version.hear(subject)
    via, where = history.via, history.where
    having = version.having(hearing)
    warnings = _warnings(version, hearing, typed)
    upgrade = version.upgrade(hearing)
    upgrade_via = history.via_in(upgrade.place) if upgrade else None
    revert = None if standing.has else code.undone_by or history.revert
    tag = history.tag()
    is_branch = names_of(version.snapshot, version.source).is_branch(version.ref)
    shipped_in = _shipped_in(hearing, having)
    change = history.relatives.origin if subject.is_advisory else history.record
    follow_ups = [] if standing.state == "unaffected" else history.lacking_follow_ups()
    return {
        "ref": reference,
        "version": version.ref,
        "is_branch": is_branch,
        "since": history.since() if is_branch and standing.has else None,
        "warnings": warnings,
        "change": change.to_link() if subject.is_advisory else change.to_link() | {"shipped_in": shipped_in},
        **standing.to_json(),
        "code": code.state,
        "compared": code.look.to_json() if code.look else [],
        "copies": [],
        "via": via.to_link() if via else None,
        "named_by_tag": tag if subject.said_fixed.get(tag or "") == "tag" else None,
        "said_fixed_in": tag,
        "reverted_by": revert.to_link() if revert else None,
        "upgrade": upgrade.name if upgrade else None,
        "upgrade_via": upgrade_via.to_link() if upgrade_via else None,
        "shipped_in": shipped_in,
        "lines_without": where.lines_without(having | history.unaffected, history.written()),
        "branches": where.branches(having),
        "lacks_follow_ups": [each.to_link() for each in follow_ups],
    }


def _warnings(version: Version, hearing: Hearing, typed: str) -> list[str]:
    snapshot, source = version.snapshot, version.source
    standing, history, code, cut = hearing
    return [
        *([cut] if cut else history_warnings(snapshot, source)),
        *_reverted_commits(history),
        *history.subject.warnings,
        *filter(None, [standing.conflict]),
        *code.warnings,
        *version.files.warnings,
        *other_meanings(snapshot, source, typed, version.ref, version.having(hearing)),
    ]


def _shipped_in(hearing: Hearing, having: RefSet) -> list[str]:
    history, subject = hearing.history, hearing.history.subject
    is_as_stored = len(subject.parts) == 1 and not (subject.said_fixed or subject.flaw) and having == history.having
    if is_as_stored:
        return list(history.record.shipped_in)
    return [release.name for series in history.shipping_series for release in series.first_of_each_line(having.mask)]


def _reverted_commits(history: ByHistory) -> list[str]:
    return [
        f"One of its commits was reverted there: {short_name(commit.to_link())} {commit.title}"
        for commit in history.reverted_commits()
    ]
