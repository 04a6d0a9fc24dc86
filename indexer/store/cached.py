"""What a snapshot knows of each source's refs and flaws, decoded once and kept as long as the snapshot lives."""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ..model.advisory import Flaws
from ..model.presence import Presences
from ..model.ref_names import RefNames
from .protocol import Snapshot, SourceInfo

_Loaded = TypeVar("_Loaded")
_loaded: WeakKeyDictionary[Snapshot, dict[tuple[str, str], Any]] = WeakKeyDictionary()


def once(snapshot: Snapshot, source: str, what: str, make: Callable[[], _Loaded]) -> _Loaded:
    """Calls `make` only the first time that this snapshot is asked for it. The result must not hold the snapshot."""
    known = _loaded.setdefault(snapshot, {})
    if (source, what) not in known:
        known[source, what] = make()
    found: _Loaded = known[source, what]
    return found


def load_once(snapshot: Snapshot, source: str, blob: str, read: Callable[[bytes], _Loaded]) -> _Loaded:
    return once(snapshot, source, blob, lambda: read(snapshot.blob(source, blob)))


def names_of(snapshot: Snapshot, source: str) -> RefNames:
    return load_once(snapshot, source, "names", RefNames.from_bytes)


def flaws_of(snapshot: Snapshot, source: str) -> Flaws:
    return load_once(snapshot, source, "flaws", Flaws.from_bytes) if snapshot.sources[source].joined_with else Flaws()


def presences_of(snapshot: Snapshot, source: str) -> Presences:
    return load_once(snapshot, source, "presences", Presences)


def seen_from(snapshot: Snapshot, info: SourceInfo, names: RefNames, presences: Presences) -> Snapshot:
    """The same records, with another worktree's view of one source and its refs."""
    view = copy(snapshot)
    view.sources = {**snapshot.sources, info.name: info}  # type: ignore[misc]
    _loaded[view] = _loaded.get(snapshot, {}) | {(info.name, "names"): names, (info.name, "presences"): presences}
    return view


def every_name(snapshot: Snapshot) -> dict[str, RefNames]:
    """The names of each repository's refs, by source."""
    return {name: names_of(snapshot, name) for name, info in sorted(snapshot.sources.items()) if info.is_repository}
