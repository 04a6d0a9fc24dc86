"""People are shown and found as the main line's .mailmap names them."""

import shutil

import pytest

from indexer import Index

from ..support import everything, git, titles

OLD, NEW = "I. Wren <iw@old.example.org>", "Ida Wren <ida@example.org>"
RULE = f"{NEW} {OLD}\n"


def people(index):
    return {record["title"]: record["person"] for record in everything(index).values()}


def test_both_names_find_an_author_and_a_co_author(repo, index):
    repo.commit("Start", {".mailmap": RULE}, author=NEW)
    oiled = repo.commit("Oil", author=OLD)
    repo.commit(f"Paint\n\nCo-authored-by: {OLD}")
    index.add(repo.path)
    for query in ('author:"Ida Wren"', "author:ida", "author:ida@example.org"):
        assert titles(index, query) == ["Oil", "Paint", "Start"]
    for query in ('author:"I. Wren"', "author:iw@old.example.org"):
        assert titles(index, query) == ["Oil", "Paint"]
    [shown] = index.show(oiled)
    assert (shown["person"], shown["author"], shown["email"]) == ("Ida Wren", "Ida Wren", "ida@example.org")
    assert [each["text"] for each in index.complete("author:wren")] == ['author:"Ida Wren"']


def test_each_form_of_rule_gives_what_git_gives(repo, local_index):
    rules = [
        "# Nobody <a@x.org>",
        "Bo Birch <B@x.org> # a remark",
        "<cy@new.org> <c@x.org>\r",
        "Cy Cedar <c@x.org>",
        "Di Dogwood <di@new.org> DI <crew@x.org>",
        "The Crew <crew@x.org>",
        "First <e@x.org>",
        "  Last   <e@x.org>",
        "Fay <fay@new.org> f <f@x.org>",
        "<fay@newer.org> f <f@x.org>",
        "Empty <> <g@x.org>",
        "no address",
        "Unclosed <h@x.org",
    ]
    repo.commit("Start", {".mailmap": "\n".join(rules).encode() + b"\n\xff\n"})
    for author in [f"{letter} <{letter}@x.org>" for letter in "abcefgh"] + ["di <crew@x.org>", "ed <Crew@x.org>"]:
        repo.commit(f"Work of {author}", author=author)
    local_index.add(repo.path)
    for line in repo.git("-c", "mailmap.blob=main:.mailmap", "log", "--format=%H|%aN|%aE").split("\n"):
        commit, *expected = line.split("|")
        [shown] = local_index.show(commit)
        assert [shown["person"], shown["email"]] == expected


def test_the_guess_gives_way_to_the_mailmap(repo, local_index):
    repo.commit("Start", {".mailmap": "ida <ida@x.org> <old@x.org>\nAnn Ash <crew@x.org> ann <crew@x.org>\n"})
    authors = ["Old <old@x.org>", "ida <ida@x.org>", "Ida Wren <ida@x.org>", "ann <crew@x.org>", "Bo <crew@x.org>"]
    for author in [*authors, "max <max@x.org>", "Max Moss <max@x.org>"]:
        repo.commit(author.partition(" <")[0], author=author)
    local_index.add(repo.path)
    expected = {"Old": "ida", "ida": "ida", "Ida Wren": "ida", "ann": "Ann Ash", "Bo": "Bo", "max": "Max Moss"}
    assert people(local_index).items() >= expected.items()


def test_a_refresh_follows_each_edit_and_writes_only_whom_it_concerns(repo, index, tmp_path):
    repo.commit("Start")
    repo.commit("Oil", author=OLD)
    repo.commit(f"Paint\n\nCo-authored-by: {OLD}")
    index.add(repo.path)
    for turn, (text, name) in enumerate(
        [(RULE, "Ida Wren"), (f"Ida Moss <i@x.org> {OLD}", "Ida Moss"), (None, "I. Wren")]
    ):
        repo.commit(f"Edit the names {turn}", {".mailmap": text})
        assert index.add(repo.path)["updated"] == 2
        assert titles(index, f'author:"{name}"') == ["Oil", "Paint"]
        fresh = Index(tmp_path / f"fresh-{turn}")
        fresh.add(repo.path)
        assert everything(index) == everything(fresh)


def test_an_edit_counts_once_its_branch_is_merged(repo, local_index):
    start = repo.commit("Oil", author=OLD)
    side = repo.commit("Name Ida", {".mailmap": RULE}, on="names", parents=[start])
    local_index.add(repo.path)
    assert people(local_index)["Oil"] == "I. Wren"
    repo.commit("Merge branch 'names'", {".mailmap": RULE}, parents=[start, side])
    repo.commit("Go on")
    local_index.add(repo.path)
    assert people(local_index)["Oil"] == "Ida Wren"
    repo.git("update-ref", "refs/heads/main", start)
    local_index.add(repo.path)
    assert people(local_index)["Oil"] == "I. Wren"


def test_a_new_commit_is_mapped_and_a_rebuild_needs_no_repository(repo, index):
    repo.commit("Start", {".mailmap": RULE})
    index.add(repo.path)
    repo.commit("Oil", author=OLD)
    index.add(repo.path)
    assert people(index)["Oil"] == "Ida Wren"
    shutil.rmtree(repo.path)
    index.rebuild()
    assert people(index)["Oil"] == "Ida Wren"


def test_only_the_main_lines_file_counts(repo, local_index):
    repo.commit("Oil", {".mailmap": RULE}, author=OLD)
    repo.commit("Rename", {".mailmap": f"Other <o@x.org> {OLD}\n"}, on="other", parents=[repo.tip()])
    repo.git("checkout", "--quiet", "--force", "other")
    repo.git("config", "mailmap.file", str(repo.path / ".mailmap"))
    local_index.add(repo.path)
    assert people(local_index)["Oil"] == "Ida Wren"
    local_index.add(repo.path, main_branch="other")
    assert people(local_index)["Oil"] == "Other"


@pytest.mark.parametrize(
    ("options", "expected"), [((), "Ida Wren"), (("--filter=blob:none",), "I. Wren"), (("--filter=tree:0",), "I. Wren")]
)
def test_a_bare_clone_is_mapped_if_it_has_the_file(repo, local_index, tmp_path, options, expected):
    repo.commit("Oil", {".mailmap": RULE}, author=OLD)
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--quiet", "--bare", *options, repo.path.as_uri(), "bare.git")
    local_index.add(tmp_path / "bare.git")
    assert people(local_index) == {"Oil": expected}
