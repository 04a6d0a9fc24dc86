"""A refresh gives what a fresh build gives, whatever was pulled."""

import os
import random
import shutil
from unittest.mock import Mock

import pytest

from indexer import Index
from indexer.history.pages import Pages
from indexer.indexing import comparing
from indexer.model.written import Changelogs
from indexer.sources import changelog_copies, repository

from ..support import DAY, Repo, everything

PEOPLE = ["Ida Wren <ida@example.org>", "ida wren <ida@example.org>", "Ida Wrenn <ida@example.org>", "Max <m@b.org>"]


class WorkingDay:
    """Mostly what people do all day in a clone. Now and then it is something that touches the older history."""

    def __init__(self, repo, seed):
        self.repo, self.dice, self.number, self.topics, self.titles = repo, random.Random(seed), 0, [], []
        self.entries, self.tags, self.edits = "", [], []
        repo.commit("Start", {f"f{number}.c": "start();\n" for number in range(6)})
        repo.tag("v1.0.0")
        repo.git("branch", "release-1.0")
        for step in (self.commit, self.pull, self.fix_a_release, self.branch, self.commit, self.push):
            self.take(step)
        repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")

    def step(self):
        daily = [self.commit] * 4 + [self.pull, self.pull, self.amend, self.branch, self.push, self.fetch]
        daily += [self.merge, self.switch, self.drop]
        rare = [self.fix_a_release, self.repeat, self.mention, self.pick, self.start_a_line, self.take_a_fix]
        rare += [
            self.write_an_entry,
            self.release,
            self.move_a_tag,
            self.delete_a_tag,
            self.force,
            self.undo,
            self.redo,
        ]
        self.take(self.dice.choice(rare if self.dice.random() < 0.5 else daily))

    def take(self, step):
        self.number += 1
        self.repo.clock += self.dice.choice([0, 0, 100 * DAY])
        step()

    def somewhere(self):
        return self.dice.choice(["main", "main", *self.topics])

    def any_commit(self):
        return self.dice.choice(self.repo.git("rev-list", "--all").split())

    def edit(self):
        lines = f"start();\nhaul_the_anchor(deck, {self.number});\nwait_for_the_tide(harbour, {self.number});\n"
        self.edits.append({f"f{self.dice.randrange(6)}.c": lines})
        return self.edits[-1]

    def commit(self, title=None, on=None, files=None, **options):
        self.titles.append(title or f"Mend the rope {self.number}")
        author = self.dice.choice([*PEOPLE[:1] * 4, *PEOPLE])
        return self.repo.commit(
            self.titles[-1], files or self.edit(), on=on or self.somewhere(), author=author, **options
        )

    def pull(self):
        base, files = self.dice.choice(self.repo.git("rev-list", "-3", "main").split()), self.edit()
        side = self.repo.commit(f"Work on part {self.number}", files, on=None, parents=[base])
        subject = f"Merge pull request #{self.number} from crew/work\n\nPull the oar {self.number}"
        self.repo.commit(subject, files, parents=[self.repo.tip(), side])

    def amend(self):
        branch = self.somewhere()
        if parents := self.repo.git("log", "-1", "--format=%P", branch).split():
            self.commit(on=branch, parents=parents[:1])

    def branch(self):
        name = f"{self.dice.choice('amz')}-topic{'x' * self.number}"
        self.repo.git("branch", name, self.dice.choice([self.somewhere()] * 3 + ["release-1.0"]))
        self.topics.append(name)

    def drop(self):
        if self.topics:
            self.repo.git("symbolic-ref", "HEAD", "refs/heads/main")
            self.repo.git("branch", "-D", self.topics.pop())

    def switch(self):
        self.repo.git("symbolic-ref", "HEAD", f"refs/heads/{self.somewhere()}")

    def merge(self):
        target, other = self.somewhere(), self.somewhere()
        if self.repo.git("rev-list", "-1", f"{target}..{other}"):
            parents = [self.repo.tip(target), self.repo.tip(other)]
            self.repo.commit(f"Merge branch '{other}'", self.edit(), on=target, parents=parents)

    def push(self):
        self.repo.git("update-ref", "refs/remotes/origin/main", "main")

    def fetch(self):
        parents = [self.repo.git("rev-parse", "origin/main")]
        theirs = self.repo.commit(f"Tar the hull (#{self.number})", self.edit(), on=None, parents=parents)
        self.repo.git("update-ref", "refs/remotes/origin/main", theirs)

    def fix_a_release(self):
        self.fix = self.edit()
        self.commit(f"Bail out (backport #{self.number + self.dice.choice([2, 90])})", "release-1.0", self.fix)

    def take_a_fix(self):
        self.commit(on="main", files=self.fix)
        self.push()

    def repeat(self):
        self.commit(self.dice.choice(["", "Also ", "Reland "]) + self.dice.choice(self.titles))

    def mention(self):
        form = self.dice.choice(["This reverts commit {}.", "Fixes: {:.12}", "Follow-up to #{number}", "* {title}"])
        told = form.format(self.any_commit(), number=self.dice.randrange(self.number), title=self.titles[-1])
        self.commit(f"Look back {self.number}\n\n{told}")

    def pick(self):
        title, authored = self.repo.git("log", "-1", "--format=%s%n%at", self.any_commit()).split("\n")
        self.commit(title, authored=authored)

    def write_an_entry(self):
        """For its own change, for an older one, or for one that is yet to come."""
        branch, names = (
            self.somewhere(),
            ["", f" (#{self.number + self.dice.randint(-4, 4)})", f" ({self.any_commit()})"],
        )
        self.entries = f"- Splice {self.number}.{self.dice.choice(names)}\n{self.entries}"
        self.commit(on=branch, files={"CHANGELOG.md": f"## Unreleased\n\n{self.entries}"} | self.edit())

    def start_a_line(self):
        self.repo.git("branch", f"release-2.{self.number}", "main")

    def release(self):
        branch = self.dice.choice(["main", "release-1.0"])
        version = f"1.{self.number}.0" if branch == "main" else f"1.0.{self.number}"
        self.entries = f"\n## {version}\n\n- {self.dice.choice(self.titles).splitlines()[0]}\n{self.entries}"
        self.commit(on=branch, files={"CHANGELOG.md": f"## Unreleased\n\n{self.entries}"})
        self.repo.tag(f"v{version}", branch)
        self.tags.append(f"v{version}")

    def move_a_tag(self):
        if self.tags:
            self.repo.git("tag", "--force", self.dice.choice(self.tags), self.any_commit())

    def delete_a_tag(self):
        if self.tags:
            self.repo.git("tag", "--delete", self.tags.pop())

    def force(self):
        branch = self.dice.choice(["main", "release-1.0"])
        self.repo.git("update-ref", f"refs/heads/{branch}", self.repo.git("rev-list", "-4", branch).split()[-1])
        self.push()

    def undo(self):
        """It says nothing of what it does, so only the code shows it."""
        self.commit(on="main", files=dict.fromkeys(self.dice.choice(self.edits), "start();\n"))

    def redo(self):
        self.commit(on=self.dice.choice(["main", "release-1.0"]), files=self.dice.choice(self.edits) | self.edit())


