"""What a repository's changelogs add to its records, to `has` and to the notes."""

import subprocess
import sys
from unittest.mock import Mock

import pytest

from indexer import Index, QueryError, limits
from indexer.history import leftovers, wordings
from indexer.model.written import Changelogs, Written
from indexer.sources import changelog_copies, changelogs
from webui.app import create_app

from ..support import everything

CVE = "CVE-2099-0001"


def code(name):
    return {f"{name}.c": f"{name}_the_ferry();\n"}


def release(repo, tag, entries, *, on="main", path="CHANGELOG.md", earlier=""):
    text = f"## {tag[1:]} / 2025-03-04\n\n{entries}\n\n{earlier}"
    commit = repo.commit(f"Cut {tag}", {path: text, "version.h": tag}, on=on)
    repo.tag(tag, on)
    return commit


def notes_of(index):
    return {record["title"]: record["release_note"] for record in everything(index, "has:note").values()}


@pytest.fixture
def started(repo):
    repo.git("remote", "add", "origin", "https://github.com/example/harbour")
    repo.commit("Start", code("start"))
    repo.tag("v1.0.0")
    return repo


def test_an_entry_belongs_to_the_pull_request_issue_or_commit_that_it_names(started, index):
    started.pull(12, "agent: look first", files=code("look"))
    started.commit("Wait\n\nFixes #7", code("wait"))
    started.commit("Test it (for #7)", {"tests/a.c": "x"})
    third = started.commit("Tie", code("tie"))
    started.commit("Paint (#14)", code("paint"))
    entries = f"### Fixed\n- Looks. (#12) [SIG Node and Storage]\n- Waits. (#7)\n- Ties. ({third[:9]})\n"
    release(started, "v1.1.0", entries + "- Upstream's. (other/rope#14)\n- Paints the hull.")
    index.add(started.path)
    loose = {text: text for text in ("Upstream's.", "Paints the hull.")}
    assert notes_of(index) == {"agent: look first": "Looks.", "Wait": "Waits.", "Tie": "Ties.", **loose}
    [story] = index.show("#12")
    assert (story["sigs"], story["kinds"], story["note_from"]) == (["node", "storage"], ["bug"], "CHANGELOG.md")
    [hit] = index.search("hull")["hits"]
    assert (hit["hash"], hit["shipped_in"], index.show(hit["id"])[0]["title"]) == (None, ["v1.1.0"], "Paints the hull.")
    totals = [
        index.search(f"hull {more}")["total"] for more in ("included:v1.1.0", "included:v1.0.0", "range:v1.0.0..main")
    ]
    assert totals == [1, 0, 0]
    assert all(change["hash"] for change in index.missing("v1.0.0")["changes"])
    [source] = index.status()["sources"]
    assert source["changelogs"] == [
        {"path": "CHANGELOG.md", "entries": 5, "placed": 3, "generated": False, "problem": None}
    ]


def test_an_entry_belongs_to_the_change_that_added_it_with_code(started, index):
    started.commit("Dock", {"NEWS": "* Docks.\n"} | code("dock"))
    started.commit("Catch up", {"NEWS": "* Sails.\n\n* Docks.\n"})
    started.commit("Reword", {"NEWS": "* Sails away.\n\n* Docks.\n"} | code("word"))
    started.commit(
        "Release", {"NEWS": "1.1.0 (2025-03-04)\n\n* Rows.\n\n* Sails away.\n\n* Docks.\n"} | code("version")
    )
    started.tag("v1.1.0")
    started.git("branch", "topic")
    started.commit("Steer", {"CHANGES.md": "- Steers.\n"} | code("steer"), on="topic")
    index.add(started.path)
    assert notes_of(index) == {"Dock": "Docks.", "Steer": "Steers.", "Rows.": "Rows.", "Sails away.": "Sails away."}


@pytest.mark.parametrize(("count", "is_its_own"), [(5, True), (6, False)])
def test_a_commit_that_adds_many_entries_writes_for_others(started, local_index, count, is_its_own):
    started.commit("Dock", {"NEWS": "".join(f"* Docks at {number}.\n" for number in range(count))} | code("dock"))
    local_index.add(started.path)
    assert ("Dock" in notes_of(local_index)) == is_its_own


