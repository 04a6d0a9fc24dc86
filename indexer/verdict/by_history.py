"""What the index knows of a change and one ref: its commits, and what was written of it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from ..history.thresholds import EARLIEST_COPY
from ..lookup.relatives import Copy, follow_ups, relatives_of
from ..model.advisory import Status
from ..model.presence import Presences
from ..model.record import Record
from ..model.ref_set import RefSet
from ..model.series import Release, Series
from ..store.cached import presences_of
from ..store.protocol import Snapshot
from ..types import Finding
from .by_word import by_word
from .precedence import refs_where_present
from .release_lines import Whereabouts
from .subject import Subject

_MOST_FOLLOW_UPS = 100


class ByHistory:
    def __init__(self, snapshot: Snapshot, subject: Subject, ref: str) -> None:
        self._snapshot, self.subject, self._ref = snapshot, subject, ref
        self._presences = presences = presences_of(snapshot, subject.parts[0].source)
        self._place = presences.places[ref]
        self._in_effect = {part.id: presences.of(part.serial).in_effect for part in subject.parts}
        self._by_commits = _where_complete(presences, subject.parts) if subject.has_commits else RefSet()
        self._by_word = by_word(presences, subject)
        self.having = refs_where_present({"history:present": self._by_commits, **self._by_word})
        self.has = self._place in self.having
        self.record = self._part_in(self._place)
        self.relatives = relatives_of(snapshot, self.record)
        self.where = Whereabouts(presences, self.record, self.relatives)
        self._series = self._own_series() or self.where.series
        self._own_release, self._later_releases = self._around(self._series)

    @cached_property
    def via(self) -> Copy | None:
        return self.via_in(self._place)

    @cached_property
    def revert(self) -> Record | None:
        return None if self.has else self.where.last(self.relatives.reverts, self._place)

    @property
    def decisive(self) -> Record | None:
        """The copy that makes it a yes, or the revert that makes it a no."""
        if not self.has:
            return self.revert
        if (again := self.where.last(self.relatives.reapplies, self._place)) and self.relatives.is_correction(again):
            return again
        return self.via.record if self.via else None

    def via_in(self, place: int) -> Copy | None:
        if not self.subject.has_commits:
            return None
        if (part := self._part_in(place)) is self.record:
            return self.where.via(RefSet.of([place]))
        return Whereabouts(self._presences, part, relatives_of(self._snapshot, part)).via(RefSet.of([place]))

    @cached_property
    def findings(self) -> list[Finding]:
        """That of the commits comes first."""
        found = [self._by_its_commits()]
        if self.relatives.is_correction(self.decisive) and found[0] in ("history:present", "history:reverted"):
            found.append("history:copied" if self.has else "history:undone")
        for finding, refs in self._by_word.items():
            # A branch may stand at a release's commit, and a database knows only releases.
            if self._place in refs and (self.is_release or finding in ("project:fixed", "database:fixed")):
                found.append(finding)
        if not self.is_release and self.said_by_database() == "before":
            found.append("database:forked-before")
        return found

    def _by_its_commits(self) -> Finding:
        if self._place in self._by_commits:
            return "history:present"
        if self.subject.has_commits and self._place in self.where.presence.some_in_effect:
            return "history:partly"
        if self.subject.has_commits and self._place in self.where.presence.reached:
            return "history:reverted"
        own = self._own_release
        is_earlier = own and (own.date < self.written() - EARLIEST_COPY or self._is_of_a_fixed_line(own))
        return "history:predates" if is_earlier else "history:not-found"

    def said_by_database(self) -> Status | None:
        """Gives the status of the ref's release. A branch gets that of the last release that it contains."""
        flaw, last = self.subject.flaw, self._own_release or self._last_release()
        if not (flaw and last):
            return None
        return next((status for status, names in flaw.releases.items() if last.name in names), None)

    def said_by_project(self) -> str | None:
        """Gives a release within the ref whose changelog or tag calls it fixed."""
        return self._last_within(list(self.subject.said_fixed))

    @property
    def unaffected(self) -> RefSet:
        return self._by_word.get("database:before", RefSet())

    @property
    def is_release(self) -> bool:
        return self._own_release is not None

    def tag(self) -> str | None:
        """Gives a tag within the ref in which the advisory is called fixed."""
        flaw = self.subject.flaw
        return (self.said_by_project() or self._last_within(flaw.fixed_in if flaw else ())) if self.has else None

    def upgrades(self, having: RefSet) -> list[Release]:
        """Those of the ref's own series come first."""
        later = (*self._later_releases, *self._later_of_the_package())
        return [each for each in later if each.stable and each.place in having]

    @cached_property
    def shipping_series(self) -> list[Series]:
        """A database may know the package, where no commit tells it."""
        return list(dict.fromkeys([*self.where.series, *self._package_of_the_flaw()]))

    def _package_of_the_flaw(self) -> list[Series]:
        """A range of commits speaks of every package, and so names none."""
        fixed = set(self.subject.flaw.releases["fixed"] if self.subject.flaw else ())
        packages = (each for each in self._presences.series if each.package)
        named = [each for each in packages if any(release.name in fixed for release in each.releases)]
        return named if len(named) == 1 else []

    def _later_of_the_package(self) -> Sequence[Release]:
        """A project that was tagged as a whole may have gone on to tag each package by itself."""
        if not self._series or self._series[0].package:
            return ()
        packages = self._package_of_the_flaw() or [each for each in self.where.series if each.package]
        return self._around(packages)[1] if len(packages) == 1 else ()

    def since(self) -> str | None:
        """Gives the first of the ref's stable releases from which all have it."""
        stable = (each for series in self._series[:1] for each in reversed(series.releases) if each.stable)
        own = (each for each in stable if self._presences.is_within(each.name, self._ref))
        having = list(takewhile(lambda each: each.place in self.having, own))
        return having[-1].name if having else None

    def written(self) -> int:
        """Gives the earliest moment at which any copy is known to have existed."""
        relatives = self.relatives
        forms = (relatives.origin, *relatives.commits, *(copy.record for copy in relatives.backports))
        return min(form.authored for form in forms)

    def lacking_parts(self) -> list[Record]:
        return [
            part
            for part in needed_parts(self._presences, self.subject.parts)
            if self._place not in self._in_effect[part.id]
        ]

    def reverted_commits(self) -> list[Record]:
        """Lists those of a pull request that is otherwise in effect, but no draft that it took back itself."""
        commits = self.relatives.commits if self._place in self.where.presence.some_in_effect else []
        drafts = {key for commit in commits for key in commit.undoes}
        own = ((each, self._presences.of(each.serial)) for each in commits if each.entry.key not in drafts)
        return [each for each, presence in own if self._place in presence.contains - presence.some_in_effect]

    def lacking_follow_ups(self) -> list[Record]:
        """Counts the other parts of an advisory's fix as follow-ups too. A reverted one is not wanted."""
        origin = self.relatives.origin
        found = _follow_ups_in_turn(self._snapshot, origin)
        if not self.has and self.subject.has_commits:
            found |= {each.id: each for each in self.lacking_parts() if each.change != origin.change}
        wanted = (each for each in found.values() if "reverted" not in each.flags)
        lacking = (each for each in wanted if self._place not in self._presences.of(each.serial).in_effect)
        return sorted(lacking, key=lambda each: (each.seconds, each.depth))

    def _is_of_a_fixed_line(self, own: Release) -> bool:
        fixed = (each.line for each in self._later_releases if each.stable and each.place in self.having)
        return next(fixed, None) == own.line

    def _last_release(self) -> Release | None:
        releases = self._series[0].releases if self._series else ()
        earlier = releases[: len(releases) - len(self._later_releases)]
        return earlier[-1] if earlier else None

    def _last_within(self, tags: Sequence[str]) -> str | None:
        return next((tag for tag in reversed(tags) if self._presences.is_within(tag, self._ref)), None)

    def _part_in(self, place: int) -> Record:
        """Gives the last part that a ref has."""
        there = (part for part in self.subject.parts if place in self._in_effect[part.id])
        return max(there, key=lambda part: (part.seconds, part.depth), default=self.subject.parts[0])

    def _own_series(self) -> list[Series]:
        """Several packages may be tagged at one commit. The one that was asked about then counts."""
        there = [series for series in self._presences.series if self._place in series.refs]
        if len(there) < 2:
            return there
        return [max(there, key=lambda series: any(each.name == self._ref for each in series.releases))]

    def _around(self, every: Sequence[Series]) -> tuple[Release | None, Sequence[Release]]:
        """Gives the ref's own release, if any, and the releases after that or after its last stable one."""
        releases = every[0].releases if every else ()
        newest_first = range(len(releases) - 1, -1, -1)
        if self._ref not in self._presences.lines:
            for at in newest_first:
                if releases[at].place == self._place:
                    return releases[at], releases[at + 1 :]
        for at in newest_first:
            if releases[at].stable and self._presences.is_within(releases[at].name, self._ref):
                return None, releases[at + 1 :]
        return None, releases


