"""A change is found, counted and ordered by the day that it shows, wherever it was committed."""

import csv
from datetime import UTC, date, datetime, timedelta

import pytest

from indexer import Index
from webui.app import create_app

from ..support import Command, titles
from ..webui.conftest import visit

# By title, newest first: the committer's own time, and the day in UTC.
COMMITS = {
    "Sail late in the west": ("2021-02-28T23:30:00-08:00", "2021-03-01"),
    "Sail at midnight": ("2021-03-01T00:00:00+00:00", "2021-03-01"),
    "Sail early in the east": ("2021-03-01T00:30:00+09:00", "2021-02-28"),
}


def saved_log(folder, times):
    entries = (
        f"commit {number:040x}\nAuthor: Ada Quill <ada@example.org>\nDate:   {time}\n\n    {title}\n"
        for number, (title, time) in enumerate(times.items(), 1)
    )
    (folder / "harbour.log").write_text("\n".join(entries))
    return folder / "harbour.log"


@pytest.fixture(scope="module")
def zoned(new_location, tmp_path_factory):
    index = Index(new_location())
    index.add(saved_log(tmp_path_factory.mktemp("zones"), {title: time for title, (time, _) in COMMITS.items()}))
    return index


@pytest.mark.parametrize("title", COMMITS)
def test_a_change_is_found_by_the_day_that_it_shows(zoned, title):
    own_time, day = COMMITS[title]
    results = zoned.search(f'"{title}"', facets=True)
    (hit,) = results["hits"]
    assert (hit["date"][:10], hit["local_date"], results["facets"]["month"]) == (day, own_time, {day[:7]: 1})
    assert datetime.fromisoformat(hit["date"]) == datetime.fromisoformat(own_time)
    next_day = date.fromisoformat(day) + timedelta(days=1)
    assert title in titles(zoned, f"after:{day} before:{next_day}")
    assert title not in titles(zoned, f"before:{day} OR after:{next_day}")


def test_the_terminal_and_exports_show_those_days_in_order(zoned):
    command, days = Command(zoned.location), [day for _, day in COMMITS.values()]
    assert [word for word in command("search", "sail", "--sort", "newest").stdout.split() if word in days] == days
    rows = csv.DictReader(command("search", "--csv").stdout.splitlines())
    assert [row["date"][:10] for row in rows] == days
    assert "2021-02-28" in command("show", f"{3:040x}").stdout


def test_pages_and_feeds_show_that_day(zoned):
    client = create_app(zoned.location).test_client()
    assert "28 Feb 2021" in visit(client, "/", q="east").text
    assert "<updated>2021-02-28T15:30:00+00:00</updated>" in client.get("/feed.atom?q=east").text


def test_yesterday_is_a_whole_day(local_index, tmp_path):
    start = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)
    times = {"Sail at its start": start.isoformat(), "Sail before it": (start - timedelta(seconds=1)).isoformat()}
    local_index.add(saved_log(tmp_path, times))
    assert titles(local_index, "after:yesterday") == ["Sail at its start"]


def test_a_date_that_utc_cannot_hold_stays_as_it_is(local_index, tmp_path):
    local_index.add(saved_log(tmp_path, {"Sail for ever": "9999-12-31T23:30:00-08:00"}))
    assert local_index.search("sail")["hits"][0]["date"] == "9999-12-31T23:30:00-08:00"
