"""Diffs at the terminal, in JSON, and as a tool."""

import re
import subprocess

import pytest

from indexer import Index
from indexer.cli.tools import server
from indexer.cli.tools.brevity import LONGEST_ANSWER
from indexer.cli.tools.patches import page_of

from ..diffs import build_changes, numbered
from ..support import BANNER, BIN, Command, git
from .test_commands import on_a_terminal
from .test_mcp import talk


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    return build_changes(tmp_path_factory.mktemp("patches") / "harbour")


@pytest.fixture(scope="module")
def run(changes):
    log = changes.path.parent / "logbook.txt"
    log.write_text(f"{BANNER}\n\nRepaint the buoys\n")
    command = Command(changes.path.parent / "index")
    command("index", changes.path, log)
    return command


def applied(changes, commit, patch):
    """The tree that git makes of the patch on the commit's parent, or None if it refuses."""
    changes.git("read-tree", f"{commit}^")
    done = subprocess.run(["git", "apply", "--cached"], cwd=changes.path, input=patch.encode(), capture_output=True)
    return None if done.returncode else changes.git("write-tree")


@pytest.mark.parametrize("name", ["merge", "moves"])
def test_git_makes_the_change_out_of_what_show_prints(run, changes, name):
    commit = changes.named[name]
    assert applied(changes, commit, run("show", "-p", commit).stdout) == changes.git("rev-parse", f"{commit}^{{tree}}")


@pytest.mark.parametrize(("name", "path"), [("bytes", "sign.txt"), ("bytes", "logo.png"), ("large", "huge.txt")])
def test_git_refuses_a_file_that_is_not_printed_exactly(run, changes, name, path):
    commit = changes.named[name]
    printed = run("show", commit, "--path", path).stdout
    assert printed.count("diff --git") == 1 and applied(changes, commit, printed) is None


def test_colours_are_gits_and_no_control_sequence_of_a_file_gets_through(run, changes):
    shown = on_a_terminal(run, "show", "-p", *(changes.named[name] for name in ("moves", "bytes", "modes")))
    assert "\x1b[31m-rope 3\x1b[0m\n\x1b[32m+cable 3\x1b[0m" in shown and "\x1b[36m@@ -1,7 +1,7 @@" in shown
    text = re.sub("\x1b\\[[0-9;]+m", "", shown)
    assert text.replace("\n", "").isprintable()
    assert r"\x1b]0;owned\x07" in text and r'"b/caf\xe9\n\x1b[2J.txt"' in text
    assert "-b^M\n+b\n" in text and "Binary file: 8 bytes, now 10 bytes." in text


@pytest.mark.parametrize(
    ("pagers", "mark"),
    [
        ({"PAGER": "sed s/^/paged:/"}, "paged:"),
        ({"PAGER": "false", "GIT_PAGER": "cat | sed s/^/paged:/"}, "paged:"),
        ({"PAGER": "false", "GIT_PAGER": ""}, "\x1b[32m+"),
        ({"GIT_PAGER": 'sed "s/^/$LESS:/"', "LESS": "-i"}, "-R -i:"),
    ],
)
def test_a_long_diff_goes_through_the_pager(run, changes, pagers, mark):
    shown = on_a_terminal(run, "show", changes.named["large"], "--path", "long.py", **pagers)
    assert shown.count(mark) > 500


def test_search_prints_the_hunks_that_matched(run):
    printed = run("search", "-p", "-S", "sound(horn)").stdout
    assert "+    sound(horn)\n" in printed and printed.count("@@ -") == 1 and printed.count("sound(horn)") == 1
    assert "\x1b[32;7mlantern\x1b[0m" in on_a_terminal(run, "search", "lantern", "-p")


def test_a_word_that_starts_with_p_is_still_left_out(run):
    assert "Paint" not in run("search", "repo:harbour", "-paint").stdout


def test_a_line_that_a_merge_does_not_bring_is_shown_from_its_commit(command, repo):
    base = repo.commit("Start", {"horn.c": "quiet\n"})
    draft = repo.commit("Try it", {"horn.c": "draft_horn\n"}, on=None, parents=[base])
    final = repo.commit("Finish it", {"horn.c": "loud\n"}, on=None, parents=[draft])
    repo.commit("Merge pull request #3 from ada/horn\n\nSound the horn", {"horn.c": "loud\n"}, parents=[base, final])
    command("index", repo.path)
    assert "+draft_horn" in command("search", "-p", "added:draft_horn").stdout


def test_json_has_what_the_index_gives(run, changes):
    index = Index(run.index)
    assert run.json("show", "-p", "#7", "--fields", "pr") == [{"pr": 7, "diff": index.diff("#7")}]
    [hit] = run.json("search", "-p", "lantern")["hits"]
    assert hit["diff"] == index.diff(hit["id"], "lantern", matching=True) and hit["diff"]["is_narrowed"]
    assert "-p goes with" in run("search", "-p", "lantern", "--csv", status=2).stderr


def test_a_saved_record_and_an_empty_commit_say_so(run, changes):
    assert "so it has no diff" in run("search", "-p", "buoys").stdout
    assert "leaves every file as it was" in run("show", "-p", changes.named["nothing"]).stdout


def test_in_a_clone_any_revision_has_its_diff(dex):
    git(dex.cwd, "config", "diff.noprefix", "true")
    assert "rename from old/dock.py\nrename to src/dock.py\n--- a/old/dock.py" in dex("show", "-p", "HEAD~").stdout


def test_a_search_loads_no_highlighter(run):
    script = [BIN / "python", "-X", "importtime", "-m", "indexer", "search", "-p", "lantern"]
    loaded = subprocess.run(script, env=run.env, capture_output=True, text=True, check=True).stderr
    assert "indexer.reports.diff" in loaded and "pygments" not in loaded


def test_the_tool_gives_patches_and_says_what_it_left_out(run, changes):
    _, (matched, large, past_the_end) = talk(
        server.make_server(run.index),
        ("diff", {"reference": "#7", "query": "horn"}),
        ("diff", {"reference": changes.named["large"]}),
        ("diff", {"reference": "#7", "page": 2}),
    )
    [file] = matched["files"]
    assert matched["only_what_matches"] and "-    step_35()\n+    sound(horn)\n" in file["patch"]
    assert {"path": "yarn.lock", "is": "added", "left_out": "generated"} in large["files"]
    assert "last page of this diff is 1" in past_the_end


def test_the_tools_pages_each_fit_and_lose_no_line(local_index, repo):
    commit = repo.commit("Count", {"count.txt": numbered(4000)})
    local_index.add(repo.path, diffs=False)
    pages = [page_of(local_index.diff(commit), number) for number in (1, 2, 3)]
    assert max(map(len, pages)) < LONGEST_ANSWER and ['"more"' in page for page in pages] == [True, True, False]
    assert re.findall(r"\+line ([0-9]+)", "".join(pages)) == list(map(str, range(4000)))
