"""One update of a Whoosh index: new files first, synced, then the manifest that names them."""

import os
import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

import zstandard

from ...errors import IndexUnavailableError
from ...locks import opened, try_lock, unlock
from ...model.record import Record
from ...model.tree import EVERYTHING, Node, Terms, term
from ..packs.lines import LINES_BLOB
from ..protocol import IndexVersion, SourceInfo, damaged, require_version
from . import manifest
from .evaluate import Evaluator
from .snapshot import WhooshSnapshot
from .toc import write_toc
from .workers import SegmentWriters

_TINY_SEGMENT = 20
_SMALL_SEGMENT = 5000


@contextmanager
def writing(
    folder: Path, label: str, open_index: Callable[[], WhooshSnapshot | None], wait: float, *, replace: bool
) -> Iterator["WhooshWriter"]:
    open_index()  # refuses a foreign folder before anything is written into it
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder, label, wait):
            if open_index() is None:
                with suppress(FileExistsError):
                    manifest.write_synced(folder / ".gitignore", b"*\n")
                manifest.publish(folder, manifest.EMPTY._replace(**IndexVersion.current()._asdict()))
            snapshot = open_index()
            assert snapshot
            require_version(snapshot.version, label, older_will_do=replace)
            _clear_leftovers(folder, snapshot.manifest)
            try:
                with closing(SegmentWriters(folder)) as segments:
                    yield WhooshWriter(folder, label, snapshot, segments, replace=replace)
            finally:
                # Read again: an interrupt can come between publishing and knowing of it.
                _clear_leftovers(folder, manifest.parse((folder / manifest.NAME).read_bytes(), label, signed=False))
    except OSError as error:
        message = f"Cannot write the index at {label}: {error.strerror or error}. Mend that and run the command again."
        raise IndexUnavailableError("unwritable", message) from error


@contextmanager
def _locked(folder: Path, label: str, wait: float) -> Iterator[None]:
    holder = folder / manifest.HOLDER
    # A folder that came with a checkout could hold links of both names.
    with opened(folder / manifest.LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW) as lock:
        if not try_lock(lock, wait):
            who = "another process"
            with suppress(OSError):
                who = holder.read_text(errors="replace") or who
            message = f"The index at {label} is locked by {who}. Wait for it to finish, or stop it."
            raise IndexUnavailableError("locked", message)
        try:
            holder.unlink(missing_ok=True)
            with suppress(OSError), holder.open("x") as file:  # on a full disk, go on and clear the leftovers
                file.write(f"process {os.getpid()} on {os.uname().nodename}, writing since {datetime.now():%F %T}")
            yield
        finally:
            holder.unlink(missing_ok=True)
            unlock(lock)


def _clear_leftovers(folder: Path, current: manifest.Manifest) -> None:
    used = {entry["file"] for entry in current.files()}
    for name in os.listdir(folder):
        if name not in used and manifest.DATA_FILE.fullmatch(name):
            (folder / name).unlink(missing_ok=True)


