"""From a trace to the changes of its functions."""

import shutil

import pytest

from indexer import Index, QueryError, limits
from webui.app import create_app

from ...support import Command, titles
from ...webui.conftest import visit
from .conftest import PANIC


def later(frame):
    return [(change["title"], change["touches_line"], change["is_fix"]) for change in frame["later"]]


def test_the_change_at_the_line_comes_first_and_then_a_fix(traced):
    results = traced.search(PANIC, version="1.0.0")
    inner, outer = results["frames"]  # the runtime's and the dependency's are passed over
    assert (results["best"], results["warnings"]) == ("frames", [])
    assert [inner[key] for key in ("path", "function", "line", "text")] == [
        "pkg/dock/dock.go",
        "moor",
        5,
        "berth.take()",
    ]
    assert later(inner) == [
        ("Some work", True, False),
        ("Fix a leak of ropes", False, True),
        ("Reword the log", False, False),
    ]
    assert (inner["later"][0]["shipped_in"], inner["last_changed"]["title"]) == (["v1.0.1"], "Take the berth")
    assert (later(outer), outer["last_changed"]["title"]) == ([("Signal twice", True, False)], "Start")


def test_with_no_version_it_goes_by_function_and_says_so(traced):
    results = traced.search(PANIC)
    assert (results["frames"][0]["later"][0]["title"], results["frames"][0]["last_changed"]) == (
        "Fix a leak of ropes",
        None,
    )
    assert "Give the version" in results["warnings"][0]


def test_a_version_that_cannot_have_printed_it_is_questioned(traced):
    results = traced.search(PANIC, version="1.0.1")
    assert results["warnings"] == ["In v1.0.1, pkg/dock/dock.go:16 is not in arrive. Is that the right version?"]
    assert results["frames"][0]["later"] == []  # a topic branch is no upgrade


def test_a_trace_of_another_program_says_so(traced):
    results = traced.search(PANIC.replace("dock.go", "quay.go"), version="1.0.0")
    assert (results["frames"], results["warnings"]) == ([], ["No frame of this trace is in ferry."])


def test_without_changed_lines_it_says_what_to_run(crashing, local_index):
    local_index.add(crashing.path, diffs=False)
    assert "index --diffs" in local_index.search(PANIC)["warnings"][0]


def test_without_the_repository_it_still_goes_by_function(crashing, local_index, tmp_path):
    local_index.add(shutil.copytree(crashing.path, tmp_path / "ferry"), diffs=True)
    shutil.rmtree(tmp_path / "ferry")
    results = Index(local_index.location).search(PANIC, version="1.0.0")
    assert results["frames"][0]["later"][0]["title"] == "Fix a leak of ropes"
    assert "cannot be read here" in results["warnings"][0]


def test_a_long_trace_is_taken_whole_up_to_the_limit(traced):
    padded = PANIC.rjust(limits.PASTED_CHARACTERS, "\n").replace("\n\n\n\n", "abc\n")
    assert traced.search(padded, version="1.0.0")["frames"][0]["function"] == "moor"
    with pytest.raises(QueryError, match="over the limit"):
        traced.search(f"x{padded}")


def test_function_is_a_qualifier(traced):
    assert titles(traced, "function:arrive") == titles(traced, "function:Dock.arrive()") == ["Signal twice", "Start"]
    assert titles(traced, "function:moor leak") == ["Fix a leak of ropes"]
    assert (
        titles(traced, "function:moor path:cmd")
        == titles(traced, "function:moo")
        == titles(traced, "added:/^.moor$/")
        == []
    )


def test_a_new_function_is_no_change_of_the_one_above_it(repo, index):
    repo.commit("Moor", {"dock.py": "def moor():\n    tie()\n"})
    repo.commit("Leave", {"dock.py": "def moor():\n    tie()\n\n\n@logged\ndef leave():\n    untie()\n"})
    index.add(repo.path, diffs=True)
    assert (titles(index, "function:moor"), titles(index, "function:leave")) == (["Moor"], ["Leave"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_a_trace_from_a_pipe(traced, encoding):
    shown = Command(traced.location)("search", "--in", "1.0.0", stdin=PANIC.encode(encoding)).stdout.splitlines()
    assert shown[:3] == ["pkg/dock/dock.go:5  moor", "    berth.take()", "  Changed since 1.0.0"]
    assert shown[3].endswith("Some work") and shown[4].split("  ")[-2:] == ["shipped in v1.0.1", "changes this line"]


def test_a_pipe_past_the_limit_is_refused(traced):
    command = Command(traced.location)
    assert "limit" not in command("search", stdin=b"a " * (limits.PASTED_CHARACTERS // 2), status=None).stderr
    assert "over the limit" in command("search", stdin=b"a" * (limits.PASTED_CHARACTERS + 1), status=2).stderr


def test_the_page_leads_with_the_frames_and_keeps_the_version(traced):
    page = visit(create_app(traced.location).test_client(), "/", q=PANIC, **{"in": "1.0.0"})
    assert page.text.index("Some work") < page.text.index("changes this line") < page.text.index("Take the berth")
    assert page.links["Some work"].endswith("?in=1.0.0")


@pytest.mark.parametrize(("distance", "touches"), [(2, True), (3, False)])
def test_an_edit_near_the_line_touches_it(repo, local_index, distance, touches):
    lines = ["def moor():", *(f"    step({number})" for number in range(6))]
    repo.commit("Start", {"dock.py": "\n".join([*lines, ""])})
    repo.tag("v1.0.0")
    lines[1 + distance] = "    other()"
    repo.commit("Edit", {"dock.py": "\n".join([*lines, ""])})
    local_index.add(repo.path, diffs=True)
    (frame,) = local_index.search('File "/srv/dock.py", line 2, in moor', version="1.0.0")["frames"]
    assert later(frame) == [("Edit", touches, False)]