@pytest.mark.parametrize(("count", "is_placed"), [(6, True), (7, False)])
def test_an_issue_that_many_commits_name_has_no_fix(started, local_index, count, is_placed):
    for number in range(count):
        started.commit(f"Step {number} of #7", code(f"step{number}"))
    release(started, "v1.1.0", "- Docks. (#7)")
    local_index.add(started.path)
    assert ("Docks." not in notes_of(local_index)) == is_placed


def test_a_change_that_was_written_after_the_release_is_not_meant(started, local_index):
    release(started, "v1.1.0", "- Docks. (#7)")
    started.commit("Later (#7)", code("later"))
    local_index.add(started.path)
    assert notes_of(local_index) == {"Docks.": "Docks."}


@pytest.mark.parametrize(("repeats", "others", "is_generated"), [(8, 2, True), (7, 3, False), (9, 0, False)])
def test_a_changelog_that_repeats_the_titles_adds_nothing(started, local_index, repeats, others, is_generated):
    numbers = range(1, repeats + others + 1)
    started.commits([f"fix(dock): mend rope {number} (#{number})" for number in numbers])
    texts = (f"**dock:** mend rope {number}" if number <= repeats else "Other words" for number in numbers)
    release(started, "v1.1.0", "".join(f"* {text} {n} (#{n})\n" for n, text in enumerate(texts, 1)))
    local_index.add(started.path)
    assert (notes_of(local_index) == {}) == is_generated


def test_each_line_and_each_package_has_its_own_but_a_library_has_none(started, local_index):
    started.git("branch", "release-1.0")
    started.commit("Dock (#3)", code("dock"), on="release-1.0")
    release(started, "v1.0.1", "- Docks. (#3)", on="release-1.0")
    started.commit("Row (#4)", {"packages/oar/row.c": "row();"})
    started.commit("Cut oar", {"packages/oar/CHANGELOG.md": "## 2.0.0\n\n- Rows. (#4)\n- Floats."})
    started.tag("oar@2.0.0")
    started.commit("Copy rope in", {"rope/CHANGELOG.md": f"## 7.1.0\n\n- Knots. (#3)\n\n## 1.0.0\n\n- {CVE}: Holds."})
    local_index.add(started.path)
    assert notes_of(local_index) == {"Dock (#3)": "Docks.", "Row (#4)": "Rows.", "Floats.": "Floats."}
    assert local_index.search("floats")["hits"][0]["shipped_in"] == ["oar@2.0.0"]


def test_a_source_can_name_its_changelogs_or_have_none(started, command):
    started.commit("Dock (#3)", code("dock"))
    release(started, "v1.1.0", "- Docks. (#3)", path="doc/log.text")
    started.commit("Sail", {"NEWS": "* Sails.\n"} | code("sail"))
    for choice, expected in (("doc/*.text", ["Docks."]), ("none", []), ("", ["Sails."])):
        command("index", started.path, "--changelogs", choice)
        started.commit("Go on")
        command("index")
        assert list(notes_of(Index(command.index)).values()) == expected
    assert "NEWS: 1 entry, 1 with a change" in command("status").stdout


@pytest.mark.parametrize(
    ("encoding", "end", "space"), [("utf-8-sig", "\r\n", " "), ("utf-16", "\r\n", " "), ("utf-8", "\r", "\xa0")]
)
def test_a_changelog_as_editors_save_it(started, local_index, encoding, end, space):
    started.commit("Dock (#3)", code("dock"))
    text = "## 1.1.0\n\n- Docks in Åland. (#3)\n".replace("\n", end).replace(" ", space)
    started.commit("Note", {"CHANGELOG.md": text.encode(encoding)})
    local_index.add(started.path)
    assert notes_of(local_index) == {"Dock (#3)": "Docks in Åland."}


@pytest.mark.parametrize(("size", "warnings"), [(12, 0), (11, 1)])
def test_a_changelog_has_a_limit(started, local_index, monkeypatch, size, warnings):
    monkeypatch.setattr(limits, "CHANGELOG_BYTES", size)
    started.commit("Note", {"NEWS": "1.0\n* Docks."})
    assert (len(local_index.add(started.path)["warnings"]), len(notes_of(local_index))) == (warnings, 1 - warnings)


