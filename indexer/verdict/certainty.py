"""What keeps `has` from knowing, or should be said beside an answer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import MovedRefError, QueryError, SourceError
from ..git.revisions import commit_of, current_commits, lies_between
from ..lookup.relatives import by_keys
from ..model.record import Record
from ..model.ref_set import RefSet
from ..store.cached import every_name, names_of, presences_of
from ..store.protocol import Snapshot, state_of_databases
from ..store.repositories import folder_of
from ..wording import DEEPEN


@contextmanager
def blaming_the_cut(snapshot: Snapshot) -> Iterator[None]:
    """What is not found in a shallow clone has most likely not been fetched."""
    try:
        yield
    except QueryError as error:
        if any(names.shallow for names in every_name(snapshot).values()):
            error.args = (f"{error}\nThe clone is shallow. {DEEPEN}",)
        raise


def check_unmoved(snapshot: Snapshot, source: str, typed: str, ref: str) -> list[str]:
    """Raises if the repository has the ref elsewhere by now. Returns warnings."""
    info, names = snapshot.sources[source], names_of(snapshot, source)
    if info.kind != "repository":  # the clone of a URL moves only together with the index
        return []
    folder, is_tag = Path(info.location), ref in names.commits
    full_names = [f"refs/tags/{ref}"] if is_tag else [f"refs/heads/{ref}", f"refs/remotes/{ref}", f"refs/{ref}"]
    try:
        # What was typed may name a newer ref, as a local branch hides the remote one.
        now = commit_of(folder, typed) or next(filter(None, current_commits(folder, full_names)), None)
    except SourceError:
        return [] if is_tag else [f"The repository cannot be read here, so this is {ref} as of {info.indexed_at}."]
    if not (now and now.startswith(names.commit_of(ref))):
        raise MovedRefError(f"{ref} has moved since it was indexed. Run `commitdex index`, and ask again.")
    return []


def check_joined(snapshot: Snapshot, source: str) -> list[str]:
    if snapshot.sources[source].joined_with == state_of_databases(snapshot.sources):
        return []
    return [f"The advisories have changed since {source} was last linked. Run `commitdex index`."]


def doubt_from_the_cut(snapshot: Snapshot, source: str, ref: str, decisive: Record | None) -> str | None:
    """Says so if a shallow clone's cut may hide the answer. `decisive` is the copy or the revert that was found."""
    names, presences, info = names_of(snapshot, source), presences_of(snapshot, source), snapshot.sources[source]
    cuts = by_keys(snapshot, source, names.shallow)
    is_cut = any(presences.places[ref] in presences.of(cut.serial).contains for cut in cuts)
    if is_cut and decisive:
        with suppress(SourceError):
            folder = folder_of(snapshot, info.name)
            is_cut = lies_between(folder, decisive.merged_by or decisive.entry.key, names.commit_of(ref), names.shallow)
    return f"The clone is shallow, and its cut may hide whether {ref} has this. {DEEPEN}" if is_cut else None


def history_warnings(snapshot: Snapshot, source: str, *, needs_main: bool = False) -> list[str]:
    names = names_of(snapshot, source)
    warnings = []
    if names.shallow:
        warnings.append(f"The clone is shallow, so older commits and their backports are not known. {DEEPEN}")
    if names.main_is_guess and needs_main:
        warnings.append(
            f"The clone names no default branch, so {names.main} was taken for the main line. Fetch the default "
            "branch and run `git remote set-head origin --auto`, or index with --main-branch."
        )
    return warnings


def other_meanings(snapshot: Snapshot, source: str, typed: str, ref: str, in_effect: RefSet) -> Iterator[str]:
    """`7.0` is a branch to git, and may be the release 7.0.0 to whoever typed it."""
    names, presences = names_of(snapshot, source), presences_of(snapshot, source)
    if names.is_branch(ref) and presences.places[ref] in in_effect and typed.lstrip("v")[:1].isdigit():
        for release in names.spelled(typed):
            if presences.places[release] not in in_effect:
                yield f"{typed} was read as the branch. The release {release} does not have it."
