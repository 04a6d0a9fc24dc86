"""The Python API. Results are the plain JSON values that the command line and the HTTP API give."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from . import deadline
from .diff_types import Diff
from .errors import IndexUnavailableError, MovedRefError, QueryError, SourceError, UnknownRefError
from .lookup.forms import recognise, without_secrets
from .store import open_engine
from .store.cached import every_name
from .store.protocol import Snapshot, StaleSnapshotError
from .types import (
    Activity,
    Audit,
    Background,
    Clause,
    Completion,
    DiffOptions,
    Missing,
    Notes,
    Picks,
    Progress,
    Rebuilt,
    Record,
    Removed,
    Results,
    SourceOptions,
    Status,
    Story,
    Updated,
    Verdict,
)

if TYPE_CHECKING:
    from .own_clone.clone import OwnClone

_Result = TypeVar("_Result")
_Warning = TypeVar("_Warning", Results, Verdict, Audit, Missing, Picks, Notes)
_Target = tuple[str | None, str | None]  # a source's location and its name, of which one is enough
_DEFAULT_FOLDER = "index_data"
_MOST_TRIES = 5


def _silent(name: str, stage: str, done: int, total: int | None) -> None:
    pass


def _ignored(warning: str) -> None:
    pass


def _only(outcomes: Iterable[Updated | SourceError]) -> Updated:
    (outcome,) = outcomes
    if isinstance(outcome, SourceError):
        raise outcome
    return outcome


def is_folder(version: str) -> bool:
    """Whether `has` and `audit` take this version for a folder."""
    return version.partition("/")[0] in (".", "..") or version.startswith("/")


def _waits_for_changed_lines(query: str, *, has_reader: bool) -> bool:
    """A report or a trace is better answered with them. But with a reader at work, an answer at once is worth more."""
    # Reading all changed lines takes minutes, so a question with a time limit never sets it off.
    if not query or deadline.check() is not None:
        return False
    from .parse.traces import places_in
    from .search.query.parser import asks_for_changed_lines
    from .search.query.paste import as_paste

    paste = as_paste(query)
    if asks_for_changed_lines(paste.filters if paste else query):
        return True
    return not has_reader and (paste is not None or len(places_in(query)) > 1)


def holds_advisories(path: str | os.PathLike[str]) -> bool:
    """Whether `Index.add` takes this path for a source of advisories."""
    from .sources.advisories import holds_advisories
    from .sources.repository import is_repository

    return not is_repository(Path(path)) and holds_advisories(path)


def split_query(query: str) -> list[Clause]:
    """The parts of a query that must all match. Any can be dropped, and more added, with spaces between them.

    A paste's text is one clause, which ends in a newline.
    """
    from .search.query.clauses import split_query

    return split_query(query)


# Each use case is imported where it is used, so that a search does not pay for loading the indexer.
class Index:
    """An index in a folder or on a cluster. One instance serves many threads, and follows updates by itself."""

    def __init__(self, location: str | os.PathLike[str] | None = None, *, auto_upgrade: bool = True) -> None:
        """With no location: $COMMITDEX_INDEX, else ./index_data if this user built it.

        The first question upgrades an index of an older format. Without `auto_upgrade`, it raises an error instead.
        """
        named = os.fspath(location or "") or os.environ.get("COMMITDEX_INDEX")
        self._engine = open_engine(named or _DEFAULT_FOLDER, named=bool(named))
        self._auto_upgrade = auto_upgrade
        self._clone: OwnClone | None = None
        self._takes_paths = True

    @classmethod
    def at_hand(
        cls,
        *,
        auto_upgrade: bool = True,
        progress: Progress = _silent,
        warn: Callable[[str], None] = _ignored,
        background: Background | None = None,
    ) -> "Index":
        """As `Index()`. But with neither $COMMITDEX_INDEX nor ./index_data, inside a clone, the clone's own index.

        That one builds and refreshes itself when it is asked, unless `auto_upgrade` is false. With `background`,
        another process reads its changed lines. One that is "attached" ends with this process at the latest.
        `warn` is called with each warning.
        """
        index = cls(auto_upgrade=auto_upgrade)
        if os.environ.get("COMMITDEX_INDEX") or os.path.exists(os.path.join(_DEFAULT_FOLDER, "commitdex.json")):
            return index
        from .git.checkout import discover
        from .own_clone.clone import OwnClone

        here = Path.cwd()
        if found := discover(here):
            index._clone = OwnClone(here, found, progress, warn, background)
            index._engine = index._clone.engine
        return index

    def without_paths(self) -> "Index":
        """The same index for other people's questions. It reads no folder and no FILE:LINE that one names."""
        guarded = copy.copy(self)
        guarded._takes_paths = False
        return guarded

    @property
    def location(self) -> str:
        """The folder, or the cluster's URL."""
        return self._engine.label

    def search(
        self,
        query: str = "",
        *,
        limit: int = 10,
        page: int = 1,
        sort: str = "relevance",
        fold: bool = True,
        facets: bool = True,
        expand: bool = False,
        version: str | None = None,
        explain: bool = False,
    ) -> Results:
        """As `search --json`. With `expand`, each hit describes the records in its `also` under `folded`.

        With `version`, each hit says in `included` whether it is in effect there, and a stack trace is held
        against its files. With `explain`, each hit has the `signals` of its score.
        """
        from .search.matching import Request
        from .search.results import search

        request = Request(query, limit, page, sort, fold)
        version = version and self._revision(version)
        read = self._verdict if version else self._read
        results = read(
            lambda snapshot: search(snapshot, request, version, facets=facets, expand=expand, explain=explain), query
        )
        if self._clone:
            results["warnings"] += self._clone.still_reading()
        return self._warned(results)

    def records(
        self,
        query: str = "",
        *,
        limit: int = 0,
        page: int = 1,
        sort: str = "relevance",
        fold: bool = True,
        warn: Callable[[str], None] = _ignored,
    ) -> Iterator[Record]:
        """As `search --jsonl`: the matching records, one at a time. `warn` gets what a search has in `warnings`."""
        from .search.matching import Request
        from .search.results import records

        found = self._read(lambda snapshot: records(snapshot, Request(query, limit, page, sort, fold), warn), query)
        return (record.to_json() for record in found)

    def show(self, reference: str) -> list[Story]:
        """As `show --json`: a story for each record that the reference names."""
        from .reports.story import show

        return self._read(
            lambda snapshot: [story for each in self._resolved(reference) for story in show(snapshot, each)]
        )

    def diff(
        self, reference: str, query: str = "", *, paths: Sequence[str] = (), matching: bool = False, brief: bool = False
    ) -> Diff:
        """What one change did to its files, or to those in `paths`. A merge gives what it brought.

        What `query` finds is marked. With `matching`, only those hunks are given, if there are any.
        With `brief` and no paths, large and generated files come without their hunks.
        """
        from .reports.diff import diff

        named = [paths] if isinstance(paths, str) else paths
        return self._read(
            lambda snapshot: diff(snapshot, self._one(reference), query, named, matching=matching, brief=brief)
        )

    def has(self, reference: str, version: str, *, folders: bool = True) -> Verdict:
        """A version that starts with `./`, `../` or `/` is a folder. A server turns that off with `folders`."""
        from .verdict.in_folder import has_in_folder
        from .verdict.in_ref import has

        ask = has_in_folder if self._is_folder(version, allowed=folders) else has
        version = version if ask is has_in_folder else self._revision(version)
        return self._warned(self._verdict(lambda snapshot: ask(snapshot, self._one(reference), version)))

    def audit(
        self, version: str, *, source: str | None = None, folders: bool = True, ignore: Iterable[str] = ()
    ) -> Audit:
        """The known advisories whose fix a version lacks, less those with an id in `ignore`.

        A folder is given as for `has`.
        """
        from .reports.audit import audit, audit_folder

        ask = audit_folder if self._is_folder(version, allowed=folders) else audit
        version = version if ask is audit_folder else self._revision(version)
        ids = [ignore] if isinstance(ignore, str) else list(ignore)
        return self._warned(self._verdict(lambda snapshot: ask(snapshot, version, source, ids)))

    def missing(
        self,
        branch: str,
        query: str = "",
        *,
        limit: int = 0,
        page: int = 1,
        fold: bool = True,
        apply_check: bool = False,
        progress: Progress = _silent,
    ) -> Missing:
        """With `apply_check`, each listed change says whether it can be cherry-picked onto the branch as it is."""
        from .reports.missing import missing

        checking = progress if apply_check else None
        return self._warned(
            self._verdict(
                lambda snapshot: missing(snapshot, branch, query, limit, page, fold=fold, checking=checking), query
            )
        )

    def picks(self, branch: str, hashes: Sequence[str], *, source: str | None = None) -> Picks:
        """Orders missing changes, given by whole hashes, into one `git cherry-pick` command, and tries it."""
        from .reports.picks import picks

        return self._warned(self._verdict(lambda snapshot: picks(snapshot, branch, hashes, source)))

    def activity(self, query: str = "", *, limit: int = 50) -> list[Activity]:
        """The newest matching changes, backports of them and releases of them: up to `limit` of each, newest first."""
        from .reports.activity import activity

        return self._read(lambda snapshot: activity(snapshot, query, max(limit, 1)), query)

    def notes(self, span: str, query: str = "", *, source: str | None = None) -> Notes:
        """As `notes --json`. `span` is `A..B`, or one tag."""
        from .reports.notes import notes

        return self._warned(self._read(lambda snapshot: notes(snapshot, span, query, source), query))

    def status(self) -> Status:
        """As `status --json`."""
        from .reports.status import status

        return self._read(status)

    def sources(self) -> dict[str, str]:
        """The kind of each source, by name. Cheap enough for a health check."""
        return {name: info.kind for name, info in sorted(self._snapshot().sources.items())}

    def tags(self) -> dict[str, list[str]]:
        """By source, in version order."""
        found = self._read(every_name)
        return {source: list(names.commits) for source, names in found.items() if names.commits}

    def complete(self, query: str, *, following: str = "", branch: str = "", fold: bool = True) -> list[Completion]:
        """What could replace the last word of a query. `following` is any text that will stand behind that word.

        A count in `help` is the total that `search` then gives; with `branch`, the one that `missing` gives.
        """
        from .search.query.complete import complete

        if not branch:
            return self._read(lambda snapshot: complete(snapshot, query, following))
        from .reports.missing import missing_listing

        return self._read(
            lambda snapshot: complete(snapshot, query, following, missing_listing(snapshot, branch, fold=fold))
        )

    def add(
        self,
        source: str | os.PathLike[str],
        *,
        name: str | None = None,
        progress: Progress = _silent,
        **options: Unpack[SourceOptions],
    ) -> Updated:
        """Adds a source, or updates it. `progress` gets its name, the stage, the records done, and their total.

        `options` are those of the `index` command, as `types.SourceOptions` spells them. Every choice is remembered,
        and None keeps it. An empty text clears it. Patterns have commas between them.
        """
        return _only(self._update([(os.fspath(source), name)], progress, options))

    def refresh(self, name: str, *, progress: Progress = _silent) -> Updated:
        """Reads one known source again."""
        return _only(self._update([(None, name)], progress, {}))

    def update(
        self,
        sources: Iterable[str | os.PathLike[str]] | None = None,
        *,
        progress: Progress = _silent,
        **options: Unpack[DiffOptions],
    ) -> Iterator[Updated | SourceError]:
        """Adds or updates several sources, as it is read; with None, refreshes all but the piped ones.

        Forks cost far less together than one by one. A source that cannot be read gives its error, and the rest go on.
        """
        targets: list[_Target]
        if sources is None:
            targets = [(None, name) for name, kind in self.sources().items() if kind != "stdin"]
        else:
            targets = [(os.fspath(source), None) for source in sources]
        return self._update(targets, progress, options)

    def remove(self, name: str, *, progress: Progress = _silent) -> Removed:
        """Drops one source, with all that it added to the records of others."""
        from .indexing.update import remove

        self.upgrade(progress=progress)
        return remove(self._engine, name, progress)

    def rebuild(self, *, progress: Progress = _silent) -> Rebuilt:
        """Builds the index again from its stored messages, and swaps it in. It needs no source."""
        from .indexing.rebuild import rebuild

        return rebuild(self._engine, progress)

    def upgrade(self, *, progress: Progress = _silent) -> bool:
        """Rebuilds an index of an older format, and says whether this call did."""
        try:
            if self._engine.snapshot(any_format=True).version.is_current:
                return False
        except IndexUnavailableError as error:
            if error.state != "missing":
                raise
            return False
        from .indexing.upgrade import upgrade

        return upgrade(self._engine, progress)

    def copy_to(self, destination: str | os.PathLike[str], *, progress: Progress = _silent) -> Rebuilt:
        """Copies the index to a folder or a cluster that holds no sources."""
        from .indexing import rebuild

        return rebuild.copy(self._engine, open_engine(os.fspath(destination), named=True), progress)

    def check(self) -> list[str]:
        """Each fault in the stored files, with its remedy."""
        return self._engine.check()

    def _update(
        self, targets: list[_Target], progress: Progress, options: Mapping[str, Any]
    ) -> Iterator[Updated | SourceError]:
        from .indexing.choices import Choices
        from .indexing.diffs import DiffChoices
        from .indexing.update import UpdateRequest, update

        if unknown := options.keys() - SourceOptions.__annotations__.keys():
            raise TypeError(f"There is no option {min(unknown)!r}.")
        choices = Choices(options.get("main_branch"), options.get("releases"), options.get("changelogs"))
        diff_choices = DiffChoices(options.get("diffs"), options.get("diff_include"), options.get("diff_exclude"))
        requests = [UpdateRequest(location, name, choices, diff_choices) for location, name in targets]
        self.upgrade(progress=progress)
        if self._clone:
            self._clone.reader.dismiss()
        return update(self._engine, requests, progress)

    def _is_folder(self, version: str, *, allowed: bool) -> bool:
        if is_folder(version) and not (allowed and self._takes_paths):
            raise QueryError("Give a release, a tag or a branch. Only the command line can look in a folder.")
        return is_folder(version)

    def _resolved(self, reference: str) -> list[str]:
        references = self._clone.resolve(reference, with_lines=self._takes_paths) if self._clone else [reference]
        # An error may quote only the start of one, where a password could no longer be told.
        return [without_secrets(each) for each in references]

    def _revision(self, version: str) -> str:
        """In a clone, a Go pseudo-version or the like stands for its commit."""
        form = recognise(version) if self._clone else None
        return form.hash if form and form.hash and not form.repository and len(form.word) > len(form.hash) else version

    def _one(self, reference: str) -> str:
        first, *others = self._resolved(reference)
        if others:
            raise QueryError(
                f"Those lines were last changed by {len(others) + 1} commits. `show` lists them. Give one."
            )
        return first

    def _warned(self, answer: _Warning) -> _Warning:
        if self._clone:
            answer["warnings"] += self._clone.warnings
        return answer

    def _snapshot(self, query: str = "", *, insist: bool = False) -> Snapshot:
        try:
            return self._current(query, insist=insist)
        except IndexUnavailableError as error:
            if error.state != "older" or not self._auto_upgrade:
                raise
        with deadline.paused():
            self.upgrade()
        return self._current(query, insist=insist)

    def _current(self, query: str, *, insist: bool) -> Snapshot:
        if self._clone and self._auto_upgrade:
            with_diffs = _waits_for_changed_lines(query, has_reader=bool(self._clone.background))
            self._clone.catch_up(insist=insist, with_diffs=with_diffs)
        return self._engine.snapshot()

    def _verdict(self, answer: Callable[[Snapshot], _Result], query: str = "") -> _Result:
        """Any new commit may be a fix or a revert, so a clone's index must have caught up first."""
        return self._read(answer, query, insist=True)

    def _read(self, answer: Callable[[Snapshot], _Result], query: str = "", *, insist: bool = False) -> _Result:
        """The question is put again after an update, and in a clone also once git has explained a ref."""
        clone = self._clone
        revisions: dict[str, str] = {}
        tries = 1
        while True:
            try:
                snapshot = self._snapshot(query, insist=insist)
                return answer(clone.view(snapshot, revisions) if clone else snapshot)
            except StaleSnapshotError:
                tries += 1
                if tries > _MOST_TRIES:
                    raise
            except MovedRefError:
                if insist or not clone:
                    raise
                insist = True
            except UnknownRefError as unknown:
                commit = clone.commit_of(unknown.name) if clone and unknown.name not in revisions else None
                if not commit:
                    raise
                if insist:  # before that, it may be a tag or a branch that is new
                    revisions[unknown.name] = commit
                insist = True