def test_refreshes_and_a_rebuild_give_what_a_fresh_build_gives(started, index, tmp_path):
    release(started, "v1.1.0", "- Docks.\n- Sails.")
    index.add(started.path)
    started.commit("Row (#3)", code("row"))
    release(started, "v1.2.0", "- Rows. (#3)", earlier="## 1.1.0\n\n- Docks twice.\n- Sails.\n- Waits.")
    index.add(started.path)
    (fresh := Index(tmp_path / "fresh")).add(started.path)
    assert everything(index) == everything(fresh) and "Docks." not in notes_of(index)
    started.path.rename(tmp_path / "gone")
    index.rebuild()
    assert (everything(index), index.check()) == (everything(fresh), [])


def test_a_refresh_reads_only_the_copies_and_the_releases_that_changed(started, local_index, tmp_path, monkeypatch):
    old = "## 1.0.0\n\n- Floats."
    release(started, "v1.1.0", "- Docks.", earlier=old)
    old = f"## 1.1.0 / 2025-03-04\n\n- Docks.\n\n{old}"
    release(started, "v1.2.0", "- Sails.", earlier=old)
    local_index.add(started.path)
    release(started, "v1.3.0", "- Rows.", earlier=f"## 1.2.0\n\n- Sails.\n\n{old}")
    with monkeypatch.context() as patch:
        patch.setattr(changelog_copies, "decoded", decoded := Mock(wraps=changelog_copies.decoded))
        patch.setattr(changelogs, "entries_in", parsed := Mock(wraps=changelogs.entries_in))
        local_index.add(started.path)
    assert (decoded.call_count, [call.args[0].strip() for call in parsed.call_args_list]) == (1, ["- Rows."])
    (fresh := Index(tmp_path / "fresh")).add(started.path)
    assert everything(local_index) == everything(fresh)


def test_a_refresh_follows_the_tags_that_make_a_heading_and_a_rewritten_main_line(started, local_index):
    def shipped():
        local_index.add(started.path)
        return [hit["shipped_in"] for hit in local_index.search("docks")["hits"]]

    started.commit("Note", {"CHANGELOG.md": "## 7\n\n- Docks.\n\n## 1.0.0\n\n- Floats."})
    assert shipped() == [[]]
    started.tag("v7")
    assert shipped() == [["v7"]]
    started.git("tag", "--delete", "v7")
    assert shipped() == [[]]
    started.git("update-ref", "refs/heads/main", "v1.0.0^{commit}")
    started.git("reflog", "expire", "--expire=now", "--all")
    started.git("gc", "--quiet", "--prune=now")
    assert shipped() == []


def test_a_url_has_its_changelogs(started, local_index):
    started.git("config", "uploadpack.allowFilter", "true")
    started.commit("Dock", {"NEWS": "* Docks.\n"} | code("dock"))
    local_index.add(f"file://{started.path}")
    assert notes_of(local_index) == {"Dock": "Docks."}
    assert local_index.has("main", "main")["code"] is not None


def test_an_advisory_belongs_to_the_entrys_change_and_to_its_release(started, index):
    started.git("branch", "release-1.0")
    fix = started.commit("Escape names (#3)", code("escape"))
    release(
        started,
        "v1.1.0",
        f"- Names are escaped [{CVE}] (#3)\n- CVE-2099-0002: Docks.\n### Known issues\n- CVE-2099-0003",
    )
    started.commit("Another way", code("quote"), on="release-1.0")
    release(started, "v1.0.1", f"- Names are quoted ({CVE})", on="release-1.0")
    index.add(started.path)
    answers = {tag: index.has(CVE, tag) for tag in ("v1.0.0", "v1.0.1", "v1.1.0")}
    assert [(each["has"], each["reason"]) for each in answers.values()] == [
        (False, "predates"),
        (True, "changelog"),
        (True, "present"),
    ]
    assert (answers["v1.0.0"]["upgrade"], answers["v1.0.0"]["change"]["hash"]) == ("v1.0.1", fix)
    assert [index.has("CVE-2099-0002", tag)["has"] for tag in answers] == [False, False, True]
    with pytest.raises(QueryError, match="No fix"):
        index.has("CVE-2099-0003", "v1.1.0")


def test_code_that_is_as_before_is_never_hidden_by_a_changelog(started, local_index):
    before, after = (
        {"name.c": f"open_the_board();\n{line}\nclose_the_board();\n"} for line in ("show(name);", "show(safe);")
    )
    started.commit("Show names", before)
    started.git("branch", "release-1.0")
    started.commit(f"Escape names ({CVE})", after)
    release(started, "v1.0.1", f"- Fixes {CVE}.", on="release-1.0")
    local_index.add(started.path)
    answer = local_index.has(CVE, "v1.0.1")
    assert (answer["code"], "as it was before" in answer["warnings"][0]) == ("as-before", True)


