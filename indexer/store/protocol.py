"""What an engine must do. Tokenising, query plans, ranking weights and folding are shared, and stay above this."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..errors import IndexUnavailableError
from ..model.record import Entry, Json, Record
from ..model.refs import Refs
from ..model.tree import Node, Ranking
from ..text.tokens import analyser
from .packs.lines import Lines, Sought
from .packs.pack import WORDS_BLOB

# Raise it when tokenising, extraction, linking or the layout changes after a release, and give the reason here.
#   1: the first format.
#   2: the analyser is recorded; releases follow each project's own scheme; branches and evidence are kept;
#      stock Whoosh can search a folder, which is half the size; changed lines can be kept.
#   3: any merge of a topic is a change; copies are also known by their contents; a source says where its history is
#      cut off, and whether its main line is a guess; the newest commits may be kept as a tail; changelogs
#      and advisories are read; kinds have the same names in every project; changed lines name their functions.
#   4: each page of a segment has a checksum, and the private terms are within the segment, so that a question verifies
#      all that it reads.
#      C++ and C# are words; people are named by the mailmap; commits of topic branches have a flag;
#      a pack of changed lines lists the commits of each word.
#      An advisory keeps its date, the order of its versions and how far its database has looked; go.mod is read.
#      Changelogs are read by parsers, and an entry is also placed by its words.
#      Copies and reverts that only the code shows are kept as corrections.
#      The commit table is kept in pages, and what linking found is kept for the next refresh.
FORMAT = 4
LINE_KEYS = ("line-keys", "recent-line-keys")
# The blobs that a rebuild makes again, with those that earlier formats had in their place. It carries the others over.
_DERIVED_BLOBS = frozenset(
    ("digests", "loose", "flaws", "names", "presences", "base", "tail", "tail-presences", "standings", "tags")
).union(LINE_KEYS)
_PAGED_BLOBS = ("table", "memory")  # how the names of their pages start
ADVISORIES = "advisories"  # the kind of a source, and the name of its blob

Blobs = dict[str, bytes | None]  # by name. One that is None is deleted


class IndexVersion(NamedTuple):
    """What decides whether an index's terms are the ones that this program would look for."""

    format: int
    analyser: str

    @classmethod
    def current(cls) -> "IndexVersion":
        return cls(FORMAT, analyser())

    @property
    def is_current(self) -> bool:
        return self == self.current()


class SourceInfo(NamedTuple):
    """Stored in every format, so a field is never renamed or removed, and a new one has a default."""

    name: str
    kind: str  # repository, clone, file, stdin or advisories
    location: str  # a path, or a URL without credentials
    project: str | None = None
    records: int = 0
    newest_tag: str | None = None
    fingerprint: str = ""  # of the source's state: while it stays the same, a refresh has nothing to do
    revision: str = ""  # new with every write, so that comparing two infos shows one
    indexed_at: str | None = None
    error: str | None = None  # why the last refresh failed
    related: Sequence[str] = ()  # sources that it shares a change with; theirs lead on to any others
    short_hashes: Sequence[int] = ()  # the lengths of those that a log cut short
    incomplete: bool = False  # a write began and did not end; only where writes are not atomic
    read_for_format: int = FORMAT  # an upgrade cannot add what only the source knows; the next refresh does
    diffs: Json | None = None  # a `DiffState`, once any reading of the changed lines has left something
    advisories: int = 0  # in a source of them; for a repository, those that join it
    joined_with: str = ""  # the state of the advisory databases when it was last linked
    no_diffs: bool = False  # the user turned the changed lines off

    @property
    def needs_refresh(self) -> bool:
        return self.read_for_format < FORMAT and self.kind != "stdin"

    @property
    def is_repository(self) -> bool:
        return self.kind in ("repository", "clone")

    @property
    def has_unread_diffs(self) -> bool:
        """Whether changed lines are wanted of commits that no reading has tried yet."""
        if self.no_diffs or not self.is_repository:
            return False
        return not (self.diffs and self.diffs.get("has_functions") and self.diffs["fingerprint"] == self.fingerprint)

    @property
    def has_more_to_learn(self) -> bool:
        """Whether changed lines are unread, or the corrections have not been brought up to date with them."""
        return self.has_unread_diffs or bool(self.diffs and self.diffs.get("learned") != self.fingerprint)

    @property
    def knows_its_code(self) -> bool:
        """Whether its corrections are up to date, and had code to go by."""
        return bool(self.diffs and self.diffs.get("has_code")) and not self.has_more_to_learn


def state_of_databases(sources: Mapping[str, SourceInfo]) -> str:
    return " ".join(
        f"{name} {info.fingerprint[:16]}" for name, info in sorted(sources.items()) if info.kind == ADVISORIES
    )


class Row(NamedTuple):
    """A match, without its stored fields."""

    score: float
    change: int
    precedence: int
    oldest: int
    serial: int
    address: Any  # whatever lets its engine load it

    @property
    def is_merged(self) -> bool:
        """Whether it is a commit of a pull request, and so has a merge that stands for it."""
        return bool(self.precedence & 1)


class StaleSnapshotError(IndexUnavailableError):
    """A writer replaced what this snapshot was about to read. A new snapshot will work."""

    def __init__(self) -> None:
        super().__init__("locked", "The index changed while it was read. Try again.")


