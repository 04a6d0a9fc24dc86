"""Finds the origin of a copy whose message names none, by its number, Change-Id, advisory, title or issue."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from ...conventions.titles import bare_title, is_chore, names_a_backport, title_words
from ...types import Evidence
from ..changes import pull_key
from ..rows import NO_PRODUCT, PULL_MESSAGE
from ..structure import Structure
from ..table import CommitTable
from ..thresholds import EARLIEST_COPY, LATEST_COPY, RIVALS, ROUTINE_TITLE, TELLING_WORDS

Groups = dict[Hashable, list[int]]  # each in order of time


def _topics(table: CommitTable, row: int) -> list[Hashable]:
    """The issues that a commit closes, and the notes that it adds."""
    return [*table.issues.get(row, ()), *(key for key, *_ in table.writings.get(row, ()))]


class Likeness:
    def __init__(self, structure: Structure) -> None:
        self._structure, self._table = structure, structure.table
        self.suspects = set(filter(self.has_own_edits, structure.off_main))
        self._uses: dict[int, int] = {}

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

    def nearest(self, row: int, others: list[int]) -> list[int]:
        """Of a group, those that are close enough in time: the main line's first, and then the nearest."""
        dates, authored, date = self._table.dates, self._table.authored, self._table.dates[row]
        at = bisect_left(others, date, key=dates.__getitem__)
        around = others[max(at - RIVALS, 0) : at + RIVALS]
        timely = [other for other in around if authored[other] - EARLIEST_COPY <= date <= dates[other] + LATEST_COPY]
        timely = sorted(timely, key=lambda other: abs(date - dates[other]))[:RIVALS]
        return sorted(timely, key=self._structure.off_main.__contains__)

    def grouped(self, pairs: Iterable[tuple[Hashable, int]]) -> Groups:
        """Takes pairs of a key and a row."""
        groups: Groups = {}
        for key, row in pairs:
            groups.setdefault(key, []).append(row)
        dates, positions = self._table.dates, self._structure.graph.positions
        return {key: sorted(rows, key=lambda row: (dates[row], positions[row])) for key, rows in groups.items()}

    def with_telling_title(self, row: int, title_key: int) -> list[int]:
        namesakes = self._by_title.get(title_key, [])
        if not namesakes or self._is_routine(title_key):
            return []
        title = bare_title(self._table.titles[namesakes[0]])
        return self.nearest(row, namesakes) if len(title.split()) >= TELLING_WORDS and not is_chore(title) else []

    def same_authorship(self, row: int) -> list[int]:
        """What `git cherry-pick` keeps: the title, the author and the moment of writing."""
        twins = self._by_authorship.get(self._authorship(row), [])[:RIVALS]
        return sorted((other for other in twins if self.may_copy(row, other)), key=self._structure.rank)

    def _same_number(self, row: int) -> list[int]:
        """A squashed pull request's number is in its title. Equal numbers alone may be an issue's, or a fork's."""
        table, changes = self._table, self._structure.changes
        origin = changes.by_number.get(pull_key(table, row, changes.prs[row]), row)
        is_reused = row in changes.reused.get(pull_key(table, row, changes.prs[row]), ())
        has_its_files = table.files[row] == table.files[origin] != "" and not is_reused
        is_same = table.title_keys[row] == table.title_keys[origin] or has_its_files
        return [origin] if is_same and self.may_copy(row, origin) else []

    def _same_change_id(self, row: int) -> list[int]:
        """A bot uses one id again and again, under a routine title."""
        sharing = self._by_change_id.get(self._table.says(row).change_id, [])[:RIVALS]
        found = sorted((other for other in sharing if self.may_copy(row, other)), key=self._structure.rank)
        return [] if not found or self._is_routine(self._table.title_keys[row]) else found

    def _same_advisory(self, row: int) -> list[int]:
        """A fix can have several parts, so the title or the files must tell which one this is."""
        fixes = self._by_advisories.get(frozenset(self._table.says(row).fixed_advisories), [])
        others = [other for other in self.nearest(row, fixes) if self.may_copy(row, other)]
        if not others or row in self._structure.changes.members:
            return []
        if titled := self.same_authorship(row) or self._same_title(row):
            return titled if titled[0] in others else []
        return self._told_by_files(row, others)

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
        twins = self.nearest(row, self._by_author_and_files.get((table.author_keys[row], table.files[row]), []))
        twins = [other for other in twins if self.may_copy(row, other) and not table.says(other).is_revert]
        if not twins or table.says(row).is_revert or is_chore(bare_title(table.titles[row])):
            return []
        own = title_words(table.titles[row])

        def has_all_words(other: int) -> bool:
            fewer, more = sorted((own, title_words(table.titles[other])), key=len)
            return len(fewer) >= TELLING_WORDS and fewer < more and not self._is_routine(table.title_keys[other])

        is_declared = len(twins) == 1 and names_a_backport(table.titles[row])
        return [
            other for other in twins if has_all_words(other) or (is_declared and own & title_words(table.titles[other]))
        ]

    def _same_issue(self, row: int) -> list[int]:
        """Just one change of the main line closes its issue or has its note, and has its title or one of its files."""
        table, structure = self._table, self._structure
        if not structure.is_on_a_line(row) or table.shapes[row] & NO_PRODUCT or table.says(row).is_revert:
            return []
        naming = {other for topic in _topics(table, row) for other in self.nearest(row, self._by_topic.get(topic, []))}
        alike = [other for other in naming if self.may_copy(row, other) and self.are_alike(row, other)]
        if len({structure.changes.leads[other] for other in alike}) != 1 or table.says(alike[0]).is_revert:
            return []
        # A note or an issue is about the whole of a pull request, whichever of its commits names it.
        return [structure.changes.leads[alike[0]]]

    def _is_routine(self, title_key: int) -> bool:
        if title_key not in self._uses:
            leads, off_main = self._structure.changes.leads, self._structure.off_main
            self._uses[title_key] = len(
                {leads[row] for row in self._by_title.get(title_key, ()) if row not in off_main}
            )
        return self._uses[title_key] >= ROUTINE_TITLE

    def _authorship(self, row: int) -> tuple[int, int, int]:
        return self._table.title_keys[row], self._table.author_keys[row], self._table.authored[row]

    def _titled(self) -> Iterator[int]:
        return (row for row, key in enumerate(self._table.title_keys) if key and self.has_own_edits(row))

    @cached_property
    def _by_title(self) -> Groups:
        return self.grouped((self._table.title_keys[row], row) for row in self._titled())

    @cached_property
    def _by_authorship(self) -> Groups:
        namesakes = (row for rows in self._by_title.values() if len(rows) > 1 for row in rows)
        return self.grouped((self._authorship(row), row) for row in namesakes)

    @cached_property
    def _by_author_and_files(self) -> Groups:
        table, members, off_main = self._table, self._structure.changes.members, self._structure.off_main
        wanted = {table.files[row] for row in self.suspects} - {""}
        rows = (row for row, files in enumerate(table.files) if files in wanted and row not in off_main)
        return self.grouped(((table.author_keys[row], table.files[row]), row) for row in rows if row not in members)

    @cached_property
    def _by_topic(self) -> Groups:
        table = self._table
        rows = (table.issues.keys() | table.writings.keys()) - self._structure.off_main
        return self.grouped((topic, row) for row in rows for topic in _topics(table, row))

    @cached_property
    def _by_change_id(self) -> Groups:
        return self.grouped((said.change_id, row) for row, said in self._table.references.items() if said.change_id)

    @cached_property
    def _by_advisories(self) -> Groups:
        members = self._structure.changes.members
        fixes = ((row, said) for row, said in self._table.references.items() if said.fixed_advisories)
        return self.grouped((frozenset(said.fixed_advisories), row) for row, said in fixes if row not in members)
