"""A commit that is only on a topic branch is labelled so."""

import pytest

from webui.app import create_app

from ..cli.test_commands import on_a_terminal
from ..support import titles


def test_only_what_no_line_or_release_has_is_labelled(repo, index):
    start = repo.commit("Start")
    repo.commit("Patch the old line", on="release-1.0", parents=[start])
    repo.tag("v0.9.1", repo.commit("Release from nowhere", on=None, parents=[start]))
    picked = repo.commit("Tighten the winch", {"winch.c": "tight"}, on="idea", parents=[start])
    repo.commit("Try a kite", on="idea")
    repo.commit(f"Tighten the winch\n\n(cherry picked from commit {picked})", {"winch.c": "tight"})
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Pushed by another", on=None, parents=[start]))
    index.add(repo.path)
    assert titles(index, "is:topic-branch") == ["Try a kite"]


@pytest.mark.parametrize("came_in_a_refresh", [False, True])
@pytest.mark.parametrize("is_fast_forward", [False, True])
def test_the_label_goes_when_the_branch_is_merged(repo, index, came_in_a_refresh, is_fast_forward):
    start = repo.commit("Start")
    if came_in_a_refresh:
        index.add(repo.path)
    idea = repo.commit("Try a kite", on="idea", parents=[start])
    index.add(repo.path)
    assert titles(index, "is:topic-branch") == ["Try a kite"]
    if is_fast_forward:
        repo.git("update-ref", "refs/heads/main", idea)
    else:
        repo.commit("Merge branch 'idea'", parents=[start, idea])
    index.add(repo.path)
    assert titles(index, "is:topic-branch") == []


def test_each_view_has_the_label(repo, command):
    start = repo.commit("Start")
    idea = repo.commit("Try a kite", on="idea", parents=[start])
    command("index", str(repo.path))
    pages = create_app(command.index).test_client()
    for commit, word, is_labelled in ((idea, "kite", True), (start, "start", False)):
        assert ("topic-branch" in command.json("search", word)["hits"][0]["flags"]) == is_labelled
        assert ("[topic-branch]" in on_a_terminal(command, "search", word)) == is_labelled
        assert ("only on a topic branch" in command("show", commit).stdout) == is_labelled
        for path in (f"/?q={word}", f"/commit/{commit}"):
            assert (">topic branch<" in pages.get(path, follow_redirects=True).text) == is_labelled