class Matches(Protocol):
    @property
    def total(self) -> int: ...

    def changes(self) -> int:
        """How many changes they belong to."""

    def rows(self, sort: str) -> Iterator[Row]:
        """Every match, lazily, in ascending order of the column `sort`, then of `serial`.

        For "relevance": by descending score, then by `newest` and `serial`.
        """

    def within(self, changes: Collection[int]) -> list[Row]:
        """The matches that belong to these changes, in any order."""

    def facets(self, names: Sequence[str]) -> dict[str, dict[str, int]]:
        """For each facet, the exact count of matches for each of its values."""


class Originals(Protocol):
    """What a rebuild starts from. Each older format has a frozen reader that gives just this."""

    @property
    def sources(self) -> Mapping[str, SourceInfo]: ...

    def refs(self, source: str) -> Refs: ...

    def entries(self, source: str) -> Iterator[Entry]: ...

    def blob(self, source: str, name: str) -> bytes:
        """Empty where there is none, as while a source's first update has not ended."""


class Snapshot(Originals, Protocol):
    """The index at one moment. Safe to share between threads."""

    @property
    def version(self) -> IndexVersion: ...

    @property
    def workspace(self) -> Path:
        """It is the same folder as its engine's."""

    def find(self, match: Node, ranking: Ranking | None = None) -> Matches: ...

    def load(self, rows: Sequence[Row]) -> list[Record]: ...

    def frequencies(self, field: str, terms: Collection[str], *, rough: bool = False) -> dict[str, int]:
        """How many records have each term, leaving out terms that none has. May overcount a common one.

        With `rough`, an engine may estimate from a sample, and so miss a rare term.
        """

    def vocabulary(self, field: str, prefix: str, limit: int, *, one_step: bool = False) -> dict[str, int]:
        """As `frequencies`, for the first `limit` terms of a keyword field that start so.

        With `one_step`, only for those that have no slash after the prefix.
        """

    def lines(self, source: str, name: str, sought: Sought) -> Iterator[Lines]:
        """The parts of a blob of changed lines that may have what is sought."""

    def size(self) -> int:
        """Returns the size of the index in bytes."""


class Writer(Protocol):
    """One update. Leaving its context without `commit` abandons it."""

    @property
    def snapshot(self) -> Snapshot:
        """The index before this update; empty where there was none."""

    def claim(self, sources: Collection[str]) -> None:
        """Makes this the only writer of exactly these sources, and brings `snapshot` up to date."""

    def begin(self, sources: Sequence[SourceInfo]) -> None:
        """Comes before the first change to these sources' records. An engine that is not atomic marks them."""

    def delete(self, ids: Collection[str]) -> None: ...

    def put(self, records: Iterable[Record], count: int, replacing: Collection[str]) -> None:
        """Writes `count` records. `replacing` are the ids among them that the index holds already."""

    def erase(self, ids: Collection[str] | None = None) -> None:
        """Makes `commit` destroy what is only marked as deleted or replaced, which is slow.

        With `ids`, the old copies of those records are enough.
        """

    def save_source(self, info: SourceInfo, blobs: Mapping[str, bytes | None]) -> None:
        """Blobs that are not given stay as they are, and None drops one."""

    def drop_source(self, name: str) -> None:
        """Removes the source, and erases its records and blobs."""

    def commit(self) -> Collection[str]:
        """Gives the sources that other writers changed meanwhile, which this update could not link with.

        Where there can be any, `snapshot` then shows them, and another `claim` and update may follow.
        """


class Engine(Protocol):
    @property
    def label(self) -> str:
        """Where the index is, for messages. Never holds credentials."""

    @property
    def workspace(self) -> Path:
        """A local folder for clones and scratch files. It exists while a writer is open."""

    def snapshot(self, *, any_format: bool = False) -> Snapshot:
        """Raises IndexUnavailableError. `any_format` lets an older index through, to see its version."""

    def originals(self) -> Originals:
        """Of an index of any format up to the current one."""

    def writer(self, *, replace: bool = False) -> AbstractContextManager[Writer]:
        """With `replace`, the update starts from nothing and is swapped in; `snapshot` may be of an older format."""

    def check(self) -> list[str]:
        """Each fault in what is stored, with its remedy."""


def require_version(found: IndexVersion, label: str, *, older_will_do: bool) -> None:
    if found.format > FORMAT:
        newer = f"has format {found.format}, and this commitdex reads up to {FORMAT}"
        raise IndexUnavailableError("newer", f"The index at {label} {newer}. Upgrade commitdex.")
    if not (older_will_do or found.is_current):
        older = f"has the older format {found.format}" if found.format < FORMAT else "was built with another stemmer"
        raise IndexUnavailableError("older", f"The index at {label} {older}. Run `commitdex rebuild` to upgrade it.")


def damaged(label: str, cause: str) -> IndexUnavailableError:
    message = f"The index at {label} is damaged: {cause}. Run `commitdex check` for the remedy."
    return IndexUnavailableError("damaged", message)


def is_derived(blob: str) -> bool:
    """Whether a rebuild makes it again, with no repository."""
    return blob in _DERIVED_BLOBS or blob.startswith((WORDS_BLOB, *_PAGED_BLOBS))


def rebuild_remedy(to_read_again: Sequence[str]) -> str:
    again = f" Then index {', '.join(to_read_again)} again, for what only the source knows." if to_read_again else ""
    return f"The stored messages are whole: run `commitdex rebuild`.{again}"


def missing_index(label: str) -> IndexUnavailableError:
    return IndexUnavailableError(
        "missing",
        f"There is no index at {label}. Make one with `commitdex index SOURCE`, or name another with --index.",
    )