def all_that_is_known(index, repo):
    refs = ["HEAD", *repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags").split()]
    records = everything(index)
    return (
        [(hit["id"], hit["also"]) for hit in index.search(sort="oldest", limit=0)["hits"]],
        {found: index.show(found) for found in records},
        {ref: set(everything(index, f"included:{ref}")) for ref in (*refs, "origin/main")},
        {ref: set(everything(index, f"range:origin/main..{ref}")) for ref in refs},
        [index.missing(ref)["changes"] for ref in ("release-1.0", "v1.0.0")],
        {
            ref: [index.has(found, ref)["state"] for found in sorted(records)[:3] if ":note-" not in found]
            for ref in refs[:3]
        },
        index.status()["records"],
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("COMMITDEX_TEST_SEEDS", 2))))
def test_a_working_day(repo, index, tmp_path, seed):
    day = WorkingDay(repo, seed)
    index.add(repo.path)
    for turn in range(12):
        for _ in range(day.dice.choice([1, 2, 4])):
            day.step()
        index.add(repo.path)
        fresh = Index(tmp_path / f"fresh-{turn}")
        fresh.add(repo.path)
        assert all_that_is_known(index, repo) == all_that_is_known(fresh, repo), turn


def test_a_spelling_that_becomes_the_commonest_renames_older_commits(repo, local_index):
    for author in (PEOPLE[0], PEOPLE[0], PEOPLE[2]):
        repo.commit(f"Start {repo.clock}", author=author)
    local_index.add(repo.path)
    for _ in range(2):
        repo.commit(f"Go on {repo.clock}", author=PEOPLE[2])
    local_index.add(repo.path)
    assert {record["person"] for record in everything(local_index).values()} == {"Ida Wrenn"}


def test_a_tag_writes_only_the_records_that_it_releases(repo, index):
    first = repo.commit("Start")
    index.add(repo.path)
    repo.pull(1, "Oil the winch")
    assert index.add(repo.path)["added"] == 2
    repo.tag("v1.0.0", first)
    assert index.add(repo.path)["updated"] == 1


