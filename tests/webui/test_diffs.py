"""The diff on a change's page."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from webui.app import create_app
from webui.views.syntax import LONGEST_LINE, pieces_of

from ..diffs import build_changes
from ..support import BANNER
from .conftest import PREFIX, serving, visit
from .test_browser import serious_faults, with_and_without_scripts
from .test_jobs import search


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    repo = build_changes(tmp_path_factory.mktemp("diffs") / "harbour")
    crates = {f"crates/{number:03}.py": f"size = {number}\n" * 10 for number in range(500)}
    repo.named["many"] = repo.commit("Stack the crates", crates)
    return repo


@pytest.fixture(scope="module")
def index(changes):
    log = changes.path.parent / "logbook.txt"
    log.write_text(f"{BANNER}\n\nRepaint the buoys\n")
    index = Index(changes.path.parent / "index")
    list(index.update([changes.path, log]))
    return index


@pytest.fixture(scope="module")
def client(index):
    return create_app(index).test_client()


@pytest.fixture(scope="module")
def site(index):
    with serving(create_app(index, url_prefix=PREFIX)) as origin:
        yield origin + PREFIX


def file_of(tab, path):
    return tab.locator(".diff details", has=tab.locator("summary", has_text=path))


def test_from_a_search_to_the_marked_line_and_its_link(tab):
    search(tab, "lanterns")
    tab.locator("[data-step]").first.click()
    tab.locator(".files li", has_text="1 matching hunk").get_by_role("link").click()
    expect(tab.locator(".code mark")).to_have_text("lantern")
    expect(tab.locator(".code mark")).to_be_in_viewport()
    expect(tab.locator(".code .keyword").first).to_have_text("def")
    tab.locator(".code .added", has_text="sound").get_by_role("link").click()
    tab.reload()
    expect(tab.locator(":target ins")).to_have_text("sound(horn)")
    expect(tab.locator(":target")).to_be_in_viewport()


def test_a_paste_marks_its_words_without_standing_in_the_address(open_tab, site):
    tab = open_tab()
    tab.goto(site)
    search(tab, "The lantern gives no light\n\nWe saw this at our secret pier last night.")
    tab.get_by_role("link", name="Light the lantern").first.click()
    expect(tab.locator(".code mark").last).to_have_text("lantern")
    assert "secret" not in tab.url


@with_and_without_scripts
def test_a_folded_file_loads_on_demand(open_tab, site, changes, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/commit/{changes.named['large']}?find=plank")
    expect(tab.locator(".code ins", has_text="plank")).to_have_count(1)
    file_of(tab, "yarn.lock").locator("summary").press("Enter")
    if not scripts:
        tab.keyboard.press("Tab")
        tab.keyboard.press("Enter")
    expect(file_of(tab, "yarn.lock").locator("ins mark")).to_have_text("plank")
    assert ("/commit/" in tab.url) == scripts


def test_the_link_to_a_line_of_a_folded_file_loads_it(open_tab, site, changes):
    sender, reader = open_tab(), open_tab()
    sender.goto(f"{site}/commit/{changes.named['large']}")
    sender.locator(".files").get_by_role("link", name="long.py").click()
    sender.get_by_role("link", name="400", exact=True).click()
    reader.goto(sender.evaluate("location.href"))
    expect(reader.locator(":target ins")).to_have_text("plank = 399")
    expect(reader.locator(":target")).to_be_in_viewport()


def test_a_load_that_fails_can_be_tried_again(open_tab, site, changes):
    tab = open_tab()
    tab.goto(f"{site}/commit/{changes.named['large']}")
    tab.route("**/diff?*", lambda route: route.abort(), times=1)
    file_of(tab, "made.c").locator("summary").click()
    tab.get_by_role("link", name="Try again").click()
    expect(tab.locator("ins")).to_have_text("int made;")


def test_the_keys_step_through_the_files_and_tab_passes_over_the_lines(open_tab, site):
    tab = open_tab()
    tab.goto(f"{site}/commit/%237")
    tab.keyboard.type("j")
    for _ in range(4):  # two hunks, and the file's history
        tab.keyboard.press("Tab")
    expect(file_of(tab, "lamp.py").locator("summary")).to_be_focused()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_diffs_fit_a_phone_and_axe_finds_no_serious_fault(open_tab, site, changes, scheme):
    tab = open_tab(color_scheme=scheme, viewport={"width": 340, "height": 700})
    for name in ("merge", "bytes"):
        tab.goto(f"{site}/commit/{changes.named[name]}?find=lantern")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340 and not serious_faults(tab)


def test_of_500_files_all_are_listed_and_the_first_are_open(client, changes):
    page = visit(client, f"/commit/{changes.named['many']}")
    files = [attributes for tag, attributes in page.tags if tag == "details" and "id" in attributes]
    assert ["open" in file for file in files] == [True] * 200 + [False] * 300
    assert "size = 499" in visit(client, page.links["Show it"]).text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("moves", ["renamed from ropes.txt", "Its contents are the same", "The file is empty", "bCRLF", "no newline"]),
        ("bytes", ["Binary file: 8 bytes, now 10 bytes", "is not UTF-8", r"caf\xe9"]),
        ("modes", ["made executable", "symbolic link", "submodule", "Subproject commit abab"]),
        ("large", ["too large to show", "generated or vendored"]),
        ("nothing", ["leaves every file as it was"]),
    ],
)
def test_each_kind_of_change_is_told(client, changes, name, said):
    page = visit(client, f"/commit/{changes.named[name]}")
    assert [text for text in said if text not in page.text] == []
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("find", ["", "alert", 'diff:"<script>a"', "diff:/(/"])
def test_a_files_text_stays_text_whatever_is_marked(client, changes, find):
    page = visit(client, f"/commit/{changes.named['bytes']}", find=find)
    assert r"<script>alert(1)</script>\x1b]0;owned\x07\x1b[2J\x9b31m\rhidden\u202e" in page.text
    assert all("src" in attributes for tag, attributes in page.tags if tag == "script")


def test_a_saved_record_says_that_it_has_no_diff(client, index):
    [saved] = index.records("buoys")
    assert "so it has no diff" in visit(client, f"/commit/{saved['id']}").text
    assert "so it has no diff" in visit(client, "/diff", ref=saved["id"]).text


def test_an_unknown_file_is_explained(client):
    assert "has no file nowhere" in visit(client, "/diff?ref=%237&path=nowhere", 400).text


def kinds(path, *lines):
    return [next(piece.kind for piece in row if piece.text.strip()) for row in pieces_of(path, list(lines))]


def test_a_hunk_that_starts_within_a_docstring_or_a_comment():
    assert kinds("a.py", "    if it is so.", '    """', "    return 1") == ["string", "string", "keyword"]
    assert kinds("a.py", "def moor():", '    """', "    if so") == ["keyword", "string", "string"]
    assert kinds("a.c", " * if it is so", " */", "return 1;") == ["comment", "comment", "keyword"]


def test_a_very_long_line_and_an_unknown_language_have_no_colours():
    assert kinds("a.py", "#" * LONGEST_LINE) == ["comment"]
    assert kinds("a.py", "#" * (LONGEST_LINE + 1)) == kinds("a.harbour", "# so") == [""]
