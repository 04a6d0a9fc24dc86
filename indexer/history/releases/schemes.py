"""Chooses, among the families of tags, those that are releases. docs/changes.md gives the rules in words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from ...conventions.versions import matching_tags, version
from ..ancestry import Ancestry
from ..thresholds import ESTABLISHED
from .families import Family, Tag, find_families, in_order


class Scheme(NamedTuple):
    package: str | None  # None for the whole project
    families: list[Family]  # one after another in time, each with a numbering of its own
    alias: Family | None = None  # other names for the same releases


def choose_schemes(
    tags: Mapping[str, int], ancestry: Ancestry, project_name: str, folders: Set[str], pattern: str | None
) -> list[Scheme]:
    """The project's own comes first. `folders` has the prefixes of tags whose folder some commit changed."""
    numbered = (
        Tag(version(name), tags[name], ancestry.fork(tags[name])) for name in matching_tags(tags, pattern or "*")
    )
    families = find_families(sorted(numbered), ancestry, project_name)
    packages, others = _packages_and_others(families, folders)
    if pattern and not packages:
        return [Scheme(None, others)] if others else []
    own = _own_scheme([family for family in others if not (packages and family.prefix)])
    if not own:
        return _package_schemes(packages)
    return [own, *_package_schemes(family for family in packages if not _is_in_step(family, own))]


def _packages_and_others(families: list[Family], folders: Set[str]) -> tuple[list[Family], list[Family]]:
    packages = [family for family in families if family.prefix in folders]
    others = [family for family in families if family.prefix not in folders]
    has_own_releases = any(len(family.stable) >= ESTABLISHED and not family.prefix for family in others)
    if len(packages) == 1 and not has_own_releases:
        return [], families  # a folder happens to be named as the project is
    return packages, others


def _package_schemes(families: Iterable[Family]) -> list[Scheme]:
    """Of two families with one prefix, the weightier counts."""
    by_prefix = {family.prefix: family for family in sorted(families, key=lambda family: family.weight)}
    return [Scheme(prefix, [by_prefix[prefix]]) for prefix in sorted(by_prefix)]


def _is_in_step(family: Family, scheme: Scheme) -> bool:
    """Whether most of its releases are made together with the project's."""
    together = {(tag.row, tag.version.numbers[1:]) for each in scheme.families for tag in each.tags}
    return 2 * sum((tag.row, tag.version.numbers[1:]) in together for tag in family.tags) >= len(family.tags)


def _own_scheme(families: list[Family]) -> Scheme | None:
    if not families:
        return None
    first, *others = _likeliest_first(families)
    first, twins = _without_twins(first)
    aliases = [family for family in others if _is_alias(family, first)]
    if twins:
        aliases.append(twins)
    chosen = [first]
    for family in others:
        if family in aliases:
            continue
        same = next((each for each in chosen if _shares_numbering(family, each)), None)
        if same:
            chosen[chosen.index(same)] = same._replace(tags=in_order(same.tags + family.tags))
        elif _is_another_era(family, chosen):
            chosen.append(family)
        elif _is_a_rival_product(family, first):
            return None  # several products, and nothing says which commit belongs to which
    return Scheme(None, sorted(chosen, key=lambda family: family.span), aliases[0] if len(aliases) == 1 else None)


def _is_a_rival_product(family: Family, first: Family) -> bool:
    """The first has a name, and this one has an unrelated name and over half as many releases."""
    is_unrelated = bool(first.prefix) and not family.prefix.startswith(first.prefix)
    return is_unrelated and 2 * len(family.stable) > len(first.stable)


def _likeliest_first(families: list[Family]) -> list[Family]:
    largest = max(len(family.stable) for family in families)

    def likelihood(family: Family) -> tuple[bool, bool, tuple[int, int, str]]:
        is_own = not family.prefix and len(family.stable) >= min(ESTABLISHED, largest / ESTABLISHED)
        is_dotted = 2 * sum(tag.version.length > 1 for tag in family.tags) >= len(family.tags)
        return is_own, is_dotted and len(family.stable) >= min(ESTABLISHED, largest), family.weight

    return sorted(families, key=likelihood, reverse=True)


def _without_twins(family: Family) -> tuple[Family, Family | None]:
    """A Go module may tag v2.51.0 as v0.51.0 too. The lower major is then an alias, from its first such tag on."""
    highest: dict[int, int] = {}
    for tag in family.tags:
        highest[tag.row] = tag.version.numbers[0]
    twins = [tag for tag in family.tags if tag.version.numbers[0] < highest[tag.row] and tag.version.length > 1]
    for major, count in Counter(tag.version.numbers[0] for tag in twins).most_common(1):
        first = min(tag.version.numbers[:2] for tag in twins if tag.version.numbers[0] == major)
        aliases = [tag for tag in family.tags if first <= tag.version.numbers[:2] < (major + 1, 0)]
        if 2 * count > len(aliases):
            return family._replace(tags=in_order(set(family.tags) - set(aliases))), Family(family.prefix, aliases)
    return family, None


def _is_alias(family: Family, first: Family) -> bool:
    """Most releases of each have both names. A prefix with a slash is a sub-module's."""
    rows, own = {tag.row for tag in first.tags}, {tag.row for tag in family.tags}
    return "/" not in family.prefix and 2 * len(rows & own) >= max(len(rows), len(own))


def _shares_numbering(family: Family, other: Family) -> bool:
    """Whether most of its releases fill gaps in the other's, as when a project changes how it spells its name."""
    known = other.stable
    values, is_established = [tag.version.value for tag in known], len(family.stable) >= ESTABLISHED

    def fills_a_gap(tag: Tag) -> bool:
        at = bisect_left(values, tag.version.value)
        before, after = known[max(at - 1, 0) : at], known[at : at + 1]
        return (
            tag.version.value not in values[at : at + 1]
            and all(each.fork <= tag.fork for each in before)
            and all(tag.fork <= each.fork for each in after)
        )

    if not (known and family.stable) or 2 * sum(map(fills_a_gap, family.stable)) <= len(family.stable):
        return False
    lower, higher = sorted((family.stable, known), key=lambda tags: tags[0].version.value)
    (major, minor), (next_major, next_minor) = lower[-1].version.numbers[:2], higher[0].version.numbers[:2]
    if is_established or not family.prefix:
        return next_major <= major + 1
    # A tag or two under another name may be another product's, as `tiny-kite` is beside `kite`.
    known_prefix = known[0].version.prefix
    is_side_product = bool(known_prefix) and known_prefix in family.prefix
    return not is_side_product and (
        (next_major, next_minor) <= (major, minor + 1) or (next_major, next_minor) == (major + 1, 0)
    )


def _is_another_era(family: Family, chosen: list[Family]) -> bool:
    """Whether it comes before or after the others, as when a project starts its numbering anew."""
    start, end = min(each.span[0] for each in chosen), max(each.span[1] for each in chosen)
    first, last = family.span
    is_apart = (last <= start and first < start) or (first >= end and max(tag.fork for tag in family.tags) > end)
    is_established = not family.prefix or len(family.stable) >= ESTABLISHED
    return is_apart and is_established and any(tag.version.length > 1 for tag in family.tags)
