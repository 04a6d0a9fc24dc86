"""Finds the change that `has` is asked about: one record, or the parts of an advisory's fix."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ...conventions.advisories import as_advisory
from ...engines.protocol import Snapshot
from ...errors import QueryError
from ...model.record import Record
from ...model.tree import term
from ...query.refs import names_of
from ..lookup import fixes_among, resolve, tags_naming
from ..relatives import copies_elsewhere
from ..search import matching

_MOST_NAMED = 8


class Subject(NamedTuple):
    parts: list[Record]  # all of one source
    tags: list[str]  # whose messages name the advisory
    is_advisory: bool

    @property
    def is_only_tags(self) -> bool:
        return bool(self.tags) and not self.parts[0].advisories


def find_subject(snapshot: Snapshot, reference: str, sources: Collection[str]) -> Subject:
    if advisory := as_advisory(reference):
        return Subject(*_fixes(snapshot, advisory, sources), is_advisory=True)
    return Subject([_one_change(snapshot, reference, sources)], [], is_advisory=False)


def _one_change(snapshot: Snapshot, reference: str, sources: Collection[str]) -> Record:
    named = resolve(snapshot, reference)
    if not named:
        raise QueryError(f"Nothing in the index is named {reference[:200]}. If it is new, run `commitdex index` first.")
    if reference.isdecimal():
        _refuse_ambiguous_digits(snapshot, reference, named, sources)
    found = [record for record in named if record.source in sources]
    # The version may be a mirror's, or the reference that of a saved log.
    found = found or [
        other for record in named for other in copies_elsewhere(snapshot, record) if other.source in sources
    ]
    if not found:
        sources = ", ".join(dict.fromkeys(record.source for record in named))
        raise QueryError(f"{reference[:200]} is in {sources}, but that version is of {', '.join(sources)}.")
    if len({record.change for record in found}) > 1:
        raise _ambiguous(reference, found)
    return found[0]


def _refuse_ambiguous_digits(snapshot: Snapshot, digits: str, named: list[Record], sources: Iterable[str]) -> None:
    """A pull request that left no trace in the history can be meant too, so any number up to the highest counts."""
    every = [names_of(snapshot, source) for source in sources]
    hashes = [
        commit for record in named for commit in (record.hash, record.upstream) if (commit or "").startswith(digits)
    ]
    meanings = [f"the commit {hashes[0]}"] if hashes else []
    if any(digits in names.commits or digits in names.branches for names in every):
        meanings.append(f"the tag or branch by its full name, such as refs/tags/{digits}")
    if not digits.startswith("0") and any(int(digits) <= names.highest_pr for names in every):
        meanings.append(f"the pull request '#{digits}'")
    if len(meanings) > 1:
        raise QueryError(f"{digits} is ambiguous. Give {' or '.join(meanings)}.")


def _fixes(snapshot: Snapshot, advisory: str, sources: Collection[str]) -> tuple[list[Record], list[str]]:
    """Its fixes, originals first, and the tags whose messages name it. With only tags, one's commit stands for it."""
    naming = [record for record in matching(snapshot, term("advisory", advisory)) if record.source in sources]
    fixes = sorted(fixes_among(naming, advisory), key=lambda record: record.precedence)
    tags = [(source, tag) for source, tag in tags_naming(snapshot, advisory) if source in sources]
    if not fixes and not tags:
        seen = f" These name it, but change no code or say that they are no fix:{_listed(naming)}" if naming else ""
        raise QueryError(f"No fix in {', '.join(sources)} names {advisory}. Give its commit or pull request.{seen}")
    source = fixes[0].source if fixes else tags[0][0]
    own = [record for record in fixes if record.source == source]
    if any(record.change not in {each.change for each in own} for record in fixes):
        raise _ambiguous(advisory, fixes)
    # A merge may bring in more than the fix, so its commits speak for it where they name the advisory too.
    merges = {record.merged_by for record in own}
    distinct: dict[str, Record] = {}
    for record in (record for record in own if record.entry.key not in merges):
        distinct.setdefault(record.same_as or record.entry.key, record)
    names = [tag for other, tag in tags if other == source]
    stand_in = (
        (record for record in resolve(snapshot, f"refs/tags/{names[0]}") if record.source == source) if names else ()
    )
    return list(distinct.values()) or list(stand_in), names


def _ambiguous(reference: str, records: list[Record]) -> QueryError:
    return QueryError(f"{reference[:200]} names {len(records):,} unrelated changes. Give one of:{_listed(records)}")


def _listed(records: list[Record]) -> str:
    return "".join(f"\n  {record.id}  {record.title[:80]}" for record in records[:_MOST_NAMED])
