"""Gathers the advisories that history, the changelogs and the databases know of one repository."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ... import deadline
from ...conventions.advisories import page_of
from ...conventions.paths import is_a_bump, is_manifest
from ...errors import QueryError
from ...model.record import Record, is_loose_entry
from ...model.tree import all_of, term
from ...store.cached import flaws_of, load_once, names_of
from ...store.loading import matching
from ...store.protocol import ADVISORIES, Snapshot
from ...verdict.subject import Subject, find_subject

_LEADING_IDS = re.compile(r"^(?:\W*[A-Z]{2,8}(?:-\w{4,12}){2,3}\b)+[]):\s]*")


class Known(NamedTuple):
    ids: Sequence[str]
    summary: str
    url: str | None
    subject: Subject
    known_from: set[str]
    is_a_dependencys: bool


def known_advisories(snapshot: Snapshot, source: str) -> list[Known]:
    """The newest first."""
    flaws = flaws_of(snapshot, source)
    knowing = _ids_by_witness(snapshot, source)
    groups = [flaw.ids for flaw in flaws.every if not flaw.is_withdrawn]
    groups += ([name] for name in sorted((knowing["history"] | knowing["changelog"]) - knowing["database"]))
    found = []
    for ids in groups:
        with suppress(QueryError):  # it is named, but nothing claims to fix it
            subject = find_subject(snapshot, ids[0], [source])
            known_from = {who for who, named in knowing.items() if not named.isdisjoint(ids)}
            found.append(_known(snapshot, ids, subject, known_from))
    deadline.check()  # running out of time is a QueryError too, and must not pass for a short list
    return sorted(
        _with_aliases_joined(found), key=lambda each: (-max(part.seconds for part in each.subject.parts), each.ids)
    )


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
    notes = (entry.text for entry in first.written if ids[0] in entry.advisories)
    summary = _LEADING_IDS.sub("", next(notes, first.title).partition("\n")[0]) or first.title
    is_foreign = all(_is_for_a_dependency(snapshot, part, ids[0]) for part in subject.parts)
    return Known(ids, summary, page_of(ids[0]), subject, known_from, is_foreign)


def _is_for_a_dependency(snapshot: Snapshot, fix: Record, name: str) -> bool:
    """Of an advisory that no database gives to this project. To replace a dependency, a change edits code as well."""
    paths = () if is_loose_entry(fix.entry.key) else fix.entry.paths
    if is_a_bump(fix.title, paths):
        return True
    databases = (source for source, info in snapshot.sources.items() if info.kind == ADVISORIES)
    stored = (load_once(snapshot, source, ADVISORIES, bytes) for source in databases)
    return any(map(is_manifest, paths)) and any(f'"{name}"'.encode() in data for data in stored)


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
