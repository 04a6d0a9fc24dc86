"""What a machine printed is text, whatever it looks like."""

import pytest

from indexer import Index
from indexer.search.query.plan import make_plan
from indexer.search.ranking.weights import stock_words
from indexer.store import open_engine

from ...support import Repo

QUOTED = [
    "error: curl -sSL https://example.org/get failed",
    "kill -TERM failed",
    "ERROR: column berth is NOT NULL",
    "the boat must NOT leave before the tide turns",
]
STOCK = "the object has been modified; please apply your changes to the latest version and try again"


@pytest.fixture(scope="module")
def quoting(tmp_path_factory, new_location):
    repo, index = Repo(tmp_path_factory.mktemp("pasted") / "harbour"), Index(new_location())
    repo.commits([f"Quote {number}\n\nIt said: {line}" for number, line in enumerate(QUOTED)])
    repo.commits(["Kill the winch if it failed", "Red green blue black white grey pink"])
    repo.commits([f"Retry conflict {number}\n\nSeen: {STOCK}" for number in range(3)])
    repo.commits(["Retry when updating the lantern status fails\n\nFailed to update lantern status, it said."])
    index.add(repo.path)
    return index


@pytest.mark.parametrize("line", QUOTED)
def test_a_line_finds_the_commit_that_quotes_it(quoting, line):
    results = quoting.search(line)
    assert ([hit["title"] for hit in results["hits"]], results["excluded"]) == ([f"Quote {QUOTED.index(line)}"], [])


@pytest.mark.parametrize(
    ("query", "excluded"),
    [
        ("failed kill -TERM", ["TERM"]),  # no message has just this text
        ("kill -TERM", ["TERM"]),
        ("red: green -TERM", ["TERM"]),
        ("red: green blue -TERM", []),
        ("red green blue black white grey -TERM", ["TERM"]),
        ("red green blue black white grey pink -TERM", []),
        ('red: green blue black -"kill TERM"', ["kill TERM"]),
        ("red: green blue black NOT title:kill", ["kill"]),
    ],
)
def test_a_typed_query_excludes_and_shows_it(quoting, query, excluded):
    assert quoting.search(query)["excluded"] == excluded


def test_a_stock_tail_does_not_outweigh_the_lines_own_words(quoting):
    results = quoting.search(f"E0312 08:41:17 lamp.go:88] Failed to update lantern status: {STOCK}")
    assert results["near"][0]["title"] == "Retry when updating the lantern status fails"


def test_a_stock_tail_alone_makes_nothing_the_answer(quoting):
    assert quoting.search(f"E0312 08:41:17 crane.go:88] Cannot hoist heavy container: {STOCK}")["best"] is None


@pytest.mark.parametrize(("quoted", "words", "is_stock"), [(3, 5, True), (2, 5, False), (3, 4, False)])
def test_a_clause_is_stock_if_it_is_long_and_several_changes_quote_it(repo, local_index, quoted, words, is_stock):
    repo.commits([f"Retry conflict {number}\n\nSeen: {STOCK}" for number in range(quoted)])
    local_index.add(repo.path)
    snapshot = open_engine(local_index.location, named=True).snapshot()
    plan = make_plan(snapshot, f"Cannot hoist container: {' '.join(STOCK.split()[:words])}")
    assert bool(stock_words(snapshot, plan)) == is_stock
