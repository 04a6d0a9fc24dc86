"""Release notes for a range."""

from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from indexer import Index, QueryError
from indexer.reports.notes.markdown import to_publish

from ..support import Repo, note

PULL = "https://forge.example.org/example/harbour/pull"


def listed(index, span, query=""):
    return [(entry["pr"], entry["origins"]) for entry in index.notes(span, query)["notes"]]


def test_the_text_to_publish_stands_apart_from_what_is_to_check(story_index):
    result = story_index.notes("v1.0.0..v1.1.0")
    assert result["markdown"].split("\n\n") == [
        "# Release notes for harbour v1.0.0..v1.1.0 (2017-07-30)",
        "## Action required",
        f"- ACTION REQUIRED: export your anchors. ([#15]({PULL}/15))",
        "## SIG scheduling",
        f"- A ferry gets **one** berth. ([#11]({PULL}/11))\n",
    ]
    assert result["review"].split("\n\n") == [
        "## 1 change without a note",
        "### Housekeeping",
        f"1 change to dependencies, documentation, tests and tools: [#16]({PULL}/16).",
        "## Left out: reverted within this range",
        f"- Cache tide lookups ([#13]({PULL}/13), reverted by [#14]({PULL}/14))",
        "Coverage: 3 of 5 merged pull requests had a note.\n",
    ]


def test_a_change_reverted_only_later_is_listed(story_index):
    assert listed(story_index, "v1.0.0..v1.1.0-rc.1") == [(11, []), (13, [])]


def test_a_backport_takes_its_origins_note_and_labels(story_index):
    (entry,) = story_index.notes("v1.0.0..v1.0.1")["notes"]
    assert (entry["pr"], entry["origins"], entry["text"]) == (12, [11], "A ferry gets **one** berth.")
    assert (entry["kinds"], entry["sigs"], entry["sigs_inferred"]) == (["bug"], ["scheduling"], True)
    assert listed(story_index, "v1.0.0..v1.0.1", "kind:bug is:backport") == [(12, [11])]
    assert listed(story_index, "v1.0.0..v1.0.1", "-kind:bug") == []


def test_filters_are_anded(story_index):
    assert listed(story_index, "v1.0.0..v1.1.0", "sig:storage") == [(15, [])]
    assert listed(story_index, "v1.0.0..v1.1.0", "sig:storage kind:bug") == []


def test_a_batch_of_picks_gives_each_origins_note_and_a_restored_change_stays(repo, index):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "old")
    repo.pull(1, "One", note("Run `ping <host>` on <node-name>.\nThen wait."))
    repo.pull(2, "Two", commits=[f"Two\n\n{note('Second.')}"])
    repo.pull(3, "Picks", on="old", branch="automated-cherry-pick-of-#1-#2-old")
    repo.pull(4, "Undo", note("Undone."), branch="revert-1-work")
    repo.pull(5, "Redo", branch="revert-4-revert-1-work")
    repo.tag("v1.0.1", "old")
    repo.tag("v1.1.0")
    index.add(repo.path)
    assert listed(index, "v1.0.0..v1.0.1") == [(3, [1]), (3, [2])]
    result = index.notes("v1.0.0..v1.1.0")
    assert ([entry["pr"] for entry in result["notes"]], result["reverted"]) == ([1, 2], [])
    assert "- Run `ping <host>` on \\<node-name>. Then wait. (#1)\n" in result["markdown"]


def test_a_change_that_lands_again_after_its_revert_is_listed_with_its_note(repo, index):
    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.pull(1, "Oil the winch", note("Oiled."))
    repo.pull(2, "Undo", branch="revert-1-work")
    repo.tag("v1.1.0")
    repo.pull(3, "Redo", note("Oiled for good."), branch="revert-2-revert-1-work")
    repo.tag("v1.2.0")
    index.add(repo.path)
    assert listed(index, "v1.1.0..v1.2.0") == [(3, [])]
    assert listed(index, "v1.0.0..v1.2.0") == [(1, []), (3, [])]


def test_an_unknown_tag_names_known_ones(story_index):
    with pytest.raises(QueryError, match=r"v1\.1\.0"):
        story_index.notes("v1.0.0..v1.1.9")


@pytest.fixture
def released(repo):
    repo.commit("Start")
    repo.tag("v1.0.0")
    return repo