def test_a_released_range_has_the_projects_words_and_the_rest_has_titles(started, index):
    started.commit("dock: look first (#3)", code("look"))
    started.commit("dock: tidy (#4)", code("tidy"))
    release(started, "v1.1.0", "- [BUGFIX] Looks. #3\n- [FEATURE] Sails.")
    started.commit("Fix a panic (#5)", code("panic"))
    index.add(started.path)
    released = index.notes("v1.1.0")
    link = "[#3](https://github.com/example/harbour/pull/3)"
    assert released["markdown"] == (
        f"# Release notes for harbour v1.0.0..v1.1.0 (2017-07-18)\n\n"
        f"## Features\n\n- Sails.\n\n## Bug fixes\n\n- Looks. ({link})\n"
    )
    assert "dock: tidy" in released["review"]
    both = index.notes("v1.0.0..main", "kind:fix")["markdown"]
    assert ("(only kind:fix)" in both, "Looks." in both, "Fix a panic" in both, "Sails" in both) == (
        True,
        True,
        True,
        False,
    )


def test_notes_in_a_monorepo_are_for_one_package(started, local_index):
    for tag in ("v1.1.0", "v1.2.0"):
        started.tag(tag, started.commit(f"Reach {tag}"))
    started.commit("feat: begin", {"packages/oar/a.c": "0"})
    started.tag("oar@1.0.0")
    started.commit("fix: row (#3)", {"packages/oar/a.c": "1"})
    started.commit("fix: dock (#4)", code("dock"))
    started.tag("v1.2.1")
    started.commit("fix: sail (#5)", code("sail"))
    started.tag("oar@1.0.1")
    local_index.add(started.path)
    assert [[each["pr"] for each in local_index.notes(tag)["changes"]] for tag in ("v1.2.1", "oar@1.0.1")] == [[4], [3]]


@pytest.mark.parametrize(
    ("title", "path", "section"),
    [
        ("feat: update the parser to 2", "src/parser.c", "Features"),
        ("Fix the feed", "src/news/feed.vue", "Bug fixes"),
        ("Fix assert_close", "harbour/testing/close.py", "Bug fixes"),
        ("Fix a panic", "dock.go", "Bug fixes"),
        ("Bump rope to v2.0.1 for GO-2099-5158", "go.mod", "Security"),
        ("Bump rope to v2.0.1", "go.mod", "Housekeeping"),
        ("Version bump", "version.h", "Housekeeping"),
        ("2.1.1 placeholder", "version.h", "Housekeeping"),
        ("Fix the guide", "docs/guide.md", "Housekeeping"),
    ],
)
def test_the_section_of_a_change(started, local_index, title, path, section):
    started.commit("fix: something", code("something"))
    started.commit(title, {path: "1"})
    local_index.add(started.path)
    assert {each["title"]: each["section"] for each in local_index.notes("main")["changes"]}[title] == section


def test_a_kind_has_one_meaning_whatever_the_project_calls_it(started, index):
    for title in ("fix: one", "Two\n\n/kind bug", "Fixes three", "test: four", "chore: five"):
        started.commit(title, code(title[-3:]))
    index.add(started.path)
    assert [index.search(f"kind:{kind}")["total"] for kind in ("fix", "bug", "bugfix", "test")] == [3, 3, 3, 1]
    assert index.search()["facets"]["kind"] == {"bug": 3, "cleanup": 1, "test": 1}


def test_an_entry_belongs_to_the_change_of_its_release_that_has_its_words(started, local_index):
    started.commit("Lanterns burn whale oil at night", code("early"))
    started.tag("v1.0.1")
    started.commit("Retry the winch when its rope slips", code("winch"))
    started.commit("Paint the hull bright red", code("red"))
    started.commit("Paint the hull deep blue", code("blue"))
    started.commit("Tell that gulls are fed daily", {"CHANGELOG.md": "Soon."})
    loose = ["Lanterns burn whale oil at night again.", "Paints the hull.", "Gulls are fed daily."]
    release(started, "v1.1.0", "".join(f"- {text}\n" for text in ["The winch retries if a rope slips.", *loose]))
    local_index.add(started.path)
    placed = {"Retry the winch when its rope slips": "The winch retries if a rope slips."}
    assert notes_of(local_index) == placed | {text: text for text in loose}


