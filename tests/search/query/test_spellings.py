"""The qualifiers of git and GitHub are ours under another name, or get a word of advice."""

import pytest

from ...support import everything


@pytest.mark.parametrize(
    ("spelled", "ours"),
    [
        ("since:{day}", "after:{day}"),
        ('-since:"2 weeks ago"', "-after:2.weeks.ago"),
        ("until:{day}", "before:{next}"),
        ("committer-date:>{day}", "after:{next}"),
        ("committer-date:>={day}", "after:{day}"),
        ("committer-date:<{day}", "before:{day}"),
        ("committer-date:<={day}", "before:{next}"),
        ("merged:{day}", "after:{day} before:{next}"),
        ("merged:{day}..*", "after:{day}"),
        ("merged:*..{day}", "before:{next}"),
        ("merge:false", "-is:merge"),
        ("author-email:bot@example.org", "author:bot@example.org"),
        ("repo:example/harbour", "repo:harbour"),
        ("ferry v1.0.0..release-1.0", "ferry range:v1.0.0..release-1.0"),
    ],
)
def test_a_spelling_finds_what_ours_does(story_index, spelled, ours):
    days = sorted({record["date"][:10] for record in everything(story_index).values()})
    spelled, ours = (query.format(day=days[5], next=days[6]) for query in (spelled, ours))
    assert everything(story_index, spelled) == everything(story_index, ours) != {}


def test_a_month_and_a_year_end_with_their_last_day(repo, local_index):
    for seconds in (
        1709247600,
        1709251200,
        1735686000,
        1735689600,
    ):  # around the ends of February 2024 and of that year
        repo.clock = seconds - 86_400
        repo.commit("Oil the winch")
    local_index.add(repo.path)
    assert [local_index.search(f"until:{end}")["total"] for end in ("2024-02", "2024")] == [1, 3]


@pytest.mark.parametrize(("query", "advice"), [("ferry filename:dock.go", "path:dock.go"), ("since:soon", "after:")])
def test_a_qualifier_that_we_lack_gets_advice(story_index, query, advice):
    [warning] = story_index.search(query)["warnings"]
    assert advice in warning


@pytest.mark.parametrize("query", ["08:41:17 denied for user:root since:3m", '"user:root"', "file::open", "1.0..1.1"])
def test_a_pasted_word_is_text_and_gets_none(story_index, query):
    results = story_index.search(query)
    assert (results["total"], results["warnings"]) == (0, [])
