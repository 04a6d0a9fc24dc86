"""Brings a source's corrections up to date with its changed lines. Only the packs with new commits are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...contents.dependencies import is_a_fix
from ...errors import SourceError
from ...model.record import number_for, record_id
from ...model.refs import Correction
from ...store.packs.lines import Lines
from ...store.packs.pack import DiffState, Files, blobs_of
from ...store.protocol import LINE_KEYS, Blobs, Engine, Snapshot, SourceInfo
from ...types import Progress
from ..related import claim_group
from ..source_update import SourceUpdate
from ..write import link_and_write
from .keys import LineKeys, Pair, changed_pairs
from .suspicions import find_corrections, records_of

_SETTLED, _RECENT = LINE_KEYS
_RECENT_SHARE = 1 / 8  # of the settled commits. Up to here, a refresh writes only the recent ones again
_STAGE = "learning from the code"


def learn(engine: Engine, name: str, progress: Progress) -> bool:
    """It follows the reading of the changed lines. Returns false if the repository's files could not be read."""
    snapshot = engine.snapshot()
    info = snapshot.sources.get(name)
    try:
        if info and info.is_repository and not info.diffs:
            _forget(engine, snapshot, info, progress)
        elif info and info.is_repository and not info.has_unread_diffs:
            _catch_up(engine, snapshot, info, progress)
    except SourceError:  # until a later refresh has learned it, the marks say less
        return False
    return True


def _forget(engine: Engine, snapshot: Snapshot, info: SourceInfo, progress: Progress) -> None:
    """The changed lines were turned off, and a fresh build without them would have no corrections."""
    corrections = snapshot.refs(info.name).corrections
    if corrections or snapshot.blob(info.name, _SETTLED):
        _publish(engine, info, dict.fromkeys(LINE_KEYS), [] if corrections else None, progress)


def _catch_up(engine: Engine, snapshot: Snapshot, info: SourceInfo, progress: Progress) -> None:
    name, state = info.name, DiffState(**(info.diffs or {}))
    # Where nothing was learned yet, any keys are of lines that were read with other patterns.
    settled, recent = (snapshot.blob(name, blob) if state.learned else b"" for blob in LINE_KEYS)
    before = LineKeys.from_bytes(settled, recent)
    after = _with_packs(snapshot, name, state, before)
    gone, come = changed_pairs(before, after)
    stored = list(snapshot.refs(name).corrections)
    kept = [each for each in stored if _pair(name, each) not in gone] if settled else []
    found = find_corrections(snapshot, name, come, kept, partial(progress, name, _STAGE, 0, None))
    corrections = sorted({*kept, *found})
    learned = state._replace(learned=info.fingerprint, has_code=not after.is_empty)
    blobs = _blobs(before, after)
    _publish(engine, info, blobs, None if corrections == stored else corrections, progress, learned)


def _with_packs(snapshot: Snapshot, name: str, state: DiffState, keys: LineKeys) -> LineKeys:
    def fixes_among(serials: list[int]) -> list[int]:
        records = records_of(snapshot, serials).items()
        return [serial for serial, record in records if is_a_fix(record.title, record.entry.message)]

    packs = [(Files(snapshot.blob(name, blobs.files)), blobs.lines) for blobs in map(blobs_of, state.packs)]
    keys = keys.only(np.concatenate([np.zeros(1, np.int64), *(np.asarray(files.serials) for files, _ in packs)]))
    for files, lines in packs:
        if not keys.has_all(files):
            keys = keys.with_pack(files, Lines(memoryview(snapshot.blob(name, lines))), fixes_among)
    return keys


def _pair(name: str, correction: Correction) -> Pair:
    change, actor = (number_for(record_id(name, key)) for key in (correction.found_by, correction.actor))
    return Pair(change, actor, correction.how == "undone")


def _blobs(before: LineKeys, after: LineKeys) -> Blobs:
    settled = after.settled_count
    has_lost_none = np.array_equal(before.serials[:settled], after.serials[:settled])
    if settled and has_lost_none and len(after.serials) - settled <= _RECENT_SHARE * settled:
        return {_RECENT: after.recent_bytes()}
    return {_SETTLED: after.settled_bytes(), _RECENT: None}


def _publish(
    engine: Engine,
    info: SourceInfo,
    blobs: Mapping[str, bytes | None],
    corrections: Sequence[Correction] | None,
    progress: Progress,
    state: DiffState | None = None,
) -> None:
    """With `corrections`, which are None where they stay the same, the source is linked again."""
    name = info.name
    with engine.writer() as writer:
        writer.claim([name])
        group = set() if corrections is None else claim_group(writer, {name}, set())
        now = writer.snapshot.sources.get(name)
        if not now or now.incomplete or (now.fingerprint, now.diffs) != (info.fingerprint, info.diffs):
            return  # another writer came between, and learns in its turn
        now = now._replace(diffs=state._asdict() if state else None)
        if corrections is None:
            writer.save_source(now, blobs)
        else:
            updates = {each: SourceUpdate.of_stored(writer.snapshot, each) for each in sorted(group)}
            refs = updates[name].refs._replace(corrections=corrections)
            updates[name] = replace(updates[name], info=now, refs=refs, other_blobs=dict(blobs))
            link_and_write(writer, list(updates.values()), progress)
        writer.commit()
