"""Repositories and git URLs as sources."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from indexer import Index, QueryError, SourceError
from indexer.sources import open_source

from ..processes import contents
from ..support import Repo, everything, git, titles

OWNERS = {"pkg/OWNERS": "labels:\n- sig/node\n"}


@pytest.fixture
def clone(repo, tmp_path):
    """Clones a history of three commits."""
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit("One", OWNERS)
    repo.commit("Two", {"pkg/a.go": "a"})
    repo.tag("v1.0.0")
    repo.commit("Three", {"docs/b.md": "b"})

    def clone(*options):
        git(tmp_path, "clone", "--quiet", *options, repo.path.as_uri(), "copy")
        return tmp_path / "copy"

    return clone


def fresh(path, tmp_path):
    index = Index(tmp_path / "fresh")
    index.add(path)
    return everything(index)


@pytest.mark.parametrize("options", ["", "--bare", "--bare --filter=blob:none", "--bare --filter=tree:0"])
def test_kinds_of_clone_are_read_and_never_changed(local_index, clone, options):
    path = clone(*options.split())
    before = contents(path)
    warnings = local_index.add(path)["warnings"]
    assert titles(local_index, "") == ["One", "Three", "Two"]
    assert titles(local_index, "path:docs") == ([] if "tree:0" in options else ["Three"])
    assert bool(warnings) == ("filter" in options) != bool(titles(local_index, "sig:node"))
    assert contents(path) == before  # so nothing was fetched either


def test_a_shallow_clone_that_is_deepened(local_index, clone, tmp_path):
    path = clone("--depth=1")
    assert local_index.add(path)["records"] == 1
    git(path, "fetch", "--quiet", "--unshallow", "--tags")
    assert local_index.refresh("copy")["added"] == 2
    assert everything(local_index) == fresh(path, tmp_path)
    assert titles(local_index, "path:docs") == ["Three"]


def test_an_empty_repository_that_gets_a_commit(local_index, repo):
    assert local_index.add(repo.path)["records"] == local_index.search("")["total"] == 0
    repo.commit("One")
    assert local_index.refresh("harbour")["added"] == 1


def test_sha256(local_index, tmp_path):
    repo = Repo(tmp_path / "modern", "--object-format=sha256")
    commit = repo.commit("One", OWNERS)
    local_index.add(repo.path)
    assert len(commit) == 64 and [record["hash"] for record in local_index.show(commit[:8])] == [commit]


def test_a_linked_work_tree_and_a_git_folder(local_index, repo, tmp_path):
    repo.commit("One")
    repo.git("worktree", "add", "--detach", tmp_path / "linked")
    assert [local_index.add(path)["name"] for path in (tmp_path / "linked", repo.path / ".git")] == [
        "linked",
        "harbour",
    ]
    assert titles(local_index, "") == ["One", "One"]


def test_the_users_git_configuration_changes_nothing(local_index, clone, repo, tmp_path, monkeypatch):
    repo.commit("Grüße", {"pkg/ü.go": "u"})
    path = clone("--bare")
    expected = fresh(path, tmp_path)
    (tmp_path / "mailmap").write_text("Someone Else <zoe@example.org>\n")
    (tmp_path / ".gitconfig").write_text(
        "[color]\nui=always\n[i18n]\nlogOutputEncoding=UTF-16\n[format]\npretty=oneline\n[core]\nabbrev=5\npager=false\n"
        "[log]\nshowSignature=true\ndecorate=full\ndate=relative\nshowRoot=false\nfollow=true\ndiffMerges=off\n"
        "[diff]\nexternal=false\norderFile=absent\nrenames=copies\nrelative=true\n[safe]\nbareRepository=explicit\n"
        f"[mailmap]\nfile={tmp_path / 'mailmap'}\n"
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "absent"))
    local_index.add(path)
    assert everything(local_index) == expected and titles(local_index, "path:pkg/ü.go") == ["Grüße"]


def test_which_refs_are_read(local_index, repo):
    root = repo.commit("Root")
    read = ["refs/heads/-x", "refs/remotes/origin/topic", "refs/tags/--all", "HEAD"]
    for ref in [*read, "refs/pull/1/head", "refs/stash", "refs/notes/commits", f"refs/replace/{root}"]:
        repo.git("update-ref", "--no-deref", ref, repo.commit(ref, on=None, parents=[]))
    repo.git("tag", "blob", repo.git("hash-object", "-w", "--stdin", stdin=b"a key"))
    local_index.add(repo.path)
    assert titles(local_index, "") == sorted(["Root", *read])


def test_odd_messages(local_index, repo):
    repo.commits([b"Latin \xfc", b"", b"Bell \x07\x01\x1e\r\n"])
    local_index.add(repo.path)
    assert {r["message"] for r in everything(local_index).values()} == {"Latin \ufffd", "", "Bell \x07\x01\x1e\r\n"}


@pytest.mark.parametrize("pruned", [False, True])
def test_indexing_again_and_a_force_push(local_index, repo, tmp_path, pruned):
    kept, _ = repo.commits(["Kept", "Dropped"])
    assert [local_index.add(repo.path)["added"] for _ in range(2)] == [2, 0]
    repo.commit("Rewritten", parents=[kept])
    if pruned:
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "--quiet", "--prune=now")
    result = local_index.refresh("harbour")
    assert (result["added"], result["removed"]) == (1, 1)
    assert everything(local_index) == fresh(repo.path, tmp_path)


@pytest.mark.parametrize("lost", [".", ".git", ".git/objects/??"])
def test_a_repository_that_cannot_be_read_keeps_its_records(local_index, repo, lost):
    repo.commit("One")
    local_index.add(repo.path)
    (repo.path / "log.txt").write_text("abcdef0 Not the history\n")
    for path in [repo.path] if lost == "." else list(repo.path.glob(lost)):
        shutil.rmtree(path)
    with pytest.raises(SourceError):
        local_index.refresh("harbour")
    assert titles(local_index, "") == ["One"] and local_index.status()["sources"][0]["error"]


def test_sources_with_the_same_default_name(local_index, tmp_path):
    repos = [Repo(tmp_path / owner / "harbour") for owner in ("north", "south")]
    for repo in repos:
        repo.commit(repo.path.parent.name)
    assert [local_index.add(repo.path)["name"] for repo in repos * 2] == ["harbour", "south-harbour"] * 2
    assert titles(local_index, "") == ["north", "south"]


def test_a_source_that_starts_with_a_dash(command, tmp_path):
    Repo(tmp_path / "--bare").commit("One")
    assert "--bare: 1 record" in command("index", "--", "--bare").stderr
    assert "does not exist" in command("index", "--", "--upload-pack=x@localhost:y", status=2).stderr


def test_a_pipe_cannot_be_refreshed(command):
    command("index", "-", stdin=b"abcdef0 One\n")
    with pytest.raises(QueryError, match="pipe it again"):
        Index(command.index).refresh("stdin")


def test_without_git(command, repo):
    assert "git is not on PATH" in command("index", repo.path, env=command.env | {"PATH": ""}, status=2).stderr


class Forge(BaseHTTPRequestHandler):
    """Serves repositories to one user, through git's own CGI program."""

    def do_GET(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(self.server.credentials).decode()}":
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="forge"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": self.server.root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True)
        status = b"404 Not Found" if done.stdout.startswith(b"Status: 404") else b"200 OK"
        self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + done.stdout)

    def do_POST(self):
        self.do_GET()


