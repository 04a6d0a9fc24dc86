"""Linking only the dirty rows gives what linking all rows gives."""

import json
import os
from unittest.mock import Mock

import pytest

from indexer.history.dirty import notes
from indexer.history.dirty.memory import Memory, memory_blobs
from indexer.history.dirty.notes import Advisories
from indexer.history.dirty.relink import Given, relink
from indexer.history.flaws.find import find_flaws
from indexer.history.packages import Packages
from indexer.history.pages import Pages
from indexer.history.presences import pack_presences
from indexer.history.records import read_message
from indexer.history.results import find_results
from indexer.history.rows import to_rows
from indexer.history.stored_table import changed_pages, read_table
from indexer.history.structure import find_structure
from indexer.history.table import with_rows
from indexer.model.presence import Presences
from indexer.model.record import number_for, record_id
from indexer.model.refs import Refs
from indexer.model.written import Changelogs

from .changing import Changing, compare

PROJECT = "https://github.com/crew/harbour"
PACKAGES = Packages(["sails/v1.0.0"])
RARE_SEEDS = (82, 179)  # a release gains a commit behind its entries; a pick follows one that was just linked


class Follower:
    """Keeps between linkings just what an index keeps."""

    def __init__(self):
        self.blobs, self.results, self.corrections, self.flaws, self.linked_rows = {}, {}, set(), None, 0

    def blob(self, name):
        return self.blobs.get(name) or b""

    def follow(self, history):
        refs, stored = history.refs(), read_table(self.blob)
        new = [entry for entry in history.reached() if entry.key not in stored.keys]
        table = with_rows(stored, to_rows("harbour", new, list(map(read_message, new)), PACKAGES))
        memory = Memory.read(self.blob, "")
        structure = find_structure(table, refs, PROJECT, is_repository=True, earlier=memory and memory.outline)
        database, keys = history.database(), structure.table.keys
        advisories = Advisories(repr(database), lambda own: find_flaws(own, "harbour", Refs(), {"osv": database}))
        marked = keys.rows_of(each.change for each in self.corrections ^ set(refs.corrections)).values()
        changelogs = Changelogs(repr(history.entries), history.entries)
        linked = relink(
            structure, table, memory, Given(changelogs, advisories, compare, refs.corrections, True, marked)
        )

        results = find_results({"harbour": linked})["harbour"]
        self.results = {key: result for key, result in self.results.items() if key in keys}
        self.results |= {table.keys[row]: json.loads(json.dumps(results.of(row)._asdict())) for row in results.rows}
        self.pages = changed_pages(structure.table, self.blob) | memory_blobs(linked.memory, memory, self.blob)
        self.blobs |= self.pages
        self.blobs["presences"] = pack_presences("harbour", linked)
        self.corrections, self.linked_rows = set(refs.corrections), len(results.rows)
        self.flaws, self.noted = linked.notes.flaws or self.flaws, json.dumps(linked.notes.summary)
        return self

    def known(self):
        presences = Presences(self.blobs["presences"])
        standings = {key: presences.of(number_for(record_id("harbour", key))) for key in self.results}
        return self.results, standings, {ref: presences.at(ref) for ref in presences.places}, self.flaws, self.noted


@pytest.mark.parametrize("seed", [*range(int(os.environ.get("COMMITDEX_TEST_SEEDS", 6))), *RARE_SEEDS])
def test_any_sequence_of_pulls_gives_what_a_first_linking_gives(seed, monkeypatch):
    monkeypatch.setattr("indexer.history.stored_table.PAGES", Pages("table", 16))
    monkeypatch.setattr("indexer.history.dirty.memory.PAGES", Pages("memory", 8))
    monkeypatch.setattr("indexer.history.copies.likeness.RIVALS", 3)
    history, follower, shares = Changing(seed), Follower(), []
    for turn in range(60):
        for _ in range(history.dice.choice([1, 1, 1, 2, 6])):
            history.step()
        follower.follow(history)
        for own, fresh in zip(follower.known(), Follower().follow(history).known(), strict=True):
            assert own == fresh, turn
        shares.append(follower.linked_rows / len(follower.results))
    assert min(shares) < 0.1


