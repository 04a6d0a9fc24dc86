"""Which PR, which release, was it backported, was it reverted."""

import pytest

from indexer import QueryError
from indexer.conventions.versions import version

from ..support import START, everything, titles


def shown(index, reference):
    (record,) = index.show(reference)
    return record


def pulls(links):
    return [link["pr"] for link in links]


def test_a_fix_shipped_through_its_backport(story, story_index):
    fix = shown(story_index, "#11")
    assert (fix["hash"], fix["first_release"], fix["first_stable"]) == (story.named[11], "v1.1.0-rc.1", "v1.1.0")
    assert (fix["shipped_in"], pulls(fix["backports"])) == (["v1.0.1", "v1.1.0"], [12])
    assert [commit["title"] for commit in fix["commits"]] == [
        "Wait for the cache in syncFerryStatus",
        "Test a ferry that docks twice",
    ]
    assert (fix["paths"], fix["sigs"], fix["inferred_sigs"]) == (["pkg/ferry/dock.go"], [], ["scheduling"])
    assert fix["urls"]["pr"] == "https://forge.example.org/example/harbour/pull/11"
    commit = shown(story_index, fix["commits"][0]["hash"][:8])
    assert (commit["pr"], commit["shipped_in"], pulls(commit["backports"])) == (11, fix["shipped_in"], [12])
    backport = shown(story_index, "https://forge.example.org/example/harbour/pull/12")
    assert (backport["cherry_pick_of"], pulls(backport["backport_of"])) == ([11], [11])
    assert backport["shipped_in"] == fix["shipped_in"]


def test_a_revert_is_linked_both_ways(story_index):
    reverted, revert = shown(story_index, "#13"), shown(story_index, "#14")
    assert (reverted["reverted"], pulls(reverted["reverted_by"])) == (True, [14])
    assert (revert["reverted"], pulls(revert["reverts"])) == (False, [13])


def test_a_silent_bot_merge_takes_its_commits_title(story_index):
    assert shown(story_index, "#16")["title"] == "Polish the lantern glass"


def test_a_commit_past_the_last_tag_is_in_no_release(story, story_index):
    record = shown(story_index, f"harbour:{story.named['hostile']}")
    assert (record["first_release"], record["first_stable"], record["shipped_in"]) == (None, None, [])


def test_an_ambiguous_prefix_lists_every_candidate(repo, index):
    hashes = repo.commits([f"Step {number}" for number in range(700)])
    index.add(repo.path)
    prefix = next(one[:4] for one in hashes if sum(other.startswith(one[:4]) for other in hashes) > 1)
    assert {record["hash"] for record in index.show(prefix)} == {one for one in hashes if one.startswith(prefix)}


def test_what_is_no_reference_is_refused(story_index):
    assert story_index.show("#999") == []
    for reference in ("abc", "ferry docks", ""):
        with pytest.raises(QueryError, match="Give a hash"):
            story_index.show(reference)


def test_commits_belong_to_the_innermost_pull_request_and_not_to_one_that_merged_main(repo, index):
    root = repo.commit("Start")
    repo.git("branch", "feature")
    repo.pull(1, "Inner change", on="feature")
    direct = repo.commit("Direct on main")
    caught_up = repo.commit("Merge branch 'main' into feature", on="feature", parents=[repo.tip("feature"), direct])
    repo.commit("Merge pull request #2 from example/feature\n\nOuter change", parents=[direct, caught_up])
    sides = [repo.commit(f"Arm {number}", on=None, parents=[root]) for number in range(3)]
    repo.commit("Merge pull request #3 from example/arms\n\nOctopus", parents=[repo.tip(), *sides])
    repo.commit("Squashed change (#4)")
    repo.tag("v1.0.0")
    index.add(repo.path)
    assert {record["title"]: record["pr"] for record in everything(index, "release:v1.0.0").values()} == {
        **{"Start": None, "Direct on main": None, "Inner change": 1, "Merge branch 'main' into feature": 2},
        **{"Outer change": 2, "Octopus": 3, "Arm 0": 3, "Arm 1": 3, "Arm 2": 3, "Squashed change (#4)": 4},
    }


def test_squashed_pull_requests_that_are_merged_up_stay_apart(repo, index):
    repo.commit("Start")
    repo.pull(9, "Promote develop", commits=["Oil the winch (#7)", "Oil the hinge (#8)"])
    repo.pull(10, "Mend the net", commits=["Mend the torn net (#5)"])
    index.add(repo.path)
    assert sorted(hit["pr"] for hit in index.search("oil OR net")["hits"]) == [7, 8, 10]


TITLE = "Close the idle sluice gates"


