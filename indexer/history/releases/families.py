"""Groups tags that are spelled alike into families, and leaves out those that only look like releases."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...conventions.versions import Version, as_pre_release
from ..ancestry import Ancestry

_FIRST_YEAR = 1900


class Tag(NamedTuple):
    version: Version
    row: int
    fork: int  # where it left the main line


class Family(NamedTuple):
    prefix: str  # empty where they name the whole project
    tags: list[Tag]  # in version order

    @property
    def stable(self) -> list[Tag]:
        return list({tag.version.value: tag for tag in self.tags if tag.version.stable}.values())

    @property
    def weight(self) -> tuple[int, int, str]:
        return len(self.stable), len(self.tags), self.tags[0].version.name

    @property
    def span(self) -> tuple[int, int]:
        """From the start of its first release line to that of its last. Patch releases may go on long after."""
        starts = {tag.version.numbers[:2]: tag.fork for tag in reversed(self.tags)}
        return min(starts.values()), max(starts.values())


def find_families(tags: Iterable[Tag], ancestry: Ancestry, project_name: str) -> list[Family]:
    """`tide-db` and `TideDB` are one prefix. Years are a family apart from other numbers."""
    grouped: dict[tuple[str, bool], list[Tag]] = {}
    for tag in tags:
        name = _letters(tag.version.prefix)
        if name == _letters(project_name):
            name = ""
        is_year = tag.version.numbers[0] >= _FIRST_YEAR
        grouped.setdefault((name, is_year), []).append(tag)
    families = []
    for (name, _), members in grouped.items():
        prefix = members[0].version.prefix if name else ""
        families.append(Family(prefix, in_order(_genuine(_with_stages(members, ancestry), ancestry))))
    return families


def in_order(tags: Iterable[Tag]) -> list[Tag]:
    return sorted(tags, key=lambda tag: (tag.version.value, tag.version.name))


def contains(ancestry: Ancestry, later: Tag, earlier: Tag) -> bool:
    return bool(ancestry.masks[earlier.row] & ancestry.bits[later.row])


def _letters(name: str) -> str:
    return re.sub("[-_.]", "", name.lower())


def _with_stages(tags: list[Tag], ancestry: Ancestry) -> list[Tag]:
    """`1.1b` and `2.0.0-0` come before their release, unless they follow it, or the project spells all so."""
    plain = {tag.version.numbers: tag for tag in tags if tag.version.stable and not tag.version.suffix}
    is_usual = 2 * sum(bool(tag.version.stable and tag.version.suffix) for tag in tags) > len(tags)

    def is_early(tag: Tag) -> bool:
        release = plain.get(tag.version.numbers)
        return not (contains(ancestry, tag, release) if release else is_usual)

    return [
        tag._replace(version=early) if (early := as_pre_release(tag.version)) and is_early(tag) else tag for tag in tags
    ]


def _genuine(tags: list[Tag], ancestry: Ancestry) -> list[Tag]:
    """Leaves out other variants (`1.2-eol`), second builds (`1.2.0+git`) and placeholders (`1.999.0`)."""
    counts = Counter(tag.version.variant for tag in tags)
    usual = max(counts, key=lambda variant: (counts[variant] * (2 if variant == "" else 1), variant))
    plain = {tag.version.numbers for tag in tags if tag.version.variant == "" and tag.version.stable}
    early = {tag.version.value for tag in tags if tag.version.variant == "" and not tag.version.stable}
    lines = {tag.version.numbers[:2] for tag in tags}

    def is_genuine(version: Version) -> bool:
        major, minor = version.numbers[:2]
        is_placeholder = re.fullmatch("99+", str(minor)) and (major, minor - 1) not in lines
        is_second_build = version.numbers in plain if version.stable else version.value in early
        is_own_build = version.variant == "+" and not is_second_build
        return not is_placeholder and (version.variant in (usual, "") or is_own_build)

    return _without_floating([tag for tag in tags if is_genuine(tag.version)], ancestry) or tags


def _without_floating(tags: list[Tag], ancestry: Ancestry) -> list[Tag]:
    """`v1` floats if it contains a longer version that starts so, such as v1.2.0."""
    longer: dict[tuple[int, ...], int] = {}
    for tag in tags:
        if not tag.version.stable:
            continue
        for length in range(1, tag.version.length):
            if length == 1 or any(tag.version.numbers[length:]):
                start = tag.version.numbers[:length]
                longer[start] = longer.get(start, 0) | ancestry.masks[tag.row]
    return [
        tag for tag in tags if not longer.get(tag.version.numbers[: tag.version.length], 0) & ancestry.bits[tag.row]
    ]
