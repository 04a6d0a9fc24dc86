"""Marks the results of a search with how each stands in a version."""

from collections.abc import Sequence

from ..lookup.versions import refs_named
from ..model.record import number_for
from ..model.tree import term
from ..store.loading import matching
from ..store.protocol import Snapshot
from ..types import Link
from .subject import Subject
from .version import Version


def mark(snapshot: Snapshot, links: Sequence[Link], answer: Link | None, typed: str) -> None:
    """`answer` is the one link that stands out, if any does. That alone is worth reading the files for.

    A link from a source that has no such version gets no mark.
    """
    for source, [ref] in refs_named(snapshot, [typed]).items():
        version = Version(snapshot, source, ref)
        for link in links:
            if link["source"] == source and link is answer:
                _by_every_witness(version, link)
            elif link["source"] == source:
                _by_the_index(version, link)


def _by_every_witness(version: Version, link: Link) -> None:
    [record] = matching(version.snapshot, term("id", link["id"]))
    if not record.hash:  # an entry of a changelog
        return _by_the_index(version, link)
    standing, history, code, _ = version.hear(Subject([record]))
    is_unseen = standing.reason == "undecided" and not code.look
    link["included"], link["state"] = history.has if is_unseen else standing.has, standing.state


def _by_the_index(version: Version, link: Link) -> None:
    """Where the index has not seen the code, the files could overrule it, so the mark claims no state."""
    state = version.recorded(number_for(link["id"]))
    link["included"] = state == "present"
    link["state"] = state if version.is_corrected else "unknown"
