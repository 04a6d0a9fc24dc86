"""Changelogs as projects write them. Every text is invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.parse.changelogs.entries import entries_in
from indexer.parse.changelogs.fragments import is_fragment, read_fragment
from indexer.parse.changelogs.names import is_changelog
from indexer.parse.changelogs.releases import announces_a_release, parts_of

SITE = "https://github.com/example/harbour"
TEXT = "Ferries dock once."


def read(text, path="CHANGELOG.md"):
    return [entry._replace(version=part.version) for part in parts_of(text) for entry in entries_in(part.text, path)]


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        (f"- {TEXT} #12", ["#12"]),
        (f"* {TEXT} (#12, #13)", ["#12", "#13"]),
        (f"- {TEXT} ([#12]({SITE}/pull/12), [@ida](https://github.com/ida))", ["example/harbour#12"]),
        (f"- {TEXT} by @ida in {SITE}/pull/12", ["example/harbour#12"]),
        (f"- {TEXT} ([#12])", ["#12"]),
        (f"- {TEXT} (#12 by ida)", ["#12"]),
        (f"- {TEXT} (!12)", ["!12"]),
        (f"- {TEXT} ([1a2b3c4]({SITE}/commit/1a2b3c4d5e)), closes #7", ["1a2b3c4d5e", "#7"]),
        (f"- 1a2b3c4: {TEXT}", ["1a2b3c4"]),
        ("#12: Ferries dock\n  once.\n (reported by Ida W)\n (fix contributed by @max)", ["#12"]),
        (f"- `#12 <{SITE}/issues/12>`_: {TEXT}", ["example/harbour#12"]),
        (f"- {TEXT} -- by :user:`ida`.\n\n  *Related issues and pull requests on GitHub:*\n  :issue:`12`.", ["#12"]),
        (f"*   {TEXT}\n\n    Fixes #12.\n\n    *Ida Wren* and *Max Oar*", ["#12"]),
        (f".. change::\n    :tags: bug\n    :tickets: 12\n\n    {TEXT}  Pull request courtesy Ida W. Wren.", ["#12"]),
        (f" o {TEXT} Thanks to Ida.", []),
    ],
)
def test_links_and_credits_are_taken_off(entry, names):
    assert [(each.text, list(each.names)) for each in read(entry, "CHANGES")] == [(TEXT, names)]


@pytest.mark.parametrize(
    "text", ["Mend a regression from #12", "The hook of #12 runs once.", "Use `#12` and `@ida`", "Sort by name."]
)
def test_a_mention_within_a_sentence_stays_and_names_nothing(text):
    assert [(each.text, each.names) for each in read(f"- {text}")] == [(text, [])]


@pytest.mark.parametrize(
    ("heading", "version"),
    [
        ("## [1.2.0] - 2025-03-04", "1.2.0"),
        ("## 1.2.0 / 2025-03-04", "1.2.0"),
        (f"## <small>[1.2.0]({SITE}/compare/v1.1.0...v1.2.0) (2025-03-04)</small>", "1.2.0"),
        ("# v1.2.0-rc.1", "1.2.0-rc.1"),
        ("=====\nHarbour 1.2 RC1   Released Tue Mar 04 12:00:00 CET 2025\n=====", "1.2-rc1"),
        ("Version 1.2.0\n-------------", "1.2.0"),
        ("1.2.0.1 (04-Mar-2025)", "1.2.0.1"),
        ("v1.2.0: Mar 04 2025:", "1.2.0"),
        (".. changelog::\n    :version: 1.2.0\n    :released: March 4, 2025", "1.2.0"),
        ("## [Unreleased]", ""),
        ("## 2.0.0\n\n### Upgrading from 1.2.0", "2.0.0"),
        ("## 2.0.0\n\n### Python 3.12", "2.0.0"),
        ("Harbour 1.2 release notes\n=====", "1.2"),
        ("Harbour 1.2 release notes\n=====\n\n- Stray.\n\nHarbour 1.2.6 (2025-03-04)\n=====", "1.2.6"),
    ],
)
def test_a_heading_gives_the_version(heading, version):
    assert read(f"{heading}\n\n- {TEXT}\n")[-1].version == version


def test_the_title_of_a_lines_file_is_no_release():
    text = "Harbour 1.2 release notes\n=====\n\n- Stray.\n\nHarbour 1.2.6 (2025-03-04)\n=====\n"
    assert [each.version for each in read(text)] == [""]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"### Bug or Regression\n\n- {TEXT}", "bug"),
        (f"Security fixes:\n* {TEXT}", "security"),
        (f"New features\n------------\n\n- {TEXT}", "feature"),
        (f"- [BUGFIX] {TEXT}", "bug"),
        (f"* Performance\n  * {TEXT}", "performance"),
        (f"   - Bug fixes:\n  {TEXT}".replace("\n  ", "\n     "), "bug"),
        (f"## Urgent Upgrade Notes\n\n### (Read this)\n\n- {TEXT}", "breaking"),
        (f"### Removals\n\n{TEXT}", "removal"),
        (f"### Harbour\n\n- {TEXT}", None),
    ],
)
def test_a_heading_or_a_tag_gives_the_kind(text, kind):
    assert [(each.text, each.kind) for each in read(text)] == [(TEXT, kind)]


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("- (CVE-2099-0001) A long name overflows.", ["CVE-2099-0001"]),
        ("- Escape names (:cve:`2099-0001`).", ["CVE-2099-0001"]),
        (
            f"- Escape names.\n\n  Thanks to Ida, see {SITE}/security/advisories/GHSA-2222-3333-4444.",
            ["GHSA-2222-3333-4444"],
        ),
        ("### CVE-2099-0001: A long name overflows\n\nIt was found.\n\n- v1.0 is affected.", ["CVE-2099-0001"]),
        ("- CVE-2099-0002 is a variant of CVE-2099-0001.", ["CVE-2099-0002"]),
        ("### Known issues\n\n- A long name overflows (CVE-2099-0001).", []),
        ("- This release is not affected by CVE-2099-0001.", []),
        ("- Mend a regression from the fix for CVE-2099-0001.", []),
    ],
)
def test_which_advisories_an_entry_calls_fixed(text, fixed):
    assert [list(each.advisories) for each in read(text, "CHANGES")] == [fixed]


@pytest.mark.parametrize(
    "text",
    [
        "- [v1.2.0](#v120)",
        "### Contributors\n\n- Ida Wren",
        "## Dependencies\n\n### Added\n- example.org/rope: v1.0.0",
        "* No changes.",
        "<!--\n- A hint.\n-->",
        "```\n- code\n```",
        "2025-03-04  Ida Wren  <ida@example.org>\n\n\t* dock.c (dock): Dock once.",
    ],
)
def test_what_is_no_entry(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("## 1.2.0 (2025-03-04)", True), ("1.2.1 (not yet released)", False), ("- 1.2.0 works", False)],
)
def test_which_lines_announce_a_release(lines, expected):
    assert announces_a_release(lines) == expected


def test_which_files_are_changelogs():
    found = ["CHANGES.rst", "00-RELEASENOTES", "History.md", "release-notes/VERSION-2.x", "CHANGELOG/CHANGELOG-1.4.md"]
    found += ["doc/build/changelog/changelog_20.rst", "packages/oar/CHANGELOG.md", "docs/releases/4.2.1.txt", "NEWS"]
    others = ["src/history.go", "vendor/x/CHANGELOG.md", "deps/x/NEWS", "tests/CHANGES", "changelog/12.txt"]
    others += ["release-notes/CREDITS-2.x", "db/changelog/1.0.sql", "debian/changelog"]
    assert [path for path in found + others if is_changelog(path, None)] == found


@pytest.mark.parametrize(
    "path", ["db/changelog/001-create-users.sql", "news/12.png", "changelog/1.xml", "news/2024-01-02.launch.md"]
)
def test_what_is_no_fragment(path):
    assert not is_fragment(path)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("docs/changes/io/5.bugfix.rst", TEXT, [(TEXT, "bugfix")]),
        ("newsfragments/+oar.hull.md", TEXT, [(TEXT, "hull")]),
        ("newsfragments/fix-1.2.3.feature", TEXT, [(TEXT, "feature")]),
        ("news/5.doc", "\0\1", []),
        ("changelog/6.txt", f"```release-note:bug\n{TEXT}\n```", [(TEXT, "bug")]),
        ("releasenotes/notes/config-docks-0a1b.yaml", f"fixes: [{TEXT}]", [(TEXT, "fixes")]),
        ("changelog.d/20250304_ida.md", TEXT, [(TEXT, None)]),
        ("doc/changelog/unreleased_20/5.rst", f".. change::\n    :tags: bug, orm\n\n    {TEXT}", [(TEXT, "bug")]),
        ("changelog/5.bugfix.rst", "Fixed :cve:`2099-0001`.", [("Fixed CVE-2099-0001.", "bugfix")]),
        ("docs/changelog/5.yaml", f"pr: 5\nsummary: {TEXT}\narea: Docks\ntype: bug\nissues: []", [(TEXT, "bug")]),
        (
            "releasenotes/notes/5.yaml",
            f"apiVersion: v2\nkind: bug-fix\narea: docks\nissue: [5]\nreleaseNotes: [{TEXT}]\n"
            "upgradeNotes:\n- title: Berths\n  content: Free them first.",
            [(TEXT, "bugfix"), ("Free them first.", "upgrade")],
        ),
    ],
)
def test_fragments(path, text, expected):
    assert [(each.text, each.kind) for each in read_fragment(path, text)] == expected


PIECES = [
    "- ",
    "* a:",
    "\n",
    "  ",
    "#12",
    "(",
    ")",
    "[",
    "]",
    "@a",
    "`",
    "```",
    "## 1.2",
    "---",
    " by ",
    "\ue001",
    ":tags:",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_entries_that_say_something(text):
    assert all(each.text.strip() and "\ue001" not in each.text for each in read(text, "NEWS"))


def test_a_citation_may_stand_between_the_summary_and_the_details():
    [entry] = read(f"* {TEXT} (#12)\n  They used to dock twice.")
    assert (entry.text, entry.names) == (f"{TEXT}\n\nThey used to dock twice.", ["#12"])
