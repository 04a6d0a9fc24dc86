"""missing --apply-check and picks, held against real cherry-picks."""

import csv
import shutil

import pytest

from indexer import QueryError, limits, wording
from indexer.git import picking
from indexer.reports import trials

from ...support import Command, git
from .conftest import GIT_VERSION, build_backlog, needs_merge_tree, really_applies


def checked(index, query=""):
    return {each["title"]: each for each in index.missing("release-1.0", query, apply_check=True)["changes"]}


def needed(change):
    return [link["title"] for link in change["needs"]]


@needs_merge_tree
def test_it_agrees_with_a_real_pick_and_so_does_what_it_needs(backlog, backlog_index, tmp_path):
    changes = checked(backlog_index, "kind:fix")
    assert {title: (each["applies"], each["conflicts"], needed(each)) for title, each in changes.items()} == {
        "fix: guard the berth": (False, ["dock.py"], ["Rename the berth", "Widen the berth"]),
        "fix: tie the rope": (True, [], []),  # by the branch's attributes
        "fix: mend beside the gap": (False, ["dock.py"], ["Drop a line"]),
        "fix: set the version": (False, ["VERSION"], []),
        "fix: light the lamp": (True, [], []),
    }
    for number, change in enumerate(changes.values()):
        pick, needs = "git cherry-pick -m 1", " ".join(link["hash"] for link in change["needs"])
        assert really_applies(backlog, tmp_path / f"{number}", f"{pick} {change['hash']}") == change["applies"]
        assert not needs or really_applies(backlog, tmp_path / f"{number}+", f"{pick} {needs} {change['hash']}")


@needs_merge_tree
def test_it_changes_no_file_and_runs_no_merge_driver(local_index, tmp_path):
    repo = build_backlog(tmp_path / "har:bour")
    repo.git("config", "merge.own.driver", f"touch {tmp_path / 'ran'}")
    (repo.path / ".git" / "info" / "attributes").write_text("dock.py merge=own\n")
    local_index.add(repo.path, name="harbour")

    def contents():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before, changes = contents(), checked(local_index)
    assert contents() == before and not (tmp_path / "ran").exists()
    assert (changes["fix: guard the berth"]["applies"], changes["Rename the berth"]["applies"]) == (False, True)


@needs_merge_tree
@pytest.mark.parametrize("count", [trials._MOST_NEEDS, trials._MOST_NEEDS + 1])
def test_a_long_chain_of_needs_is_given_up(repo, local_index, count):
    repo.commit("Start", {"dock.py": "start\n"})
    repo.git("branch", "release-1.0")
    for number in range(count + 1):
        repo.commit(f"Step s{number}", {"dock.py": f"{number}\n"})
    local_index.add(repo.path)
    assert len(checked(local_index, f"s{count}")[f"Step s{count}"]["needs"]) == count * (count <= trials._MOST_NEEDS)


@needs_merge_tree
@pytest.mark.parametrize("rounds", [trials._MOST_ROUNDS, trials._MOST_ROUNDS + 1])
def test_needs_of_needs_are_followed_for_some_rounds(repo, local_index, rounds):
    repo.commit("Start", {f"f{number}": "start\n" for number in range(rounds + 2)})
    repo.git("branch", "release-1.0")
    for number in range(rounds + 1):  # each shares a file with the one before
        repo.commit(f"Step s{number}", {f"f{number}": f"{number}\n", f"f{number + 1}": f"{number}\n"})
    local_index.add(repo.path)
    found = checked(local_index, f"s{rounds}")[f"Step s{rounds}"]
    assert needed(found) == [f"Step s{number}" for number in range(rounds) if rounds <= trials._MOST_ROUNDS]


@needs_merge_tree
def test_chosen_changes_become_one_command_that_works(backlog, backlog_index, tmp_path):
    order = ["Rename the berth", "Widen the berth", "fix: guard the berth", 7]
    wick = backlog.git("rev-parse", f"{backlog.named[7]}^2")
    plan = backlog_index.picks("release-1.0", [wick, *(backlog.named[name] for name in reversed(order))])
    assert plan["command"].split() == ["git", "cherry-pick", "-x", "-m", "1", *map(backlog.named.get, order)]
    assert [each["applies"] for each in plan["changes"]] == [True] * 4
    assert really_applies(backlog, tmp_path / "work", plan["command"])


@needs_merge_tree
def test_a_choice_names_only_the_needs_that_are_not_chosen(backlog, backlog_index):
    released = backlog.git("rev-parse", "v1.0.0^{commit}")
    plan = backlog_index.picks(
        "release-1.0", [backlog.named["fix: guard the berth"], backlog.named["Rename the berth"], released]
    )
    assert needed(plan["changes"][1]) == ["Widen the berth"] and "-m" not in plan["command"].split()
    assert plan["warnings"] == ["1 chosen change left out, as not missing from release-1.0."]


