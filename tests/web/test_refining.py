"""A click edits the query without changing what the rest of it means."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Index, split_query
from webui.views.histogram import bars
from webui.views.links import qualifier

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


@settings(max_examples=200)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=6))
def test_a_facet_finds_as_many_records_as_it_counts(location, pieces):
    index, query = Index(location), " ".join(pieces)
    counted = index.search(query, limit=1)["facets"]["author"].get("Zoë Example")
    refined = " ".join([*clauses(query), qualifier("author", "Zoë Example")])
    assert counted is None or index.search(refined, limit=1)["total"] == counted


def test_bars_widen_with_the_span_and_keep_their_dates_valid():
    assert bars({"2017-03": 4}) == []
    assert [(bar.label, bar.matches) for bar in bars({"2017-12": 4, "2018-02": 1})] == [
        ("Dec 2017", 4),
        ("Jan 2018", 0),
        ("Feb 2018", 1),
    ]
    assert bars({"2014-06": 1, "2026-01": 1})[0].dates == ["after:2014", "before:2015"]
    assert bars({"1970-01": 1, "9999-12": 1})[-1].dates == ["after:9000"]
