"""A tag or a branch, and how a change stands in it. Every answer about that comes from here."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from ..model.presence import Presence
from ..model.ref_set import RefSet
from ..model.series import Release
from ..store.cached import names_of, presences_of
from ..store.protocol import Snapshot
from ..types import State
from .by_code import ByCode, by_code
from .by_history import ByHistory
from .certainty import doubt_from_the_cut
from .conflicts import conflict_in
from .files import Files
from .precedence import Standing, decide
from .subject import Subject

_MOST_UPGRADES = 8


class Hearing(NamedTuple):
    """A standing, with the details of what each witness found."""

    standing: Standing
    history: ByHistory
    code: ByCode
    cut: str | None  # why a shallow clone may hide the answer


class Version:
    """Keep one for all questions about a ref, since it keeps what it has read of the repository."""

    def __init__(self, snapshot: Snapshot, source: str, ref: str, files: Files | None = None) -> None:
        self.snapshot, self.source, self.ref = snapshot, source, ref
        self._presences = presences_of(snapshot, source)
        self._place = self._presences.places[ref]
        self._given_files = files

    @cached_property
    def files(self) -> Files:
        return self._given_files or Files(self.snapshot, self.source)

    def standing(self, subject: Subject) -> Standing:
        """Asks every witness, the files too."""
        return self.hear(subject).standing

    def hear(self, subject: Subject) -> Hearing:
        history = ByHistory(self.snapshot, subject, self.ref)
        code = self._by_code(history)
        cut = doubt_from_the_cut(self.snapshot, self.source, self.ref, history.decisive)
        evidence = [*history.findings, *code.findings]
        # The flaw of an advisory may have been mended by quite another change.
        if "history:not-found" in evidence and self.is_corrected and not subject.is_advisory:
            evidence.append("history:uncopied")
        if cut:
            evidence.append("history:cut")
        standing = decide(evidence)
        if standing.reason == "changelog":
            standing = standing._replace(reason=subject.said_fixed[history.said_by_project() or ""])
        return Hearing(standing._replace(conflict=conflict_in(standing, history, code, self.ref)), history, code, cut)

    def _by_code(self, history: ByHistory) -> ByCode:
        return by_code(self.snapshot, self.files, history, self.ref)

    def having(self, hearing: Hearing) -> RefSet:
        """The refs in which the change is present, corrected by what this one's files showed."""
        having, own = hearing.history.having, self._presences.only(self.ref)
        if hearing.standing.reason == "code":
            having = having | own if hearing.standing.has else having - own
        if undoer := hearing.code.undone_by:
            having -= self._presences.of(undoer.serial).contains
        return having

    def upgrade(self, hearing: Hearing) -> Release | None:
        """Gives the first later release that has it. One whose files say otherwise is passed over."""
        standing, subject = hearing.standing, hearing.history.subject
        if standing.has or (standing.state == "unknown" and hearing.history.has):
            return None
        for release in hearing.history.upgrades(self.having(hearing))[:_MOST_UPGRADES]:
            if not self._is_refuted_in(release, subject):
                return release
        return None

    def _is_refuted_in(self, release: Release, subject: Subject) -> bool:
        if {"history:present", "database:fixed"} <= set(ByHistory(self.snapshot, subject, release.name).findings):
            return False
        there = Version(self.snapshot, self.source, release.name, self.files).standing(subject)
        return there.state in ("absent", "reverted")

    # The rest goes by the index alone, with its corrections. That costs nothing, and so it is for lists.

    @cached_property
    def is_corrected(self) -> bool:
        """Whether indexing has seen all of the code. If not, the index knows only what the messages say."""
        names = names_of(self.snapshot, self.source)
        is_whole = not (names.is_partial or names.shallow or self.ref in names.revisions)
        return is_whole and self.snapshot.sources[self.source].knows_its_code

    def recorded(self, serial: int) -> State:
        return self._recorded(self._presences.of(serial))

    def serials_in(self, states: Collection[State]) -> set[int]:
        """Lists the records that have one of these states."""
        return set(self._presences.serials(lambda presence: self._recorded(presence) in states))

    def contains(self, serial: int) -> bool:
        """Whether the commit itself is in the ref's history, whatever became of its change."""
        return self._place in self._presences.of(serial).contains

    def lacks(self, *, with_undone: bool = False) -> frozenset[int]:
        """Lists the main line's records that would bring something.

        With `with_undone`, also those that later commits have silently undone, since those commits build on them.
        """
        main = self._presences.main

        def is_lacking(presence: Presence) -> bool:
            if self._place in presence.in_effect or self._place in presence.of_no_use:
                return False
            is_a_step = with_undone and presence.undone.overlaps(main) and self._place not in presence.contains
            return presence.contains.overlaps(main) and (is_a_step or presence.in_effect.overlaps(main))

        return frozenset(self._presences.serials(is_lacking))

    def mended_by(self) -> set[int]:
        """Lists the records that follow up a change which it has."""
        return set(self._presences.serials(lambda presence: self._place in presence.mends))

    def can_still_get(self, serial: int) -> bool:
        """Whether it lacks the change, and the main line has it, or a release line that this ref has led to."""
        presence = self._presences.of(serial)
        return self._place not in presence.in_effect and presence.in_effect.overlaps(self._onward)

    @cached_property
    def _onward(self) -> RefSet:
        presences = self._presences
        return presences.main | (presences.at(self.ref).contains & presences.all_lines)

    def _recorded(self, presence: Presence) -> State:
        if self._place in presence.in_effect:
            return "present"
        if self._place in presence.some_in_effect:
            return "partly"
        return "reverted" if self._place in presence.reached else "absent"


class LackSeekingVersion(Version):
    """Reads the files only for what it lacks. To prove a copy takes a walk of the history, so it says "unknown"."""

    def _by_code(self, history: ByHistory) -> ByCode:
        return by_code(self.snapshot, self.files, history, self.ref, seeks_a_yes=False)


class UnreadVersion(Version):
    """Hears every witness but the files. It is for many changes at once, where none of them decides the answer."""

    def _by_code(self, history: ByHistory) -> ByCode:
        return ByCode()

    def _is_refuted_in(self, release: Release, subject: Subject) -> bool:
        return False
