"""What an index holds."""

from ..model.ref_names import RefNames
from ..model.tree import term
from ..store.cached import names_of, presences_of
from ..store.packs.pack import DiffState
from ..store.protocol import Snapshot, SourceInfo
from ..types import Changelog, Diffs, Source, Status


def status(snapshot: Snapshot) -> Status:
    having = {name: snapshot.find(term("has", name)).facets(["repo"])["repo"] for name in ("sig", "note")}
    names = {name: names_of(snapshot, name) for name in snapshot.sources}
    sources: list[Source] = [
        {
            "name": name,
            "kind": info.kind,
            "location": info.location,
            "project": info.project,
            "records": info.records,
            "with_sig": having["sig"].get(name, 0),
            "with_note": having["note"].get(name, 0),
            "advisories": info.advisories,
            "newest_tag": info.newest_tag,
            "releases": list(names[name].scheme),
            "main_branch": names[name].main,
            "release_branches": list(presences_of(snapshot, name).lines)[1:] if info.is_repository else [],
            "overridden": list(names[name].chosen),
            "changelogs": _changelogs(names[name]),
            "diffs": _diffs(info),
            "indexed_at": info.indexed_at,
            "needs_refresh": info.needs_refresh,
            "error": info.error or ("Its last update has not finished." if info.incomplete else None),
        }
        for name, info in sorted(snapshot.sources.items())
    ]
    return {
        "format": snapshot.version.format,
        "size": snapshot.size(),
        "records": sum(info.records for info in snapshot.sources.values()),
        "with_sig": sum(having["sig"].values()),
        "with_note": sum(having["note"].values()),
        "sources": sources,
    }


def _changelogs(names: RefNames) -> list[Changelog]:
    return [
        {
            "path": path,
            "entries": entries,
            "placed": placed,
            "generated": bool(generated),
            "problem": names.changelog_problems.get(path),
        }
        for path, (entries, placed, generated) in names.changelogs.items()
    ]


def _diffs(info: SourceInfo) -> Diffs | None:
    if not info.diffs:
        return None
    state = DiffState(**info.diffs)
    return {
        "complete": state.fingerprint == info.fingerprint and not state.problem,
        "commits": state.commits,
        "size": sum(size for _, size in state.packs),
        "left_out": dict(sorted(state.left_out.items())),
        "include": state.include,
        "exclude": state.exclude,
        "problem": state.problem,
    }
