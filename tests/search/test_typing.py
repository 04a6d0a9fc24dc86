"""References, pasted logs, facets and completions, as people use them."""

import pytest

from indexer import limits

from ..support import Repo

LINE = "E1101 23:02:55.000917 77 berth.go:91] failed to reserve berth: ferry is already docked at pier-9"


@pytest.mark.parametrize("query", ["PR #11", "pull request 11", "harbour#11", "{hash:.6}", "commit {hash}"])
def test_a_reference_finds_its_change(story, story_index, query):
    results = story_index.search(query.format(hash=story.named[11]))
    assert (results["hits"][0]["pr"], results["near"], results["warnings"]) == (11, [], [])


def test_the_issue_of_a_pull_requests_number_is_that_pull_request_on_github_alone(repo, local_index):
    repo.git("remote", "add", "origin", "x")
    repo.commit("Oil the winch (#7)")
    for host, total in (("github.com", 1), ("gitlab.com", 0)):
        repo.git("remote", "set-url", "origin", f"https://{host}/example/harbour")
        local_index.add(repo.path)
        assert local_index.search(f"https://{host}/example/harbour/issues/7")["total"] == total


@pytest.mark.parametrize("query", ["#88", "PR 4410", "0123abcdef"])
def test_a_reference_that_is_not_indexed_lists_nothing_else(story_index, query):
    results = story_index.search(query)
    assert (results["hits"], results["near"]) == ([], []) and "Nothing in the index is named" in results["warnings"][0]


def test_the_closest_result_is_the_answer_only_when_it_is_close(story_index):
    results = story_index.search(LINE)
    assert (results["best"], results["total"]) == ("near", 0)
    assert results["near"][0]["lacks"] == ["E1101", "23:02:55.000917", "77", "berth.go:91]", "pier-9"]
    assert story_index.search("ferry captain sings loudly tonight")["best"] is None


def test_a_pasted_log_is_filtered_by_its_last_line(story_index):
    log = "\n".join([LINE] * limits.QUERY_WORDS)
    assert story_index.search(f"{log}\nis:merge")["near"][0]["pr"] == 11
    assert 11 not in [hit["pr"] for hit in story_index.search(f"{log}\n-pr:11")["near"]]


def test_a_misspelt_label_and_the_records_without_one(story_index):
    assert story_index.search("tide sig:storge")["suggestion"] == "tide sig:storage"
    results = story_index.search("ferry OR lantern")
    assert results["without_sig"] == story_index.search("(ferry OR lantern) -has:sig")["total"] > 0
    assert results["changes"] == len(results["hits"]) < results["total"]


def test_one_person_is_one_row_and_each_count_is_what_choosing_it_gives(repo, index):
    repo.git("remote", "add", "origin", "https://github.com/example/harbour")
    for author in (
        "Ada Quill <ada@example.org>",
        "aquill <ada@example.org>",
        "ada quill <ada@home.example>",
        "Ada <a@example.org>",
    ):
        repo.commit("Step", author=author)
    repo.commit("Step\n\nCo-authored-by: Ada Quill <ada@example.org>")
    repo.pull(1, "Step", handle="example")
    index.add(repo.path)
    facets = index.search("step")["facets"]
    assert facets["author"] == {"Ada Quill": 4, "Zoë Example": 3, "Ada": 1}
    assert {name: index.search(f'step author:"{name}"')["total"] for name in facets["author"]} == facets["author"]


def test_completions_are_the_likeliest_values_with_their_true_counts(tmp_path, index):
    def completed(query):
        return {each["text"]: each["help"] for each in index.complete(query)}

    north, south = Repo(tmp_path / "north"), Repo(tmp_path / "south")
    north.commit("Unpack the crates", {f"pkg/a/{number}": "" for number in range(2100)})
    for number in range(14):
        north.commit("Attach the lantern", {"pkg/lantern/glass": str(number)})
        north.tag(f"v1.6.{number}")
    south.commit("Attaching a rope", {"rope": ""}, author="Rex Other <rex@example.org>")
    south.tag("v1.6.99")
    list(index.update([north.path, south.path]))
    assert completed("path:pkg/") == {"path:pkg/lantern": "14 records", "path:pkg/a": "1 record"}
    assert "release:v1.6.0" in completed("repo:north release:v1.6")
    assert list(completed("repo:south release:1.6")) == ["release:v1.6.99"]
    assert completed("attachi") == {"attaching": "15 records"} and completed("rope attachi") == {
        "attaching": "1 record"
    }
    assert completed('author:"rex o') == completed("author:oth") == {'author:"Rex Other"': "1 record"}
