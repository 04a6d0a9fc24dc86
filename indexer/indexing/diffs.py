"""Keeps a source's changed lines. It follows the update of the messages, and publishes a pack at a time."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from ..locks import opened, try_lock
from ..model.record import number_for, record_id
from ..model.refs import Refs
from ..store.packs.pack import DiffState
from ..store.protocol import ADVISORIES, Engine, Snapshot, SourceInfo
from ..store.repositories import folder_of
from ..types import Progress
from .packs import Pace, Packs, new_builder, table_of

if TYPE_CHECKING:
    from ..history.table import CommitTable
    from .source_update import SourceUpdate

_MOST_COMMITS_IN_PASSING = 200
_SAVED_FILE = "It is a saved file, with no contents. Index its repository to search changed lines."
_NO_CONTENTS = (
    "It lacks file contents, so not all of its changed lines can be read. "
    "Index its URL, or fetch them and run `commitdex index --diffs`."
)


class DiffChoices(NamedTuple):
    """What the user asked for. A field that is None keeps the earlier choice."""

    wanted: bool | None = None
    include: str | None = None
    exclude: str | None = None
    pace: Pace = Pace.FOREGROUND

    @property
    def are_given(self) -> bool:
        return (self.wanted, self.include, self.exclude) != (None, None, None)

    def are_wanted(self, info: SourceInfo) -> bool:
        if self.wanted is not None:
            return self.wanted
        return self.are_given or not info.no_diffs


class NewCommits(NamedTuple):
    """What an update of the messages brought. With it, the rest of the history need not be looked at."""

    before: str  # the source's fingerprints
    after: str
    commits: list[str]

    @classmethod
    def of(cls, earlier: SourceInfo, update: SourceUpdate) -> NewCommits:
        rows = map(update.table.keys.row, update.new_keys)
        return cls(earlier.fingerprint, update.info.fingerprint, _commits_with_diffs(update.table, update.refs, rows))


def update_diffs(
    engine: Engine, name: str, choices: DiffChoices, progress: Progress, new: NewCommits | None = None
) -> list[str]:
    """Reads the changed lines that the source lacks, or drops them all if they are unwanted. Returns warnings."""
    with opened(engine.workspace) as folder:
        # A second process on this machine would only read the same commits again.
        if not try_lock(folder):
            if choices.pace is Pace.IN_PASSING:
                return []
            progress(name, "waiting for the changed lines", 0, None)
            try_lock(folder, math.inf)
        return _update(engine, name, choices, progress, new)


def with_diffs_of(stored: SourceInfo, info: SourceInfo) -> SourceInfo:
    """`info` is about to replace `stored`, whose changed lines it keeps."""
    diffs = stored.diffs
    if diffs and diffs["fingerprint"] == info.fingerprint != stored.fingerprint:
        diffs = {**diffs, "fingerprint": ""}  # the refs are back where they were, but lines may have been erased since
    return info._replace(diffs=diffs, no_diffs=stored.no_diffs)


def serials_of(source: str, keys: Iterable[str]) -> set[int]:
    return {number_for(record_id(source, key)) for key in keys}


def _update(engine: Engine, name: str, choices: DiffChoices, progress: Progress, new: NewCommits | None) -> list[str]:
    snapshot = engine.snapshot()
    info = snapshot.sources.get(name)
    if not info:
        return []
    packs = Packs(engine, info, choices.pace)
    if not (choices.are_wanted(info) and info.is_repository):
        return _turn_off(packs, info, choices)
    _apply_choices(packs, info, choices)
    was_told = packs.state.problem and not choices.wanted
    is_retry = packs.state.problem and choices.wanted
    if new and not is_retry and (new.before, new.after) == (packs.state.fingerprint, info.fingerprint):
        _read(snapshot, info, packs, new.commits, packs.state.problem, progress)
    elif is_retry or packs.state.fingerprint != info.fingerprint:
        _read_all(snapshot, info, packs, progress)
    return [packs.state.problem] if packs.state.problem and not was_told else []


def _turn_off(packs: Packs, info: SourceInfo, choices: DiffChoices) -> list[str]:
    if info.diffs or (info.is_repository and not info.no_diffs):
        packs.drop_all()
    return [_SAVED_FILE] if choices.wanted and info.kind != ADVISORIES else []


def _apply_choices(packs: Packs, info: SourceInfo, choices: DiffChoices) -> None:
    """Packs that were read with other patterns, or without their functions, are dropped."""
    state = packs.state
    include = state.include if choices.include is None else choices.include
    exclude = state.exclude if choices.exclude is None else choices.exclude
    if info.no_diffs or not state.has_functions or (include, exclude) != (state.include, state.exclude):
        packs.publish(DiffState(include, exclude, has_functions=True), dict.fromkeys(state.blobs))


def _read_all(snapshot: Snapshot, info: SourceInfo, packs: Packs, progress: Progress) -> None:
    if packs.pace is Pace.IN_PASSING:
        return
    table = table_of(snapshot, info.name)
    packs.keep_only(table.live_serials())
    commits = _commits_with_diffs(table, snapshot.refs(info.name), table.keys.live_rows())
    _read(snapshot, info, packs, commits, None, progress)


def _read(
    snapshot: Snapshot, info: SourceInfo, packs: Packs, commits: list[str], problem: str | None, progress: Progress
) -> None:
    """Reads those of the commits that no pack has. `problem` is what was wrong with all other commits."""
    from ..sources.diffs import DiffReader  # slow to load, and most refreshes never come here

    name = info.name
    refs = snapshot.refs(name)
    serials = {commit: number_for(record_id(name, commit)) for commit in commits}
    known = packs.serials()
    read_before = set(serials.values()).intersection(known)
    unread = {commit: serial for commit, serial in serials.items() if serial not in read_before}
    if packs.pace is Pace.IN_PASSING and len(unread) > _MOST_COMMITS_IN_PASSING:
        return

    head = refs.branches.get(refs.main_branch or "", "HEAD")
    reader = DiffReader(folder_of(snapshot, name), head, packs.state)
    left_out_before = Counter(packs.state.left_out)
    builder = new_builder()
    done = 0

    def so_far() -> DiffState:
        left_out = dict(left_out_before + reader.left_out)
        return packs.state._replace(commits=len(known) + done, to_read=len(unread) - done, left_out=left_out)

    with closing(reader.read(list(unread))) as diffs:
        for commit, diff in diffs:
            if diff:
                builder.add_file(unread[commit], diff)
                continue
            builder.add_commit(unread[commit])
            done += 1
            progress(name, "reading diffs", done, len(unread))
            if packs.is_due(builder):
                packs.add(builder, so_far())
                builder = new_builder()

    problem = _NO_CONTENTS if reader.failed else problem
    finished = so_far()._replace(fingerprint=info.fingerprint, to_read=0, problem=problem)
    if not builder.serials or (finished.problem and not builder.size):
        packs.publish(finished, {})
    else:
        packs.add(builder, finished)


def _commits_with_diffs(table: CommitTable, refs: Refs, among: Iterable[int]) -> list[str]:
    """Newest first, since git unpacks neighbouring versions of a file several times faster. Merges have none."""
    cut_off = set(refs.shallow)  # git would show their whole trees as added
    rows = (row for row in among if table.second_parents[row] < 0 and table.keys[row] not in cut_off)
    return [table.keys[row] for row in sorted(rows, key=lambda row: -table.dates[row])]
