"""Any sequence of refreshes equals a fresh build, and both agree with git."""

import random

import pytest

from indexer import Index

from ..support import EXAMPLE_LOG, IDENTITY, everything, note


class Project:
    """Changes a repository at random, in all the ways that alter what is known of older commits."""

    def __init__(self, repo, seed):
        self.repo, self.dice, self.number, self.branches = repo, random.Random(seed), 0, ["main"]
        repo.commit("Start")

    def step(self):
        self.number += 1
        steps = [self.commit, self.pull, self.pull, self.branch, self.tag, self.tag, self.merge, self.backport]
        self.dice.choice([*steps, self.pick, self.revert, self.force_push, self.untag, self.owners])()

    def somewhere(self):
        return self.dice.choice(self.branches)

    def any_commit(self):
        return self.dice.choice(self.repo.git("rev-list", "--all").split())

    def commit(self):
        self.repo.commit(
            f"Change {self.number}", {f"pkg/{self.dice.choice('ab')}/f": str(self.number)}, on=self.somewhere()
        )

    def pull(self):
        title = self.dice.choice([f"Pull {self.number}", None])
        self.repo.pull(self.number, title, note("Noted."), commits=[f"Work {self.number}"], on=self.somewhere())

    def branch(self):
        self.branches.append(f"line-{self.number}")
        self.repo.git("branch", self.branches[-1], self.any_commit())

    def tag(self):
        name = f"v1.{self.dice.randrange(3)}.{self.dice.randrange(3)}{self.dice.choice(['', '', '-rc.1'])}"
        self.repo.tag(name, self.dice.choice([self.somewhere(), self.any_commit()]))

    def untag(self):
        for name in self.repo.git("tag").split()[:1]:
            self.repo.git("tag", "-d", name)

    def merge(self):
        target, tips = self.somewhere(), self.repo.tip(self.somewhere())
        if tips != self.repo.tip(target):
            subject = self.dice.choice(["Merge branch", f"Merge pull request #{self.number} from example/line"])
            self.repo.commit(subject, on=target, parents=[self.repo.tip(target), tips])

    def backport(self):
        origin = self.dice.randint(1, self.number + 3)  # perhaps one that is still to come
        self.repo.pull(self.number, "Pick", on=self.somewhere(), branch=f"automated-cherry-pick-of-#{origin}-line")

    def pick(self):
        title, authored = self.repo.git("log", "-1", "--format=%s%n%at", self.any_commit()).split("\n")
        self.repo.commit(title, on=self.somewhere(), authored=authored)

    def revert(self):
        self.repo.commit(f"Undo\n\nThis reverts commit {self.any_commit()}.", on=self.somewhere())

    def force_push(self):
        self.repo.git("update-ref", f"refs/heads/{self.somewhere()}", self.any_commit())

    def owners(self):
        self.repo.commit("Owners", {self.dice.choice(["", "pkg/a/"]) + "OWNERS": f"labels: [sig/s{self.number}]"})


def all_that_is_known(index):
    folded = [(hit["id"], hit["also"]) for hit in index.search(limit=0)["hits"]]
    return folded, {found: index.show(found) for found in everything(index)}


@pytest.mark.parametrize("seed", range(4))
def test_refreshes_equal_a_fresh_build_and_agree_with_git(repo, new_location, seed):
    project, refreshed, fresh = Project(repo, seed), Index(new_location()), Index(new_location())
    for _ in range(18):
        for _ in range(3):
            project.step()
        refreshed.add(repo.path)
    fresh.add(repo.path)
    expected = all_that_is_known(fresh)
    assert all_that_is_known(refreshed) == expected
    refreshed.rebuild()
    assert all_that_is_known(refreshed) == expected

    records = {record["hash"]: record for record in everything(refreshed).values()}
    assert records.keys() == set(repo.git("rev-list", "--all").split())
    for commit, record in records.items():
        containing = repo.git("tag", "--contains", commit).split()
        stable = [tag for tag in containing if "-" not in tag]
        assert record["first_release"] in (containing or [None])
        assert record["first_stable"] in (stable or [None])
        if first := record["first_stable"]:
            # The versions are drawn at random, so ancestry alone says which is certainly not the first.
            assert not set(stable) & set(repo.git("tag", "--merged", first, "--no-contains", first).split())
    tags = repo.git("tag").split()
    refs = [*tags[:4], *project.branches[:3], "HEAD"]
    for span in (f"{start}..{end}" for start in refs for end in refs):
        found = {record["hash"] for record in everything(refreshed, f"range:{span}").values()}
        assert found == set(repo.git("rev-list", span).split()), span


def test_a_refresh_writes_only_what_changed(repo, index):
    def changes():
        result = index.add(repo.path)
        return result["added"], result["updated"], result["removed"]

    repo.commits([f"Step {number}" for number in range(20)])
    repo.tag("v1.0.0")
    assert (changes(), changes()) == ((20, 0, 0), (0, 0, 0))
    first, _, _ = repo.commits(["One", "Two", "Three"])
    assert changes() == (3, 0, 0)
    repo.tag("v1.1.0", first)
    assert changes() == (0, 1, 0)
    repo.git("update-ref", "refs/heads/main", first)
    assert changes() == (0, 0, 2)


def test_a_copy_is_whole_while_its_origin_is_refreshed(repo, index, new_location):
    def refresh_once(name, stage, done, total):
        if stage == "reading" and len(everything(index, "repo:harbour")) == 1:
            repo.commit("Two")
            Index(index.location).refresh("harbour")

    repo.commit("One")
    repo.tag("v1.0.0")
    index.add(EXAMPLE_LOG, name="a-log")
    index.add(repo.path, diffs=True)
    index.copy_to(copied := new_location(), progress=refresh_once)
    assert len(everything(index, "repo:harbour")) == 2 and Index(copied).check() == []
    assert (
        len(everything(Index(copied), "diff:1 range:v1.0.0..main"))
        == len(everything(Index(copied), "repo:harbour")) - 1
    )


def test_workers_may_write_to_standard_error(command):
    log = "".join(f"{number + 16**9:x} Step\n" for number in range(6000)).encode()
    command("index", "-", stdin=log, env=command.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert command.json("status")["records"] == 6000


def test_a_tag_that_gets_another_message_is_read_again(repo, local_index):
    repo.commit("Start")
    repo.tag("v1.0.0")
    local_index.add(repo.path)
    repo.git(*IDENTITY, "tag", "--force", "--message", "Fixes CVE-2031-12345", "v1.0.0", "main")
    local_index.add(repo.path)
    assert local_index.has("CVE-2031-12345", "1.0.0")["reason"] == "tag"
