"""Gathers the advisories that history, the changelogs and the databases know of one repository."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ... import deadline
from ...conventions.advisories import blames_a_dependency, of_other_projects, page_of
from ...conventions.paths import is_a_bump, is_manifest
from ...errors import QueryError
from ...lookup.references import stance_of
from ...lookup.relatives import relatives_of
from ...model.record import Record, is_loose_entry
from ...model.tree import all_of, term
from ...store.cached import flaws_of, load_once, names_of, once
from ...store.loading import matching
from ...store.protocol import ADVISORIES, Snapshot
from ...verdict.subject import Subject, find_subject

_LEADING_IDS = re.compile(r"^(?:\W*[A-Z]{2,8}(?:-\w{4,12}){2,3}\b)+[]):\s]*")
_FOOTNOTE = re.compile(r"\.?(?: \[[0-9]+\])?$")


class Known(NamedTuple):
    ids: Sequence[str]
    summary: str
    url: str | None
    subject: Subject
    known_from: set[str]
    is_a_dependencys: bool


def known_advisories(snapshot: Snapshot, source: str) -> list[Known]:
    """The newest comes first. They are the same for every version, so a server gathers them once."""
    return once(snapshot, source, "known advisories", lambda: _gathered(snapshot, source))


def _gathered(snapshot: Snapshot, source: str) -> list[Known]:
    flaws = flaws_of(snapshot, source)
    knowing = _ids_by_witness(snapshot, source)
    groups = [flaw.ids for flaw in flaws.every if not flaw.is_withdrawn]
    groups += ([name] for name in sorted((knowing["history"] | knowing["changelog"]) - knowing["database"]))
    found, listed = [], set[str]()
    for group in groups:
        if group[0] in listed and group[0] not in knowing["database"]:
            continue
        with suppress(QueryError):  # it is named, but nothing claims to fix it
            subject = find_subject(snapshot, group[0], [source])
            ids = list(dict.fromkeys([*group, *subject.ids]))
            listed.update(ids)
            known_from = {who for who, named in knowing.items() if not named.isdisjoint(ids)}
            if not _is_only_mentioned(snapshot, subject, ids[0]):
                found.append(_known(snapshot, ids, subject, known_from))
    deadline.check()  # running out of time is a QueryError too, and must not pass for a short list
    distinct = _with_aliases_joined(_with_mistyped_ids_joined(found))
    return sorted(distinct, key=lambda each: (-max(part.seconds for part in each.subject.parts), each.ids))


def _ids_by_witness(snapshot: Snapshot, source: str) -> dict[str, set[str]]:
    records = matching(snapshot, all_of(term("repo", source), term("is", "security")))
    in_messages = {name for each in records if each.hash for name in _named_by_message(each)}
    in_tags = names_of(snapshot, source).advisories.values()
    return {
        "history": in_messages.union(*in_tags),
        "changelog": {name for each in records for entry in each.written for name in entry.advisories},
        "database": {name for flaw in flaws_of(snapshot, source).every for name in flaw.ids},
    }


def _named_by_message(record: Record) -> set[str]:
    elsewhere = {name for entry in (*record.written, *record.reports) for name in entry.advisories}
    return {name for name in record.advisories if name not in elsewhere or name.lower() in record.entry.message.lower()}


def _known(snapshot: Snapshot, ids: Sequence[str], subject: Subject, known_from: set[str]) -> Known:
    if subject.flaw:
        return Known(ids, subject.flaw.summary, subject.flaw.url, subject, known_from, False)
    first = subject.parts[0]
    notes = (entry.summary for entry in first.written if ids[0] in entry.advisories)
    summary = _LEADING_IDS.sub("", next(notes, first.title)) or first.title
    return Known(ids, summary, page_of(ids[0]), subject, known_from, _is_a_dependencys(snapshot, subject, ids[0]))


def _is_only_mentioned(snapshot: Snapshot, subject: Subject, name: str) -> bool:
    """Whether it is another project's flaw, which commits name without saying that they fix it or being a bump."""
    if subject.flaw or not subject.has_commits:
        return False
    if any(stance_of(part, [name]) == "fixes" or _is_a_bump(part) for part in subject.parts):
        return False
    return _is_another_projects(snapshot, subject, name)


def _is_a_dependencys(snapshot: Snapshot, subject: Subject, name: str) -> bool:
    """A commit that fixes another's flaw in the code alone, as in a vendored copy, makes that flaw the project's."""
    if all(_is_a_bump(part) for part in subject.parts):
        return True
    if subject.has_commits:
        is_through_a_manifest = all(any(map(is_manifest, part.entry.paths)) for part in subject.parts)
        return is_through_a_manifest and (
            _is_another_projects(snapshot, subject, name) or _is_blamed_on_a_dependency(snapshot, subject, name)
        )
    # Unless a database knows this project, the other package may be this project under another name.
    knows_the_project = bool(flaws_of(snapshot, subject.parts[0].source).every)
    return knows_the_project and _is_another_projects(snapshot, subject, name)


def _is_blamed_on_a_dependency(snapshot: Snapshot, subject: Subject, name: str) -> bool:
    commits = (each for part in subject.parts for each in (part, *relatives_of(snapshot, part).commits))
    return any(blames_a_dependency(each.title, each.entry.message, name) for each in commits)


def _is_a_bump(fix: Record) -> bool:
    return is_a_bump(fix.title, () if is_loose_entry(fix.entry.key) else fix.entry.paths)


def _is_another_projects(snapshot: Snapshot, subject: Subject, name: str) -> bool:
    """Of an id that no database gives to this project: whether one has it at all, or history links it elsewhere."""
    project = snapshot.sources[subject.parts[0].source].project
    if any(name in of_other_projects(part.entry.message, project) for part in subject.parts):
        return True
    databases = (source for source, info in snapshot.sources.items() if info.kind == ADVISORIES)
    return any(f'"{name}"'.encode() in load_once(snapshot, source, ADVISORIES, bytes) for source in databases)


def _with_mistyped_ids_joined(every: Sequence[Known]) -> list[Known]:
    """An entry with the title and the release of a flaw that the changelog never names is that flaw's."""
    unnamed = {
        (_title(each), release): each.ids[0]
        for each in every
        if each.subject.flaw and "changelog" not in each.known_from
        for release in each.subject.flaw.fixed_in
    }
    by_id = {each.ids[0]: each for each in every}
    for each in every:
        if each.known_from != {"changelog"} or each.subject.has_commits:
            continue
        places = ((_title(each), release) for release in each.subject.said_fixed)
        if meant := next(filter(None, map(unnamed.get, places)), None):
            by_id[meant] = by_id[meant]._replace(ids=[*by_id[meant].ids, *each.ids])
            del by_id[each.ids[0]]
    return list(by_id.values())


def _title(known: Known) -> str:
    return _FOOTNOTE.sub("", known.summary).lower()


def _with_aliases_joined(every: Sequence[Known]) -> Iterator[Known]:
    """With no database, one CVE and one other id that have the same fix are taken for one flaw."""
    by_fix: dict[object, list[Known]] = {}
    for each in every:
        by_fix.setdefault(
            each.ids[0] if each.subject.flaw else tuple(part.id for part in each.subject.parts), []
        ).append(each)
    for group in by_fix.values():
        if (
            len(group) == 2
            and [each.ids[0].startswith("CVE-") for each in group] == [True, False]
            and group[0].subject.has_commits
        ):
            yield group[0]._replace(
                ids=[*group[0].ids, *group[1].ids], known_from=group[0].known_from | group[1].known_from
            )
        else:
            yield from group
