"""Finds what a commit is a copy of. Each kind of evidence is tried in turn, the strongest first."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..conventions.titles import bare_title, is_chore, is_rewording
from ..types import Evidence
from .layout import Layout
from .pulls import pull_key, resolve_pulls
from .table import PULL_MESSAGE

_DAY = 86_400
# A security fix can reach the release branches a while before the main line.
_MOST_EARLY, _MOST_LATE, _MOST_LATE_IF_SURE = 90 * _DAY, 365 * _DAY, 5 * 365 * _DAY
_ROUTINE_FROM = 3  # changes on the main line with one title
_DISTINCTIVE_WORDS = 4
_MOST_LATE_IF_REWORDED = 90 * _DAY
_MOST_RIVALS = 8  # for one commit, the nearest in time that changed the same files
_MOST_CONFIRMED = 800  # the newest plain cherry-picks, whose patch adds only a stronger name to their evidence
_WORD = re.compile(r"[^\W\d_]{4}(?=[^\W\d_]*\b)(?<!\w{5})")  # a word's first four letters


class Claim(NamedTuple):
    evidence: Evidence
    origins: list[int]  # empty where the message names one that is not indexed
    numbers: tuple[int, ...] = ()  # the pull requests that the message names


def patch_candidates(layout: Layout) -> dict[str, str]:
    """The commits whose patches are worth comparing, each with its first parent.

    They come in order of time, since git unpacks neighbouring versions of a file several times faster.
    """
    keys, firsts = layout.table.keys, layout.table.first_parents
    rows = sorted(Finder(layout).patch_candidates(), key=lambda row: (-layout.table.authored[row], keys[row]))
    return {keys[row]: keys[firsts[row]] for row in rows if firsts[row] >= 0}


class Finder:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._table, self._graph = layout, layout.table, layout.graph
        self._masks, self._beside = layout.ancestry.masks, layout.beside_main
        # A plain merge copies nothing, whatever its subject.
        seconds, shapes = self._table.second_parents, self._table.shapes
        self.suspects = [row for row in self._beside if seconds[row] < 0 or shapes[row] & PULL_MESSAGE]

    def rank(self, row: int) -> tuple[bool, bool, int, int]:
        """Of two copies, the lower is the origin. A pull request's commits come just before it."""
        lead, is_beside = self._graph.leads[row], row in self._beside
        date = self._table.dates[lead] if is_beside else 0
        return not self._layout.is_on_a_line(row), is_beside, date, self._graph.positions[row]

    def claim(self, row: int) -> Claim | None:
        declared = self.declared(row)
        if declared and declared.origins:
            return declared
        finders = (self._same_number, self._same_change_id, self._same_patch, self._same_advisory)
        for find in (*finders, self._same_title, self._reworded) if row in self._beside else ():
            if found := find(row):
                return found._replace(numbers=declared.numbers) if declared else found
        return declared

    def declared(self, row: int) -> Claim | None:
        said = self._table.references_of(row)
        if not said:
            return None
        hashes = self._others(row, map(self._table.find, said.get("picked_hashes", ())))
        if hashes:
            return Claim("trailer", hashes)
        is_pull = bool(self._table.shapes[row] & PULL_MESSAGE)
        # On the main line, people also speak of picking from their own drafts.
        may_pick = row in self._beside or not self._layout.is_repository
        scripted = self._pulls(row, said.get("branch_picks", ()))
        written = self._pulls(row, said.get("picked_pulls", ()) if may_pick or is_pull else ())
        if scripted.origins and written.origins and set(scripted.origins).isdisjoint(written.origins):
            # The text is often edited, and sometimes wrong. So is a branch that somebody used a second time.
            scripted = max(
                scripted, written, key=lambda found: max(self._likeness(row, each) for each in found.origins)
            )
        if scripted.numbers or written.numbers:
            return scripted if scripted.numbers else written
        if may_pick:
            stacked = self._pulls(row, said.get("stacked_pulls", ())).origins
            mentioned = self._pulls(row, said.get("mentioned_picks", ())).origins
            if alike := [
                each for each in stacked or mentioned if self._is_borne_out(row, each, is_stacked=bool(stacked))
            ]:
                return Claim("reference", alike, tuple(self._graph.prs[each] for each in alike))
        return Claim("trailer", []) if may_pick and "picked_hashes" in said else None

    def patch_candidates(self) -> list[int]:
        """The rows whose patches could tell something that their messages do not."""
        table, wanted, confirmed = self._table, set[int](), list[tuple[int, int, int]]()
        for row in self.suspects:
            if not (table.path_keys[row] and self._layout.is_on_a_line(row)) or table.second_parents[row] >= 0:
                continue
            declared = self.declared(row) or self.declared(self._graph.leads[row])
            if (declared and declared.origins) or self._same_number(row) or self._same_change_id(row):
                continue
            if original := self._same_authorship(row):
                confirmed.append((table.dates[row], row, original[0]))
            elif rivals := self._nearest(row, self._by_paths.get(table.path_keys[row], ()), _MOST_LATE)[:_MOST_RIVALS]:
                wanted.update([row, *rivals, *self._nearest(row, self._namesakes(row), _MOST_LATE_IF_SURE)[:1]])
        confirmed.sort(key=lambda pair: (pair[0], table.keys[pair[1]]))
        wanted.update(row for _, *pair in confirmed[-_MOST_CONFIRMED:] for row in pair)
        return [row for row in wanted if table.path_keys[row]]

    def _same_number(self, row: int) -> Claim | None:
        """`git cherry-pick` keeps a squashed pull request's title, and so its number."""
        table, number = self._table, self._graph.prs[row]
        origin = self._graph.by_number.get(pull_key(table, row, number), row) if number else row
        if not self._may_copy(row, origin):
            return None
        # Equal numbers alone may be an issue's, or come from a history that was imported.
        is_same = (
            table.title_keys[row] == table.title_keys[origin] or table.path_keys[row] == table.path_keys[origin] != 0
        )
        return Claim("reference", [origin]) if is_same else None

    def _same_change_id(self, row: int) -> Claim | None:
        # A bot uses one id again and again, on each branch.
        sharing = self._by_change_id.get(self._change_ids.get(row), ()) if not self._is_routine(row) else ()
        found = [other for other in sharing if self._may_copy(row, other)]
        return Claim("change-id", [min(found, key=self.rank)]) if found else None

    def _same_patch(self, row: int) -> Claim | None:
        found = self._nearest(row, self._by_patch.get(self._patches.get(row), ()), _MOST_LATE_IF_SURE)
        return Claim("patch", found[:1]) if found else None

    def _same_advisory(self, row: int) -> Claim | None:
        """A fix can have several parts, so the title or the files must tell which one this is."""
        ids, paths = self._advisories.get(row), self._table.path_keys
        others = [other for other in self._by_advisories.get(ids, ()) if other not in self._graph.members]
        if not ids or row in self._graph.members or not (found := self._nearest(row, others, _MOST_LATE)):
            return None
        if titled := self._same_title(row):
            return Claim("advisory", titled.origins) if titled.origins[0] in found else None
        found = [other for other in found if self._shares_a_file(row, other) or not paths[row]]
        on_main = [other for other in found if other not in self._beside]
        if len(on_main) > 1:
            found = [other for other in on_main if paths[other] == paths[row]]
        return Claim("advisory", [min(found, key=self.rank)]) if found else None

    def _same_title(self, row: int) -> Claim | None:
        found = self._same_authorship(row)
        if not found and (namesakes := self._namesakes(row)) and not self._is_routine(row):
            table, title = self._table, bare_title(self._table.titles[row])
            words = title.count(" ") + 1
            for other in self._nearest(row, namesakes, _MOST_LATE_IF_SURE) if not is_chore(title) else ():
                same_author = table.author_keys[row] == table.author_keys[other]
                same_files = table.path_keys[row] == table.path_keys[other] != 0
                is_recent = table.dates[row] - table.dates[other] <= _MOST_LATE
                if words >= _DISTINCTIVE_WORDS and is_recent:
                    is_copy = same_author or self._shares_a_file(row, other)
                else:
                    is_copy = words > 2 and same_files and (same_author or words > _DISTINCTIVE_WORDS + 2)
                found += [other] if is_copy else []
        # A pull request is often titled as its first commit is. The files tell which of the two was copied.
        paths = self._table.path_keys
        found.sort(
            key=lambda other: (
                paths[other] != paths[row],
                (other in self._graph.members) != (row in self._graph.members),
            )
        )
        return Claim("title", found[:1]) if found else None

    def _reworded(self, row: int) -> Claim | None:
        """Soon after a change, its author changed the files of the same names again, under much the same title."""
        table, title = self._table, self._table.titles[row]
        if not table.path_keys[row] or is_chore(bare_title(title)) or table.references_of(row).get("is_revert"):
            return None
        others = self._by_author_and_files.get((table.author_keys[row], table.path_bits[row]), ())
        found = {
            self._graph.leads[other]: other
            for other in self._nearest(row, others, _MOST_LATE_IF_REWORDED)
            if other not in self._beside
            and table.title_keys[other] != table.title_keys[row]
            and is_rewording(title, table.titles[other])
        }
        return Claim("title", list(found.values())) if len(found) == 1 else None

    def _same_authorship(self, row: int) -> list[int]:
        """What `git cherry-pick` keeps: the title, the author and the moment of writing."""
        authors, authored = self._table.author_keys, self._table.authored
        same = (
            other
            for other in self._namesakes(row)
            if (authors[other], authored[other]) == (authors[row], authored[row])
        )
        return sorted((other for other in same if self._may_copy(row, other)), key=self.rank)[:1]

    def _may_copy(self, row: int, origin: int) -> bool:
        """A copy takes the change to some ref that the origin did not."""
        refs = self._layout.line_mask if self._layout.is_on_a_line(row) else -1
        is_elsewhere = self._masks[row] & ~self._masks[origin] & refs or not self._layout.is_repository
        return (
            bool(is_elsewhere)
            and self._graph.leads[origin] != self._graph.leads[row]
            and self.rank(origin) < self.rank(row)
        )

    def _nearest(self, row: int, others: Iterable[int], most_late: int) -> list[int]:
        """Those that it may be a copy of: the main line's first, and then the nearest in time."""
        dates, authored, date = self._table.dates, self._table.authored, self._table.dates[row]
        timely = (other for other in others if authored[other] - _MOST_EARLY <= date <= dates[other] + most_late)
        found = [other for other in timely if self._may_copy(row, other)]
        return sorted(found, key=lambda other: (other in self._beside, abs(date - dates[other]), self.rank(other)))

    def _others(self, row: int, rows: Iterable[int]) -> list[int]:
        leads = self._graph.leads
        return [other for other in dict.fromkeys(rows) if other >= 0 and leads[other] != leads[row]]

    def _pulls(self, row: int, references: Iterable[str]) -> Claim:
        table, graph = self._table, self._graph
        numbers = resolve_pulls(table, row, references, self._layout.project)
        origins = {number: graph.by_number.get(pull_key(table, row, number), -1) for number in numbers}
        # A number that names something written long afterwards was meant as something else.
        written = {
            number: min(table.authored[each] for each in (origin, *graph.members.get(origin, ())))
            for number, origin in origins.items()
            if origin >= 0
        }
        kept = tuple(number for number in numbers if not 0 < table.dates[row] < written.get(number, 0) - _MOST_EARLY)
        return Claim("reference", self._others(row, (origins[number] for number in kept)), kept)

    def _is_borne_out(self, row: int, origin: int, *, is_stacked: bool) -> bool:
        """A number that is only mentioned must name a change that looks like this one, and that no other outdoes."""
        if not self._may_copy(row, origin):
            return False
        titled = None if is_stacked else self._same_title(row)
        contradicted = titled and self._graph.leads[titled.origins[0]] != origin
        return self._likeness(row, origin) > 0 and not contradicted

    def _likeness(self, row: int, origin: int) -> float:
        def words(lead: int) -> set[str]:
            titles = (self._table.titles[each] for each in (lead, *self._graph.members.get(lead, ())[:20]))
            return set(_WORD.findall(" ".join(map(bare_title, titles))))

        own, other = words(row), words(origin)
        shared = len(own & other) / min(len(own), len(other)) if own and other else 0
        return self._shares_a_file(row, origin) + (shared if shared >= 0.25 else 0)

    def _shares_a_file(self, row: int, other: int) -> bool:
        one, two = self._table.path_bits[row], self._table.path_bits[other]
        return 2 * (one & two).bit_count() >= max(min(one.bit_count(), two.bit_count()), 1)

    def _namesakes(self, row: int) -> list[int]:
        return self._by_title.get(self._table.title_keys[row], [])

    def _is_routine(self, row: int) -> bool:
        return self._uses_on_main[self._table.title_keys[row]] >= _ROUTINE_FROM

    @cached_property
    def _uses_on_main(self) -> Counter[Hashable]:
        leads = self._graph.leads
        return Counter(
            {key: len({leads[row] for row in rows if row not in self._beside}) for key, rows in self._by_title.items()}
        )

    @cached_property
    def _by_title(self) -> dict[Hashable, list[int]]:
        return self._grouped(self._table.title_keys.__getitem__, self._sharing(self._table.title_keys))

    @cached_property
    def _by_paths(self) -> dict[Hashable, list[int]]:
        return self._grouped(self._table.path_keys.__getitem__, self._sharing(self._table.path_keys))

    @cached_property
    def _by_author_and_files(self) -> dict[Hashable, list[int]]:
        authors, files = self._table.author_keys, self._table.path_bits
        return self._grouped(lambda row: (authors[row], files[row]), self._sharing(files))

    @cached_property
    def _advisories(self) -> dict[int, frozenset[str]]:
        """Of the commits that may fix them."""
        others = {*self._table.saying("only_documents"), *self._table.saying("is_revert")}
        return {row: frozenset(ids) for row, ids in self._table.saying("advisories").items() if row not in others}

    @cached_property
    def _by_advisories(self) -> dict[Hashable, list[int]]:
        return self._grouped(self._advisories.get, self._advisories)

    @cached_property
    def _change_ids(self) -> dict[int, str]:
        return self._table.saying("change_id")

    @cached_property
    def _by_change_id(self) -> dict[Hashable, list[int]]:
        return self._grouped(self._change_ids.get, self._change_ids)

    @cached_property
    def _patches(self) -> dict[int, int]:
        rows = self._table.rows
        return {rows[key]: patch for key, patch in self._layout.refs.patches.items() if patch and key in rows}

    @cached_property
    def _by_patch(self) -> dict[Hashable, list[int]]:
        return self._grouped(self._patches.get, self._patches)

    def _sharing(self, column: list[int]) -> Iterator[int]:
        """The rows that have the value of some suspect."""
        wanted = {column[row] for row in self.suspects} - {0}
        seconds, shapes = self._table.second_parents, self._table.shapes
        return (
            row for row, key in enumerate(column) if key in wanted and (seconds[row] < 0 or shapes[row] & PULL_MESSAGE)
        )

    @staticmethod
    def _grouped(key: Callable[[int], Hashable], rows: Iterable[int]) -> dict[Hashable, list[int]]:
        groups: dict[Hashable, list[int]] = {}
        for row in rows:
            groups.setdefault(key(row), []).append(row)
        return groups
