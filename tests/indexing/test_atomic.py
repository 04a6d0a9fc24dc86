"""Whenever an update is cut short, the index answers as before it or as after it."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from indexer import Index

from ..processes import answers, capped, eventually, leftovers, published_files
from ..support import EXAMPLE_LOG, build_story
from .faults import STATUSES, strike

needs_proc = pytest.mark.skipif(not os.path.exists(f"/proc/self/task/{os.getpid()}/children"), reason="needs /proc")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outdated(tmp_path_factory):
    """An index whose repository has since lost a commit, and gained one with a tag."""
    base = tmp_path_factory.mktemp("outdated")
    repo, index = build_story(base / "harbour"), Index(base / "index")
    index.add(repo.path)
    index.add(EXAMPLE_LOG)
    repo.git("update-ref", "refs/heads/main", "main~")
    repo.commit("Paint the ferry")
    repo.tag("v1.2.0")
    return base


@pytest.mark.parametrize("fault", STATUSES)
@pytest.mark.parametrize("job", ["first index", "refresh", "remove", "rebuild"])
def test_a_fault_at_every_step(outdated, tmp_path, monkeypatch, job, fault):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    folder, harbour = tmp_path / "index", outdated / "harbour"
    arguments = {"first index": ["index", EXAMPLE_LOG], "refresh": ["index", harbour], "remove": ["remove", "harbour"]}
    arguments = arguments.get(job, [job])

    def reset():
        shutil.rmtree(folder, ignore_errors=True)
        if job != "first index":
            shutil.copytree(outdated / "index", folder)

    reset()
    before = answers(folder)
    status, said, steps = strike(folder, arguments)
    assert status == 0, said
    after, outcomes = answers(folder), []
    assert (before == after) == (job == "rebuild")
    for moment in range(1, len(steps) + 1):
        reset()
        status, said, taken = strike(folder, arguments, fault, moment)
        found = answers(folder)
        assert found in (before, after), taken
        # A write that fails may be one that the update can do without.
        assert status == STATUSES[fault] or (fault == "full disk" and status == 0 and found == after), (said, taken)
        outcomes.append(found == after)
        index = Index(folder)
        if job == "remove" and found == before:
            index.remove("harbour")
        index.add(harbour if job == "refresh" else EXAMPLE_LOG)
        assert answers(folder) == after
        assert not leftovers(folder), taken
    assert set(outcomes) == {True, job == "rebuild"}


def test_files_are_synced_before_they_are_published(folder):
    _, _, steps = strike(folder, ["rebuild"])
    at = steps.index("rename commitdex.json")
    renamed = [number for number, step in enumerate(steps[:at]) if step.startswith("rename")]
    assert all(steps[number - 1].startswith("sync") and steps[number - 1].endswith(".draft") for number in renamed)
    assert all(f"sync {name}" in steps[:at] or f"rename {name}" in steps[:at] for name in published_files(folder))
    assert steps[at - 2].startswith("sync") and steps[at - 2].endswith(".draft")
    assert steps[at - 1] == steps[at + 1] == "sync ."


@pytest.fixture
def long_log(tmp_path):
    """Long enough to be written by workers, and to keep them busy."""
    path = tmp_path / "long.txt"
    path.write_text("".join(f"{n + 16**9:x} Moor ferry{n} at berthNumber{n}\n" for n in range(6000)))
    return path


def assert_next_run_finishes(command, folder, long_log, before):
    assert answers(folder) == before
    assert "6,000 added" in command("index", long_log).stderr
    assert not leftovers(folder)


@pytest.mark.parametrize("room", [0, 300_000, 1_000_000])
def test_writes_that_run_out_of_room(command, folder, long_log, room):
    before = answers(folder)
    said = command("index", long_log, status=2, preexec_fn=capped(FSIZE=room)).stderr
    assert "Cannot write the index" in said
    assert not leftovers(folder)
    assert_next_run_finishes(command, folder, long_log, before)


def first_worker(process):
    def workers():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return [int(child) for child in children if b"segment_writer" in Path(f"/proc/{child}/cmdline").read_bytes()]

    return eventually(workers)[0]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@needs_proc
def test_a_killed_worker_publishes_nothing(command, start, folder, long_log):
    before, process = answers(folder), start("index", long_log)
    os.kill(first_worker(process), signal.SIGKILL)
    assert b"worker was killed by signal 9" in process.communicate()[1]
    assert process.returncode == 2
    assert_next_run_finishes(command, folder, long_log, before)


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_parent(command, start, folder, long_log, number):
    before = answers(folder)
    process = start("index", long_log, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    worker = first_worker(process)
    process.send_signal(number)
    assert b"Traceback" not in process.communicate()[1]
    eventually(lambda: has_ended(worker))
    assert_next_run_finishes(command, folder, long_log, before)


def test_one_bad_source_does_not_stop_the_others(command, story, tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0\0")
    said = command("index", "absent.txt", EXAMPLE_LOG, "photo.png", story.path, status=2).stderr
    assert "absent.txt does not exist" in said and "photo.png is binary" in said
    assert list(Index(command.index).sources()) == ["harbour", "invented-log"]


def test_a_second_writer_names_the_holder_while_readers_go_on(command, folder):
    said = []

    def meanwhile(*progress):
        if not said:
            said.append(command("remove", "harbour", status=2).stderr)
            assert command.json("search", "ferry")["total"] > 0

    Index(folder).rebuild(progress=meanwhile)
    assert f"locked by process {os.getpid()} on " in said[0] and "Wait for it" in said[0]
    command("remove", "harbour")


def test_writers_that_start_together_take_turns(command, start, tmp_path):
    for number in range(3):
        (tmp_path / f"log{number}.txt").write_text(f"abcdef{number} Moor a ferry\n")
    processes = [start("index", f"log{number}.txt") for number in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert command.json("search", "ferry")["total"] == 3