@pytest.mark.parametrize(
    "backport",
    [
        lambda repo, fix: repo.pull(2, "Pick it", on="old", branch="automated-cherry-pick-of-#1-#77-origin-old"),
        lambda repo, fix: repo.pull(
            2, "Automated cherry pick of #2", on="old", branch="automated-cherry-pick-of-#1-old"
        ),
        lambda repo, fix: repo.pull(2, "Pick it", "Cherry pick of #1 on release-1.0.", on="old"),
        lambda repo, fix: repo.pull(2, "[1.0] Backport of https://forge.example.org/a/b/pull/1", on="old"),
        lambda repo, fix: repo.pull(2, "Pick it", commits=[f"Gates\n\n(cherry picked from commit {fix})"], on="old"),
        lambda repo, fix: repo.commit(f"Gates\n\n(cherry picked from commit {fix[:10]})", on="old"),
        lambda repo, fix: repo.pull(
            2, "Backport the gate fixes from #1 to 1.0", files={"changes/1.txt": "x"}, on="old"
        ),
        lambda repo, fix: repo.commit("Gates (backport #1) (#2)", on="old"),
        lambda repo, fix: repo.commit(TITLE, on="old", authored=repo.git("log", "-1", "--format=%at", fix)),
        lambda repo, fix: repo.commit(TITLE, {"changes/1.txt": "x"}, on="old", author="Other <o@example.org>"),
        lambda repo, fix: repo.commit(repo.git("log", "-1", "--format=%B", "main"), on="old"),
    ],
)
def test_every_spelling_of_a_backport(repo, index, backport):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "old")
    merge = repo.pull(1, TITLE)
    copy = backport(repo, repo.git("rev-parse", "main^2"))
    repo.tag("v1.0.1", "old")
    repo.tag("v1.1.0")
    repo.git("symbolic-ref", "HEAD", "refs/heads/old")
    index.add(repo.path)
    original = shown(index, merge)
    assert ([link["hash"] for link in original["backports"]], original["shipped_in"]) == ([copy], ["v1.0.1", "v1.1.0"])
    assert shown(index, copy)["cherry_pick_of"][0] == 1
    assert [hit["hash"] for hit in index.search("-start")["hits"]] == [merge]


@pytest.mark.parametrize(
    "revert",
    [
        lambda repo, merge: repo.pull(2, "Undo it", branch="revert-1-work"),
        lambda repo, merge: repo.pull(2, "Undo it", "Reverts example/harbour#1"),
        lambda repo, merge: repo.pull(2, f'Revert "{TITLE}"'),
        lambda repo, merge: repo.commit(f'Revert "{TITLE}"'),
        lambda repo, merge: repo.commit(f'Revert "{TITLE}"\n\nThis reverts commit {"9" * 40}.'),
        lambda repo, merge: repo.commit('Revert "Merge pull request #1 from example-dev/work"'),
        lambda repo, merge: repo.commit(f"Undo it\n\nThis reverts commit {repo.git('rev-parse', 'main^2')}."),
        lambda repo, merge: repo.commit(
            f"Undo it\n\nThis reverts commit {merge}, reversing\nchanges made to {repo.git('rev-parse', 'main^')}."
        ),
    ],
)
def test_every_spelling_of_a_revert(repo, index, revert):
    repo.commit("Start")
    merge = repo.pull(1, TITLE)
    undoing = revert(repo, merge)
    index.add(repo.path)
    assert [link["hash"] for link in shown(index, merge)["reverted_by"]] == [undoing]
    assert [link["hash"] for link in shown(index, undoing)["reverts"]] == [merge]
    assert titles(index, "is:reverted") == [TITLE, TITLE]


def test_talk_of_picking_on_the_main_line_is_no_backport(repo, index):
    repo.commit("Start")
    repo.pull(1, TITLE)
    repo.pull(2, "Mend the backport script after #1")
    index.add(repo.path)
    assert titles(index, "is:backport") == []


def test_what_only_looks_like_a_revert(repo, index):
    repo.git("remote", "add", "origin", "git@forge.example.org:example/harbour.git")
    repo.commit("Start")
    repo.commit('Revert "Oil the winch"')
    base = repo.tip()
    one = repo.commit("One", {"one.c": "1"}, on=None, parents=[base])
    two = repo.commit("Two", {"two.c": "2"}, on=None, parents=[one])
    subject = "Merge pull request #1 from crew/oil\n\nOil the winch"
    merge = repo.commit(subject, {"one.c": "1", "two.c": "2"}, parents=[base, two])
    repo.commit(f"Undo half\n\nThis reverts commit {two}.", {"two.c": None})
    repo.commit(f"Some more\n\nThis partially reverts commit {merge}. We may need to revert #1 later.")
    repo.commit("Elsewhere\n\nReverts example/lighthouse#1")
    index.add(repo.path)
    assert titles(index, "is:reverted") == ["Two"]
    assert index.has("#1", "main")["reason"] == "partly"
    assert index.has("#1", "main")["warnings"] == [f"One of its commits was reverted there: {two[:10]} Two"]


def test_a_revert_of_a_revert_restores_the_change_until_it_is_reverted_again(repo, index):
    repo.commit("Start")
    repo.pull(1, TITLE)
    title, branch, fates = TITLE, "work", []
    for number in (2, 3, 4):
        title, branch = f'Revert "{title}"', f"revert-{number - 1}-{branch}"
        repo.pull(number, title, branch=branch)
        index.add(repo.path)
        fates.append(shown(index, "#1")["reverted"])
    assert (fates, pulls(shown(index, "#1")["reverted_by"])) == ([True, False, True], [2])