@pytest.fixture
def url(clone, tmp_path, monkeypatch, request):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forge) as server:
        server.root, server.credentials = str(tmp_path), getattr(request, "param", b"zoe:hunter2")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://{server.credentials.decode()}@127.0.0.1:{server.server_port}/harbour"
        server.shutdown()


def test_a_url_is_cloned_with_its_contents_and_fetched_on_refresh(local_index, url, repo):
    assert local_index.add(url)["name"] == "harbour"
    assert titles(local_index, "sig:node") == ["One", "Two"]
    (kept,) = Path(local_index.location, "clones").iterdir()
    assert b"?" not in git(kept, "rev-list", "--objects", "--all", "--missing=print")
    repo.commit("Four", {"docs/OWNERS": "labels: [sig/docs]"}, parents=[repo.git("rev-parse", "main~")])
    repo.git("tag", "--delete", "v1.0.0")
    repo.tag("v2.0.0")
    (kept / "packed-refs.lock").touch()  # as a killed git leaves it
    local_index.refresh("harbour")
    assert titles(local_index, "") == ["Four", "One", "Two"] and titles(local_index, "sig:docs") == ["Four"]
    assert local_index.tags() == {"harbour": ["v2.0.0"]}
    local_index.remove("harbour")
    assert not list(kept.parent.iterdir())


def test_a_replaced_source_leaves_no_clone(local_index, url, repo):
    local_index.add(url)
    local_index.add(repo.path, name="harbour")
    assert not os.listdir(Path(local_index.location, "clones"))


