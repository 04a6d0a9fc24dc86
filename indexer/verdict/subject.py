"""Finds the change that `has` is asked about: one record, or the parts of an advisory's fix."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ..conventions.advisories import aliases_in
from ..errors import QueryError
from ..lookup.naming import advisory_named
from ..lookup.references import fixes_among, listings_among, resolve
from ..lookup.relatives import copies_elsewhere
from ..model.advisory import Flaw
from ..model.presence import Presences
from ..model.record import Record
from ..model.ref_names import RefNames
from ..model.tree import term
from ..store.cached import flaws_of, names_of, once, presences_of
from ..store.loading import matching
from ..store.protocol import Snapshot, state_of_databases
from ..types import Reason
from ..wording import short_name

_MOST_NAMED = 8


class Subject(NamedTuple):
    parts: list[Record]  # all of one source
    said_fixed: Mapping[str, Reason] = {}  # the tags in which an advisory is called fixed, each with who says so
    is_advisory: bool = False
    has_commits: bool = True  # else its one part only stands for what was said
    flaw: Flaw | None = None
    warnings: Sequence[str] = ()
    ids: Sequence[str] = ()  # all that an advisory goes by


def find_subject(snapshot: Snapshot, reference: str, sources: Collection[str]) -> Subject:
    ids = advisory_named(snapshot, reference)
    if not ids:
        return Subject([_one_change(snapshot, reference, sources)])
    naming = _naming(snapshot, ids, sources)
    if aliases := _written_aliases(snapshot, naming, ids):
        ids = (*ids, *aliases)
        naming = _naming(snapshot, ids, sources)
    return _without_refuted_fixes(snapshot, _fixes(snapshot, ids, sources, naming))


def _naming(snapshot: Snapshot, ids: Sequence[str], sources: Collection[str]) -> list[Record]:
    return [record for record in matching(snapshot, term("advisory", *ids)) if record.source in sources]


def _written_aliases(snapshot: Snapshot, naming: list[Record], ids: Sequence[str]) -> list[str]:
    """Gives the flaw's other ids by the changelogs, and by the databases that know those."""
    pairs = (pair for record in naming for entry in record.written for pair in aliases_in(entry.summary))
    written = {name for pair in pairs if not set(pair).isdisjoint(ids) for name in pair}.difference(ids)
    return sorted({alias for name in written for alias in advisory_named(snapshot, name)}.difference(ids))


def _one_change(snapshot: Snapshot, reference: str, sources: Collection[str]) -> Record:
    named = resolve(snapshot, reference)
    if not named:
        raise QueryError(f"Nothing in the index is named {reference[:200]}. If it is new, fetch and index it first.")
    if reference.isdecimal():
        _refuse_ambiguous_digits(snapshot, reference, named, sources)
    found = [record for record in named if record.source in sources]
    # The version may be a mirror's, or the reference that of a saved log.
    found = found or [
        other for record in named for other in copies_elsewhere(snapshot, record) if other.source in sources
    ]
    if not found:
        homes = ", ".join(dict.fromkeys(record.source for record in named))
        raise QueryError(f"{reference[:200]} is in {homes}, but that version is of {', '.join(sources)}.")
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


def _fixes(snapshot: Snapshot, ids: Sequence[str], sources: Collection[str], naming: list[Record]) -> Subject:
    """Finds an advisory's fixes in one source, originals first."""
    fixes = sorted(fixes_among(naming, ids), key=lambda record: record.precedence)
    flaws = {source: flaw for source in sources if (flaw := _flaw(snapshot, source, ids))}
    standing = {source: flaw for source, flaw in flaws.items() if not flaw.is_withdrawn}
    said = {source: tags for source in sources if (tags := _said_fixed(snapshot, source, ids))}
    if not (fixes or said or standing):
        raise _unknown(snapshot, ids[0], sources, naming, is_withdrawn=bool(flaws))
    source = next(iter([*standing, *(record.source for record in fixes), *said]))
    if not standing:
        _refuse_unrelated_fixes(ids[0], fixes, source)
    own = [record for record in fixes if record.source == source]
    said_fixed = said.get(source, {})
    is_withdrawn = source in flaws.keys() - standing.keys()
    return Subject(
        parts=_distinct(own) if own else [_stand_in(snapshot, source, ids, naming, said_fixed)],
        said_fixed=said_fixed,
        is_advisory=True,
        has_commits=bool(own),
        flaw=standing.get(source),
        warnings=["A database has withdrawn this advisory."] if is_withdrawn else [],
        ids=ids,
    )


