"""What a tag or a branch has, as a filter of records."""

from collections.abc import Callable, Iterable

from ..model.presence import Presence, Presences
from ..model.record import Record
from ..model.ref_set import RefSet
from ..model.series import Series, series_for
from ..model.tree import Node, Not, Serials, all_of, any_of, term
from ..store.cached import names_of, presences_of
from ..store.protocol import Snapshot


def between(snapshot: Snapshot, source: str, starts: Iterable[str], end: str) -> Node:
    """As `git rev-list END --not STARTS`."""
    names = names_of(snapshot, source)
    tags = [start for start in starts if start in names.commits]
    excluded = names.ancestry(tags)
    branches = [Not(_having(snapshot, source, start, _contains)) for start in starts if start not in names.commits]
    if end in names.commits:
        included: Node = term("earliest_tag", *sorted(names.ancestry([end]) - excluded))
    else:
        included = _having(snapshot, source, end, _contains)
    return all_of(term("repo", source), included, Not(term("earliest_tag", *sorted(excluded))), *branches)


def included(snapshot: Snapshot, source: str, ref: str) -> Node:
    return all_of(term("repo", source), _having(snapshot, source, ref, lambda presence: presence.in_effect))


def is_on_main(snapshot: Snapshot, source: str, serial: int) -> bool:
    """Whether a record's change is in effect on the main line."""
    presences = presences_of(snapshot, source)
    return presences.of(serial).in_effect.overlaps(presences.main)


def is_on_a_line(snapshot: Snapshot, source: str, serial: int) -> bool:
    """Whether the main line or a release line contains the commit."""
    presences = presences_of(snapshot, source)
    return presences.of(serial).contains.overlaps(presences.all_lines)


def within_any(snapshot: Snapshot, source: str, refs: Iterable[str]) -> set[int]:
    """Lists the commits that any of the refs contains."""
    presences = presences_of(snapshot, source)
    wanted = presences.refs(refs)
    return set(presences.serials(lambda presence: presence.contains.overlaps(wanted)))


def series_of_record(presences: Presences, record: Record) -> list[Series]:
    """Gives the series of releases that a commit can ship in."""
    return series_for(presences.series, record.packages, presences.of(record.serial).contains.mask)


def _contains(presence: Presence) -> RefSet:
    return presence.contains


def _having(snapshot: Snapshot, source: str, ref: str, refs_of: Callable[[Presence], RefSet]) -> Node:
    """Most records are told by the tags that the ref contains. Only the rest are listed one by one."""
    names, presences = names_of(snapshot, source), presences_of(snapshot, source)
    place = presences.places[ref]
    tags = [tag for tag in names.commits if presences.is_within(tag, ref)]
    within = presences.refs(tags)
    more = presences.serials(lambda presence: place in refs_of(presence) and not presence.contains.overlaps(within))
    outside = presences.serials(lambda presence: place not in refs_of(presence))
    fewer = presences.serials(lambda presence: place not in refs_of(presence) and presence.contains.overlaps(within))
    if len(outside) <= len(more) + len(fewer):
        return Not(Serials(frozenset(outside)))
    tagged = term("earliest_tag", *sorted({names.commits[tag] for tag in tags}))
    return all_of(any_of(tagged, Serials(frozenset(more))), Not(Serials(frozenset(fewer))))
