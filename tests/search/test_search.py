"""Ranking, folding, paging, near results, suggestions and snippets."""

import pytest

from indexer import QueryError
from indexer.types import Record

from ..support import everything, note


def marked(hit, field="snippet"):
    return [hit[field][start:end] for start, end in hit["highlights"][field]]


def test_a_record_has_every_key(story_index):
    assert {tuple(record) for record in story_index.records()} == {
        tuple(key for key in Record.__annotations__ if key in Record.__required_keys__)
    }


def test_an_empty_query_lists_everything_newest_first(story, story_index):
    listed = [record["hash"] for record in story_index.records(fold=False)]
    assert listed == story.git("rev-list", "--all", "--date-order").split()


def test_the_title_outweighs_the_note_and_the_note_the_body(repo, index):
    filler = "with other words around it"
    hashes = repo.commits(["Oil the winch well", f"One\n\n{note(f'A winch {filler}')}", f"Two\n\nA winch {filler}"])
    index.add(repo.path)
    assert [hit["hash"] for hit in index.search("winch")["hits"]] == hashes


def test_commits_and_paths_rank_a_merge_but_do_not_make_it_match(repo, index):
    repo.commit("Start")
    repo.pull(1, "Mend the pump", commits=["Tighten the gasket"], files={"bilge/valve.go": "1"})
    repo.pull(2, "Mend the pump", commits=["Paint it"])
    index.add(repo.path)
    for query in ("pump gasket", "pump valve"):
        results = index.search(f"{query} is:merge")
        assert results["total"] == 0
        assert [hit["pr"] for hit in results["near"]] == [1, 2]


def test_a_change_is_one_hit_led_by_the_original(story, story_index):
    results = story_index.search("ferry")
    (hit,) = results["hits"]
    assert hit["hash"] == story.named[11]
    assert {hit["id"], *hit["also"]} == everything(story_index, "ferry").keys()
    assert results["total"] == 5 == len(story_index.search("ferry", fold=False)["hits"])


def test_the_original_leads_when_only_its_backport_matches_unless_a_filter_rules_it_out(story, story_index):
    for sort in ("relevance", "newest", "oldest"):
        (hit,) = story_index.search("automated cherry", sort=sort)["hits"]
        assert (hit["hash"], hit["snippet_field"]) == (story.named[11], "folded")
        assert f"harbour:{story.named[12]}" in hit["also"]
    for query in ("ferry release:v1.0.1", "ferry is:backport", "#12", story.named[12][:9]):
        assert story_index.search(query)["hits"][0]["hash"] == story.named[12]


@pytest.mark.parametrize("sort", ["relevance", "newest", "oldest"])
@pytest.mark.parametrize("query", ["", "the OR tide", "cherry OR tide OR lantern"])
def test_pages_list_each_change_once(story_index, query, sort):
    whole = story_index.search(query, sort=sort, limit=0)["hits"]
    pages = [story_index.search(query, sort=sort, limit=2, page=page) for page in range(1, 6)]
    assert [hit["id"] for page in pages for hit in page["hits"]] == [hit["id"] for hit in whole]
    assert [page["more"] for page in pages] == [2 * page < len(whole) for page in range(1, 6)]
    listed = [found for hit in whole for found in (hit["id"], *hit["also"])]
    assert len(listed) == len(set(listed)) and set(listed) >= everything(story_index, query).keys()
    if sort != "relevance":
        assert [hit["date"] for hit in whole] == sorted((hit["date"] for hit in whole), reverse=sort == "newest")


def test_unrelated_commits_with_one_title_are_two_hits(repo, index):
    root = repo.commit("Start")
    repo.commit("fix typo")
    repo.commit("fix typo")
    repo.commit("fix typo", on="other", parents=[root])
    index.add(repo.path)
    assert len(index.search("typo")["hits"]) == 3


@pytest.mark.parametrize(
    "name", ["#11", "11", "example/harbour#11", "https://forge.example.org/example/harbour/pull/11/files"]
)
def test_a_named_pull_request_comes_first(story, story_index, name):
    assert story_index.search(name, fold=False)["hits"][0]["hash"] == story.named[11]


def test_a_url_of_another_project_names_nothing_here(story_index):
    assert story_index.search("https://forge.example.org/example/other/pull/11")["total"] == 0


