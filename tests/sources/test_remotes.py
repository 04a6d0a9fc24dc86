"""From a remote to the pages of its forge."""

import pytest


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@github.com:example/harbour.git", "https://github.com/example/harbour/pull/7"),
        ("git@github.com-work:example/harbour", "https://github.com/example/harbour/pull/7"),
        ("ssh://git@ssh.github.com:443/example/harbour", "https://github.com/example/harbour/pull/7"),
        ("short:harbour", "https://github.com/example/harbour/pull/7"),
        ("https://gitlab.example.org/a/b/harbour.git", "https://gitlab.example.org/a/b/harbour/-/merge_requests/7"),
        ("ssh://git@gitea.example.org:2222/a/harbour", "https://gitea.example.org/a/harbour/pulls/7"),
        ("git@ssh.dev.azure.com:v3/a/b/harbour", "https://dev.azure.com/a/b/_git/harbour/pullrequest/7"),
        (
            "https://git.example.org/scm/a/harbour.git",
            "https://git.example.org/projects/a/repos/harbour/pull-requests/7",
        ),
        ("unknown-alias:example/harbour", None),
        ("/srv/git/harbour", None),
    ],
)
def test_a_pull_requests_page(repo, local_index, remote, page):
    repo.commit("Moor the ferry (#7)")
    repo.git("config", "url.https://github.com/example/.insteadOf", "short:")
    repo.git("remote", "add", "origin", remote)
    local_index.add(repo.path)
    assert local_index.show("#7")[0]["urls"]["pr"] == page
