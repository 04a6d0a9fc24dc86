"""The server as a process, on loopback."""

import http.client
import json
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from indexer import Index, limits
from webui.server.refresher import refreshing

from ...fixtures.make_format import FIXTURES
from ...processes import eventually
from ...store.opensearch.proxy import make_certificate
from ...support import BIN, EXAMPLE_LOG, ROOT, program


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_indexes_serves_logs_and_stops(serve, number):
    server = serve(EXAMPLE_LOG, "--refresh", 0.01)
    assert server.url.hostname == "127.0.0.1" and server.total("ferry") > 0
    server.get("/absent")
    eventually(lambda: "nothing new" in server.log)
    server.process.send_signal(number)
    assert server.process.wait() == 0
    assert " GET /api/v1/search?q=ferry 200 " in server.log and " GET /absent 404 " in server.log
    assert server.log.endswith("Stopped.\n") and "Traceback" not in server.log and "loopback" not in server.log


def test_a_refresh_that_is_stopped_while_python_starts_prints_no_traceback(folder, tmp_path, monkeypatch, capfd):
    (tmp_path / "sitecustomize.py").write_text(f"import time\nopen({str(tmp_path / 'began')!r}, 'w')\ntime.sleep(0.5)")
    monkeypatch.syspath_prepend(tmp_path)
    with refreshing(str(folder), 0.01, print):
        eventually((tmp_path / "began").exists)
    assert "KeyboardInterrupt" not in capfd.readouterr().err


def test_an_answer_under_way_is_finished_before_stopping(serve, tmp_path):
    padding = "=" * 8000  # so that the answer outgrows the socket's buffers
    (tmp_path / "log.txt").write_text("".join(f"{n + 16**9:x} Ferry {padding}\n" for n in range(400)))
    server = serve("log.txt")
    connection = server.connect()
    connection.request("GET", "/api/v1/search?limit=400")
    response = connection.getresponse()
    server.process.terminate()
    assert len(json.load(response)["hits"]) == 400
    connection.close()
    assert server.process.wait() == 0


def test_the_log_holds_no_control_characters(serve, folder):
    server = serve()
    with socket.create_connection(("127.0.0.1", server.url.port)) as connection:
        connection.sendall(b"GET /?q=\x1b[2J\x07%0a HTTP/1.0\r\nHost: localhost\r\n\r\n")
        connection.makefile("rb").read()
    eventually(lambda: "GET" in server.log)
    assert r"/?q=\x1b[2J\x07%0a" in server.log and "\x1b" not in server.log


def test_no_request_fails_while_the_index_changes(serve, command, repo):
    repo.commits(["Moor a ferry"] * 10)
    server, done = serve(repo.path), threading.Event()

    def ask():
        totals = []
        while not done.is_set():
            totals.append(server.total("ferry"))
        return [*totals, server.total("ferry")]

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(ask) for _ in range(4)]
        try:
            for _ in range(3):
                repo.commits(["Moor a ferry"] * 10)
                command("index")
            command("rebuild")
        finally:
            done.set()
    for totals in (client.result() for client in clients):
        assert totals == sorted(totals) and set(totals) <= {10, 20, 30, 40} and totals[-1] == 40


def test_refresh_follows_a_source_and_outlasts_its_failure(serve, command, repo, tmp_path):
    repo.commit("Moor a ferry")
    server, index = serve(repo.path, "--refresh", 0.05), Index(command.index)
    repo.commit("Moor another ferry")
    eventually(lambda: server.total("ferry") == 2)
    repo.path.rename(tmp_path / "away")
    eventually(lambda: index.status()["sources"][0]["error"])
    assert server.total("ferry") == 2 and "Not up to date" in command("status").stdout
    for path in ("/api/v1/status", "/healthz", "/"):
        status, body = server.get(path)
        assert status == 200 and str(tmp_path) not in body
    (tmp_path / "away").rename(repo.path)
    eventually(lambda: not index.status()["sources"][0]["error"])


def test_refresh_trusts_neither_the_current_folder_nor_an_index_that_nobody_named(serve, command, tmp_path):
    (tmp_path / "indexer.py").write_text("raise SystemExit('imported from the current folder')")
    unnamed = command.env | {"COMMITDEX_INDEX": ""}
    command("index", EXAMPLE_LOG, "--index", "theirs", env=unnamed | {"XDG_STATE_HOME": str(tmp_path / "stranger")})
    server = serve(EXAMPLE_LOG, "--refresh", 0.05, env=unnamed)
    eventually(lambda: "nothing new" in server.log)
    (tmp_path / "theirs" / "commitdex.json").replace(tmp_path / "index_data" / "commitdex.json")
    eventually(lambda: "was not built by this user" in server.log)
    assert server.get("/healthz")[0] == 503


def test_searches_and_stopping_do_not_wait_for_a_stalled_refresh(serve, command, repo, tmp_path):
    repo.commit("Moor a ferry")
    command("index", repo.path)
    stub = tmp_path / "bin" / "git"
    stub.parent.mkdir()
    stub.write_text(f"#!/bin/sh\ntouch {tmp_path}/stalled\nexec sleep 300\n")
    stub.chmod(0o755)
    server = serve("--refresh", 0.01, env=command.env | {"PATH": f"{stub.parent}:{command.env['PATH']}"})
    eventually((tmp_path / "stalled").exists)
    assert server.total("ferry") == 1
    server.process.terminate()
    assert server.process.wait(60) == 0
    command("remove", "harbour")  # so the lock is free


