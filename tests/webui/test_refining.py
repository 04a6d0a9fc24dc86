"""A click edits the query without changing what the rest of it means."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Index, split_query, wording
from webui.views.histogram import bars
from webui.views.links import qualifier

from .conftest import Page, visit

PIECES = ["ferry", "tide", "the", "OR", "NOT", "AND", "(", ")", "-(", "title:(", '"', '"a ferry"', "-cache", "is:merge"]


def clauses(query):
    return [clause["text"] for clause in split_query(query)]


def test_a_clause_says_whether_it_is_a_filter():
    found = split_query('-SIG:node title:ferry kind:(bug OR flake) Kind:Pod "sig:a"')
    assert [clause["filter"] for clause in found] == ["sig", None, "kind", None, None]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('a "b OR c" author:"Zoë E"', ["a", '"b OR c"', 'author:"Zoë E"']),
        ("a OR b c", ["(a OR b c)"]),
        ("(a OR b) AND -sig:(c d)", ["(a OR b)", "-sig:(c d)"]),
        ("NOT sig:node sync()", ["NOT sig:node", "sync()"]),
        ("a) OR (b", ["(a OR b)"]),
        ("a OR", ["a", "or"]),
        ("a -(b", ["a", "NOT b"]),
    ],
)
def test_clauses(query, expected):
    assert clauses(query) == expected


@settings(max_examples=120)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=6) | st.sampled_from([["PR #11"], ["#13"], ["said: a NOT b -c"]])
)
def test_each_facet_finds_as_many_records_as_it_counts(location, pieces):
    index, query = Index(location), " ".join(pieces)
    facets = index.search(query, limit=1)["facets"]
    for name in ("sig", "kind", "repo", "release", "author"):
        for value, counted in facets[name].items():
            refined = " ".join([*clauses(query), qualifier(name, value)])
            assert index.search(refined, limit=1, facets=False)["total"] == counted, refined


def test_a_rows_release_is_a_filter(client):
    page = visit(client, visit(client, "/", q="ferry OR lantern").links["v1.0.1"])
    assert "Stop the ferry from docking twice" in page.text and "Add the lantern API" not in page.text


@pytest.mark.parametrize("path", ["/?q=ferry", "/commit/%2311?", "/commit/nothing?", "/?q=after:soon", "/help?"])
def test_each_link_to_a_page_keeps_the_version(client, path):
    page = Page(client.get(f"{path}&in=1.0.0").text)
    own = [link for link in page.links.values() if link.startswith("/") and not link.startswith(("/api", "/feed"))]
    assert own and [link for link in own if "in=1.0.0" not in link] == []
    assert ("input", {"type": "hidden", "name": "in", "value": "1.0.0"}) in page.tags


@pytest.mark.parametrize("query", ["author:example-dev,", "range:v1.0.0..", "range:v1.0.0..v1.", "sig:apps,"])
def test_each_completion_is_a_query_that_works(location, query):
    index = Index(location)
    totals = [index.search(each["text"])["total"] for each in index.complete(query)]
    assert totals and any(totals)


@pytest.mark.parametrize(
    ("before", "typed", "following"),
    [
        ("", "-sig:", ""),
        ("", "sig:apps,", ""),
        ("ferry OR ", "sig:", ""),
        ("is:merge NOT ", "sig:", ""),
        ("", "-(author:", "is:merge)"),
        ("", "-lante", ""),
        ("(tide OR ", "lante", ") is:merge"),
        ("", "path:pkg/", "-is:merge"),
        ("diff:/./ ", "path:pkg/", ""),
        ("diff:/./ ", "-lante", ""),
    ],
)
def test_each_completion_finds_as_many_records_as_it_counts(story_index, before, typed, following):
    completions = story_index.complete(before + typed, following=following)
    assert completions
    for each in completions:
        total = story_index.search(f"{before}{each['text']} {following}")["total"]
        assert each["help"] == wording.counted(total, "record"), each


def test_a_completion_has_no_count_while_the_query_has_a_fault(story_index):
    assert story_index.complete("sig:st", following="after:soon") == [{"text": "sig:storage", "help": ""}]


def test_a_mistyped_query_is_explained_in_plain_words(client):
    page = visit(client, "/", 400, q="after:soon")
    assert "Bad request" not in page.text and "`" not in page.text and "after:" in page.text


def test_bars_widen_with_the_span_and_keep_their_dates_valid():
    assert bars({"2017-03": 4}) == []
    assert [(bar.label, bar.matches) for bar in bars({"2017-12": 4, "2018-02": 1})] == [
        ("Dec 2017", 4),
        ("Jan 2018", 0),
        ("Feb 2018", 1),
    ]
    assert bars({"2014-06": 1, "2026-01": 1})[0].dates == ["after:2014", "before:2015"]
    assert bars({"1970-01": 1, "9999-12": 1})[-1].dates == ["after:9000"]
