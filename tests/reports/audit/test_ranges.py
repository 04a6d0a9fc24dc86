"""Which releases an advisory speaks of, and what it says of them."""

import json

import pytest

from indexer import Index

from ...support import everything, git
from .conftest import FIXED, FLAWED, HOME, advisory, by_semver, events


def by_commits(*names_and_commits, repo=HOME, **more):
    return {"ranges": [{"type": "GIT", "repo": repo, "events": events(*names_and_commits)}], **more}


def test_an_introduced_after_a_fixed_opens_a_git_range_again(released, states):
    at = released("v1.0.0", "v1.0.1", "v2.0.0", "v2.0.1")
    twice = by_commits("introduced", "0", "fixed", at["v1.0.1"], "introduced", at["v2.0.0"], "fixed", at["v2.0.1"])
    assert states("v1.0.0 v1.0.1 v2.0.0 v2.0.1", twice) == "absent present partly present"


@pytest.mark.parametrize("kind", ["GIT", "SEMVER"])
def test_a_flaw_that_came_back_is_not_mended_by_its_first_fix(repo, released, states, kind):
    repo.commit("Start", {"src/moor.c": FLAWED})
    released("v1.0.0")
    fix = repo.commit("Bound the copy (PYSEC-2099-1)", {"src/moor.c": FIXED})
    at = released("v1.0.1", "v2.0.0")
    repo.commit("Go on")
    again = {
        "GIT": by_commits("introduced", "0", "fixed", fix, "introduced", at["v2.0.0"]),
        "SEMVER": by_semver("harbour", "introduced", "0", "fixed", "1.0.1", "introduced", "2.0.0", ecosystem="npm"),
    }
    assert states("v1.0.0 v1.0.1 v2.0.0 main", again[kind]) == "absent present absent unknown"


def test_a_release_is_from_before_a_flaw_that_was_written_earlier_and_landed_later(repo, released, states):
    written = repo.clock
    released("v1.0.0")
    repo.commit("Mend the pier", on="release-1.0", parents=[repo.tip()])
    repo.tag("v1.0.1", "release-1.0")
    cause = repo.commit("Show arrivals", authored=written)
    released("v1.1.0")
    assert states("v1.0.0 v1.0.1 v1.1.0", by_commits("introduced", cause)) == "unaffected unknown absent"


def test_listed_versions_count_with_no_package(released, states):
    at = released("v1.0.0", "v1.1.0", "v1.2.0", "v1.3.0")
    ours = by_commits("introduced", "0", "last_affected", at["v1.0.0"], versions=["v1.1.0", "1.2"])
    anothers = by_commits("introduced", "0", repo="https://github.com/example/wharf", versions=["v1.3.0"])
    assert states("v1.0.0 v1.1.0 v1.2.0 v1.3.0", ours, anothers) == "absent absent absent present"


def test_a_project_may_name_itself_for_the_whole_entry(released, states):
    released("harbour-1_0_0", "harbour-1_1_0")
    unnamed = {"ranges": [{"type": "SEMVER", "events": events("introduced", "1.0", "fixed", "1.1.0")}]}
    assert states("1.0.0 1.1.0", unnamed, database_specific={"package": "harbour"}) == "absent present"


def test_a_pre_release_of_zero_comes_before_its_release(released, states):
    released("v1.0.0", "v1.1.0", "v1.1.1")
    crate = by_semver("harbour", "introduced", "1.1.0-0", "fixed", "1.1.1", ecosystem="crates.io")
    assert states("v1.0.0 v1.1.0 v1.1.1", crate) == "unaffected absent present"


def test_a_hash_in_the_place_of_a_version_fixes_nothing(released, states):
    released("v1.0.0", "v9.0.0")
    careless = by_semver("harbour", "introduced", "0", "fixed", "2fa1c0ffee", ecosystem="npm", versions=["1.0.0"])
    assert states("v1.0.0 v9.0.0", careless) == "absent unknown"


@pytest.mark.parametrize("root", ["github.com/example/harbour", "example.org/x/harbour"])
def test_a_go_module_in_a_folder_has_its_own_tags(repo, released, states, root):
    repo.commit("Start", {"go.mod": f"module {root}/v2\n", "sdk/go.mod": f"module {root}/sdk\n"})
    released("v2.0.0", "sdk/v0.1.0", "v2.1.0", "sdk/v0.2.0", "v2.2.0")
    sdk = by_semver(f"{root}/sdk/client", "introduced", "0", "fixed", "0.2.0")
    assert states("sdk/v0.1.0 sdk/v0.2.0 v2.0.0 v2.2.0", sdk) == "absent present unknown present"


def test_a_module_that_is_tagged_with_the_project_speaks_for_its_releases(repo, released, states):
    for tag, commit in released("v1.0.0", "v1.1.0", "v1.2.0").items():
        repo.tag(f"src/{tag}", commit)
    module = by_semver("github.com/example/harbour/src", "introduced", "0", "fixed", "1.2.0")
    assert states("v1.1.0 src/v1.1.0 v1.2.0", module) == "absent absent present"


