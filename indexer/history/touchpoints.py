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
        """Of a new commit. It is up to date if it contains all of the history's main line."""
        table = structure.table
        if _needs_the_whole_history(table, row):
            return True
        texts = [table.keys[row][:_HASH_DIGITS], *_mentions(table.says(row)), *_numbers([table.prs[row]])]
        texts += (text for _, names in table.writings.get(row, ()) for text in _of_entry(names))
        if row in structure.off_main:
            texts += [f"copy {first_parent}", *([] if is_up_to_date else [_hand(table, row, is_on_main=True)])]
        elif table.shapes[row] & EDITS_A_CHANGELOG:
            return True
        else:
            texts += _of_entry(table.issues.get(row, ()), "issue ")
            texts += (f"entry {key}" for key, _ in table.writings.get(row, ()))
            texts.append(_hand(table, row, is_on_main=False))
            dates = (self.open_files[file] for file in table.files_of(row) if file in self.open_files)
            if any(date >= table.authored[row] - EARLIEST_COPY for date in dates):
                return True
        return any(map(self._has, _keys(texts, [table.title_keys[row], *_listed(table.says(row))])))

    def _has(self, key: int) -> bool:
        at = bisect_left(self.keys, key)
        return at < len(self.keys) and self.keys[at] == key


def find_touchpoints(structure: Structure, claims: Claims, entries: Sequence[Written]) -> Touchpoints:
    table, said, off_main = structure.table, claims.by_row, structure.off_main
    texts = [*_numbers(table.prs), *(text for each in table.references.values() for text in _mentions(each))]
    texts += (commit[:_HASH_DIGITS] for each in table.references.values() for commit in _hashes(each))
    writings = (names for own in table.writings.values() for _, names in own)
    texts += (text for names in chain(writings, (each.names for each in entries)) for text in _of_entry(names))
    texts += (text for each in entries for text in _of_entry(each.names, "issue "))
    texts += (f"entry {number_for(each.opening)}" for each in entries)
    texts += (f"copy {table.keys[row]}" for row in said)
    texts += (_hand(table, row, is_on_main=row not in off_main) for row, files in enumerate(table.files) if files)
    titles = [*table.title_keys, *(key for each in table.references.values() for key in _listed(each))]
    unexplained = (row for row in off_main if not (row in said and said[row].is_final))
    by_date = sorted(filter(structure.is_on_a_line, unexplained), key=table.dates.__getitem__)
    open_files = {file: table.dates[row] for row in by_date for file in sorted(table.files_of(row))}
    return Touchpoints(array("I", sorted(_keys(texts, titles))), open_files)


def _needs_the_whole_history(table: CommitTable, row: int) -> bool:
    said = table.says(row)
    is_about_another = said.is_revert or said.batch or _hashes(said) or RELAND.match(bare_title(table.titles[row]))
    cites_a_hash = any(name.isalnum() for _, names in table.writings.get(row, ()) for name in names)
    return bool(is_about_another or cites_a_hash or table.shapes[row] & MIRRORED)


def _keys(texts: Iterable[str], titles: Iterable[int]) -> set[int]:
    return {zlib.crc32(text.encode(errors="replace")) for text in texts} | {key & _KEY_MASK for key in titles if key}


def _numbers(numbers: Iterable[int]) -> Iterator[str]:
    return (f"#{number}" for number in numbers if number)


def _mentions(said: References) -> list[str]:
    numbers = [*_numbers([said.closing_line, *said.batch]), *_NUMBER.findall(repr(list(filter(None, said))))]
    return [*numbers, *said.advisories, *filter(None, [said.change_id])]


def _of_entry(names: Iterable[str], role: str = "") -> Iterator[str]:
    return (role + re.sub(".*[#!]", "#", name[:_HASH_DIGITS] if name.isalnum() else name) for name in names)


def _hashes(said: References) -> list[str]:
    return [*said.picked_hashes, *said.reverted_hashes, *said.relanded_hashes, *said.mended_hashes]


def _listed(said: References) -> list[int]:
    return [number_for(bare_title(title)) for title in said.listed_titles]


def _hand(table: CommitTable, row: int, *, is_on_main: bool) -> str:
    return f"{is_on_main} {table.author_keys[row]} {table.files[row]}"
