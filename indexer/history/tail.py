"""Links the commits that came after a history was last linked whole, without loading that history.

They are linked by the usual rules, on top of two stand-ins for all older commits. That gives what linking everything
would, as long as they only lengthen branches and touch nothing older. Where that is not certain, there is no result.
"""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.presence import Presences, pack_tail
from ..model.record import number_for, record_id
from ..model.ref_names import without_remote
from ..model.refs import Refs
from ..model.written import Written
from .census import Census
from .link import Claims, History, link, read_claims
from .mailmap import parse_mailmap
from .presences import pack_presences
from .releases.branches import may_be_a_line
from .releases.map import main_branch
from .rows import UNTITLED, Row
from .structure import Structure, find_structure
from .table import EMPTY_TABLE, with_rows
from .touchpoints import Touchpoints, find_touchpoints

# The second stands for any older commit that contains all of the main line, and the first for the others.
STAND_INS = _OLDER, _MAIN = "older", "main-line"
_BLANK = Row("", "", "", 0, 0, 0, 0, "", 0, 0, "", 0, 0, None, None, None, (), (), (), ())


class Base(NamedTuple):
    """What is kept of a history that was linked whole."""

    heads: Sequence[str]
    branches: Mapping[str, str]
    packages: Sequence[str]
    highest_pr: int
    census: Census
    touchpoints: Touchpoints

    @classmethod
    def of(cls, history: History, claims: Claims, refs: Refs, entries: Sequence[Written]) -> "Base":
        structure = history.structure
        packages = sorted({package for each in structure.table.packages.values() for package in each})
        highest_pr = max(structure.changes.prs, default=0)
        touchpoints = find_touchpoints(structure, claims, entries, history.flaws.awaited)
        return cls(refs.heads, refs.branches, packages, highest_pr, structure.census, touchpoints)

    def to_bytes(self) -> bytes:
        *plain, census, (keys, open_files) = self
        head = json.dumps([*plain, census.counts, census.signatures, sorted(census.proper_names), open_files])
        return head.encode() + b"\n" + array("I", keys).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Base":
        head, _, keys = data.partition(b"\n")
        heads, branches, packages, highest_pr, counts, signatures, proper_names, open_files = json.loads(head)
        touchpoints = Touchpoints(memoryview(keys).cast("I"), open_files)
        return cls(
            heads, branches, packages, highest_pr, Census(counts, signatures, frozenset(proper_names)), touchpoints
        )


class LinkedTail(NamedTuple):
    rows: list[Row]  # those that some ref still reaches, parents first
    history: History
    presences: bytes  # to go with the stored ones


def link_tail(
    name: str, base: Base, stored: Presences, rows: Sequence[Row], refs: Refs, project: str | None
) -> LinkedTail | None:
    """`refs` must differ from the base's in nothing but heads and branches."""
    main = main_branch(refs)
    if not (main and main in base.branches and stored.lines):
        return None
    older = _Older(name, base, stored, rows, base.branches[main])
    anchors = {head: older.anchor(head) for head in refs.heads}
    if not (older.is_kept_whole(anchors) and older.keeps_lines(refs, anchors)):
        return None
    reached = _reached(older.rows, refs.heads)
    unlinked = with_rows(EMPTY_TABLE, [row._replace(parents="") for row in reached])
    census = base.census + Census.of(unlinked, parse_mailmap(refs.mailmap))
    if not census.bears_out(base.census) or _has_a_new_package(reached, base):
        return None
    structure = older.structure_with(reached, refs, project, census)
    main_line, stored_main_line = next(iter(structure.releases.lines)), next(iter(stored.lines))
    is_same_main = anchors[refs.branches[main_line]] == base.branches[stored_main_line]
    if not is_same_main or older.is_touched(structure, anchors):
        return None
    claims = read_claims(structure)
    if claims.open_questions():
        return None
    history = link(structure, claims, {})
    packed = pack_tail(stored, pack_presences(name, history), anchors, refs.branches, base.branches)
    keys = (structure.table.keys[row] for row in structure.graph.order)
    return LinkedTail([older.rows[key] for key in keys if key in older.rows], history, packed)


