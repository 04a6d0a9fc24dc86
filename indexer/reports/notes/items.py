"""Gathers the changes that a range brought, one item each, and sets aside those that are no news."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...lookup.relatives import by_keys
from ...model.presence import Presences
from ...model.record import Record
from ...model.tree import And, Node, Not, Serials, all_of, any_of
from ...store.cached import presences_of
from ...store.protocol import Snapshot
from ...types import Coverage
from ...verdict.ranges import between, series_of_record
from ...verdict.version import Version
from .item import Item
from .maker import ItemMaker
from .own_words import in_own_words
from .span import Span, series_of

_REVERT_TITLE = re.compile(r"\W*(?:\[[^\]]*\] *)*(?:revert|undo|roll ?back)", re.IGNORECASE)


class Gathered(NamedTuple):
    news: list[Item]
    reverted: list[tuple[Record, Record]]  # each with its revert
    shipped: list[Record]
    coverage: Coverage


def gather(snapshot: Snapshot, span: Span, match: Node) -> Gathered:
    in_range = between(snapshot, span.source, filter(None, [span.start]), span.end)
    rows = list(snapshot.find(in_range).rows("oldest"))
    presences = presences_of(snapshot, span.source)
    maker = ItemMaker(snapshot, span.source, in_range, rows)
    items = _of_package(list(maker.items()), presences, span)
    items = _filtered(snapshot, in_own_words(snapshot, span, items), match)
    return _sorted_out(items, maker.leads, snapshot, span, _coverage(len(rows), items))


def _sorted_out(
    items: list[Item], leads: Mapping[str, Record], snapshot: Snapshot, span: Span, coverage: Coverage
) -> Gathered:
    had, gone = _had_and_gone(snapshot, span)
    undone_by = {key: record for record in leads.values() for key in record.undoes}
    news: list[Item] = []
    shipped: dict[str, Record] = {}
    reverted: list[tuple[Record, Record]] = []
    for item in _distinct(items):
        carrier = item.carrier
        if item.is_listed and item.notes and carrier.serial not in gone:
            news.append(item)
        elif item.original.serial in had:
            shipped[carrier.id] = carrier
        elif _only_cancels(item, leads):
            continue
        elif carrier.serial not in gone:
            news.append(item)
        elif revert := undone_by.get(carrier.entry.key) or undone_by.get(carrier.merged_by or ""):
            reverted.append((carrier, revert))
        elif undoers := _silent_reverts(snapshot, item.original, span):
            reverted.append((carrier, undoers[-1]))
    return Gathered(news, _once_each(reverted), list(shipped.values()), coverage)


def _had_and_gone(snapshot: Snapshot, span: Span) -> tuple[set[int], set[int]]:
    """Gives the serials of what was in effect at the start, and of what is wholly reverted at the end."""
    had = Version(snapshot, span.source, span.start).serials_in(["present"]) if span.start else set()
    return had, Version(snapshot, span.source, span.end).serials_in(["reverted"])


def _silent_reverts(snapshot: Snapshot, change: Record, span: Span) -> list[Record]:
    end = Version(snapshot, span.source, span.end)
    return [each for each in by_keys(snapshot, span.source, change.corrected("undone")) if end.contains(each.serial)]


def _distinct(items: list[Item]) -> Iterable[Item]:
    """Of several copies of a change that say the same, the first stands."""
    first: dict[tuple[str, ...], Item] = {}
    for item in items:
        change = item.original.same_as or item.original.entry.key
        first.setdefault((change, *(note.text for note in item.notes)), item)
    return first.values()


def _of_package(items: list[Item], presences: Presences, span: Span) -> list[Item]:
    if len(presences.series) < 2 or not (series := series_of(presences, span)):
        return items

    def belongs(record: Record) -> bool:
        return series in series_of_record(presences, record)

    return [item for item in items if belongs(item.carrier)]


def _filtered(snapshot: Snapshot, items: list[Item], match: Node) -> list[Item]:
    """A backport's labels are often only on its origin, so an item meets a clause if any of its records does."""
    clauses = match.children if isinstance(match, And) else (match,)
    if not clauses:
        return items
    kept = [(item, frozenset(record.serial for record in item.records)) for item in items]

    def meeting(clause: Node) -> set[int]:
        among = Serials(frozenset[int]().union(*(serials for _, serials in kept)))
        return {row.serial for row in snapshot.find(all_of(clause, among)).rows("newest")}

    excluded = []
    for clause in clauses:
        if isinstance(clause, Not):
            excluded.append(clause.child)
        else:
            met = meeting(clause)
            kept = [(item, serials) for item, serials in kept if not serials.isdisjoint(met)]
    if excluded:
        met = meeting(any_of(*excluded))
        kept = [(item, serials) for item, serials in kept if serials.isdisjoint(met)]
    return [item for item, _ in kept]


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