def test_a_hash_comes_before_the_commits_that_mention_it(repo, index):
    first = repo.commit("Start")
    second = repo.commit(f"Follow up on {first[:8]}")
    index.add(repo.path)
    assert [hit["hash"] for hit in index.search(first[:8].upper())["hits"]] == [first, second]


def test_facets_count_every_match(story_index):
    facets = story_index.search("is:merge", limit=1)["facets"]
    assert facets["sig"] == {"scheduling": 2, "storage": 2, "apps": 1}
    assert facets["release"] == {"v1.1.0": 5, "v1.0.0": 1, "v1.0.1": 1}
    assert facets["author"] == {"Zoë Example": 7}
    assert facets["month"] == {"2017-07": 7}


def test_a_pasted_log_line_from_another_day_finds_its_fix(story_index):
    line = "E1101 23:02:55.000917 77 berth.go:91] failed to reserve berth: ferry is already docked at pier-9"
    results = story_index.search(line)
    assert (results["total"], results["hits"], results["near"][0]["pr"]) == (0, [], 11)


def test_the_body_that_quotes_a_line_beats_a_title_with_the_same_words(repo, index):
    line = "failed to update the node: server does not allow access"
    repo.commits(
        [
            f"Grant a role\n\n{'It is a long story. ' * 50}\nE0101 10:00 {line}",
            "Allow server access to update a failed node",
        ]
    )
    repo.commits([f"Step {number}" for number in range(20)])
    index.add(repo.path)
    assert index.search(f"E0202 11:11 {line}")["near"][0]["title"] == "Grant a role"


def test_near_results_meet_the_filters_and_never_repeat_a_hit(story_index):
    assert [hit["pr"] for hit in story_index.search("ferry anchor tide sig:storage -cache")["near"]] == [15]
    results = story_index.search("lantern glass")
    assert ([hit["pr"] for hit in results["hits"]], [hit["pr"] for hit in results["near"]]) == ([16], [10])
    assert story_index.search("lantern glass", limit=1)["near"] == []
    assert story_index.search("lantern glass", page=2)["near"] == []


@pytest.mark.parametrize(
    ("typed", "meant", "pr"),
    [
        ("lantren glass", "lantern glass", 16),
        ("Anchr sig:storage", "Anchor sig:storage", 15),
        ("syncFeryStatus", "syncFerryStatus", 11),
        ("anchorstore", "anchor store", 15),
        ("reservvee", "reserve", 11),
    ],
)
def test_a_misspelt_word_gets_a_suggestion_that_counts_in_near(story_index, typed, meant, pr):
    results = story_index.search(typed)
    assert (results["suggestion"], results["near"][0]["pr"]) == (meant, pr)


def test_a_typo_that_the_history_has_too_still_gets_a_suggestion(repo, index):
    repo.commits(["Oil the lantren", *(f"Light lantern {number}" for number in range(30))])
    index.add(repo.path)
    results = index.search("lantren")
    assert (results["total"], results["suggestion"]) == (1, "lantern")


def test_known_and_hopeless_words_get_no_suggestion(story_index):
    assert story_index.search("lantern anchor")["suggestion"] is None
    assert story_index.search("zzzzqqqq")["suggestion"] is None


def test_words_that_a_message_runs_together_are_near(repo, index):
    repo.commits(["Restart the daemonset", "Paint the pier"])
    index.add(repo.path)
    assert [hit["title"] for hit in index.search("daemon set")["near"]] == ["Restart the daemonset"]


def test_the_snippet_is_the_passage_that_matched_however_deep(repo, index):
    filler = "The pump is dull. " * 400
    repo.commit(f"Mend the pumps\n\n{filler}Then Zürich's syncGasketState() fails.\nThe pump leaks. {filler}")
    index.add(repo.path)
    (hit,) = index.search("zurich gaskets pump")["hits"]
    assert {"Zürich", "Gasket", "pump"} == set(marked(hit))
    assert hit["snippet"][0] == hit["snippet"][-1] == "…" and len(hit["snippet"]) < 250
    assert marked(hit, "title") == ["pumps"]


@pytest.mark.parametrize("options", [{"limit": -1}, {"page": 0}, {"sort": "best"}, {"limit": 0, "page": 2}])
def test_bad_options_are_refused(story_index, options):
    with pytest.raises(QueryError):
        story_index.search("ferry", **options)
