"""What a source has lost is in none of our files, compressed or not."""

import shutil
from pathlib import Path

import pytest
import zstandard

from indexer import Index, IndexUnavailableError
from indexer.store import open_engine
from indexer.store.whoosh import writer

from ..support import everything, git, titles
from .faults import strike

SECRET = "zebra991"
ZSTANDARD_FRAME = b"\x28\xb5\x2f\xfd"


def unpacked(path):
    data = path.read_bytes()
    yield data
    start = data.find(ZSTANDARD_FRAME)
    while start >= 0:
        yield zstandard.ZstdDecompressor().decompressobj().decompress(data[start:])
        start = data.find(ZSTANDARD_FRAME, start + 1)


def holders(index):
    """The kinds of file that have the secret."""
    files = (path for path in Path(index.location).iterdir() if path.is_file())
    return {path.suffix for path in files if any(SECRET.encode() in data for data in unpacked(path))}


def segments(index):
    return {path.name for path in Path(index.location).glob("*.seg")}


def clone_of(index):
    (folder,) = Path(index.location, "clones").iterdir()
    return folder


def is_in_the_clone(index):
    return SECRET.encode() in git(clone_of(index), "cat-file", "--batch-all-objects", "--batch")


def leak(repo, **options):
    files = {f"{SECRET}/key.c": f"key = '{SECRET}';\n"}
    return repo.commit(f"Add {SECRET}\n\nIt is {SECRET}.", files, author=f"{SECRET} <z@example.org>", **options)


def force(repo, commit="main~"):
    repo.git("update-ref", "refs/heads/main", commit)


@pytest.fixture
def repo(repo):
    """It has too many commits for a refresh to absorb their segment in passing."""
    repo.commits([f"Ordinary work {number}" for number in range(writer._TINY_SEGMENT + 20)])
    return repo


@pytest.mark.parametrize("came_in_a_refresh", [False, True])
@pytest.mark.parametrize("is_amended", [False, True])
def test_a_dropped_commit_leaves_every_file(repo, local_index, tmp_path, came_in_a_refresh, is_amended):
    if came_in_a_refresh:
        local_index.add(repo.path)
    leak(repo)
    local_index.add(repo.path, diffs=True)
    assert holders(local_index) == {".seg", ".blob"}
    force(repo)
    if is_amended:
        repo.commit("Add a key")
    local_index.refresh("harbour")
    assert holders(local_index) == set() and local_index.check() == []
    fresh = Index(tmp_path / "fresh")
    fresh.add(repo.path)
    assert everything(local_index) == everything(fresh)


def test_superseded_copies_and_a_merge_that_quotes_it_go_too(repo, local_index):
    start = repo.tip()
    repo.pull(7, "Add a key", commits=[f"Use {SECRET}", "Test it"])
    local_index.add(repo.path)
    repo.git("tag", "v1.0.0", start)
    local_index.refresh("harbour")
    repo.commits([f"Later work {number}" for number in range(3)])
    repo.git("branch", "kept", start)
    repo.git("tag", "v1.1.0")
    local_index.refresh("harbour")
    assert len(segments(local_index)) > 1 and holders(local_index)
    repo.git("tag", "--delete", "v1.1.0")
    force(repo, start)
    local_index.refresh("harbour")
    assert holders(local_index) == set()


@pytest.mark.parametrize("citation", ["", " (#7)"])
def test_an_entry_of_a_changelog_goes_from_the_records_that_once_had_it(repo, local_index, citation):
    start = repo.commit("Dock ferries (#7)", {"dock.c": "dock();"})
    repo.tag("v1.0.0")
    for text in (f"Docks take {SECRET}", "Docks take a key"):
        repo.commit("Write the news", {"CHANGELOG.md": f"## 1.0.0\n\n- {text}{citation}\n"})
        local_index.add(repo.path)
    assert holders(local_index)
    force(repo, start)
    local_index.refresh("harbour")
    assert holders(local_index) == set()


def test_an_ordinary_refresh_and_a_recent_amend_leave_the_large_segment_alone(repo, local_index):
    local_index.add(repo.path)
    large = segments(local_index)
    repo.git("tag", "v1.0.0", f"main~{writer._TINY_SEGMENT + 12}")  # which supersedes some of its records
    assert local_index.refresh("harbour")["updated"]
    leak(repo)
    local_index.refresh("harbour")
    force(repo)
    repo.commit("Add a key")
    local_index.refresh("harbour")
    assert large < segments(local_index) and holders(local_index) == set()


def test_a_removed_source_leaves_a_segment_that_it_shared(repo, local_index, tmp_path):
    (tmp_path / "log.txt").write_text(f"commit {'a' * 40}\nAuthor: Z <z@example.org>\n\n    Add {SECRET}\n")
    local_index.add(tmp_path / "log.txt", name="log")
    local_index.add(repo.path)
    assert len(segments(local_index)) == 1 and holders(local_index)
    local_index.remove("log")
    assert holders(local_index) == set() and local_index.check() == []


