"""Chooses, among all of a repository's tags, those that are its releases. docs/changes.md gives the rules in words."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..conventions.versions import Version, version
from .ancestry import Ancestry

_FIRST_YEAR = 1900
_ESTABLISHED = 3  # stable tags that make a scheme more than a stray
_OTHER_PACKAGES_SHARE = 0.1
_ALIAS_SHARE = 0.5
_LAPSE_SHARE = 0.05  # of a family's tags: after a change of spelling, someone still uses the old one now and then


class Tag(NamedTuple):
    version: Version
    row: int
    fork: int  # where it left the main line


class Family(NamedTuple):
    """Tags that are spelled alike."""

    prefix: str  # empty where they name the whole project
    tags: list[Tag]

    @property
    def weight(self) -> tuple[int, int, str]:
        stable = {tag.version.value for tag in self.tags if tag.version.stable}
        return len(stable), len(self.tags), self.tags[0].version.name

    @property
    def span(self) -> tuple[int, int]:
        """From the start of its first release line to that of its last. Patch releases may go on long after."""
        starts = {tag.version.numbers[:2]: tag.fork for tag in reversed(self.tags)}
        return min(starts.values()), max(starts.values())


class Scheme(NamedTuple):
    package: str | None  # None for the whole project
    families: list[Family]  # one after another in time
    alias: Family | None = None  # other names for the same releases


def choose_schemes(
    tags: Mapping[str, int], ancestry: Ancestry, project_name: str, changed: Iterable[str], pattern: str | None
) -> list[Scheme]:
    """`tags` gives each tag's row. `changed` has the prefixes whose folders some commit changed."""
    if pattern:
        tags = {name: tags[name] for name in matching_tags(tags, pattern)}
    found = sorted(Tag(version(name), row, ancestry.fork(row)) for name, row in tags.items())
    numbered = [tag for tag in found if not tag.version.unnumbered]
    folders = set(changed)
    packages = [family for family in _families(numbered, ancestry, "") if family.prefix in folders]
    sizes = sorted(len(family.tags) for family in packages)
    if sum(sizes[:-1]) < max(_OTHER_PACKAGES_SHARE * sum(sizes[-1:]), 1):
        packages = []
    names = {family.prefix for family in packages}
    rest = _families([tag for tag in numbered if tag.version.prefix not in names], ancestry, project_name)
    if pattern and not packages:
        return [Scheme(None, rest)] if rest else []
    root = _root([family for family in rest if not (packages and family.prefix)])
    if root and packages:
        own = [tag for family in root.families for tag in family.tags]
        first, last = min(tag.fork for tag in own), max(tag.fork for tag in own)
        if sum(any(tag.fork > last for tag in family.tags) for family in packages) < 2:
            if len(own) >= _ESTABLISHED or all(tag.fork >= first for family in packages for tag in family.tags):
                return [root]
            root = None
    by_prefix = {family.prefix: family for family in sorted(packages, key=lambda family: family.weight)}
    return [*filter(None, [root]), *(Scheme(prefix, [by_prefix[prefix]]) for prefix in sorted(by_prefix))]


def matching_tags(tags: Iterable[str], patterns: str) -> list[str]:
    """Those with a version, of the tags that match any of the patterns, which have commas between them."""
    wanted = [pattern.strip() for pattern in patterns.split(",")]
    return [tag for tag in tags if any(fnmatchcase(tag, each) for each in wanted) and not version(tag).unnumbered]


def _families(tags: list[Tag], ancestry: Ancestry, project_name: str) -> list[Family]:
    grouped: dict[tuple[str, bool], list[Tag]] = {}
    for tag in tags:
        prefix = "" if tag.version.prefix == project_name else tag.version.prefix
        grouped.setdefault((prefix, tag.version.numbers[0] >= _FIRST_YEAR), []).append(tag)
    return [Family(prefix, _genuine(members, ancestry)) for (prefix, _), members in grouped.items()]


