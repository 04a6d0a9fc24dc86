"""One change in several sources: mirrors, clones, saved logs and published notes."""

import json
from itertools import permutations

import pytest

from indexer import Index, SourceError

from ..support import BANNER, Repo, everything, git, note


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """An upstream, its mirror, and the published note of their shared change."""
    folder = tmp_path_factory.mktemp("family")
    upstream, mirror = Repo(folder / "upstream"), Repo(folder / "a-mirror")
    upstream.commit("Start")
    merge = upstream.pull(5, "Oil the winch", commits=["Oil it"])
    mirror.commit("Start the mirror")
    mirror.pull(5, "Write the readme")
    mirror.tag("v0.1.0")
    trailers = [f"\n\nKubernetes-commit: {upstream.git('rev-parse', name)}" for name in ("main", "main^2")]
    copy = mirror.pull(5, "Oil the winch", trailers[0], commits=[f"Oil it{trailers[1]}"])
    mirror.tag("v0.2.0")
    published = {"commit": merge, "text": "The winch is silent.", "pr_number": 5, "sigs": ["node"], "kinds": ["bug"]}
    (folder / "notes.json").write_text(json.dumps({"5": published | {"action_required": True}}))
    return {"upstream": upstream.path, "mirror": mirror.path, "notes": folder / "notes.json", "hashes": (merge, copy)}


def state(index):
    return everything(index), sorted((hit["id"], hit["also"]) for hit in index.search(limit=0)["hits"])


def test_sources_join_alike_in_any_order(family, new_location):
    merge, copy = family["hashes"]
    states = []
    for order in permutations(("upstream", "mirror", "notes")):
        index = Index(new_location())
        for source in order:
            index.add(family[source])
        states.append(state(index))
    assert all(other == states[0] for other in states)

    (hit,) = index.search("winch")["hits"]
    assert (hit["hash"], set(hit["also"])) == (merge, {f"a-mirror:{copy}", "notes:pr5"})
    assert (hit["release_note"], hit["note_from"], hit["action_required"]) == ("The winch is silent.", "notes", True)
    assert (hit["sigs"], hit["published_sigs"], hit["kinds"]) == (["node"], ["node"], ["bug"])
    assert [record["hash"] for record in index.show(merge[:8])] == [merge, copy, None]
    assert copy in [link["hash"] for link in index.show(merge)[0]["mirrors"]]
    assert merge in [link["hash"] for link in index.show(copy)[0]["mirrors"]]
    assert sorted(record["title"] for record in index.show("#5")) == ["Oil the winch", "Write the readme"]


def test_published_notes_are_searchable_alone_and_join_a_mirror(family, index):
    index.add(family["notes"])
    (hit,) = index.search("note:silent sig:node")["hits"]
    assert (hit["pr"], hit["hash"], hit["upstream"]) == (5, None, family["hashes"][0])
    index.add(family["mirror"])
    assert [hit["hash"] for hit in index.search("note:silent sig:node")["hits"]] == [family["hashes"][1]]
    assert [entry["text"] for entry in index.notes("v0.1.0..v0.2.0")["notes"]] == ["The winch is silent."]


@pytest.mark.parametrize("removed", ["upstream", "notes"])
def test_removing_a_source_leaves_no_trace_of_it(family, new_location, removed):
    index, without = Index(new_location()), Index(new_location())
    for source in ("upstream", "mirror", "notes"):
        index.add(family[source])
        if source != removed:
            without.add(family[source])
    index.remove(removed)
    assert state(index) == state(without)


def test_a_mirrors_sync_of_several_changes_does_not_fold_them_together(tmp_path, index):
    upstream, mirror = Repo(tmp_path / "upstream"), Repo(tmp_path / "mirror")
    upstream.commit("Start")
    merges = [upstream.pull(number, f"Oil winch {number}") for number in (1, 2)]
    copies = [f"Oil winch\n\nKubernetes-commit: {upstream.git('rev-parse', f'{merge}^2')}" for merge in merges]
    mirror.commit("Start the mirror")
    mirror.pull(9, "Sync", commits=copies)
    index.add(upstream.path)
    index.add(mirror.path)
    assert sorted((hit["pr"], len(hit["also"])) for hit in index.search("winch")["hits"]) == [(1, 2), (2, 2)]


def test_numbers_of_unrelated_repositories_never_mix(tmp_path, index):
    one, two = Repo(tmp_path / "one"), Repo(tmp_path / "two")
    one.commit("Start one")
    one.pull(1, "Oil the winch")
    two.commit("Start two")
    two.pull(2, "Undo", branch="revert-1-work")
    two.pull(3, "Pick", branch="automated-cherry-pick-of-#1-old")
    index.add(one.path)
    index.add(two.path)
    (record,) = index.show("#1")
    assert (record["backports"], record["reverted_by"], record["reverted"]) == ([], [], False)