@pytest.mark.parametrize(
    ("entry", "is_placed"),
    [
        ("Winch rope one two three four five", True),
        ("Winch rope one two three four five six seven", False),
        ("Winch", False),
        ("Winch rope one two three four five six seven as #3 wanted", True),
        ("Anchors drag since #3", False),
        (f"Winch rope one two ({CVE})", False),
        (f"Winch rope slips ({CVE})", True),
    ],
)
def test_how_alike_an_entry_must_be(started, local_index, entry, is_placed):
    # A change without code is never paired with an entry that is left over.
    started.commit("Winch rope (#3)" if "one two three" in entry else "Winch rope slips (#3)", {"docs/winch.md": "x"})
    release(started, "v1.1.0", f"- {entry}")
    local_index.add(started.path)
    assert (local_index.show("#3")[0]["release_note"] == entry) == is_placed


@pytest.mark.parametrize(("lead", "is_placed"), [(0.1, True), (0.2, False)])
def test_the_best_change_must_lead_the_second(started, local_index, monkeypatch, lead, is_placed):
    monkeypatch.setattr(wordings, "ALIKE_LEAD", lead)
    monkeypatch.setattr(leftovers, "LEAD_IF_LEFT", lead)
    started.commit("Winch rope slips (#3)", code("one"))
    started.commit("Winch rope slips twice daily (#4)", code("two"))
    release(started, "v1.1.0", "- Winch rope slips in deep cold water")
    local_index.add(started.path)
    assert bool(local_index.show("#3")[0]["release_note"]) == is_placed


def with_more_words(text, count):
    return " ".join([text, *map(str, range(100, 100 + count))])


@pytest.mark.parametrize(
    ("entries", "placed"),
    [
        ([with_more_words("Winch rope", 20)], 0),
        ([with_more_words("Winch rope", 21)], None),
        ([with_more_words("Winch", 6)], None),
        ([with_more_words("The winch has a rope again. It", 30)], 0),
        ([with_more_words("Winch rope", 12), with_more_words("Winch rope", 10)], 1),
        ([with_more_words("Winch rope", 10), "It pulls. (#3)"], 1),
        ([with_more_words(f"Winch rope {CVE}", 10)], None),
    ],
)
def test_an_entry_and_a_change_that_are_left_over_need_less_likeness(started, local_index, entries, placed):
    started.commit("Winch rope (#3)", code("winch"))
    release(started, "v1.1.0", "".join(f"- {text}\n" for text in entries))
    local_index.add(started.path)
    expected = None if placed is None else entries[placed].removesuffix(" (#3)")
    assert local_index.show("#3")[0]["release_note"] == expected


@pytest.mark.parametrize(
    ("others", "more_words", "is_placed"),
    [
        (["Winch a b c d e f", "Rope g h i j k l"], 4, True),
        (["Winch a b c d e f", "Rope g h i j k l"], 6, False),
        (["Winch a b c d e f"], 6, True),
        (["Winch rope b c d e f g h i j k l"], 4, False),
    ],
)
def test_words_that_other_changes_have_tell_less(started, local_index, others, more_words, is_placed):
    started.commit("Winch rope oiled (#3)", code("winch"))
    for number, title in enumerate(others):
        started.commit(title, code(f"other{number}"))
    release(started, "v1.1.0", f"- {with_more_words('Winch rope', more_words)}")
    local_index.add(started.path)
    assert bool(local_index.show("#3")[0]["release_note"]) == is_placed


@pytest.mark.parametrize(("more_files", "is_placed"), [(4, True), (5, False)])
def test_an_entry_names_the_class_whose_file_a_change_edits(started, local_index, more_files, is_placed):
    files = {f"src/{name}.php": "pull();" for name in ["RopeWinch", *range(more_files)]}
    started.commit("Catch it all (#3)", files)
    started.commit("Catch less (#4)", code("anchor"))
    release(started, "v1.1.0", "- RopeWinch no longer jams")
    local_index.add(started.path)
    assert [bool(local_index.show(pull)[0]["release_note"]) for pull in ("#3", "#4")] == [is_placed, False]


