"""With no index named, inside a clone."""

import json

import filelock
import pytest

from indexer import Index
from webui.app import create_app

from ..support import EXAMPLE_LOG, Command

IDENTITY = ("-c", "user.name=Ada Quill", "-c", "user.email=ada@example.org")
LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def dex(repo):
    repo.commit("Moor the ferry", {"old/dock.py": LINES, "build.toml": ""})
    repo.commit("Move the dock", {"old/dock.py": None, "src/dock.py": f"{LINES}ropes = 2\n"})
    repo.commit("Light the lantern", {"src/lantern.py": "wick = 1\n"})
    repo.git("checkout", "--quiet", "--force", "main")
    return Command("", cwd=repo.path / "src")


def found(dex, query, **options):
    return dex("search", "--format", "{title}", query, status=None, **options).stdout.splitlines()


def test_it_builds_follows_the_refs_and_leaves_the_work_tree_clean(dex, repo):
    assert found(dex, "ferry") == ["Moor the ferry"]
    manifest = repo.path / ".git" / "commitdex" / "index" / "commitdex.json"
    published = manifest.read_bytes()
    assert found(dex, "ferry", cwd=repo.path) == ["Moor the ferry"] and manifest.read_bytes() == published
    repo.git(*IDENTITY, "commit", "--allow-empty", "-m", "Feed the gulls")
    assert found(dex, "gulls after:2.weeks.ago") == ["Feed the gulls"] and found(dex, "ferry after:2.weeks.ago") == []
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_worktrees_share_it_and_each_has_its_own_head(dex, repo, tmp_path):
    repo.git("worktree", "add", "--detach", tmp_path / "other", "main~")
    for folder, status in ((tmp_path / "other", 1), (repo.path, 0)):
        dex("has", "main", "--in", "HEAD", cwd=folder, status=status)
    assert [source["name"] for source in dex.json("status")["sources"]] == ["harbour"]


def test_revisions_lines_renames_patterns_and_diffs(dex):
    references = ("HEAD~2", ":/lantern", "dock.py:21", "src/dock.py:1:5")
    titles = [story["title"] for story in dex.json("show", *references)]
    assert titles == ["Moor the ferry", "Light the lantern", "Move the dock", "Moor the ferry"]
    assert "has only 21 lines" in dex("show", "dock.py:99", status=2).stderr
    assert found(dex, "follow:src/dock.py") == ["Move the dock", "Moor the ferry"]
    assert found(dex, "path:*.toml") == ["Moor the ferry"] and found(dex, "path:lant*.py") == ["Light the lantern"]
    assert found(dex, "added:ropes") == ["Move the dock"]


def test_while_another_writes_it_answers_from_what_is_there(dex, repo):
    found(dex, "ferry")
    repo.commit("Moor another ferry")
    with filelock.FileLock(repo.path / ".git" / "commitdex" / "index" / "commitdex.lock"):
        done = dex("search", "--json", "ferry")
    assert json.loads(done.stdout)["total"] == 1 and "Another process is updating" in done.stderr
    assert len(found(dex, "ferry")) == 2


def test_an_index_that_is_named_or_at_hand_wins(dex, repo, tmp_path):
    assert "There is no index" in dex("search", "--index", tmp_path / "absent", "ferry", status=2).stderr
    dex("index", EXAMPLE_LOG)
    assert [source["name"] for source in dex.json("status")["sources"]] == ["invented-log"]
    assert not (repo.path / ".git" / "commitdex").exists()


def test_one_that_came_with_the_git_folder_is_not_trusted(dex, tmp_path):
    found(dex, "ferry", env=dex.env | {"XDG_STATE_HOME": str(tmp_path / "stranger")})
    assert "not built by this user" in dex("search", "ferry", status=2).stderr


def test_a_server_follows_the_clone(dex, repo, monkeypatch):
    monkeypatch.chdir(dex.cwd)
    monkeypatch.setattr("indexer.own_clone._CHECK_SECONDS", 0)
    client = create_app(Index.at_hand()).test_client()
    assert client.get("/api/v1/search?q=ferry").json["total"] == 1
    repo.commit("Moor another ferry")
    assert client.get("/api/v1/search?q=ferry").json["total"] == 2
