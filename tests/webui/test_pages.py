"""What each page says."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from indexer import QUALIFIERS, Index
from webui.app import create_app

from ..support import EXAMPLE_LOG
from .conftest import visit


def query_of(address):
    return parse_qs(urlsplit(address).query, keep_blank_values=True)["q"][0]


def test_home_lists_the_sources_and_examples_that_find_something(client, location):
    page = visit(client, "/")
    assert {"harbour", "logbook"} <= page.links.keys() and "With a SIG" in page.text
    queries = [query_of(address) for address in page.links.values() if "?q=" in address]
    assert "#11" in queries
    assert all(Index(location).search(query)["total"] for query in queries)


def test_an_index_with_no_records_has_pages(repo, local_index):
    local_index.add(repo.path)
    client = create_app(local_index.location).test_client()
    assert "0 records" in visit(client, "/").text and "With a SIG" not in visit(client, "/").text
    assert "No matches" in visit(client, "/", q="").text
    assert "Show notes" in visit(client, "/notes").text


def test_a_hit_shows_its_facts(client, story):
    page = visit(client, "/", q="docking twice")
    for fact in (story.named[11][:10], "Zoë Example", "v1.1.0", "backported", "kind/bug", "Release note"):
        assert fact in page.text
    assert page.links["#11"] == "https://forge.example.org/example/harbour/pull/11"
    assert "Merge Bot" not in page.text
    assert "<mark>docking twice</mark>" in client.get("/?q=docking+twice").text


def test_a_hit_shows_the_passage_of_the_backport_that_matched(client, story):
    page = visit(client, "/", q="automated cherry")
    assert "In a folded record: Automated cherry pick of #11" in page.text
    assert page.links["In a folded record:"].endswith(story.named[12])


def test_a_facet_narrows_alternatives_and_can_be_removed(client):
    narrowed = visit(client, "/", q="ferry OR anchor", sort="oldest").links["storage 1"]
    assert query_of(narrowed) == "(ferry OR anchor) sig:storage"
    assert "sort=oldest" in narrowed
    page = visit(client, narrowed)
    assert "1 matching record" in page.text
    assert query_of(page.links["storage 1"]) == query_of(page.links["Remove sig:storage"]) == "(ferry OR anchor)"


def test_each_bar_leads_to_as_many_records_as_it_counts(repo, local_index):
    for _ in range(4):
        repo.commits(["Dredge", "Dredge again"])
        repo.clock += 30_000_000
    local_index.add(repo.path)
    page = visit(create_app(local_index.location).test_client(), "/", q="dredge after:2001")
    bars = [query_of(address) for name, address in page.links.items() if name.endswith(": 2 records")]
    assert bars[0] == "dredge after:2017-07 before:2017-10"
    assert [local_index.search(query)["total"] for query in bars] == [2] * 4
    page = visit(create_app(local_index.location).test_client(), "/", q="dredge after:2017-07-16 before:2030")
    assert query_of(page.links["Q3 2017: 1 record"]) == "dredge after:2017-07-16 before:2017-10"
    assert query_of(page.links["Remove after:2017-07-16 before:2030"]) == "dredge"


def test_paging_keeps_the_search(client):
    second = visit(client, visit(client, "/", q="", limit=2, sort="oldest").links["Next"])
    assert second.links["Previous"] == "/?q=&sort=oldest&limit=2&page=1"
    assert len(client.get(second.links["JSON"]).json["hits"]) == 2
    assert "end before this page" in visit(client, "/", q="ferry", page=50).text


@pytest.mark.parametrize("query", ["#11", "{hash}", "https://forge.example.org/example/harbour/pull/11"])
def test_a_reference_goes_straight_to_its_change_and_back_to_the_list(client, story, query):
    page = visit(client, "/", q=query.format(hash=story.named[11][:8]))
    assert "Shipped in v1.0.1, v1.1.0" in page.text
    listed = visit(client, page.links["See all results"])
    assert "matching record" in listed.text
    assert "matching record" in visit(client, listed.links["Newest"]).text


def test_no_match_suggests_what_to_try(client):
    page = visit(client, "/", q="lantren sig:apps")
    assert "No matches" in page.text and "Near results" in page.text
    assert query_of(page.links["lantern sig:apps"]) == "lantern sig:apps"
    assert query_of(page.links["without sig:apps"]) == "lantren"


@pytest.mark.parametrize(
    ("ref", "said"),
    [
        ("%2311", ["Backported #12", "Release note", "from the message", "inferred from OWNERS", "pkg/ferry/dock.go"]),
        ("%2312", ["Original change #11"]),
        ("%2313", ["Reverted #14", "No backport found"]),
        ("%2314", ["The change that this reverts #13"]),
        ("{hostile}", ["in no indexed release"]),
    ],
)
def test_the_story_of_a_change(client, story, ref, said):
    text = visit(client, f"/commit/{ref.format(hostile=story.named['hostile'])}").text
    assert [phrase for phrase in said if phrase not in text] == []


def test_a_record_from_a_log_claims_nothing_about_tags_or_backports(client):
    text = visit(client, visit(client, "/", q="buoys").links["Repaint the buoys"]).text
    assert "Buoys are orange." in text
    assert [phrase for phrase in ("no indexed tag", "backport found", "none") if phrase in text.lower()] == []


def test_many_candidates_and_many_files_are_cut_short(repo, local_index, tmp_path):
    log = tmp_path / "alike.txt"
    log.write_text("".join(f"abcd{number:04x} Coil rope {number}\n" for number in range(120)))
    wide = repo.commit("Count the pebbles", {f"beach/{number}.txt": "x" for number in range(3100)})
    local_index.add(log)
    local_index.add(repo.path)
    client = create_app(local_index.location).test_client()
    candidates = visit(client, "/commit/abcd").text
    assert "names 120 records" in candidates and "And 20 more" in candidates
    files = visit(client, f"/commit/{wide}").text
    assert "3,100 files" in files and "And 100 more" in files


def test_notes_come_in_the_order_of_the_markdown(client):
    text = visit(client, "/notes", range="v1.0.0..v1.1.0").text
    places = [
        text.index(heading)
        for heading in ("Action required", "SIG scheduling", "As Markdown", "not to publish", "Left out")
    ]
    assert places == sorted(places)
    assert "3 of 5 merged pull requests had a note" in text


def test_a_bad_range_keeps_the_picker(client):
    page = visit(client, "/notes", 400, range="v1.0.0..v9")
    assert "does not know 'v9'" in page.text and "Show notes" in page.text
    assert "range=v1.0.0..v1.1.0" in visit(client, "/notes", range="v1.1.0..v1.0.0").links["Swap them"]


def test_help_has_every_qualifier(client):
    text = visit(client, "/help").text
    assert all(each.example in text and each.help in text for each in QUALIFIERS.values())


def test_error_pages_keep_the_query_and_offer_a_way_on(client):
    page = visit(client, "/", 400, q="after:soon")
    assert "takes a date" in page.text
    assert ">after:soon</textarea>" in client.get("/?q=after:soon").text
    assert query_of(visit(client, "/commit/fffffff", 404).links["Search for it"]) == "fffffff"


@pytest.mark.parametrize("path", ["/", "/?q=ferry", "/commit/%2311", "/notes?range=v1.0.0..v1.1.0", "/help"])
def test_each_page_links_to_its_json(client, path):
    response = client.get(visit(client, path).links["JSON"])
    assert (response.status_code, response.mimetype) == (200, "application/json")


def test_a_change_has_a_row_for_each_release_line(client):
    text = visit(client, "/commit/%2311").text
    assert "1.0 v1.0.1 #12 it names the pull request 1.1 v1.1.0 this pull request" in text
    assert "1.1 reverted, never shipped Reverted by #14" in visit(client, "/commit/%2313").text


def test_results_can_be_marked_for_a_version(client):
    page = visit(client, "/", q="ferry OR anchor", **{"in": "1.0.1"})
    assert "Yes. v1.0.1 has it" in visit(client, page.links["✓ in 1.0.1"]).text
    assert "Smallest upgrade: v1.1.0" in visit(client, page.links["✗ not found in 1.0.1"]).text
    unknown = visit(client, "/", q="ferry", **{"in": "9.9"}).text
    assert "does not know '9.9'" in unknown and "Stop the ferry" in unknown


def test_what_a_branch_is_missing(client):
    text = visit(client, "/missing", branch="release-1.0").text
    assert "Drop the anchor store" in text and "Stop the ferry" not in text and "Cache tide" not in text
    assert "release-1.0" in visit(client, "/missing", 400, branch="release-2.0").text


def test_each_example_of_the_help_page_finds_something_in_the_index_of_make_run(local_index):
    local_index.add(EXAMPLE_LOG)
    page = visit(create_app(local_index.location).test_client(), "/help")
    queries = [query_of(address) for address in page.links.values() if "?q=" in address]
    assert len(queries) >= 7 and all(local_index.search(query)["total"] for query in queries)


def test_what_only_looks_like_a_qualifier_can_be_searched_as_text(client):
    page = visit(client, "/", 400, q="failed after:5s retry")
    assert query_of(page.links["Search for it as text"]) == 'failed "after:5s" retry'


def test_digits_that_start_a_hash_point_to_the_pull_request_too(repo, local_index):
    number = next(
        commit[:4] for commit in repo.commits([f"Step {n}" for n in range(60)]) if re.match("[1-9][0-9]{3}", commit)
    )
    repo.commit(f"Oil the winch (#{number})")
    local_index.add(repo.path)
    assert f"#{number} Oil the winch" in visit(create_app(local_index.location).test_client(), f"/commit/{number}").text
