"""Each engine against brute force, on an index with several segments and deleted records."""

import random
from collections import Counter
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Index
from indexer.model.qualifiers import FACETS
from indexer.model.record import number_for
from indexer.model.tree import EVERYTHING, And, Between, Glob, Not, Or, Phrase, Prefix, Ranking, Serials, Terms
from indexer.store.loading import matching
from indexer.store.schema.document import NO_DATE, WEIGHT_FIELDS

from ..indexed import indexed
from ..support import DAY, EXAMPLE_LOG, START, Repo, everything, note

WORDS = ["tide", "dock", "rope", "kite", "pier", "wick", "the", "a"]
SIGS = ["node", "apps", "network"]


def fill(index, folder):
    dice, repo = random.Random(7), Repo(folder / "random")

    def sentence(most):
        return " ".join(dice.choices(WORDS, weights=[9, 6, 4, 3, 2, 1, 9, 9], k=dice.randint(1, most)))

    def message():
        extras = [f"/sig {dice.choice(SIGS)}", note(sentence(5)), sentence(12)]
        return "\n\n".join([sentence(5), *(extra for extra in extras if dice.random() < 0.5)])

    reverts = []
    for count, dropped in ((500, 60), (220, 30), (20, 0)):
        hashes = repo.commits([message() for _ in range(count)])
        index.add(repo.path)
        repo.git("update-ref", "refs/heads/main", hashes[-1 - dropped])
        index.add(repo.path)
        reverts += (f"This reverts commit {commit}." for commit in hashes[:10])
    # A dropped commit is erased, but a record that is written again leaves a deleted one behind.
    repo.commit("\n\n".join(["Undo", *reverts]))
    index.add(repo.path)
    index.add(EXAMPLE_LOG)
    return index


@pytest.fixture(scope="module")
def filled(new_location, tmp_path_factory):
    index = fill(Index(new_location()), tmp_path_factory.mktemp("evaluator"))
    snapshot = index._engine.snapshot()
    records = matching(snapshot, EVERYTHING)
    assert len(records) == 651 + 7
    return index, snapshot, list(zip(records, indexed(records), strict=True))


def terms_of(document, field):
    passages = document.passages.get(field, ())
    return {*document.keywords.get(field, ()), *document.term_weights.get(field, ()), *(t for p in passages for t in p)}


def meets(document, node):
    match node:
        case Terms(field, terms):
            return bool(terms_of(document, field) & set(terms))
        case Prefix(field, prefix):
            return any(term.startswith(prefix) for term in terms_of(document, field))
        case Glob(field, pattern):
            return any(fnmatchcase(term, pattern) for term in terms_of(document, field))
        case Phrase(field, terms):
            return any(f" {' '.join(terms)} " in f" {' '.join(p)} " for p in document.passages.get(field, ()))
        case Between(low, high):
            return document.numbers["date"] != NO_DATE and low <= document.numbers["date"] < high
        case Serials(numbers):
            return document.numbers["serial"] in numbers
        case Not(child):
            return not meets(document, child)
        case And(children):
            return all(meets(document, child) for child in children)
        case Or(children):
            return any(meets(document, child) for child in children)


def tuples(values, fewest, most):
    return st.lists(values, min_size=fewest, max_size=most).map(tuple)


def nodes(node_class, *fields):
    """`st.builds` would also draw the fields that have a default."""
    return st.tuples(*fields).map(lambda values: node_class(*values))


a_word = st.sampled_from([*WORDS, "absent"])
a_day = st.integers(0, 800).map(lambda day: START + day * DAY)
leaves = st.one_of(
    nodes(Terms, st.sampled_from(["text", "title", "body", "note"]), tuples(a_word, 0, 2)),
    nodes(Phrase, st.sampled_from(["title", "body", "note"]), tuples(a_word, 1, 4)),
    nodes(Terms, st.just("sig"), tuples(st.sampled_from(SIGS), 1, 2)),
    nodes(Prefix, st.just("hash"), st.sampled_from("0123456789abcdef")),
    nodes(Glob, st.just("word"), st.sampled_from(["*ck", "?ide", "*i*e", "z*"])),
    nodes(Between, a_day, a_day),
    a_day.map(lambda day: Between(high=day)),
)
trees = st.recursive(
    leaves,
    lambda inner: nodes(Not, inner) | nodes(And, tuples(inner, 0, 3)) | nodes(Or, tuples(inner, 0, 3)),
    max_leaves=7,
)


