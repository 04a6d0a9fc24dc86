"""With --server, a command prints what it would from the index itself, or fails with status 2."""

import json
import re
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from indexer import CommitdexError, Index, limits
from indexer.cli import commitdex
from indexer.cli.remote.index import RemoteIndex
from indexer.types import API_LEVEL, API_LEVEL_HEADER
from webui.app import create_app

from ..processes import Served
from ..support import EXAMPLE_LOG, Command, Repo, build_story

OURS = {API_LEVEL_HEADER: str(API_LEVEL)}
MANY = limits.PAGE_SIZE + 5
REPORT = "The ferry docks twice\r\nWhen I reserve a berth for it, the harbour says that it is already docked.\r\n"
QUESTIONS = [
    ["search", "ferry"],
    ["search", "ferry", "--in", "1.0.0", "--explain", "--json"],
    ["search", "lantern", "fery", "--limit", "0"],
    ["search", "added:once", "--no-fold", "--csv"],
    ["search", "is:merge", "--sort", "oldest", "--limit", "2", "--page", "2"],
    ["search", "-", "--in", "v1.0.0", "--json"],
    ["search", "-", "--jsonl", "--limit", "0"],
    ["search", "after:soon"],
    ["search", "ferry\udcff", "--json"],
    ["search", "filename:dock.go", "--oneline"],
    ["show", "#11", "#13", "main", "CVE-2099-0001"],
    ["show", "https://forge.example.org/example/harbour/pull/12", "--json"],
    ["show", "-p", "#11", "#13"],
    ["show", "#11", "--path", "nowhere"],
    ["search", "-p", "-", "--json"],
    ["search", "-p", "added:once"],
    ["show", "0123abcdef", "some words"],
    ["has", "#11", "--in", "1.0.1"],
    ["has", "#13", "--in", "main", "--json"],
    ["has", "#11", "--in", "9.9"],
    ["audit", "1.1.0"],
    ["audit", "1.1.0", "--ignore", "CVE-2099-0001", "--json"],
    ["missing", "release-1.0"],
    ["missing", "release-1.0", "--csv"],
    ["notes", "v1.0.0..v1.1.0"],
]


def run(*arguments, stdin=REPORT, **environment):
    done = CliRunner().invoke(commitdex, list(map(str, arguments)), input=stdin, env=environment)
    assert "Unexpected failure" not in done.stderr
    return done.exit_code, done.stdout, done.stderr


@contextmanager
def served(command):
    with (command.cwd / "log").open("w") as log, command.start("serve", "--port", 0, stderr=log) as process:
        try:
            yield Served(process, command.cwd / "log").url.geturl()
        finally:
            process.terminate()


@contextmanager
def stand_in(answer):
    """Something else on the port. `answer` gets the request, and gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            with suppress(OSError):
                self.end_headers()
                self.wfile.write(body)

        def do_POST(self):
            self.form = self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """An index's folder, and the URL of a real server of it."""
    folder = tmp_path_factory.mktemp("team")
    story = build_story(folder / "harbour")
    story.commit("Fix CVE-2099-0001 in the gangway", {"gangway.go": "rail := 1\n"})
    crowd = Repo(folder / "crowd")
    crowd.commit("Start")
    crowd.git("branch", "old")
    crowd.commits([f"Count sheep {number}" for number in range(MANY)])
    crowd.git("branch", "-m", "main", "trunk")
    list(Index(folder / "index").update([story.path, crowd.path, EXAMPLE_LOG]))
    with served(Command(folder / "index", cwd=folder)) as url:
        yield folder / "index", url


@pytest.mark.parametrize("question", QUESTIONS, ids=ascii)
def test_the_output_and_the_status_are_those_of_the_index(team, question):
    folder, url = team
    assert run("--server", url, *question) == run("--index", folder, *question)


@pytest.mark.parametrize(
    ("question", "count"),
    [
        (["search", "sheep", "--limit", "0", "--oneline"], MANY),
        (["search", "sheep", "--limit", "0"], MANY),
        (["search", "sheep", "--limit", MANY - 2, "--page", "2"], 2),
        (["search", "sheep", "--limit", MANY - 2, "--json", "--fields=title"], MANY - 2),
        (["missing", "old", "--format", "{title}"], MANY),
    ],
)
def test_a_list_may_be_longer_than_a_page(team, question, count):
    folder, url = team
    answer = run(*question, COMMITDEX_SERVER=url)
    assert answer == run(*question, "--index", folder) and answer[1].count("Count sheep") == count


def test_status_differs_only_in_the_paths(team):
    folder, url = team
    local, remote = (
        json.loads(run("status", "--json", *where)[1]) for where in (["--index", folder], ["--server", url])
    )
    for source in local["sources"]:
        del source["location"]
    status, text, _ = run("status", "--server", url)
    assert (local, status) == (remote, 0) and str(folder.parent) not in text


