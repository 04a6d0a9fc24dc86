"""Each number of `history/thresholds.py`, from both sides. They are written out, so that moving one fails here."""

import pytest

from ..support import DAY

TITLE = "Keep the winch from slipping under load"
OTHER = "Rex Other <rex@example.org>"
HOUR = 3600


@pytest.fixture
def forked(repo):
    repo.commit("Start", {"winch.c": "slack();\n"})
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    return repo


def fix(repo, title=TITLE, **files):
    return repo.commit(title, {"winch.c": "tighten();\n", **files})


def rewrite(repo, title=TITLE):
    """A backport that only its title gives away."""
    return repo.commit(title, {"winch.c": "pull_harder();\n"}, on="release-1.0", author=OTHER)


def is_linked(repo, index, origin):
    repo.tag("v1.0.1", "release-1.0")
    repo.tag("v1.1.0")
    index.add(repo.path)
    return bool(index.show(origin)[0]["backports"])


@pytest.mark.parametrize(("more", "expected"), [(0, True), (HOUR, False)])
def test_a_copy_comes_at_most_90_days_before_its_origin(forked, local_index, more, expected):
    rewrite(forked)
    forked.clock += 89 * DAY + more
    assert is_linked(forked, local_index, fix(forked)) == expected


@pytest.mark.parametrize(("more", "expected"), [(0, True), (HOUR, False)])
def test_a_copy_comes_at_most_two_years_after_its_origin(forked, local_index, more, expected):
    origin = fix(forked)
    forked.clock += 729 * DAY + more
    rewrite(forked)
    assert is_linked(forked, local_index, origin) == expected


@pytest.mark.parametrize(("title", "expected"), [("Tighten the winch", True), ("Tighten winch", False)])
def test_a_title_needs_three_words(forked, local_index, title, expected):
    origin = fix(forked, title)
    rewrite(forked, title)
    assert is_linked(forked, local_index, origin) == expected


@pytest.mark.parametrize(("uses", "expected"), [(2, True), (3, False)])
def test_a_title_that_the_main_line_uses_three_times_tells_nothing(forked, local_index, uses, expected):
    for number in range(uses - 1):
        forked.commit(TITLE, {f"other{number}.c": "x();"})
    origin = fix(forked)
    rewrite(forked)
    assert is_linked(forked, local_index, origin) == expected


@pytest.mark.parametrize(("between", "expected"), [(23, True), (24, False)])
def test_a_commit_is_compared_with_the_24_nearest_changes_of_a_file(forked, local_index, between, expected):
    origin = fix(forked)
    for number in range(between):
        forked.commit(f"Count to {number}", {"winch.c": f"tighten();\ncount({number});\n"})
    forked.commit("Errand", {"winch.c": "tighten();\n"}, on="release-1.0", author=OTHER)
    assert is_linked(forked, local_index, origin) == expected


@pytest.mark.parametrize(("files", "expected"), [(100, True), (101, False)])
def test_a_commit_of_over_100_files_shares_none(forked, local_index, files, expected):
    origin = fix(forked, **{f"part{number}.c": "x();" for number in range(files - 1)})
    rewrite(forked)
    assert is_linked(forked, local_index, origin) == expected


@pytest.mark.parametrize(
    ("reworded", "expected"),
    [
        ("Grease every last cog and pin on our bigger hoist", "partly"),
        ("Grease every last cog and pin of ours", "present"),
    ],
)
def test_the_next_commit_of_a_picked_series_keeps_three_quarters_of_its_words(forked, local_index, reworded, expected):
    base = forked.tip()
    first = forked.commit(TITLE, {"winch.c": "tighten();\n"}, on=None, parents=[base])
    second = forked.commit(
        "Grease every last cog and pin on the main winch", {"cogs.c": "grease();"}, on=None, parents=[first]
    )
    files = {"winch.c": "tighten();\n", "cogs.c": "grease();"}
    forked.commit("Merge pull request #7 from crew/winch\n\nService the winch", files, parents=[base, second])
    forked.commit(TITLE, {"winch.c": "tighten();\n"}, on="release-1.0")
    forked.commit(reworded, {"gears.c": "oil();"}, on="release-1.0")
    local_index.add(forked.path)
    assert local_index.has("#7", "release-1.0")["reason"] == expected


@pytest.mark.parametrize(("count", "expected"), [(3, "sloop-9.0"), (2, "v1.0.0")])
def test_three_tags_under_an_earlier_name_are_releases(repo, local_index, count, expected):
    first = repo.commit("Start")
    for minor in range(count):
        repo.tag(f"sloop-9.{minor}", repo.commit("Sail on"))
    for minor in range(4):
        repo.tag(f"v1.{minor}.0", repo.commit("Steam on"))
    local_index.add(repo.path)
    assert local_index.show(first)[0]["first_stable"] == expected


@pytest.mark.parametrize(("closers", "expected"), [(20, 1), (21, None)])
def test_one_closing_line_in_twenty_must_tell_pull_requests_from_issues(repo, local_index, closers, expected):
    repo.git("remote", "add", "origin", "https://github.com/crew/winch")
    first, *_ = repo.commits([f"Step {number}\n\nCloses #{number}" for number in range(1, closers)] + ["Other"] * 30)
    repo.commit("Last step\n\nFixes #98\nCloses #99")
    local_index.add(repo.path)
    assert local_index.show(first)[0]["pr"] == expected


@pytest.mark.parametrize(("names", "expected"), [(4, 1), (5, 5)])
def test_an_address_with_over_four_names_is_shared(repo, local_index, names, expected):
    for name in ["Ann Ash", "Bo Birch", "Cy Cedar", "Di Dogwood", "Ed Elm"][:names]:
        repo.commit("Work", author=f"{name} <crew@example.org>")
    local_index.add(repo.path)
    assert len({hit["person"] for hit in local_index.search("work")["hits"]}) == expected
