"""Finds what an audit could not see. Any of it rules out an all-clear."""

from collections.abc import Iterator, Sequence

from ...conventions.ecosystems import COMMITS, ecosystem_of_project
from ...conventions.manifests import may_publish
from ...errors import SourceError
from ...git.objects import paths_in
from ...model.advisory import Database
from ...model.refs import Refs
from ...store.cached import flaws_of, names_of
from ...store.protocol import ADVISORIES, Snapshot
from ...store.repositories import folder_of
from ...verdict.certainty import check_joined, history_warnings
from ...wording import counted


def blind_spots(snapshot: Snapshot, source: str, ref: str | None, *, knows_advisories: bool) -> list[str]:
    """Each is a sentence with its remedy. `ref` is a version whose files tell the project's ecosystem."""
    found = [*check_joined(snapshot, source), *history_warnings(snapshot, source), *_stale_sources(snapshot, source)]
    if unread := flaws_of(snapshot, source).unread:
        found.append(f"{counted(len(unread), 'file')} of advisories could not be read, such as {unread[0]}.")
    if not knows_advisories:
        found += _lacking_database(snapshot, source, ref)
    return found


def _databases(snapshot: Snapshot) -> list[str]:
    return [name for name, info in sorted(snapshot.sources.items()) if info.kind == ADVISORIES]


def _stale_sources(snapshot: Snapshot, source: str) -> Iterator[str]:
    # The text of a source's error can hold local paths, so it is left to `status`.
    for name in (source, *_databases(snapshot)):
        info = snapshot.sources[name]
        if info.error or info.incomplete:
            yield f"The last refresh of {name} failed, so advisories may be missing. `commitdex status` says why."
        elif info.needs_refresh:
            yield f"{name} was read for an older format, so advisories may be missing. Run `commitdex index`."


def _lacking_database(snapshot: Snapshot, source: str, ref: str | None) -> list[str]:
    """That no advisory is known says something only if a database that would list one was read."""
    if not _databases(snapshot):
        return ["No advisory database is indexed. Add that of the project's ecosystem with `commitdex index`."]
    if flaws_of(snapshot, source).every:  # a database has the project, though with withdrawn advisories alone
        return []
    try:
        paths = paths_in(folder_of(snapshot, source), names_of(snapshot, source).commit_of(ref)) if ref else []
    except SourceError:
        return [f"The files of {source} cannot be read here, so it is not known which database it needs."]
    ecosystem = ecosystem_of_project(paths)
    if names_of(snapshot, source).is_partial and (unread := _unread_name(snapshot.refs(source), ecosystem, paths)):
        return [f"The clone is partial, and lacks the {unread}. Clone it without --filter."]
    if any(ecosystem in _ecosystems_in(snapshot.blob(name, ADVISORIES)) for name in _databases(snapshot)):
        return []
    return [f"No database of {ecosystem} advisories is indexed. Add one with `commitdex index`."]


def _unread_name(refs: Refs, ecosystem: str, paths: Sequence[str]) -> str | None:
    """Tells what would say under which name a database lists the project."""
    if ecosystem == "Go":
        return None if refs.go_roots else "go.mod that names its module"
    return "manifests that name its packages" if not refs.published and any(map(may_publish, paths)) else None


def _ecosystems_in(stored: bytes) -> set[str]:
    found = set[str]()
    for advisory in Database.from_bytes(stored).advisories:
        named = {affected.ecosystem for affected in advisory.affected if affected.ecosystem}
        found |= named
        if advisory.git_ranges and not named:
            found.add(COMMITS)
    return found