def test_an_option_beats_a_variable_and_writing_is_never_remote(team):
    folder, url = team
    assert run("show", "#11", "--index", folder, COMMITDEX_SERVER="nonsense")[0] == 0
    assert run("show", "#11", "--server", url, COMMITDEX_INDEX=str(folder / "none"))[0] == 0
    assert run("check", COMMITDEX_INDEX=str(folder), COMMITDEX_SERVER="nonsense")[0] == 0
    assert "not both" in run("show", "#11", "--server", url, "--index", folder)[2]
    assert "server's machine" in run("--server", url, "remove", "harbour", COMMITDEX_INDEX=str(folder))[2]


@pytest.mark.parametrize(
    "question",
    [
        ["has", "#11", "--in", "./vendor"],
        ["audit", "/"],
        ["has", "#11", "--in", "HEAD"],
        ["show", "HEAD~1"],
        ["show", f"{__file__}:1"],
        ["notes", "v1.0.0..HEAD"],
        ["search", "included:HEAD"],
    ],
)
def test_what_is_on_the_users_disk_is_refused(team, question):
    status, out, error = run("--server", team[1], *question)
    assert (status, out) == (2, "") and re.search("A server .* your", error)


def test_a_server_in_a_clone_reads_no_file_that_a_client_names(dex, monkeypatch):
    monkeypatch.chdir(dex.cwd)
    index = Index.at_hand()
    assert index.show("dock.py:1")
    client = create_app(index).test_client()
    assert client.get("/api/v1/show?ref=dock.py:1").json == []
    assert client.get("/api/v1/has?ref=dock.py:1&in=main").status_code == 400


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((200, {}, b"[]"), "older release"),
        ((404, {}, b"Not here"), "older release"),
        ((200, {API_LEVEL_HEADER: API_LEVEL - 1}, b"[]"), "older release"),
        ((404, OURS, b"<html>"), "no such route"),
        ((200, OURS, b"<html>"), "no JSON"),
        ((200, OURS | {"Content-Length": 99}, b"[{"), "cut short"),
        ((200, OURS, b'{"has": true, "hits": []}'), "cannot read"),
        ((401, {}, b""), "did not accept"),
        ((502, {}, b""), "502 Bad Gateway"),
        ((503, OURS, b'{"error": "No \\u001b[31mindex"}'), "No \\x1b[31mindex"),
    ],
)
def test_anything_but_a_whole_answer_is_an_error(reply, said):
    with stand_in(lambda request: reply) as place:
        for question in (["show", "#11", "--json"], ["has", "-", "--in", "1.0"], ["search", "ferry", "--csv"]):
            status, out, error = run("--server", f"http://ada:hunter2/#@{place}", *question)
            assert (status, out) == (2, "") and said in error and "hunter2" not in error


def test_a_server_that_is_down_or_silent_is_an_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://ada:hunter2@127.0.0.1:{unused.getsockname()[1]}"
        status, out, error = run("--server", url, "search", "ferry")
        assert (status, out) == (2, "") and "refused" in error and "hunter2" not in error
        unused.listen()
        with pytest.raises(CommitdexError, match="did not answer within"):
            RemoteIndex(url, seconds=0.05).status()


@pytest.mark.parametrize("url", ["ada:hunter2@127.0.0.1", "http://ada:hunter2@", "file:///hunter2"])
def test_a_bad_url_is_not_repeated(url):
    status, _, error = run("--server", url, "status")
    assert status == 2 and "named by its URL" in error and "hunter2" not in error


def test_a_redirect_gets_no_request():
    asked = []
    with stand_in(lambda request: asked.append(request) or (200, OURS, b"[]")) as other:
        moved = (302, {"Location": f"http://ada:hunter2@{other}/api/v1/show?ref=1"}, b"")
        with stand_in(lambda request: moved) as place:
            status, _, error = run("--server", f"http://ada:hunter2@{place}", "show", "#11")
    assert (status, asked) == (2, []) and f"redirects to http://{other}," in error


def test_an_update_between_two_pages_is_an_error():
    totals = iter(range(20, 99))
    page = {"page": 1, "more": True, "records": [], "warnings": []}
    with stand_in(lambda request: (200, OURS, json.dumps(page | {"total": next(totals)}).encode())) as place:
        status, _, error = run("--server", f"http://{place}", "search", "ferry", "--jsonl", "--limit", "0")
    assert status == 2 and "Ask again" in error


def poisoned(value, key=""):
    """Every free text gets a control sequence. The keys that are left out have fixed values."""
    if isinstance(value, dict):
        return {name: poisoned(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [poisoned(each, key) for each in value]
    is_fixed = key in ("state", "reason", "evidence", "best", "snippet_field", "code", "kind", "flags")
    return f"\x1b]0;\x07{value}" if isinstance(value, str) and not is_fixed else value


@pytest.mark.parametrize("question", [*QUESTIONS, ["status"]], ids=ascii)
def test_text_from_a_server_stays_text(team, question):
    client = create_app(str(team[0])).test_client()

    def answer(request):
        form = {"data": getattr(request, "form", None), "content_type": request.headers["Content-Type"]}
        real = client.open(request.path, method=request.command, **form)
        return real.status_code, OURS, json.dumps(poisoned(real.json)).encode()

    with stand_in(answer) as place:
        _, out, error = run("--server", f"http://{place}", *question)
    assert not re.search("[\x1b\x07]", out + error) and "cannot read" not in error
