"""Changed lines are read by default, as far as a source has them."""

import pytest

from indexer import QueryError
from indexer.git.patches import PatchReader

from ..support import EXAMPLE_LOG, titles


def diffs_of(index):
    return index.status()["sources"][0]["diffs"]


@pytest.fixture
def asked(monkeypatch):
    """The commits whose patches git is asked for."""
    commits, read = [], PatchReader.read
    monkeypatch.setattr(PatchReader, "read", lambda self, these: commits.extend(these) or read(self, these))
    return commits


def with_lost_files(repo, count, lost):
    """Each commit adds a file. The contents of those with a number in `lost` are gone."""
    for number in range(count):
        repo.commit(f"Paint buoy {number}", {f"buoy{number}.c": f"paint({number});\n"})
    for number in lost:
        blob = repo.git("rev-parse", f"main:buoy{number}.c")
        (repo.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()


def test_they_are_read_until_they_are_turned_off_and_again_once_turned_on(repo, index):
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    assert index.add(repo.path)["warnings"] == [] and titles(index, "diff:oil") == ["Oil the winch"]
    index.add(repo.path, diffs=False)
    repo.commit("Wax the winch", {"winch.c": "wax();"})
    index.refresh("harbour")
    index.rebuild()
    index.add(repo.path)
    with pytest.raises(QueryError, match="turned off"):
        index.search("diff:wax")
    index.add(repo.path, diffs=True)
    repo.commit("Wax the rail", {"rail.c": "wax();"})
    index.refresh("harbour")
    assert titles(index, "diff:wax") == ["Wax the rail", "Wax the winch"]


def test_an_index_without_them_gains_them_at_its_next_refresh(repo, local_index, monkeypatch):
    repo.commit("Oil the winch", {"winch.c": "oil();"})
    with monkeypatch.context() as patch:
        patch.setattr("indexer.indexing.update.update_diffs", lambda *_: [])
        local_index.add(repo.path)
    assert diffs_of(local_index) is None
    local_index.refresh("harbour")
    assert titles(local_index, "diff:oil") == ["Oil the winch"]


def test_outcomes_keep_their_order_and_a_saved_log_gets_no_warning(repo, local_index):
    repo.commit("Oil the winch")
    outcomes = local_index.update([repo.path, EXAMPLE_LOG])
    assert [(each["name"], each["warnings"]) for each in outcomes] == [("harbour", []), ("invented-log", [])]


def test_a_repository_that_lacks_some_files_gets_all_the_rest(repo, local_index):
    lost = {2, 5, *range(18, 30)}
    with_lost_files(repo, 30, lost)
    local_index.add(repo.path)
    assert set(titles(local_index, "diff:paint")) == {f"Paint buoy {n}" for n in range(30) if n not in lost}
    assert not diffs_of(local_index)["complete"]


@pytest.mark.parametrize(("readable", "read"), [(3, 3), (2, 0)])
def test_a_sample_decides_whether_to_go_on(repo, local_index, readable, read):
    with_lost_files(repo, 13, set(range(13)) - set(range(1, readable + 1)))
    local_index.add(repo.path)
    assert diffs_of(local_index)["commits"] == read


def test_a_source_without_contents_warns_once_and_is_not_tried_again(repo, local_index, asked):
    with_lost_files(repo, 14, range(14))
    assert any("lacks file contents" in warning for warning in local_index.add(repo.path)["warnings"])
    asked.clear()
    assert local_index.refresh("harbour")["warnings"] == [] and asked == []
    new = repo.commit("Oil the winch", {"winch.c": "oil();"})
    repo.tag("v1.0.0")
    assert not any("changed lines" in warning for warning in local_index.refresh("harbour")["warnings"])
    assert asked == [new] and titles(local_index, "diff:oil") == ["Oil the winch"]
    assert not diffs_of(local_index)["complete"]
