"""The qualifier `follow:`, which asks git for a file's history through its renames."""

from ...errors import QueryError, SourceError
from ...git.revisions import followed
from ...model.record import record_id
from ...model.tree import Node, Terms, term
from ...store.cached import every_name
from ...store.protocol import Snapshot
from ...store.repositories import folder_of


def commits_of_file(snapshot: Snapshot, path: str) -> Node:
    ids: list[str] = []
    for source in snapshot.find(term("path", path)).facets(["repo"])["repo"]:
        names = every_name(snapshot).get(source)
        if not (names and names.branches):
            continue
        head = names.branches.get("HEAD") or names.branches[names.main or min(names.branches)]
        try:
            ids += (record_id(source, commit) for commit in followed(folder_of(snapshot, source), head, path))
        except SourceError:
            message = f"follow: asks git, and the repository of {source} cannot be read here. Use path:."
            raise QueryError(message) from None
    return Terms("id", tuple(ids))
