"""A cluster of several shards answers as Whoosh does, also at OpenSearch's own limits."""

import itertools
import string

import pytest

from indexer import Index, QueryError
from indexer.model.tree import EVERYTHING, Phrase, Ranking, Terms, term
from indexer.store import open_engine
from indexer.store.opensearch import matches

from ...support import Repo, everything

WORDS = ["".join(letters) for letters in itertools.product(string.ascii_lowercase, "aeiou", "kpx")]
QUERIES = [
    *("", "ferry", "lantern OR tide", "ferry -cherry", "NOT ferry", '"docking twice"', '"twice docking"', "dock*"),
    *("syncFerryStatus", "syncferrystatus", "syncFer*", "title:ferry", "title:lant*", "note:berth", "author:zoe"),
    *("sig:storage,apps", "path:pkg/fer*", "is:reverted", "has:note after:2017-07-20", "before:2017-07-20", "#11"),
    *("range:v1.0.0..v1.1.0", "release:v1.0.1", "lantren glass", "why does the ferry dock at two berths", "nowhere"),
    "path:" + "a+(b" * 900 + "*",
    "(ferry -(tide OR " * 15 + "lantern",
    " OR ".join([*WORDS[:290], "ferry"]),
]


@pytest.fixture(scope="module")
def sharded(cluster, reference):
    location = cluster.new_location()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMMITDEX_CLUSTER_SHARDS", "3")
        reference.copy_to(location)
    return Index(location)


def assert_same(found, wanted):
    """OpenSearch keeps a score in 32 bits."""
    scores = [[hit.pop("score") for hit in result["hits"] + result["near"]] for result in (found, wanted)]
    assert found == wanted
    assert scores[0] == pytest.approx(scores[1], rel=1e-5, abs=2e-4)


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: query[:30])
def test_a_search_gives_the_same_result(query, sharded, reference):
    for sort, fold in itertools.product(["relevance", "newest", "oldest"], [True, False]):
        assert_same(*(index.search(query, sort=sort, fold=fold, expand=True) for index in (sharded, reference)))


@pytest.mark.parametrize(
    "typed", ["lan", "sig:", "kind:b", "area:", "repo:", "path:", "path:pkg/", "path:a.*[", "path:é"]
)
def test_completions_are_the_same(typed, sharded, reference):
    assert sharded.complete(typed) == reference.complete(typed)


def test_stories_and_notes_are_the_same(sharded, reference):
    assert all(sharded.show(record) == reference.show(record) for record in everything(reference))
    assert sharded.notes("v1.0.0..v1.1.0") == reference.notes("v1.0.0..v1.1.0")


def test_a_facet_goes_on_past_one_page(sharded, reference, monkeypatch):
    monkeypatch.setattr(matches, "_FACET_PAGE", 2)
    assert sharded.search("")["facets"] == reference.search("")["facets"]


def test_bonuses_and_penalties_score_the_same(sharded, reference):
    ranking = Ranking({"ferri": 0.01}, [(Phrase("title", ("dock", "twice")), 3.0), (term("is", "merge"), -0.5)])
    found, wanted = (
        {row.serial: row.score for row in snapshot.find(EVERYTHING, ranking).rows("relevance")}
        for snapshot in (open_engine(index.location, named=True).snapshot() for index in (sharded, reference))
    )
    assert found == pytest.approx(wanted, abs=1e-5)
    assert min(found.values()) < 0 < 3 < max(found.values())


def test_any_number_of_terms_may_be_asked_for(sharded):
    snapshot = open_engine(sharded.location, named=True).snapshot()
    many = (*(f"absent{number}" for number in range(70_000)), "lantern")
    assert snapshot.find(Terms("text", many)).total == sharded.search("lantern")["total"] > 0
    assert snapshot.find(Terms("text", ())).total == 0


def test_a_long_query_is_answered_or_clearly_refused(direct, repo):
    repo.commit(" ".join(WORDS))
    direct.add(repo.path)
    assert direct.search(" ".join(WORDS[:300]))["total"] == 1
    pairs = [one + two.capitalize() for one, two in itertools.pairwise(WORDS)]
    assert direct.search(" ".join(pairs[:100]))["total"] == 1
    with pytest.raises(QueryError, match="max_clause_count"):
        direct.search(" ".join(pairs[:300]))


def test_odd_text_is_stored_and_found(direct, local_index, repo):
    repo.commit(
        b"Caf\xe9 \xf0\x9f\x9a\xa2 \xe6\xb8\xaf\xe5\x8f\xa3 a|7\n\n" + b"x" * 40_000,
        author=f"{'N' * 40_000} <n@example.org>",
    )
    repo.commit("Deep", {"/".join(["\u6e2f" * 60] * 200): "far down"})
    for index in (direct, local_index):
        index.add(repo.path, name="\U0001f6a2/?#" * 25)
    assert everything(direct) == everything(local_index)
    assert [len(everything(direct, query)) for query in ("\U0001f6a2", "港口", "a|7", "x" * 70)] == [1, 1, 1, 1]


def test_reading_goes_past_the_result_window_and_holds_no_context(cluster, name, direct, tmp_path):
    repo = Repo(tmp_path / "long")
    hashes = repo.commits([f"Moor boat {number}" for number in range(10_500)])
    direct.add(repo.path)
    assert [record["hash"] for record in direct.records("", sort="oldest")] == hashes
    assert sorted(record["hash"] for record in direct.records("moor", fold=False)) == sorted(hashes)
    assert [hit["hash"] for hit in direct.search("moor", sort="oldest", page=1011)["hits"]] == hashes[10_100:10_110]
    assert direct.rebuild()["records"] == direct.search("boat")["total"] == len(hashes)
    assert cluster("GET", f"/{name}/_stats/search")["_all"]["total"]["search"]["open_contexts"] == 0
