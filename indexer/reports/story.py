"""Tells a change's story: merged, backported, reverted, mended, mirrored, shipped."""

from .. import deadline
from ..conventions.versions import version
from ..lookup.references import cleaned, resolve
from ..lookup.relatives import Relatives, by_keys, copies_elsewhere, follow_ups, without_commits
from ..model.record import Record
from ..model.tree import term
from ..store.cached import presences_of
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..types import CopyLink, Link, Story
from ..verdict.release_lines import Whereabouts


def show(snapshot: Snapshot, reference: str) -> list[Story]:
    return [_story(snapshot, record) for record in resolve(snapshot, cleaned(reference))]


def _story(snapshot: Snapshot, record: Record) -> Story:
    deadline.check()
    relatives = Relatives(snapshot, record)
    where = Whereabouts(presences_of(snapshot, record.source), record, relatives)
    # A backport's own story names its origin. The other copies are in `lines`.
    origins = relatives.origins if "backport" in record.flags else []
    # A pull request's note is often a fragment that one of its commits adds.
    writer = next((each for each in (record, *relatives.commits) if each.release_note), record)
    return {
        **record.to_json(),
        "release_note": writer.release_note,
        "note_from": writer.note_from,
        "in_repository": snapshot.sources[record.source].is_repository,
        "email": record.email,
        "parents": list(record.entry.parents),
        "paths": list(record.entry.paths),
        "merge": relatives.merge.to_link() if relatives.merge else None,
        "commits": [commit.to_link() for commit in relatives.commits],
        "commit_count": record.commit_count,
        "backport_of": [copy.to_link() for copy in origins],
        "backports": _backports(record, relatives),
        "reverts": _links(by_keys(snapshot, record.source, record.undoes)),
        "reverted_by": _links([each for each in relatives.reverts if _undoes(each, record, relatives)]),
        "reverted": "reverted" in record.flags,
        "reapplied_by": _links([each for each in relatives.reapplies if _redoes(each, record, relatives)]),
        "reapplies": _links(by_keys(snapshot, record.source, record.redoes)),
        "follows": [each.to_link() for each in by_keys(snapshot, record.source, record.follows)],
        "follow_ups": [each.to_link() for each in follow_ups(snapshot, [relatives.origin])],
        "mirrors": [other.to_link() for other in copies_elsewhere(snapshot, record)],
        "original": _original(snapshot, record),
        "branches": where.own_branches(),
        "lines": where.lines(),
    }


def _undoes(revert: Record, record: Record, relatives: Relatives) -> bool:
    return record.entry.key in revert.undoes or (relatives.origin is record and relatives.is_correction(revert))


def _redoes(again: Record, record: Record, relatives: Relatives) -> bool:
    return record.entry.key in again.redoes or (relatives.origin is record and relatives.is_correction(again))


def _backports(record: Record, relatives: Relatives) -> list[CopyLink]:
    if record.picks and relatives.origin is not record:
        return []
    backports = [copy for copy in relatives.backports if "backport" in copy.record.flags]
    backports.sort(key=lambda copy: version(copy.record.first_release or ""))
    return [copy.to_link() for copy in backports]


def _original(snapshot: Snapshot, record: Record) -> Link | None:
    leads = [] if snapshot.sources[record.source].is_repository else matching(snapshot, term("id", record.change))
    return next((lead.to_link() for lead in leads if snapshot.sources[lead.source].is_repository), None)


def _links(records: list[Record]) -> list[Link]:
    return [record.to_link() for record in without_commits(records)]
