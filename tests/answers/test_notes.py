"""Release notes for a range."""

import pytest

from indexer import QueryError

from ..support import note

PULL = "https://forge.example.org/example/harbour/pull"


def listed(index, span, query=""):
    return [(entry["pr"], entry["origins"]) for entry in index.notes(span, query)["notes"]]


def test_markdown_has_actions_first_then_sigs_then_what_was_left_out(story_index):
    assert story_index.notes("v1.0.0..v1.1.0")["markdown"].split("\n\n") == [
        "# Release notes for v1.0.0..v1.1.0",
        "## Action required",
        f"- ACTION REQUIRED: export your anchors. ([#15]({PULL}/15))",
        "## SIG scheduling",
        f"- A ferry gets **one** berth. ([#11]({PULL}/11))",
        "## Left out: reverted within this range",
        f"- Cache tide lookups ([#13]({PULL}/13), reverted by [#14]({PULL}/14))",
        "Coverage: 3 of 5 merged pull requests had a release note. Notes that were written elsewhere are not here.\n",
    ]


def test_a_change_reverted_only_later_is_listed(story_index):
    assert listed(story_index, "v1.0.0..v1.1.0-rc.1") == [(11, []), (13, [])]


def test_a_backport_takes_its_origins_note_and_labels(story_index):
    (entry,) = story_index.notes("v1.0.0..v1.0.1")["notes"]
    assert (entry["pr"], entry["origins"], entry["text"]) == (12, [11], "A ferry gets **one** berth.")
    assert (entry["kinds"], entry["sigs"], entry["sigs_inferred"]) == (["bug"], ["scheduling"], True)
    assert listed(story_index, "v1.0.0..v1.0.1", "kind:bug is:backport") == [(12, [11])]
    assert listed(story_index, "v1.0.0..v1.0.1", "-kind:bug") == []


def test_filters_are_anded(story_index):
    assert listed(story_index, "v1.0.0..v1.1.0", "sig:storage") == [(15, [])]
    assert listed(story_index, "v1.0.0..v1.1.0", "sig:storage kind:bug") == []


def test_a_batch_of_picks_gives_each_origins_note_and_a_restored_change_stays(repo, index):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "old")
    repo.pull(1, "One", note("Run `ping <host>` on <node-name>.\nThen wait."))
    repo.pull(2, "Two", commits=[f"Two\n\n{note('Second.')}"])
    repo.pull(3, "Picks", on="old", branch="automated-cherry-pick-of-#1-#2-old")
    repo.pull(4, "Undo", note("Undone."), branch="revert-1-work")
    repo.pull(5, "Redo", branch="revert-4-revert-1-work")
    repo.tag("v1.0.1", "old")
    repo.tag("v1.1.0")
    index.add(repo.path)
    assert listed(index, "v1.0.0..v1.0.1") == [(3, [1]), (3, [2])]
    result = index.notes("v1.0.0..v1.1.0")
    assert ([entry["pr"] for entry in result["notes"]], result["reverted"]) == ([1, 2], [])
    assert "- Run `ping <host>` on \\<node-name>.\n  Then wait. (#1)\n" in result["markdown"]


def test_a_change_that_lands_again_after_its_revert_is_listed_with_its_note(repo, index):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.pull(1, "Oil the winch", note("Oiled."))
    repo.pull(2, "Undo", branch="revert-1-work")
    repo.tag("v1.1.0")
    repo.pull(3, "Redo", note("Oiled for good."), branch="revert-2-revert-1-work")
    repo.tag("v1.2.0")
    index.add(repo.path)
    assert listed(index, "v1.1.0..v1.2.0") == [(3, [])]
    assert listed(index, "v1.0.0..v1.2.0") == [(1, []), (3, [])]


def test_an_unknown_tag_names_known_ones(story_index):
    with pytest.raises(QueryError, match=r"v1\.1\.0"):
        story_index.notes("v1.0.0..v1.1.9")