def _genuine(tags: list[Tag], ancestry: Ancestry) -> list[Tag]:
    """Leaves out other variants (`1.2-eol`), second builds (`1.2.0+git`) and floating tags (`v1` on v1.2.0)."""
    counts = Counter(tag.version.variant for tag in tags)
    usual = max(counts, key=lambda variant: (counts[variant] * (2 if variant == "" else 1), variant))
    plain = {tag.version.numbers for tag in tags if tag.version.variant == "" and tag.version.stable}
    kept = [
        tag
        for tag in tags
        if tag.version.variant in (usual, "") or (tag.version.variant == "+" and tag.version.numbers not in plain)
    ]
    # By the first numbers of a version, the refs that contain a longer version which starts so.
    longer: dict[tuple[int, ...], int] = {}
    for tag in kept:
        for length in range(1, tag.version.length) if tag.version.stable else ():
            if length == 1 or any(tag.version.numbers[length:]):
                start = tag.version.numbers[:length]
                longer[start] = longer.get(start, 0) | ancestry.masks[tag.row]
    fixed = (
        tag for tag in kept if not longer.get(tag.version.numbers[: tag.version.length], 0) & ancestry.bits[tag.row]
    )
    return sorted(fixed, key=lambda tag: (tag.version.value, tag.version.name)) or kept


def _root(families: list[Family]) -> Scheme | None:
    if not families:
        return None
    largest = max(family.weight[0] for family in families)

    def standing(family: Family) -> tuple[bool, bool, tuple[int, int, str]]:
        is_own = not family.prefix and family.weight[0] >= min(_ESTABLISHED, largest / _ESTABLISHED)
        is_dotted = 2 * sum(tag.version.length > 1 for tag in family.tags) >= len(family.tags)
        return is_own, is_dotted and family.weight[0] >= min(_ESTABLISHED, largest), family.weight

    first, *others = sorted(families, key=standing, reverse=True)
    chosen, aliases = [first], [family for family in others if _is_alias(family, first)]
    for family in others:
        if family in aliases:
            continue
        if _is_another_era(family, chosen):
            chosen.append(family)
        elif first.prefix and 2 * family.weight[0] > first.weight[0] and not family.prefix.startswith(first.prefix):
            return None  # several products, and nothing says which commit belongs to which
    chosen.sort(key=lambda family: family.span)
    return Scheme(None, chosen, aliases[0] if len(aliases) == 1 else None)


def _is_alias(family: Family, first: Family) -> bool:
    if "/" in family.prefix:  # a sub-module, released in step
        return False
    rows, own = {tag.row for tag in first.tags}, {tag.row for tag in family.tags}
    return len(rows & own) >= _ALIAS_SHARE * max(len(rows), len(own))


def _is_another_era(family: Family, chosen: list[Family]) -> bool:
    """Whether it comes before or after the others, as when a project changes its prefix or its numbering."""
    start, end = min(each.span[0] for each in chosen), max(each.span[1] for each in chosen)
    lapses = int(_LAPSE_SHARE * len(family.tags))
    first, last = family._replace(tags=family.tags[lapses : len(family.tags) - lapses]).span
    if last <= start and first < start:
        earlier, later = family, min(chosen, key=lambda each: each.span)
    elif first >= end and max(tag.fork for tag in family.tags) > end:
        earlier, later = max(chosen, key=lambda each: each.span), family
    else:
        return False
    if family.prefix and not family.weight[0]:  # trial builds have a prefix of their own
        return False
    is_established = not family.prefix or family.weight[0] >= _ESTABLISHED
    if is_established and any(tag.version.length > 1 for tag in family.tags):
        return True
    # A tag or two under another name may be another product's, unless the very next number follows.
    if (own := chosen[0].tags[0].version.prefix) and own in family.prefix:  # `tiny-kite` beside `kite`
        return False
    (major, minor), following = earlier.tags[-1].version.numbers[:2], later.tags[0].version.numbers[:2]
    return continues(earlier, later) and (is_established or following <= (major, minor + 1) or following[1] == 0)


def continues(earlier: Family, later: Family) -> bool:
    """Whether the two share one numbering."""
    before, after = ([tag.version.numbers[:2] for tag in family.tags] for family in (earlier, later))
    late, early = sum(number > after[0] for number in before), sum(number < before[-1] for number in after)
    return min(late / len(before), early / len(after)) <= _LAPSE_SHARE and after[0][0] <= before[-1][0] + 1