@needs_merge_tree
def test_a_pick_that_changes_nothing_is_left_out_of_the_command(repo, local_index):
    repo.commit("Start", {"dock.py": "old\n"})
    repo.git("branch", "release-1.0")
    fix = repo.commit("Renew", {"dock.py": "new\n"})
    repo.commit("Catch up", {"dock.py": "new\n"}, on="topic", parents=[repo.tip("release-1.0")])  # no backport
    local_index.add(repo.path, diffs=False)  # or indexing would find the copy, and it would not be missing
    plan = local_index.picks("topic", [fix])
    assert (wording.trial(plan["changes"][0]), plan["command"]) == ("changes nothing: the branch has this code", None)


def test_a_choice_has_limits(backlog_index):
    hashes = [f"{number:040x}" for number in range(limits.PICKS + 1)]
    assert backlog_index.picks("release-1.0", hashes[1:])["command"] is None
    for refused in (hashes, [], ["--help"], ["abc1234"]):
        with pytest.raises(QueryError, match=r"Choose at least|whole hash"):
            backlog_index.picks("release-1.0", refused)


@needs_merge_tree
def test_without_contents_it_does_not_guess(backlog, local_index, tmp_path):
    upload = "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"
    git(tmp_path, "clone", "--quiet", "--bare", "--filter=blob:limit=100", upload, f"file://{backlog.path}", "thin.git")
    local_index.add(tmp_path / "thin.git")
    result = local_index.missing("release-1.0", "guard", apply_check=True)
    assert result["changes"][0]["applies"] is None and "1 pick could not be tried" in result["warnings"][0]
    shutil.rmtree(tmp_path / "thin.git")
    with pytest.raises(QueryError, match="No pick can be tried"):
        checked(local_index)


def test_an_older_git_is_named_and_the_command_is_still_given(backlog, backlog_index, monkeypatch):
    monkeypatch.setattr(picking, "_OLDEST_GIT", (GIT_VERSION[0], GIT_VERSION[1] + 1))
    with pytest.raises(QueryError, match="or later, and this is"):
        checked(backlog_index)
    plan = backlog_index.picks("release-1.0", [backlog.named[7]])
    assert plan["command"] and plan["changes"][0]["applies"] is None and "or later" in plan["warnings"][0]


@needs_merge_tree
def test_the_command_prints_and_exports_it(backlog, backlog_index):
    command, needs = Command(backlog_index.location), backlog.named["Drop a line"]
    asked = ("missing", "release-1.0", "gap", "--apply-check")
    assert command(*asked).stdout.splitlines()[1].strip() == f"conflicts in dock.py; applies after {needs[:10]}"
    assert command(*asked, "--format", "{applies} {needs}").stdout == f"false {needs}\n"
    (row,) = csv.DictReader(command(*asked, "--csv").stdout.splitlines())
    assert (row["applies"], row["conflicts"], row["needs"]) == ("false", "dock.py", needs)
    assert "applies" not in command.json(*asked[:-1])["changes"][0]


def test_a_mistyped_query_is_not_an_empty_list(backlog_index):
    said = Command(backlog_index.location)("missing", "release-1.0", "kind:bgu", status=1).stderr
    assert "0 changes" not in said and "Nothing in harbour matches" in said and "Did you mean: kind:bug" in said
    assert not backlog_index.missing("release-1.0", "prepare")["query_finds_nothing"]


@needs_merge_tree
def test_attributes_in_a_folder_and_a_binary_file(repo, local_index):
    lines = "".join(f"{number}\n" for number in range(20))
    repo.commit("Start", {"sub/.gitattributes": "lock -merge\n", "sub/lock": lines, "logo": b"\0a"})
    repo.git("branch", "release-1.0")
    repo.commit("Lock the top", {"sub/lock": f"top\n{lines}"})
    repo.commit("Lock the end", {"sub/lock": f"{lines}end\n"}, on="release-1.0")
    repo.commit("Draw", {"logo": b"\0b"})
    repo.commit("Paint", {"logo": b"\0c"})
    local_index.add(repo.path)
    changes = checked(local_index)
    assert (wording.trial(changes["Lock the top"]), needed(changes["Paint"])) == ("conflicts in sub/lock", ["Draw"])


def test_a_branch_that_has_moved_is_not_tried(repo, local_index):
    repo.commit("Start")
    repo.git("branch", "release-1.0")
    fix = repo.commit("Fix")
    local_index.add(repo.path)
    repo.commit("Own", on="release-1.0")
    for ask in (lambda: checked(local_index), lambda: local_index.picks("release-1.0", [fix])):
        with pytest.raises(QueryError, match="has moved"):
            ask()


def test_the_source_that_a_query_names_is_the_one_that_is_meant(backlog, local_index):
    for name in ("one", "two"):
        local_index.add(backlog.path, name=name)
    assert local_index.missing("release-1.0", "repo:two nowhere")["source"] == "two"
    assert local_index.picks("release-1.0", [backlog.named[7]], source="two")["source"] == "two"
