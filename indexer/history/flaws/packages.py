"""Tells which packages of the databases are a repository's own, and which tags are their versions.

A package is ours if it has the project's address, or the name in one of its manifests; if it has the project's name and
versions, and its links lead to no other project; if one of our releases fixes it, soon after a commit that it cites; or
if its advisory calls the project its home.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...conventions.ecosystems import go_module_in, package_name, project_of
from ...conventions.forges import project_key
from ...conventions.manifests import NUMBERED_BY_THE_BUILD, Published, spelled
from ...conventions.versions import version
from ...model.advisory import Advisory, Affected
from ...model.refs import Refs
from ...model.series import Release, Series
from ..structure import Structure
from .citations import Citations
from .ordering import Identity, identity

_HOME = re.compile(r"https?://([^/]+/[^/]+/[^/]+)/(?:security/advisories/|commit/|pull/|releases/)")
_SOON = 365 * 86_400

Tags = Mapping[Identity, str]  # a package's tags, by their versions


class Package(NamedTuple):
    affected: Affected
    tags: Tags


class OwnPackages:
    def __init__(self, structure: Structure, name: str, refs: Refs, every: Sequence[Advisory]) -> None:
        self._structure, self._citations = structure, Citations(structure)
        self._project = project_key(structure.project or "")
        self._name = package_name("", (self._project or name).rpartition("/")[2])
        self._go_roots = [*refs.go_roots, *filter(None, [self._project])]
        self._published = {(each.ecosystem, each.name): each for each in refs.published or ()}
        self._groups = {name.partition(":")[0] for ecosystem, name in self._published if ecosystem == "Maven"}
        self._by_series = _by_series(structure.releases.series)
        self._by_folder = _by_folder(structure.releases.tags)
        self._own: dict[tuple[str, str], Tags] = {}
        # One advisory that shows a package to be ours does so for all the others.
        for advisory in every:
            for affected in advisory.affected:
                is_open = affected.package and not self._own.get(_key(affected))
                if is_open and (tags := self._tags_of_named(advisory, affected)) is not None:
                    self._own[_key(affected)] = tags

    def of(self, advisory: Advisory) -> list[Package]:
        found = []
        for affected in advisory.affected:
            if _key(affected) in self._own:
                found.append(Package(affected, self._own[_key(affected)]))
            elif not affected.package and self._speaks_of_us(advisory, affected):
                found.append(Package(affected, self._by_series.get(None, {})))
        return found or self._at_home_here(advisory)

    def _at_home_here(self, advisory: Advisory) -> list[Package]:
        """The advisory gives our address as its package's home, as GitHub's do. Not every manifest can be read."""
        homes = (project_key(url) for kind, url in advisory.links if kind == "PACKAGE")
        if not (self._project and any(f"{home}/".startswith(f"{self._project}/") for home in homes)):
            return []
        tags = self._by_series.get(None, {})
        named = (each for each in advisory.affected if package_name(each.ecosystem, each.package))
        return [Package(each, tags if _are_all_among(tags, each.fixed) else {}) for each in named]

    def _speaks_of_us(self, advisory: Advisory, affected: Affected) -> bool:
        """Versions with no package are those of the repository beside them, or else of the one with the fix."""
        if affected.repositories:
            return self._has_our_range(advisory, affected)
        return self._project in _homes(advisory) or bool(self._citations.rows(self._citations.cited(advisory, "FIX")))

    def _has_our_range(self, advisory: Advisory, affected: Affected) -> bool:
        return any(address in affected.repositories for address, _ in self._citations.git_ranges(advisory))

    def _tags_of_named(self, advisory: Advisory, affected: Affected) -> Tags | None:
        """A package is ours by its address, a manifest, its name and versions, or a fix that its release has."""
        if affected.ecosystem == "Go" and (tags := self._tags_of_go_module(affected.package)) is not None:
            return tags
        # A distribution's package has no name here, since it numbers versions in its own way.
        name = package_name(affected.ecosystem, affected.package)
        owner = next((each for each in self._by_series if each and package_name("", each) == name), None)
        if name and (tags := self._by_series.get(owner)):
            if (owner or name == self._name) and self._is_more_than_a_namesake(advisory, affected, tags):
                return tags
            if self._follows_a_fix(advisory, _among(tags, affected.fixed)):
                return tags
        return self._tags_of_published(advisory, affected, owner)

    def _tags_of_published(self, advisory: Advisory, affected: Affected, owner: str | None) -> Tags | None:
        """Gives no tags for a package with numbers of its own that nobody tags. Its flaws are ours all the same."""
        published = self._manifest_of(advisory, affected)
        if not published:
            return None
        tags = self._by_series.get(owner, {})
        is_unnumbered = published.ecosystem in NUMBERED_BY_THE_BUILD and not published.version
        if not (owner or self._has_our_numbers(published) or (is_unnumbered and _are_all_among(tags, affected.fixed))):
            tags = {}
        # An application or an example may bear the name of a stranger's package, but hardly its group too.
        if published.ecosystem == "Maven" or self._links_here(advisory):
            return tags
        return tags if (tags or is_unnumbered) and not self._is_at_home_elsewhere(advisory) else None

    def _manifest_of(self, advisory: Advisory, affected: Affected) -> Published | None:
        name = spelled(affected.ecosystem, affected.package)
        if affected.ecosystem != "Maven":
            return self._published.get((affected.ecosystem, name))
        # Gradle may set the group in another file, and put the project's name before that of a module's folder.
        group, _, artifact = name.partition(":")
        artifacts = [artifact, f"{artifact}-".removeprefix(f"{self._name}-")[:-1]]
        groups = [group, ""] if group in self._groups or self._links_here(advisory) else [group]
        found = (self._published.get(("Maven", f"{one}:{other}")) for one in groups for other in artifacts)
        return next(filter(None, found), None)

    def _links_here(self, advisory: Advisory) -> bool:
        return bool(self._project) and any(f"//{self._project}/" in f"{url.lower()}/" for _, url in advisory.links)

    def _has_our_numbers(self, published: Published) -> bool:
        """Whether its version is on the line of the project's highest release, or is that of the top's manifest."""
        if published.is_in_step or published.name == self._name:
            return True
        if not published.version:
            return False
        stable = [each for each in map(version, self._by_series.get(None, {}).values()) if each.stable]
        ours = [version(each.version) for each in self._published.values() if each.is_in_step and each.version]
        ours += sorted(stable, key=lambda each: each.value)[-1:]
        return any(version(published.version).numbers[:2] == each.numbers[:2] for each in ours)

    def _is_at_home_elsewhere(self, advisory: Advisory) -> bool:
        """A project keeps its name when it is forked, or moves to another owner."""
        names = {package_name("", home.rpartition("/")[2]) for home in _homes(advisory)}
        return bool(names) and self._name not in names

    def _tags_of_go_module(self, path: str) -> Tags | None:
        """A module in a folder has tags of its own. Any other path below the root is a part of the module above."""
        folders = (folder for root in self._go_roots if (folder := go_module_in(root, path)) is not None)
        folder = next(folders, None)
        if folder is None:
            return None
        while folder and folder not in self._by_folder:
            folder = folder.rpartition("/")[0]
        return self._by_folder[folder] if folder else self._by_series.get(None, {})

    def _is_more_than_a_namesake(self, advisory: Advisory, affected: Affected, tags: Tags) -> bool:
        address, homes = project_of(affected.package), _homes(advisory)
        if address == self._project or self._project in homes or self._has_our_range(advisory, affected):
            return True
        if address or self._is_at_home_elsewhere(advisory):
            return False
        return bool(_among(tags, [*affected.fixed, *affected.versions]))

    def _follows_a_fix(self, advisory: Advisory, fixed_tags: Sequence[str]) -> bool:
        if not fixed_tags:
            return False
        citations, table = self._citations, self._structure.table
        names = [*citations.cited(advisory, "FIX"), *citations.cited(advisory, "WEB"), *citations.range_fixes(advisory)]
        dates = [table.dates[self._structure.releases.tags[tag]] for tag in fixed_tags]
        return any(0 <= date - table.authored[row] <= _SOON for row in citations.rows(names) for date in dates)


def _key(affected: Affected) -> tuple[str, str]:
    return affected.ecosystem, affected.package.lower()


def _homes(advisory: Advisory) -> set[str]:
    return {found[1].lower() for _, url in advisory.links if (found := _HOME.match(url))}


def _among(tags: Tags, versions: Iterable[str]) -> list[str]:
    return [tags[key] for key in map(identity, versions) if key in tags]


def _are_all_among(tags: Tags, versions: Sequence[str]) -> bool:
    return bool(versions) and len(_among(tags, versions)) == len(versions)


def _by_series(every: Sequence[Series]) -> dict[str | None, Tags]:
    project = [release for series in every if series.package is None for release in series.releases]
    return {
        series.package: _tags_of([*(_shared_releases(project, series) if series.package else ()), *series.releases])
        for series in every
    }


def _tags_of(releases: Iterable[Release]) -> Tags:
    return {identity(name): name for release in releases for name in (*release.other_names, release.name)}


def _shared_releases(project: Sequence[Release], package: Series) -> Iterator[Release]:
    """Yields the project's releases that were the package's too: those whose count one of its own tags carries on."""
    stable = [each for each in project if each.stable]
    own = [each for each in package.releases if each.stable]
    for previous, release in zip([None, *own], own, strict=False):
        earlier = [each for each in stable if each.date < release.date]
        if not (earlier and _is_the_next(earlier[-1].name, release.name)):
            continue
        for each in project:
            is_later = not previous or (each.date > previous.date and identity(each.name) > identity(previous.name))
            if is_later and each.place != release.place and identity(each.name) < identity(release.name):
                yield each


def _is_the_next(tag: str, later: str) -> bool:
    major, minor, patch = version(tag).numbers[:3]
    return version(later).numbers[:3] in ((major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0))


def _by_folder(tags: Iterable[str]) -> dict[str, dict[Identity, str]]:
    """Groups the tags that are spelled as Go's are, such as `sdk/v1.2.3`."""
    found: dict[str, dict[Identity, str]] = {}
    for tag in sorted(tags):
        folder, _, last = tag.rpartition("/")
        if folder and last.startswith("v") and version(last).length == 3:
            found.setdefault(folder.lower(), {})[identity(last)] = tag
    return found
