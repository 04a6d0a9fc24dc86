"""An update whose new commits can be linked without the rest of their history."""

import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import limits
from ..history.packages import Packages
from ..history.records import read_message
from ..history.rows import to_row
from ..history.structure import Structure
from ..history.table import with_rows
from ..history.tail import Base, LinkedTail, link_tail
from ..model.presence import Presences
from ..model.record import Entry, number_for, record_id
from ..model.ref_names import TAG_DIGITS, RefNames
from ..model.refs import Refs
from ..store.protocol import Snapshot, SourceInfo
from .source_update import SourceUpdate, StoredTail


@dataclass(kw_only=True)
class TailUpdate(SourceUpdate):
    tail: LinkedTail
    names: RefNames

    @property
    def structure(self) -> Structure:
        return self.tail.history.structure

    def whole(self, snapshot: Snapshot) -> SourceUpdate:
        """The same update with the whole table, which linking it together with other sources needs."""
        stored = SourceUpdate.stored(snapshot, self.info.name)
        table = with_rows(stored.table, [row for row in self.tail.rows if row.keys not in stored.table.rows])
        return replace(stored, info=self.info, refs=self.refs, table=table, new_keys=self.new_keys, spool=self.spool)


def _only_branches_moved(earlier: Refs, refs: Refs) -> bool:
    return refs == replace(earlier, heads=refs.heads, branches=refs.branches, owners_version=refs.owners_version)


def as_tail(
    snapshot: Snapshot, info: SourceInfo, earlier: Refs, refs: Refs, entries: Sequence[Entry]
) -> TailUpdate | None:
    """Returns None where the whole history has to be linked again."""
    name = info.name
    refs = replace(refs, comparisons=earlier.comparisons)
    if not _only_branches_moved(earlier, refs) or info.project != snapshot.sources[name].project or info.related:
        return None
    stored = StoredTail.of(snapshot, name)
    presences = Presences(snapshot.blob(name, "presences"))
    digests = {row.keys: digest for row, digest in zip(*stored, strict=True)}
    # Where clocks were wrong, git may list a commit that it listed before.
    unseen = (each for each in entries if not presences.of(number_for(record_id(name, each.key))).contains)
    new = [(entry, read_message(entry)) for entry in unseen if entry.key not in digests]
    if len(stored.rows) + len(new) > limits.TAIL_COMMITS:
        return None
    packages = Packages(refs.tags)
    base = Base.from_bytes(snapshot.blob(name, "base"))
    rows = [*stored.rows, *(to_row(entry, message, packages.of(entry.paths)) for entry, message in new)]
    if not (tail := link_tail(name, base, presences, rows, refs, info.project)):
        return None
    structure = tail.history.structure
    new_keys = [entry.key for entry, _ in new]
    lines = [next(iter(structure.releases.lines)), *list(presences.lines)[1:]]
    names = replace(
        RefNames.from_bytes(snapshot.blob(name, "names")),
        branches={branch: refs.branches[branch][:TAG_DIGITS] for branch in (*lines, *sorted(refs.branches))},
        highest_pr=max(base.highest_pr, *structure.changes.prs),
    )
    spool = io.BytesIO(pickle.dumps(new, 5))
    return TailUpdate(info, refs, structure.table, digests, refs.owners, new_keys, spool, tail=tail, names=names)
