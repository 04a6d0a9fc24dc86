"""Gathers the changes that a range brought, one item each, and sets aside those that are no news."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ... import deadline
from ...conventions.paths import product_files
from ...model.presence import Presences
from ...model.record import Record, record_id
from ...model.series import series_for
from ...model.tree import And, Node, Not, Serials, Terms, all_of, any_of, term
from ...parse.changelogs.fragments import read_fragment
from ...store.cached import presences_of
from ...store.loading import load_all
from ...store.protocol import Snapshot
from ...types import Coverage
from ...verdict.ranges import between
from .item import Item, ItemNote
from .own_words import in_own_words
from .span import Span, series_of

_MERGE_TITLE = re.compile(
    r"merge (?:pull request|(?:remote[- ]tracking )?branch|tag |commit |[\"']"
    r"|\S+ (?:back )?(?:in)?to |from |(?:master|main)$)",
    re.IGNORECASE,
)
_REVERT_TITLE = re.compile(r"\W*(?:\[[^\]]*\] *)*(?:revert|undo|roll ?back)", re.IGNORECASE)
_NO_PRODUCT = re.compile(r"\.[^/]+(?:/|$)|(?:.*/)?(?:OWNERS|test-requirements|tox\.ini)")


class Gathered(NamedTuple):
    news: list[Item]
    reverted: list[tuple[Record, Record]]  # each with its revert
    shipped: list[Record]
    coverage: Coverage


def gather(snapshot: Snapshot, span: Span, match: Node) -> Gathered:
    in_range = between(snapshot, span.source, filter(None, [span.start]), span.end)
    # A pull request stands for its commits, so most of those need not be read.
    rows = list(snapshot.find(in_range).rows("oldest"))
    leads = {
        record.entry.key: record
        for record in map(_slim, load_all(snapshot, (row for row in rows if not row.is_merged)))
    }
    presences = presences_of(snapshot, span.source)
    items = _of_package(list(_Maker(snapshot, span.source, in_range, leads).items()), presences, span)
    items = _filtered(snapshot, in_own_words(snapshot, span, items), match)
    start, end = presences.only(span.start), presences.places[span.end]
    had = set(presences.serials(lambda presence: presence.in_effect.overlaps(start)))
    gone = set(presences.serials(lambda presence: end in presence.contains and end not in presence.some_in_effect))
    undone_by = {key: record for record in leads.values() for key in record.undoes}
    found = Gathered([], [], [], _coverage(len(rows), items))
    seen: set[object] = set()
    for item in items:
        carrier, own = item.carrier, item.origin or item.carrier
        if (identity := (own.same_as or own.entry.key, *(note.text for note in item.notes))) in seen:
            continue
        seen.add(identity)
        revert = undone_by.get(carrier.entry.key) or undone_by.get(carrier.merged_by or "")
        if item.is_listed and item.notes and carrier.serial not in gone:
            found.news.append(item)
        elif own.serial in had:
            found.shipped.append(carrier)
        elif carrier.serial in gone:
            found.reverted.extend([(carrier, revert)] if revert and not _only_cancels(item, leads) else [])
        elif not _only_cancels(item, leads):
            found.news.append(item)
    return found._replace(
        reverted=_once_each(found.reverted), shipped=list({each.id: each for each in found.shipped}.values())
    )


def _of_package(items: list[Item], presences: Presences, span: Span) -> list[Item]:
    if len(presences.series) < 2 or not (series := series_of(presences, span)):
        return items

    def belongs(record: Record) -> bool:
        return series in series_for(presences.series, record.packages, presences.of(record.serial).contains.mask)

    return [item for item in items if belongs(item.carrier)]


def _slim(record: Record) -> Record:
    """Keeps one path where none is the product's, to tell housekeeping by."""
    is_product = any(product_files([path]) for path in record.entry.paths if not _NO_PRODUCT.match(path))
    kept = () if is_product else record.entry.paths[:1]
    is_footer = "BREAKING" in record.body and record.note_from == "message"
    return record._replace(
        entry=record.entry._replace(message="", paths=kept), body="BREAKING" * is_footer, commit_titles=()
    )


def _says_nothing(record: Record) -> bool:
    """A plain merge only borrows its title. The commits of such a merge speak for themselves."""
    return bool(_MERGE_TITLE.match(record.title) or (not record.pr and (record.branch or "").startswith("Merge ")))


