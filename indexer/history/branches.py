"""Tells the main line and the release branches from topic branches."""

import re
from collections.abc import Mapping, Sequence

from ..conventions.versions import BRANCH_FOLDER, MAIN_BRANCHES, RELEASE_BRANCH, REMOTES, version
from .ancestry import Ancestry
from .releases import Release, Series
from .tags import without_remote


def find_lines(
    branches: Mapping[str, int], main: str, ancestry: Ancestry, every: Sequence[Series]
) -> dict[str, int | None]:
    """By name, main first and then the newest: the place of the last release that is the branch's own, if any."""
    tips = _one_of_each_name(branches, main, ancestry)
    main_name = without_remote(main)
    main_bit = ancestry.bits[branches[tips[main_name]]]
    bits = {name: ancestry.bits[branches[ref]] for name, ref in tips.items() if name != main_name}
    latest = {(series.package, release.line): release for series in every for release in series.releases}
    owned: dict[str, int] = {}
    for release in latest.values():
        mask = ancestry.masks[ancestry.named[release.place]]
        having = [name for name, bit in bits.items() if mask & bit]
        if not mask & main_bit and (owner := _owner(release, having, bits)):
            owned[owner] = release.place
    patterns = {_pattern(name) for name in owned}
    others = [
        name
        for name in bits
        if name in owned or _pattern(name) in patterns or RELEASE_BRANCH.fullmatch(name) or name in MAIN_BRANCHES[:2]
    ]
    others.sort(key=lambda name: (ancestry.fork(branches[tips[name]]), version(name)), reverse=True)
    return {tips[name]: owned.get(name) for name in (main_name, *others)}


def _one_of_each_name(branches: Mapping[str, int], main: str, ancestry: Ancestry) -> dict[str, str]:
    """A clone has `origin/1.x`, and may have a `1.x` too. The local one counts unless it lacks commits of the other."""
    tips: dict[str, str] = {}
    for ref in sorted(
        branches, key=lambda ref: (ref != main, not ref.startswith(REMOTES[0]), ref == without_remote(ref))
    ):
        name = without_remote(ref)
        if name not in tips or (ref == name and ancestry.masks[branches[tips[name]]] & ancestry.bits[branches[ref]]):
            tips[name] = ref
    return {name: ref for name, ref in tips.items() if name != "HEAD" or ref == main}


def _owner(release: Release, having: list[str], bits: Mapping[str, int]) -> str | None:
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
