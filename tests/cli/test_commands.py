"""The real command, as a person or a script meets it."""

import csv
import io
import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from indexer.cli import COMMANDS

from ..support import BIN, EXAMPLE_LOG, ROOT, Command, Repo

ESCAPES = re.compile(r"\x1b\[[0-9;]*m|\x1b\]8;;[^\x1b\x07]*\x1b\\")


@pytest.fixture(scope="module")
def run(story, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    command = Command(folder / "index", cwd=folder)
    done = command("index", story.path, EXAMPLE_LOG)
    assert done.stdout == "" and re.match(r"harbour: 17 records \(17 added\) in [0-9.]+ s\n", done.stderr)
    return command


def on_a_terminal(command, *arguments, **environment):
    ours, theirs = pty.openpty()
    environment = {**command.env, "TERM": "xterm", "COLUMNS": "80", "LINES": "200", **environment}
    with command.start(*arguments, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how a terminal says that its program has ended
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def test_results_go_to_standard_output_and_messages_to_standard_error(story, run):
    done = run("search", "ferry", "repo:harbour")
    assert done.stdout.startswith(
        f"Stop the ferry from docking twice\n  {story.named[11][:10]}  #11  2017-07-20  v1.0.1, v1.1.0"
    )
    assert "\x1b" not in done.stdout and done.stderr == "1 change, in 5 matching records.\n"


def test_nothing_matched_is_status_1_and_near_results_are_labelled(run):
    done = run("search", "lantren", "glass", status=1)
    assert done.stdout.startswith("Near results") and "Did you mean: lantern glass" in done.stderr
    assert run("search", "--jsonl", "lantren", "glass", status=1).stdout == ""
    assert run.json("show", "#999", status=1) == []
    assert run.json("notes", "v1.0.0..v1.0.1", "sig:none", status=1)["notes"] == []


def test_the_output_forms_agree(run):
    hits = run.json("search", "--limit", "0", "lantern")["hits"]
    lines = run("search", "--jsonl", "lantern").stdout.splitlines()
    rows = csv.DictReader(io.StringIO(run("search", "--csv", "lantern").stdout))
    formatted = run("search", "--format", "{id}", "lantern").stdout.split()
    assert len(hits) == 3
    assert (
        [hit["id"] for hit in hits]
        == [json.loads(line)["id"] for line in lines]
        == [r["id"] for r in rows]
        == formatted
    )


def test_format_shows_the_upstream_hash_where_there_is_no_other(run):
    assert run("search", "LanternSet", "--format", r"{hash:.7}\t{sigs}|{pr}").stdout == "b83a6c1\tapps|\n"


def test_exclusions_need_no_double_dash_but_flags_do(run):
    assert run("search", "lantern", "-glass", "-hold", "repo:harbour", "--format", "{pr}").stdout == "10\n"
    assert "put -- before the query" in run("search", "--legacy-anchor-store", status=2).stderr
    assert run("search", "--format", "{title}", "--", "--legacy-anchor-store").stdout.startswith("Remove the --legacy")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("search", "--limit", "-1"), "x>=0"),
        (("search", "--sort", "best"), "newest"),
        (("search", "--json", "--csv"), "only one of"),
        (("search", "--format", "{title.__class__}"), "The fields are"),
        (("search", "--format", "{pr:d}"), "The fields are"),
        (("search", "--format", "{"), "The fields are"),
        (("search", "after:soon"), "2017-03-24"),
        (("search", "--index", "nowhere", "x"), "commitdex index SOURCE"),
        (("--index", "nowhere", "status"), "commitdex index SOURCE"),
        (("index", "nowhere"), "does not exist"),
        (("index", "--name", "x"), "exactly one SOURCE"),
        (("remove", "nobody"), "harbour, invented-log"),
        (("show", "ferry"), "search for them"),
        (("notes", "v1.0.0.."), "two tags"),
        (("search", "failed", "after:5s", "retry"), 'as text: failed "after:5s" retry'),
        (("search", "--jsonl", "--fields", "hash,nothing"), "The fields are"),
        (("search", "diff:ferry", "repo:invented-log"), "Index a full clone"),
        (("ferry",), "search 'ferry'"),
    ],
)
def test_an_error_is_status_2_and_says_what_to_do(run, arguments, advice):
    done = run(*arguments, status=2)
    assert advice in done.stderr and done.stdout == ""


def test_show_tells_the_story_at_a_glance(run):
    lines = [" ".join(line.split()) for line in run("show", "#11").stdout.splitlines()]
    assert lines[:3] == [
        "Stop the ferry from docking twice",
        "Shipped in v1.0.1, v1.1.0",
        "Lines 1.0 v1.0.1 through #12",
    ]
    assert "SIGs scheduling (inferred from OWNERS)" in lines and "pkg/ferry/dock.go" in lines
    assert "no backport found" in run("show", "#15").stdout
    assert re.search(r"(?s)Reverted +yes\n.*never shipped.*Reverted by +#14", run("show", "#13").stdout)
    assert "backport" not in run("show", "7c1f09a").stdout  # a log cannot know


def test_a_number_that_is_no_pull_request_may_be_an_issue(run):
    assert "search for fixes:4711" in run("show", "#4711", status=1).stderr


def test_a_script_can_gate_on_has(run):
    assert run("has", "#11", "--in", "1.0.1").stdout.startswith("Yes. v1.0.1 has it, through")
    assert "Smallest upgrade: v1.0.1" in run("has", "#11", "--in", "1.0.0", status=1).stdout
    assert "v1.0.1" in run("has", "#11", "--in", "1.0.9", status=2).stderr
    run("has", "#999", "--in", "1.0.1", status=2)


