"""A repository that came with a checkout does nothing to the machine."""

import shutil

import pytest

from indexer import Index
from webui.app import create_app

from ..support import EXAMPLE_LOG, IDENTITY, Command, Repo, git

PROGRAMS = (
    *("core.fsmonitor", "core.pager", "core.alternateRefsCommand", "diff.external", "gpg.program", "diff.a=b.textconv"),
    *("diff.a=b.command", "filter.a=b.clean", "filter.a=b.smudge", "filter.other.process", "hook.any.command"),
)


@pytest.fixture
def outer(tmp_path):
    """Holds a bare repository as `fixture/`, which is its own work tree."""
    inner, outer = Repo(tmp_path / "inner"), Repo(tmp_path / "outer")
    files = {".gitattributes": "*.c diff=a=b filter=a=b\n*.h filter=other\n", "a.c": "one\n", "a.h": "one\n"}
    inner.commit("Start", files)
    inner.commit("Count on", {"a.c": "one\ntwo\n"})
    inner.git("clone", "--quiet", "--bare", ".", fixture := outer.path / "fixture")
    for name, text in (files | {"a.c": "one\ntwo\n", "refs/.keep": ""}).items():
        (fixture / name).write_text(text)
    return outer


def cloned(outer, tmp_path):
    outer.git("add", "--force", ".")
    outer.git(*IDENTITY, "commit", "-m", "Add a fixture")
    outer.git("clone", "--quiet", ".", tmp_path / "victim")
    return Command("", cwd=tmp_path / "victim" / "fixture")


@pytest.mark.parametrize("has_dot_git", [False, True])
def test_no_setting_runs_a_program(outer, tmp_path, has_dot_git):
    fixture, proof = outer.path / "fixture", tmp_path / "ran"
    hook = fixture / "hooks" / "post-index-change"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ntouch {proof}\n")
    hook.chmod(0o755)
    settings = dict.fromkeys(PROGRAMS, f"touch {proof}; cat") | {"filter.a=b.required": "true"}
    for name, value in (settings | {"core.bare": "false", "core.worktree": ".", "log.showSignature": "true"}).items():
        git(tmp_path, "config", "--file", fixture / "config", name, value)
    dex = cloned(outer, tmp_path)
    if has_dot_git:  # as an archive can have
        (dex.cwd / ".git").write_text("gitdir: .\n")
    for query in ("diff:two", "follow:a.c"):
        assert "Count on" in dex("search", query).stdout
    for place in ("a.c:2", "a.h:1"):
        dex("show", place, status=0 if has_dot_git else None)
    dex("has", ":a.c", "--in", "HEAD", status=2)
    dex("has", "HEAD~", "--in", "HEAD~")
    assert not proof.exists()


@pytest.mark.parametrize("link", ["commitdex", "commitdex/index", "commitdex/stamp", "commitdex/index/commitdex.lock"])
@pytest.mark.parametrize("target", ["outside", "outside/precious"])
def test_no_link_leads_a_write_outside(outer, tmp_path, link, target):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "precious").write_text("kept")
    (outer.path / "fixture" / link).parent.mkdir(parents=True, exist_ok=True)
    (outer.path / "fixture" / link).symlink_to(tmp_path / target)
    cloned(outer, tmp_path)("search", "count", status=None)
    assert {path.name: path.read_text() for path in (tmp_path / "outside").iterdir()} == {"precious": "kept"}


def test_no_new_index_is_made_through_a_link_that_nobody_named(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "index_data").symlink_to(tmp_path / "outside")
    assert "symbolic link" in Command("", cwd=tmp_path)("index", EXAMPLE_LOG, status=2).stderr
    assert not list((tmp_path / "outside").iterdir())


def test_a_work_tree_that_is_set_elsewhere_is_not_read(outer, tmp_path):
    for name, value in (("core.bare", "false"), ("core.worktree", "../..")):
        git(tmp_path, "config", "--file", outer.path / "fixture" / "config", name, value)
    assert [source["records"] for source in cloned(outer, tmp_path).json("status")["sources"]] == [2]


def test_an_index_that_came_with_it_is_not_trusted(outer, tmp_path):
    stranger = Command("", cwd=outer.path / "fixture")
    stranger("search", "count", env=stranger.env | {"XDG_STATE_HOME": str(tmp_path / "stranger")})
    (outer.path / "fixture" / "commitdex" / "index" / ".gitignore").unlink()
    dex = cloned(outer, tmp_path)
    assert "not built by this user" in dex("search", "count", status=2).stderr
    shutil.rmtree(dex.cwd / "commitdex" / "index")
    dex("search", "count")


def test_a_strangers_index_with_the_clone_of_a_url_is_not_trusted(dex, repo, tmp_path):
    location, stranger = repo.path / ".git" / "commitdex" / "index", {"XDG_STATE_HOME": str(tmp_path / "stranger")}
    dex("index", "--index", location, repo.path.as_uri(), env=dex.env | stranger)
    assert "not built by this user" in dex("index", status=2).stderr


def test_a_loop_of_links_is_no_file(dex, monkeypatch):
    (dex.cwd / "loop").symlink_to("loop")
    dex("has", "loop:1", "--in", "HEAD", status=2)
    monkeypatch.chdir(dex.cwd)
    client = create_app(Index.at_hand()).test_client()
    for address in (
        "/api/v1/commits/loop:1",
        "/commit/loop:1",
        "/has?ref=loop:1&in=HEAD",
        "/api/v1/has?ref=a%00:1&in=HEAD",
    ):
        assert client.get(address).status_code in (400, 404)
