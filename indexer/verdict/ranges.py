"""What a tag or a branch has, as a filter of records."""

from collections.abc import Callable, Iterable

from ..model.presence import Presence
from ..model.ref_set import RefSet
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
