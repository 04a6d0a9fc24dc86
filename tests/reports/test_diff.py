"""What a change did to its files."""

import shutil

import pytest

from indexer import Index, QueryError, limits
from indexer.reports.diff.fitting import BRIEF_LINES, LARGE_FILE_LINES

from ..diffs import build_changes, numbered
from ..support import BANNER, git


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    return build_changes(tmp_path_factory.mktemp("diff") / "harbour")


@pytest.fixture(scope="module")
def indexed(changes, new_location):
    index = Index(new_location())
    index.add(changes.path, diffs=False)
    return index


def by_path(diff):
    return {file["path"]: file for file in diff["files"]}


def lines_of(file):
    return [line for hunk in file["hunks"] for line in hunk["lines"]]


def changed(diff):
    return [line["text"].strip() for file in diff["files"] for line in lines_of(file) if line["kind"] != "context"]


def left_out(diff):
    return {file["path"]: file["left_out"] for file in diff["files"] if file["left_out"]}


def test_a_merge_gives_what_it_brought_with_numbered_lines(indexed, changes):
    diff = indexed.diff("#7")
    assert diff["parent"] == changes.named["root"] and list(by_path(diff)) == ["dock.py", "lamp.py"]
    dock = by_path(diff)["dock.py"]
    assert (dock["added"], dock["removed"]) == (2, 2)
    assert dock["hunks"][1]["header"] == "@@ -34,7 +34,7 @@ moor"
    numbers = [(line["kind"], line["old"], line["new"]) for line in lines_of(dock)[2:6]]
    assert numbers == [("context", 3, 3), ("removed", 4, None), ("added", None, 4), ("context", 5, 5)]


def test_a_first_commit_adds_all_and_an_empty_one_nothing(indexed, changes):
    assert {file["status"] for file in indexed.diff(changes.named["root"])["files"]} == {"added"}
    nothing = indexed.diff(changes.named["nothing"])
    assert nothing["files"] == [] and nothing["problem"] is None


def test_renames_and_line_endings(indexed, changes):
    files = by_path(indexed.diff(changes.named["moves"]))
    ropes, same = files["shed/old ropes.txt"], files["shed/same.txt"]
    assert (ropes["status"], ropes["old_path"], ropes["added"], ropes["removed"]) == ("renamed", "ropes.txt", 1, 1)
    assert (same["similarity"], same["hunks"], same["left_out"]) == (100, [], None)
    endings = [(line["text"], line["ending"]) for line in lines_of(files["dos.txt"])]
    assert endings == [("a", "crlf"), ("b", "crlf"), ("b", "lf"), ("c", "crlf")]
    assert [line["ending"] for line in lines_of(files["ends.txt"])] == ["none", "lf", "none"]
    assert (files["gone.txt"]["status"], files["empty.txt"]["added"]) == ("deleted", 0)
    assert files[":odd*[name].txt"]["added"] == len(lines_of(files[":odd*[name].txt"])) == 5


def test_binary_files_and_other_encodings(indexed, changes):
    files = by_path(indexed.diff(changes.named["bytes"]))
    assert [files["logo.png"][key] for key in ("left_out", "old_size", "new_size")] == ["binary", 8, 10]
    assert lines_of(files["sign.txt"])[0]["text"] == r"caf\xe9" and not files["sign.txt"]["is_utf8"]
    assert files["evil.html"]["is_utf8"] and files["evil.html"]["added"] == 1


def test_modes_links_and_submodules(indexed, changes):
    diff = indexed.diff(changes.named["modes"])
    assert [(file["path"], file["old_mode"], file["new_mode"]) for file in diff["files"]] == [
        ("caf\\xe9\n\x1b[2J.txt", None, "100644"),
        ("charts", None, "160000"),
        ("run.sh", "100644", "100755"),
        ("tip", "100644", None),
        ("tip", None, "120000"),
    ]
    assert changed(diff) == ["dock.py", f"Subproject commit {'ab' * 20}", "file", "dock.py"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("lanterns", ["step_2()", "light(lantern)"]),
        ("horn -lantern", ["step_35()", "sound(horn)"]),
        ("added:/s.und/ lantern", ["step_35()", "sound(horn)"]),
        ("removed:step_2(", ["step_2()", "light(lantern)"]),
        ("path:lamp.py", ["wick = 1"]),
        ("function:moor", ["step_2()", "light(lantern)", "step_35()", "sound(horn)"]),
        ("The wick is too short\n\nIt goes out at once when we light it.", ["wick = 1"]),
    ],
)
def test_only_the_hunks_that_match(indexed, query, expected):
    diff = indexed.diff("#7", query, matching=True)
    assert diff["is_narrowed"] and changed(diff) == expected


@pytest.mark.parametrize("query", ["harbour", "removed:sound", "is:merge", "diff:step_1("])
def test_a_diff_in_which_no_changed_line_matches_stays_whole(indexed, query):
    diff = indexed.diff("#7", query, matching=True)
    assert not diff["is_narrowed"] and changed(diff) == changed(indexed.diff("#7"))


def test_words_and_patterns_are_marked_without_overlap(indexed):
    lines = lines_of(indexed.diff("#7", 'lantern diff:"(lan" horns')["files"][0])
    assert [line["text"][start:end] for line in lines for start, end in line["highlights"]] == ["(lantern", "horn"]


