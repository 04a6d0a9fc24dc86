"""A pasted bug report finds the change that fixed it."""

import pytest

from indexer import Index, QueryError, limits

from ...support import IDENTITY, Command, git
from .tides import BEFORE, REPORT, TEST, TRACE


def hashes(results):
    return [hit["hash"] for hit in results["near"]]


def test_the_fix_is_found_by_the_test_that_it_added(tides, tides_index):
    results = tides_index.search(REPORT)
    first = results["near"][0]
    assert (first["hash"], results["best"], results["is_report"]) == (tides.named["fix"], "near", True)
    assert (first["snippet_field"], first["snippet_path"]) == ("code", "tests/test_tides.py")
    assert first["snippet"] == "assert table.depth_at(spring_low_water) >= 0"
    assert (results["hits"], results["excluded"], results["warnings"]) == ([], [], [])
    assert [hit["pr"] for hit in results["near"]].count(21) == 1


def test_a_sentence_finds_it_too(tides, tides_index):
    assert tides.named["fix"] in hashes(tides_index.search("negative depth in the estuary at spring low water"))[:2]


def test_before_the_fix_exists_nothing_is_claimed(tides, tides_index):
    results = tides_index.search(f"{REPORT}\nincluded:v1.0.0")
    assert results["best"] is None
    assert hashes(results)[:2] == [tides.named["feature"], tides.named["docs"]]


def test_what_the_version_lacks_comes_first_with_the_release_to_go_to(tides, tides_index):
    results = tides_index.search(REPORT, version="v1.0.0")
    assert [hit["included"] for hit in results["near"]][:4] == [False, False, True, True]
    assert (hashes(results)[0], results["upgrade"]) == (tides.named["fix"], "v1.1.0")


def test_a_version_that_has_the_fix_is_not_told_to_upgrade(tides_index):
    results = tides_index.search(REPORT, version="v1.1.0")
    assert (results["near"][0]["included"], results["upgrade"]) == (True, None)


@pytest.mark.parametrize(
    ("named", "counts"),
    [
        ("harbour 1.0.0", True),
        ("harbour version: v1.0.0", True),
        ("Python 1.0.0", False),
        ("harbour 1.0.0rc1", False),
        ("harbour 1.0.0.dev3", False),
        ("harbour 1.0.0.", True),
    ],
)
def test_a_release_that_the_report_names_counts_against_what_it_has(tides, tides_index, named, counts):
    near = {hit["hash"]: hit for hit in tides_index.search(REPORT.replace("harbour 1.0.0", named))["near"]}
    assert ("already in the version" in near[tides.named["feature"]]["signals"]) == counts
    assert "already in the version" not in near[tides.named["fix"]]["signals"]


def test_a_trace_adds_to_a_report_and_alone_is_answered_by_its_frames(tides, tides_index):
    results = tides_index.search(REPORT + TRACE)
    assert (results["best"], hashes(results)[0]) == ("near", tides.named["fix"])
    assert results["near"][0]["signals"]["changes a function of the trace"] > 0
    assert "changes a function of the trace" not in tides_index.search(REPORT)["near"][0]["signals"]
    assert tides_index.search(TRACE)["best"] == "frames"


def test_the_end_of_a_long_paste_counts(tides, tides_index):
    chatter = "\n".join(f"line {number} says nothing" for number in range(2000))
    assert hashes(tides_index.search(f"Something went wrong\n{chatter}\n{TEST}"))[0] == tides.named["fix"]


def test_a_paste_is_taken_up_to_its_limit(tides, tides_index):
    text = REPORT.ljust(limits.PASTED_CHARACTERS, "\n")
    assert hashes(tides_index.search(text))[0] == tides.named["fix"]
    with pytest.raises(QueryError, match="limit of 100,000"):
        tides_index.search(text + "x")


def test_a_mistaken_last_line_is_an_error_that_keeps_the_paste(tides_index):
    with pytest.raises(QueryError, match="after:"):
        tides_index.search(f"{REPORT}\nafter:soon")


def test_without_changed_lines_a_report_is_ranked_by_messages(tides, index):
    index.add(tides.path, diffs=False)
    results = index.search(REPORT)
    assert (hashes(results)[0], results["best"]) == (tides.named["feature"], None)


