"""Finds the one source and the two refs that a range means."""

from typing import NamedTuple

from ...errors import QueryError
from ...lookup.versions import refs_named
from ...model.presence import Presences
from ...model.series import Series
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
        return [f"{self.start} is later than {self.end}. Did you mean {self.end}..{self.start}?"] * self.is_reversed


def find_span(snapshot: Snapshot, typed: str, sources: set[str]) -> Span:
    ends = typed.split("..")
    if len(ends) > 2 or not all(ends) or ends[-1].startswith("."):
        raise QueryError(f"Give a release, or two tags or branches as in v1.6.1..v1.6.2, not {typed[:80]!r}.")
    found = refs_named(snapshot, ends, sources)
    if len(found) > 1:
        raise QueryError(
            f"Several sources have {typed}. Choose one by adding {' or '.join(f'repo:{name}' for name in found)}."
        )
    [(source, refs)] = found.items()
    presences = presences_of(snapshot, source)
    if len(refs) == 1:
        return Span(source, _release_before(presences, refs[0]), refs[0])
    start, end = refs
    if presences.places[start] == presences.places[end]:
        return Span(source, start, end, is_one_commit=True)
    orders = ([each.name for each in series.releases if each.name in refs] for series in presences.series)
    return Span(source, start, end, presences.is_within(end, start) or [end, start] in orders)


def series_of(presences: Presences, span: Span) -> Series | None:
    """In a monorepo, notes are for one package: the one whose release the range names."""
    ends = (span.end, span.start)
    named = (each for end in ends for each in presences.series if any(release.name == end for release in each.releases))
    return next(named, None)


def _release_before(presences: Presences, ref: str) -> str | None:
    """The one that its users come from: the highest that was out by then. For a stable release, that is stable too."""
    for series in presences.series:
        for at, own in enumerate(series.releases):
            if own.name == ref:
                earlier = (each for each in reversed(series.releases[:at]) if each.place != own.place)
                return next(
                    (each.name for each in earlier if each.date <= own.date and (each.stable or not own.stable)), None
                )
    is_main = presences.only(ref) == presences.main
    stable = [each for series in presences.series for each in series.releases if each.stable]
    if len(presences.series) > 1:
        stable.sort(key=lambda each: each.date)
    earlier = (each for each in reversed(stable) if is_main or presences.is_within(each.name, ref))
    return next((each.name for each in earlier if ref in presences.lines or each.place != presences.places[ref]), None)
