"""What only the code shows is learned at indexing, and every asker follows."""

import pytest

from indexer import Index

from ..support import everything
from .test_has_by_code import AFTER, BEFORE, REWRITTEN

FIX = "Check a name's length (#7)"
GO_MOD = "module example.org/ferry\n\nrequire (\n\texample.org/net {}\n\texample.org/text v0.3.0\n)\n"


@pytest.fixture
def fixed(repo):
    repo.commit("Start", {"src/name.c": BEFORE})
    repo.tag("v1.0.0")
    repo.git("branch", "acme")
    repo.named["fix"] = repo.commit(FIX, {"src/name.c": AFTER})
    return repo


def listed(index, commit, version):
    """Its mark in a list, for which no file is read."""
    hits = index.search("-is:merge", version=version, limit=0, fold=False)["hits"]
    assert len(hits) > 1
    return next((hit["state"], hit["included"]) for hit in hits if hit["hash"] == commit)


def state_by_all(index, commit, version):
    answer = index.has(commit, version)
    [alone] = index.search(f"hash:{commit}", version=version)["hits"]
    assert listed(index, commit, version) == (alone["state"], alone["included"]) == (answer["state"], answer["has"])
    assert index.search(f"hash:{commit} included:{version}")["total"] == answer["has"]
    assert answer["shipped_in"] == index.show(commit)[0]["shipped_in"]
    return answer["state"]


def test_undone_before_any_release(fixed, index):
    undoer = fixed.commit("Simplify", {"src/name.c": BEFORE + "int more;\n"})
    fixed.tag("v1.1.0")
    index.add(fixed.path)
    assert state_by_all(index, fixed.named["fix"], "v1.1.0") == "reverted"
    [story], notes = index.show("#7"), index.notes("v1.1.0")
    assert (story["shipped_in"], [each["hash"] for each in story["reverted_by"]]) == ([], [undoer])
    assert [each["hash"] for each in notes["changes"]] == [undoer]
    assert [(each["pr"], each["reverted_by"]["hash"]) for each in notes["reverted"]] == [(7, undoer)]
    assert [each["hash"] for each in index.missing("acme")["changes"]] == [undoer]


@pytest.mark.parametrize(
    "files", [{"src/name.c": REWRITTEN}, {"src/name.c": BEFORE, "src/safe.c": AFTER}, {"src/name.c": None}]
)
def test_rewritten_moved_or_deleted_is_not_undone(fixed, local_index, files):
    fixed.commit("Go on", files)
    local_index.add(fixed.path)
    assert state_by_all(local_index, fixed.named["fix"], "main") == "present"


def test_undone_and_brought_back(fixed, local_index):
    for tag, code in (("v1.1.0", BEFORE), ("v1.2.0", AFTER)):
        last = fixed.commit(f"Prepare {tag}", {"src/name.c": code})
        fixed.tag(tag)
    local_index.add(fixed.path)
    assert [state_by_all(local_index, fixed.named["fix"], tag) for tag in ("v1.1.0", "v1.2.0")] == [
        "reverted",
        "present",
    ]
    assert [each["hash"] for each in local_index.show("#7")[0]["reapplied_by"]] == [last]


def test_applied_by_hand_on_a_topic_branch(fixed, index):
    fixed.commit("Our patches", {"src/name.c": AFTER, "src/ours.c": "int ours;\n"}, on="acme")
    index.add(fixed.path)
    assert state_by_all(index, fixed.named["fix"], "acme") == "present"
    assert index.missing("acme")["changes"] == []


def test_code_that_was_rewritten_on_a_branch_is_no_copy(fixed, local_index):
    fixed.commit("Our patches", {"src/name.c": REWRITTEN}, on="acme")
    local_index.add(fixed.path)
    assert state_by_all(local_index, fixed.named["fix"], "acme") == "absent"


def test_copied_from_a_branch_that_then_takes_in_the_main_line(repo, local_index):
    start = repo.commit("Start", {"src/name.c": BEFORE})
    fix = repo.commit("Check a name's length", {"src/name.c": AFTER}, on="next", parents=[start])
    copy = repo.commit("Come closer to next", {"src/name.c": AFTER, "src/more.c": "int more;\n"})
    repo.commit("Merge branch 'main' into next", {"src/more.c": "int more;\n"}, on="next", parents=[fix, copy])
    local_index.add(repo.path)
    assert state_by_all(local_index, fix, "main") == "present"


def test_a_pull_request_is_whole_without_its_comments(repo, local_index):
    start = repo.commit("Start", {"src/name.c": BEFORE})
    fix = repo.commit("Check a name's length", {"src/name.c": f"{AFTER}/* Cheked. */\n"}, on=None, parents=[start])
    files = {"src/name.c": f"{AFTER}/* Checked. */\n"}
    typo = repo.commit("Mend a typo", files, on=None, parents=[fix])
    merge = repo.commit("Merge pull request #7 from ada/names\n\nCheck names", files, parents=[start, typo])
    files = {"src/name.c": f"{AFTER}/* Cheked. */\n"}
    repo.commit(f"Check a name's length\n\n(cherry picked from commit {fix})", files, on="release-1.0", parents=[start])
    repo.tag("v1.0.1", "release-1.0")
    local_index.add(repo.path)
    assert local_index.show(merge)[0]["shipped_in"] == ["v1.0.1"]


