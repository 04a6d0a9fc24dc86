"""The records that a reference or an advisory's id names, as filters."""

from ..conventions.advisories import as_advisory
from ..conventions.forges import forge_at, project_key
from ..model.tree import EVERYTHING, NOTHING, Node, Prefix, Terms, all_of, any_of, term
from ..store.cached import flaws_of
from ..store.protocol import Snapshot, SourceInfo
from ..store.schema.document import NO_PROJECT
from .forms import Reference

_SHORTEST_STORED_HASH = 7
# So many digits do not start an unrelated commit by chance. They name the same one in a fork or under an old name.
_TELLING_DIGITS = 12
_MOST_PROJECTS = 10_000


def advisory_named(snapshot: Snapshot, text: str) -> tuple[str, ...]:
    """Gives its ids, the one that was typed first, or none for a text that is no advisory's id."""
    name = as_advisory(text)
    flaws = (flaws_of(snapshot, source).named(name or text) for source in snapshot.sources if "-" in text)
    aliases = [alias for flaw in flaws if flaw for alias in flaw.ids]
    return tuple(dict.fromkeys([name or text, *aliases])) if name or aliases else ()


def hash_filter(prefix: str) -> Node:
    """Also finds a record whose log gave fewer digits than the user did."""
    prefix = prefix.lower()
    shorter = tuple(prefix[:digits] for digits in range(_SHORTEST_STORED_HASH, len(prefix)))
    return any_of(Prefix("hash", prefix), *([Terms("hash", shorter)] if shorter else []))


def commit_filter(snapshot: Snapshot, digits: str, repository: str | None) -> Node:
    """A short hash of another repository names nothing here, whatever it starts."""
    if not repository:
        return hash_filter(digits)
    # A mirror's records have the project of their upstream, and hashes of their own.
    ours = any_of(repository_filter(snapshot, repository), term("repo", *sources_at(snapshot, repository)))
    if len(digits) >= _TELLING_DIGITS:
        return any_of(Prefix("hash", digits), all_of(hash_filter(digits), ours))
    return all_of(hash_filter(digits), ours)


def pull_filter(snapshot: Snapshot, reference: Reference) -> Node:
    """On GitHub and Gitea, the issue of a pull request's number is that pull request."""
    if reference.number_of == "issue" and forge_at(f"//{reference.repository}") not in ("github", "gitea"):
        return NOTHING
    return all_of(term("pr", str(reference.number)), repository_filter(snapshot, reference.repository))


def fixes_filter(snapshot: Snapshot, reference: Reference) -> Node:
    """The changes that close an issue, from within its project or from another."""
    if not reference.repository:
        return term("fixes", str(reference.number))
    own = all_of(term("fixes", f"#{reference.number}"), repository_filter(snapshot, reference.repository))
    host, _, path = reference.repository.partition("/")
    name = path if "." in host and path else reference.repository
    return any_of(own, term("fixes", f"{name}#{reference.number}"))


def repository_filter(snapshot: Snapshot, repository: str | None) -> Node:
    """The records that use a repository's numbers."""
    if not repository:
        return EVERYTHING
    projects = [key for key in snapshot.vocabulary("project", "", _MOST_PROJECTS) if _is_at(key, repository)]
    options: list[Node] = [term("project", *projects)] if projects else []
    if sources := sources_at(snapshot, repository):
        own = term("repo", *sources)
        options.append(all_of(own, term("project", NO_PROJECT)) if "/" in repository else own)
    return any_of(*options) if options else NOTHING


def sources_at(snapshot: Snapshot, repository: str) -> list[str]:
    return [name for name, info in snapshot.sources.items() if _is_source_at(info, repository)]


def _is_source_at(source: SourceInfo, repository: str) -> bool:
    """Of a source with no remote, only the name tells which project it is. That of a saved log ends in a suffix."""
    name = source.name.lower()
    if source.project:
        return name == repository or _is_at(project_key(source.project), repository)
    return repository.rpartition("/")[2] in (name, name.partition(".")[0])


def _is_at(project: str, repository: str) -> bool:
    return f"/{project}".endswith(f"/{repository}")