def _flaw(snapshot: Snapshot, source: str, ids: Sequence[str]) -> Flaw | None:
    return next(filter(None, map(flaws_of(snapshot, source).named, ids)), None)


def _refuse_unrelated_fixes(name: str, fixes: list[Record], source: str) -> None:
    """The fixes in other sources must be copies of those in the chosen one."""
    own = {record.change for record in fixes if record.source == source}
    if any(record.change not in own for record in fixes):
        raise _ambiguous(name, fixes)


def _stand_in(snapshot: Snapshot, source: str, ids: Sequence[str], naming: list[Record], tags: Iterable[str]) -> Record:
    """Where no fix is known, what a changelog or a database says stands for it, or else a tag's commit."""
    tagged = (record for tag in tags for record in resolve(snapshot, f"refs/tags/{tag}"))
    return next(each for each in chain(listings_among(naming, ids), tagged, naming) if each.source == source)


def _without_refuted_fixes(snapshot: Snapshot, subject: Subject) -> Subject:
    """What the last affected release has is not the fix. A database may even cite the commit that made the flaw."""
    if not (subject.flaw and subject.has_commits):
        return subject
    presences = presences_of(snapshot, subject.parts[0].source)
    step = _last_fixing_step(presences, subject.flaw)
    if step is None:
        return subject
    last, fixed = step
    places = presences.places
    for presence in (presences.of(part.serial) for part in subject.parts):
        # A range of commits knows nothing of a backport.
        comes_with_the_fix = places[fixed] in presence.contains and places[last] not in presence.contains
        if comes_with_the_fix or places[last] not in presence.in_effect:
            return subject
        if presences.is_within(fixed, last) and places[fixed] not in presence.in_effect:  # it mends the flaw's return
            return subject
    names = " and ".join(short_name(part.to_link()) for part in subject.parts)
    warning = f"{last} has {names} already, and the database calls it affected. So that was not taken for the fix."
    return subject._replace(has_commits=False, warnings=[*subject.warnings, warning])


def _last_fixing_step(presences: Presences, flaw: Flaw) -> tuple[str, str] | None:
    """Gives the last affected stable release that a fixed one follows, and that fixed one.

    Where the flaw came back for good, it gives the newest release, and the fixed one within that.
    """
    stable = [each.name for series in presences.series for each in series.releases if each.stable]
    affected = set(flaw.releases["affected"])
    steps = [(last, name) for last, name in pairwise(stable) if name in flaw.fixed_in and last in affected]
    if not steps:
        return None
    last, fixed = steps[-1]
    later = presences.at(fixed).contains
    relapses = [name for name in stable if name in affected and presences.places[name] in later]
    return (relapses[-1] if relapses else last), fixed


def _unknown(
    snapshot: Snapshot, name: str, sources: Collection[str], naming: list[Record], *, is_withdrawn: bool
) -> QueryError:
    if is_withdrawn:
        return QueryError(f"{name} was withdrawn by its database.")
    remedy = "Give its commit or pull request"
    if not state_of_databases(snapshot.sources):
        remedy += ", or index an advisory database"
    seen = f" These name it, but change no code or say that they are no fix:{_listed(naming)}" if naming else ""
    return QueryError(f"No fix in {', '.join(sources)} names {name}. {remedy}.{seen}")


def _said_fixed(snapshot: Snapshot, source: str, ids: Collection[str]) -> dict[str, Reason]:
    by_id = once(snapshot, source, "said fixed", lambda: _sayings_by_id(names_of(snapshot, source)))
    return {tag: who for _, tag, who in sorted(saying for name in ids for saying in by_id.get(name, ()))}


def _sayings_by_id(names: RefNames) -> dict[str, list[tuple[int, str, Reason]]]:
    """Gives the tags in which each advisory is called fixed, and who says so. The numbers keep their order."""
    sayers: dict[Reason, Mapping[str, Sequence[str]]] = {"changelog": names.listed, "tag": names.advisories}
    sayings = ((tag, who, named) for who, tags in sayers.items() for tag, named in tags.items())
    by_id: dict[str, list[tuple[int, str, Reason]]] = {}
    for number, (tag, who, named) in enumerate(sayings):
        for name in named:
            by_id.setdefault(name, []).append((number, tag, who))
    return by_id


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