def test_an_entry_that_was_added_just_after_a_change_needs_less_likeness(started, local_index):
    entry = "- Long ropes no longer slip off the drum of the winch in cold weather."
    started.commit("Oil the winch", code("winch"))
    started.commit("Write it down", {"CHANGELOG.md": f"{entry}\n"})
    release(started, "v1.1.0", entry)
    local_index.add(started.path)
    assert list(notes_of(local_index)) == ["Oil the winch"]


def test_a_change_that_added_a_sub_item_gets_the_item_above_it(started, local_index):
    started.commit("Take it in", {"CHANGELOG.md": "* deps: rope@2\n"} | code("one"))
    started.commit("Again", {"CHANGELOG.md": "* deps: rope@2\n  - Holds.\n"} | code("two"))
    local_index.add(started.path)
    assert notes_of(local_index) == dict.fromkeys(["Take it in", "Again"], "deps: rope@2\n- Holds.")


def test_the_name_of_its_author_is_taken_off_an_entry(started, local_index):
    started.commit("Dock once", code("dock"))
    author = started.git("log", "-1", "--format=%an").strip()
    started.commit("Sail far", code("sail"))
    release(started, "v1.1.0", f"- Dock once ({author})\n- Sail far (at night)")
    local_index.add(started.path)
    assert notes_of(local_index) == {"Dock once": "Dock once", "Sail far": "Sail far (at night)"}


def test_a_fragment_is_named_after_the_issue_that_it_fixes(started, index):
    started.commit("Dock (#8)", {"changelog/7.bugfix.rst": "Docks."} | code("dock"))
    started.commit("Sail (#9)", {"changelog/9.bugfix.rst": "Sails."} | code("sail"))
    index.add(started.path)
    assert [[hit["pr"] for hit in index.search(f"fixes:{number}")["hits"]] for number in (7, 9)] == [[8], []]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## Spring\n\n- Docks.", "none of its headings names a version"),
        ("## 7.1\n\n- Docks.\n\n## 7.0\n\n- Sails.", "its headings name versions such as 7.1, and no tag does"),
        ("## Unreleased\n\n- Docks.", None),
        ("## 1.1.0\n\n- Docks.", None),
    ],
)
def test_a_changelog_that_gives_no_releases_is_told_of(started, command, text, cause):
    started.commit("Note", {"CHANGELOG.md": text})
    warned, status = command("index", started.path).stderr, command("status").stdout
    assert (f"CHANGELOG.md gave no releases: {cause}." in warned, f"no releases: {cause}" in status) == (
        bool(cause),
    ) * 2
    assert ("no releases" in warned) == bool(cause)


@pytest.mark.parametrize(("entries", "is_told"), [(9, False), (10, True)])
def test_a_short_page_of_the_manual_is_no_failed_changelog(started, local_index, entries, is_told):
    started.commit("Note", {"docs/history.md": "# Our story\n\n" + "".join(f"- Year {n}.\n" for n in range(entries))})
    assert bool(local_index.add(started.path)["warnings"]) == is_told


@pytest.mark.parametrize(("count", "warnings"), [(9, 0), (10, 1)])
def test_a_short_file_beside_a_working_changelog_gets_no_warning(started, local_index, count, warnings):
    started.commit("Note", {"NEWS": "".join(f"* Docks at {number}.\n" for number in range(count))})
    release(started, "v1.1.0", "- Sails.")
    assert len(local_index.add(started.path)["warnings"]) == warnings


@pytest.mark.parametrize(
    ("data", "warnings"), [("Åland".encode("latin-1"), 1), ("\ufffd".encode(), 0), ("\ufffd".encode() + b" \xc5", 1)]
)
def test_a_changelog_that_is_not_utf_8_gets_a_warning(started, local_index, data, warnings):
    started.commit("Note", {"CHANGELOG.md": b"## 1.0.0\n\n- Docks in " + data})
    said = local_index.add(started.path)["warnings"]
    assert ["CHANGELOG.md are not valid UTF-8" in each for each in said] == [True] * warnings


def test_a_refresh_reads_the_changelog_of_a_local_main_branch(started, local_index):
    started.git("update-ref", "refs/remotes/origin/main", "main")
    started.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    local_index.add(started.path)
    started.commit("Note", {"CHANGELOG.md": "## Unreleased\n\n- Docks."})
    local_index.add(started.path)
    assert notes_of(local_index) == {"Docks.": "Docks."}


