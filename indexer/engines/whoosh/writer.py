"""One update of a Whoosh index: new files first, synced, then the manifest that names them."""

import os
import socket
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

import filelock

from ...errors import IndexUnavailableError
from ...model.record import Json, Record
from ...model.tree import Node, Terms, term
from ..protocol import SourceInfo, Version, damaged, require_version
from . import manifest
from .snapshot import WhooshSnapshot
from .workers import SEGMENT_RECORDS, write_segments

_LOCK_WAIT_SECONDS = 5
_TINY_SEGMENT = 128


@contextmanager
def writing(
    folder: Path, label: str, open_index: Callable[[], WhooshSnapshot | None], *, replace: bool
) -> Iterator["WhooshWriter"]:
    open_index()  # refuses a foreign folder before anything is written into it
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder, label):
            if open_index() is None:
                with suppress(FileExistsError):
                    manifest.write_synced(folder / ".gitignore", b"*\n")
                manifest.publish(folder, manifest.EMPTY._replace(**Version.current()._asdict()))
            snapshot = open_index()
            assert snapshot
            require_version(snapshot.version, label, older_will_do=replace)
            _clear_leftovers(folder, snapshot.manifest)
            try:
                yield WhooshWriter(folder, label, snapshot, replace=replace)
            finally:
                # Read again: an interrupt can come between publishing and knowing of it.
                _clear_leftovers(folder, manifest.parse((folder / manifest.NAME).read_bytes(), label, signed=False))
    except OSError as error:
        message = f"Cannot write the index at {label}: {error.strerror or error}. Mend that and run the command again."
        raise IndexUnavailableError("unwritable", message) from error


@contextmanager
def _locked(folder: Path, label: str) -> Iterator[None]:
    lock, holder = filelock.FileLock(folder / manifest.LOCK), folder / manifest.HOLDER
    try:
        lock.acquire(timeout=_LOCK_WAIT_SECONDS)
    except filelock.Timeout as error:
        who = "another process"
        with suppress(OSError):
            who = holder.read_text(errors="replace") or who
        message = f"The index at {label} is locked by {who}. Wait for it to finish, or stop it."
        raise IndexUnavailableError("locked", message) from error
    try:
        # Made anew, since a folder that came with a checkout could hold a link of this name.
        holder.unlink(missing_ok=True)
        with suppress(OSError), holder.open("x") as file:  # on a full disk, go on and clear the leftovers
            file.write(f"process {os.getpid()} on {socket.gethostname()}, writing since {datetime.now():%F %T}")
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()


def _clear_leftovers(folder: Path, current: manifest.Manifest) -> None:
    used = {f"_MAIN_{current.generation}.toc", *(f"{segment['name']}.seg" for segment in current.segments)}
    used |= {blob["file"] for blobs in current.blobs.values() for blob in blobs.values()}
    for name in os.listdir(folder):
        if name not in used and manifest.DATA_FILE.fullmatch(name):
            (folder / name).unlink(missing_ok=True)


class WhooshWriter:
    def __init__(self, folder: Path, label: str, snapshot: WhooshSnapshot, *, replace: bool) -> None:
        self.snapshot, self._folder, self._label = snapshot, folder, label
        self._is_verified = False
        start = manifest.EMPTY if replace else snapshot.manifest
        self._sources, self._blobs = dict(start.sources), dict(start.blobs)
        self._kept = {entry["name"]: entry for entry in start.segments}
        self._deleted = {name: set(entry["deleted"]) for name, entry in self._kept.items()}
        self._written: list[Json] = []
        self._pending: list[Record] = []

    def claim(self, sources: Collection[str]) -> None:
        """The folder's lock covers every source."""

    def begin(self, sources: Sequence[SourceInfo]) -> None:
        """Nothing shows before `commit`."""

    def delete(self, ids: Collection[str]) -> None:
        if ids:
            self._delete(Terms("id", tuple(ids)))

    def put(self, records: Iterable[Record], count: int, replacing: Collection[str]) -> None:
        self.delete(replacing)
        if count + len(self._pending) < SEGMENT_RECORDS // 4:
            self._pending += records
        else:
            self._written += write_segments(self._folder, records, count)

    def save_source(self, info: SourceInfo, blobs: Mapping[str, bytes]) -> None:
        self._sources[info.name] = info._asdict()
        saved = self._blobs[info.name] = dict(self._blobs.get(info.name, {}))
        for name, data in blobs.items():
            saved[name] = manifest.describe(f"{manifest.new_name()}.blob", data)
            manifest.write_synced(self._folder / saved[name]["file"], data)

    def drop_source(self, name: str) -> None:
        self._delete(term("repo", name))
        del self._sources[name], self._blobs[name]

    def commit(self) -> Collection[str]:
        from .toc import write_toc  # slow to load, and a refresh with nothing new never comes here

        self._write_pending()
        kept = [{**entry, "deleted": sorted(self._deleted[name])} for name, entry in self._kept.items()]
        generation = self.snapshot.manifest.generation + 1
        segments = kept + self._written
        toc = write_toc(self._folder, generation, segments)
        number, analyser = Version.current()
        new = manifest.Manifest(number, generation, self._sources, self._blobs, segments, toc, analyser)
        # A mere search can set off an upgrade, which must not make a stranger's index pass for this user's.
        sign = self.snapshot.version.is_current or manifest.is_signed(self._folder)
        manifest.publish(self._folder, new, sign=sign)
        return ()

    def _delete(self, match: Node) -> None:
        if not self._kept:
            return
        if not self._is_verified:
            self._verify()
        for row in self.snapshot.find(match).rows("newest"):
            segment, doc = row.address
            self._deleted[segment.name].add(doc)

    def _verify(self) -> None:
        """A damaged posting would delete the wrong record, and no rebuild could bring that back."""
        for segment, _ in self.snapshot.segments:
            if zlib.crc32(segment.data) != self._kept[segment.name]["checksum"]:
                raise damaged(self._label, f"{segment.name}.seg has the wrong checksum")
        self._is_verified = True

    def _write_pending(self) -> None:
        """Writes the small updates together with the records of segments that are small or mostly deleted."""
        live = {name: entry["count"] - len(self._deleted[name]) for name, entry in self._kept.items()}
        absorbed, total = set(), len(self._pending)
        for name in sorted(live, key=live.__getitem__):
            # Absorbing only what is of a like size keeps segments few, and rewrites each record rarely.
            small = self._pending and live[name] <= min(max(total, _TINY_SEGMENT), SEGMENT_RECORDS // 4)
            if small or 2 * live[name] < self._kept[name]["count"]:
                absorbed.add(name)
                total += live[name]
                del self._kept[name]
        survivors = (
            Record.from_stored(segment.stored(doc))
            for segment, _ in self.snapshot.segments
            if segment.name in absorbed
            for doc in range(segment.count)
            if doc not in self._deleted[segment.name]
        )
        self._written += write_segments(self._folder, chain(self._pending, survivors), total)
