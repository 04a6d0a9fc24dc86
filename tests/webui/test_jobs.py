"""The users' jobs in a real Chromium: at desktop and phone width, on each engine."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from webui.app import create_app

from ..support import build_story
from .conftest import serving
from .test_browser import serious_faults


@pytest.fixture(scope="module")
def site(new_location, tmp_path_factory):
    repo, index = build_story(tmp_path_factory.mktemp("jobs") / "harbour"), Index(new_location())
    repo.commit(
        "Sound the horn (CVE-2031-12345)", {"horn.c": 'warn("The fog horn %s is <b>out</b> of steam", name);\n'}
    )
    repo.commit("Moor", {"dock.py": "def moor(berth):\n    berth.take()\n"})
    repo.git("branch", "deployed")
    repo.commit("Fix a crash with no berth", {"dock.py": "def moor(berth):\n    berth and berth.take()\n"})
    index.add(repo.path, diffs=True)
    with serving(create_app(index.location)) as origin:
        yield origin


def search(tab, query):
    tab.get_by_label("Search commits").fill(query)
    tab.get_by_label("Search commits").press("Enter")


def shows(tab, text):
    expect(tab.locator("main").get_by_text(text).first).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth") and not serious_faults(tab)


def test_from_an_error_to_its_fix_and_the_upgrade(tab):
    search(tab, "E1101 23:02:55 berth.go:91] failed to reserve berth: ferry is already docked at pier-9")
    shows(tab, "The closest change")
    expect(tab.locator("[data-step]").first).to_be_in_viewport()
    tab.locator("[data-step]").first.click()
    tab.get_by_label("I run version").fill("1.0.0")
    tab.get_by_role("button", name="Do I have it?").click()
    shows(tab, "Smallest upgrade: v1.0.1")


def test_from_a_log_line_to_the_code_and_its_changed_lines(tab):
    search(tab, "12:00:41 The fog horn aft is <b>out</b> of steam")
    shows(tab, "Printed by the code")
    search(tab, 'added:"<b>out"')
    expect(tab.locator("ins mark")).to_have_text("<b>out")
    shows(tab, "horn.c")


def test_from_a_stack_trace_to_its_fix(tab):
    search(tab, 'Traceback (most recent call last):\n  File "/srv/dock.py", line 2, in moor\n    berth.take()')
    tab.get_by_label("I run version").fill("deployed")
    tab.get_by_role("button", name="Mark results").click()
    shows(tab, "changes this line")
    tab.get_by_role("link", name="Fix a crash with no berth").click()
    expect(tab.get_by_label("I run version")).to_have_value("deployed")


def test_an_audit_from_the_home_page(tab):
    tab.get_by_role("link", name="Audit it").click()
    tab.get_by_label("I run version").fill("1.1.0")
    tab.get_by_role("button", name="Audit").click()
    shows(tab, "CVE-2031-12345")


def test_a_backporters_list_and_an_advisory(tab):
    tab.get_by_role("link", name="Missing").click()
    tab.get_by_label("Branch", exact=True).fill("release-1.0")
    tab.get_by_label("Only changes that match").fill("is:security")
    tab.get_by_role("button", name="List", exact=True).click()
    shows(tab, "1 change of main not found in release-1.0")
    tab.get_by_role("link", name="Do I have it?").click()
    tab.get_by_label("Change", exact=True).fill("CVE-2031-12345")
    tab.get_by_label("I run version").fill("1.1.0")
    tab.get_by_role("button", name="Check").click()
    shows(tab, "It is on main")


def test_release_notes_and_filters(tab):
    tab.get_by_role("link", name="Release notes", exact=True).click()
    tab.get_by_role("button", name="Show notes").click()
    shows(tab, "harbour v1.0.1..v1.1.0")
    search(tab, "ferry OR anchor")
    shows(tab, "matching records")
    if tab.viewport_size["width"] < 860:
        tab.get_by_role("link", name="Filters", exact=True).click()
    choice = tab.get_by_label("Filters", exact=True).get_by_role("link", name="storage")
    expect(choice).to_be_in_viewport()
    choice.click()
    shows(tab, "1 matching record")


def test_the_notes_page_keeps_no_stale_start_and_a_reversed_range_has_nothing_to_copy(client):
    alone, reversed_range = (client.get(f"/notes?range={span}").text for span in ("v1.1.0", "v1.1.0..v1.0.0"))
    assert 'name="from" value=""' in alone and 'placeholder="v1.0.1"' in alone and "Copy Markdown" in alone
    assert "Swap them" in reversed_range and "Copy Markdown" not in reversed_range
