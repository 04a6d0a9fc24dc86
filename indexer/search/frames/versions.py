"""Reads which release printed a trace from the paths at which the project was installed."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...conventions.installed import Installed, installed_at
from ...errors import SourceError
from ...model.ref_names import RefNames
from ...parse.traces import Place
from .candidates import candidates, files_of
from .ownership import Ownership

_MOST_TAGS_READ = 4  # the numbers of other packages may be tags of ours too, and each costs a listing of its files


def release_in_paths(
    places: Sequence[Place], names: RefNames, folder: Path, ownership_at: Callable[[str], Ownership]
) -> str | None:
    """A release counts if a frame with its number is in a file of that release."""
    by_package: dict[Installed, list[Place]] = {}
    for place in places:
        installed = installed_at(place.path)
        if installed and installed.version:
            by_package.setdefault(installed._replace(path=""), []).append(place)
    options = [(installed, tag) for installed in by_package if (tag := _tag(installed, names))]
    named = ownership_at("")
    options.sort(key=lambda option: not named.has_our_name(option[0]))
    for installed, tag in options[:_MOST_TAGS_READ]:
        commit = names.commit_of(tag)
        try:
            files = files_of(folder, commit)
        except SourceError:
            return tag if named.has_our_name(installed) else None
        ownership = ownership_at(commit)
        paths = (path for place in by_package[installed] for path in candidates(place, files, ownership))
        if any(ownership.has_its_number(installed, path) for path in paths):
            return tag
    return None


def _tag(installed: Installed, names: RefNames) -> str | None:
    """A repository of several packages puts their names before their numbers."""
    package, number = installed.package, installed.version or ""
    for tag in (f"{package}@{number}", f"{package}-v{number}", f"{package}-{number}", f"v{number}", number):
        if tag in names.commits:
            return tag
    spelled = names.spelled(number)
    return spelled[0] if len(spelled) == 1 else None
