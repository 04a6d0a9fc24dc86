"""Changelogs as projects write them. Every text is invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.parse.changelogs.entries import entries_in
from indexer.parse.changelogs.fragments import is_fragment, read_fragment
from indexer.parse.changelogs.markup import MOST_LINES, MOST_SIGNS, defined_links, links_used
from indexer.parse.changelogs.names import is_changelog
from indexer.parse.changelogs.plain import hides_a_list
from indexer.parse.changelogs.releases import Releases, announces_a_release
from indexer.parse.changelogs.rst import inline_as_markdown, read_rst
from indexer.parse.changelogs.simple_rst import simple_as_markdown, simple_paragraphs
from indexer.parse.changelogs.tree import Paragraph

SITE = "https://github.com/example/harbour"
TEXT = "Ferries dock once."
EACH_MARKUP = ["CHANGES.md", "CHANGES.rst", "CHANGES"]


def read(text, path="CHANGELOG.md", tags=()):
    links = links_used(text, defined_links(text))
    return [
        entry._replace(version=part.version)
        for part in Releases(tags).parts_of(text, path)
        for entry in entries_in(part.text, path, links, keeps_prose=bool(part.version))
    ]


def texts(text, path="CHANGELOG.md"):
    return [each.text for each in read(text, path)]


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
        (f"- {TEXT} #12\n  [ida, Max Oar]", ["#12"]),
        (f"- {TEXT} (#12) [ida]", ["#12"]),
        (f"- {TEXT} See PR #12 and issue 13 (@ida)", ["#12", "#13"]),
        (f"- {TEXT} - by [**@ida**](https://github.com/ida) in [#12]({SITE}/pull/12)", ["example/harbour#12"]),
        (f"- {TEXT} {{issue}}`12` {{pr}}`13`", ["#12", "#13"]),
        (f"- Fix #12: {TEXT}", ["#12"]),
        (f"- {TEXT} (#12) Originally by @ida in #11", ["#12", "#11"]),
        (
            f"- [#12]({SITE}/pull/12) [`1a2b3c4`]({SITE}/commit/1a2b3c4) Thanks [@ida](https://ida.test)! - {TEXT}",
            ["example/harbour#12", "1a2b3c4"],
        ),
    ],
)
def test_links_and_credits_are_taken_off(entry, names):
    assert [(each.text, list(each.names)) for each in read(entry, "CHANGES")] == [(TEXT, names)]


@pytest.mark.parametrize(
    "text",
    [
        "Mend a regression from #12, #13",
        "Dock once (broken by #12)",
        "The hook of #12 runs once.",
        "Use `#12` and `@ida`",
        "Sort by name.",
    ],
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
    assert [(each.text, each.kind) for each in read(text, "NEWS")] == [(TEXT, kind)]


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
        ("### CVE-2099-0001: A long name overflows\n\nRope has CVE-2099-0002 too.", ["CVE-2099-0001"]),
        ("Mind CVE-2099-0001 in rope.", []),
        ("This fixes CVE-2099-0001.", ["CVE-2099-0001"]),
        ("- Revert the patch for CVE-2099-0001.", []),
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
        "- [1.x](older/NEWS-1.md)",
        "## 1.1.0-rc1\n\n(Released as 1.1.0)",
        "## 1.1.0\n\nLook at the tags for older releases.",
        "## Contributors\n\n### New contributors\n\n- Ida Wren",
        "## Thanks\n\n### Sponsors\n\n- Ida Wren",
        "<!--\n- A hint.\n-->",
        "```\n- code\n```",
        "2025-03-04  Ida Wren  <ida@example.org>\n\n\t* dock.c (dock): Dock once.",
    ],
)
def test_what_is_no_entry(text):
    assert read(text, "NEWS") == []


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
    ".. change::",
    ".. ",
    "::",
    "`a <b>`_",
    "` <>`_",
    "===",
    "1. ",
    "|a|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(EACH_MARKUP))
def test_any_text_gives_entries_that_say_something(text, path):
    assert all(each.text.strip() and "\ue001" not in each.text for each in read(text, path))


def test_a_citation_may_stand_between_the_summary_and_the_details():
    [entry] = read(f"* {TEXT} (#12)\n  They used to dock twice.")
    assert (entry.text, entry.names) == (f"{TEXT}\n\nThey used to dock twice.", ["#12"])


@pytest.mark.parametrize(
    ("dress", "tag"),
    [
        ("## V{}", "v{}"),
        ("## 2025-03-04 - {}", "v{}"),
        ("## **{}**", "v{}"),
        (" ##\t{}", "v{}"),
        ("**{}**", "v{}"),
        ("<h2>{}</h2>", "v{}"),
        ("## \N{ROCKET} {} Quiet Water, at long last and after much work", "harbour-{}"),
        ("2025.03.04, Version {} (Stable), " + "1a2b" * 10, "v{}"),
        ("Changes between 0.9 and {} [4 Mar 2025]", "v{}"),
        ("* Noteworthy changes in release {} (2025-03-04) [stable]", "v{}"),
        ("* Version {} (released 2025-03-04)", "v{}"),
    ],
)
def test_a_heading_that_names_a_tag_is_a_release_however_it_is_dressed(dress, tag):
    text = "".join(f"{dress.format(number)}\n\n- Docks at {number}.\n\n" for number in ("1.1.0", "1.0.0"))
    entries = read(text, "NEWS", [tag.format("1.1.0"), tag.format("1.0.0")])
    assert [(each.version, each.text) for each in entries] == [
        ("1.1.0", "Docks at 1.1.0."),
        ("1.0.0", "Docks at 1.0.0."),
    ]


@pytest.mark.parametrize(("spelled", "tag"), [("v245", "v245"), ("2025-03-04", "2025-03-04")])
def test_a_lone_number_or_a_date_is_a_version_only_where_a_tag_says_so(spelled, tag):
    text = f"## {spelled}\n\n- {TEXT}"
    assert [read(text, tags=tags)[0].version for tags in ([tag], [])] == [spelled, ""]


@pytest.mark.parametrize(
    "within",
    [
        "### Upgrading from 1.0.0",
        "### Python 1.0",
        "```\n# 1.0.0\n```",
        "<!--\n## 1.0.0\n-->",
        "~~~\n# 1.0.0\n~~~",
        "````md\n```\n## 1.0.0\n```\n````",
        " ```\n## 1.0.0\n ```",
        "- Run this:\n  ```sh\n  # 1.0.0\n  ```",
        "- Write this:\n\n  ## 1.0.0",
        "- Mend what broke in\n**1.0.0**",
        "  <!--\n## 1.0.0\n-->",
        "<pre>\n## 1.0.0\n</pre>",
        "[1.0.0]: https://example.org/a",
        "* Version 1.0.0",
        "1.0.0 was the last to dock twice, as many have said.",
    ],
)
def test_what_names_a_tag_and_is_no_release(within):
    assert read(f"## 1.1.0\n\n{within}\n\n- {TEXT}", tags=["v1.0.0", "v1.1.0"])[-1].version == "1.1.0"


@pytest.mark.parametrize(
    "within",
    [
        "Run this::\n\n   # 1.0.0",
        "Run this::\n\n 1.0.0",
        ".. code-block:: sh\n\n   # 1.0.0",
        "..\n   # 1.0.0",
        "- Write this::\n\n    .. changelog::\n        :version: 1.0.0",
        ".. changelog::\n    :version: 1.1.0\n\n    Write this::\n\n        :version: 1.0.0",
    ],
)
def test_a_literal_block_or_a_comment_holds_no_release(within):
    text = f"1.1.0\n=====\n\n{within}\n\n- {TEXT}"
    assert read(text, "CHANGES.rst", ["v1.0.0", "v1.1.0"])[-1].version == "1.1.0"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("1.1.0\n~~~~~\n\n- A.\n\n1.0.0\n~~~~~\n\n- B.", "CHANGES"),
        ("1.1.0\n=====\n\nFixes\n`````\n\n- A.\n\n1.0.0\n=====\n\nFixes\n`````\n\n- B.", "CHANGES.rst"),
        ("## 1.1.0\n\n- A.\n\n```sh\nx\n\n## 1.0.0\n\n- B.\n\n```sh\ny\n```", "CHANGES.md"),
        ("## 1.1.0\n\n- A.\n\n ## 1.0.0\n\n- B.", "CHANGES.md"),
        ("**1.1.0**\n- A.\n**1.0.0**\n- B.", "CHANGES.md"),
    ],
)
def test_what_only_looks_like_an_enclosure_hides_no_release(text, path):
    assert [each.version for each in read(text, path)] == ["1.1.0", "1.0.0"]


SIMPLE_PIECES = [*"`():.-/' *_\n", "``", "`a b`", "``a_b``", ":func:`~a.b`", ":issue:`12`", "::", "Word", "o ", "\n\n"]
simple_texts = st.lists(st.sampled_from(SIMPLE_PIECES), max_size=12).map("".join)


@settings(max_examples=500)
@given(simple_texts)
def test_simple_text_is_read_as_docutils_reads_it(text):
    line = " ".join(text.split())
    assert simple_as_markdown(line) in (None, inline_as_markdown(line, {}))
    if not hides_a_list(text) and (paragraphs := simple_paragraphs(text.split("\n"))):
        assert read_rst(text) == [Paragraph(each) for each in paragraphs]


def test_a_file_for_one_release_may_have_the_version_in_its_name_alone():
    assert read(f"- {TEXT}", "docs/releases/1.1.0.md", ["v1.1.0"])[0].version == "1.1.0"


@pytest.mark.parametrize("path", EACH_MARKUP)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("* deps: rope@2\n  - Holds.\n  - Floats.", ["deps: rope@2\n- Holds.\n- Floats."]),
        ("* 2 bugfixes:\n\n  * Holds.\n  * Floats.", ["Holds.", "Floats."]),
        ("* Rope\n\n  * Holds. (#1)\n  * Floats. (#2)", ["Rope: Holds.", "Rope: Floats."]),
        ("* Rope (#1)\n\n  * Holds. (#2)", ["Rope\n- Holds."]),
        ("Fixed\n-----\n\nHolds.\n\nFloats.", ["Holds.", "Floats."]),
        ("Fixed\n-----\n\nWe mended these.\n\n* Holds.", ["Holds."]),
        ("1.1.0\n=====\n\nReleased 2025-03-04\n\nHolds.", ["Holds."]),
        ("1.1.0\n=====\n\nRopes now hold\n--------------\n\nAll.\n\nAlways.", ["Ropes now hold\n\nAll.\n\nAlways."]),
        ("Changelog\n=========\n\nWhat happened is written here.", []),
    ],
)
def test_every_markup_gives_the_same_entries(text, expected, path):
    assert texts(text, path) == expected


def test_an_outline_has_headings_and_entries_behind_its_stars():
    text = "* Version 1.1 (2025-03-04)\n\n** Bug fixes\n\n  It holds.\n\n  It floats.\n"
    text += "\n* Version 1.0 (2025-01-04)\n\n** rope: It is tied\nat both ends.\n"
    assert [(each.version, each.kind, each.text) for each in read(text, "NEWS", ["v1.0", "v1.1"])] == [
        ("1.1", "bug", "It holds."),
        ("1.1", "bug", "It floats."),
        ("1.0", None, "rope: It is tied at both ends."),
    ]


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.rst", "Use ``tie()`` or :meth:`~rope.Rope.knot`", "Use `tie()` or `rope.Rope.knot`"),
        ("a.rst", "Read :ref:`the guide <guide>` and :pep:`8`", "Read the guide and PEP 8"),
        (
            "a.rst",
            "Use `Rope`_ with from_\n\n.. _rope: https://example.org/r",
            "Use [Rope](https://example.org/r) with from_",
        ),
        ("a.rst", "Mend __init__", "Mend `__init__`"),
        ("a.rst", "Tie::\n\n    tie(a)\n\n  .. note:: Twice.", "Tie:\n\n```\ntie(a)\n```\n\nTwice."),
        ("a.rst", "Tie\n\n  .. code-block:: c\n     :linenos:\n\n     tie(a);", "Tie\n\n```c\ntie(a);\n```"),
        ("a.md", "Use [it][r] on `a[r]`\n\n[r]: https://example.org/r", "Use [it](https://example.org/r) on `a[r]`"),
        ("a.md", "Read [the guide](docs/guide.md) of {class}`Rope`", "Read the guide of `Rope`"),
        ("a.md", "Press <kbd>q</kbd><!-- or x --> in a Vec<T>", "Press `q` in a Vec<T>"),
    ],
)
def test_no_markup_of_the_source_is_left(path, source, expected):
    assert texts(f"- {source}", path) == [expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Dock &mdash; at&nbsp;last", "Dock \N{EM DASH} at last"),
        ("Dock &lt;b&gt; `&lt;` &oar;", "Dock \\<b\\> `&lt;` &oar;"),
        ("Dock ![](https://a.example/b.png)", "Dock [Picture](https://a.example/b.png)"),
        ('Dock ![](b.png) <img src="b.png">', "Dock"),
    ],
)
def test_entities_and_pictures_become_text(source, expected):
    assert texts(f"- {source}") == [expected]


def test_no_directive_is_run(tmp_path, capfd):
    (secret := tmp_path / "secret.txt").write_text("- Hidden.")
    directives = [f"include:: {secret}", f"raw:: html\n   :file: {secret}", f"csv-table::\n   :file: {secret}"]
    text = "".join(f".. {each}\n\n" for each in [*directives, f"|a| include:: {secret}", "unknown::"])
    assert texts(f"{text}- Docks *once.\n", "CHANGES.rst") == ["Docks *once."]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("path", EACH_MARKUP)
def test_lists_may_be_nested_without_end(path):
    text = "".join(f"{'  ' * depth}- Level {depth}\n\n" for depth in range(400))
    assert texts(text, path)[0].startswith("Level 0\n- Level 1")


@pytest.mark.parametrize(
    ("lines", "expected"), [(MOST_LINES, "Docks.\n\nTwice."), (MOST_LINES + 1, "Docks.\n\n.. note:: Twice.")]
)
def test_a_very_long_release_is_read_as_plain_text(lines, expected):
    assert entries_in("- Docks.\n\n  .. note:: Twice." + "\n" * (lines - 2), "CHANGES.rst")[0].text == expected


@pytest.mark.parametrize(("stars", "start"), [(MOST_SIGNS - 4, "`a`"), (MOST_SIGNS - 3, "``a``")])
def test_a_paragraph_of_little_but_markup_stays_as_it_is(stars, start):
    assert texts("- ``a``" + " b*" * stars, "CHANGES.rst")[0].startswith(f"{start} ")


def test_a_heading_that_is_no_kind_is_kept():
    entries = read("## 1.1.0\n\n### _Parser_\n\n- Reads.\n\n### Other changes\n\n- Docks.\n- BC break: Sinks.")
    assert [(each.section, each.kind) for each in entries] == [("Parser", None), ("Other", None), ("", "breaking")]


def test_a_sentence_that_leads_on_to_more_entries_hides_no_heading():
    entries = read("### Parser\n\n- Reads.\n\nThese were not in any earlier release:\n\n- Looks.")
    assert [each.section for each in entries] == ["Parser", "Parser"]


def test_a_kind_ends_the_credits_whatever_its_level():
    assert texts(f"## New Contributors\n\n- Ida Wren\n\n### Notable Changes\n\n- {TEXT}") == [TEXT]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("### Migrating\n\nUntie it.\n\nThen row.", ["Migrating\n\nUntie it.\n\nThen row."]),
        ("### Parser\n\nReads. (#1)\n\nLooks.", ["Reads.", "Looks."]),
        ("### Parser\n\nReads.", ["Reads."]),
        ("### Fixed\n\nTie it so:\n\n```\ntie()\n```\n\nFloats.", ["Tie it so:\n\n```\ntie()\n```", "Floats."]),
        (
            "### Tips\n\n**Ropes are now tied**\n\nAlways.\n\nBefore:\n\n```\ntie()\n```\n\n**Oars**\n\nGone.\n\nSail.",
            ["Ropes are now tied\n\nAlways.\n\nBefore:\n\n```\ntie()\n```", "Oars\n\nGone.\n\nSail."],
        ),
    ],
)
def test_running_text_stays_together_with_its_code(text, expected):
    assert texts(f"## 1.1.0\n\n{text}") == expected
