"""A hash is found in whatever a tool has wrapped it in, and never by a guess."""

import json

import pytest

from indexer import QueryError, is_reference
from webui.app import create_app

HOME = "forge.example.org/example/harbour"
STAMP = "20240109101112"
WHO = "(Zoë Example 2024-01-09 10:11:12 +0100 17)"

FORMS = [
    *(f"v{base}{STAMP}-{{h12}}" for base in ("0.0.0-", "1.2.4-0.", "1.2.3-rc.1.0.")),
    f"v2.0.1-0.{STAMP}-{{h12}}+incompatible",
    f"example.org/vanity/v2@v2.0.0-{STAMP}-{{h12}}",
    f"\t{HOME} v0.0.0-{STAMP}-{{h12}} // indirect",
    f"require {HOME} v2.0.1-0.{STAMP}-{{h12}}+incompatible",
    f"replace a.example/b v1.0.0 => {HOME} v0.0.0-{STAMP}-{{h12}}",
    f"{HOME} v0.0.0-{STAMP}-{{h12}}/go.mod h1:AAAA+bbb=",
    "v1.0.0-14-g{h7}",
    "heads/release-1.0-2-g{h7}-dirty",
    "v1.0.0-3-g{h5}",
    "1.1.dev5+g{h9}.d20240109",
    "harbour==1.0.post1+g{h7}",
    "1.0+2.g{h7}.dirty",
    "harbour-1.1.dev5+g{h7}-py3-none-any.whl",
    "^{h7}",
    f"^{{h7}} {WHO} return None",
    f'{{h9}} pkg/old name.go {WHO} if (a OR b) {{{{ log("after:soon -x',
    "{h9}\t(Zoë Example\t2024-01-09 10:11:12 +0100\t17)return",
    "{h9} (<zoe@example.org> 2024-01-09 17) see 0123abcdef",
    "{h9} 17) return None",
    "commit {h} (HEAD -> main, tag: v9)",
    *(f"https://{HOME}/{page}/{{h7}}/docs/issues/3.md#L3" for page in ("blob", "-/blob", "src/commit", "src", "blame")),
    *(f"https://{HOME}/{page}" for page in ("tree/{h7}", "-/commit/{h7}?view=inline", "commit/{h7}.patch")),
    *(f"https://{HOME}/{page}" for page in ("pull/10/commits/{h7}", "-/merge_requests/10/diffs?commit_id={h7}")),
    f"https://{HOME}/archive/{{h}}.tar.gz",
    f"https://{HOME}.git/commit/?h=main&id={{h7}}",
    "https://raw.githubusercontent.com/example/harbour/{h7}/README.md",
    "Example/Harbour@{h7}",
    "- uses: example/harbour@{h} # v4",
    f"git+https://{HOME}.git@{{h7}}#egg=harbour&subdirectory=py",
    f"-e git+ssh://git@{HOME}.git@{{h7}}#egg=harbour",
    f"harbour[fast] @ git+https://ci:hunter2@{HOME}@{{h7}} ; python_version > '3'",
    "git+ssh://git@forge.example.org:example/harbour.git#{h7}",
    '"harbour": "example/harbour#{h}",',
    "harbour@github:fork/harbour#{h}",
    f'source = "git+https://{HOME}?branch=main#{{h}}"',
    f'harbour = {{{{ rev = "{{h7}}", git = "https://{HOME}" }}}}',
    f"harbour v1.0.0 (https://{HOME}?rev={{h7}}#{{h9}})",
]
LOOKED_UP_ONLY = [
    "{h7} Some title",
    "+ {h}",
    'Fixes: {h12} ("A title")',
    "(cherry picked from commit {h})",
    "tool 1.0+g{h7}",
]
FOREIGN = [
    "other/wharf@{h11}",
    "fork/harbour@{h7}",
    "ample/harbour@{h7}",
    "github:example/harbour#{h9}a",
    "https://forge.example.org/example/wharf/commit/{h7}",
    "https://elsewhere.example.org/example/harbour/blob/{h7}/README.md",
    "git+https://forge.example.org/other/wharf.git@{h7}#egg=harbour",
    "other/wharf#11",
    "1.1.0+g0123abc",
]
UNCLEAR = [
    "{h7} {h9}",
    f"https://{HOME}/compare/{{h}}...main",
    f"https://{HOME}/blob/main/tree/{{h}}",
    f"replace {HOME} v0.0.0-{STAMP}-{{h12}} => ../harbour",
    f"{HOME} v1.0.0",
    "java.lang.Object@{h7}",
]


def filled(form, commit):
    return form.format(h=commit, **{f"h{digits}": commit[:digits] for digits in (5, 7, 9, 11, 12)})


@pytest.mark.parametrize("form", FORMS)
def test_every_asker_takes_the_form(story, story_index, form):
    commit = story.named[11]
    text = filled(form, commit)
    assert [record["hash"] for record in story_index.show(text)] == [commit]
    assert [story_index.has(text, version)["has"] for version in ("v1.0.0", "v1.0.1")] == [False, True]
    results = story_index.search(text)
    assert (results["hits"][0]["hash"], results["near"], results["warnings"]) == (commit, [], [])
    assert commit in create_app(story_index).test_client().get("/", query_string={"q": text}).location


@pytest.mark.parametrize("form", LOOKED_UP_ONLY)
def test_a_line_that_could_be_words_is_a_reference_only_where_one_is_expected(story, story_index, form):
    text = filled(form, story.named[11])
    assert story_index.show(text)[0]["pr"] == 11
    assert not is_reference(text)


@pytest.mark.parametrize("form", FOREIGN)
def test_what_is_of_another_repository_names_nothing(story, story_index, form):
    text = filled(form, story.named[11])
    assert story_index.show(text) == story_index.search(text)["hits"] == []
    with pytest.raises(QueryError, match="Nothing in the index"):
        story_index.has(text, "v1.1.0")


@pytest.mark.parametrize("form", UNCLEAR)
def test_what_is_unclear_is_refused(story, story_index, form):
    with pytest.raises(QueryError, match="names no commit"):
        story_index.has(filled(form, story.named[11]), "v1.1.0")


def test_twelve_digits_name_the_same_commit_in_a_fork(story, story_index):
    assert story_index.show(f"fork/harbour@{story.named[11][:12]}")[0]["pr"] == 11


def test_a_reference_takes_qualifiers(story, story_index):
    line = f"{HOME} v0.0.0-{STAMP}-{story.named[11][:12]}"
    assert [story_index.search(f"{line} {flag}")["total"] for flag in ("is:merge", "is:revert")] == [1, 0]


def test_a_source_with_no_remote_is_known_by_its_name(repo, index):
    commit = repo.commit("Oil the winch (#7)")
    index.add(repo.path)
    for name, count in (("harbour", 1), ("wharf", 0)):
        assert len(index.show(f"https://github.com/example/{name}/pull/7")) == count
        assert len(index.show(f"example/{name}@{commit[:7]}")) == count


def test_a_version_with_a_hash_is_not_the_release_of_its_number(story_index):
    with pytest.raises(QueryError):
        story_index.has("#11", "1.1.0+g0123abc")


@pytest.mark.parametrize("user", ["ci:hunter2", "hunter2"])
def test_a_token_in_a_dependency_is_not_repeated(story, story_index, user):
    answer = story_index.has(f"git+https://{user}@{HOME}@{story.named[11]}", "v1.1.0")
    assert answer["has"] and "hunter2" not in json.dumps(answer)
