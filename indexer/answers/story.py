"""Looks a change up, and tells its story: merged, backported, reverted, mirrored, shipped."""

import re

from .. import limits
from ..conventions.forges import parse_page
from ..conventions.versions import version
from ..engines.protocol import Snapshot
from ..errors import QueryError
from ..model.record import Record, number_for, record_id
from ..model.tree import NOTHING, Node, Not, all_of, any_of, term
from ..query.filters import HASH_PREFIX, hash_filter, page_filter
from ..query.parser import readable
from ..query.refs import standings_of
from ..types import Link, Story
from .lines import Fate
from .relatives import Relatives, by_keys, without_commits
from .search import matching

_NUMBER = re.compile(r"[#!]?([0-9]{1,9})")


def show(snapshot: Snapshot, reference: str) -> list[Story]:
    if len(reference) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The reference is over the limit of {limits.QUERY_CHARACTERS:,} characters.")
    return [_story(snapshot, record) for record in resolve(snapshot, readable(reference).strip())]


def resolve(snapshot: Snapshot, reference: str) -> list[Record]:
    def originals_first(match: Node) -> list[Record]:
        return sorted(matching(snapshot, match), key=lambda record: (record.precedence, record.id))

    def one_a_change(match: Node) -> list[Record]:
        leads: dict[str, Record] = {}
        found = originals_first(match)
        ids = {record.id for record in found}
        for record in found:
            if not (record.merged_by and record_id(record.source, record.merged_by) in ids):
                leads.setdefault(record.change, record)
        return list(leads.values())

    number = _NUMBER.fullmatch(reference)
    if HASH_PREFIX.fullmatch(reference) and ((found := originals_first(hash_filter(reference))) or not number):
        return found
    if number:
        return one_a_change(term("pr", str(int(number[1]))))
    if page := parse_page(reference):
        return (originals_first if page.hash else one_a_change)(page_filter(page))
    if ":" in reference and "://" not in reference:
        return originals_first(term("id", reference))
    raise QueryError(
        f"{reference[:80]!r} names no commit. Give 4 or more digits of a hash, '#123', a commit or pull request URL, "
        "or a record's id. To look for words, search for them."
    )


def _story(snapshot: Snapshot, record: Record) -> Story:
    relatives = Relatives(snapshot, record)
    fate = Fate(standings_of(snapshot, record.source), record, relatives)
    # A backport's own story names its origin. The other copies are in `lines`.
    backports = relatives.backports if relatives.origin is record or not record.picks else []
    return {
        **record.to_json(),
        "in_repository": snapshot.sources[record.source].is_repository,
        "email": record.entry.email,
        "parents": list(record.entry.parents),
        "paths": list(record.entry.paths),
        "merge": relatives.merge.to_link() if relatives.merge else None,
        "commits": [commit.to_link() for commit in relatives.commits],
        "backport_of": [copy.to_link() for copy in relatives.origins],
        "backports": [
            copy.to_link() for copy in sorted(backports, key=lambda copy: version(copy.record.first_release or ""))
        ],
        "reverts": _links(by_keys(snapshot, record.source, record.undoes)),
        "reverted_by": _links([each for each in relatives.reverts if record.entry.key in each.undoes]),
        "reverted": "reverted" in record.flags,
        "reapplied_by": _links([each for each in relatives.reapplies if record.entry.key in each.redoes]),
        "reapplies": _links(by_keys(snapshot, record.source, record.redoes)),
        "mirrors": [other.to_link() for other in matching(snapshot, _copies(record)) if other.id != record.id],
        "branches": fate.branches(),
        "lines": fate.lines(),
    }


def _links(records: list[Record]) -> list[Link]:
    return [record.to_link() for record in without_commits(records)]


def _copies(record: Record) -> Node:
    hashes = (hash_filter(commit) for commit in (record.hash, record.upstream) if commit)
    same_text = term("fingerprint", str(record.message_fingerprint)) if record.message_fingerprint else NOTHING
    other_source = Not(term("repo", record.source))
    return all_of(term("change", str(number_for(record.change))), any_of(*hashes, all_of(same_text, other_source)))
