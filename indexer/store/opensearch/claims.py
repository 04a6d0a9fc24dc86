"""Leases that give each source one writer.

They are all in one document, changed only by compare-and-set. A writer gets a whole group of sources or holds none
while it waits, so no two can deadlock.
"""

import os
import random
import socket
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from ...errors import IndexUnavailableError
from ...model.record import Json
from .client import Client, RefusedError

LEASE_SECONDS = 120
_RENEW_SECONDS = 15
_WAIT_SECONDS = 5
_RELATIVE_WAIT_SECONDS = 30 * 60  # the writer of a related source is no mistake, and may have a long history to write
_CONFLICT = "version_conflict_engine_exception"


class Lease(NamedTuple):
    sources: list[str] | None  # None is the whole index
    subject: str | None  # the one that the writer came for; the others are related to it
    host: str
    process_space: str
    pid: int
    since: str
    expires: float

    def covers(self, sources: Collection[str] | None) -> bool:
        return self.sources is None or sources is None or not set(sources).isdisjoint(self.sources)

    def is_live(self) -> bool:
        if self.expires < time.time():
            return False
        if os.name == "posix" and (self.host, self.process_space) == (socket.gethostname(), _process_space()):
            try:
                os.kill(self.pid, 0)
            except OSError as error:
                return not isinstance(error, ProcessLookupError)
        return True


class Claims:
    def __init__(self, client: Client, catalog: str) -> None:
        self._client = client
        self._path = f"/{catalog}/_doc/claims"
        self._token = os.urandom(8).hex()
        self._since = f"{datetime.now(UTC):%F %T} UTC"
        self._subject: str | None = None
        self._held: Lease | None = None
        self._turn = threading.RLock()

    @contextmanager
    def renewing(self) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(_RENEW_SECONDS):
                with suppress(IndexUnavailableError):  # the writer meets it itself, in `confirm`
                    self.renew()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def take(self, sources: Collection[str] | None) -> None:
        """Exactly these sources; None for the whole index."""
        wanted = None if sources is None else sorted(sources)
        if wanted and len(wanted) == 1:
            [self._subject] = wanted
        started = time.monotonic()
        pause = 0.05
        while rival := self._try(wanted):
            is_relative = wanted and rival.sources and rival.subject != self._subject
            if time.monotonic() - started > (_RELATIVE_WAIT_SECONDS if is_relative else _WAIT_SECONDS):
                what = "all of it" if rival.sources is None else ", ".join(rival.sources[:5])
                holder = f"process {rival.pid} on {rival.host}, writing {what} since {rival.since}"
                message = f"The index at {self._client.label} is locked by {holder}. Wait for it to finish, or stop it."
                raise IndexUnavailableError("locked", message)
            pause = min(pause * 2, 1)
            time.sleep(pause)

    def confirm(self) -> None:
        """Comes before each write, since a process that was suspended may have been taken for dead."""
        held = self._held
        if held and held.expires - time.time() < LEASE_SECONDS / 2:
            self.renew()

    def renew(self) -> None:
        with self._turn:
            while self._held:
                leases, version = self._read()
                if self._token not in leases:
                    message = f"Another writer took over the index at {self._client.label}. Run the command again."
                    raise IndexUnavailableError("locked", message)
                if self._write(leases, version, self._lease(self._held.sources)):
                    return

    def release(self) -> None:
        with self._turn:
            while self._held and not self._write(*self._read(), None):
                pass

    @property
    def are_held(self) -> bool:
        return self._held is not None

    def live(self) -> list[Lease]:
        return [lease for lease in self._read()[0].values() if lease.is_live()]

    def _try(self, sources: list[str] | None) -> Lease | None:
        """Returns who is in the way, having given up what this writer held."""
        with self._turn:
            while True:
                leases, version = self._read()
                others = {token: lease for token, lease in leases.items() if token != self._token and lease.is_live()}
                if rival := next((lease for lease in others.values() if lease.covers(sources)), None):
                    self.release()
                    return rival
                if self._write(others, version, self._lease(sources)):
                    return None

    def _lease(self, sources: list[str] | None) -> Lease:
        expires = time.time() + LEASE_SECONDS
        return Lease(sources, self._subject, socket.gethostname(), _process_space(), os.getpid(), self._since, expires)

    def _read(self) -> tuple[dict[str, Lease], Json]:
        """The leases by token, and the condition for replacing just these."""
        reply = self._client.request("GET", self._path)
        if not reply["found"]:
            return {}, {"op_type": "create"}
        leases = {token: Lease(**lease) for token, lease in reply["_source"]["leases"].items()}
        return leases, {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}

    def _write(self, leases: dict[str, Lease], version: Json, own: Lease | None) -> bool:
        stored = {token: lease._asdict() for token, lease in (leases | {self._token: own}).items() if lease}
        try:
            self._client.request("PUT", self._path, {"leases": stored}, **version)
        except RefusedError as error:
            if error.kind != _CONFLICT:
                raise
            time.sleep(random.uniform(0, 0.05))
            return False
        self._held = own
        return True


def _process_space() -> str:
    """Containers can share a host's name without sharing its process numbers."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
