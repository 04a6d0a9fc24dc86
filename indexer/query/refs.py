"""Tags and branches as filters: finds the one that a user means, and the records that it has."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ..conventions.advisories import as_advisory
from ..engines.protocol import Snapshot, SourceInfo
from ..history.presence import Presence, Presences, PresencesWithTail
from ..history.ref_names import RefNames
from ..model.advisory import Flaws
from ..model.tree import Node, Not, Serials, all_of, any_of, term

_Loaded = TypeVar("_Loaded")
_loaded: WeakKeyDictionary[Snapshot, dict[tuple[str, str], Any]] = WeakKeyDictionary()


def load_once(snapshot: Snapshot, source: str, blob: str, read: Callable[[bytes], _Loaded]) -> _Loaded:
    """Once for each snapshot."""
    known = _loaded.setdefault(snapshot, {})
    if (source, blob) not in known:
        known[source, blob] = read(snapshot.blob(source, blob))
    found: _Loaded = known[source, blob]
    return found


def names_of(snapshot: Snapshot, source: str) -> RefNames:
    return load_once(snapshot, source, "names", RefNames.from_bytes)


def flaws_of(snapshot: Snapshot, source: str) -> Flaws:
    return load_once(snapshot, source, "flaws", Flaws.from_bytes) if snapshot.sources[source].joined_with else Flaws()


def advisory_named(snapshot: Snapshot, text: str) -> tuple[str, ...]:
    """Its ids, the one that was typed first. Empty for a text that is no advisory's id."""
    name = as_advisory(text)
    flaws = (flaws_of(snapshot, source).named(name or text) for source in snapshot.sources if "-" in text)
    aliases = [alias for flaw in flaws if flaw for alias in flaw.ids]
    return tuple(dict.fromkeys([name or text, *aliases])) if name or aliases else ()


def presences_of(snapshot: Snapshot, source: str) -> Presences:
    def read(data: bytes) -> Presences:
        tail = snapshot.blob(source, "tail-presences")
        return PresencesWithTail(data, tail) if tail else Presences(data)

    return load_once(snapshot, source, "presences", read)


def seen_from(snapshot: Snapshot, info: SourceInfo, names: RefNames, presences: Presences) -> Snapshot:
    """The same records, with another worktree's view of one source and its refs."""
    view = copy(snapshot)
    view.sources = {**snapshot.sources, info.name: info}  # type: ignore[misc]
    _loaded[view] = _loaded.get(snapshot, {}) | {(info.name, "names"): names, (info.name, "presences"): presences}
    return view


def every_name(snapshot: Snapshot) -> dict[str, RefNames]:
    """By source, for the repositories."""
    return {name: names_of(snapshot, name) for name, info in sorted(snapshot.sources.items()) if info.is_repository}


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


def _contains(presence: Presence) -> int:
    return presence.contains


def _having(snapshot: Snapshot, source: str, ref: str, mask_of: Callable[[Presence], int]) -> Node:
    """Most records are told by the tags that the ref contains. Only the rest are listed one by one."""
    names, presences = names_of(snapshot, source), presences_of(snapshot, source)
    bit = presences.bit(ref)
    tags = [tag for tag in names.commits if presences.at(tag).contains & bit]
    tag_bits = sum({presences.bit(tag) for tag in tags})
    more = presences.serials(lambda presence: mask_of(presence) & bit and not presence.contains & tag_bits)
    fewer = presences.serials(lambda presence: not mask_of(presence) & bit and presence.contains & tag_bits)
    outside = presences.serials(lambda presence: not mask_of(presence) & bit)
    if len(outside) <= len(more) + len(fewer):
        return Not(Serials(frozenset(outside)))
    tagged = term("earliest_tag", *sorted({names.commits[tag] for tag in tags}))
    return all_of(any_of(tagged, Serials(frozenset(more))), Not(Serials(frozenset(fewer))))
