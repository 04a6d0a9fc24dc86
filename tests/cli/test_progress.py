import pytest

from indexer.cli.output.terminal import ProgressLine, time_left


@pytest.mark.parametrize(
    ("pace", "total", "expected"),
    [(0.9, 11, ""), (1, 11, ", about 1 s left"), (1, 99, ", about 89 s left"), (1, 100, ", about 2 minutes left")],
)
def test_the_time_left_in_a_last_stage(pace, total, expected):
    assert time_left("reading diffs", pace, 10, total) == expected


def test_reading_counts_the_stages_after_it_once_it_has_a_total():
    assert (time_left("reading", 1, 10, None), time_left("reading", 1, 10, 10)) == ("", ", about 30 s left")


@pytest.mark.parametrize(("count", "expected"), [(4999, None), (5000, 5000)])
def test_only_a_long_reading_is_counted_first(repo, local_index, count, expected):
    repo.commits(["Step"] * count)
    totals = {}
    local_index.add(repo.path, progress=lambda name, stage, done, total: totals.update({stage: total}))
    assert totals["reading"] == expected


def test_a_log_gets_no_line_twice(capsys):
    progress = ProgressLine()
    progress._interval = 0
    for stage in ("waiting", "waiting", "linking"):
        progress("harbour", stage, 0, None)
    assert capsys.readouterr().err == "harbour: waiting…\nharbour: linking…\n"