@pytest.mark.parametrize("is_blacked_out", [False, True])
def test_a_saved_log_that_lost_it(repo, local_index, tmp_path, is_blacked_out):
    log = tmp_path / "log.txt"
    log.write_text(repo.git("log"))
    local_index.add(log, name="log")
    large = segments(local_index)
    leak(repo)
    log.write_text(repo.git("log"))
    local_index.refresh("log")
    assert holders(local_index) and large < segments(local_index)
    local_index.rebuild()
    log.write_text(repo.git("log").replace(SECRET, "xxx") if is_blacked_out else repo.git("log", "main~"))
    local_index.refresh("log")
    assert holders(local_index) == set()


def test_lines_go_with_the_message_even_if_no_lines_are_read_afterwards(repo, local_index, monkeypatch):
    leak(repo)
    local_index.add(repo.path, diffs=True)
    force(repo)
    monkeypatch.setattr("indexer.indexing.update.update_diffs", lambda *_: [])
    local_index.refresh("harbour")
    assert holders(local_index) == set() and local_index.check() == []


def test_lines_that_were_being_read_meanwhile_are_not_stored(repo, local_index):
    def drop_it(name, stage, done, total):
        if stage == "reading diffs" and done == total:
            force(repo)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("indexer.indexing.update.update_diffs", lambda *_: [])
                Index(local_index.location).refresh("harbour")

    leak(repo)
    with pytest.raises(IndexUnavailableError, match="Another writer"):
        local_index.add(repo.path, diffs=True, progress=drop_it)
    assert holders(local_index) == set()


def test_the_next_refresh_finishes_for_one_that_was_killed(repo, local_index, tmp_path):
    leak(repo)
    local_index.add(repo.path.as_uri(), diffs=True)
    force(repo)
    trial = tmp_path / "trial"
    shutil.copytree(local_index.location, trial)
    for moment in range(1, len(strike(trial, ["index"])[2]), 5):
        shutil.rmtree(trial)
        shutil.copytree(local_index.location, trial)
        assert strike(trial, ["index"], "kill", moment)[0] < 0
        (index := Index(trial)).refresh("harbour")
        assert holders(index) == set() and not is_in_the_clone(index)


@pytest.mark.parametrize("lost", ["commit", "branch", "tag"])
def test_the_clone_of_a_url_loses_the_objects_whatever_git_would_keep(repo, local_index, lost):
    if lost == "tag":
        repo.git("-c", "user.name=T", "-c", "user.email=t@example.org", "tag", "-m", SECRET, "v1.0.0")
    else:
        leak(repo, on="main" if lost == "commit" else "topic", parents=[repo.tip()])
    local_index.add(repo.path.as_uri())
    assert is_in_the_clone(local_index)
    for setting in ("core.logAllRefUpdates always", "gc.cruftPacks true", "gc.bigPackThreshold 1"):
        git(clone_of(local_index), "config", *setting.split())
    for pack in clone_of(local_index).glob("objects/pack/*.pack"):
        pack.with_suffix(".keep").touch()
    if lost == "tag":
        repo.tag("v1.0.0")
    elif lost == "commit":
        force(repo)
    else:
        repo.git("branch", "-D", "topic")
    assert local_index.refresh("harbour")["warnings"] == []
    assert not is_in_the_clone(local_index) and holders(local_index) == set()
    git(clone_of(local_index), "fsck")


def test_an_ordinary_fetch_does_not_pack_the_clone_anew(repo, local_index):
    repo.commit("Try a thing", on="topic", parents=[repo.tip()])
    local_index.add(repo.path.as_uri())
    packs = set(clone_of(local_index).glob("objects/pack/*.pack"))
    force(repo, "topic")
    repo.git("branch", "-D", "topic")
    repo.commit("Oil the winch")
    local_index.refresh("harbour")
    assert set(clone_of(local_index).glob("objects/pack/*.pack")) == packs


def test_a_clone_without_contents_is_replaced_and_read_again(repo, local_index, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit("Oil the winch", {"OWNERS": "labels: [sig/node]", "NEWS": "* Winches turn.\n", "winch.c": "oil();"})
    local_index.add(repo.path.as_uri())
    fresh = everything(local_index)
    folder = clone_of(local_index)
    shutil.rmtree(folder)
    repo.git("clone", "--quiet", "--bare", "--filter=blob:none", repo.path.as_uri(), folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("indexer.git.cloning.lacks_contents", lambda _: False)
        local_index.refresh("harbour")
    assert titles(local_index, "sig:node") == []
    local_index.refresh("harbour")
    assert everything(local_index) == fresh and titles(local_index, "sig:node")
    assert not open_engine(local_index.location, named=True).snapshot().refs("harbour").is_partial