def test_go_may_know_a_release_by_its_other_name(repo, released, states):
    for tag, commit in released("v2.50.0", "v2.51.0", "v2.52.0").items():
        repo.tag(tag.replace("v2", "v0"), commit)
    module = by_semver("github.com/example/harbour", "introduced", "0.51.0", "fixed", "0.52.0")
    assert states("v2.50.0 v2.51.0 v0.51.0 v2.52.0", module) == "unaffected absent absent present"


def test_a_vanity_path_is_joined_through_go_mod(index, repo, released, database, command):
    repo.commit("Start", {"go.mod": "// The harbour.\nmodule example.org/x/harbour // since 2099\n"})
    released("v0.1.0", "v0.2.0")
    ours, other = (
        advisory(f"GO-2099-{number}", affected=[by_semver(path, "introduced", "0", "fixed", "0.2.0")])
        for number, path in enumerate(["example.org/x/harbour", "example.org/x/harbourmaster"])
    )
    list(index.update([repo.path, database(ours, other)]))
    assert [each["ids"] for each in index.audit("v0.1.0")["advisories"]] == [["GO-2099-0"]]
    repo.git("config", "uploadpack.allowFilter", "true")
    git(command.cwd, "clone", "--quiet", "--bare", "--filter=blob:none", repo.path.as_uri(), "partial.git")
    command("index", "partial.git", database())
    assert "lacks the go.mod" in command("audit", "v0.1.0", status=2).stderr


@pytest.mark.parametrize(
    ("bound", "expected"),
    [("< 2.4.0", "absent unknown unknown"), ("<= 2.4.0", "absent absent unknown"), ("soon", "absent absent absent")],
)
def test_past_its_last_known_version_a_database_does_not_know(released, states, bound, expected):
    released("v1.0.0", "v1.0.1", "v2.3.0", "v2.4.0", "v2.5.0")
    older = by_semver("harbour", "introduced", "0", "fixed", "1.0.1", ecosystem="npm")
    specific = {"last_known_affected_version_range": bound}
    endless = by_semver("harbour", "introduced", "2.0.0", ecosystem="npm", database_specific=specific)
    assert states("v1.0.1 v2.3.0 v2.4.0 v2.5.0", older, endless) == f"present {expected}"


def test_there_the_code_decides_or_another_database(harbour, database, local_index):
    endless = advisory(events=("introduced", "1.0.0"), links=[("FIX", f"{HOME}/commit/{harbour.named['fix']}")])
    endless["affected"][0] |= {
        "versions": ["1.0.0"],
        "database_specific": {"last_known_affected_version_range": "<1.0.1"},
    }
    list(local_index.update([harbour.path, database(endless)]))
    assert [local_index.audit("v1.1.0")[key] for key in ("all_clear", "warnings")] == [True, []]
    knowing = advisory("PYSEC-2099-2", aliases=["PYSEC-2099-1"])
    list(local_index.update([database(endless | {"references": []}, knowing)]))
    assert local_index.has("PYSEC-2099-1", "v1.1.0")["reason"] == "database"


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
@pytest.mark.parametrize(
    ("withdrawn_at", "checked"), [("2099-01-01T00:00:00.5Z", 0), ("2099-01-01T01:00:00+02:00", 1), ("some day", 1)]
)
def test_of_two_entries_with_one_id_the_later_stands(local_index, harbour, tmp_path, names, withdrawn_at, checked):
    files = [tmp_path / f"{name}.json" for name in names]
    files[0].write_text(json.dumps(advisory()))
    files[1].write_text(json.dumps(advisory(modified=withdrawn_at, withdrawn=withdrawn_at)))
    list(local_index.update([harbour.path, *sorted(files)]))
    assert local_index.audit("v1.0.0")["checked"] == checked


@pytest.mark.parametrize("way", ["commit", "pull", "range"])
def test_the_refresh_that_brings_a_fix_joins_its_advisory(local_index, harbour, database, tmp_path, way):
    late = harbour.commit(
        "Check the fare (#77)", {"src/fare.c": "int fare = add(a);\n"}, on=None, parents=[harbour.tip()]
    )
    early = {
        "commit": advisory(affected=[], links=[("FIX", f"{HOME}/commit/{late}")]),
        "pull": advisory(affected=[], links=[("FIX", f"{HOME}/pull/77")]),
        "range": advisory(affected=[by_commits("introduced", "0", "fixed", late, repo="https://example.org/a/mirror")]),
    }
    list(local_index.update([harbour.path, database(early[way])]))
    harbour.git("update-ref", "refs/heads/main", late)
    local_index.refresh("harbour")
    fresh = Index(tmp_path / "fresh")
    list(fresh.update([harbour.path, database()]))
    assert everything(local_index) == everything(fresh)
    assert local_index.has("PYSEC-2099-1", "main")["has"]
