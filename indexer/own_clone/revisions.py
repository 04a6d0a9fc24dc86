"""Lets a question name what no tag or branch does: another worktree's HEAD, or a revision such as HEAD~3."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from .. import deadline
from ..engines.protocol import Snapshot, SourceInfo
from ..history.presence import Presences
from ..history.ref_names import TAG_DIGITS
from ..query.refs import names_of, presences_of, seen_from


def with_revisions(snapshot: Snapshot, info: SourceInfo, head: str | None, revisions: Mapping[str, str]) -> Snapshot:
    """`revisions` has a commit for each name. A `head` that is too new for the index gets no name."""
    names, presences = names_of(snapshot, info.name), presences_of(snapshot, info.name)
    if not presences.places.keys() >= set(revisions.values()):
        presences = _linked_with(snapshot, info, revisions.values())
    named = {**({"HEAD": head} if head and head in presences.places else {}), **revisions}
    branches = {name: commit for name, commit in names.branches.items() if name != "HEAD"}
    branches |= {name: commit[:TAG_DIGITS] for name, commit in named.items()}
    return seen_from(
        snapshot, info, replace(names, branches=branches, revisions=list(revisions)), presences.with_names(named)
    )


def _linked_with(snapshot: Snapshot, info: SourceInfo, commits: Collection[str]) -> Presences:
    """Links the history again in memory, as if a topic branch stood at each commit. The index stays as it is."""
    from ..history.results import pack_presences  # slow to load
    from ..indexing.source_update import SourceUpdate, stored_databases
    from ..sources.git_log import read_commits

    update = SourceUpdate.stored(snapshot, info.name)
    revisions = [*commits, *(f"^{head}" for head in update.refs.heads)]
    unseen = read_commits(Path(info.location), revisions, update.refs.shallow, lambda _: None, with_paths=True)
    update.refs = replace(update.refs, heads=[*update.refs.heads, *commits])
    with update.taking(unseen, None, lambda *_: None):
        deadline.check()
        return Presences(pack_presences(info.name, update.linked(stored_databases(snapshot))))
