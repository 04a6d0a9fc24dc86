"""Why two commits are taken for one change, and when they are not."""

import pytest

from indexer.conventions.titles import bare_title
from indexer.model.refs import Refs

from ..support import DAY

TITLE = "Keep the winch from slipping under load"
OTHER = "Rex Other <rex@example.org>"


@pytest.fixture
def forked(repo):
    repo.commit("Start", {"winch.c": "slack\n"})
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    return repo


def evidence(repo, index, origin):
    repo.tag("v1.0.1", "release-1.0")
    repo.tag("v1.1.0")
    index.add(repo.path)
    return [link["evidence"] for link in index.show(origin)[0]["backports"]]


@pytest.mark.parametrize(
    ("title", "content", "expected"),
    [
        ("Fix it\n\n(cherry picked from commit {origin})", "other", ["trailer"]),
        ("Patchback/backports/1.0/{origin}/pr 7", "other", ["trailer"]),
        (f"Fixes\n\n* {TITLE}\n* Other", "other", ["title"]),
        ("Fix it\n\nBackport of #7", "other", ["reference"]),
        ("Fix it", "tight\n", ["patch"]),
        (f"[1.0.x] {TITLE} (#9)", "other", ["title"]),
        (f"[1.0] backport: {TITLE}", "other", ["title"]),
        ("Fix it", "other", []),
        ("Fix it\n\nUnlike #7, this keeps the brake.", "other", []),
    ],
)
def test_the_strongest_evidence_is_given(forked, local_index, title, content, expected):
    origin = forked.commit(f"{TITLE} (#7)", {"winch.c": "tight\n"})
    forked.commit(title.format(origin=origin), {"winch.c": content}, on="release-1.0", author=OTHER)
    assert evidence(forked, local_index, origin) == expected


@pytest.mark.parametrize(
    ("title", "files", "expected"),
    [
        (f"hoist: {TITLE}", {"winch.c": "other"}, ["title"]),
        (TITLE.replace("winch", "crane"), {"winch.c": "other"}, ["lines"]),
        (TITLE.replace("winch", "crane"), {"winch.c": "slack\nother"}, []),
        ("Backport the winch fix", {"winch.c": "other"}, ["title"]),
        ("Backport the winch fix", {"winch.c": "slack\nother"}, []),
        (f"[1.0] {TITLE}", {"hoist.c": "other", "winch.c": None}, ["title"]),
        (f"[1.0] {TITLE}", {"hoist.c": "other"}, []),
        (TITLE, {"hoist.c": "other"}, []),
    ],
)
def test_what_its_own_author_may_change_unless_the_code_is_as_before(forked, local_index, title, files, expected):
    origin = forked.commit(TITLE, {"winch.c": "tight\n"})
    forked.commit(title, files, on="release-1.0")
    assert evidence(forked, local_index, origin) == expected


def test_a_squash_may_list_its_titles_without_bullets(forked, local_index):
    origin = forked.commit(f"winch: {TITLE}", {"winch.c": "tight\n"})
    forked.commit(f"Fixes\n\nrope: coil it\nwinch: {TITLE}", {"winch.c": "other"}, on="release-1.0", author=OTHER)
    assert evidence(forked, local_index, origin) == ["title"]


def test_a_copy_cannot_ship_years_before_its_origin_was_written(forked, local_index):
    forked.commit(TITLE, {"winch.c": "tight\n"}, on="release-1.0")
    forked.clock += 1000 * DAY
    assert evidence(forked, local_index, forked.commit(TITLE, {"winch.c": "tight\n"})) == []


def test_a_missing_object_costs_the_evidence_and_not_the_build(forked, local_index):
    origin = forked.commit(TITLE, {"winch.c": "tight\n"})
    forked.commit("Fix it", {"winch.c": "tighter\n"}, on="release-1.0")
    blob = forked.git("rev-parse", f"{origin}:winch.c")
    (forked.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    result = local_index.add(forked.path)
    assert result["records"] == 3 and "contents of 1 commit are missing" in result["warnings"][0]


@pytest.mark.parametrize(
    "title", ["[8.2.x] Fix it (#10) (#12)", "[release/1.7] Backport: fix it", "1.2: Fix it.", "Fix it (backport #3)"]
)
def test_what_a_backport_adds_to_a_title(title):
    assert bare_title(title) == "fix it"


def test_a_backports_pull_request_may_be_picked_again_commit_by_commit(forked, index):
    forked.git("branch", "stable-1.0")
    origin = forked.commit(f"{TITLE} (#7)", {"winch.c": "tight\n"})
    base = forked.tip("release-1.0")
    one = forked.commit("One", {"a.c": "1"}, on=None, parents=[base])
    two = forked.commit("Two", {"b.c": "2"}, on=None, parents=[one])
    subject = "Merge pull request #8 from crew/old\n\nBackport of #7"
    forked.commit(subject, {"a.c": "1", "b.c": "2"}, on="release-1.0", parents=[base, two])
    found = []
    for commit, files in ((one, {"a.c": "1"}), (two, {"b.c": "2"})):
        forked.commit(f"Pick\n\n(cherry picked from commit {commit})", files, on="stable-1.0")
        index.add(forked.path)
        found.append(index.search(f"hash:{origin} included:stable-1.0")["total"])
    assert found == [0, 1]


def test_the_main_line_may_get_the_same_patch_twice(forked, index):
    start, fix = forked.tip(), {"winch.c": "tight\n"}
    first = forked.commit(TITLE, fix, authored=forked.clock)
    second = forked.commit(TITLE, fix, on=None, parents=[start], authored=forked.clock - DAY)
    forked.commit("Merge branch 'next'", {}, parents=[first, second])
    forked.commit(TITLE, fix, on="release-1.0", authored=forked.clock - 3 * DAY)
    index.add(forked.path)
    assert [index.search(f"hash:{each} included:release-1.0")["total"] for each in (first, second)] == [1, 1]


def test_format_2_knew_the_same_patch_by_a_number():
    refs = Refs.from_bytes(b'{"patches": {"a": 7, "b": 7, "c": 8, "empty": 0}}')
    assert {commit: set(each.relations) for commit, each in refs.comparisons.items()} == {
        "a": {"a", "b"},
        "b": {"a", "b"},
        "c": {"c"},
    }


@pytest.mark.parametrize(
    ("subject", "later", "author", "expected"),
    [
        ("Merge commit from fork", 0, OTHER, ["advisory"]),
        ("Merge commit from fork", 1, OTHER, []),
        ("Merge commit from fork", 0, "Ada Quill <ada@example.org>", []),
        ("Oil the winch", 0, OTHER, []),
    ],
)
def test_the_fixes_of_one_private_fork_are_merged_in_one_second(forked, local_index, subject, later, author, expected):
    files = {"winch.c": "brake(load);\n", "drum.c": "hold();\n"}
    origin = forked.commit("Merge commit from fork", files, author=OTHER)
    adapted = {"winch.c": "slack\nold_brake();\n"}
    forked.commit(subject, adapted, on="release-1.0", author=author, authored=forked.clock + later)
    assert evidence(forked, local_index, origin) == expected
