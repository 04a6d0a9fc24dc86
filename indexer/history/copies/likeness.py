"""Finds the origin of a copy whose message names none, by its number, Change-Id, advisory, title or issue."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable

from ...conventions.titles import bare_title, is_chore, names_a_backport, title_words
from ...types import Evidence
from .. import touchpoints
from ..rows import NO_PRODUCT, PULL_MESSAGE
from ..structure import Structure
from ..thresholds import EARLIEST_COPY, LATEST_COPY, RIVALS, ROUTINE_TITLE, TELLING_WORDS

Sorter = Callable[[int], Iterable[Hashable]]  # gives the names of the groups that a row is in


class Likeness:
    """A *group* has the rows of the whole history that are alike in some way, in order of time."""

    def __init__(self, structure: Structure) -> None:
        self._structure, self._table = structure, structure.table
        self.suspects = {row for row in structure.rows if row in structure.off_main and self.has_own_edits(row)}
        self._uses: dict[int, int] = {}
        self._groups: dict[tuple[int, Sorter], dict[Hashable, list[int]]] = {}

    def forget(self) -> None:
        """Its groups are large and refer back to it, and indexing runs without the garbage collector."""
        self._groups.clear()

    def has_own_edits(self, row: int) -> bool:
        """A merge of two lines copies nothing, whatever its subject."""
        table = self._table
        return (
            not table.is_merge(row) or bool(table.shapes[row] & PULL_MESSAGE) or row in self._structure.changes.members
        )

    def origin_of(self, row: int) -> tuple[Evidence, int] | None:
        searches: tuple[tuple[Evidence, Callable[[int], list[int]]], ...] = (
            ("reference", self._same_number),
            ("change-id", self._same_change_id),
            ("advisory", self._same_advisory),
            ("advisory", self._same_private_fork),
            ("title", self.same_authorship),
            ("title", self._same_title),
            ("title", self._same_hand),
            ("issue", self._same_issue),
        )
        return next(((evidence, found[0]) for evidence, search in searches if (found := search(row))), None)

    def may_copy(self, row: int, origin: int) -> bool:
        structure = self._structure
        return structure.goes_further(row, origin) and structure.rank(origin) < structure.rank(row)

    def are_alike(self, row: int, other: int) -> bool:
        """A shared file or title is enough to bear out a number that a message gives."""
        table, commits = self._table, self._structure.commits
        titles = {table.title_keys[each] for each in (row, *commits(row))} - {0}
        return table.shares_a_file(row, other) or any(
            table.title_keys[each] in titles for each in (other, *commits(other))
        )

    def _group(self, touchpoint: int, sorter: Sorter, name: Hashable) -> list[int]:
        """Gives those of the rows with the touchpoint that the sorter puts under this name."""
        if (touchpoint, sorter) not in self._groups:
            dates, positions = self._table.dates, self._structure.graph.positions
            groups = self._groups[touchpoint, sorter] = {}
            for row in sorted(self._table.having(touchpoint), key=lambda row: (dates[row], positions[row])):
                for own in sorter(row):
                    groups.setdefault(own, []).append(row)
        return self._groups[touchpoint, sorter].get(name, [])

    def nearest(self, row: int, touchpoint: int, sorter: Sorter, name: Hashable) -> list[int]:
        """Of a group, those that are close enough in time: the main line's first, and then the nearest."""
        others = self._group(touchpoint, sorter, name)
        dates, authored, date = self._table.dates, self._table.authored, self._table.dates[row]
        at = bisect_left(others, date, key=dates.__getitem__)
        around = others[max(at - RIVALS, 0) : at + RIVALS]
        # A commit that is later than this is not timely, and takes no other's place.
        horizon = max(date + EARLIEST_COPY, dates[around[-1]] if around else 0)
        self._structure.asks.note(row, touchpoint, horizon)
        timely = [other for other in around if authored[other] - EARLIEST_COPY <= date <= dates[other] + LATEST_COPY]
        timely = sorted(timely, key=lambda other: abs(date - dates[other]))[:RIVALS]
        return sorted(timely, key=self._structure.off_main.__contains__)

    def with_telling_title(self, row: int, title_key: int) -> list[int]:
        touchpoint = touchpoints.title(title_key)
        namesakes = self._all_of(row, touchpoint, self._by_title, title_key)
        if not namesakes or self._is_routine(row, title_key):
            return []
        title = bare_title(self._table.titles[namesakes[0]])
        is_telling = len(title.split()) >= TELLING_WORDS and not is_chore(title)
        return self.nearest(row, touchpoint, self._by_title, title_key) if is_telling else []

    def same_authorship(self, row: int) -> list[int]:
        """What `git cherry-pick` keeps: the title, the author and the moment of writing."""
        touchpoint = touchpoints.title(self._table.title_keys[row])
        twins = self._all_of(row, touchpoint, self._by_authorship, self._authorship(row))[:RIVALS]
        return sorted((other for other in twins if self.may_copy(row, other)), key=self._structure.rank)

    def _all_of(self, row: int, touchpoint: int, sorter: Sorter, name: Hashable) -> list[int]:
        self._structure.asks.note(row, touchpoint)
        return self._group(touchpoint, sorter, name)

    def _same_number(self, row: int) -> list[int]:
        """A squashed pull request's number is in its title. Equal numbers alone may be an issue's, or a fork's."""
        table, number = self._table, self._structure.changes.prs[row]
        if not number:
            return []
        origin, *reused = self._structure.numbered(row, number) or [row]
        has_its_files = table.files[row] == table.files[origin] != "" and row not in reused
        is_same = table.title_keys[row] == table.title_keys[origin] or has_its_files
        return [origin] if is_same and self.may_copy(row, origin) else []

    def _same_change_id(self, row: int) -> list[int]:
        """A bot uses one id again and again, under a routine title."""
        name = self._table.says(row).change_id
        if not name:
            return []
        sharing = self._all_of(row, touchpoints.change_id(name), self._by_change_id, name)[:RIVALS]
        found = sorted((other for other in sharing if self.may_copy(row, other)), key=self._structure.rank)
        return [] if not found or self._is_routine(row, self._table.title_keys[row]) else found

    def _same_advisory(self, row: int) -> list[int]:
        """A fix can have several parts, so the title or the files must tell which one this is."""
        names = frozenset(self._table.says(row).fixed_advisories)
        if not names or row in self._structure.changes.members:
            return []
        fixes = self.nearest(row, touchpoints.advisories(names), self._by_advisories, names)
        others = [other for other in fixes if self.may_copy(row, other)]
        if not others:
            return []
        if titled := self.same_authorship(row) or self._same_title(row):
            return titled if titled[0] in others else []
        return self._told_by_files(row, others)

    def _same_private_fork(self, row: int) -> list[int]:
        """GitHub merges an advisory's fixes for all branches in one second, under a subject that names nothing."""
        table = self._table
        if not table.says(row).is_private_fix or self.same_authorship(row):
            return []
        files = sorted(table.files_of(row))
        sharing = {
            other for file in files for other in self.nearest(row, touchpoints.file(file), self.by_file_on_main, file)
        }
        merged_with_it = [
            other
            for other in sharing
            if (table.author_keys[other], table.authored[other]) == (table.author_keys[row], table.authored[row])
            and table.says(other).is_private_fix
            and self.may_copy(row, other)
        ]
        return merged_with_it if len(merged_with_it) == 1 else []

    def _told_by_files(self, row: int, fixes: list[int]) -> list[int]:
        """Of several parts on the main line, exactly one must have the very same files."""
        table = self._table
        others = [other for other in fixes if table.shares_a_file(row, other) or not table.files[row]]
        on_main = [other for other in others if other not in self._structure.off_main]
        if len(on_main) <= 1:
            return sorted(others, key=self._structure.rank)
        exact = [other for other in on_main if table.files[other] == table.files[row]]
        return exact if len(exact) == 1 else []

    def _same_title(self, row: int) -> list[int]:
        table, members = self._table, self._structure.changes.members

        def is_borne_out(other: int) -> bool:
            # A log may have no paths, and on an older line the code may stand in another file.
            may_differ = not (table.files[row] or table.files[other]) or names_a_backport(table.titles[row])
            return table.shares_a_file(row, other) or (
                may_differ and table.author_keys[row] == table.author_keys[other]
            )

        namesakes = self.with_telling_title(row, table.title_keys[row])
        found = [other for other in namesakes if self.may_copy(row, other) and is_borne_out(other)]
        # A pull request is often titled as its first commit is. The files tell which of the two was copied.
        return sorted(
            found, key=lambda other: (table.files[other] != table.files[row], (other in members) != (row in members))
        )

    def _same_hand(self, row: int) -> list[int]:
        """Its author changed the very same files: under a title with words added, or once if it says "backport"."""
        table = self._table
        hand = table.author_keys[row], table.files[row]
        twins = self.nearest(row, touchpoints.files(table.files[row]), self._by_hand, hand) if table.files[row] else []
        twins = [other for other in twins if self.may_copy(row, other) and not table.says(other).is_revert]
        if not twins or table.says(row).is_revert or is_chore(bare_title(table.titles[row])):
            return []
        own = title_words(table.titles[row])

        def has_all_words(other: int) -> bool:
            fewer, more = sorted((own, title_words(table.titles[other])), key=len)
            return len(fewer) >= TELLING_WORDS and fewer < more and not self._is_routine(row, table.title_keys[other])

        is_declared = len(twins) == 1 and names_a_backport(table.titles[row])
        return [
            other for other in twins if has_all_words(other) or (is_declared and own & title_words(table.titles[other]))
        ]

    def _same_issue(self, row: int) -> list[int]:
        """Just one change of the main line closes its issue or has its note, and has its title or one of its files."""
        table, structure = self._table, self._structure
        if not structure.is_on_a_line(row) or table.shapes[row] & NO_PRODUCT or table.says(row).is_revert:
            return []
        groups = (
            self.nearest(row, touchpoints.topic(each), self._by_topic, each) for each in table.details[row].topics
        )
        naming = sorted({other for group in groups for other in group}, key=structure.rank)
        alike = [other for other in naming if self.may_copy(row, other) and self.are_alike(row, other)]
        if len({structure.changes.leads[other] for other in alike}) != 1 or table.says(alike[0]).is_revert:
            return []
        # A note or an issue is about the whole of a pull request, whichever of its commits names it.
        return [structure.changes.leads[alike[0]]]

    def _is_routine(self, row: int, title_key: int) -> bool:
        namesakes = self._all_of(row, touchpoints.title(title_key), self._by_title, title_key)
        if title_key not in self._uses:
            leads, off_main = self._structure.changes.leads, self._structure.off_main
            self._uses[title_key] = len({leads[other] for other in namesakes if other not in off_main})
        return self._uses[title_key] >= ROUTINE_TITLE

    def _authorship(self, row: int) -> tuple[int, int, int]:
        return self._table.title_keys[row], self._table.author_keys[row], self._table.authored[row]

    # The sorters.

    def _by_title(self, row: int) -> list[Hashable]:
        title_key = self._table.title_keys[row]
        return [title_key] if title_key and self.has_own_edits(row) else []

    def _by_authorship(self, row: int) -> list[Hashable]:
        return [self._authorship(row)] if self._by_title(row) else []

    def _by_hand(self, row: int) -> list[Hashable]:
        if row in self._structure.off_main or row in self._structure.changes.members:
            return []
        return [(self._table.author_keys[row], self._table.files[row])]

    def _by_topic(self, row: int) -> Iterable[Hashable]:
        return [] if row in self._structure.off_main else self._table.details[row].topics

    def _by_change_id(self, row: int) -> list[Hashable]:
        return [self._table.says(row).change_id]

    def _by_advisories(self, row: int) -> list[Hashable]:
        return [] if row in self._structure.changes.members else [frozenset(self._table.says(row).fixed_advisories)]

    def by_file_on_main(self, row: int) -> Iterable[Hashable]:
        """Has only the rows that lead a change."""
        is_a_lead = self._structure.changes.leads[row] == row
        return self._table.files_of(row) if is_a_lead and self._reached_main(row) else []

    def by_files_on_main(self, row: int) -> list[Hashable]:
        return [self._table.files[row]] if self._reached_main(row) else []

    def _reached_main(self, row: int) -> bool:
        ancestry = self._structure.ancestry
        return bool(ancestry.masks[row] & ancestry.main) and self.has_own_edits(row)