class _Maker:
    def __init__(self, snapshot: Snapshot, source: str, in_range: Node, leads: Mapping[str, Record]) -> None:
        self._snapshot, self._source, self._leads = snapshot, source, leads
        picked = self._load("id", {key for lead in leads.values() for key in lead.picks})
        self._origins = {
            each.entry.key: each for each in (*picked, *self._load("id", {each.merged_by for each in picked}))
        }
        opened = [key for key, lead in leads.items() if lead.commit_count and _says_nothing(lead)]
        telling = any_of(term("has", "note"), term("part", "fragment"), term("is", "action-required", "security"))
        loose = any_of(Not(self._naming("merged_by", leads)), self._naming("merged_by", opened))
        commits = self._matching(all_of(in_range, term("part", "commit"), any_of(telling, loose)))
        commits += self._matching(all_of(self._naming("merged_by", self._origins), telling))
        self._commits: dict[str | None, dict[str, Record]] = {}
        for commit in commits:
            self._commits.setdefault(commit.merged_by, {})[commit.entry.key] = commit
        alone = (
            self._commits.get(key, {})
            for key in (*opened, *(self._commits.keys() - leads.keys() - self._origins.keys()))
        )
        self._alone = [commit for group in alone for commit in group.values()]
        # A fragment is often mended before the release, by its own pull request or a later one.
        every = sorted(
            (*commits, *leads.values(), *self._origins.values()), key=lambda each: (each.depth, each.seconds)
        )
        edits = ((was, path, text) for each in every for path, text, was in each.entry.fragments if was)
        self._edits = {was: (path, text) for was, path, text in edits}

    def items(self) -> Iterator[Item]:
        for record in sorted(
            (*self._leads.values(), *self._alone), key=lambda each: ("backport" in each.flags, each.seconds, each.depth)
        ):
            deadline.check()
            is_plain_merge = len(record.entry.parents) > 1 and not record.commit_count
            says_nothing = (is_plain_merge or _says_nothing(record)) and not record.release_note
            if says_nothing and not record.picks:
                continue
            own = self._with_commits(record)
            picks = [self._origins[key] for key in record.picks if key in self._origins]
            if record.does_more and picks and not says_nothing:
                yield Item(record, None, own, self._notes(own))
                own = [record._replace(release_note=None, entries=(), entry=record.entry._replace(fragments=()))]
            origins = {each.id: each for each in (self._origins.get(pick.merged_by or "", pick) for pick in picks)}
            notes = self._notes(own)
            if not origins or (notes and (record.release_note or len(origins) == 1)):
                origin = next(iter(origins.values())) if len(origins) == 1 else None
                yield Item(record, origin, [*own, *filter(None, [origin])], notes)
                continue
            for origin in origins.values():
                theirs = self._with_commits(origin)
                yield Item(record, origin, [*theirs, record], self._notes(theirs))

    def _with_commits(self, record: Record) -> list[Record]:
        return [record, *self._commits.get(record.entry.key, {}).values()]

    def _notes(self, records: list[Record]) -> list[ItemNote]:
        for record in records:
            if record.note_from in {entry.path for entry in record.written}:
                return [
                    ItemNote(entry.text, entry.path, entry.kind, is_habit=not entry.version)
                    for entry in record.written
                    if entry.text in (record.release_note or "")
                ]
            if record.release_note and not any(path == record.note_from for path, _, _ in record.entry.fragments):
                return [ItemNote(record.release_note, record.note_from, is_habit=not record.body)]
        added = {path: text for record in records for path, text, was in record.entry.fragments if not was}
        notes: list[ItemNote] = []
        for path, text in added.items():
            for _ in range(2):  # renamed, and then edited
                path, text = self._edits.get(path, (path, text))
            notes += (ItemNote(note.text, path, note.kind) for note in read_fragment(path, text))
        return list({note.text: note for note in notes}.values())

    def _naming(self, field: str, keys: Iterable[str | None]) -> Node:
        return Terms(field, tuple(record_id(self._source, key) for key in keys if key))

    def _load(self, field: str, keys: Iterable[str | None]) -> list[Record]:
        return self._matching(self._naming(field, keys))

    def _matching(self, match: Node) -> list[Record]:
        return list(map(_slim, load_all(self._snapshot, self._snapshot.find(match).rows("oldest"))))


def _filtered(snapshot: Snapshot, items: list[Item], match: Node) -> list[Item]:
    """A backport's labels are often only on its origin, so an item meets a clause if any of its records does."""
    clauses = match.children if isinstance(match, And) else (match,)
    tests: list[tuple[Node, bool]] = [(clause, True) for clause in clauses if not isinstance(clause, Not)]
    if excluded := [clause.child for clause in clauses if isinstance(clause, Not)]:
        tests.append((any_of(*excluded), False))
    serials = [(item, {record.serial for record in item.records}) for item in items] if tests else []
    for clause, is_wanted in tests:
        own = Serials(frozenset().union(*(numbers for _, numbers in serials)))
        met = {row.serial for row in snapshot.find(all_of(clause, own)).rows("newest")}
        serials = [(item, numbers) for item, numbers in serials if numbers.isdisjoint(met) != is_wanted]
    return [item for item, _ in serials] if tests else items


def _only_cancels(item: Item, leads: Mapping[str, Record]) -> bool:
    """A revert or a second landing of what came within the range is no news, unless its own note makes it so."""
    carrier = item.carrier
    cancelled = [leads[key] for key in (*carrier.undoes, *carrier.redoes) if key in leads]
    says_more = (
        bool(item.notes)
        and all(item.notes[0].text != each.release_note for each in cancelled)
        and not _REVERT_TITLE.match(item.title)
    )
    return bool(cancelled) and not says_more


def _once_each(reverted: list[tuple[Record, Record]]) -> list[tuple[Record, Record]]:
    """A change that landed and was reverted twice is listed with its last revert."""
    return list({record.title: (record, revert) for record, revert in reverted}.values())


def _coverage(commits: int, items: list[Item]) -> Coverage:
    pulls = {item.carrier.pr for item in items if item.carrier.pr}
    return {
        "commits": commits,
        "prs": len(pulls),
        "with_note": len(pulls & {item.carrier.pr for item in items if item.notes}),
    }
