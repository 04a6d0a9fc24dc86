"""`has` exits with 0 or 1 only when it knows."""

import os
import subprocess
import sys
from functools import partial

import pytest

from indexer import Index, IndexUnavailableError, QueryError

from ..processes import capped, held_lock
from ..support import IDENTITY, Command, Repo, git


@pytest.fixture
def reverted(dex, repo):
    """The index is from before the revert."""
    repo.tag("v1.0.0")
    dex("has", "v1.0.0", "--in", "HEAD")
    repo.git(*IDENTITY, "revert", "--no-edit", "HEAD")
    return dex


def test_a_locked_index_that_is_behind_gives_no_verdict(reverted, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr("indexer.own_clone.clone._VERDICT_PATIENCE_SECONDS", 0)
    index = Index.at_hand()
    with held_lock(repo.path / ".git" / "commitdex" / "index"):
        for version in ("HEAD", "main", "HEAD~0", "1.0.0"):
            for ask in (
                partial(index.has, "v1.0.0", version),
                partial(index.audit, version),
                partial(index.missing, version),
                partial(index.picks, version, [repo.tip()]),
                partial(index.search, version=version),
            ):
                with pytest.raises(IndexUnavailableError, match="locked"):
                    ask()
    assert index.has("v1.0.0", "HEAD")["reason"] == "reverted"


@pytest.mark.parametrize("is_built", [True, False])
def test_has_waits_for_another_writer_when_the_change_is_new_too(repo, monkeypatch, is_built):
    def release_once_it_waits(name, stage, done, total):
        if stage == "waiting for another writer":
            lock.close()

    repo.commit("Moor the ferry")
    monkeypatch.chdir(repo.path)
    if is_built:
        Index.at_hand().search("ferry")
    else:  # a first build may take longer than a verdict's patience
        monkeypatch.setattr("indexer.own_clone.clone._VERDICT_PATIENCE_SECONDS", 0)
    repo.commit("Add the buoy")
    with held_lock(repo.path / ".git" / "commitdex" / "index") as lock:
        verdict = Index.at_hand(progress=release_once_it_waits).has("HEAD", "HEAD")
    assert verdict["has"] and not verdict["warnings"]


def test_an_index_that_cannot_be_written_gives_no_verdict(reverted):
    assert "Cannot write" in reverted("has", "v1.0.0", "--in", "HEAD", status=2, preexec_fn=capped(FSIZE=500)).stderr


def test_nor_does_one_that_was_named(repo, index):
    fix = repo.commit("Fix the winch")
    index.add(repo.path)
    repo.commit(f"Undo\n\nThis reverts commit {fix}.")
    with pytest.raises(QueryError, match="main has moved"):
        index.has(fix, "main")
    repo.path.rename(repo.path.with_name("away"))
    assert "cannot be read here" in index.has(fix, "main")["warnings"][0]


def test_in_a_clone_any_revision_will_do(reverted, repo):
    repo.git(*IDENTITY, "commit", "--allow-empty", "-m", "Feed the gulls")
    again = f"Again\n\nThis reverts commit {repo.git('rev-parse', 'main~')}."
    loose = repo.commit(again, {"src/lantern.py": "wick = 1\n"}, on=None, parents=[repo.tip()])
    statuses = {"v1.0.0^": 1, "HEAD~2": 0, "HEAD~": 1, "v1.0.0^{}": 0, loose[:10]: 0, "HEAD~9": 2, "v1.0.0..": 2}
    asked = {version: reverted("has", "v1.0.0", "--in", version, status=None).returncode for version in statuses}
    assert asked == statuses
    assert reverted.json("search", "range:HEAD~3..HEAD~1")["total"] == 2
    assert reverted.json("missing", "HEAD~1")["changes"][0]["title"] == "Feed the gulls"


@pytest.mark.parametrize("version", ["v1.1.0^", "v1.1.0~", "v1.1.0^{}", "v1.1.0@{1}", "v1.1.0..", "v1.1.0!", "1.1.0+x"])
def test_elsewhere_a_revision_is_refused(story_index, version):
    with pytest.raises(QueryError, match=r"Only in a clone|does not know"):
        story_index.has("#15", version)


def test_a_build_is_a_version_of_its_own(repo, index):
    for tag in ("v1.27.3+k3s1", "v1.27.3+k3s2"):
        last = repo.commit(f"Build {tag}")
        repo.tag(tag)
    index.add(repo.path)
    assert [index.has(last, version)["has"] for version in ("1.27.3+k3s1", "1.27.3+k3s2")] == [False, True]
    with pytest.raises(QueryError, match="could be"):
        index.has(last, "1.27.3")


def test_digits_that_could_be_a_hash_or_a_pull_request(repo, index):
    commits = repo.commits([f"Step {number}" for number in range(60)])
    lower, *_, higher = sorted(commit[:4] for commit in commits if commit[:4].isdecimal() and commit[0] != "0")
    repo.tag("v1.0.0")
    repo.commit(f"Fix the winch (#{lower})")
    repo.commit(f"Oil the winch (#{int(higher) - 1})")
    index.add(repo.path)
    with pytest.raises(QueryError, match=f"ambiguous.*'#{lower}'"):
        index.has(lower, "v1.0.0")
    assert not any(index.has(f"{sign}{lower}", "v1.0.0")["has"] for sign in ("#", "PR #", "pr ", "pull request #"))
    assert index.has(higher, "v1.0.0")["has"]
    repo.commit(f"Wax the winch (#{int(higher) + 1})")  # so one of that number may have left no trace
    index.add(repo.path)
    with pytest.raises(QueryError, match="ambiguous"):
        index.has(higher, "v1.0.0")


def test_a_branch_is_called_one(repo, command):
    repo.commit("Start")
    repo.tag("7.0.0")
    repo.git("branch", "7.0")
    fix, later = (repo.commit(title, on="7.0") for title in ("Fix the winch", "Oil the winch"))
    repo.tag("7.0.1", fix)
    command("index", repo.path)
    done = command("has", fix, "--in", "7.0")
    assert done.stdout.startswith("Yes. The branch 7.0 has it. Its releases have it from 7.0.1 on.")
    assert command.json("has", fix, "--in", "7.0")["warnings"] == [done.stderr.removeprefix("commitdex: ").strip()]
    assert "The release 7.0.0 does not have it" in done.stderr
    assert "No stable release of it does yet" in command("has", later, "--in", "7.0").stdout


def test_no_failure_reads_as_a_yes_or_a_no(reverted):
    broken = "import indexer.cli, indexer.verdict.in_ref as h; h.has = None; indexer.cli.main()"
    options = {"cwd": reverted.cwd, "env": reverted.env}
    done = subprocess.run([sys.executable, "-c", broken, "has", "HEAD", "--in", "HEAD"], capture_output=True, **options)
    assert done.returncode == 2 and b"Unexpected failure" in done.stderr and b"Traceback" not in done.stderr
    reading, writing = os.pipe()
    os.close(reading)
    for version, status in (("nowhere", 2), ("HEAD", 1)):
        assert reverted.start("has", "v1.0.0", "--in", version, stdout=writing, stderr=writing).wait() == status


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """Its default branch has a name that no list knows."""
    repo = Repo(tmp_path_factory.mktemp("upstream") / "harbour")
    repo.commit("Start", {"dock.py": "old = 1\n"}, on="tideway")
    for minor in (0, 1):
        repo.tag(f"v1.{minor}.0", "tideway")
        repo.git("branch", f"1.{minor}", "tideway")
        repo.commit(f"Prepare the line 1.{minor}", on=f"1.{minor}")
        repo.git("branch", f"a{minor}", "tideway")
        repo.commit(f"Try idea {minor}", on=f"a{minor}")
        repo.commit(f"Fix winch {minor} (#1{minor})", {"winch.py": f"turns = {minor}\n"}, on="tideway")
    repo.git("branch", "1.2", "tideway")
    repo.commit("Light the lantern (#12)", on="tideway")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return repo


def checkout(upstream, folder, runner, branch, depth):
    """With the commands of actions/checkout, or of GitLab's runner."""
    commit, job = upstream.tip(branch), Repo(folder)
    job.git("remote", "add", "origin", upstream.path.as_uri())
    job.git("config", "remote.origin.followRemoteHEAD", "never")  # as before git 2.48
    everything = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"]
    limit = [f"--depth={depth}"] if depth else []
    if runner == "github":
        refspecs = ["--no-tags", f"+{commit}:refs/remotes/origin/{branch}"] if depth else everything
        job.git("-c", "protocol.version=2", "fetch", "--prune", "--no-recurse-submodules", *limit, "origin", *refspecs)
        job.git("checkout", "--force", "-B", branch, f"refs/remotes/origin/{branch}")
    else:
        refspecs = [f"+refs/heads/{branch}:refs/remotes/origin/{branch}"] if depth else everything
        job.git("fetch", "origin", f"+{commit}:refs/pipelines/7", *refspecs, *limit, "--prune", "--quiet")
        job.git("checkout", "-f", "-q", commit)
    return Command("", cwd=folder)


@pytest.mark.parametrize("runner", ["github", "gitlab"])
@pytest.mark.parametrize("branch", ["tideway", "1.0", "a1"])
def test_a_whole_ci_checkout_finds_the_main_line(upstream, tmp_path, runner, branch):
    answer = checkout(upstream, tmp_path / "job", runner, branch, 0).json("missing", "1.0")
    assert answer["main"].removeprefix("origin/") == "tideway" and "was taken for the main" in answer["warnings"][0]
    assert [change["pr"] for change in answer["changes"]] == [10, 11, 12]


@pytest.mark.parametrize("runner", ["github", "gitlab"])
def test_a_shallow_ci_checkout_says_what_it_cannot_see(upstream, tmp_path, runner):
    dex = checkout(upstream, tmp_path / "job", runner, "tideway", 2)
    assert "git fetch --unshallow" in dex("has", "v1.0.0", "--in", "HEAD", status=2).stderr
    git(dex.cwd, "fetch", "--depth=1", "origin", "tag", "v1.0.0")
    for arguments in (("has", "v1.0.0", "--in", "HEAD"), ("has", "#10", "--in", "HEAD"), ("show", "dock.py:1")):
        assert "git fetch --unshallow" in dex(*arguments, status=2).stderr
    seen = dex.json("has", "#11", "--in", "HEAD")
    assert seen["has"] and "shallow" in seen["warnings"][0]
    git(dex.cwd, "fetch", "--unshallow", "--tags")
    assert dex.json("has", "v1.0.0", "--in", "HEAD")["warnings"] == []


def test_a_cut_that_may_hide_a_revert_gives_no_yes(repo, tmp_path):
    fix = repo.commit("Fix the winch")
    repo.git("branch", "side")
    for title in (f"Undo\n\nThis reverts commit {fix}.", "Sweep the deck"):
        side = repo.commit(title, on="side")
    repo.commit("Merge branch 'side'", parents=[fix, side])
    repo.git("clone", "--quiet", "--depth=2", repo.path.as_uri(), tmp_path / "job")
    assert "shallow" in Command("", cwd=tmp_path / "job")("has", fix, "--in", "HEAD", status=2).stderr


def test_an_audit_of_a_shallow_clone_is_no_all_clear(repo, tmp_path):
    repo.commits(["Start", "Go on"])
    git(tmp_path, "clone", "--quiet", "--depth=1", repo.path.as_uri(), "ci")
    done = Command("", cwd=tmp_path / "ci")("audit", "HEAD", status=2)
    assert "no all-clear" in done.stdout and "shallow" in done.stderr


@pytest.mark.parametrize(("later", "status"), [({}, 2), ({"sentry.py": "check(ticket, strict=True)\n"}, 0)])
def test_a_fix_whose_new_files_are_gone_is_there_only_if_its_lines_moved(repo, command, later, status):
    repo.commit("Start")
    fix = repo.commit("Guard the gate", {"guard.py": "check(ticket, strict=True)\n"})
    repo.tag("v1.0.0")
    repo.commit("Tidy", {"guard.py": None, **later})
    command("index", repo.path)
    assert command("has", fix, "--in", "1.0.0").stderr == ""
    assert ("are gone" in command("has", fix, "--in", "main", status=status).stderr) == bool(status)


@pytest.mark.parametrize(
    ("files", "status"), [(["deps/lua/bit.c"], 1), (["vendor/lua/bit.go", "go.mod"], 2), (["go.mod"], 2)]
)
def test_a_patch_to_a_vendored_copy_is_the_projects_own_fix(repo, command, files, status):
    repo.commit("Start", dict.fromkeys(files, "shift(bits, count)\n"))
    repo.tag("v1.0.0")
    repo.commit("Mend the shift (CVE-2031-12345)", dict.fromkeys(files, "shift(bits, checked(count))\n"))
    repo.tag("v1.0.1")
    command("index", repo.path)
    assert "CVE-2031-12345" in command("audit", "1.0.0", status=status).stdout