class WhooshWriter:
    def __init__(
        self, folder: Path, label: str, snapshot: WhooshSnapshot, segments: SegmentWriters, *, replace: bool
    ) -> None:
        self.snapshot = snapshot
        self._folder = folder
        self._label = label
        self._segments = segments
        start = manifest.EMPTY if replace else snapshot.manifest
        self._toc = start.toc
        self._sources = dict(start.sources)
        self._blobs = dict(start.blobs)
        self._kept = {entry["name"]: entry for entry in start.segments}
        self._deleted = {name: set(entry["deleted"]) for name, entry in self._kept.items()}
        self._pending: list[bytes] = []
        self._to_erase: list[Node] = []

    def claim(self, sources: Collection[str]) -> None:
        """The folder's lock covers every source."""

    def begin(self, sources: Sequence[SourceInfo]) -> None:
        """Nothing shows before `commit`."""

    def delete(self, ids: Collection[str]) -> None:
        if ids:
            wanted = set(ids)
            self._delete(Terms("id", tuple(ids)), len(wanted), lambda record: record.id in wanted)

    def put(self, records: Iterable[Record], count: int, replacing: Collection[str]) -> None:
        self.delete(replacing)
        packed = (pickle.dumps(record.to_values(), 4) for record in records)
        if count + len(self._pending) < _SMALL_SEGMENT:
            self._pending += packed
        else:
            self._segments.write(packed, count)

    def erase(self, ids: Collection[str] | None = None) -> None:
        self._to_erase.append(EVERYTHING if ids is None else Terms("id", tuple(ids)))

    def save_source(self, info: SourceInfo, blobs: Mapping[str, bytes | None]) -> None:
        self._sources[info.name] = info._asdict()
        saved = self._blobs[info.name] = dict(self._blobs.get(info.name, {}))
        for name, data in blobs.items():
            if data is None:
                saved.pop(name, None)
                continue
            if not name.startswith(LINES_BLOB):  # lines are searched where they lie
                data = zstandard.compress(data, level=1)  # the default takes twice as long, and saves little
            saved[name] = manifest.describe(f"{manifest.new_name()}.blob", data)
            manifest.write_synced(self._folder / saved[name]["file"], data)

    def drop_source(self, name: str) -> None:
        self._delete(term("repo", name), self._sources[name]["records"], lambda record: record.source == name)
        del self._sources[name], self._blobs[name]
        self.erase()

    def commit(self) -> Collection[str]:
        self._write_pending()
        self._rewrite_erased()
        kept = [{**entry, "deleted": sorted(self._deleted[name])} for name, entry in self._kept.items()]
        generation = self.snapshot.manifest.generation + 1
        segments = kept + self._segments.finish()
        toc = write_toc(self._folder, generation, segments, self._toc)
        number, analyser = IndexVersion.current()
        new = manifest.Manifest(number, generation, self._sources, self._blobs, segments, toc, analyser)
        # A mere search can set off an upgrade, which must not make a stranger's index pass for this user's.
        sign = self.snapshot.version.is_current or manifest.is_signed(self._folder)
        manifest.publish(self._folder, new, sign=sign)
        return ()

    def _delete(self, match: Node, count: int, is_meant: Callable[[Record], bool]) -> None:
        """A damaged posting would delete the wrong record, and no rebuild could bring that back. So each is read."""
        rows = sorted(self.snapshot.find(match).rows("newest"), key=lambda row: (row.address[0].name, row.address[1]))
        batches = (self.snapshot.load(rows[start : start + 500]) for start in range(0, len(rows), 500))
        if len(rows) != count or not all(map(is_meant, chain.from_iterable(batches))):
            raise damaged(self._label, "its postings and its records disagree")
        for segment, doc in (row.address for row in rows):
            self._deleted[segment.name].add(doc)

    def _rewrite_erased(self) -> None:
        """Each segment is written again by itself, so that new commits stay in small ones and are cheap to amend."""
        for segment, _ in self.snapshot.segments:
            deleted = self._deleted[segment.name] if segment.name in self._kept else set()
            if deleted and any(not deleted.isdisjoint(Evaluator(segment).matches(each)) for each in self._to_erase):
                del self._kept[segment.name]
                live = [doc for doc in range(segment.count) if doc not in deleted]
                self._segments.write(segment.packed(live), len(live), in_one=True)

    def _write_pending(self) -> None:
        """Writes the small updates together with the records of segments that are small or mostly deleted."""
        live = {name: entry["count"] - len(self._deleted[name]) for name, entry in self._kept.items()}
        absorbed = set()
        total = len(self._pending)
        for name in sorted(live, key=live.__getitem__):
            # Absorbing only what is of a like size keeps segments few, and rewrites each record rarely.
            small = self._pending and live[name] <= min(max(total, _TINY_SEGMENT), _SMALL_SEGMENT)
            if small or 2 * live[name] < self._kept[name]["count"]:
                absorbed.add(name)
                total += live[name]
                del self._kept[name]
        survivors = chain.from_iterable(
            segment.packed([doc for doc in range(segment.count) if doc not in self._deleted[segment.name]])
            for segment, _ in self.snapshot.segments
            if segment.name in absorbed
        )
        self._segments.write(chain(self._pending, survivors), total)
