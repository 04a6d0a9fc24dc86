"""The pages in a real Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from indexer import Index

NOTES = "/notes?range=v1.0.0..v1.1.0"
with_and_without_scripts = pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])


@pytest.fixture
def paths(story):
    hostile = f"/commit/{story.named['hostile']}"
    return [
        "/",
        "/?q=-sig:apps+is:merge",
        "/?q=lantren",
        "/?q=%2311",
        "/commit/%2315",
        hostile,
        NOTES,
        "/has?ref=%2311&in=1.0.0",
        "/missing?branch=release-1.0",
        "/?q=ferry+OR+anchor&in=1.0.1",
        "/help",
        "/nowhere",
    ]


def clipboard(tab):
    expect(tab.get_by_role("status")).to_have_text("Copied")
    return tab.evaluate("navigator.clipboard.readText()")


@with_and_without_scripts
def test_search_narrow_unfold_and_read(open_tab, site, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(site)
    box = tab.get_by_label("Search commits")
    box.fill("ferry OR anchor")
    if not scripts:
        box.press("Tab")
    tab.keyboard.press("Enter")
    tab.get_by_label("Filters", exact=True).get_by_role("link", name="scheduling").click()
    expect(box).to_have_value("(ferry OR anchor) sig:scheduling")
    expect(tab.locator("[data-copy]").first).to_be_visible(visible=scripts)
    folded = tab.get_by_role("link", name="Wait for the cache in syncFerryStatus")
    expect(folded).to_be_hidden()
    tab.get_by_text("more records of this change").click()
    expect(folded).to_be_visible()
    tab.locator("[data-step]").first.click()
    expect(tab.locator(".verdict")).to_have_text("Shipped in v1.0.1, v1.1.0")
    tab.get_by_text("Raw message").click()
    expect(tab.get_by_text("Merge pull request #11 from")).to_be_visible()


@with_and_without_scripts
def test_pick_two_tags(open_tab, site, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/notes")
    expect(tab.get_by_label("To", exact=True)).to_have_value("v1.1.0")
    tab.get_by_label("From", exact=True).fill("v1.0.0")
    tab.get_by_role("button", name="Show notes").click()
    expect(tab).to_have_url(site + NOTES)
    expect(tab.get_by_role("heading", name="Action required")).to_be_visible()


@with_and_without_scripts
def test_ask_whether_my_version_has_a_change(open_tab, site, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/commit/%2311")
    tab.get_by_label("I run version").fill("1.0")
    expect(tab.locator("datalist option[value='v1.0.1']")).to_have_count(int(scripts))
    tab.get_by_label("I run version").fill("1.0.0")
    tab.get_by_role("button", name="Do I have it?").click()
    tab.wait_for_url("**/has?*")
    tab.reload()  # the answer has an address of its own
    expect(tab.get_by_text("Smallest upgrade: v1.0.1")).to_be_visible()


def test_keys(open_tab, site):
    tab = open_tab()
    tab.goto(f"{site}/?q=lantern")
    box, hits = tab.get_by_label("Search commits"), tab.locator("[data-step]")
    tab.keyboard.type("jj")
    expect(hits.nth(1)).to_be_focused()
    tab.keyboard.type("kk")
    expect(hits.first).to_be_focused()
    tab.keyboard.type("/ jk")
    expect(box).to_have_value("lantern jk")


def test_a_qualifier_and_then_its_value_complete(open_tab, site):
    tab = open_tab()
    tab.goto(site)
    box = tab.get_by_role("combobox")
    box.fill("(tide OR lantern) si")
    tab.get_by_role("option", name="sig:").click()
    expect(tab.get_by_role("option", name="sig:apps")).to_be_visible()
    tab.keyboard.type("st")
    expect(tab.get_by_role("option")).to_have_count(1)
    assert not serious_faults(tab)
    box.press("ArrowDown")
    box.press("Enter")
    expect(box).to_have_value("(tide OR lantern) sig:storage ")
    box.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text("1 matching record")


def test_a_completion_replaces_the_whole_word_and_a_late_one_replaces_nothing(open_tab, site):
    tab, held = open_tab(), []
    tab.goto(site)
    box = tab.get_by_role("combobox")
    box.fill("sig:sge tide")
    box.evaluate("(box) => box.setSelectionRange(5, 5)")
    tab.keyboard.type("t")
    tab.get_by_role("option", name="sig:storage").click()
    expect(box).to_have_value("sig:storage tide")
    box.fill("lante")
    expect(tab.get_by_role("option", name="lantern").first).to_be_visible()
    tab.route("**/suggest?*", lambda route: held.append(route))
    tab.keyboard.type("x")
    box.press("ArrowDown")
    box.press("Enter")
    expect(tab).to_have_url(f"{site}/?q=lantex")


def test_copying(open_tab, site, story, location):
    tab = open_tab()
    tab.goto(site + NOTES)
    tab.get_by_role("button", name="Copy Markdown").click()
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert clipboard(tab) == Index(location).notes("v1.0.0..v1.1.0")["markdown"]
    tab.goto(f"{site}/commit/%2311")
    tab.evaluate("navigator.clipboard.writeText = undefined")  # as on plain HTTP
    tab.get_by_role("button", name="Copy hash").first.click()
    assert clipboard(tab) == story.named[11]


def serious_faults(tab):
    violations = Axe().run(tab, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    serious = [fault for fault in violations if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], node["html"]) for fault in serious for node in fault["nodes"]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(open_tab, site, paths, scheme):
    tab, faults = open_tab(color_scheme=scheme), {}
    for path in paths:
        tab.goto(site + path)
        tab.evaluate("document.querySelectorAll('details').forEach((details) => { details.open = true; })")
        faults[path] = serious_faults(tab)
    assert {path: found for path, found in faults.items() if found} == {}


def test_no_page_is_wider_than_a_phone(open_tab, site, paths):
    tab = open_tab(viewport={"width": 340, "height": 700})
    for path in paths:
        tab.goto(site + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, path


def test_a_completion_counts_the_words_behind_the_caret_too(open_tab, site):
    tab = open_tab()
    tab.goto(site)
    box = tab.get_by_role("combobox")
    box.fill("-sig: is:merge")
    box.evaluate("(box) => box.setSelectionRange(5, 5)")
    tab.keyboard.type("st")
    option = tab.get_by_role("option", name="-sig:storage")
    count = option.locator("span").inner_text().split()[0]
    option.click()
    box.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_contain_text(f"{count} matching records")
