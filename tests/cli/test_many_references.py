"""`show -` and `has -` answer each line of standard input."""

import json

import pytest


def lines(*refs):
    return "".join(f"{ref}\r\n" for ref in refs).encode()


def test_show_answers_each_line_in_order_and_names_those_not_found(command, folder, story):
    piped = lines("#13", "", f"v1.0.0-3-g{story.named[11][:7]}", "0123abcdef", "#13")
    done = command("show", "-", "--json", stdin=piped, status=1)
    assert [each["pr"] for each in json.loads(done.stdout)] == [13, 11, 13]
    assert "named 0123abcdef" in done.stderr


def test_a_line_that_is_no_reference_does_not_stop_the_others(command, folder):
    done = command("show", "-", stdin=lines("some words", "#13"), status=2)
    assert done.stdout.startswith("Cache tide lookups") and "'some words' names no commit" in done.stderr


@pytest.mark.parametrize(("refs", "status"), [(["#10", "#11"], 0), (["#15", "#11"], 1), (["#15", "#99", "#11"], 2)])
def test_has_gives_a_row_for_each_line_and_the_highest_status(command, folder, refs, status):
    rows = command("has", "-", "--in", "1.0.1", stdin=lines(*refs), status=status).stdout.splitlines()
    assert [row.split()[0] for row in rows] == refs and rows[-1].split()[1].startswith("Yes")
    answers = json.loads(command("has", "-", "--in", "1.0.1", "--json", stdin=lines(*refs), status=status).stdout)
    assert [(each["ref"], each["has"], "error" in each) for each in answers] == [
        (ref, ref in ("#10", "#11"), ref == "#99") for ref in refs
    ]


def test_an_unknown_version_is_said_once(command, folder):
    assert command("has", "-", "--in", "9.9", stdin=lines("#10", "#11"), status=2).stderr.count("9.9") == 1


@pytest.mark.parametrize("arguments", [("show", "-"), ("has", "-", "--in", "1.0.1")])
def test_no_lines_are_no_yes(command, folder, arguments):
    assert "is empty" in command(*arguments, stdin=b"\n", status=2).stderr


def test_in_a_clone_real_blame_lines_are_references_and_a_pseudo_version_is_a_version(dex, repo):
    blame = repo.git("blame", "-L20,21", "src/dock.py").encode()
    shown = json.loads(dex("show", "-", "--json", stdin=blame).stdout)
    assert [each["title"] for each in shown] == ["Moor the ferry", "Move the dock"]
    version = f"v0.0.0-20240109101112-{shown[0]['hash'][:12]}"
    answers = json.loads(dex("has", "-", "--in", version, "--json", stdin=blame, status=1).stdout)
    assert [each["has"] for each in answers] == [True, False]