def test_a_revert_on_a_release_line_undoes_the_backport_alone(repo, index):
    repo.commit("Start")
    repo.git("branch", "old")
    fix = repo.commit(TITLE)
    copy = repo.commit(f"{TITLE}\n\n(cherry picked from commit {fix})", on="old")
    repo.commit(f'Revert "{TITLE}"\n\nThis reverts commit {fix}.', on="old")
    index.add(repo.path)
    assert [record["hash"] for record in everything(index, "is:reverted").values()] == [copy]


def test_a_fix_merged_up_through_maintenance_lines(repo, index):
    for line in ("1.9", "1.10"):
        repo.commit(f"Open {line}")
        repo.tag(f"v{line}.0")
        repo.git("branch", line)
    fix = repo.commit("Mend the net", on="1.9")
    repo.tag("v1.9.1", "1.9")
    repo.commit("Merge branch '1.9'", on="1.10", parents=[repo.tip("1.10"), fix])
    repo.tag("v1.10.1", "1.10")
    repo.commit("Merge branch '1.10'", parents=[repo.commit("More"), repo.tip("1.10")])
    repo.tag("v2.0.0")
    repo.tag("v2.1.0", repo.commit("Later"))
    index.add(repo.path)
    record = shown(index, fix)
    assert (record["first_stable"], record["shipped_in"]) == ("v1.9.1", ["v1.9.1", "v1.10.1", "v2.0.0"])


def test_several_schemes_tags_of_tags_and_tags_of_other_things(repo, index):
    first = repo.commit("Start")
    repo.tag("harbour-1.4.0")
    repo.tag("v0.4.0", "harbour-1.4.0")
    repo.git("tag", "deployed")
    repo.git("tag", "a-tree", "main^{tree}")
    repo.commit("Next")
    repo.tag("harbour-1.5.0")
    repo.tag("v0.5.0")
    index.add(repo.path)
    record = shown(index, first)
    assert (record["shipped_in"], record["also_named"]) == (["v0.4.0"], {"v0.4.0": ["harbour-1.4.0"]})
    assert titles(index, "release:v0.5.0") == titles(index, "range:deployed..harbour-1.5.0") == ["Next"]
    assert titles(index, "release:v0.4.0") == ["Start"]


def test_version_order():
    ordered = [
        "v0.9",
        "v1.0.0-alpha.2",
        "v1.0.0-alpha.10",
        "v1.0.0-beta",
        "v1.0.0-beta.0",
        "1.0.0rc1",
        "v1.0.0",
        "1.0.1",
    ]
    ordered += ["v1.2.0", "v1.10.0", "v2", "latest"]
    assert sorted(set(ordered), key=version) == ordered
    assert [tag for tag in ordered if version(tag).stable] == ["v0.9", "v1.0.0", "1.0.1", "v1.2.0", "v1.10.0", "v2"]


def test_sigs_follow_the_owners_files_as_they_are_now(repo, index):
    owners = {
        "OWNERS": "labels: [sig/release, area/all]",
        "pkg/OWNERS": "filters:\n  '.*':\n    labels: [sig/node]",
        "pkg/own/OWNERS": "options: {no_parent_owners: true}\nlabels: [sig/auth]",
        "docs/OWNERS": "labels: [unclosed",
    }
    repo.commit("Owners", owners)
    commits = [repo.commit("Work", {path: "x"}, authored=START) for path in ("pkg/a/b.go", "pkg/own/c.go", "docs/d.md")]
    index.add(repo.path)
    assert [shown(index, commit)["inferred_sigs"] for commit in commits] == [["node", "release"], ["auth"], ["release"]]
    repo.commit("Hand over", {"pkg/own/OWNERS": "labels: [sig/apps]"})
    index.add(repo.path)
    assert shown(index, commits[1])["inferred_sigs"] == ["apps", "node", "release"]


def test_a_merge_counts_the_commits_of_the_pull_requests_within_it(repo, index):
    start = repo.commit("Start")
    repo.commit("Open the features", on="features", parents=[start])
    repo.pull(1, "Two steps", commits=["One", "Two"], on="features")
    merge = repo.commit("Merge pull request #2 from a/features\n\nFeatures", parents=[start, repo.tip("features")])
    index.add(repo.path)
    (story,) = index.show("#2")
    assert (story["commit_count"], len(story["commits"])) == (
        int(repo.git("rev-list", "--count", f"{start}..{merge}^2")),
        1,
    )


def test_a_reverted_pull_request_comes_back_when_the_commit_of_its_revert_is_reverted(repo, index):
    repo.commit("Start")
    merge = repo.pull(1, TITLE)
    repo.pull(2, f'Revert "{TITLE}"', "Reverts #1", commits=["Take it out"], branch="revert-1-work")
    repo.pull(3, "Try again", commits=[f"Put it back\n\nThis reverts commit {repo.git('rev-parse', 'main^2')}."])
    repo.tag("v1.0.0")
    index.add(repo.path)
    assert (shown(index, merge)["reverted"], shown(index, merge)["shipped_in"]) == (False, ["v1.0.0"])