def test_it_recovers_when_the_index_comes_back(serve, command, folder, tmp_path):
    server = serve()
    shutil.rmtree(folder)
    status, body = server.get("/healthz")
    assert status == 503 and str(tmp_path) not in body
    command("index", EXAMPLE_LOG)
    assert server.total("ferry") > 0


def test_it_upgrades_an_older_index(serve, command):
    shutil.copytree(FIXTURES / "format-1" / "index", command.index)
    server = serve()
    assert server.total("ferry") > 0 and "Upgraded" in server.log


def test_a_bad_source_stops_it_only_when_nothing_is_left_to_serve(serve, command):
    assert "does not exist" in command("serve", "--port=0", "absent.txt", status=2).stderr
    server = serve("absent.txt", EXAMPLE_LOG)
    assert server.total("ferry") > 0 and "does not exist" in server.log


def test_behind_a_proxy(serve, folder):
    server = serve("--url-prefix", "history/", "--allow-host", "Tools.example.org", "--allow-host", "other.example.org")
    assert server.url.path == "/history/" and server.total("ferry") > 0
    status, page = server.get("/history/?q=ferry", Host="tools.example.org")
    assert status == 200 and '"/history/commit/' in page
    hosts = {"other.example.org:8443": 200, "localhost:1": 200, "[::1]:1": 200, "rebound.example.net": 400}
    assert {host: server.get("/history/healthz", Host=host)[0] for host in hosts} == hosts


@pytest.mark.slow
@pytest.mark.parametrize("is_trusted", [True, False])
def test_behind_nginx_with_tls(serve, folder, tmp_path, is_trusted):
    server, pem = (
        serve(*["--trusted-proxy", "127.0.0.1"] * is_trusted),
        make_certificate(tmp_path / "site.pem", "IP:127.0.0.1"),
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # The lines that pass the request on are the example's own.
    passing = re.findall(
        r"(?:proxy_set_header|client_max_body_size) .*;", (ROOT / "examples" / "nginx.conf").read_text()
    )
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders} server {{ "
        f"listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem.with_suffix('.key')}; "
        f"location / {{ proxy_pass http://127.0.0.1:{server.url.port}; {' '.join(passing)} }} }} }}"
    )
    with subprocess.Popen([program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        try:
            eventually((tmp_path / "pid").exists)
            context = ssl.create_default_context(cafile=pem)
            connection = http.client.HTTPSConnection(
                "127.0.0.1", port, source_address=("127.0.0.7", 0), context=context
            )
            connection.request("GET", "/opensearch.xml", headers={"X-Forwarded-For": "192.0.2.1"})
            text = connection.getresponse().read().decode()
            longest = "The ferry docks twice\n".ljust(limits.PASTED_CHARACTERS, "🌊")
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", "/api/v1/search", urlencode({"q": longest}), form)
            answer = json.load(connection.getresponse())
            connection.close()
        finally:
            nginx.terminate()
    assert f'template="{"https" if is_trusted else "http"}://127.0.0.1:{port}/' in text
    assert answer["query"] == longest
    eventually(lambda: " POST /api/v1/search 200 " in server.log)
    assert f" {'127.0.0.7' if is_trusted else '127.0.0.1'} GET /opensearch.xml" in server.log


def test_foreign_hosts_are_refused_by_default(serve, folder):
    assert serve().get("/healthz", Host="rebound.example.net")[0] == 400


def test_it_warns_beyond_loopback(command, folder):
    isolated = ["unshare", "--map-root-user", "--net"]  # where no other machine can reach it
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    arguments = [*isolated, BIN / "commitdex", "serve", "--host", "0.0.0.0", "--port", "0"]
    with subprocess.Popen(arguments, env=command.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert b"beyond loopback" in process.communicate()[1]


def test_a_taken_port(command, folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = command("serve", "--port", taken.getsockname()[1], status=2).stderr
    assert "is taken" in said and "--port" in said


@pytest.mark.parametrize(
    "option", ["--port=70000", "--refresh=nan", "--url-prefix=/a?b", "--allow-host=a:80", "--trusted-proxy=a"]
)
def test_bad_options(command, option):
    assert option.partition("=")[0] in command("serve", option, status=2).stderr


def test_threads_share_an_index_while_it_is_rebuilt(folder):
    questions = [
        lambda index: index.search("ferry OR lantern"),
        lambda index: index.search('"docking twice" -tide'),
        lambda index: index.search("lant* range:v1.0.0..v1.1.0"),
        lambda index: index.search("fery dockng"),
        lambda index: index.show("#11"),
        lambda index: index.notes("v1.0.0..v1.1.0"),
        lambda index: index.complete("sig:s"),
    ]
    expected, shared = [ask(Index(folder)) for ask in questions], Index(folder)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            rebuilt = pool.submit(lambda: [Index(folder).rebuild() for _ in range(5)])
            rounds = 0
            while rounds < 3 or not rebuilt.done():
                assert list(pool.map(lambda ask: ask(shared), questions * 4)) == expected * 4
                rounds += 1
            rebuilt.result()
    finally:
        sys.setswitchinterval(interval)
