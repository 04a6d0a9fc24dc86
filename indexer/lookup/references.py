"""Finds the records that a reference names."""

from collections.abc import Collection

from .. import limits
from ..conventions.advisories import stances
from ..conventions.paths import product_files
from ..errors import QueryError
from ..model.record import Record, is_loose_entry, record_id
from ..model.tree import Node, all_of, any_of, term
from ..store.cached import every_name
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..text.controls import readable
from .forms import Reference, recognise
from .naming import advisory_named, commit_filter, fixes_filter, hash_filter, pull_filter

_SOON = 30 * 86_400


def cleaned(reference: str) -> str:
    if len(reference) > limits.QUERY_CHARACTERS:
        raise QueryError(f"The reference is over the limit of {limits.QUERY_CHARACTERS:,} characters.")
    return readable(reference).strip()


def resolve(snapshot: Snapshot, reference: str) -> list[Record]:
    """Tries each way to read the reference in turn. A hash or a number that finds nothing may still be a tag."""
    form = recognise(reference, is_expected=True)
    if form and (found := _of_form(snapshot, form)):
        return found
    if ids := advisory_named(snapshot, reference):
        return _of_advisory(snapshot, ids)
    if ":" in reference and "://" not in reference:
        return _originals_first(snapshot, term("id", reference))
    if at_refs := _filters_of_refs(snapshot, reference, exactly=bool(form and form.hash and form.number is None)):
        return _originals_first(snapshot, any_of(*at_refs))
    if form:
        return []
    raise QueryError(
        f"{reference[:80]!r} names no commit. Give a hash or a version that holds one, '#123', a forge's URL, "
        "an advisory's id, a tag or a branch. To look for words, search for them."
    )


def _of_form(snapshot: Snapshot, form: Reference) -> list[Record]:
    if form.hash and (found := _originals_first(snapshot, commit_filter(snapshot, form.hash, form.repository))):
        return found
    if form.number is None:
        return []
    found = _originals_first(snapshot, pull_filter(snapshot, form))
    if not found and form.number_of == "issue" and form.repository:
        found = _originals_first(snapshot, fixes_filter(snapshot, form))
    return one_a_change(found)


def _originals_first(snapshot: Snapshot, match: Node) -> list[Record]:
    return sorted(matching(snapshot, match), key=lambda record: (record.precedence, record.id))


def _of_advisory(snapshot: Snapshot, ids: Collection[str]) -> list[Record]:
    """Gives its fixes, or else the best that is known: its listings, the tags that name it, or any mention."""
    naming = _originals_first(snapshot, term("advisory", *ids))
    if fixes := one_a_change(fixes_among(naming, ids)):
        return fixes
    if listings := listings_among(naming, ids):
        return listings
    tagged = any_of(*(_at(snapshot, source, tag) for source, tag in tags_naming(snapshot, ids)))
    return matching(snapshot, tagged) or one_a_change(naming)


def _filters_of_refs(snapshot: Snapshot, typed: str, *, exactly: bool) -> list[Node]:
    """A version that holds an unknown hash is not the release of the same number, so that must match `exactly`."""
    refs = [(source, ref) for source, names in every_name(snapshot).items() for ref in names.resolve(typed)]
    return [_at(snapshot, source, ref) for source, ref in refs if not exactly or _is_spelled(ref, typed)]


def _is_spelled(ref: str, typed: str) -> bool:
    """Either may have a prefix that the other lacks, such as `origin/` or `refs/tags/`."""
    return ref.endswith(typed) or typed.endswith(f"/{ref}")


def one_a_change(records: list[Record]) -> list[Record]:
    """Keeps the first record of each change, where a merge stands for its commits."""
    leads: dict[str, Record] = {}
    ids = {record.id for record in records}
    for record in records:
        if not (record.merged_by and record_id(record.source, record.merged_by) in ids):
            leads.setdefault(record.change, record)
    return list(leads.values())


def fixes_among(naming: list[Record], ids: Collection[str]) -> list[Record]:
    """Of the records that name an advisory, keeps each source's fixes. The revert of one is no fix."""
    keys = {record.entry.key for record in naming}
    by_source: dict[str, list[Record]] = {record.source: [] for record in naming}
    for record in naming:
        is_revert = not record.redoes and not keys.isdisjoint(record.undoes)
        if not (is_revert or is_loose_entry(record.entry.key)):
            by_source[record.source].append(record)
    return [fix for commits in by_source.values() for fix in _fixes_of_one_source(commits, ids)]


def _fixes_of_one_source(commits: list[Record], ids: Collection[str]) -> list[Record]:
    """Keeps those that say they fix it. Of those that only name it, the first count, since later ones recall it."""
    said = [(commit, stance_of(commit, ids)) for commit in commits]
    if sure := [commit for commit, stance in said if stance == "fixes"]:
        return sure
    others = [commit for commit, stance in said if stance == "names"]
    first = min((commit.seconds for commit in others), default=0)
    return [commit for commit in others if commit.seconds <= first + _SOON]


def listings_among(naming: list[Record], ids: Collection[str]) -> list[Record]:
    """Keeps what changelogs and databases say of it, where that belongs to no change."""
    return [record for record in naming if is_loose_entry(record.entry.key) and _is_listed(record, ids)]


def _is_listed(record: Record, ids: Collection[str]) -> bool:
    return any(name in ids for entry in (*record.written, *record.reports) for name in entry.advisories)


def stance_of(record: Record, ids: Collection[str]) -> str | None:
    if _is_listed(record, ids) and product_files(record.entry.paths):
        return "fixes"
    subject = record.entry.message.partition("\n")[0]  # GitHub's merge of a private fork names it there alone
    said = stances(f"{record.title}\n\n{subject}", record.release_note or "", record.body, record.entry.paths)
    return min((said[name] for name in ids if name in said), default=None)


def tags_naming(snapshot: Snapshot, ids: Collection[str]) -> list[tuple[str, str]]:
    """Gives pairs of source and tag."""
    tags = ((source, *each) for source, names in every_name(snapshot).items() for each in names.advisories.items())
    return [(source, tag) for source, tag, named in tags if any(name in ids for name in named)]


def _at(snapshot: Snapshot, source: str, ref: str) -> Node:
    return all_of(term("repo", source), hash_filter(every_name(snapshot)[source].commit_of(ref)))
