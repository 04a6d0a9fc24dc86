"""Tells the main line and the release branches from topic branches."""

import re
from collections.abc import Container, Mapping, Sequence

from ...conventions.versions import BRANCH_FOLDER, MAIN_BRANCHES, RELEASE_BRANCH, REMOTES, version
from ...model.ref_names import without_remote
from ...model.series import Release, Series
from ..ancestry import Ancestry
from ..masks import places_in, union


def find_lines(
    branches: Mapping[str, int], main: str, ancestry: Ancestry, every: Sequence[Series]
) -> dict[str, int | None]:
    """By name, main first and then the newest: the place of the last release that is the branch's own, if any."""
    tips = _one_of_each_name(branches, main, ancestry)
    main_name = without_remote(main)
    side_rows = {name: branches[ref] for name, ref in tips.items() if name != main_name}
    owned = _last_own_releases(side_rows, branches[tips[main_name]], ancestry, every)
    patterns = {_pattern(name) for name in owned}
    others = [name for name in tips.keys() - {main_name} if name in owned or _is_named_as_a_line(name, patterns)]
    others.sort(key=lambda name: (ancestry.fork(branches[tips[name]]), version(name)), reverse=True)
    return {tips[name]: owned.get(name) for name in (main_name, *others)}


def _last_own_releases(
    side_rows: Mapping[str, int], main_row: int, ancestry: Ancestry, every: Sequence[Series]
) -> dict[str, int]:
    """Gives a release's place for each branch on which one was made. The project's own win over a package's."""
    at_place: dict[int, list[str]] = {}
    for name, row in side_rows.items():
        at_place.setdefault(ancestry.place(row), []).append(name)
    tip_mask = union(ancestry.bits[row] for row in side_rows.values())
    latest = {(series.package, release.line): release for series in every for release in series.releases}
    owned: dict[str, int] = {}
    for (package, _), release in latest.items():
        mask = ancestry.masks[ancestry.named[release.place]]
        if mask & ancestry.bits[main_row]:
            continue
        owner = _owner(release, [name for place in places_in(mask & tip_mask) for name in at_place[place]])
        if owner and not (package and owner in owned):
            owned[owner] = release.place
    return owned


def _is_named_as_a_line(name: str, patterns: Container[str]) -> bool:
    return _pattern(name) in patterns or bool(RELEASE_BRANCH.fullmatch(name)) or name in MAIN_BRANCHES[:2]


def _one_of_each_name(branches: Mapping[str, int], main: str, ancestry: Ancestry) -> dict[str, str]:
    """A clone has `origin/1.x`, and may have a `1.x` too. The local one counts unless it lacks commits of the other."""
    tips: dict[str, str] = {}
    for ref in sorted(
        branches, key=lambda ref: (ref != main, not ref.startswith(REMOTES[0]), not ref.startswith(REMOTES))
    ):
        name = without_remote(ref)
        if name not in tips or (
            not ref.startswith(REMOTES) and ancestry.masks[branches[tips[name]]] & ancestry.bits[branches[ref]]
        ):
            tips[name] = ref
    return {name: ref for name, ref in tips.items() if name != "HEAD" or ref == main}


def _owner(release: Release, having: list[str]) -> str | None:
    """Of the branches that contain a release, the one that it was made on. The others were forked from that."""
    numbers = version(release.name).numbers

    def likelihood(name: str) -> tuple[bool, bool, bool, int]:
        spelled = tuple(map(int, re.findall("[0-9]{1,18}", name)))
        is_named_so = bool(RELEASE_BRANCH.fullmatch(name) or BRANCH_FOLDER.match(name) or name in MAIN_BRANCHES)
        has_its_number = bool(spelled) and spelled == numbers[: len(spelled)]
        return has_its_number and is_named_so, has_its_number, is_named_so, -len(name)

    owner = max(sorted(having), key=likelihood, default=None)
    # With a name that says nothing, it may be a topic that outlived the release branch.
    return owner if owner and (any(likelihood(owner)[:3]) or "/" not in owner) else None


def _pattern(name: str) -> str:
    folder = BRANCH_FOLDER.match(name)
    return folder[0] if folder else re.sub("[0-9]+", "0", name)
