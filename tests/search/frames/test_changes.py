"""The change that last touched a frame's line, and the list of the later ones."""

import pytest

from indexer import Index
from webui.app import create_app

from ...support import Command
from ...webui.conftest import visit

FRAME = 'File "/srv/dock.py", line 2, in moor'


def dock(line):
    return {"dock.py": f"def moor(ship):\n    {line}\n"}


@pytest.fixture
def reformatted(repo):
    """The list of reformats is younger than v1.0.0, and has lines that git would refuse."""
    repo.commit("Start", dock("return ship['size']"))
    repo.commit("Share the berth", dock("return ship['size'] / ship['crew']"))
    first = repo.commit("Run the formatter", dock('return ship["size"] / ship["crew"]'))
    repo.tag("v1.0.0")
    second = repo.commit("Run another formatter", dock('return ship["size"]/ship["crew"]'))
    listed = f"# Style\r\n{first}  # quotes\r\n{second.upper()}\n{first[:8]}\n{'1' * 40}\n{'1' * 64}\nsee above\n"
    repo.commit("List them", {".git-blame-ignore-revs": listed})
    repo.commit("Allow no crew", dock('return ship["size"]/max(ship["crew"], 1)'))
    return repo


def test_a_reformat_is_neither_the_suspect_nor_the_likely_fix(reformatted, index):
    index.add(reformatted.path)
    (frame,) = index.search(FRAME, version="v1.0.0")["frames"]
    assert frame["last_changed"]["title"] == "Share the berth"
    assert [(each["title"], each["touches_line"]) for each in frame["later"]] == [
        ("Allow no crew", False),
        ("Run another formatter", False),
    ]


def test_show_passes_over_a_reformat_by_the_list_in_the_work_tree(reformatted, monkeypatch):
    reformatted.git("checkout", "--quiet", "--force", "main~1")
    monkeypatch.chdir(reformatted.path)
    assert [each["title"] for each in Index.at_hand().show("dock.py:2")] == ["Share the berth"]
    (reformatted.path / ".git-blame-ignore-revs").write_text("")
    assert [each["title"] for each in Index.at_hand().show("dock.py:2")] == ["Run another formatter"]


def test_every_later_change_can_be_reached(repo, index):
    repo.commit("Start", dock("tie(0)"))
    repo.tag("v1.0.0")
    titles = [f"Tie knot {number:02}" for number in range(1, 46)]
    for title in titles:
        repo.commit(title, dock(f"tie({title!r})"))
    index.add(repo.path)
    assert [each["title"] for each in index.search(FRAME, version="v1.0.0")["frames"][0]["later"]] == titles

    command = Command(index.location)
    short = command("search", "--in", "v1.0.0", stdin=FRAME.encode()).stdout
    assert titles[2] in short and titles[3] not in short and "42 more. For all: --limit 0" in short
    whole = command("search", "--in", "v1.0.0", "--limit", "0", stdin=FRAME.encode()).stdout
    assert all(title in whole for title in titles) and "For all" not in whole

    page = visit(create_app(index.location).test_client(), "/", q=FRAME, **{"in": "v1.0.0"})
    assert "42 more changes of this function" in page.text and page.links.keys() >= set(titles)
