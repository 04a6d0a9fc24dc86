"""Reads what an upgrade needs out of an index of format 1.

Frozen: it spells out that format's names and layout itself, so that no change to an engine can break it.
"""

import json

from ...model.record import Entry, Json
from ...model.refs import Refs
from ..protocol import SourceInfo

_ENTRY = ("key", "message", "parents", "author", "email", "date", "authored", "paths", "position", "occurrence")
_SOURCE = ("name", "kind", "location", "project", "records", "indexed_at", "error", "related")
_REFS = ("heads", "tags", "owners", "shallow")


def to_entry(stored: Json) -> Entry:
    return Entry(**{name: stored[name] for name in _ENTRY}, published=stored["published"])


def to_source(stored: Json) -> SourceInfo:
    kept = {name: stored[name] for name in _SOURCE}
    return SourceInfo(**kept, incomplete=stored["incomplete"], read_for_format=1)


def to_refs(blob: bytes) -> Refs:
    """The blob is empty where a source's first update never ended."""
    return Refs(**{name: value for name, value in json.loads(blob or "{}").items() if name in _REFS})