def drafted(repo, index, query=""):
    index.add(repo.path)
    return index.notes("v1.0.0..main", query)


def test_what_the_start_has_through_a_backport_is_no_news(story_index):
    result = story_index.notes("v1.1.0")
    assert result["range"] == "v1.0.1..v1.1.0"
    assert ([entry["pr"] for entry in result["notes"]], [link["pr"] for link in result["already_shipped"]]) == (
        [15],
        [11],
    )


@pytest.mark.parametrize(
    ("span", "swapped", "said"),
    [
        ("v1.1.0..v1.0.1", "v1.0.1..v1.1.0", "is later than"),
        ("main..v1.1.0", "v1.1.0..main", "is later than"),
        ("v1.1.0..1.1.0", None, "one commit"),
    ],
)
def test_a_range_that_cannot_have_been_meant(story_index, span, swapped, said):
    result = story_index.notes(span)
    assert result["swapped"] == swapped and said in result["warnings"][0]


def test_notes_are_for_one_source(tmp_path, index):
    for name in ("north", "south"):
        repo = Repo(tmp_path / name)
        for tag in ("v1.0.0", "v1.1.0"):
            repo.commit(f"Paint the {name} pier")
            repo.tag(tag)
        index.add(repo.path)
    with pytest.raises(QueryError, match="repo:north or repo:south"):
        index.notes("v1.0.0..v1.1.0")
    for result in (index.notes("v1.0.0..v1.1.0", "repo:south"), index.notes("v1.1.0", source="south")):
        assert (result["coverage"]["commits"], result["source"], result["changes"][0]["text"]) == (
            1,
            "south",
            "Paint the south pier",
        )


def test_titles_stand_in_where_nobody_writes_notes(released, index):
    released.commits(
        ["fix(tide): round it (#1)", "feat!: drop the anchor", "feat: add a galley", "Stop CVE-2031-12345"]
    )
    released.commits(["chore: sweep", "Bump rope from 1.0 to 1.1", f"Oil it\n\n{note('NONE')}"])
    side = released.commit("fix: dry the deck", on=None, parents=[released.tip()])
    released.commit("Merge branch 'deck'", parents=[released.tip(), side])
    released.pull(9, "Merge branch 'next' into main", commits=["fix: coil the rope"], files={"rope.c": "1"})
    result = drafted(released, index)
    assert [(entry["section"], entry["text"]) for entry in result["changes"]] == [
        ("Action required", "feat!: drop the anchor"),
        ("Security", "Stop CVE-2031-12345"),
        ("Features", "feat: add a galley"),
        ("Bug fixes", "fix(tide): round it (#1)"),
        ("Bug fixes", "fix: dry the deck"),
        ("Bug fixes", "fix: coil the rope"),
        ("Housekeeping", "chore: sweep"),
        ("Housekeeping", "Bump rope from 1.0 to 1.1"),
    ]
    assert "- tide: round it (#1)\n" in result["markdown"] and "sweep" not in result["markdown"]
    assert (result["changes"][3]["kinds"], result["changes"][3]["areas"]) == (["fix"], ["tide"])
    assert len(index.notes("v1.0.0..main", "kind:bug")["changes"]) == 3


def test_a_note_of_many_sigs_and_the_sig_that_was_asked_for(released, index):
    released.pull(1, "Lock the gate", f"/sig storage\n/sig auth\n{note('The gate locks.')}")
    assert drafted(released, index)["sections"] == ["Several SIGs"]
    assert drafted(released, index, "sig:auth")["sections"] == ["SIG auth"]


