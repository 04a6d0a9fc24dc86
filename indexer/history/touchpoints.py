"""All that the rules can know two commits by. New commits that share none with a history change nothing in it.

A rule that links by anything else needs a touchpoint here. The randomised test of refreshes is there to catch that.
"""

import re
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..conventions.titles import RELAND, bare_title
from ..model.record import number_for
from ..model.written import Written
from ..parse.message.references import References
from .link import Claims
from .rows import EDITS_A_CHANGELOG, MIRRORED
from .structure import Structure
from .table import CommitTable
from .thresholds import EARLIEST_COPY

_NUMBER = re.compile("#[0-9]+")
_HASH_DIGITS = 7
_KEY_MASK = 0xFFFFFFFF


class Touchpoints(NamedTuple):
    keys: Sequence[int]  # sorted. One that is equal by chance only costs time
    open_files: Mapping[str, int]  # those of commits on a line that may yet get an origin, each with the latest date

    def touch(self, structure: Structure, row: int, first_parent: str, *, is_up_to_date: bool) -> bool:
        """Whether a new commit shares any. It is up to date if it contains all of the history's main line."""
        table = structure.table
        if _needs_the_whole_history(table, row):
            return True
        texts = [table.keys[row][:_HASH_DIGITS], *_mentions(table.says(row)), *_numbers([table.prs[row]])]
        texts += (text for _, names, _ in table.writings.get(row, ()) for text in _of_entry(names))
        if structure.is_on_a_line(row):  # as a local main branch is, which is ahead of its remote
            if table.shapes[row] & EDITS_A_CHANGELOG:
                return True
            texts += _of_entry(table.issues.get(row, ()), "issue ")
            texts += (f"entry {key}" for key, _, _ in table.writings.get(row, ()))
        if row in structure.off_main:
            texts.append(f"copy {first_parent}")
            if not is_up_to_date:
                texts.append(_hand(table, row, is_on_main=True))
        else:
            texts.append(_hand(table, row, is_on_main=False))
            dates = (self.open_files[file] for file in table.files_of(row) if file in self.open_files)
            if any(date >= table.authored[row] - EARLIEST_COPY for date in dates):
                return True
        return any(map(self._has, _keys(texts, [table.title_keys[row], *_listed(table.says(row))])))

    def _has(self, key: int) -> bool:
        at = bisect_left(self.keys, key)
        return at < len(self.keys) and self.keys[at] == key


def find_touchpoints(
    structure: Structure, claims: Claims, entries: Sequence[Written], awaited: Sequence[str]
) -> Touchpoints:
    """`awaited` has the commits and pull requests that advisories cite."""
    table = structure.table
    texts = chain(_texts_of_commits(structure, claims), _texts_of_entries(table, entries), _cited(awaited))
    listed_titles = (key for said in table.references.values() for key in _listed(said))
    keys = _keys(texts, chain(table.title_keys, listed_titles))
    return Touchpoints(array("I", sorted(keys)), _open_files(structure, claims))


def _texts_of_commits(structure: Structure, claims: Claims) -> Iterator[str]:
    table = structure.table
    yield from _numbers(table.prs)
    for said in table.references.values():
        yield from _mentions(said)
        for commit in _hashes(said):
            yield commit[:_HASH_DIGITS]
    for row in claims.by_row:
        yield f"copy {table.keys[row]}"
    for row, files in enumerate(table.files):
        if files:
            yield _hand(table, row, is_on_main=row not in structure.off_main)


def _texts_of_entries(table: CommitTable, entries: Sequence[Written]) -> Iterator[str]:
    for writings in table.writings.values():
        for _, names, _ in writings:
            yield from _of_entry(names)
    for entry in entries:
        yield from _cited(entry.names)
        yield from (f"entry {number_for(opening)}" for opening in entry.openings)


def _cited(names: Sequence[str]) -> list[str]:
    """A number may be that of a pull request or of an issue."""
    return [*_of_entry(names), *_of_entry(names, "issue ")]


def _open_files(structure: Structure, claims: Claims) -> dict[str, int]:
    table, said = structure.table, claims.by_row
    unexplained = (row for row in structure.off_main if not (row in said and said[row].is_final))
    by_date = sorted(filter(structure.is_on_a_line, unexplained), key=table.dates.__getitem__)
    return {file: table.dates[row] for row in by_date for file in sorted(table.files_of(row))}


def _needs_the_whole_history(table: CommitTable, row: int) -> bool:
    said = table.says(row)
    is_about_another = said.is_revert or said.batch or _hashes(said) or RELAND.match(bare_title(table.titles[row]))
    cites_a_hash = any(name.isalnum() for _, names, _ in table.writings.get(row, ()) for name in names)
    return bool(is_about_another or cites_a_hash or table.shapes[row] & MIRRORED)


def _keys(texts: Iterable[str], titles: Iterable[int]) -> set[int]:
    return {zlib.crc32(text.encode(errors="replace")) for text in texts} | {key & _KEY_MASK for key in titles if key}


def _numbers(numbers: Iterable[int]) -> Iterator[str]:
    return (f"#{number}" for number in numbers if number)


def _mentions(said: References) -> list[str]:
    picked = [*said.branch_picks, *said.picked_pulls, *said.stacked_pulls, *said.mentioned_picks]
    other_pulls = [*said.reverted_pulls, *said.relanded_pulls, *said.mended_pulls]
    quoted = [*said.listed_titles, said.reverted_title or "", said.reverted_scope or ""]
    mentions = _NUMBER.findall(" ".join(picked + other_pulls + quoted))
    mentions += _numbers([said.closing_line, *said.batch])
    mentions += said.advisories
    if said.change_id:
        mentions.append(said.change_id)
    return mentions


def _of_entry(names: Iterable[str], role: str = "") -> Iterator[str]:
    return (role + re.sub(".*[#!]", "#", name[:_HASH_DIGITS] if name.isalnum() else name) for name in names)


def _hashes(said: References) -> list[str]:
    return [*said.picked_hashes, *said.reverted_hashes, *said.relanded_hashes, *said.mended_hashes]


def _listed(said: References) -> list[int]:
    return [number_for(bare_title(title)) for title in said.listed_titles]


def _hand(table: CommitTable, row: int, *, is_on_main: bool) -> str:
    return f"{is_on_main} {table.author_keys[row]} {table.files[row]}"
