"""Histories that almost meet a rule, each beside one that does."""

import pytest

from ..support import DAY


@pytest.mark.parametrize(("other_part", "is_linked"), [(["winch.c", "rope.c"], True), (["winch.c"], False)])
def test_an_advisory_links_a_copy_only_if_the_files_tell_which_part_it_is(repo, local_index, other_part, is_linked):
    repo.commit("Start", {"winch.c": "slack\n"})
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    first = repo.commit("Fix CVE-2024-12345 in the brake", {"winch.c": "one\n"})
    second = repo.commit("Fix CVE-2024-12345 when hauling", dict.fromkeys(other_part, "two\n"))
    copy = repo.commit("Fix CVE-2024-12345", {"winch.c": "old\n"}, on="release-1.0", author="Rex <rex@example.org>")
    local_index.add(repo.path)
    backports = [[link["hash"] for link in local_index.show(part)[0]["backports"]] for part in (first, second)]
    assert backports == [[copy] if is_linked else [], []]


@pytest.mark.parametrize(("second_title", "changes"), [("Oil the winch", 1), ("Paint the winch", 2)])
def test_two_merges_with_one_number_are_one_change_only_under_one_title(repo, local_index, second_title, changes):
    repo.commit("Start")
    repo.pull(5, "Oil the winch", commits=["One"], files={"a.c": "1"})
    repo.pull(5, second_title, commits=["Two"], files={"b.c": "2"})
    local_index.add(repo.path)
    assert len(local_index.search("winch")["hits"]) == changes


@pytest.mark.parametrize(("days_later", "follow_ups"), [(-5, 1), (5, 0)])
def test_a_commit_mends_nothing_that_was_written_after_it(repo, local_index, days_later, follow_ups):
    repo.commit("Start")
    repo.commit("Free the rope\n\nFixes a regression introduced in #7.")
    repo.commit("Oil the winch (#7)", authored=repo.clock + days_later * DAY)
    local_index.add(repo.path)
    assert local_index.search("is:follow-up")["total"] == follow_ups


@pytest.mark.parametrize(("branch", "is_a_line"), [("harbour", True), ("rex/idea", False)])
def test_a_topic_that_outlives_a_release_branch_does_not_become_a_line(repo, local_index, branch, is_a_line):
    start = repo.commit("Start")
    repo.tag("v1.0.0")
    origin = repo.commit("Oil the winch")
    repo.tag("v1.1.0")
    repo.commit("Mend the rope", on=branch, parents=[start])
    repo.tag("v1.0.1", branch)
    repo.commit(f"Oil the winch\n\n(cherry picked from commit {origin})", on=branch)
    local_index.add(repo.path)
    assert local_index.search("is:backport")["total"] == (1 if is_a_line else 0)


@pytest.mark.parametrize(
    ("number", "branch", "is_reverted"), [(2, "revert2", False), (2, "revert-2-work", True), (12, "revert12", True)]
)
def test_a_branch_of_a_second_try_names_no_pull_request(repo, local_index, number, branch, is_reverted):
    repo.commit("Start")
    first = repo.pull(number, "Oil the winch")
    repo.pull(40, "Take the paint off", branch=branch)
    local_index.add(repo.path)
    assert ("reverted" in local_index.show(first)[0]["flags"]) == is_reverted


def test_a_number_that_a_contributor_used_in_their_fork_is_not_the_projects(repo, local_index):
    start = repo.commit("Start")
    own = repo.pull(2, "Oil the winch")
    work = repo.commit("Paint the hull", {"hull.c": "red"}, on=None, parents=[start])
    synced = repo.commit("Merge pull request #2 from harbour/main\n\nCatch up", {}, on=None, parents=[work, own])
    repo.commit("Merge pull request #9 from crew/hull\n\nPaint the hull", {"hull.c": "red"}, parents=[own, synced])
    repo.pull(10, "Take the oil off", "Reverts #2")
    local_index.add(repo.path)
    assert ["reverted" in local_index.show(commit)[0]["flags"] for commit in (own, synced)] == [True, False]
