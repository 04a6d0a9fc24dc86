"""Lets a question name what no tag or branch does: another worktree's HEAD, or a revision such as HEAD~3."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from .. import deadline
from ..model.presence import Presences
from ..model.ref_names import TAG_DIGITS
from ..store.cached import names_of, presences_of, seen_from
from ..store.protocol import Snapshot, SourceInfo


def with_revisions(snapshot: Snapshot, info: SourceInfo, head: str | None, revisions: Mapping[str, str]) -> Snapshot:
    """`revisions` has a commit for each name. A `head` that is too new for the index gets no name."""
    names = names_of(snapshot, info.name)
    presences = presences_of(snapshot, info.name)
    if not presences.places.keys() >= set(revisions.values()):
        presences = _linked_with(snapshot, info, revisions.values())
    named = {"HEAD": head} if head and head in presences.places else {}
    named.update(revisions)
    branches = {name: commit for name, commit in names.branches.items() if name != "HEAD"}
    branches |= {name: commit[:TAG_DIGITS] for name, commit in named.items()}
    return seen_from(
        snapshot, info, replace(names, branches=branches, revisions=list(revisions)), presences.with_names(named)
    )


def _linked_with(snapshot: Snapshot, info: SourceInfo, commits: Collection[str]) -> Presences:
    """Links in memory as if a topic branch stood at each commit. The index stays as it is."""
    from ..git.log import read_commits
    from ..history.presences import pack_presences  # slow to load
    from ..indexing.source_update import SourceUpdate

    update = SourceUpdate.of_stored(snapshot, info.name)
    revisions = [*commits, *(f"^{head}" for head in update.refs.heads)]
    unseen = read_commits(Path(info.location), revisions, update.refs.shallow, lambda _: None, with_paths=True)
    update.refs = update.refs._replace(heads=[*update.refs.heads, *commits])
    with update.taking(unseen, None, lambda *_: None):
        deadline.check()
        return Presences(pack_presences(info.name, update.link(snapshot)))
