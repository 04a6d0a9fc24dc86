"""An index that a release stored opens whole. The fixtures were written by those releases, and are never changed."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer import Index, IndexUnavailableError
from indexer.store import protocol
from webui.app import create_app

from ..fixtures.make_format import DIFF_QUERIES, FIXTURES, URL, expected, observe, replay
from ..processes import capped, contents, leftovers, read_manifest
from ..support import EXAMPLE_LOG, Command, everything
from .faults import STATUSES, strike

KEPT = sorted(path.name for path in FIXTURES.glob("format-*") if path.is_dir())


@pytest.fixture
def restore(new_location):
    def restore(name="format-1"):
        location = new_location()
        if location.startswith("http"):
            replay(FIXTURES / f"{name}.cluster.json.gz", location)
        else:
            shutil.copytree(FIXTURES / name / "index", location, dirs_exist_ok=True)
        return location

    return restore


@pytest.fixture
def old_folder(tmp_path):
    return shutil.copytree(FIXTURES / "format-1" / "index", tmp_path / "index")


def test_each_released_format_has_a_fixture():
    assert set(KEPT) >= {f"format-{number}" for number in range(1, protocol.FORMAT + 1)}


@pytest.mark.parametrize("name", KEPT)
def test_it_opens_whole_with_no_step_of_the_users(restore, name):
    index = Index(restore(name))
    assert index.check() == []
    assert observe(index) == expected(name)
    assert (index.status()["format"], index.check(), index.upgrade()) == (protocol.FORMAT, [], False)
    index.rebuild()
    assert observe(index) == expected(name)


@pytest.mark.parametrize("name", ["format-2", "format-3"])
def test_its_changed_lines_rank_a_report_with_no_refresh(restore, name):
    [first, *_] = Index(restore(name)).search("It happened once\nand never again")["near"]
    assert (first["pr"], first["snippet_path"]) == (11, "pkg/ferry/dock.go")
    assert first["signals"]["words in its changed lines"] > 0


@pytest.mark.parametrize(
    "arguments",
    [
        ("search", "ferry"),
        *(
            pytest.param(arguments, marks=pytest.mark.slow)
            for arguments in (("show", "#11"), ("notes", "v1.0.0..v1.1.0"), ("status",), ("check",), ("remove", "log"))
        ),
    ],
    ids=lambda arguments: arguments[0],
)
def test_any_command_upgrades_it_and_says_so(restore, arguments):
    command = Command(restore())
    assert "Upgrading the index" in command(*arguments).stderr
    assert "Upgrad" not in command("search", "ferry").stderr


def test_the_app_answers_every_one_of_several_first_requests(restore):
    app = create_app(restore())
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: app.test_client().get("/api/v1/search?q=ferry"), range(4)))
    assert [reply.json.get("total") for reply in replies] == [len(expected()["matches"]["ferry"])] * 4


def test_the_next_refresh_learns_what_a_fresh_build_would(restore, story, tmp_path, monkeypatch):
    def known(index):
        return {found: index.show(found) for found in everything(index)}, index.tags()

    (tmp_path / ".gitconfig").write_text(f'[url "{story.path.as_uri()}"]\ninsteadOf = {URL}\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    upgraded, fresh = Index(restore()), Index(tmp_path / "fresh")
    assert [source["name"] for source in upgraded.status()["sources"] if source["needs_refresh"]] == ["harbour"]
    assert upgraded.show("#11")[0]["branches"] == []  # format 1 kept no branch names
    upgraded.refresh("harbour")
    assert upgraded.show("#11")[0]["branches"] == ["main", "release-1.0"]
    assert not any(source["needs_refresh"] for source in upgraded.status()["sources"])
    observed = observe(upgraded)
    gained = [observed["matches"].pop(query) for query in DIFF_QUERIES]  # format 1 had no changed lines
    assert any(gained) and observed == expected()  # the piped sources too
    for name in ("log", "notes"):
        upgraded.remove(name)
    fresh.add(URL)
    assert known(upgraded) == known(fresh)


def test_a_copy_is_upgraded_and_leaves_the_original_alone(restore, tmp_path):
    original = Index(restore(), auto_upgrade=False)
    original.copy_to(tmp_path / "copy")
    assert observe(Index(tmp_path / "copy", auto_upgrade=False)) == expected()
    with pytest.raises(IndexUnavailableError, match="commitdex rebuild"):
        original.search("ferry")


def test_one_that_cannot_be_written_names_a_remedy_and_loses_nothing(old_folder):
    command, before = Command(old_folder), contents(old_folder)
    said = command("search", "ferry", status=2, preexec_fn=capped(FSIZE=0)).stderr
    assert "could not be upgraded" in said and "commitdex copy" in said
    assert before.items() <= contents(old_folder).items()


@pytest.mark.slow
@pytest.mark.parametrize("fault", STATUSES)
def test_a_fault_at_every_step_loses_nothing(old_folder, monkeypatch, fault):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    _, _, steps = strike(old_folder, ["search", "ferry"])
    formats = set()
    for moment in range(1, len(steps) + 1):
        shutil.rmtree(old_folder)
        shutil.copytree(FIXTURES / "format-1" / "index", old_folder)
        _, _, taken = strike(old_folder, ["search", "ferry"], fault, moment)
        formats.add(read_manifest(old_folder)["format"])
        assert observe(Index(old_folder)) == expected(), taken
        Index(old_folder).add(EXAMPLE_LOG)
        assert not leftovers(old_folder), taken
    assert formats == {1, protocol.FORMAT}


def test_damage_to_its_messages_stops_the_upgrade(old_folder):
    segment = next(old_folder.glob("*.seg"))
    data = segment.read_bytes()
    segment.write_bytes(data[:100] + bytes([data[100] ^ 1]) + data[101:])
    assert "commitdex check" in Command(old_folder)("search", "ferry", status=2).stderr
    assert read_manifest(old_folder)["format"] == 1


def test_an_upgrade_does_not_vouch_for_a_strangers_index(old_folder, tmp_path):
    command = Command(old_folder.rename(tmp_path / "index_data"), cwd=tmp_path)
    command("search", "ferry")
    assert "not built by this user" in command("status", env=command.env | {"COMMITDEX_INDEX": ""}, status=2).stderr


def test_another_stemmer_makes_an_index_an_older_one(index, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(protocol, "analyser", lambda: "PyStemmer 0.1")
        index.add(EXAMPLE_LOG)
    with pytest.raises(IndexUnavailableError, match="another stemmer"):
        Index(index.location, auto_upgrade=False).search("ferry")
    assert index.upgrade() and not index.upgrade()
    assert index.search("ferry")["total"]
