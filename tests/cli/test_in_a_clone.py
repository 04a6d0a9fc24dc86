"""With no index named, inside a clone."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer import Index
from webui.app import create_app

from ..processes import held_lock
from ..support import EXAMPLE_LOG, IDENTITY, git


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
    other = tmp_path / "other"
    repo.git("worktree", "add", "--detach", other, "main~")
    git(other, *IDENTITY, "commit", "--allow-empty", "-m", "Feed the gulls")
    assert found(dex, "gulls") == ["Feed the gulls"]
    manifest = repo.path / ".git" / "commitdex" / "index" / "commitdex.json"
    published = manifest.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(
            lambda folder: dex("has", "main", "--in", "HEAD", cwd=folder, status=None).returncode,
            [other, repo.path] * 3,
        )
    assert list(statuses) == [1, 0] * 3 and manifest.read_bytes() == published
    assert found(dex, "range:main..HEAD", cwd=other) == ["Feed the gulls"] and found(dex, "range:main..HEAD") == []
    assert [source["name"] for source in dex.json("status")["sources"]] == ["harbour"]


def test_a_hook_of_a_linked_worktree_may_change_folder(dex, repo, tmp_path):
    repo.git("worktree", "add", "--detach", tmp_path / "other", "main~")
    hooked = dex.env | {"GIT_DIR": str(repo.path / ".git" / "worktrees" / "other")}
    for folder in (tmp_path / "other" / "src", tmp_path):
        dex("has", "main", "--in", "HEAD", cwd=folder, env=hooked, status=1)
    assert "Move the dock" in dex("show", "dock.py:21", cwd=tmp_path / "other" / "src", env=hooked).stdout


def test_gits_advice_on_a_repository_that_it_refuses_is_passed_on(dex, repo):
    refusing = dex.env | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    if subprocess.run(["git", "status"], cwd=repo.path, env=refusing, capture_output=True).returncode == 0:
        pytest.skip("this git trusts every owner")
    assert "safe.directory" in dex("search", "ferry", env=refusing, status=2).stderr


def test_a_new_or_changed_remote_shows_at_once(dex, repo):
    found(dex, "ferry")
    for command, project in (("add", "https://github.com/example/one"), ("set-url", "https://github.com/example/two")):
        repo.git("remote", command, "origin", project)
        assert dex.json("search", "ferry")["hits"][0]["urls"]["project"] == project


def test_a_line_of_a_blobless_clone_names_the_cause(dex, repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=blob:none", repo.path.as_uri(), tmp_path / "thin")
    said = dex("show", "src/dock.py:1", cwd=tmp_path / "thin", status=2).stderr
    assert "partial clone lacks" in said and "fatal" not in said


def test_first_commands_at_once_wait_for_the_build(dex, repo, start):
    folder = repo.path / ".git" / "commitdex" / "index"
    folder.mkdir(parents=True)
    with held_lock(folder):
        waiting = [start("search", "ferry", env=dex.env, cwd=dex.cwd) for _ in range(3)]
        assert all(b"waiting for another writer" in process.stderr.readline() for process in waiting)
    assert [process.wait(60) for process in waiting] == [0] * 3


def test_only_a_question_about_changed_lines_goes_on_with_reading_them(dex, repo, monkeypatch):
    def interrupt(name, stage, done, total):
        if stage == "reading diffs":
            raise KeyboardInterrupt

    monkeypatch.chdir(dex.cwd)
    with pytest.raises(KeyboardInterrupt):
        Index.at_hand(progress=interrupt).search("added:ropes")
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    assert Index.at_hand(progress=interrupt).has("main~", "main")["has"]
    assert found(dex, "added:ropes") == ["Move the dock"]
    repo.commit("Wax the winch", {"winch.c": "wax();"})
    assert found(dex, "winch") and dex.json("status")["sources"][0]["diffs"]["complete"]


def test_two_first_questions_about_changed_lines_read_them_once(dex, monkeypatch):
    def ask(_):
        return Index.at_hand(progress=lambda name, stage, *_: stages.append(stage)).search("added:ropes")["total"]

    stages = []
    monkeypatch.chdir(dex.cwd)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ask, range(3))) == [1] * 3
    assert stages.count("reading diffs") == 3  # one for each commit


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
    with held_lock(repo.path / ".git" / "commitdex" / "index"):
        done = dex("search", "--json", "ferry")
    assert json.loads(done.stdout)["total"] == 1 and done.stderr.count("Another process is updating") == 1
    assert "Another process is updating" in json.loads(done.stdout)["warnings"][0]
    assert len(found(dex, "ferry")) == 2


def test_an_index_that_is_named_or_at_hand_wins(dex, repo, tmp_path):
    assert "There is no index" in dex("search", "--index", tmp_path / "absent", "ferry", status=2).stderr
    dex("index", EXAMPLE_LOG)
    assert [source["name"] for source in dex.json("status")["sources"]] == ["invented-log"]
    assert not (repo.path / ".git" / "commitdex").exists()


def test_it_needs_no_home_and_can_come_from_a_cache(dex, repo, tmp_path):
    homeless = dex.env | {"XDG_STATE_HOME": "/dev/null/state"}
    assert found(dex, "ferry", env=homeless) == found(dex, "ferry", env=homeless) == ["Moor the ferry"]
    repo.git("clone", "--quiet", ".", job := tmp_path / "next-job")
    shutil.copytree(repo.path / ".git" / "commitdex", job / ".git" / "commitdex")
    git(job, *IDENTITY, "commit", "--allow-empty", "-m", "Feed the gulls")
    assert found(dex, "gulls", cwd=job) == ["Feed the gulls"]


def test_a_request_never_sets_off_the_reading_of_changed_lines(dex, monkeypatch):
    monkeypatch.chdir(dex.cwd)
    index = Index.at_hand()
    reply = create_app(index).test_client().get("/api/v1/search?q=diff:ropes")
    assert reply.status_code == 400 and "not read yet" in reply.json["error"]
    assert index.status()["sources"][0]["diffs"] is None


def test_a_server_follows_the_clone(dex, repo, monkeypatch):
    monkeypatch.chdir(dex.cwd)
    monkeypatch.setattr("indexer.own_clone.clone._CHECK_SECONDS", 0)
    client = create_app(Index.at_hand()).test_client()
    assert client.get("/api/v1/search?q=ferry").json["total"] == 1
    repo.commit("Moor another ferry")
    assert client.get("/api/v1/search?q=ferry").json["total"] == 2


def test_a_range_of_lines_gives_each_change_that_last_touched_one(dex):
    assert [each["title"] for each in dex.json("show", "dock.py:20-21")] == ["Moor the ferry", "Move the dock"]
    assert "by 2 commits" in dex("has", "dock.py:20-21", "--in", "main", status=2).stderr