@pytest.mark.parametrize(
    "url", [b"zoe:hunter2", b"zoe:a/hunter2$(x)", b"zoe@example.org:hunter2 @a/#?%:'\"\\://hunter"], indirect=True
)
def test_credentials_are_neither_shown_nor_in_the_index(command, url, repo):
    runs = [command("index", url.replace("hunter2", "hunter3"), status=2), command("index", url), command("index")]
    shutil.rmtree(repo.path)
    runs += [command("index", status=2), command("status"), command("status", "--json"), command("search", "--json")]
    assert "Cannot fetch" in runs[0].stderr and "Not up to date" in runs[4].stdout
    assert not any("hunter" in run.stdout + run.stderr for run in runs)
    assert [path.name for path, data in contents(command.index).items() if b"hunter" in data] == []
    assert Path(command.index, "clones").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("password", ["hunter hunter", "hunter\nhunter", "hunter%0Ahunter", "1/hunter@'\"#?:hunter"])
def test_no_error_repeats_a_password(command, url, repo, tmp_path, password):
    command("index", repo.path)
    wrong = url.replace("hunter2", password)
    mistyped = wrong.replace("http", "htp", 1)
    for arguments in (
        ("index", wrong, mistyped, wrong.removeprefix("http://"), wrong.replace("//", "/", 1)),
        ("index", wrong.removesuffix("/harbour")),
        ("index", repo.path, "--name", wrong),
        ("status", "--index", wrong),
        ("copy", mistyped),
        (wrong,),
        ("status", wrong),
        ("serve", "--port", wrong),
        ("remove", wrong),
        ("show", wrong.replace("zoe:", "zoe:" + "hunter" * 50)),
        ("has", wrong, "--in", "main"),
        ("has", "main", "--in", wrong),
    ):
        done = command(*arguments, status=None, cwd=tmp_path)
        assert done.returncode and done.stderr and "hunter" not in done.stdout + done.stderr, arguments
    assert not any(b"hunter" in data for data in contents(command.index).values())


@pytest.mark.parametrize(
    ("given", "location"),
    [
        ("ssh://zoe:a b@\n/c@forge.example.org:22/harbour", "ssh://zoe@forge.example.org:22/harbour"),
        ("ssh://git@forge.example.org:22/harbour", "ssh://git@forge.example.org:22/harbour"),
        ("https://token@forge.example.org/@zoe/harbour", "https://forge.example.org/@zoe/harbour"),
        ("git@forge.example.org:zoe/harbour", "git@forge.example.org:zoe/harbour"),
        ("file:///srv/a:b@c/harbour", "file:///srv/a:b@c/harbour"),
    ],
)
def test_a_location_keeps_all_but_the_secret(given, location):
    source = open_source(given)
    assert (source.location, source.default_name) == (location, "harbour")


def test_a_fetch_obeys_the_users_settings(command, url):
    mirror = url.removesuffix("harbour")
    redirected = {"GIT_CONFIG_PARAMETERS": f"'url.{mirror}.insteadOf'='file:///nowhere/'"}
    command("index", "file:///nowhere/harbour", env=command.env | redirected)
    helped = {"GIT_CONFIG_PARAMETERS": "'credential.helper'='!echo username=zoe; echo password=$GIT_WORD; :'"}
    command("index", url.replace("zoe:hunter2@", ""), env=command.env | helped | {"GIT_WORD": "hunter2"})
    command("index", url, env=command.env | helped | {"GIT_WORD": "stale"})


def test_git_never_asks_for_a_password(command, url, tmp_path):
    (tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    (tmp_path / "ask").chmod(0o755)
    asking = dict.fromkeys(("GIT_ASKPASS", "SSH_ASKPASS"), str(tmp_path / "ask"))
    command("index", url.replace("zoe:hunter2@", ""), env=command.env | asking, status=2)
    assert not (tmp_path / "asked").exists()


def test_a_password_in_an_older_clone_moves_out_and_goes_with_its_source(local_index, url, monkeypatch, tmp_path):
    local_index.add(url)
    (kept,) = Path(local_index.location, "clones").iterdir()
    git(kept, "config", "remote.origin.url", url)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    local_index.refresh("harbour")
    assert "hunter2" not in (kept / "config").read_text()
    local_index.refresh("harbour")
    local_index.remove("harbour")
    assert not any(b"hunter2" in data for data in contents(tmp_path / "state").values())
