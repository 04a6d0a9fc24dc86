"""The JSON routes."""

import pytest

from indexer import Index, limits
from webui.app import create_app

FORGE = "forge.example.org/example/harbour"


def test_each_route_gives_what_the_index_gives(story_index):
    get = create_app(story_index.location).test_client().get
    assert get("/api/v1/search?q=ferry").json == story_index.search("ferry")
    assert get("/api/v1/commits/%2311").json == story_index.show("#11")
    assert get("/api/v1/notes?range=v1.0.0..v1.1.0&q=anchor").json == story_index.notes("v1.0.0..v1.1.0", "anchor")
    assert get("/api/v1/suggest?q=sig:s").json == story_index.complete("sig:s")
    assert get("/healthz").json == {"status": "ok", "sources": 1}
    assert "Stop the" in get("/?q=ferry").text


def test_search_takes_its_options_and_keeps_the_order_of_facets(client, location):
    answer = client.get("/api/v1/search?limit=3&page=2&sort=oldest&fold=false").json
    expected = Index(location).search(limit=3, page=2, sort="oldest", fold=False)
    assert answer == expected
    assert list(answer["facets"]["sig"]) == list(expected["facets"]["sig"]) != sorted(expected["facets"]["sig"])


@pytest.mark.parametrize(
    "argument", ["limit=x", "limit=-1", "limit=1001", "limit=²", "page=0", "page=1.5", "sort=best", "fold=maybe"]
)
def test_a_bad_option_is_named(client, argument):
    response = client.get(f"/api/v1/search?{argument}")
    assert response.status_code == 400
    assert response.json["error"].startswith(argument.partition("=")[0])


def test_limit_zero_is_all_up_to_the_page_size(client, monkeypatch):
    answer = client.get("/api/v1/search?limit=0&fold=false").json
    assert len(answer["hits"]) == answer["total"] > 10
    monkeypatch.setattr(limits, "PAGE_SIZE", answer["total"] - 1)
    refused = client.get("/api/v1/search?limit=0")
    assert refused.status_code == 400
    assert "Narrow the query" in refused.json["error"]


@pytest.mark.parametrize(
    "ref", ["%2311", "{hash}", "harbour:{hash}", f"https://{FORGE}/pull/11", f"https:/{FORGE}/commit/{{hash}}"]
)
def test_every_spelling_of_a_reference(client, story, ref):
    ref = ref.format(hash=story.named[11])
    assert [record["hash"] for record in client.get(f"/api/v1/commits/{ref}").json] == [story.named[11]]
    assert "Stop the ferry" in client.get(f"/commit/{ref}").text


@pytest.mark.parametrize(
    ("path", "status"),
    [("commits/%23999", 404), ("commits/words", 400), ("nowhere", 404), ("notes", 400), ("search?q=after:soon", 400)],
)
def test_errors_are_json(client, path, status):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == response.json["status"] == status
    assert response.json["error"]


def test_nothing_can_be_written(client):
    response = client.post("/api/v1/status")
    assert response.status_code == response.json["status"] == 405
    assert "GET" in response.allow


def test_a_diff_is_what_the_index_gives(client, location):
    expected = Index(location).diff("#11", "ferry", paths=["pkg"], matching=True)
    asked = {"ref": "#11", "q": "ferry", "path": "pkg", "matching": "true"}
    assert expected["files"] and client.get("/api/v1/diff", query_string=asked).json == expected
    assert client.post("/api/v1/diff", data=asked).json == expected
    assert client.get("/api/v1/diff?ref=%23999").status_code == 400