def long_history():
    history = Changing(0)
    history.branches["release-1.0"] = history.tags["v1.0.0"] = history.branches["main"]
    for number in range(1, 200):
        history.add(f"Paint buoy {number} (#{number})", "main")
        history.commits[history.branches["main"]] = history.commits[history.branches["main"]]._replace(fragments=())
        if number % 50 == 0:
            history.tags[f"v1.{number // 50}.0"] = history.branches["main"]
    return history, Follower().follow(history)


def test_a_commit_or_a_repeated_title_links_itself_alone():
    history, follower = long_history()
    for title in ("Oil the winch", "Paint buoy 7"):
        history.add(title, "main")
        assert follower.follow(history).linked_rows == 1


def test_a_backport_or_a_revert_links_its_origin_too():
    history, follower = long_history()
    for message, branch in (("Paint it\n\nBackport of #7", "release-1.0"), ('Revert "Paint buoy 9 (#9)"', "main")):
        history.add(message, branch)
        assert follower.follow(history).linked_rows == 2


def test_a_tag_links_the_commits_that_it_is_the_first_to_have():
    history, follower = long_history()
    history.tags["v1.4.0"] = history.branches["main"]
    assert follower.follow(history).linked_rows == 49


def test_a_commit_writes_only_the_last_pages(monkeypatch):
    monkeypatch.setattr("indexer.history.stored_table.PAGES", Pages("table", 64))
    monkeypatch.setattr("indexer.history.dirty.memory.PAGES", Pages("memory", 32))
    history, follower = long_history()
    history.add("Oil the winch", "main")
    assert follower.follow(history).pages.keys() == {"table-3", "table-details-3", "memory", "memory-6"}


def test_the_entries_are_left_alone_until_a_release_or_the_changelog_changes(monkeypatch):
    history, follower = long_history()
    monkeypatch.setattr(notes, "hand_out", handed_out := Mock(wraps=notes.hand_out))
    steps = [history.write, lambda: history.add("Oil the winch", "main"), lambda: history.tags.pop("v1.3.0")]
    for step, calls in zip(steps, [1, 1, 2], strict=True):
        step()
        follower.follow(history)
        assert handed_out.call_count == calls


def assert_follows(history, follower):
    before = follower.results
    assert follower.follow(history).known() == Follower().follow(history).known()
    return {key for key in before if before[key] != follower.results[key]}


def test_a_revert_concerns_an_earlier_commit_that_it_makes_a_second_landing():
    history, follower = long_history()
    history.add("Tighten the long rope", "main")
    first = history.commits[history.branches["main"]]
    again = history.branches["topic"] = history.commit([first.key], like=first)
    follower.follow(history)
    history.add(f"Undo it\n\nThis reverts commit {first.key}.", "main", first._replace(paths=["other.c"]))
    history.branches["topic"] = history.commit([again, history.branches["main"]], "Merge branch 'main'")
    assert_follows(history, follower)
    presences = Presences(follower.blobs["presences"])
    assert presences.of(number_for(record_id("harbour", first.key))).in_effect == presences.only("topic")


def test_a_renamed_branch_concerns_the_twins_that_only_their_order_tells_apart():
    history, follower = long_history()
    one = history.commits[history.commit([history.branches["main"]], "Tighten the long rope")]
    twin = history.commits["e" * 40] = one._replace(key="e" * 40)
    history.branches |= {"a-topic": one.key, "m-topic": twin.key}
    follower.follow(history)
    history.branches["z-topic"] = history.branches.pop("a-topic")
    assert assert_follows(history, follower) == {one.key, twin.key}