def test_the_same_merge_in_two_logs_is_one_result(tmp_path, index):
    winch = f"{BANNER} (batch tested with PRs 1, 2)\n\nOil the winch\n\n{note('NONE')}\n"
    typo = f"{BANNER}\n\nfix typo\n"
    (tmp_path / "one.txt").write_text(f"{winch}\nThe body of a plain commit.\n\n{typo}\n{typo}")
    (tmp_path / "two.txt").write_text(f"{winch}Kubernetes-commit: {'a' * 40}\n{typo}{typo}".replace("\n\n", "\n"))
    index.add(tmp_path / "one.txt")
    index.add(tmp_path / "two.txt")
    (hit,) = index.search("winch")["hits"]
    assert (hit["upstream"], len(hit["also"])) == ("a" * 40, 1)
    assert [len(hit["also"]) for hit in index.search("typo")["hits"]] == [1, 1]


@pytest.mark.parametrize("options", [(), ("--oneline",), ("--merges", "--format=%b", "--grep=Automatic")])
@pytest.mark.parametrize("log_first", [True, False])
def test_a_log_folds_into_its_repository(story, story_index, tmp_path, index, options, log_first):
    log = tmp_path / "saved.txt"
    log.write_bytes(git(story.path, "log", "--all", *options))
    for source in (log, story.path) if log_first else (story.path, log):
        index.add(source)
    assert [hit["id"] for hit in index.search(limit=0)["hits"]] == [r["id"] for r in story_index.records()]


def test_a_trailer_that_names_a_commit_of_the_same_repository(repo, index):
    first = repo.commit("Oil the winch")
    repo.commit(f"Oil the winch again\n\nKubernetes-commit: {first}")
    index.add(repo.path)
    alone = state(index)
    (repo.path.parent / "log.txt").write_text(f"{first[:9]} Oil the winch\n")
    index.add(repo.path.parent / "log.txt")
    index.remove("log")
    assert state(index) == alone and len(alone[1]) == 1


def test_forks_are_linked_once_for_all_and_equal_those_indexed_one_by_one(repo, new_location, tmp_path):
    def progress(name, stage, done, total):
        stages.append(stage)

    repo.commits(["One", "Two"])
    forks = [Repo(tmp_path / name / "harbour") for name in "abc"]
    together, apart, stages = Index(new_location()), Index(new_location()), []
    for fork in forks:
        fork.git("fetch", "--quiet", "--update-head-ok", repo.path, "main:main")
    outcomes = list(together.update([forks[0].path, tmp_path / "absent", *(fork.path for fork in forks[1:])]))
    assert [isinstance(outcome, SourceError) for outcome in outcomes] == [True, False, False, False]
    for number, fork in enumerate(forks):
        fork.commit(f"Fork {number}")
        apart.add(fork.path)
    assert [outcome["added"] for outcome in together.update(progress=progress)] == [1, 1, 1]
    assert stages == ["reading", "linking"] * 3 + ["writing"] * 3 + ["reading diffs", "learning from the code"] * 3
    assert state(together) == state(apart)


def test_a_log_of_short_hashes_relates_only_what_it_names(tmp_path, index):
    def related():
        return {name: list(info.related) for name, info in index._engine.snapshot().sources.items() if info.related}

    north, south = Repo(tmp_path / "north"), Repo(tmp_path / "south")
    (tmp_path / "log.txt").write_text(f"{north.commit('North')[:7]} North\n")
    south.commit("South")
    for source in (tmp_path / "log.txt", south.path, north.path):
        index.add(source)
    assert related() == {"log": ["north"], "north": ["log"]}
    index.remove("log")
    assert related() == {}


def test_a_merge_with_another_commits_text_run_into_it_is_still_found(repo, index, tmp_path):
    repo.commit("Start")
    for number, title in enumerate(("Fix typos", "Moor the ferry", "Fix typos", "Oil the big winch", "Light it"), 1):
        repo.pull(number, title, f"Body {number}", commits=["Work\n\nA plain body." if number in (3, 4) else "Work"])
    (tmp_path / "bodies.txt").write_bytes(git(repo.path, "log", "-8", "--format=%b"))
    index.add(repo.path)
    index.add(tmp_path / "bodies.txt")
    assert [index.show(found)[0]["original"]["pr"] for found in everything(index, "repo:bodies")] == [5, 4, 3, 2]