def test_rare_words_are_marked_and_common_ones_are_not(tides_index):
    near = tides_index.search("Please repaint this buoy\nand that ferry", limit=60)["near"]
    marked = {hit["title"][start:end] for hit in near for start, end in hit["highlights"]["title"]}
    assert "ferry" in marked and "buoy" not in marked and any("buoy" in hit["title"] for hit in near)


@pytest.mark.parametrize("option", [{"page": 2}, {"sort": "newest"}])
def test_a_paste_says_that_it_has_one_page_and_one_order(tides_index, option):
    assert "one page" in tides_index.search(REPORT, **option)["warnings"][0]


def test_a_report_with_no_known_word_finds_nothing(tides_index):
    results = tides_index.search("Zebras juggle quietly\nevery xylophone")
    assert (results["near"], results["best"]) == ([], None)


@pytest.mark.parametrize("query", [REPORT, "tide table"], ids=["report", "keywords"])
def test_the_signals_add_up_to_the_score(tides_index, query):
    results = tides_index.search(query, explain=True)
    listed = results["hits"] + results["near"]
    assert len(listed) > 1
    for hit in listed:
        assert sum(hit["signals"].values()) == pytest.approx(hit["score"], abs=0.02)


def test_two_changes_that_fit_equally_are_both_only_related(repo, index):
    repo.commits([f"Repaint buoy {number}" for number in range(40)])
    repo.commit("Clamp the result\n\nCloses #20", {"harbour/tides.py": BEFORE, "tests/test_tides.py": TEST})
    index.add(repo.path)
    assert index.search(REPORT)["best"] == "near"
    repo.commit("Limit the outcome\n\nCloses #22", {"harbour/ebb.py": "pass\n", "tests/test_ebb.py": TEST})
    index.refresh("harbour")
    results = index.search(REPORT)
    assert {hit["title"] for hit in results["near"][:2]} == {"Clamp the result", "Limit the outcome"}
    assert results["best"] is None


def test_nothing_is_claimed_while_some_changed_lines_are_unread(tides, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--quiet", tides.path, "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert Index.at_hand().search(REPORT)["best"] == "near"
    git(".", *IDENTITY, "commit", "--quiet", "--allow-empty", "--message", "Sail on")
    monkeypatch.setattr("indexer.indexing.diffs._MOST_COMMITS_IN_PASSING", 0)
    Index.at_hand().search("sail")
    results = Index(tmp_path / "clone" / ".git" / "commitdex" / "index").search(REPORT)
    assert (hashes(results)[0], results["best"]) == (tides.named["fix"], None)


def test_an_index_built_in_steps_scores_as_one_built_at_once(tides, tides_index, tmp_path, index):
    git(tmp_path, "clone", "--quiet", "--bare", "--no-tags", tides.path, "harbour")
    git(tmp_path / "harbour", "update-ref", "refs/heads/main", tides.named["docs"])
    index.add(tmp_path / "harbour")
    git(tmp_path / "harbour", "fetch", "--quiet", "--tags", "origin", "main:main")
    index.refresh("harbour")

    def scores(each):
        return {hit["hash"]: pytest.approx(hit["score"], rel=0.05) for hit in each.search(REPORT)["near"]}

    assert scores(index) == scores(tides_index)
    index.rebuild()
    assert scores(index) == scores(tides_index)


def test_the_command_takes_the_paste_and_explains(tides, tides_index):
    command = Command(tides_index.location)
    said = command("search", "-", "--in", "v1.0.0", "--explain", stdin=REPORT.encode()).stdout
    assert "very likely the fix. v1.0.0 lacks it: upgrade to v1.1.0." in said
    assert "tests/test_tides.py" in said and "words in its changed lines" in said
    related = command("search", "-", "included:v1.0.0", stdin=REPORT.encode(), status=1).stdout
    assert "No change stands out as the fix" in related and "Clamp" not in related


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_saved_on_windows_gives_the_same(tides_index, encoding):
    command = Command(tides_index.location)
    saved = REPORT.replace("\n", "\r\n").encode(encoding)
    assert command("search", "-", stdin=saved).stdout == command("search", "-", stdin=REPORT.encode()).stdout