def test_a_backport_of_its_own_commits_does_not_cite_itself(released, index):
    released.git("branch", "release-1.0")
    picks = [f"Step {n}\n\n(cherry picked from commit {released.commit(f'Step {n} (#6)')})" for n in (1, 2)]
    released.pull(6, "Steps", note("Stepped."), commits=picks, on="release-1.0")
    index.add(released.path)
    assert listed(index, "v1.0.0..release-1.0") == [(6, [])]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("changelog/12.bugfix.rst", "Fixed :func:`~a.b` and ``c``.\n", [("Fixed `a.b` and `c`.", "bugfix", False)]),
        ("news/+winch.breaking.md", "\ufeffOne.\r\n", [("One.", "breaking", True)]),
        (
            "releasenotes/notes/a-1.yaml",
            "upgrade:\n- |\n  One.\nfixes:\n- Two.\n",
            [("One.", "upgrade", True), ("Two.", "fixes", False)],
        ),
        (".changeset/calm-seas.md", '---\n"harbour": minor\n---\n\nOne.\n', [("One.", "minor", False)]),
        (".changes/unreleased/a.yaml", "kind: Fixed\nbody: One.\n", [("One.", "fixed", False)]),
        (".changelog/12.txt", "```release-note:bug\nOne.\n```\n", [("One.", "bug", False)]),
        ("changelog.d/20310101_a.md", "### Added\n\n- One.\n<!--\n### Fixed\n-->\n", [("One.", "feature", False)]),
        ("changelog/README.rst", "How to write one.", []),
        ("changelog/1.2.rst", "A whole release.", []),
        (".changeset/config.json", "{}", []),
        ("releasenotes/notes/a-1.yaml", "fixes: [", []),
    ],
)
def test_the_fragment_that_a_change_adds_is_its_note(released, local_index, path, text, expected):
    released.pull(1, "Change it", files={path: text, "main.c": "1"})
    result = drafted(released, local_index)
    assert [(entry["text"], *entry["kinds"], entry["action_required"]) for entry in result["notes"]] == expected
    assert local_index.show("#1")[0]["release_note"] == ("\n\n".join(text for text, _, _ in expected) or None)


def test_a_fragment_is_published_once_as_it_was_last_mended(released, local_index):
    released.commit("Oil it (#1)", {"changelog/0.bugfix.rst": "Oild."})
    released.commit("Number the note", {"changelog/0.bugfix.rst": None, "changelog/1.bugfix.rst": "Oild."})
    released.commit("Mend the note", {"changelog/1.bugfix.rst": "Oiled."})
    released.commit("Release 1.1.0", {"changelog/1.bugfix.rst": None})
    released.git("config", "uploadpack.allowFilter", "true")
    released.git("config", "uploadpack.allowAnySHA1InWant", "true")
    local_index.add(released.path.as_uri())
    assert [(entry["pr"], entry["text"]) for entry in local_index.notes("v1.0.0..main")["notes"]] == [(1, "Oiled.")]


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links = set(), []
        self.feed(MarkdownIt("commonmark").enable("table").render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [dict(attributes)["href"]] if tag == "a" else []

    def handle_comment(self, data):
        self.tags.add("comment")


MARKDOWN = (
    "`",
    "``",
    "```",
    "~~~",
    "\\",
    "\n",
    "\n\n",
    " ",
    "    ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "-|-",
    "a",
    "*",
    "[",
    "](",
    ")",
    "!",
    "&lt;",
)
HTML = (
    "<img src=x onerror=f()>",
    "<b>",
    "<!--",
    "<script>",
    "[a]: x",
    "![a](https://a.example)",
    "[a](javascript:f())",
)


@settings(max_examples=600)
@given(text=st.lists(st.sampled_from(MARKDOWN + HTML), min_size=1, max_size=12).map("".join), is_title=st.booleans())
@example(text="a\\`<img src=x onerror=f()>` ", is_title=False)
@example(text="two \\\\<b>x</b>", is_title=False)
@example(text="`a\n\n<b>`", is_title=False)
@example(text="Run:\n~~~\nmoor", is_title=False)
@example(text="~~~", is_title=True)
@example(text="\\~~~", is_title=False)
def test_no_note_becomes_html_or_swallows_its_link(story_notes, text, is_title):
    entry = story_notes["notes"][0] | {"text": text.strip() or "a", "note_from": None if is_title else "message"}
    page = Rendered(to_publish(story_notes | {"notes": [entry, story_notes["notes"][1]]}))
    assert page.tags <= {"h1", "h2", "ul", "ol", "li", "p", "a", "em", "strong", "code", "pre", "blockquote", "hr"}
    assert {f"{PULL}/15", f"{PULL}/11"} <= set(page.links) and not any("javascript" in link for link in page.links)


@pytest.fixture(scope="module")
def story_notes(story, tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("notes"))
    index.add(story.path)
    return index.notes("v1.0.0..v1.1.0")