def _has_a_new_package(rows: Sequence[Row], base: Base) -> bool:
    return not {package for row in rows for package in row.packages} <= set(base.packages)


def _reached(rows: Mapping[str, Row], heads: Sequence[str]) -> list[Row]:
    found: dict[str, Row] = {}
    pending = list(heads)
    while pending:
        key = pending.pop()
        if key in rows and key not in found:
            found[key] = rows[key]
            pending += rows[key].parents.split()
    return list(found.values())


class _Older:
    """The stored history, as new commits see it. A commit's *anchor* is its nearest stored first parent."""

    def __init__(self, name: str, base: Base, stored: Presences, rows: Sequence[Row], main: str) -> None:
        self._name, self._base, self._stored, self._main = name, base, stored, main
        self.rows = {row.keys: row for row in rows}

    def anchor(self, commit: str) -> str:
        """It is empty where the history starts anew."""
        while commit in self.rows:
            commit = self.rows[commit].parents.partition(" ")[0]
        return commit

    def is_kept_whole(self, anchors: Mapping[str, str]) -> bool:
        """Each ref has of the stored commits just what one of the stored refs had, and none of those is lost."""
        if set(anchors.values()) != set(self._base.heads):
            return False
        for head in anchors.keys() & self.rows.keys():
            parents = {parent for row in _reached(self.rows, [head]) for parent in row.parents.split() or [""]}
            if not all(self._contains(anchors[head], parent) for parent in parents - self.rows.keys()):
                return False
        return True

    def keeps_lines(self, refs: Refs, anchors: Mapping[str, str]) -> bool:
        """No release branch has moved, and no name has come or gone that could be one, or could own a release."""
        main = main_branch(refs) or ""
        before = self._base.branches
        _, *lines = self._stored.lines
        for branch in (before.keys() | refs.branches.keys()) - {"HEAD"}:
            was, now = before.get(branch), refs.branches.get(branch)
            if was == now:
                continue
            if without_remote(branch) != without_remote(main) and may_be_a_line(branch, lines):
                return False
            ends = {was, now and anchors[now]}
            if len(ends) > 1 and not all(self._contains(self._main, end) for end in filter(None, ends)):
                return False
        return anchors[refs.branches[main]] == self._main

    def structure_with(self, rows: Sequence[Row], refs: Refs, project: str | None, census: Census) -> Structure:
        stand_ins = [_BLANK._replace(keys=_OLDER), _BLANK._replace(keys=_MAIN, parents=_OLDER)]
        placed = [row._replace(parents=" ".join(map(self._stand_in, row.parents.split()))) for row in rows]
        heads = [_OLDER, _MAIN, *(head for head in refs.heads if head in self.rows)]
        branches = {branch: self._stand_in(commit) for branch, commit in refs.branches.items()}
        own = replace(refs, heads=heads, branches=branches, tags={}, shallow=[])
        table = with_rows(EMPTY_TABLE, [*stand_ins, *placed])
        return find_structure(table, own, project, is_repository=True, census=census)

    def is_touched(self, structure: Structure, anchors: Mapping[str, str]) -> bool:
        table, ancestry = structure.table, structure.ancestry
        behind = [head for head in anchors.keys() & self.rows.keys() if self._stand_in(anchors[head]) == _OLDER]
        behind_mask = sum(ancestry.bits[table.rows[head]] for head in behind)
        for row in range(len(STAND_INS), len(table.keys)):
            first, *merged = self.rows[table.keys[row]].parents.split()
            borrows_a_title = table.shapes[row] & UNTITLED and not self.rows.keys() >= set(merged)
            is_up_to_date = not ancestry.masks[row] & behind_mask
            if borrows_a_title or self._base.touchpoints.touch(structure, row, first, is_up_to_date=is_up_to_date):
                return True
        return False

    def _stand_in(self, commit: str) -> str:
        if commit in self.rows:
            return commit
        return _MAIN if commit in self._stored.places and self._contains(commit, self._main) else _OLDER

    def _contains(self, head: str, commit: str) -> bool:
        stored = self._stored
        is_named = commit in stored.places
        presence = stored.at(commit) if is_named else stored.of(number_for(record_id(self._name, commit)))
        return stored.places[head] in presence.contains