def test_a_draft_is_still_picked_with_its_pull_request(repo, local_index):
    start = repo.commit("Start", {"src/name.c": BEFORE})
    repo.git("branch", "release-1.0")
    files = {"src/name.c": BEFORE, "src/other.c": "int check_elsewhere(void);\n"}
    draft = repo.commit("Check a name's length", {"src/name.c": AFTER}, on=None, parents=[start])
    second = repo.commit("Do that elsewhere", files, on=None, parents=[draft])
    merge = repo.commit("Merge pull request #7 from ada/names\n\nCheck names", files, parents=[start, second])
    local_index.add(repo.path)
    assert (state_by_all(local_index, draft, "main"), local_index.has(merge, "main")["state"]) == (
        "reverted",
        "present",
    )
    assert [each["hash"] for each in local_index.missing("release-1.0", fold=False)["changes"]] == [draft, second]


@pytest.mark.parametrize(
    ("release", "state"),
    [
        ("v0.38.0", "present"),
        ("v0.32.9", "absent"),
        ("v0.33.0-rc.1", "absent"),
        ("v0.100.0 // indirect", "present"),
    ],
)
def test_a_fix_that_raises_a_dependency(repo, local_index, release, state):
    repo.commit("Start", {"go.mod": GO_MOD.format("v0.30.0")})
    repo.git("branch", "release-1.0")
    fix = repo.commit("Raise net for CVE-2099-0001", {"go.mod": GO_MOD.format("v0.33.0")})
    repo.commit("Take in the news", {"go.mod": GO_MOD.format(release)}, on="release-1.0")
    local_index.add(repo.path)
    assert state_by_all(local_index, fix, "release-1.0") == state


def test_without_the_changed_lines_a_mark_says_less(fixed, index):
    fixed.commit("Simplify", {"src/name.c": BEFORE})
    index.add(fixed.path)
    assert listed(index, fixed.named["fix"], "main") == ("reverted", False)
    index.add(fixed.path, diffs=False)
    assert listed(index, fixed.named["fix"], "main") == ("unknown", True)
    [alone] = index.search("pr:7", version="main")["hits"]
    assert (alone["state"], alone["included"], index.has("#7", "main")["state"]) == ("reverted", False, "reverted")


def test_each_refresh_equals_a_fresh_build(fixed, index, tmp_path):
    fixed.commits([f"Step {number}" for number in range(20)])
    index.add(fixed.path)
    steps = [
        lambda: fixed.commit("Our patches", {"src/name.c": AFTER}, on="acme"),
        lambda: fixed.commit("Simplify", {"src/name.c": BEFORE}),
        lambda: fixed.commit("Go on"),
        lambda: (index.rebuild(), fixed.commit("Go on again")),
        lambda: fixed.git("update-ref", "refs/heads/main", "main~3"),
    ]
    states = []
    for number, step in enumerate(steps):
        step()
        index.add(fixed.path)
        fresh = Index(tmp_path / f"fresh-{number}")
        fresh.add(fixed.path)
        assert everything(index) == everything(fresh)
        states.append([listed(index, fixed.named["fix"], ref)[0] for ref in ("main", "acme")])
    assert states == [["present", "present"], *[["reverted", "present"]] * 3, ["present", "present"]]


@pytest.mark.parametrize(
    ("title", "path", "state"),
    [
        ("Prepare release notes for v1.1.0", "src/version.c", "present"),
        ("Refuse a version such as 1.1.0", "src/version.c", "partly"),
        ("Prepare release notes for v1.1.0", "src/limits.c", "partly"),
    ],
)
def test_a_pull_request_is_whole_without_its_own_lines_number(repo, local_index, title, path, state):
    start = repo.commit("Start", {"src/name.c": BEFORE, path: 'char *number = "1.0.0";\n'})
    fix = repo.commit("Check a name's length", {"src/name.c": AFTER}, on=None, parents=[start])
    files = {"src/name.c": AFTER, path: 'char *number = "1.1.0";\n'}
    last = repo.commit(title, files, on=None, parents=[fix])
    merge = repo.commit("Merge pull request #7 from ada/names\n\nCheck names", files, parents=[start, last])
    picked = f"Check a name's length\n\n(cherry picked from commit {fix})"
    repo.commit(picked, {"src/name.c": AFTER}, on="release-1.0", parents=[start])
    local_index.add(repo.path)
    assert local_index.has(merge, "release-1.0")["state"] == state
