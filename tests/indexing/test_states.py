"""Each state of an index has a message, and each remedy works."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from indexer import Index, IndexUnavailableError
from indexer.store.protocol import FORMAT
from indexer.store.whoosh.pickles import plain

from ..processes import answers, contents, leftovers, published_files, set_format
from ..support import EXAMPLE_LOG, everything

WRITERS = [("index", EXAMPLE_LOG), ("remove", "harbour"), ("rebuild",)]


def flip(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 0x10
    path.write_bytes(data)


@pytest.mark.parametrize(
    "arguments", [("search", "ferry"), ("index",), ("rebuild",), ("check",), ("serve", "--port=0")]
)
def test_a_missing_index_is_not_created(command, arguments):
    assert "commitdex index SOURCE" in command(*arguments, status=2).stderr
    assert not os.path.exists(command.index)


def test_a_newer_index_is_left_alone(command, folder):
    set_format(folder, FORMAT + 1)
    before = contents(folder)
    for arguments in [("search", "ferry"), ("check",), *WRITERS]:
        assert "Upgrade commitdex" in command(*arguments, status=2).stderr
    assert contents(folder) == before


def test_rebuild_needs_no_source(command, repo):
    repo.commit("Moor the ferry", {"OWNERS": "labels: [sig/node]"})
    repo.tag("v1.0.0")
    command("index", repo.path, "-", stdin=EXAMPLE_LOG.read_bytes())
    before = answers(command.index)
    shutil.rmtree(repo.path)
    command("rebuild")
    assert answers(command.index) == before


@pytest.mark.parametrize("name", ["thesis.txt", "_MAIN_1.toc"])
def test_a_folder_of_other_files_is_no_index(command, name):
    os.mkdir(command.index)
    Path(command.index, name).write_text("mine")
    for arguments in [("search", "ferry"), *WRITERS]:
        assert "is not an index" in command(*arguments, status=2).stderr
    assert contents(command.index) == {Path(name): b"mine"}


def test_other_files_within_an_index_survive(folder):
    (folder / "notes.txt").write_text("mine")
    Index(folder).rebuild()
    assert leftovers(folder) == {"notes.txt"}


@pytest.mark.parametrize("harm", ["delete", "empty", "truncate", *(f"flip {share}" for share in (0, 10, 45, 75, 100))])
def test_check_finds_harm_to_any_file_and_its_remedy_works(folder, tmp_path, harm):
    before = answers(folder)
    changelogs = json.loads((folder / "commitdex.json").read_text())["blobs"]["harbour"]["changelogs"]["file"]
    for name in sorted(published_files(folder)):
        path = shutil.copytree(folder, tmp_path / f"harmed-{name}") / name
        size, index = path.stat().st_size, Index(path.parent)
        if harm == "delete":
            path.unlink()
        elif harm.startswith("flip"):
            flip(path, (size - 1) * int(harm.split()[1]) // 100)
        else:
            os.truncate(path, size // 2 if harm == "truncate" else 0)
        (fault,) = index.check()
        assert name in fault
        if "commitdex rebuild" in fault:
            index.rebuild()
            if "Then index harbour again" in fault:
                harbour = index.status()["sources"][0]
                assert everything(index).keys() == before[1].keys()
                if name == changelogs:
                    assert harbour["needs_refresh"]
                else:
                    assert harbour["error"] or not harbour["diffs"]["complete"]
                index.refresh("harbour")
            assert answers(path.parent) == before
            continue
        assert name.endswith(".seg") and "move it away" in fault and str(EXAMPLE_LOG) in fault
        try:  # a rebuild that is tried all the same mends everything or deletes nothing
            index.rebuild()
        except IndexUnavailableError as error:
            assert error.state == "damaged"
            assert index.check() == [fault]
        else:
            assert answers(path.parent) == before


def test_starting_again_from_the_sources_that_check_names(command, folder):
    before = answers(folder)
    os.truncate(next(folder.glob("*.seg")), 100)
    assert "commitdex check" in command("search", "ferry", status=2).stderr
    sources = command("check", status=2).stderr.strip().rpartition("again: ")[2].split(", ")
    folder.rename(folder.with_name("away"))
    command("index", *sources)
    assert answers(folder) == before
    assert "no fault found" in command("check").stderr


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 0), lambda path: flip(path, 200)])
def test_nothing_is_wiped_when_the_manifest_cannot_be_read(command, folder, harm):
    harm(folder / "commitdex.json")
    before = contents(folder)
    for arguments in [("check",), *WRITERS]:
        assert "Move the folder away" in command(*arguments, status=2).stderr
    assert contents(folder) == before


def test_an_index_that_came_with_the_folder_opens_only_when_named(command, tmp_path):
    author = command.env | {"COMMITDEX_INDEX": ""}
    stranger = author | {"XDG_STATE_HOME": str(tmp_path / "stranger")}
    command("index", EXAMPLE_LOG, env=author)
    command("search", "ferry", env=author)
    command("index", EXAMPLE_LOG, "--index", "own", env=stranger)  # who then has a key too
    before = contents(tmp_path / "index_data")
    for arguments in [("search", "ferry"), ("check",), ("serve", "--port=0"), *WRITERS]:
        assert "--index index_data" in command(*arguments, env=stranger, status=2).stderr
    assert contents(tmp_path / "index_data") == before
    command("search", "ferry", "--index", "index_data", env=stranger)


def test_links_in_a_folder_that_came_with_a_checkout_are_not_written_through(command, tmp_path):
    os.mkdir(command.index)
    (tmp_path / "precious").write_text("mine")
    Path(command.index, "commitdex.holder").symlink_to(tmp_path / "precious")
    Path(command.index, ".gitignore").symlink_to(tmp_path / "absent")
    command("index", EXAMPLE_LOG)
    assert (tmp_path / "precious").read_text() == "mine" and not (tmp_path / "absent").exists()


def test_no_pickle_of_an_index_is_run(command, folder, tmp_path):
    class Marks:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    payload = pickle.dumps(Marks())
    with pytest.raises(pickle.UnpicklingError):
        plain(payload)
    segment = next(folder.glob("*.seg"))
    directory = (12).to_bytes(8) + len(payload).to_bytes(4) + payload  # where a segment lists its parts
    segment.write_bytes(directory.ljust(segment.stat().st_size, b"\0"))
    next(folder.glob("*.toc")).write_bytes(payload)
    for arguments in [("search", "ferry"), ("check",), ("rebuild",)]:
        assert "damaged" in command(*arguments, status=2).stderr
    assert not (tmp_path / "ran").exists()