def test_no_parser_is_loaded_while_the_changelogs_stay_as_they_are(started, tmp_path):
    release(started, "v1.1.0", "- Docks.")
    release(started, "v1.2.0", "- Sails ``far``.", path="CHANGES.rst")
    Index(tmp_path / "index").add(started.path)
    fragment = {"changelog/7.bugfix.rst": "``row`` calls :func:`pull`.\n\nIt is faster."}
    started.tag("v1.3.0", started.commit("Row", code("row") | fragment))
    program = "import sys, indexer; index = indexer.Index(sys.argv[1]); index.add(sys.argv[2]);"
    program += "print(index.search('sails')['total'], {'docutils', 'markdown_it'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "index", started.path]) == b"1 set()\n"


def test_the_entries_of_an_earlier_format_load():
    stored = b'["0a",[["Docks.","bug",[],[],["#3"],[],"NEWS","1.0",null,false]]]'
    assert Changelogs.from_bytes(stored) == Changelogs(
        "0a", [Written("Docks.", "bug", [], [], ["#3"], [], "NEWS", "1.0")]
    )


def test_a_changelog_that_was_renamed_tells_of_a_release_once(started, local_index):
    entry = "- The ferry docks at the {} pier of the old harbour when it rains."
    release(started, "v1.1.0", entry.format("``north``"), path="CHANGES")
    started.git("branch", "release-1.1")
    started.commit("Rename", {"CHANGES": None, "CHANGELOG.md": "## 1.1.0\n\n" + entry.format("*north*")})
    local_index.add(started.path)
    assert list(notes_of(local_index)) == [entry.format("*north*")[2:]]


def test_notes_have_the_projects_sections_and_links_and_put_bumps_last(started, local_index):
    started.commit("Look (#3)", code("look"))
    started.commit("Take it in (#4)", {"go.mod": "rope 2.0"})
    started.commit("Tell", {"docs/releasenotes/1.1.0.md": "# 1.1.0\n\n- It looks first. (#3)\n- Much was read."})
    entries = "- Bump rope to 2.0 (#4)\n\n### Parser\n\n- Looks, unlike #1 and `#2`. (#3, #7)\n"
    entries += "- Reads. (other/rope#5)\n  - Fast."
    release(started, "v1.1.0", entries)
    local_index.add(started.path)
    site = "https://github.com/example/harbour"
    assert local_index.notes("v1.1.0")["markdown"].split("\n")[2:] == [
        *("## Parser", ""),
        f"- Looks, unlike [#1]({site}/issues/1) and `#2`. ([#3]({site}/pull/3), [#7]({site}/issues/7))",
        "- Reads. ([other/rope#5](https://github.com/other/rope/issues/5))",
        "  - Fast.",
        *("", "## Dependencies", ""),
        f"- Bump rope to 2.0 ([#4]({site}/pull/4))",
        "",
    ]


def test_notes_keep_highlights_first_and_guess_no_kind_below_other(started, local_index):
    started.commit("Look (#3)", code("look"))
    sections = {
        "Other": "- Fix a typo.",
        "Deck": "- Scrubbed.",
        "Winch": "- Oiled.\n- Painted.",
        "Fixed": "- Since #3 it looks at: (#3)\n  - Rocks.\n- BC warning: Oars are gone.",
        "Highlights": "- It floats.",
    }
    release(started, "v1.1.0", "".join(f"### {name}\n\n{text}\n\n" for name, text in sections.items()))
    local_index.add(started.path)
    notes = local_index.notes("v1.1.0")
    assert notes["sections"][:6] == ["Action required", "Highlights", "Bug fixes", "Winch", "Deck", "Other"]
    link = "[#3](https://github.com/example/harbour/pull/3)"
    assert f"- Since {link} it looks at ({link}):\n  - Rocks." in notes["markdown"]


def test_the_page_of_notes_links_the_issues_that_an_entry_cites(started, local_index):
    started.commit("Look (#3)", code("look"))
    release(started, "v1.1.0", "- Looks. (#3, #7)")
    local_index.add(started.path)
    page = create_app(local_index.location).test_client().get("/notes?range=v1.1.0").text
    assert '<a href="https://github.com/example/harbour/issues/7">#7</a>' in page


def test_a_removal_keeps_its_heading_when_its_fragment_is_collected(started, local_index):
    started.commit("Moor no more (#4)", {"newsfragments/4.removal": "The moor option is gone."} | code("moor"))
    release(started, "v1.1.0", "### Deprecations and Removals\n\n- The moor option is gone. (#4)\n- Oars are old.")
    local_index.add(started.path)
    assert [each["section"] for each in local_index.notes("v1.1.0")["notes"]] == ["Action required", "Deprecations"]


