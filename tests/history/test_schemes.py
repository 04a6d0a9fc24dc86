"""Which tags are releases, and which branch is the main line."""

import pytest

from indexer import QueryError

from ..support import everything


def tagged(repo, *steps):
    """A commit for each step, with the tags that it lists."""
    commits = repo.commits([f"Step {number}" for number in range(len(steps))])
    refs = (
        f"create refs/tags/{tag} {commit}\n"
        for commit, step in zip(commits, steps, strict=True)
        for tag in step.split()
    )
    repo.git("update-ref", "--stdin", stdin="".join(refs).encode())
    return commits


def first_stables(index, commits):
    found = {record["hash"]: record["first_stable"] for record in everything(index).values()}
    return [found[commit] or "-" for commit in commits]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("v1.0.0|api/v1.1.0|v1.1.0 api/v1.2.0|v1.2.0", "v1.0.0 v1.1.0 v1.1.0 v1.2.0"),
        (
            "kite-7_9_0|tiny-kite-7_10_0|rc-7_10_0-1|kite-7_10_0|kite-8_0_0",
            "kite-7_9_0 kite-7_10_0 kite-7_10_0 kite-7_10_0 kite-8_0_0",
        ),
        ("2014.2|2015.1.0|8.0.0.0rc1|8.0.0|kilo-eol", "2014.2 2015.1.0 8.0.0 8.0.0 -"),
        ("old-1.0|old-1.1|v1.2|v1.3|v1.4", "old-1.0 old-1.1 v1.2 v1.3 v1.4"),
        ("PRINT_0_24|v0.90|v0.91|v0.92", "v0.90 v0.90 v0.91 v0.92"),
        ("v1.0.0|v9.0.0|v1.1.0|latest nightly", "v1.0.0 v1.1.0 v1.1.0 -"),
        ("v1.0.0|v1.0.0-alpine|v1.1.0 v1|v1.2.0", "v1.0.0 v1.1.0 v1.1.0 v1.2.0"),
        ("before_the_move|deployed", "- -"),
        ("kite-7_9_0|kite-7_10_0|rc-7_11_0-1|rc-7_11_0-2|rc-7_11_0-3", "kite-7_9_0 kite-7_10_0 - - -"),
        ("v1.0.0|v1.1.0|kite-beta-1.2.0", "v1.0.0 v1.1.0 -"),
        ("kite-7_8_0|kite-7_9_0|kite-7_10_0|tiny-kite-7_11_0", "kite-7_8_0 kite-7_9_0 kite-7_10_0 -"),
        ("kite-snapshot-1.0.0|kite-snapshot-1.1.0", "kite-snapshot-1.0.0 kite-snapshot-1.1.0"),
    ],
    ids=[
        *("sub-module", "side scheme", "restart", "new prefix", "another product", "stray", "variant", "no version"),
        *("candidates come last", "a beta comes last", "a side scheme comes last", "a name like a stage"),
    ],
)
def test_the_projects_own_scheme(repo, local_index, steps, expected):
    commits = tagged(repo, *steps.split("|"))
    local_index.add(repo.path)
    assert first_stables(local_index, commits) == expected.split()


def test_an_old_spelling_that_is_used_once_more_is_still_an_earlier_era(repo, local_index):
    names = [f"KITE_1_{n}_0" for n in range(25)] + [f"1.{n}.0" for n in range(25, 60)]
    names[30] = "kite-1.30.0"
    commits = tagged(repo, *names)
    local_index.add(repo.path)
    assert first_stables(local_index, commits) == names


def test_two_names_of_one_release_both_show_and_both_work(repo, index):
    commits = tagged(repo, *(f"v0.{n}.0 product-1.{n}.0" for n in (1, 2, 3)))
    index.add(repo.path)
    (story,) = index.show(commits[1])
    (name,) = story["shipped_in"]
    assert {name, *story["also_named"][name]} == {"v0.2.0", "product-1.2.0"}
    assert (
        everything(index, "release:0.2.0").keys() == everything(index, "release:product-1.2.0").keys() == {story["id"]}
    )


def test_a_choice_of_releases_is_kept_until_it_is_cleared(repo, index):
    def chosen():
        (source,) = index.status()["sources"]
        return source["releases"], source["overridden"], first_stables(index, commits[:1])

    commits = tagged(repo, "v1.0.0", "ui-3.0", "v1.1.0", "v1.2.0")
    index.add(repo.path, releases="ui-*")
    repo.commit("More")
    index.refresh("harbour")
    index.rebuild()
    assert chosen() == (["ui-*"], ["releases"], ["ui-3.0"])
    index.add(repo.path, releases="")
    assert chosen() == (["v*"], [], ["v1.0.0"])
    with pytest.raises(QueryError, match="ui-3"):
        index.add(repo.path, releases="server-*")


@pytest.mark.parametrize("how", ["chosen", "the remote's default"])
def test_the_main_line_tells_an_origin_from_its_backport(repo, local_index, how):
    start = repo.commit("Start")
    repo.tag("v1.0.0")
    origin = repo.commit(
        "Oil the winch before use", {"winch": "oil"}, on="develop", parents=[start], authored=1_500_200_000
    )
    copy = repo.commit("Oil the winch before use", {"winch": "oil"}, authored=1_500_200_000)
    repo.tag("v1.0.1")
    if how == "chosen":
        local_index.add(repo.path, main_branch="develop")
    else:
        local_index.add(repo.path.as_uri())
        repo.git("symbolic-ref", "HEAD", "refs/heads/develop")
        local_index.refresh("harbour")
    assert local_index.status()["sources"][0]["main_branch"] == "develop"
    assert [link["hash"] for link in local_index.show(origin)[0]["backports"]] == [copy]
