"""Links sources to each other: mirrors, clones, saved logs and published notes of the same change."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product

from ..model.record import is_hash, record_id
from .lineage import History, Provenance
from .table import FULL_HASH_DIGITS, PULL_MESSAGE

_Place = tuple[int, int]  # a history's number, and a row in it


def join(histories: Sequence[History]) -> None:
    """Fills each history's `foreign_changes`, `published` and `related`. One that shares nothing changes nothing."""
    histories = sorted(histories, key=lambda history: history.name)
    leaders: dict[_Place, _Place] = {}

    def leader(place: _Place) -> _Place:
        while place in leaders:
            place = leaders[place]
        return place

    def seniority(place: _Place) -> tuple[bool, int, int, str]:
        history, row = histories[place[0]], place[1]
        return row in history.backports.origins, history.provenance(row), place[0], history.table.keys[row]

    def root(place: _Place) -> _Place:
        return leader((place[0], histories[place[0]].roots[place[1]]))

    texts = list(_same_text(histories))
    for group in [*_same_hash(histories), *texts, *_same_title(histories, texts)]:
        senior = min(group, key=lambda place: seniority(place)[1:])
        # A mirror's own pull request may hold commits of many upstream ones, so a commit follows its original alone.
        commits = [
            place for place in group if place != senior and histories[place[0]].graph.leads[place[1]] != place[1]
        ]
        roots = {root(place) for place in group if place not in commits}
        first = min(roots, key=seniority)
        leaders.update((place, first) for place in (*roots, *commits) if place != first)
        _share_published(histories, group)
        for number, _ in group:
            histories[number].related.add(histories[senior[0]].name)
            histories[senior[0]].related.add(histories[number].name)
    for number, row in leaders:
        first_number, first_row = leader((number, row))
        first_history = histories[first_number]
        histories[number].foreign_changes[row] = record_id(first_history.name, first_history.table.keys[first_row])


def _same_hash(histories: Sequence[History]) -> Iterator[list[_Place]]:
    # The largest source is only looked into, so that one large source costs nothing.
    largest = max(range(len(histories)), key=lambda number: len(histories[number].table.keys))
    groups: dict[str, dict[_Place, None]] = {}
    for number, history in enumerate(histories):
        for row, key in enumerate(history.table.keys if number != largest else ()):
            if is_hash(key):
                groups.setdefault(key, {})[number, row] = None
        for key in history.table.references:
            if commit := history.table.named_hash(key):
                groups.setdefault(commit, {})[number, history.table.rows[key]] = None
    shortened = [number for number, history in enumerate(histories) if history.table.short_hash_lengths()]
    for commit, group in groups.items():
        own = next(((number, row) for number, row in group if histories[number].table.keys[row] == commit), None)
        for number in range(len(histories)) if len(commit) < FULL_HASH_DIGITS else {largest, *shortened}:
            other = histories[number]
            if (row := other.table.find(commit)) >= 0 and (
                not own or other.table.keys[row] == commit or _alike(histories[own[0]], own[1], other, row)
            ):
                group[number, row] = None
    return (sorted(groups[commit]) for commit in sorted(groups) if len(groups[commit]) > 1)


def _alike(history: History, row: int, other: History, other_row: int) -> bool:
    """Seven digits of a hash can agree by chance."""
    one, two = history.table, other.table
    if (one.shapes[row] | two.shapes[other_row]) & PULL_MESSAGE:
        return one.prs[row] == two.prs[other_row]
    return one.titles[row].startswith(two.titles[other_row]) or two.titles[other_row].startswith(one.titles[row])


def _same_text(histories: Sequence[History]) -> Iterator[list[_Place]]:
    """A record from a log of bodies has no hash, so it finds its copies by its text."""
    groups: dict[int, list[_Place]] = {
        message_fingerprint: []
        for history in histories
        if not history.is_repository
        for key, message_fingerprint in zip(history.table.keys, history.table.message_fingerprints, strict=True)
        if message_fingerprint and not is_hash(key)
    }
    for number, history in enumerate(histories if groups else ()):
        for row, message_fingerprint in enumerate(history.table.message_fingerprints):
            if message_fingerprint in groups:
                groups[message_fingerprint].append((number, row))
    for group in groups.values():
        places = [(histories[number], histories[number].table.keys[row]) for number, row in group]
        identities = {history.table.named_hash(key) or (key if is_hash(key) else None) for history, key in places} - {
            None
        }
        if len(identities) > 1:  # different commits read the same, so nothing says which one the log meant
            group = [(number, row) for number, row in group if histories[number].provenance(row) is Provenance.BODY]
        if len(group) > 1:
            yield group


def _same_title(histories: Sequence[History], texts: list[list[_Place]]) -> Iterator[list[_Place]]:
    """A log of bodies runs other commits' text into a merge's. Once some of it is found in a repository, the title
    will do for the rest: where only one merge has it, or only one between the merges above and below it."""
    anchors: dict[tuple[int, int], dict[int, int]] = {}  # by log and repository: a date for each row that is linked
    for group in texts:
        for (log, row), (repository, found) in product(group, repeat=2):
            if histories[repository].is_repository and histories[log].provenance(row) is Provenance.BODY:
                anchors.setdefault((log, repository), {})[row] = histories[repository].table.dates[found]
    for (log, repository), dates in sorted(anchors.items()):
        own, other, linked = histories[log].table, histories[repository].table, sorted(dates)
        rows = [
            row
            for row, text in enumerate(own.message_fingerprints)
            if text and row not in dates and not is_hash(own.keys[row])
        ]
        bearers: dict[str, list[int]] = {own.titles[row]: [] for row in rows}
        for found, title in enumerate(other.titles):
            if title in bearers and other.message_fingerprints[found]:
                bearers[title].append(found)
        for row in rows:
            options, at = bearers[own.titles[row]], bisect_left(linked, row)
            if len(options) > 1 or own.titles[row].count(" ") < 2:
                around = sorted(dates[each] for each in linked[max(at - 1, 0) : at + 1])
                options = [found for found in options if around[0] <= other.dates[found] <= around[-1]]
            if len(options) == 1:
                yield [(log, row), (repository, options[0])]


def _share_published(histories: Sequence[History], group: list[_Place]) -> None:
    references = {(number, row): histories[number].table.references_of(row) for number, row in group}
    notes = sorted((place for place, said in references.items() if "published" in said), key=lambda place: place[0])
    for number, row in group if notes else ():
        if "published" not in references[number, row]:
            note = {**references[notes[0]]["published"], "source": histories[notes[0][0]].name}
            histories[number].published[row] = note
