"""How an audit reads the files: once for all advisories, and for a bump only where the index cannot tell."""

import gc
import os
import shutil

import pytest

from indexer.lookup.relatives import Relatives

from .conftest import FIXED, FLAWED


@pytest.fixture
def log(tmp_path, monkeypatch):
    """A file that gets the name of each command of git that is run."""
    log, wrapper = tmp_path / "runs.txt", tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho "$3" >> {log}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    return log


def test_more_advisories_take_no_more_runs_of_git(local_index, repo, log):
    repo.commit("Start", {f"src/moor{number}.c": FLAWED for number in range(8)})

    def readings_after(numbers):
        for number in numbers:
            repo.commit(f"Bound copy {number} (CVE-2099-000{number})", {f"src/moor{number}.c": FIXED})
        list(local_index.update([repo.path]))
        log.write_text("")
        audit = local_index.audit("main")
        assert (audit["checked"], audit["all_clear"]) == (numbers.stop, True)
        return [command for command in log.read_text().split() if command in ("cat-file", "diff-tree")]

    few = readings_after(range(2))
    assert "diff-tree" in few and readings_after(range(2, 8)) == few


def test_a_branch_lacks_a_bump_by_its_manifest_whatever_it_vendors(local_index, repo):
    def rope(version, code):
        return {"go.mod": f"module ferry\nrequire example.org/rope {version}\n", "vendor/rope/moor.c": code}

    repo.commit("Start", rope("v1.0.0", FLAWED))
    repo.commit("Patch our copy", {"vendor/rope/moor.c": FIXED}, on="acme", parents=[repo.tip()])
    repo.commit("Bump rope to 1.0.1\n\nThis fixes CVE-2099-0001 and CVE-2099-0002.", rope("v1.0.1", FIXED))
    repo.commit("Go on")
    local_index.add(repo.path)
    bumps = local_index.audit("acme")["dependencies"]
    assert [(each["ref"], each["code"]) for each in bumps] == [(f"CVE-2099-000{n}", "as-before") for n in (1, 2)]
    assert local_index.audit("main")["dependencies"] == []


def test_a_bump_that_a_branch_has_takes_no_walk_of_the_history(local_index, repo, log):
    rope = "module ferry\nrequire example.org/rope {}\n"
    repo.commit("Start", {"go.mod": rope.format("v1.0.0")})
    repo.commit("Take in the news", {"go.mod": rope.format("v1.2.0")}, on="acme", parents=[repo.tip()])
    repo.commit("Bump rope to 1.0.1 for CVE-2099-0001", {"go.mod": rope.format("v1.0.1")})
    local_index.add(repo.path, diffs=False)
    log.write_text("")
    assert local_index.audit("acme")["dependencies"] == [] and "merge-base" not in log.read_text()
    assert local_index.has("CVE-2099-0001", "acme")["has"] and "merge-base" in log.read_text()


def test_what_an_audit_keeps_goes_with_the_state_of_the_index(local_index, harbour, flaw, database):
    def kept():
        gc.collect()
        fix = harbour.named["fix"]
        return [each for each in gc.get_objects() if type(each) is Relatives and each.origin.hash == fix]

    list(local_index.update([harbour.path, database(flaw)]))
    others = len(kept())
    assert local_index.audit("v1.1.0")["all_clear"] and len(kept()) > others
    harbour.commit(f'Revert "Some fixes"\n\nThis reverts commit {harbour.named["fix"]}.', {"src/moor.c": FLAWED})
    local_index.refresh("harbour")
    local_index.search("fixes")
    assert len(kept()) <= others
    assert local_index.audit("main")["advisories"][0]["reverted_by"]["hash"] == harbour.tip()
