"""The list of terms, held against a plain scan."""

import io
from itertools import product

import pytest

from indexer.store.whoosh.term_list import BLOCK_TERMS, Block, TermList, write_term_list

WORDS = sorted("".join(letters) for size in range(1, 5) for letters in product("a[é/", repeat=size))


def listing(terms):
    file, numbers = io.BytesIO(), range(len(terms))
    heads = write_term_list(file, Block(terms, numbers, numbers))
    return TermList(heads, lambda start, end: file.getvalue()[start:end])


@pytest.mark.parametrize("count", [0, 1, BLOCK_TERMS, BLOCK_TERMS + 1, len(WORDS)])
def test_it_finds_each_term_and_each_prefix(count):
    terms = WORDS[1::2][:count]
    listed, rows = listing(terms), [(term, number, number) for number, term in enumerate(terms)]
    assert list(listed.find(["", *WORDS, *WORDS, "ü"])) == rows
    for prefix in ["", *WORDS, "ü"]:
        assert list(listed.starting_with(prefix)) == [row for row in rows if row[0].startswith(prefix)]


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        ("*", lambda term: True),
        ("*é/a", lambda term: term.endswith("é/a")),
        ("[a*", lambda term: term.startswith("[a")),
        ("é?", lambda term: len(term) == 2 and term[0] == "é"),
        ("*A*", lambda term: False),
    ],
)
def test_it_finds_the_terms_that_fit_a_pattern(pattern, fits):
    assert list(listing(WORDS).fitting(pattern)) == list(filter(fits, WORDS))
