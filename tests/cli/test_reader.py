"""The process that reads a clone's changed lines in the background."""

import fcntl
import json
import os
import pty
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from indexer import Index
from indexer.indexing.diffs import DiffChoices, update_diffs
from indexer.indexing.packs import Pace
from indexer.store import open_engine

from ..processes import held_lock

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds processes in /proc")
REPORT = "The boat drifts off\n\nIt seems that two ropes are too few."


@pytest.fixture
def folder(dex, repo):
    """The folder of the clone's index. No reader of it outlives the test."""
    folder = repo.path / ".git" / "commitdex" / "index"
    folder.mkdir(parents=True)
    yield folder
    for reader in readers(folder):
        with suppress(ProcessLookupError):
            os.kill(reader, signal.SIGKILL)


def readers(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_reader = f"own_clone.reading\0{folder}\0".encode() in (process / "cmdline").read_bytes()
            if is_reader and os.getsid(int(process.name)) == int(process.name):  # not a child on its way to be git
                found.append(int(process.name))
    return found


def until(holds):
    gives_up = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < gives_up
        time.sleep(0.02)


@contextmanager
def held_up(folder):
    """Within it, a reader waits for its turn, and so stays alive."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def at_a_terminal(dex, query):
    """Reads the terminal and the pipe of errors to their ends, so it would hang if a reader kept either."""
    ours, theirs = pty.openpty()
    options = {"stdin": theirs, "stdout": theirs, "start_new_session": True}
    with dex.start("search", "--json", query, **options) as command:
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
        command.stderr.read()
    os.close(ours)
    with suppress(ProcessLookupError):
        os.killpg(command.pid, signal.SIGKILL)
    return json.loads(output)


def diffs_in(folder):
    return Index(folder).status()["sources"][0]["diffs"]


def test_one_reader_outlives_the_terminal_and_takes_later_commits_too(dex, repo, folder):
    with held_up(folder):
        first = at_a_terminal(dex, "ferry")
        assert (first["total"], first["warnings"]) == (1, ["Still reading the changed lines: 0% so far."])
        [reader] = readers(folder)
        until(lambda: os.getpriority(os.PRIO_PROCESS, reader) > os.getpriority(os.PRIO_PROCESS, 0))
        repo.commit("Oil the winch", {"winch.c": "oil();"})
        assert at_a_terminal(dex, "winch")["total"] == 1
        assert "Still reading" in at_a_terminal(dex, REPORT)["warnings"][-1]
        assert readers(folder) == [reader]
    until(lambda: not readers(folder))
    assert diffs_in(folder)["complete"] and diffs_in(folder)["commits"] == 4
    repo.commit("Wax the winch", {"winch.c": "wax();"})
    assert at_a_terminal(dex, "winch")["warnings"] == [] and not readers(folder)
    assert Index(folder).search("diff:wax")["total"] == 1


def test_the_next_command_replaces_a_reader_that_was_killed(dex, folder):
    with held_up(folder):
        at_a_terminal(dex, "ferry")
        os.kill(*readers(folder), signal.SIGKILL)
        until(lambda: not readers(folder))
    at_a_terminal(dex, "ferry")
    until(lambda: not readers(folder))
    assert diffs_in(folder)["complete"] and Index(folder).check() == []


def test_it_ends_when_the_clone_is_deleted(dex, repo, folder):
    with held_up(folder):
        at_a_terminal(dex, "ferry")
        assert readers(folder)
        shutil.rmtree(repo.path)
        until(lambda: not readers(folder))
    assert not repo.path.exists()


@pytest.mark.parametrize("arguments", [("index",), ("search", "added:ropes")])
def test_a_command_that_waits_for_the_lines_takes_over(dex, folder, start, arguments):
    with held_up(folder):
        at_a_terminal(dex, "ferry")
        assert readers(folder)
        command = start(*arguments, env=dex.env, cwd=dex.cwd)
        until(lambda: not readers(folder))
    assert command.wait(60) == 0 and diffs_in(folder)["complete"]


def test_it_publishes_as_it_goes_and_outwaits_a_refresh(dex, repo, folder, monkeypatch):
    def step(name, stage, done, total):
        if done == 2:
            seen.extend(index.search("ferry")["warnings"])
            repo.commit("Oil the winch", {"winch.c": "oil();"})
            assert dex.json("search", "winch")["total"] == 1
            locks.append(held_lock(folder))

    seen, locks = [], []
    monkeypatch.chdir(dex.cwd)
    monkeypatch.setattr("indexer.own_clone.reader.Reader._spawn", lambda *_, **__: None)  # this process is the reader
    index = Index.at_hand(background="attached")
    index.sources()
    monkeypatch.setattr("indexer.indexing.packs._FIRST_STEP_SECONDS", 0)
    monkeypatch.setattr(
        "indexer.indexing.packs.time",
        type("Clock", (), {"monotonic": time.monotonic, "sleep": lambda _: locks[0].close()}),
    )
    impatient = open_engine(str(folder), named=True, patient=False)
    update_diffs(impatient, "harbour", DiffChoices(pace=Pace.BACKGROUND), step)
    assert seen == ["Still reading the changed lines: 33% so far."] and locks[0].closed
    assert (diffs_in(folder)["commits"], diffs_in(folder)["complete"]) == (3, False)
    assert index.search("ferry")["warnings"] == ["Still reading the changed lines of the newest commits."]


def test_a_script_reads_them_only_for_a_question_that_needs_them(dex, folder):
    assert dex.json("search", "ferry")["warnings"] == [] and dex.json("has", "main", "--in", "main")["has"]
    assert diffs_in(folder) is None and not readers(folder)
    dex("search", REPORT, status=None)
    assert diffs_in(folder)["complete"] and not readers(folder)


def test_no_diffs_holds_for_every_question(dex, folder):
    dex("index", "--no-diffs")
    dex("search", REPORT, status=None)
    assert "index --diffs" in dex("search", "added:ropes", status=2).stderr
    assert at_a_terminal(dex, "ferry")["warnings"] == []
    assert diffs_in(folder) is None and not readers(folder)


@pytest.mark.parametrize(("count", "is_read"), [(2, True), (3, False)])
def test_a_search_reads_only_a_few_new_commits_on_its_way(dex, repo, folder, monkeypatch, count, is_read):
    monkeypatch.chdir(dex.cwd)
    monkeypatch.setattr("indexer.indexing.diffs._MOST_COMMITS_IN_PASSING", 2)
    list(Index.at_hand().update())
    repo.commits(["Count the gulls"] * count)
    assert Index.at_hand().search("gulls")["total"] == count
    assert diffs_in(folder)["complete"] == is_read


def test_lines_that_were_erased_come_back_with_their_commit(dex, repo, folder):
    dex("index")
    tip = repo.tip()
    with held_up(folder):
        for target in ("main~", tip):
            repo.git("update-ref", "refs/heads/main", target)
            dex("search", "ferry")
    assert dex.json("search", "added:wick")["total"] == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_servers_reader_ends_with_it(dex, folder, start, ending):
    with held_up(folder):
        server = start("serve", "--port", "0", env=dex.env, cwd=dex.cwd, stderr=subprocess.DEVNULL)
        assert b"Serving on" in server.stdout.readline() and readers(folder)
        server.send_signal(ending)
        server.wait(60)
        assert ending == signal.SIGKILL or not readers(folder)
        until(lambda: not readers(folder))


def test_a_server_gets_the_lines_with_no_request(dex, folder, start):
    server = start("serve", "--port", "0", env=dex.env, cwd=dex.cwd)
    assert b"Serving on" in server.stdout.readline()
    until(lambda: not readers(folder))
    assert diffs_in(folder)["complete"]
