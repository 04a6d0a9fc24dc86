"""Each signal, shown by two changes that differ in it alone."""

import math

import pytest

from indexer.search import candidates
from indexer.search.ranking import signals
from indexer.store.packs.words import MOST_LINES

from .tides import BEFORE, REPORT, TEST


@pytest.fixture
def ranked(repo, local_index):
    """Commits each message with its files, and gives their results in the same order."""

    def ranked(*commits, report=REPORT):
        repo.commits([f"Repaint buoy {number}" for number in range(20)])
        made = [repo.commit(message, files) for message, files in commits]
        local_index.add(repo.path)
        found = {hit["hash"]: hit for hit in local_index.search(report)["near"]}
        return [found.get(commit) for commit in made]

    return ranked


def test_the_words_of_a_test_count_more_than_those_of_source(ranked):
    line = "estuary chart\n"
    test, source = ranked(("One", {"tests/test_a.py": line}), ("Two", {"harbour/a.py": line}))
    assert test["signals"]["words in its changed lines"] > source["signals"]["words in its changed lines"]


def test_the_first_line_weighs_most(ranked):
    first, second = ranked(
        ("Mend anchors", None), ("Mend lanterns", None), report="My anchors broke\nMy lanterns broke"
    )
    assert first["signals"]["words in its messages"] > 2 * second["signals"]["words in its messages"]


def test_the_reporters_code_counts_in_a_test_or_a_removed_line_and_not_where_it_is_added_or_moved(ranked):
    added, moved, removed, tested = ranked(
        ("Add", {"harbour/a.py": TEST}),
        ("Move", {"harbour/a.py": "pass\n", "harbour/b.py": "import os\n" * 40 + TEST}),
        ("Remove", {"harbour/b.py": "import os\n" * 40}),
        ("Test", {"tests/test_a.py": TEST}),
    )
    having = ["has the same code" in hit["signals"] for hit in (added, moved, removed, tested)]
    assert having == [False, False, True, True]


def test_a_small_change_of_the_product_beats_a_wide_one_and_one_of_documents(ranked):
    small, wide, documents = ranked(
        ("Mend the tide depth", {"harbour/a.py": "1\n"}),
        ("Mend the tide depth", {f"harbour/b{number}.py": "2\n" for number in range(4)}),
        ("Mend the tide depth", {"docs/a.md": "3\n"}),
    )
    assert small["score"] > wide["score"] > documents["score"]


def test_a_backport_does_not_count_its_originals_words_again(repo, local_index):
    root = repo.commit("Start")
    picked = repo.commit("One", {"tests/test_a.py": "estuary chart\n"})
    repo.commit("Two", {"tests/test_b.py": "chart estuary\n"})
    copy = f"One\n\n(cherry picked from commit {picked})"
    repo.commit(copy, {"tests/test_a.py": "estuary chart\n"}, on="release-1.0", parents=[root])
    local_index.add(repo.path)
    near = {hit["title"]: hit for hit in local_index.search(REPORT)["near"]}
    assert "backported" in near["One"]["flags"]
    assert near["One"]["signals"] == near["Two"]["signals"]


def test_a_filter_finds_its_change_below_many_that_match_better(repo, local_index):
    repo.commit("Other", {"pier/ropes.rs": "estuary hemp sisal jute\n"})
    for number in range(candidates._BY_CODE + 1):
        repo.commit("Step", {f"tests/test_{number}.py": f"estuary chart {number}\n"})
    local_index.add(repo.path)
    assert [hit["title"] for hit in local_index.search(f"{REPORT}\npath:pier")["near"]] == ["Other"]


def test_closing_an_issue_counts(ranked):
    closing, plain = ranked(("Mend the tide depth\n\nFixes #3", None), ("Mend the tide depth\n\nSee #3", None))
    assert closing["score"] > plain["score"]


@pytest.mark.parametrize(("lines", "counts"), [(MOST_LINES, True), (MOST_LINES + 1, False)])
def test_the_words_of_a_sweeping_commit_say_nothing(ranked, lines, counts):
    text = "estuary\n" + "".join(f"row {number + 100}\n" for number in range(lines - 1))
    [found] = ranked(("Import", {"harbour/rows.txt": text}))
    assert (found is not None) == counts


def test_a_templates_hints_are_not_the_reporters_words(ranked):
    hint, own = ranked(
        ("Reword the checklist", None), ("Mend tides", {"a.py": BEFORE}), report="Tides\n<!-- tick the checklist -->"
    )
    assert hint is None and own


@pytest.mark.parametrize(("margin", "is_claimed"), [(0.01, True), (-0.01, False)])
def test_a_claim_needs_its_chance_against_no_fix_and_against_each_rival(margin, is_claimed):
    lead = math.log(signals.CLAIM_FROM / (1 - signals.CLAIM_FROM)) + margin
    alone = signals.NO_FIX_SCORE + lead
    assert signals.is_likely_the_fix(alone, [alone]) == is_claimed
    assert signals.is_likely_the_fix(50 + lead, [50 + lead, 50]) == is_claimed
