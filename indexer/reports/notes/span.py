"""Finds the one source and the two refs that a range means."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import QueryError
from ...lookup.versions import one_source, refs_named
from ...model.presence import Presences
from ...model.series import Release, Series
from ...store.cached import presences_of
from ...store.protocol import Snapshot


class Span(NamedTuple):
    source: str
    start: str | None  # None for a first release
    end: str
    is_reversed: bool = False
    is_one_commit: bool = False

    @property
    def warnings(self) -> list[str]:
        if self.is_one_commit:
            return [
                f"{self.start}..{self.end} starts and ends at one commit. Give {self.end} alone for what it brought."
            ]
        if self.is_reversed:
            return [f"{self.start} is later than {self.end}. Did you mean {self.end}..{self.start}?"]
        return []


def find_span(snapshot: Snapshot, typed: str, sources: set[str]) -> Span:
    ends = typed.split("..")
    if len(ends) > 2 or not all(ends) or ends[-1].startswith("."):
        raise QueryError(f"Give a release, or two tags or branches as in v1.6.1..v1.6.2, not {typed[:80]!r}.")
    found = refs_named(snapshot, ends, sources)
    source = one_source(found, typed, option="repo:")
    refs = found[source]
    presences = presences_of(snapshot, source)
    if len(refs) == 1:
        return Span(source, _release_before(presences, refs[0]), refs[0])
    start, end = refs
    if presences.are_one_commit(start, end):
        return Span(source, start, end, is_one_commit=True)
    orders = ([each.name for each in series.releases if each.name in refs] for series in presences.series)
    return Span(source, start, end, presences.is_within(end, start) or [end, start] in orders)


def series_of(presences: Presences, span: Span) -> Series | None:
    """In a monorepo, notes are for one package: the one whose release the range names."""
    ends = (span.end, span.start)
    named = (each for end in ends for each in presences.series if any(release.name == end for release in each.releases))
    return next(named, None)


def _release_before(presences: Presences, ref: str) -> str | None:
    for series in presences.series:
        for at, release in enumerate(series.releases):
            if release.name == ref:
                return _predecessor(release, series.releases[:at])
    return _last_stable_within(presences, ref)


def _predecessor(release: Release, lower: Sequence[Release]) -> str | None:
    """Its users come from the highest release that was out by then. For a stable release, that is stable too."""
    for each in reversed(lower):
        if each.place != release.place and each.date <= release.date and (each.stable or not release.stable):
            return each.name
    return None


def _last_stable_within(presences: Presences, ref: str) -> str | None:
    """Finds where the notes of a branch start, or those of a tag that is no release."""
    is_main = presences.is_main(ref)
    stable = [each for series in presences.series for each in series.releases if each.stable]
    if len(presences.series) > 1:
        stable.sort(key=lambda each: each.date)
    for each in reversed(stable):
        is_other_name = ref not in presences.lines and presences.are_one_commit(each.name, ref)
        if not is_other_name and (is_main or presences.is_within(each.name, ref)):
            return each.name
    return None
