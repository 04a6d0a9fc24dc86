"""Finds the records that a reference names."""

import re
from collections.abc import Collection

from .. import limits
from ..conventions.advisories import stances
from ..conventions.forges import parse_page
from ..conventions.paths import product_files
from ..errors import QueryError
from ..model.record import Record, is_loose_entry, record_id
from ..model.tree import Node, all_of, any_of, term
from ..store.cached import every_name
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..text.controls import readable
from .naming import HASH_PREFIX, PULL_WORDS, advisory_named, hash_filter, page_filter

_NUMBER = re.compile(rf"(?:{PULL_WORDS}:? ?)?[#!]?([0-9]{{1,9}})", re.IGNORECASE)
_SOON = 30 * 86_400


def cleaned(reference: str) -> str:
    if len(reference) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The reference is over the limit of {limits.QUERY_CHARACTERS:,} characters.")
    return readable(reference).strip()


def resolve(snapshot: Snapshot, reference: str) -> list[Record]:
    def originals_first(match: Node) -> list[Record]:
        return sorted(matching(snapshot, match), key=lambda record: (record.precedence, record.id))

    number = _NUMBER.fullmatch(reference)
    is_hash = HASH_PREFIX.fullmatch(reference)
    if is_hash and (found := originals_first(hash_filter(reference))):
        return found
    if number and (found := one_a_change(originals_first(term("pr", str(int(number[1])))))):
        return found
    if page := parse_page(reference):
        found = originals_first(page_filter(page))
        return found if page.hash else one_a_change(found)
    if ids := advisory_named(snapshot, reference):
        naming = originals_first(term("advisory", *ids))
        tagged = any_of(*(_at(snapshot, source, tag) for source, tag in tags_naming(snapshot, ids)))
        found = one_a_change(fixes_among(naming, ids)) or listings_among(naming, ids)
        return found or matching(snapshot, tagged) or one_a_change(naming)
    if ":" in reference and "://" not in reference:
        return originals_first(term("id", reference))
    if refs := [(source, ref) for source, names in every_name(snapshot).items() for ref in names.resolve(reference)]:
        return originals_first(any_of(*(_at(snapshot, source, ref) for source, ref in refs)))
    if is_hash or number:
        return []
    raise QueryError(
        f"{reference[:80]!r} names no commit. Give 4 or more digits of a hash, '#123', a commit or pull request URL, "
        "an advisory's id, a tag, a branch, or a record's id. To look for words, search for them."
    )


def one_a_change(records: list[Record]) -> list[Record]:
    """The first of each, where a merge stands for its commits."""
    leads: dict[str, Record] = {}
    ids = {record.id for record in records}
    for record in records:
        if not (record.merged_by and record_id(record.source, record.merged_by) in ids):
            leads.setdefault(record.change, record)
    return list(leads.values())


def fixes_among(naming: list[Record], ids: Collection[str]) -> list[Record]:
    """Those that say they fix it. Of those that only name it, the first count, since later ones recall it."""
    keys, kept = {each.entry.key for each in naming}, list[Record]()
    for source in dict.fromkeys(each.source for each in naming):
        own = (
            each
            for each in naming
            if each.source == source
            and not is_loose_entry(each.entry.key)
            and (each.redoes or keys.isdisjoint(each.undoes))
        )
        said = [(each, _stance(each, ids)) for each in own]
        sure = [each for each, stance in said if stance == "fixes"]
        others = [each for each, stance in said if stance == "names"]
        first = min((each.seconds for each in others), default=0)
        kept += sure or [each for each in others if each.seconds <= first + _SOON]
    return kept


def listings_among(naming: list[Record], ids: Collection[str]) -> list[Record]:
    """What changelogs and databases say of it, where that belongs to no change."""
    return [record for record in naming if is_loose_entry(record.entry.key) and _is_listed(record, ids)]


def _is_listed(record: Record, ids: Collection[str]) -> bool:
    return any(name in ids for entry in (*record.written, *record.reports) for name in entry.advisories)


def _stance(record: Record, ids: Collection[str]) -> str | None:
    if _is_listed(record, ids) and product_files(record.entry.paths):
        return "fixes"
    subject = record.entry.message.partition("\n")[0]  # GitHub's merge of a private fork names it there alone
    said = stances(f"{record.title}\n\n{subject}", record.release_note or "", record.body, record.entry.paths)
    return min((said[name] for name in ids if name in said), default=None)


def tags_naming(snapshot: Snapshot, ids: Collection[str]) -> list[tuple[str, str]]:
    """Pairs of source and tag."""
    tags = ((source, *each) for source, names in every_name(snapshot).items() for each in names.advisories.items())
    return [(source, tag) for source, tag, named in tags if any(name in ids for name in named)]


def _at(snapshot: Snapshot, source: str, ref: str) -> Node:
    return all_of(term("repo", source), hash_filter(every_name(snapshot)[source].commit_of(ref)))
