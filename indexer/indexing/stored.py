"""What the index holds of a source when an update of it begins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ..history.columns import Array, pack, unpack
from ..history.pages import ReadBlob
from ..history.stored_table import read_table
from ..history.table import EMPTY_TABLE, CommitTable
from ..model.advisory import Database
from ..model.refs import Refs
from ..model.written import Changelogs
from ..store.protocol import ADVISORIES, Originals, Snapshot

_MATCHES_NO_DIGEST = -1


def _no_blob(_: str) -> bytes:
    return b""


@dataclass(frozen=True)
class Stored:
    refs: Refs = field(default_factory=Refs)
    table: CommitTable = EMPTY_TABLE
    digests: Array = field(default_factory=lambda: np.zeros(0, np.uint32))  # of each row's result
    other_digests: Mapping[str, int] = field(default_factory=dict)  # by the keys of the records that have no row
    quiet_from: int = 0  # since this row came, no record of an earlier row or of none has been written again
    blob: ReadBlob = _no_blob

    @classmethod
    def of(cls, snapshot: Snapshot, name: str, refs: Refs) -> "Stored":
        blob = partial(snapshot.blob, name)
        if not (data := blob("digests")):
            return cls(refs, blob=blob)
        (other_digests, quiet_from), arrays = unpack(data)
        return cls(refs, read_table(blob), arrays["digests"], other_digests, quiet_from, blob)

    @classmethod
    def unfinished(cls, snapshot: Snapshot, name: str, refs: Refs) -> "Stored":
        """After an interrupted update, only the keys of the records can be trusted."""
        keys = (entry.key for entry in snapshot.entries(name))
        return cls(refs, other_digests=dict.fromkeys(keys, _MATCHES_NO_DIGEST), blob=partial(snapshot.blob, name))

    @cached_property
    def changelogs(self) -> Changelogs:
        return Changelogs.from_bytes(self.blob("changelogs"))

    def digests_blob(self) -> bytes:
        return pack([self.other_digests, self.quiet_from], {"digests": self.digests})

    def digest(self, key: str) -> int | None:
        row = self.table.keys.row(key)
        return self.other_digests.get(key) if row < 0 else int(self.digests[row])


def stored_databases(originals: Originals) -> dict[str, Database]:
    names = (name for name, info in originals.sources.items() if info.kind == ADVISORIES)
    return {name: Database.from_bytes(originals.blob(name, ADVISORIES)) for name in names}
