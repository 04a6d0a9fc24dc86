"""Past a limit comes a refusal, and below it cost is linear. Caps on memory and CPU time make a failure a crash."""

import gzip
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer import Index, QueryError, deadline, limits, time_limit
from webui.app import create_app

from ...processes import capped, eventually
from ...support import BANNER, ROOT

pytestmark = pytest.mark.slow

CAPS = capped(AS=1024 * limits.MIB, CPU=40)
HEADERS = "commit abcdef012345\nAuthor: A <a@example.org>\n\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["x" * (limits.QUERY_CHARACTERS + 1)],
        ["x " * (limits.PASTED_CHARACTERS // 2 + 1)],
        ["(" * 1500 + "x" + ")" * 1500],
        ["NOT " * 200 + "x OR y"],
    ],
    ids=["length", "paste", "brackets", "negations"],
)
def test_a_query_past_a_limit(command, folder, arguments):
    assert "the limit of" in command("search", *arguments, status=2, preexec_fn=CAPS).stderr


def test_too_many_words_are_refused_where_no_paste_is_taken(command, folder):
    assert "1 change" in command("missing", "release-1.0", "x " * limits.QUERY_WORDS).stderr
    assert "the limit of" in command("missing", "release-1.0", "x " * (limits.QUERY_WORDS + 1), status=2).stderr


def test_page_depth_and_size(command, serve, folder):
    assert f"{limits.PAGE_DEPTH:,}" in command("search", "--page", 10**12, status=2, preexec_fn=CAPS).stderr
    server = serve()
    assert server.get(f"/api/v1/search?limit={limits.PAGE_SIZE}")[0] == 200
    assert server.get(f"/api/v1/search?limit={limits.PAGE_SIZE + 1}")[0] == 400


def test_prefix_expansion(command):
    command("index", "-", stdin=("abcdef0 " + " ".join(f"w{n}" for n in range(limits.PREFIX_WORDS + 1))).encode())
    assert "Type more of it" in command("search", "w*", status=2, preexec_fn=CAPS).stderr
    command("search", "w1*", preexec_fn=CAPS)


@pytest.mark.parametrize(
    ("start", "unit", "mebibytes", "refusal"),
    [
        ("", "\n", 2048, "over the limit of 1,024 MiB"),
        (BANNER, "x", 200, "message over the limit"),
        (HEADERS, "    x\n", 200, "message over the limit"),
        ("abcdef0 x", "\n", 200, "has no hash"),
        ("", "abcdef0 x\n", 200, "limit of 1,000,000 records"),
        ('{"1": "', "x", 200, "MiB for release notes"),
        ("", "[{", 1, "not valid JSON"),
    ],
)
def test_a_small_file_that_unpacks_to_too_much(command, tmp_path, start, unit, mebibytes, refusal):
    member = gzip.compress((unit * (limits.MIB // len(unit))).encode())
    (tmp_path / "log.gz").write_bytes(gzip.compress(start.encode()) + member * mebibytes)
    assert refusal in command("index", "log.gz", status=2, preexec_fn=CAPS).stderr


def test_one_oversized_commit_is_cut_and_the_rest_is_whole(command, repo):
    repo.commits(["Moor the ferry", "Paste a dump\n\n" + "0 1 2\n" * (5 * limits.MIB), "Light the lantern"])
    assert "Only the first" in command("index", repo.path, preexec_fn=CAPS).stderr
    assert [Index(command.index).search(word)["total"] for word in ("ferry", "dump", "lantern")] == [1, 1, 1]


def test_awkward_messages_are_indexed_and_found(command, repo):
    units = ["```\n", "```release-note\n", "<!--\n", "<!-- ", "a", "aB", "a-", "a/", "\u6e2f", "fixes #1 "]
    repo.commits([f"Ferry\n\n{unit * 20_000} lantern" for unit in units])
    command("index", repo.path, preexec_fn=CAPS)
    assert command("search", "--limit=0", "--format={hash}", "ferry", preexec_fn=CAPS).stdout.count("\n") == len(units)
    command("search", "ferry OR lantern OR a", preexec_fn=CAPS)


@pytest.mark.parametrize("reader", ["message", "log"])
def test_cost_is_linear(reader):
    done = subprocess.run(
        [sys.executable, "-m", "tests.webui.server.repetitions", reader], cwd=ROOT, preexec_fn=CAPS, capture_output=True
    )
    assert done.returncode == 0, (done.stdout.splitlines()[-1], done.stderr)


@pytest.mark.parametrize("path", ["/api/v1/search?q=ferry", "/api/v1/notes?range=v1.1.0", "/?q=ferry", "/feed.atom"])
def test_a_request_past_its_time_is_refused(story_index, monkeypatch, path):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0)
    client = create_app(story_index.location).test_client()
    refusal = client.get(path)
    assert refusal.status_code == 400 and "limit of 0 seconds" in refusal.text


def test_long_questions_take_turns_while_quick_ones_pass(folder):
    stop, index = threading.Event(), Index(folder)

    def long_question():
        with time_limit(60):
            while not stop.is_set():
                deadline.check()
                if deadline._limit.get().has_turn:
                    stop.wait()

    def one_too_many():
        with time_limit(1):
            while True:
                deadline.check()
                assert not deadline._limit.get().has_turn

    with ThreadPoolExecutor(2) as pool:
        try:
            running = [pool.submit(long_question) for _ in range(2)]
            eventually(lambda: not deadline._turns._value)
            with time_limit(60):
                assert index.search("ferry")["total"]
            with pytest.raises(QueryError, match="limit of 1 seconds"):
                one_too_many()
        finally:
            stop.set()
    assert [each.result() for each in running] == [None, None] and deadline._turns._value == 2
