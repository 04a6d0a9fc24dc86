"""Marks the results of a search with how each stands in a version."""

from collections.abc import Sequence

from ..lookup.versions import refs_named
from ..model.record import number_for
from ..store.protocol import Snapshot
from ..types import Link
from .version import Version


def mark(snapshot: Snapshot, links: Sequence[Link], typed: str) -> None:
    """One from a source that has no such version gets no mark."""
    for source, [ref] in refs_named(snapshot, [typed]).items():
        version = Version(snapshot, source, ref)
        for link in links:
            if link["source"] == source:
                link["included"] = version.recorded(number_for(link["id"])) == "present"
