"""Gives the changed lines of a few commits. A pack lists the commits of each line, so this scans those lists."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ..store.cached import load_once
from ..store.packs.functions import FUNCTION_MARK
from ..store.packs.lines import MOST_EDITS_OF_A_TELLING_LINE, Lines, Sought, is_added
from ..store.packs.pack import Files, Pack, blobs_of
from ..store.packs.words import MOST_LINES, Kind, kind_of_file
from ..store.protocol import Snapshot
from .changed_lines import states


class CodeLine(NamedTuple):
    text: str  # for a function, its name
    path: str
    kind: Kind


def lines_of_commits(
    snapshot: Snapshot, sources: Collection[str], serials: Collection[int]
) -> dict[int, list[CodeLine]]:
    """Leaves out sweeping commits, and the boilerplate that many commits share."""
    found: dict[int, list[CodeLine]] = {}
    for source, state in states(snapshot).items():
        for pack in state.packs if source in sources else ():
            for serial, line in _in_pack(snapshot, source, pack, serials):
                found.setdefault(serial, []).append(line)
    return found


def _in_pack(snapshot: Snapshot, source: str, pack: Pack, serials: Collection[int]) -> Iterator[tuple[int, CodeLine]]:
    names = blobs_of(pack)
    files = load_once(snapshot, source, names.files, Files)
    is_wanted = np.isin(np.asarray(files.serials), list(serials))[np.asarray(files.commit_places)]
    places = np.flatnonzero(is_wanted).tolist()
    if not places:
        return
    edits: dict[int, list[tuple[int, bytes]]] = {place: [] for place in places}
    is_wanted_edit = is_wanted.repeat(2)
    for lines in snapshot.lines(source, names.lines, Sought(files=places)):
        for edit, number in _wanted_edits(lines, is_wanted_edit):
            edits[edit >> 1].append((edit, lines.line(number)))
    for place, own in edits.items():
        if 0 < len(own) <= MOST_LINES:
            serial, path = files.serial(2 * place), files.path(2 * place)
            kind = kind_of_file(path)
            yield from ((serial, _to_line(text, path, kind if is_added(edit) else Kind.REMOVED)) for edit, text in own)


def _wanted_edits(lines: Lines, is_wanted: np.ndarray) -> Iterator[tuple[int, int]]:
    """Pairs of an edit and the number of its line."""
    edits, ends = np.asarray(lines.every_edit), np.asarray(lines.edit_ends)
    found = np.flatnonzero(is_wanted.take(edits)).astype(np.uint32)
    numbers = ends.searchsorted(found, "right") - 1
    is_telling = ends[numbers + 1] - ends[numbers] <= MOST_EDITS_OF_A_TELLING_LINE
    return zip(edits[found[is_telling]].tolist(), numbers[is_telling].tolist(), strict=True)


def _to_line(text: bytes, path: str, kind: Kind) -> CodeLine:
    if text.startswith(FUNCTION_MARK):
        return CodeLine(text.removeprefix(FUNCTION_MARK).decode(), path, Kind.FUNCTION)
    return CodeLine(text.decode(), path, kind)