def test_a_refreshed_source_is_linked_with_one_that_comes_later(repo, index, tmp_path):
    repo.commit("Start")
    index.add(repo.path)
    newest = repo.commit("Oil the winch")
    index.add(repo.path)
    repo.git("clone", "--quiet", ".", tmp_path / "fork")
    index.add(tmp_path / "fork")
    assert (index.search("winch")["changes"], index.has(f"harbour:{newest}", "main")["has"]) == (1, True)
    assert index.check() == []


def test_a_new_owners_file_labels_older_commits(repo, index):
    repo.commit("Start", {"pkg/winch/a.go": "1"})
    index.add(repo.path)
    repo.commit("Own it", {"pkg/winch/OWNERS": "labels: [sig/deck]"})
    index.add(repo.path)
    assert index.search("start")["hits"][0]["inferred_sigs"] == ["deck"]


def test_a_project_with_no_changelog_is_not_searched_for_one_again(repo, local_index):
    start = repo.commit("Start")
    local_index.add(repo.path)
    stored = Changelogs.from_bytes(local_index._engine.snapshot().blob("harbour", "changelogs"))
    assert (list(stored.entries), stored.remembered.ends) == ([], {start: []})


def test_a_new_rival_is_compared_without_reading_the_earlier_ones_again(repo, local_index, tmp_path, monkeypatch):
    def moored(*names):
        return {"deck.c": "".join(f"moor_the_boat({name}, berth);\n" for name in names)}

    repo.commit("Start", moored("first"))
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    copy = repo.commit("Mend the old line", moored("first", "a", "b", "c"), on="release-1.0")
    for number in range(6):
        repo.commit(f"Step {number}", moored("first", *(f"boat{each}" for each in range(number + 1))))
    local_index.add(repo.path)
    boats = [f"boat{each}" for each in range(6)]
    original = repo.commit("Take it over", moored("first", "a", "b", "c", *boats))

    read, read_files = [], comparing.read_files
    monkeypatch.setattr(comparing, "read_files", lambda folder, blobs: read.extend(blobs) or read_files(folder, blobs))
    local_index.add(repo.path)
    assert len(read) == 4  # both sides of the two commits
    assert [each["hash"] for each in local_index.show(original)[0]["backports"]] == [copy]
    fresh = Index(tmp_path / "fresh")
    fresh.add(repo.path)
    assert everything(local_index) == everything(fresh)


@pytest.mark.parametrize(("commits", "asks_git"), [(2, False), (3, True)])
def test_commits_that_edit_no_changelog_spare_git_the_question(repo, local_index, monkeypatch, commits, asks_git):
    repo.commit("Start", {"CHANGES.md": "## Unreleased\n\n- Paint the hull in a quieter colour\n"})
    local_index.add(repo.path)
    monkeypatch.setattr("indexer.history.noted.MOST_STEPS_BACK", 3)
    monkeypatch.setattr(changelog_copies, "changed_files", asked := Mock(wraps=changelog_copies.changed_files))
    repo.commits([f"Work {number}" for number in range(commits)])
    local_index.add(repo.path)
    assert asked.called == asks_git and local_index.search("hull")["total"] == 1


def test_a_repository_may_be_replaced_by_one_with_longer_hashes(repo, local_index, monkeypatch):
    monkeypatch.setattr("indexer.history.stored_table.PAGES", Pages("table", 2))
    start = repo.commit("Start")
    repo.commits([f"Work {number}" for number in range(5)])
    local_index.add(repo.path)
    repo.git("update-ref", "refs/heads/main", start)  # which leaves pages of blank rows
    local_index.add(repo.path)
    shutil.rmtree(repo.path)
    modern = Repo(repo.path, "--object-format=sha256")
    for title in ("Start anew", "Go on"):
        commit = modern.commit(title)
        local_index.add(repo.path)
        assert local_index.has(commit, "main")["has"]


@pytest.mark.parametrize(("files", "asks_git"), [({"deck.c": "1"}, False), ({}, True)])
def test_the_new_commits_tell_which_files_changed_unless_one_has_no_paths(
    repo, local_index, monkeypatch, files, asks_git
):
    repo.commit("Start", {"pkg/winch/a.go": "1"})
    local_index.add(repo.path)
    monkeypatch.setattr(repository, "differing_files", asked := Mock(wraps=repository.differing_files))
    repo.commit("Own it", {"pkg/winch/OWNERS": "labels: [sig/deck]"})
    repo.commit("Go on", files)
    local_index.add(repo.path)
    assert asked.called == asks_git and local_index.search("start")["hits"][0]["inferred_sigs"] == ["deck"]
