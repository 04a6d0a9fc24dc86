"""Looks a change up, and tells its story: merged, backported, reverted, mirrored, shipped."""

import re
from collections.abc import Iterable

from .. import limits
from ..conventions.forges import parse_page
from ..engines.protocol import Snapshot
from ..errors import QueryError
from ..history.tags import TagGraph, version
from ..model.record import Record, number_for, record_id
from ..model.tree import NOTHING, Node, Not, Terms, all_of, any_of, term
from ..query.filters import HASH_PREFIX, hash_filter, page_filter
from ..query.parser import readable
from ..types import Link, Story
from .search import matching

_NUMBER = re.compile(r"#?([0-9]{1,9})")


def show(snapshot: Snapshot, reference: str) -> list[Story]:
    if len(reference) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The reference is over the limit of {limits.QUERY_CHARACTERS:,} characters.")
    tags: dict[str, TagGraph] = {}
    found = _resolve(snapshot, readable(reference).strip())
    for source in {record.source for record in found}:
        tags[source] = TagGraph.from_bytes(snapshot.blob(source, "tags"))
    return [_story(snapshot, record, tags[record.source]) for record in found]


def _resolve(snapshot: Snapshot, reference: str) -> list[Record]:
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


def by_keys(snapshot: Snapshot, source: str, keys: Iterable[str | None]) -> list[Record]:
    ids = tuple(record_id(source, key) for key in keys if key)
    return matching(snapshot, Terms("id", ids)) if ids else []


def _story(snapshot: Snapshot, record: Record, tags: TagGraph) -> Story:
    merge = next(iter(by_keys(snapshot, record.source, [record.merged_by])), None)
    commits = matching(snapshot, term("merged_by", record.id))
    origins = by_keys(snapshot, record.source, record.picks)
    backports = _backports(snapshot, [record, *commits, *filter(None, [merge])])
    # A backport is the same change as its origin, so it shipped wherever that did.
    carriers = [record, *backports, *(origins + _backports(snapshot, origins) if len(origins) == 1 else ())]
    return {
        **record.to_json(),
        "in_repository": snapshot.sources[record.source].is_repository,  # else tags and backports cannot be known
        "email": record.entry.email,
        "parents": list(record.entry.parents),
        "paths": list(record.entry.paths),
        "merge": merge.to_link() if merge else None,
        "commits": [commit.to_link() for commit in commits],
        "backport_of": _links(origins),
        "backports": _links(sorted(backports, key=lambda found: version(found.first_release or ""))),
        "reverts": _links(by_keys(snapshot, record.source, record.undoes)),
        "reverted_by": _links(matching(snapshot, term("undoes", record.id))),
        "reverted": "reverted" in record.flags,
        "mirrors": [other.to_link() for other in matching(snapshot, _copies(record)) if other.id != record.id],
        "shipped_in": tags.shipped_in(mark for carrier in carriers for mark in carrier.earliest_tags),
    }


def _backports(snapshot: Snapshot, originals: list[Record]) -> list[Record]:
    """With the backports of those backports."""
    seen, found = {record.id for record in originals}, list[Record]()
    while originals:
        copies = matching(snapshot, Terms("picks", tuple(record.id for record in originals)))
        copies = [record for record in copies if record.id not in seen]
        seen.update(record.id for record in copies)
        found += copies
        # A pick of a batch may have taken any one of its changes.
        originals = [record for record in copies if len(record.picks) == 1]
    return found


def _links(records: list[Record]) -> list[Link]:
    """A merge stands for its commits."""
    keys = {record.entry.key for record in records}
    return [record.to_link() for record in records if record.merged_by not in keys]


def _copies(record: Record) -> Node:
    hashes = (hash_filter(commit) for commit in (record.hash, record.upstream) if commit)
    same_text = term("fingerprint", str(record.message_fingerprint)) if record.message_fingerprint else NOTHING
    other_source = Not(term("repo", record.source))
    return all_of(term("change", str(number_for(record.change))), any_of(*hashes, all_of(same_text, other_source)))