@settings(max_examples=200)
@given(tree=trees, sort=st.sampled_from(["newest", "oldest"]))
def test_matches_totals_facets_and_date_order_equal_brute_force(filled, tree, sort):
    _, snapshot, documents = filled
    wanted = [document for _, document in documents if meets(document, tree)]
    matches = snapshot.find(tree)
    assert matches.total == len(wanted)
    assert matches.changes() == len({document.numbers["change"] for document in wanted})
    order = sorted((document.numbers[sort], document.numbers["serial"]) for document in wanted)
    assert [row.serial for row in matches.rows(sort)] == [serial for _, serial in order]
    counts = {name: Counter(value for document in wanted for value in document.facets[name]) for name in FACETS}
    assert matches.facets(FACETS) == counts


@settings(max_examples=30)
@given(tree=trees, step=st.integers(1, 700))
def test_records_can_be_named_by_their_serial_numbers(filled, tree, step):
    _, snapshot, documents = filled
    listed = Serials(frozenset(record.serial for record, _ in documents[step::step]))
    for node in (And((tree, listed)), Or((tree, Not(listed)))):
        assert snapshot.find(node).total == sum(meets(document, node) for _, document in documents)


@settings(max_examples=60)
@given(tree=trees, weights=st.dictionaries(a_word, st.sampled_from([0.25, 1.0, 3.0]), min_size=1), bonus=leaves)
def test_scores_equal_brute_force_and_come_best_first(filled, tree, weights, bonus):
    _, snapshot, documents = filled
    wanted = {
        number_for(record.id): 50 * meets(document, bonus)
        + sum(weight * document.term_weights[f].get(term, 0) for term, weight in weights.items() for f in WEIGHT_FIELDS)
        for record, document in documents
        if meets(document, tree)
    }
    rows = list(snapshot.find(tree, Ranking(weights, [(bonus, 50.0)])).rows("relevance"))
    assert {row.serial: row.score for row in rows} == pytest.approx(wanted, rel=1e-4)
    assert [row.score for row in rows] == sorted((row.score for row in rows), reverse=True)


def holds(words):
    """Query text, and what it means, worked out from the record with none of the product's code."""

    def check(record):
        texts = (record["title"], record["body"], record["release_note"] or "")
        return any(f" {' '.join(words)} " in f" {' '.join(text.split())} " for text in texts)

    return f'"{" ".join(words)}"' if len(words) > 1 else words[0], check


def joined(glue, combine):
    return lambda parts: (
        f"({glue.join(text for text, _ in parts)})",
        lambda record: combine(check(record) for _, check in parts),
    )


queries = st.recursive(
    tuples(a_word, 1, 3).map(holds) | st.sampled_from(SIGS).map(lambda sig: (f"sig:{sig}", lambda r: sig in r["sigs"])),
    lambda inner: st.one_of(
        st.tuples(st.sampled_from(["-", "NOT "]), inner).map(
            lambda p: (f"({p[0]}({p[1][0]}))", lambda r: not p[1][1](r))
        ),
        tuples(inner, 2, 3).map(joined(" ", all)),
        tuples(inner, 2, 3).map(joined(" OR ", any)),
    ),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def random_records(filled):
    return everything(filled[0], "repo:random")


@settings(max_examples=100)
@given(query=queries)
def test_query_text_means_what_it_says(filled, random_records, query):
    text, check = query
    assert everything(filled[0], f"repo:random {text}").keys() == {i for i, r in random_records.items() if check(r)}