def _follow_ups_in_turn(snapshot: Snapshot, origin: Record) -> dict[str, Record]:
    """Gathers its follow-ups, and then theirs, by id."""
    found: dict[str, Record] = {}
    pending = [origin]
    while pending and len(found) < _MOST_FOLLOW_UPS:
        pending = [each for each in follow_ups(snapshot, pending) if each.id not in (origin.id, *found)]
        found |= {each.id: each for each in pending}
    return found


def needed_parts(presences: Presences, parts: list[Record]) -> list[Record]:
    """Gives those that the main line has, or else the first line with any. The oldest comes first."""
    in_effect = {part.id: presences.of(part.serial).in_effect for part in parts}
    for line in presences.lines:
        if there := [part for part in parts if presences.places[line] in in_effect[part.id]]:
            return sorted(there, key=lambda part: (part.seconds, part.depth))
    return parts[:1]


def _where_complete(presences: Presences, parts: list[Record]) -> RefSet:
    """The refs with all that the main line needed. A line's own fix stands in for the parts written by then."""
    in_effect = {part.id: presences.of(part.serial).in_effect for part in parts}
    first, *later = needed = needed_parts(presences, parts)
    own = [part for part in parts if part not in needed]

    def stand_ins(fixes: list[Record]) -> RefSet:
        return _with_all_of_its_line(presences, [in_effect[fix.id] for fix in fixes])

    complete = in_effect[first.id] | stand_ins(own)
    for part in later:
        complete &= in_effect[part.id] | stand_ins([fix for fix in own if fix.seconds >= part.authored])
    return complete


def _with_all_of_its_line(presences: Presences, parts: list[RefSet]) -> RefSet:
    """The refs that have one of the parts, less the releases that lack one which their line went on to get."""
    having = RefSet.union(parts)
    if len(parts) < 2:
        return having
    for series in presences.series:
        last_places = {release.line: release.place for release in series.releases}
        for line, last in last_places.items():
            for part in parts:
                if last in part:
                    having -= series.refs_of_line(line) - part
    return having
