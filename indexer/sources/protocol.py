"""What ingesting needs of a source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ..batching import batches
from ..model.advisory import Database
from ..model.record import Entry
from ..model.refs import Refs
from ..types import Warn


class State(NamedTuple):
    fingerprint: str
    project: str | None = None


class Reading(NamedTuple):
    refs: Refs
    entries: Iterator[Entry]
    whole: bool  # false when it holds only what the earlier refs did not reach
    folder: Path | None = None  # where git can read its files
    total: Callable[[], int] | None = None  # counts the entries, which takes a moment
    newest: Sequence[Entry] = ()  # where it is not whole, the first few of the entries
    database: Callable[[Database], Database] | None = None  # reads its advisories, given the earlier ones


class Source(Protocol):
    kind: str
    location: str
    default_name: str

    @property
    def family(self) -> str | None:
        """Forks of one project most likely have the same value."""

    def inspect(self, workspace: Path) -> State:
        """Finds out where the source stands. That is quick, unless it has to fetch."""

    def read(self, earlier: Refs | None, warn: Warn) -> Reading:
        """Comes after `inspect`, and reads the state that it saw."""


def in_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    return batches(entries, lambda entry: len(entry.message))
