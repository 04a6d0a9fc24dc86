"""Joins advisories to a repository: which are its own, which commits fix them, and what they say of each release."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from ...conventions.advisories import page_of
from ...model.advisory import Advisory, Database, Flaw, Flaws, Found, Status
from ...model.refs import Refs
from ...model.written import Written
from ..structure import Structure
from .joining import Joined, joined, latest_editions
from .packages import OwnPackages
from .ranges import Judge, combined


def find_flaws(structure: Structure, name: str, refs: Refs, databases: Mapping[str, Database]) -> Found:
    """`name` is the source's, which stands for the project's where there is no remote."""
    every = latest_editions([each for _, database in sorted(databases.items()) for each in database.advisories])
    if not (every and structure.is_repository):
        return Found(Flaws(), [])
    judge = Judge(structure)
    flaws: list[Flaw] = []
    reports: list[tuple[Written, list[int]]] = []
    for group in _by_alias(joined(structure, OwnPackages(structure, name, refs, every), every)):
        standing = [each for each in group if not each.advisory.is_withdrawn]
        flaw = _flaw(judge, standing or group)
        flaws.append(flaw)
        if standing:
            reports.append(_report(judge, flaw, standing))
    unread = [f"{source}: {file}" for source, database in sorted(databases.items()) for file in database.unread]
    return Found(Flaws(flaws, unread), reports)


def _report(judge: Judge, flaw: Flaw, group: Sequence[Joined]) -> tuple[Written, list[int]]:
    fixes = {row for each in group for row in judge.real_fixes(each)}
    release = next(iter(flaw.fixed_in), None)
    return Written(flaw.summary, advisories=flaw.ids, release=release, is_report=True), sorted(fixes)


def _flaw(judge: Judge, group: Sequence[Joined]) -> Flaw:
    statuses = combined(map(judge.statuses, group))
    advisories: list[Advisory] = [each.advisory for each in group]
    ids = sorted(
        {name for each in advisories for name in each.ids}, key=lambda name: (not name.startswith("CVE-"), name)
    )
    return Flaw(
        ids=ids,
        summary=min((each.summary for each in advisories), key=lambda text: text.endswith("…")),
        url=page_of(advisories[0].ids[0]),
        is_withdrawn=advisories[0].is_withdrawn,
        releases={status: [name for name in statuses if statuses[name] == status] for status in get_args(Status)},
        fixed_in=judge.first_fixed(statuses),
    )


def _by_alias(every: Iterable[Joined]) -> Iterator[list[Joined]]:
    """Databases tell of one flaw under ids of their own."""
    groups: dict[str, list[Joined]] = {}
    for new in every:
        known = {id(groups[name]): groups[name] for name in new.advisory.ids if name in groups}
        group = [*(each for others in known.values() for each in others), new]
        groups |= {name: group for each in group for name in each.advisory.ids}
    return iter({id(group): group for group in groups.values()}.values())
