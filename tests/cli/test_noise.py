"""The answer comes first, and nothing is said twice."""

import os
import pty

import pytest

from indexer import Index

from ..support import note
from .test_server_option import run


@pytest.fixture
def ask(repo, local_index):
    def ask(*arguments):
        local_index.add(repo.path)
        return run("--index", local_index.location, *arguments)[1:]

    repo.commit("Moor the ferry")
    repo.tag("v1.0")
    return ask


def test_that_nothing_matched_is_said_once(ask):
    assert ask("search", "0123abcdef") == ("", "commitdex: Nothing in the index is named 0123abcdef.\n")
    out, error = ask("search", "ferry", "zeppelin")
    assert out.startswith("Near results") and error == ""
    assert ask("show", "0123abcdef", "#88")[1].count("If it is new") == 1


def test_an_exclusion_gets_advice_only_when_nothing_is_left(ask):
    assert ["in quotes" in ask("search", "ferry", word)[1] for word in ("-winch", "-moor")] == [False, True]


def test_a_story_and_a_status_leave_out_what_tells_nothing(ask):
    assert ask("show", "v1.0")[0].count("v1.0") == 1
    assert "SIG" not in ask("status")[0]
    assert ask("missing", "v1.0")[1] == "v1.0 lacks no change of main.\n"


@pytest.mark.parametrize(("releases", "ending"), [(5, "release-1.0"), (6, "and 1 more")])
def test_many_branches_are_counted(ask, repo, releases, ending):
    for minor in range(releases):
        repo.git("branch", f"release-1.{minor}")
    [branches] = [line for line in ask("show", "v1.0")[0].splitlines() if "Branches" in line]
    assert branches.endswith(ending)


@pytest.mark.parametrize("unnoted", [2, 30])
def test_at_a_terminal_a_long_review_does_not_bury_the_notes(command, repo, unnoted):
    repo.commit("Moor the ferry")
    repo.tag("v1.0")
    repo.commits([f"Add lamp {number}\n\n{note(f'Lamp {number} shines.')}" for number in range(30)])
    repo.commits([f"Oil winch {number}" for number in range(unnoted)])
    Index(command.index).add(repo.path)
    assert command("notes", "v1.0..main").stderr.count("Oil winch") == unnoted
    screen, terminal = pty.openpty()
    with command.start("notes", "v1.0..main", stderr=terminal) as process:
        process.communicate()
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert ("2> review.md" in shown, shown.count("Oil winch") < unnoted) == (unnoted == 30,) * 2
