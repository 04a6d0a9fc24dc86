"""Puts a scheme's tags in order, and groups them into release lines.

Version order holds until the numbering restarts, and a release never comes before one that it contains.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...conventions.versions import RELEASE_BRANCH, version
from ...model.ref_names import without_remote
from ...model.series import Release, Series
from ..ancestry import Ancestry
from .families import Tag, contains
from .schemes import Scheme


class _Named(NamedTuple):
    tag: Tag  # the one whose numbers place it
    numbering: int  # tags of different numberings cannot be compared
    names: list[str]  # the one to show first


_Line = list[_Named]


def to_series(scheme: Scheme, ancestry: Ancestry, dates: Sequence[int], branches: Iterable[str]) -> Series:
    grouped: dict[tuple[int, tuple[int, ...]], _Line] = {}
    for named in sorted(_with_names(scheme), key=lambda named: (named.tag.version.value, named.names)):
        grouped.setdefault((named.numbering, named.tag.version.numbers[:2]), []).append(named)
    lines = sorted(grouped.values(), key=lambda line: (_head(line).fork, dates[_head(line).row], _number(line)))
    branched = {version(name).numbers[:2] for name in map(without_remote, branches) if RELEASE_BRANCH.fullmatch(name)}
    lines = _joined(_in_order(_without_strays(lines, ancestry)), ancestry, branched)
    placed = [(number, line, named) for number, line in enumerate(lines) for named in line]
    releases = []
    for place in _after_their_ancestors([named.tag for _, _, named in placed], ancestry):
        number, line, (tag, _, names) = placed[place]
        is_inherited = not any(tag.version.numbers[2:]) or bool(ancestry.masks[tag.row] & ancestry.main)
        opens = tag is _head(line) and tag.version.stable and is_inherited
        releases.append(
            Release(names[0], names[1:], ancestry.place(tag.row), tag.version.stable, number, opens, dates[tag.row])
        )
    return Series(scheme.package, releases)


def _with_names(scheme: Scheme) -> list[_Named]:
    """Two tags on one commit are one release if they spell one version, or if one is of the alias."""
    at_row: dict[int, list[_Named]] = {}
    for numbering, family in enumerate(scheme.families):
        for tag in sorted(family.tags, key=lambda tag: (-tag.version.length, tag.version.name)):
            here = at_row.setdefault(tag.row, [])
            if same := next((named for named in here if named.tag.version.value == tag.version.value), None):
                same.names.append(tag.version.name)
            else:
                here.append(_Named(tag, numbering, [tag.version.name]))
    aliases: dict[int, list[Tag]] = {}
    for tag in scheme.alias.tags if scheme.alias else ():
        aliases.setdefault(tag.row, []).append(tag)
    # The more complete of the two numbers the lines.
    alias_leads = sum(map(len, aliases.values())) > sum(len(family.tags) for family in scheme.families)
    for row, tags in aliases.items():
        at_row[row] = _with_aliases(at_row.get(row, []), tags, alias_leads=alias_leads)
    return [named for here in at_row.values() for named in here]


def _with_aliases(releases: list[_Named], aliases: list[Tag], *, alias_leads: bool) -> list[_Named]:
    """All are on one commit. Each release takes an alias of its stage, at best one that ends in the same numbers."""
    found, free = [], list(aliases)
    for named in releases:
        own = named.tag.version
        options = [tag for tag in free if tag.version.stage == own.stage]
        if options:
            alias = min(
                options, key=lambda tag: (tag.version.numbers[1:], tag.version.suffix) != (own.numbers[1:], own.suffix)
            )
            free.remove(alias)
            names = [*named.names, alias.version.name]
            named = _Named(alias, -1, names) if alias_leads else named._replace(names=names)
        found.append(named)
    return found + [_Named(tag, -1, [tag.version.name]) for tag in free if alias_leads]


def _head(line: _Line) -> Tag:
    """Its first stable tag, else its first."""
    return next((named.tag for named in line if named.tag.version.stable), line[0].tag)


def _number(line: _Line) -> tuple[int, ...]:
    return line[0].tag.version.numbers[:2]


def _without_strays(lines: list[_Line], ancestry: Ancestry) -> list[_Line]:
    """A lone tag whose number is far off those before and after it on the same branch was a slip, or a test."""
    stable = [line for line in lines if _head(line).version.stable]
    strays = {
        id(line)
        for before, line, after in zip(stable, stable[1:], stable[2:], strict=False)
        if len(line) == 1
        and before[0].numbering == line[0].numbering == after[0].numbering
        and _number(before) < _number(after)
        and not _number(before)[0] <= _number(line)[0] <= _number(after)[0]
        and contains(ancestry, _head(after), _head(line))
        and contains(ancestry, _head(line), _head(before))
    }
    return [line for line in lines if id(line) not in strays]


def _in_order(lines: list[_Line]) -> list[_Line]:
    """From the order in which they began. A lower number restarts the numbering, unless its major has been used."""
    eras: list[list[_Line]] = []
    majors: set[int] = set()
    for line in lines:
        major = _number(line)[0]
        if (
            not eras
            or eras[-1][0][0].numbering != line[0].numbering
            or (major not in majors and major < max(majors, default=0))
        ):
            eras.append([])
            majors = set()
        eras[-1].append(line)
        if _head(line).version.stable:
            majors.add(major)
    return [line for era in eras for line in sorted(era, key=_number)]


def _joined(lines: list[_Line], ancestry: Ancestry, branched: set[tuple[int, ...]]) -> list[_Line]:
    """28.1.0 is on the line of 28.0.0 if it was made on the same release branch, and has no branch of its own."""
    joined = lines[:1]
    for line in lines[1:]:
        last, head = joined[-1][-1].tag, _head(line)
        is_same_start = (last.fork, last.version.numbers[0]) == (head.fork, head.version.numbers[0]) and head.fork >= 0
        if is_same_start and head.row != last.row and contains(ancestry, head, last) and _number(line) not in branched:
            joined[-1] = joined[-1] + line
        else:
            joined.append(line)
    return joined


def _after_their_ancestors(tags: list[Tag], ancestry: Ancestry) -> list[int]:
    """The places of the tags, with each stable one moved behind any stable one that it contains."""
    keys: list[tuple[int, int]] = [(place, 0) for place in range(len(tags))]
    containing_a_later = 0
    for place in reversed(range(len(tags))):
        tag = tags[place]
        if tag.version.stable:
            if containing_a_later & ancestry.bits[tag.row]:
                later = (at for at in range(place + 1, len(tags)) if tags[at].version.stable)
                contained = (at for at in later if tags[at].row != tag.row and contains(ancestry, tag, tags[at]))
                last_place, _ = max(keys[at] for at in contained)
                keys[place] = (last_place, ancestry.bits[tag.row])
            containing_a_later |= ancestry.containing_others(tag.row)
    return sorted(range(len(tags)), key=keys.__getitem__)
