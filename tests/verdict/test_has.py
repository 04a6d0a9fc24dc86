"""`has`, `included:`, `missing`, advisories and follow-ups."""

import pytest

from indexer import QueryError

from ..support import Repo, everything, titles

CVE = "CVE-2031-12345"


@pytest.fixture
def forked(repo):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    return repo


def release(repo, index, patch="v1.0.1"):
    repo.tag(patch, "release-1.0")
    repo.tag("v1.1.0")
    index.add(repo.path)


@pytest.mark.parametrize(
    ("ref", "version", "reason", "upgrade"),
    [
        ("#11", "1.0.0", "predates", "v1.0.1"),
        ("#11", "v1.0.1", "present", None),
        ("#12", "HEAD", "present", None),
        ("#15", "release-1.0", "not-found", "v1.1.0"),
        ("#13", "v1.1.0-rc.1", "present", None),
        ("#13", "1.1.0", "reverted", None),
    ],
)
def test_the_answer_its_reason_and_the_upgrade(story_index, ref, version, reason, upgrade):
    answer = story_index.has(ref, version)
    assert (answer["has"], answer["reason"], answer["upgrade"]) == (reason == "present", reason, upgrade)
    assert (answer["reverted_by"] or {}).get("pr") == (14 if reason == "reverted" else None)


@pytest.mark.parametrize("version", ["v1.0.0", "v1.0.1", "v1.1.0-rc.1", "v1.1.0", "release-1.0", "main"])
def test_the_qualifier_agrees_with_has_for_every_record(story_index, version):
    every = everything(story_index)
    having = {found for found in every if story_index.has(found, version)["has"]}
    assert everything(story_index, f"included:{version}").keys() == having
    assert everything(story_index, f"-included:{version}").keys() == every.keys() - having


def test_a_number_of_two_projects_is_settled_by_the_version_or_refused(tmp_path, index):
    for name, tags in (("north", ["v1.0.0", "v2.0.0"]), ("south", ["v1.0.0"])):
        repo = Repo(tmp_path / name)
        repo.commit(f"Light the {name} lantern (#7)")
        for tag in tags:
            repo.tag(tag)
        index.add(repo.path)
    assert index.has("#7", "2.0.0")["change"]["source"] == "north"
    with pytest.raises(QueryError, match=r"(?s)2 unrelated.*north:.*south:"):
        index.has("#7", "1.0.0")
    with pytest.raises(QueryError, match="repo:north or repo:south"):
        index.missing("main")
    with pytest.raises(QueryError, match="--source north or --source south"):
        index.audit("1.0.0")
    assert index.audit("1.0.0", source="south")["source"] == "south"


def test_an_advisory_makes_one_change_of_its_fixes(forked, index):
    forked.commit(f"Check the length ({CVE})", {"parse.c": "new"})
    copy = forked.commit(f"Stop an overflow\n\nFixes {CVE.lower()}", {"parse.c": "old"}, on="release-1.0")
    forked.commit(f"Describe {CVE}", {"docs/security.md": "text"})
    release(forked, index)
    (story,) = index.show(CVE)
    assert (story["shipped_in"], story["advisories"]) == (["v1.0.1", "v1.1.0"], [CVE])
    assert [(link["hash"], link["evidence"]) for link in story["backports"]] == [(copy, "advisory")]
    assert index.has(CVE, "1.0.1")["via"]["hash"] == copy and index.has(CVE, "1.0.0")["upgrade"] == "v1.0.1"
    assert len(titles(index, "is:security")) == 3


def test_a_commit_that_only_documents_an_advisory_is_not_its_fix(forked, index):
    forked.commit(f"Describe {CVE}", {"SECURITY.md": "text"})
    release(forked, index)
    with pytest.raises(QueryError, match="change no code"):
        index.has(CVE, "1.1.0")


def test_an_advisory_that_only_a_tag_names(forked, index):
    forked.commit("Merge from the private fork", on="release-1.0")
    forked.git(
        "-c", "user.name=T", "-c", "user.email=t@example.org", "tag", "-m", f"Fixes {CVE}", "v1.0.1", "release-1.0"
    )
    assert index.add(forked.path)["records"] == 2
    assert index.has(CVE, "1.0.1")["named_by_tag"] == "v1.0.1"
    assert index.has(CVE, "1.0.0")["upgrade"] == "v1.0.1"


def test_a_fix_in_two_parts_is_there_once_both_are(forked, index):
    forked.commit(f"Check the length ({CVE})", {"parse.c": "1"}, on="release-1.0")
    forked.tag("v1.0.1", "release-1.0")
    forked.commit(f"Check the other length ({CVE})", {"read.c": "1"}, on="release-1.0")
    release(forked, index, "v1.0.2")
    assert [index.has(CVE, version)["has"] for version in ("1.0.1", "1.0.2")] == [False, True]


@pytest.mark.parametrize(
    ("text", "is_link"),
    [
        ('Fixes: {hash:.12} ("Cap the ballast")', True),
        ("Follow-up to {hash:.8}", True),
        ("A regression from #10.", True),
        ("The leak was introduced\nin commit {hash}", True),
        ("#10 introduced a bug in the pump.", True),
        ("Fixes #10", False),
        ("As in {hash:.8}, and see #10.", False),
    ],
)
def test_what_makes_a_follow_up(repo, local_index, text, is_link):
    first = repo.commit("Cap the ballast (#10)")
    second = repo.commit(f"Count in tonnes\n\n{text.format(hash=first)}")
    local_index.add(repo.path)
    assert [link["hash"] for link in local_index.show(first)[0]["follow_ups"]] == [second] * is_link
    assert titles(local_index, "is:follow-up") == ["Count in tonnes"] * is_link
    assert titles(local_index, "has:follow-up") == ["Cap the ballast (#10)"] * is_link


def test_the_missing_commits_can_be_picked_and_are_then_not_missing(forked, index):
    def missing():
        index.add(forked.path)
        return index.missing("release-1.0", fold=False)["changes"]

    def pick(*commits):
        forked.git("-c", "user.name=T", "-c", "user.email=t@example.org", "cherry-pick", "-x", *commits)

    forked.pull(1, "Oil the winch")
    capped = forked.commit("Cap the ballast", {"ballast": "cap"})
    forked.commit(f"Count in tonnes\n\nFollow-up to {capped}", {"ballast": "tonnes"})
    forked.pull(2, "Cache the tide")
    forked.pull(3, "Undo", branch="revert-2-work", commits=[f"Undo\n\nThis reverts commit {forked.tip()}."])
    forked.git("checkout", "--force", "release-1.0")
    pick(capped)
    changes = missing()
    assert [(each["title"], each["mends_the_branch"]) for each in changes] == [
        ("Count in tonnes", True),
        ("Oil the winch", False),
    ]
    pick(*(each["hash"] for each in changes))
    assert missing() == [] and index.missing("release-1.0")["total"] == 0
