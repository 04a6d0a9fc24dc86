"""A release branch, and changes of the main line that go onto it in different ways."""

import subprocess

import pytest

from indexer import Index

from ...support import IDENTITY, Repo, git

GIT_VERSION = tuple(map(int, git(".", "version").split()[2].split(b".")[:2]))
needs_merge_tree = pytest.mark.skipif(GIT_VERSION < (2, 38), reason="needs git 2.38")


def build_backlog(path):
    repo, lines = Repo(path), [f"line {number}\n" for number in range(40)]

    def edit(title, at, *new, **files):
        lines[at : at + 1] = new
        repo.named[title] = repo.commit(title, {"dock.py": "".join(lines), **files})

    repo.commit("Start", {"dock.py": "".join(lines), "LOG": "start\n", ".gitattributes": "LOG merge=union\n"})
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    repo.commit("Prepare the release", {"LOG": "start\nrelease\n", "VERSION": "1.0.1\n"}, on="release-1.0")
    repo.tag("v1.0.1", "release-1.0")
    edit("Rename the berth", 5, "berth\n")
    edit("Paint a far corner", 20, "paint\n")
    edit("Widen the berth", 5, "wide berth\n")
    edit("fix: guard the berth", 5, "wide berth, guarded\n")
    edit("fix: tie the rope", 12, "rope\n", LOG="start\nrope\n")
    edit("Drop a line", 30)
    edit("fix: mend beside the gap", 30, "mended\n")
    repo.named["fix: set the version"] = repo.commit("fix: set the version", {"VERSION": "2.0\n"})
    repo.named[7] = repo.pull(7, "fix: light the lamp", commits=["Add a wick"], files={"lamp.py": "wick\n"})
    repo.commit("Stop the union", {".gitattributes": None})
    repo.git("checkout", "--quiet", "--force", "main")
    return repo


def really_applies(repo, work, command):
    """Runs it in a new clone, on the release branch."""
    git(repo.path, "clone", "--quiet", "--branch", "release-1.0", ".", work)
    return subprocess.run(["git", *IDENTITY, *command.split()[1:]], cwd=work, capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def backlog(tmp_path_factory):
    return build_backlog(tmp_path_factory.mktemp("picks") / "harbour")


@pytest.fixture(scope="session")
def backlog_index(backlog, new_location):
    index = Index(new_location())
    index.add(backlog.path)
    return index