def test_missing_has_the_output_forms_of_search(story, run):
    assert run("missing", "release-1.0", "anchor", "--format", "{hash}").stdout.split() == [story.named[15]]
    (row,) = csv.DictReader(io.StringIO(run("missing", "release-1.0", "anchor", "--csv").stdout))
    assert row["pr"] == "15" and "#15" in run("missing", "release-1.0").stdout
    run("missing", "release-1.0", "docking", status=1)


def test_status_counts_each_source(run):
    status = run.json("status")
    facts = [(s["name"], s["records"], s["with_note"], s["newest_tag"]) for s in status["sources"]]
    assert facts == [("harbour", 17, 4, "v1.1.0"), ("invented-log", 7, 3, None)]
    assert re.search(r"harbour +17 +8 +4 +v1\.1\.0", run("status").stdout)


def test_a_terminal_gets_colour_and_links_within_80_columns(run):
    output = on_a_terminal(run, "search", "ferry")
    assert "\x1b[1;31mferry\x1b[0m" in output
    assert "\x1b]8;;https://forge.example.org/example/harbour/pull/11\x1b\\" in output and "hunter2" not in output
    assert max(map(len, ESCAPES.sub("", output).splitlines())) <= 80
    assert on_a_terminal(run, "search", "ferry", NO_COLOR="1") == ESCAPES.sub("", output)


def test_long_output_on_a_terminal_goes_through_the_pager(run):
    assert "STOP THE FERRY" in on_a_terminal(run, "search", LINES="10", PAGER="tr a-z A-Z")
    assert "STOP THE FERRY" not in on_a_terminal(run, "search", PAGER="tr a-z A-Z")


def test_text_stays_text(tmp_path, command):
    repo = Repo(tmp_path / "odd")
    hostile = "=1+1 pump \x1b]0;title\x07 \u009b31m \u202e <pod-name>"
    commit = repo.commit(f"{hostile}\n\n{hostile}\n", {"a\x1b[2Jb": "x"}, author="@Eve\x1b[2J <e@example.org>")
    command("index", repo.path)
    forms = (["--json"], ["--jsonl"], ["--csv"], ["--format", "{message} {author}"], [])
    outputs = [command("search", "pump", *form).stdout for form in forms]
    outputs += [
        ESCAPES.sub("", on_a_terminal(command, *arguments)) for arguments in (("show", commit), ("search", "pump"))
    ]
    for output in outputs:
        assert "<pod-name>" in output and not re.search("[\x07\x1b\u009b\u202e]", output)
    assert json.loads(outputs[1])["message"].startswith(hostile)
    (row,) = csv.DictReader(io.StringIO(outputs[2]))
    assert (row["title"][:5], row["author"][:5]) == ("'=1+1", "'@Eve")


def test_a_closed_pipe_is_quiet(run):
    reading, writing = os.pipe()
    os.close(reading)
    for form in (["--jsonl"], []):
        process = run.start("search", "--limit", "0", *form, stdout=writing)
        assert (process.communicate()[1], process.returncode) == (b"", 0)
    os.close(writing)


def test_git_dex(story, run):
    done = subprocess.run(["git", "dex", "search", "#11", "--format", "{hash}"], env=run.env, capture_output=True)
    assert done.stdout.decode().split() == [story.named[11]]


def test_scripts_choose_fields_and_show_takes_several_references(story, run):
    assert run("search", "#11", "--jsonl", "--limit=1", "--fields", "pr,sigs").stdout == '{"pr": 11, "sigs": []}\n'
    assert run("search", "#11", "--csv", "--limit=1", "--fields", "pr").stdout == "pr\r\n11\r\n"
    assert run.json("search", "#11", "--fields", "pr")["hits"][0] == {"pr": 11}
    assert run.json("show", "#13", "#11", "#999", "--fields", "pr", status=1) == [{"pr": 13}, {"pr": 11}]


def test_a_pasted_line_is_answered_by_the_closest_change(run):
    line = "E1101 23:02:55.000917 berth.go:91] failed to reserve berth: ferry is already docked at pier-9"
    assert run("search", line, status=1).stdout.startswith("The closest change. It lacks E1101, ")


def test_only_the_text_to_publish_goes_to_standard_output(run):
    done = run("notes", "v1.1.0")
    assert "A ferry gets" not in done.stdout and "export your anchors" in done.stdout
    assert "#16" in done.stderr and "#16" not in done.stdout


def test_the_manual_page_has_every_command():
    page = (ROOT / "docs" / "git-dex.1").read_text().partition(".SH COMMANDS")[2]
    assert [name for name in COMMANDS if not re.search(rf"^\.B.* {name}\b", page, re.MULTILINE)] == []


def test_a_search_loads_no_heavy_module(run):
    environment = {**run.env, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([BIN / "commitdex", "search", "ferry"], env=environment, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "indexer.search.results" in loaded
    heavy = {"flask", "yaml", "numpy", "opensearchpy", "http.client", "whoosh.fields", "indexer.indexing.update"}
    assert not loaded & heavy


def test_a_backport_that_keeps_the_number_is_named_by_its_hash(repo, command):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    original = repo.commit("Oil the winch (#11)")
    copy = repo.commit(f"Oil the winch (#11)\n\n(cherry picked from commit {original})", on="release-1.0")
    command("index", repo.path)
    assert f"through {copy[:10]}" in command("show", original).stdout
