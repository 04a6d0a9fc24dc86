"""The index that a clone keeps in its git folder, and that follows the clone's refs by itself."""

import hashlib
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from . import deadline
from .engines.protocol import Engine, SourceInfo
from .errors import IndexUnavailableError, QueryError, SourceError
from .sources import git

_CHECK_SECONDS = 1  # a server asks git this often at most


class OwnClone:
    def __init__(
        self,
        here: Path,
        top: Path,
        shared: Path,
        progress: Callable[[str, str, int, int | None], None],
        warn: Callable[[str], None],
    ) -> None:
        self._here, self._top, self._shared, self._progress, self._warn = here, top, shared, progress, warn
        self.location, self._stamp = shared / "commitdex" / "index", shared / "commitdex" / "stamp"
        self._updating, self._next_check = threading.Lock(), 0.0

    def catch_up(self, engine: Engine, *, add_diffs: bool = False) -> None:
        """Builds the index, or refreshes it if refs have moved. If that cannot be done now, what is there will do."""
        if time.monotonic() < self._next_check and not add_diffs:
            return
        known = self._own_source(engine)
        if not self._updating.acquire(blocking=add_diffs or not known):
            return
        try:
            with deadline.paused():
                stamp = self._state()
                if add_diffs or not known or known.needs_refresh or _lacks_diffs(known) or stamp != self._stamped():
                    self._update(engine, known, stamp, add_diffs=add_diffs)
            self._next_check = time.monotonic() + _CHECK_SECONDS
        except IndexUnavailableError as error:
            if error.state not in ("locked", "unwritable") or add_diffs or not known:
                raise
            cause = (
                "Another process is updating the index" if error.state == "locked" else "The index cannot be written"
            )
            self._warn(f"{cause}, so the newest commits may be missing.")
            self._next_check = time.monotonic() + _CHECK_SECONDS
        finally:
            self._updating.release()

    def resolve(self, reference: str) -> str:
        """The hash of a revision or of FILE:LINE. Any other reference comes back as it is."""
        from .sources.following import commit_named

        if reference.isdecimal() or not reference.isprintable() or len(reference) > 1000:
            return reference
        try:
            return commit_named(self._top, self._here, reference) or reference
        except SourceError as error:
            raise QueryError(str(error).replace(f"{self._top}/", "")) from None

    def _update(self, engine: Engine, known: SourceInfo | None, stamp: str, *, add_diffs: bool) -> None:
        from .indexing.diffs import DiffChoices
        from .indexing.naming import usable
        from .indexing.update import Request, update

        main = self._shared.parent if self._shared.name == ".git" else self._shared
        name = known.name if known else usable(main.name.removesuffix(".git"))
        request = Request(str(self._top), name, diffs=DiffChoices(add_diffs or None))
        for outcome in update(engine, [request], self._progress):
            if isinstance(outcome, SourceError):
                raise outcome
            for warning in outcome["warnings"]:
                self._warn(warning)
        with suppress(OSError):
            self._stamp.write_text(stamp)

    def _own_source(self, engine: Engine) -> SourceInfo | None:
        """Its location is that of the worktree that was used last. Other sources may have been added beside it."""
        try:
            sources = engine.snapshot().sources.values()
        except IndexUnavailableError as error:
            if error.state != "missing":
                raise
            return None
        location = self._stamped().partition("\n")[2]
        repositories = [info for info in sources if info.kind == "repository"]
        return next((info for info in repositories if info.location == location), next(iter(repositories), None))

    def _state(self) -> str:
        refs, shallow = git.run(self._top, "show-ref", "--head", fine=(0, 1)), self._shared / "shallow"
        return f"{hashlib.sha256(refs + (shallow.read_bytes() if shallow.exists() else b'')).hexdigest()}\n{self._top}"

    def _stamped(self) -> str:
        with suppress(OSError):
            return self._stamp.read_text()
        return ""


def _lacks_diffs(info: SourceInfo) -> bool:
    """As after an interrupt."""
    return bool(info.diffs and info.diffs["fingerprint"] != info.fingerprint)
