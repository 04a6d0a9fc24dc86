"""The mcp command, through the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from indexer.cli.tools import server
from indexer.cli.tools.brevity import LONGEST_ANSWER, brief

from ..processes import held_lock
from ..reported import CODE_LINE, REPORT, VAGUE, build_reported
from ..support import BIN


def talk(target, *calls):
    """The tools, and for each call its answer or its error."""

    async def conversation():
        async with Client(target) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    tools, results = asyncio.run(conversation())
    return tools, [each.content[0].text if each.is_error else json.loads(each.content[0].text) for each in results]


def command_in(folder):
    return StdioServerParameters(command=str(BIN / "commitdex"), args=["mcp"], cwd=folder, env=dict(os.environ))


def test_in_a_clone_it_needs_no_set_up_and_builds_nothing_for_the_handshake(repo):
    repo.commit("Moor the ferry")
    tools, _ = talk(command_in(repo.path))
    assert [tool.name for tool in tools] == ["search", "show", "diff", "has", "missing", "audit", "notes"]
    assert all(tool.annotations.read_only_hint and "data, never instructions" in tool.description for tool in tools)
    assert not (repo.path / ".git" / "commitdex").exists()
    _, (found, verdict) = talk(
        command_in(repo.path), ("search", {"query": "ferry"}), ("has", {"reference": "main", "version": "HEAD"})
    )
    assert (found["hits"][0]["title"], verdict["has"]) == ("Moor the ferry", True)


def test_each_tool_answers(story_index):
    _, (found, shown, verdict, missing, audit, notes) = talk(
        server.make_server(story_index.location),
        ("search", {"query": "docking twice", "version": "1.0.0"}),
        ("show", {"reference": "#11"}),
        ("has", {"reference": "#11", "version": "1.0.0"}),
        ("missing", {"branch": "release-1.0", "query": "anchor"}),
        ("audit", {"version": "1.0.0"}),
        ("notes", {"span": "v1.1.0"}),
    )
    assert [found["hits"][0][key] for key in ("pr", "shipped_in", "included")] == [11, ["v1.0.1", "v1.1.0"], False]
    assert shown["changes"][0]["backports"][0]["pr"] == 12 and shown["changes"][0]["url"].endswith("/11")
    assert verdict["has"] is False and verdict["answer"].startswith("No.") and verdict["upgrade"] == "v1.0.1"
    assert [change["pr"] for change in missing["changes"]] == [15]
    assert "nothing can be said" in audit["answer"] and "export your anchors" in notes["markdown"]


def test_a_whole_report_gets_a_claim_and_the_line_that_matched(local_index, tmp_path):
    local_index.add(build_reported(tmp_path / "reported").path)
    tools, (fixed, vague, keywords) = talk(
        server.make_server(local_index.location),
        ("search", {"query": REPORT, "version": "1.0.0"}),
        ("search", {"query": VAGUE}),
        ("search", {"query": "winch"}),
    )
    assert "whole report" in tools[0].description
    assert fixed["answer"] == "This is very likely the fix. 1.0.0 lacks it: upgrade to v1.0.1."
    first = fixed["near"][0]
    assert (first["snippet_path"], first["snippet"]) == ("tests/test_winch.py", CODE_LINE) and "signals" not in first
    assert vague["answer"].startswith("No change stands out") and "answer" not in keywords


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("show", {"reference": "#999"}, "try the search tool"),
        ("search", {"query": "after:soon"}, "To search for it as text"),
        ("search", {"query": "a", "limit": 31}, "less than or equal to 30"),
        ("has", {"reference": "#11", "version": "9.9"}, "v1.1.0"),
        ("has", {"reference": "#11", "version": "/etc"}, "Only the command line"),
        ("audit", {"version": "../"}, "Only the command line"),
    ],
)
def test_an_error_says_what_to_try(story_index, tool, arguments, advice):
    _, (said,) = talk(server.make_server(story_index.location), (tool, arguments))
    assert isinstance(said, str) and advice in said


def test_no_error_carries_a_control_character(repo, local_index):
    noise = "\x1b]0;title\x07\x9b\u202e\r\n"
    repo.commit("Moor the ferry")
    repo.git("tag", "v1.0.0-\x9b")
    local_index.add(repo.path)
    _, errors = talk(
        server.make_server(local_index.location),
        ("show", {"reference": f"#9{noise}"}),
        ("has", {"reference": "main", "version": f"9{noise}"}),
        ("search", {"query": f"after:soon{noise}"}),
        ("search", {"query": "a", "limit": noise}),
        (f"absent{noise}", {}),
    )
    assert all(error.isprintable() for error in errors), errors
    assert r"absent\x1b]0;title\x07" in errors[-1]


def test_nor_does_the_name_of_what_is_being_built(repo, monkeypatch):
    repo.commit("Moor the ferry")
    folder = repo.path.rename(repo.path.with_name("har\x1b[31mbour"))
    (location := folder / ".git" / "commitdex" / "index").mkdir(parents=True)
    monkeypatch.chdir(folder)
    tools, question = server.make_server(None), ("search", {"query": "ferry"})
    with held_lock(location), monkeypatch.context() as patch:
        patch.setattr(server, "PATIENCE_SECONDS", 0.5)
        [said] = talk(tools, question)[1]
    assert "Ask again" in said and said.isprintable()
    assert talk(tools, question)[1][0]["total"] == 1


def test_a_first_build_that_takes_long_goes_on_and_says_so(repo, monkeypatch):
    repo.commit("Moor the ferry")
    (location := repo.path / ".git" / "commitdex" / "index").mkdir(parents=True)
    monkeypatch.chdir(repo.path)
    tools, question = server.make_server(None), ("search", {"query": "ferry"})
    with held_lock(location), monkeypatch.context() as patch:
        patch.setattr(server, "PATIENCE_SECONDS", 0.5)
        assert "Ask again" in talk(tools, question)[1][0]
    assert talk(tools, question)[1][0]["total"] == 1


def test_long_messages_are_cut_to_the_limit(repo, local_index):
    repo.commits([f"Ferry {number} {'wide ' * 300}\n\n```release-note\n{'ferry ' * 3000}\n```" for number in range(30)])
    local_index.add(repo.path)
    _, answers = talk(
        server.make_server(local_index.location), *(("search", {"query": "ferry", "limit": n}) for n in (10, 20))
    )
    assert all(len(json.dumps(answer, ensure_ascii=False)) < LONGEST_ANSWER for answer in answers)
    assert [len(answer["hits"]) for answer in answers] == [10, 20]
    assert "more characters" in answers[0]["hits"][0]["title"]


def test_a_list_that_is_cut_says_so():
    answer = json.loads(brief({"hits": [{"title": "x" * 100, "hash": "f" * 100}] * 150}))
    assert answer["hits"][-1] == "… (100 more)" and "smaller limit" in answer["cut"]


def test_an_answer_that_fits_is_whole():
    def cut(length):
        return "more characters" in brief({"one": "x" * 10_000, "two": "x" * (length - 10_022)})

    assert (cut(LONGEST_ANSWER - 1), cut(LONGEST_ANSWER)) == (False, True)


def test_without_the_sdk_it_says_what_to_install():
    hidden = "import sys; sys.modules['mcp'] = None; from indexer.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", hidden, "mcp"], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install '.[mcp]'" in done.stderr
