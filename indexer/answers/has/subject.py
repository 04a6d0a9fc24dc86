"""Finds the change that `has` is asked about: one record, or the parts of an advisory's fix."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...conventions.advisories import as_advisory
from ...engines.protocol import Snapshot
from ...errors import QueryError
from ...history.ref_names import RefNames
from ...model.record import Record
from ...model.tree import term
from ...query.refs import names_of
from ...types import Reason
from ..lookup import fixes_among, listings_among, resolve
from ..relatives import copies_elsewhere
from ..search import matching

_MOST_NAMED = 8


class Subject(NamedTuple):
    parts: list[Record]  # all of one source
    said_fixed: Mapping[str, Reason] = {}  # the tags in which an advisory is called fixed, each with who says so
    is_advisory: bool = False
    has_commits: bool = True  # else its one part only stands for what was said


def find_subject(snapshot: Snapshot, reference: str, sources: Collection[str]) -> Subject:
    if advisory := as_advisory(reference):
        return _fixes(snapshot, advisory, sources)
    return Subject([_one_change(snapshot, reference, sources)])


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


def _fixes(snapshot: Snapshot, advisory: str, sources: Collection[str]) -> Subject:
    """Its fixes, originals first. With none, the entry of a changelog or the commit of a tag stands for them."""
    naming = [record for record in matching(snapshot, term("advisory", advisory)) if record.source in sources]
    fixes = sorted(fixes_among(naming, advisory), key=lambda record: record.precedence)
    said = {source: tags for source in sources if (tags := _said_fixed(names_of(snapshot, source), advisory))}
    if not fixes and not said:
        seen = f" These name it, but change no code or say that they are no fix:{_listed(naming)}" if naming else ""
        raise QueryError(f"No fix in {', '.join(sources)} names {advisory}. Give its commit or pull request.{seen}")
    source = fixes[0].source if fixes else next(iter(said))
    own = [record for record in fixes if record.source == source]
    if any(record.change not in {each.change for each in own} for record in fixes):
        raise _ambiguous(advisory, fixes)
    if own:
        return Subject(_distinct(own), said.get(source, {}), is_advisory=True)
    stand_ins = (*listings_among(naming, advisory), *resolve(snapshot, f"refs/tags/{next(iter(said[source]))}"))
    return Subject([next(each for each in stand_ins if each.source == source)], said[source], True, has_commits=False)


def _said_fixed(names: RefNames, advisory: str) -> dict[str, Reason]:
    sayings: dict[Reason, Mapping[str, Sequence[str]]] = {"changelog": names.listed, "tag": names.advisories}
    return {tag: who for who, tags in sayings.items() for tag, ids in tags.items() if advisory in ids}


def _distinct(fixes: list[Record]) -> list[Record]:
    """A merge may bring in more than the fix, so its commits speak for it where they name the advisory too."""
    merges = {record.merged_by for record in fixes}
    distinct: dict[str, Record] = {}
    for record in (record for record in fixes if record.entry.key not in merges):
        distinct.setdefault(record.same_as or record.entry.key, record)
    return list(distinct.values())


def _ambiguous(reference: str, records: list[Record]) -> QueryError:
    return QueryError(f"{reference[:200]} names {len(records):,} unrelated changes. Give one of:{_listed(records)}")


def _listed(records: list[Record]) -> str:
    return "".join(f"\n  {record.id}  {record.title[:80]}" for record in records[:_MOST_NAMED])
