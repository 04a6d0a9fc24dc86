"""Makes the items of release notes out of a range's records, each with the notes that were written for it."""

import re
from collections.abc import Iterable, Iterator

from ... import deadline
from ...model.record import Record, record_id
from ...model.tree import Node, Not, Terms, all_of, any_of, term
from ...parse.changelogs.fragments import read_fragment
from ...store.loading import load_all
from ...store.protocol import Row, Snapshot
from .item import Item, ItemNote

_MERGE_TITLE = re.compile(
    r"merge (?:pull request|(?:remote[- ]tracking )?branch|tag |commit |[\"']"
    r"|\S+ (?:back )?(?:in)?to |from |(?:master|main)$)",
    re.IGNORECASE,
)


class ItemMaker:
    def __init__(self, snapshot: Snapshot, source: str, in_range: Node, rows: Iterable[Row]) -> None:
        self._snapshot = snapshot
        self._source = source
        self._noted_in_footer: set[str] = set()  # the ids of records whose note is a BREAKING CHANGE footer
        # A pull request stands for its commits, so most of those need not be read.
        self.leads = _by_key(self._load(row for row in rows if not row.is_merged))
        self._origins = self._load_origins()
        opened = [key for key, lead in self.leads.items() if lead.commit_count and _says_nothing(lead)]
        commits = self._load_commits(in_range, opened)
        self._commits: dict[str | None, dict[str, Record]] = {}
        for commit in commits:
            self._commits.setdefault(commit.merged_by, {})[commit.entry.key] = commit
        unread_merges = self._commits.keys() - self.leads.keys() - self._origins.keys()
        self._alone = [commit for key in (*opened, *unread_merges) for commit in self._commits.get(key, {}).values()]
        self._edits = _fragment_edits([*commits, *self.leads.values(), *self._origins.values()])

    def items(self) -> Iterator[Item]:
        records = [*self.leads.values(), *self._alone]
        for record in sorted(records, key=lambda each: ("backport" in each.flags, each.seconds, each.depth)):
            deadline.check()
            yield from self._items_of(record)

    def _items_of(self, record: Record) -> Iterator[Item]:
        is_plain_merge = len(record.entry.parents) > 1 and not record.commit_count
        says_nothing = (is_plain_merge or _says_nothing(record)) and not record.release_note
        if says_nothing and not record.picks:
            return
        own = self._with_commits(record)
        notes = self._notes(own)
        origins = self._origins_of(record)
        if origins and record.does_more and not says_nothing:
            yield Item(record, None, own, notes)
            yield from self._backports(record, origins)
        elif len(origins) == 1 and notes:
            yield Item(record, origins[0], [*own, *origins], notes)
        elif not origins or (notes and record.release_note):
            yield Item(record, None, own, notes)
        else:
            yield from self._backports(record, origins)

    def _origins_of(self, record: Record) -> list[Record]:
        """Gives the changes that it backports. A pull request stands for its picked commits."""
        picks = [self._origins[key] for key in record.picks if key in self._origins]
        origins = (self._origins.get(pick.merged_by or "", pick) for pick in picks)
        return list(_by_key(origins).values())

    def _backports(self, record: Record, origins: list[Record]) -> Iterator[Item]:
        """Makes an item for each origin, with that origin's notes."""
        for origin in origins:
            theirs = self._with_commits(origin)
            yield Item(record, origin, [*theirs, record], self._notes(theirs))

    def _with_commits(self, record: Record) -> list[Record]:
        return [record, *self._commits.get(record.entry.key, {}).values()]

    def _notes(self, records: list[Record]) -> list[ItemNote]:
        for record in records:
            if record.note_from in {entry.path for entry in record.written}:
                return _changelog_notes(record)
            if record.release_note and not any(path == record.note_from for path, _, _ in record.entry.fragments):
                is_footer = record.id in self._noted_in_footer
                return [ItemNote(record.release_note, record.note_from, is_habit=not is_footer)]
        return self._fragment_notes(records)

    def _fragment_notes(self, records: list[Record]) -> list[ItemNote]:
        added = {path: text for record in records for path, text, was in record.entry.fragments if not was}
        notes: list[ItemNote] = []
        for path, text in added.items():
            for _ in range(2):  # renamed, and then edited
                path, text = self._edits.get(path, (path, text))
            notes += (ItemNote.of(note, is_habit=True) for note in read_fragment(path, text))
        return list({note.text: note for note in notes}.values())

    def _load_origins(self) -> dict[str, Record]:
        picked = self._matching(self._naming("id", {key for lead in self.leads.values() for key in lead.picks}))
        merges = self._matching(self._naming("id", {each.merged_by for each in picked}))
        return _by_key([*picked, *merges])

    def _load_commits(self, in_range: Node, opened: list[str]) -> list[Record]:
        """Reads the commits that add something to their pull request, and those that no merge speaks for."""
        telling = any_of(term("has", "note"), term("part", "fragment"), term("is", "action-required", "security"))
        loose = any_of(Not(self._naming("merged_by", self.leads)), self._naming("merged_by", opened))
        own = self._matching(all_of(in_range, term("part", "commit"), any_of(telling, loose)))
        return own + self._matching(all_of(self._naming("merged_by", self._origins), telling))

    def _naming(self, field: str, keys: Iterable[str | None]) -> Node:
        return Terms(field, tuple(record_id(self._source, key) for key in keys if key))

    def _matching(self, match: Node) -> list[Record]:
        return self._load(self._snapshot.find(match).rows("oldest"))

    def _load(self, rows: Iterable[Row]) -> list[Record]:
        """The long texts are not kept, since a range can be a project's whole history."""
        records = []
        for record in load_all(self._snapshot, rows):
            if record.note_from == "message" and "BREAKING" in record.body:
                self._noted_in_footer.add(record.id)
            records.append(record._replace(entry=record.entry._replace(message=""), body="", commit_titles=()))
        return records


def _says_nothing(record: Record) -> bool:
    """A plain merge only borrows its title. The commits of such a merge speak for themselves."""
    return bool(_MERGE_TITLE.match(record.title) or (not record.pr and (record.branch or "").startswith("Merge ")))


def _by_key(records: Iterable[Record]) -> dict[str, Record]:
    return {record.entry.key: record for record in records}


def _changelog_notes(record: Record) -> list[ItemNote]:
    entries = (entry for entry in record.written if entry.text in (record.release_note or ""))
    return [ItemNote.of(entry, is_habit=not entry.version) for entry in entries]


def _fragment_edits(records: list[Record]) -> dict[str, tuple[str, str]]:
    """A fragment is often mended before the release. This gives its last path and text, by the path that it had."""
    in_order = sorted(records, key=lambda each: (each.depth, each.seconds))
    return {was: (path, text) for each in in_order for path, text, was in each.entry.fragments if was}