def test_a_brief_diff_folds_files_that_their_path_then_gives(indexed, changes):
    large = changes.named["large"]
    folded = {"long.py": "large", "made.c": "generated", "yarn.lock": "generated"}
    assert left_out(indexed.diff(large, brief=True)) == folded | {"huge.txt": "huge"}
    assert left_out(indexed.diff(large)) == {"huge.txt": "huge"}
    assert len(changed(indexed.diff(large, paths=list(folded), brief=True))) == 503


def test_a_path_may_be_a_folder_or_an_old_name(indexed, changes):
    moves = changes.named["moves"]
    assert list(by_path(indexed.diff(moves, paths=["shed/"]))) == ["shed/old ropes.txt", "shed/same.txt"]
    assert list(by_path(indexed.diff(moves, paths="ropes.txt"))) == ["shed/old ropes.txt"]
    with pytest.raises(QueryError, match="has no file she"):
        indexed.diff(moves, paths=["she"])


def test_a_brief_diff_has_room_for_so_many_lines_and_matches_come_first(local_index, repo):
    count = BRIEF_LINES // LARGE_FILE_LINES
    files = {f"{number}.txt": numbered(LARGE_FILE_LINES) for number in range(count)}
    commit = repo.commit("Stock up", files | {"z.txt": "anchor\n"})
    local_index.add(repo.path, diffs=False)
    assert left_out(local_index.diff(commit, brief=True)) == {"z.txt": "beyond"}
    assert left_out(local_index.diff(commit, "anchor", brief=True)) == {f"{count - 1}.txt": "beyond"}


def test_the_limits_of_a_whole_diff(indexed, monkeypatch):
    lines = len(lines_of(indexed.diff("#7")["files"][0]))
    monkeypatch.setattr(limits, "SHOWN_DIFF_LINES", lines + 1)
    assert left_out(indexed.diff("#7")) == {}
    monkeypatch.setattr(limits, "SHOWN_DIFF_LINES", lines)
    assert left_out(indexed.diff("#7")) == {"lamp.py": "beyond"}
    monkeypatch.setattr(limits, "SHOWN_FILE_BYTES", len("wick = 1\n"))
    assert left_out(indexed.diff("#7")) == {"dock.py": "huge"}


def test_the_users_settings_change_nothing(indexed, changes, tmp_path, monkeypatch):
    expected = indexed.diff(changes.named["moves"])
    ran = tmp_path / "ran"
    (tmp_path / "attributes").write_text("* diff=own\n")
    (tmp_path / "config").write_text(
        f"[diff]\nexternal = touch {ran}\nnoprefix = true\ncontext = 9\nrenames = false\nsuppressBlankEmpty = true\n"
        f'[diff "own"]\ntextconv = touch {ran}\nbinary = true\n[color]\nui = always\n'
        f"[core]\nattributesFile = {tmp_path / 'attributes'}\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=0")
    assert indexed.diff(changes.named["moves"]) == expected and not ran.exists()


def test_a_clone_without_contents_still_lists_its_files(local_index, changes, tmp_path):
    changes.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--quiet", "--bare", "--filter=blob:none", changes.path.as_uri(), "thin.git")
    local_index.add(tmp_path / "thin.git", diffs=False)
    files = by_path(local_index.diff(changes.named["moves"], brief=True))
    assert files["dos.txt"]["left_out"] == "missing" and files["shed/same.txt"]["status"] == "renamed"


def test_the_end_of_a_shallow_clone_is_not_taken_for_a_first_commit(local_index, changes, tmp_path):
    git(tmp_path, "clone", "--quiet", "--bare", "--depth=2", changes.path.as_uri(), "cut.git")
    local_index.add(tmp_path / "cut.git", diffs=False)
    diff = local_index.diff(changes.named["large"])
    assert diff["files"] == [] and "shallow" in diff["problem"]


def test_a_saved_log_and_a_lost_repository_say_why_there_is_none(local_index, repo, tmp_path):
    commit = repo.commit("Moor the ferry")
    (tmp_path / "log.txt").write_text(f"{BANNER}\n\nRepaint the buoys\n")
    list(local_index.update([repo.path, tmp_path / "log.txt"], diffs=False))
    [saved] = local_index.records("buoys")
    assert "saved file, so it has no diff" in local_index.diff(saved["id"])["problem"]
    shutil.rmtree(repo.path)
    problem = local_index.diff(commit)["problem"]
    assert "cannot be read" in problem and str(tmp_path) not in problem


def test_a_reference_must_name_one_commit(local_index, repo):
    repo.commit("Fix CVE-2031-12345 in the winch")
    repo.commit("Fix CVE-2031-12345 in the crane")
    local_index.add(repo.path, diffs=False)
    with pytest.raises(QueryError, match="names 2 commits"):
        local_index.diff("CVE-2031-12345")
    with pytest.raises(QueryError, match="Nothing in the index"):
        local_index.diff("#99")


def test_a_hunk_behind_a_function_has_no_heading(local_index, repo):
    start = "func haul() {\n" + numbered(5) + "}\n" + "\n" * 5
    repo.commit("Start", {"deck.go": start})
    added = repo.commit("Go on", {"deck.go": start + "var rope = 1\n"})
    local_index.add(repo.path, diffs=False)
    assert local_index.diff(added)["files"][0]["hunks"][0]["header"] == "@@ -10,3 +10,4 @@"