def test_a_change_that_names_its_own_release_is_housekeeping(started, local_index):
    started.commit("Now sailing towards version 1.1.0", code("next"))
    started.tag("v1.1.0", started.commit("Speak version 2.0 of the flags", code("flags")))
    local_index.add(started.path)
    assert [each["section"] for each in local_index.notes("v1.1.0")["changes"]] == ["Changes", "Housekeeping"]


def test_a_change_to_one_file_and_the_changelog_is_no_mere_writer(started, local_index):
    started.commit("Retry the winch when its rope slips", {"CHANGELOG.md": "Soon."} | code("winch"))
    started.commit("Paint the winch and its rope", code("paint"))
    release(started, "v1.1.0", "- The winch retries if a rope slips.")
    local_index.add(started.path)
    assert list(notes_of(local_index)) == ["Retry the winch when its rope slips"]


def test_a_later_merge_of_the_line_is_not_the_change_of_an_entry(started, local_index):
    started.git("branch", "stable")
    started.commit("Sail", code("sail"))
    started.commit("Oil the winch (#3)", code("winch"), on="stable")
    started.commit("Tar the hull (#4)", code("hull"), on="stable")
    started.commit("Catch up", {"CHANGELOG.md": "- Oils the winch.\n- Gulls are fed.\n"}, on="stable")
    last = release(started, "v1.0.1", "- Oils the winch.\n- Gulls are fed.", on="stable")
    started.git("branch", "--delete", "--force", "stable")
    started.commit("Row", code("row"), on="next", parents=[last])
    started.commit("Bring the fixes over (#9)", parents=[started.tip(), started.tip("next")])
    local_index.add(started.path)
    notes = local_index.notes("v1.0.1")["notes"]
    assert {each["text"]: each["pr"] for each in notes} == {"Oils the winch.": 3, "Gulls are fed.": None}


@pytest.mark.parametrize(
    ("untagged", "shipped_in"),
    [("1.1.0", ["v1.1.2"]), ("1.1.2-rc1", ["v1.1.2"]), ("1.0.5", []), ("1.1.1.1", []), ("1.1.3", []), ("1.0.0b1", [])],
)
def test_a_release_with_no_tag_shipped_with_the_next_of_its_line(started, local_index, untagged, shipped_in):
    started.commit("Oil the winch (#3)", code("winch"))
    release(started, "v1.1.2", "- Sails.", earlier=f"## {untagged}\n\n- Oils the winch.\n- Docks.")
    local_index.add(started.path)
    assert local_index.search("docks")["hits"][0]["shipped_in"] == shipped_in
    published = {each["text"]: each["pr"] for each in local_index.notes("v1.1.2")["notes"]}
    assert published == {"Sails.": None} | ({"Oils the winch.": 3, "Docks.": None} if shipped_in else {})


@pytest.mark.parametrize(("more", "is_taken"), [("in the the", False), ("in the old harbour", True)])
def test_an_older_copy_of_a_release_counts_only_if_it_says_more(started, local_index, more, is_taken):
    release(started, "v1.1.0", f"- Docks {more}")
    release(started, "v1.2.0", "- Sails.", earlier="## 1.1.0\n\n- Docks")
    local_index.add(started.path)
    assert set(notes_of(local_index)) == {"Sails.", f"Docks {more}" if is_taken else "Docks"}


def test_a_changelog_that_a_tool_printed_in_colour(started, local_index):
    started.commit("Dock (#3)", code("dock"))
    release(started, "v1.1.0", "\x1b[32m- Docks. (#3)\x1b[0m")
    local_index.add(started.path)
    assert notes_of(local_index) == {"Dock (#3)": "Docks."}


def test_a_heading_in_the_file_of_one_release_names_its_advisory(started, local_index):
    text = "1.1.0\n-----\n\nSecurity\n========\n\n:cve:`2099-0001`: Long names\n" + "^" * 28 + "\n\nThey overflowed.\n"
    started.tag("v1.1.0", started.commit("Tell", {"docs/releasenotes/1.1.0.rst": text}))
    local_index.add(started.path)
    assert [local_index.has(CVE, tag)["has"] for tag in ("v1.0.0", "v1.1.0")] == [False, True]
