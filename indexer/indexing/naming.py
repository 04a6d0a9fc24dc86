"""Chooses and checks the names of sources."""

import re
from collections.abc import Collection
from itertools import count
from pathlib import PurePath

from ..errors import QueryError, without_passwords
from ..sources.protocol import Source
from ..store.protocol import Snapshot, SourceInfo

_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f\"\ud800-\udfff]{1,100}")


def require_valid(name: str) -> None:
    if not (_NAME.fullmatch(name) and name == name.strip()):
        raise QueryError("A source's name has 1 to 100 characters, with no quotes or control characters.")
    if without_passwords(name) != name:
        raise QueryError("A source's name is shown to everybody, so it cannot be a URL with a password.")


def known_source(snapshot: Snapshot, name: str) -> SourceInfo:
    if name not in snapshot.sources:
        raise QueryError(
            f"No source is named {name}. The sources are: {', '.join(sorted(snapshot.sources)) or 'none'}."
        )
    return snapshot.sources[name]


def usable(name: str) -> str:
    return "".join(_NAME.findall(name))[:90].strip() or "source"


def name_for(snapshot: Snapshot, source: Source, taken: Collection[str]) -> str:
    for info in snapshot.sources.values():
        if info.location == source.location and (source.kind != "stdin" or _extends(snapshot, info, source)):
            return info.name
    name = usable(source.default_name)
    parent = "".join(_NAME.findall(PurePath(source.location).parent.name))[:40].strip()
    options = [name, f"{parent}-{name}"[:100]] if parent else [name]
    numbered = (f"{name}-{number}" for number in count(2))
    used = {*snapshot.sources, *taken}
    return next(option for found in (options, numbered) for option in found if option not in used)


def _extends(snapshot: Snapshot, info: SourceInfo, source: Source) -> bool:
    """A pipe has no path to know it by. It is the same source again if it still holds all that it held."""
    keys = {entry.key for entry in source.read(None, lambda _: None).entries}
    return info.name.startswith(source.default_name) and all(entry.key in keys for entry in snapshot.entries(info.name))
