"""What a user would stumble on with a narrow screen, or with no mouse."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from webui.app import create_app

from ..support import build_story
from .conftest import serving

PHONE = {"width": 375, "height": 667}
MOVES = [("old/deck/oar.py", "aft/v2/deck/oar.py"), ("old/mast.py", "fore/mast.py")]
CVE = "CVE-2099-0007"
CHANGELOG = f"# Changes\n\n## 10.26.0\n\n- Fixed a tangle of the ropes ([{CVE}](https://example.org/flaws/7)).\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phone")
    repo, index = build_story(folder / "harbour"), Index(folder / "index")
    repo.commit("Call `moor_at_once` early", {"dock.py": f"{' ' * 16}moor_at_once(the_nearest_berth)\n"})
    for old, new in MOVES:
        repo.commit("Stow it", {old: f"{new}\n"}, author="Bartholomew Featherstonehaugh <b@example.org>")
        repo.commit(f"Move {new.partition('/')[0]}", {old: None, new: f"{new}\n"})
    repo.commit("Coil the ropes", {"ropes.py": "coils = 3\n", "CHANGELOG.md": CHANGELOG})
    repo.tag("v10.26.0")
    index.add(repo.path)
    with serving(create_app(index)) as origin:
        yield origin


def middles(controls):
    return [box["y"] + box["height"] / 2 for box in (each.bounding_box() for each in controls.all())]


@pytest.mark.parametrize("row", [".top nav a", ".folding, .segments", ".marker :is(label, input[list], button)"])
def test_controls_share_a_row_so_that_the_results_start_on_the_first_screen(open_tab, site, row):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/?q=ferry")
    heights = middles(tab.locator(row))
    assert len(heights) > 1 and max(heights) - min(heights) < 5


@pytest.mark.parametrize("path", ["/?q=ferry", "/has", "/missing", "/notes"])
def test_no_field_makes_a_phone_zoom_in(open_tab, site, path):
    tab = open_tab(viewport=PHONE)
    tab.goto(site + path)
    fields = tab.locator("input:visible")
    assert set(fields.evaluate_all("(all) => all.map((each) => getComputedStyle(each).fontSize)")) == {"16px"}


def test_an_indented_line_of_code_starts_beside_its_sign(open_tab, site):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/?q=added:moor_at_once")
    assert tab.locator("ins mark").bounding_box()["y"] - tab.locator("ins").bounding_box()["y"] < 10


def test_the_open_filters_hold_the_focus_and_escape_gives_it_back(open_tab, site):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/?q=ferry")
    opener = tab.get_by_role("link", name="Filters", exact=True)
    opener.press("Enter")
    expect(tab.get_by_role("link", name="Close the filters")).to_be_visible()
    for _ in range(3):
        tab.keyboard.press("Shift+Tab")
        assert tab.evaluate("document.activeElement.matches('body, .facets *')")
    tab.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_on_a_wide_page_the_keys_reach_the_filters_before_the_results(open_tab, site):
    tab = open_tab()
    tab.goto(f"{site}/?q=ferry")
    for key in ("Tab", "Enter", "Tab", "Enter", "Tab"):
        tab.keyboard.press(key)
    expect(tab.locator(".facets :focus")).to_be_visible()


def test_a_title_has_its_code_set_as_code_on_every_page(open_tab, site):
    tab = open_tab()
    tab.goto(f"{site}/missing?branch=release-1.0&q=moor_at_once")
    tab.locator("[data-step] code").click()
    expect(tab.locator("h1 code")).to_have_text("moor_at_once")


def test_the_number_of_a_release_line_is_not_broken(open_tab, site):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/commit/v10.26.0")
    rows = """(cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    }"""
    assert tab.get_by_role("rowheader", name="10.26").evaluate(rows) == 1


def test_an_audit_shows_no_address_of_a_changelogs_link(open_tab, site):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/audit?version=v1.0.0")
    entry = tab.get_by_role("listitem").filter(has_text=CVE)
    expect(entry).to_contain_text("Fixed a tangle of the ropes")
    expect(entry).not_to_contain_text("example.org/flaws")


@pytest.mark.parametrize("path", ["/", "/missing?branch=release-1.0"])
def test_a_long_completion_leaves_room_for_its_count(open_tab, site, path):
    tab = open_tab(viewport=PHONE)
    tab.goto(site + path)
    tab.locator("main [data-suggest]").fill("author:barth")
    count = tab.get_by_role("option", name="Bartholomew").locator("span")
    expect(count).to_contain_text("2 ")
    assert count.evaluate("(span) => span.clientWidth > 0 && span.scrollWidth <= span.clientWidth")


@pytest.mark.parametrize(
    ("word", "said"), [("aft", "moved from old/ to aft/v2/"), ("fore", "renamed from old/mast.py")]
)
def test_a_moved_folder_is_named_without_the_rest_of_the_path(open_tab, site, word, said):
    tab = open_tab(viewport=PHONE)
    tab.goto(f"{site}/?q=title:{word}")
    tab.locator("[data-step]").first.click()
    expect(tab.locator(".diff .badge")).to_have_text(said)
