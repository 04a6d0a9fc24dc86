"""The backporter's page in a real Chromium, at desktop and phone width."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from webui.app import create_app

from ..reports.picks.conftest import build_backlog, needs_merge_tree, really_applies
from .conftest import serving, visit
from .test_browser import clipboard, with_and_without_scripts
from .test_jobs import shows

CHECK = "Check the ticked changes"
RENAME, WIDEN = "Rename the berth", "Widen the berth"


@pytest.fixture(scope="module")
def backlog(tmp_path_factory):
    repo = build_backlog(tmp_path_factory.mktemp("backlog") / "harbour")
    repo.git("branch", "release-1.1", "main~")
    return repo


@pytest.fixture(scope="module")
def app(backlog, new_location):
    index = Index(new_location())
    index.add(backlog.path)
    return create_app(index.location)


@pytest.fixture(scope="module")
def site(app):
    with serving(app) as origin:
        yield origin


def box(tab, title):
    return tab.locator(".ticks li", has_text=title).get_by_role("checkbox")


def tick(tab, title):
    box(tab, title).check()


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name, exact=True).click()
    tab.wait_for_load_state()


def narrow(tab, query):
    tab.get_by_label("Only changes that match").fill(query)
    tab.get_by_label("Only changes that match").blur()
    press(tab, "List")


def checked_command(tab):
    press(tab, CHECK)
    return tab.locator("#command").inner_text()


def command_for(backlog, *titles):
    return " ".join(["git cherry-pick -x", *(backlog.named[title] for title in titles)])


@needs_merge_tree
def test_from_the_home_page_to_a_command_that_works(tab, backlog, tmp_path):
    expect(tab.get_by_label("Release branches of harbour").get_by_role("link")).to_have_text(
        ["release-1.1", "release-1.0"]
    )
    tab.get_by_role("link", name="release-1.0").click()
    tab.get_by_label("Only changes that match").fill("kind:b")
    tab.get_by_role("option", name="kind:bug").click()
    tab.get_by_role("button", name="List", exact=True).click()
    tick(tab, "light the lamp")
    tick(tab, "guard the berth")
    tab.get_by_role("button", name="Check the ticked changes").click()
    shows(tab, "conflicts in dock.py; applies after")
    tab.get_by_role("button", name="Tick what it needs").click()
    expect(tab.locator(".picks .state")).to_have_text(["applies"] * 4)
    shows(tab, "4 ticked, 2 elsewhere")
    tab.get_by_role("button", name="Copy the command").click()
    assert really_applies(backlog, tmp_path / "work", clipboard(tab))


@with_and_without_scripts
def test_paging_keeps_the_choices(open_tab, site, backlog, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/missing?branch=release-1.0&limit=2")
    tick(tab, "Rename the berth")
    tab.get_by_role("button", name="Next").click()
    tick(tab, "Widen the berth")
    tab.get_by_role("button", name="Check the ticked changes").click()
    both = f"{backlog.named['Rename the berth']} {backlog.named['Widen the berth']}"
    expect(tab.locator("#command")).to_have_text(f"git cherry-pick -x {both}")
    tab.get_by_role("button", name="Previous").click()
    expect(tab.get_by_role("checkbox").first).to_be_checked()
    expect(tab.get_by_text("2 ticked, 1 elsewhere" if scripts else "1 ticked elsewhere")).to_be_visible()


@with_and_without_scripts
def test_narrowing_keeps_the_ticks_even_through_a_mistake(open_tab, site, backlog, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/missing?branch=release-1.0")
    tick(tab, RENAME)
    for query in ("after:soon", "nosuchword", "widen"):
        narrow(tab, query)
    tick(tab, WIDEN)
    press(tab, "List commits")
    press(tab, "List pull requests")
    assert checked_command(tab) == command_for(backlog, RENAME, WIDEN)


def test_back_keeps_the_ticks_that_were_made_later_and_withdraws_an_older_command(open_tab, site, backlog):
    tab = open_tab()
    tab.goto(f"{site}/missing?branch=release-1.0")
    tick(tab, RENAME)
    press(tab, CHECK)
    narrow(tab, "widen")
    tick(tab, WIDEN)
    tab.get_by_role("link", name=WIDEN).click()
    tab.wait_for_url("**/commit/**")
    tab.go_back()
    expect(box(tab, WIDEN)).to_be_checked()
    tab.go_back()
    expect(box(tab, WIDEN)).to_be_checked()
    expect(tab.locator("#command")).to_be_hidden()
    assert checked_command(tab) == command_for(backlog, RENAME, WIDEN)


def test_the_address_has_the_ticks_and_one_that_was_sent_replaces_them(open_tab, site, backlog):
    sender, reader = open_tab(), open_tab()
    for tab, title in ((sender, RENAME), (reader, WIDEN)):
        tab.goto(f"{site}/missing?branch=release-1.0")
        tick(tab, title)
    reader.goto(sender.evaluate("location.href"))
    assert checked_command(reader) == command_for(backlog, RENAME)
    reader.get_by_role("link", name="Untick all").click()
    reader.reload()
    expect(reader.locator("#tally")).to_have_text("0 ticked")


@with_and_without_scripts
def test_the_command_is_withdrawn_while_the_ticks_are_others(open_tab, site, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.goto(f"{site}/missing?branch=release-1.0")
    tick(tab, RENAME)
    press(tab, CHECK)
    for title in (WIDEN, RENAME):
        box(tab, title).click()
        expect(tab.locator("#command")).to_be_hidden()
        expect(tab.get_by_text("The ticks have changed")).to_be_visible()
        box(tab, title).click()
        expect(tab.locator("#command")).to_be_visible()


@with_and_without_scripts
def test_after_a_check_the_button_keeps_the_focus_and_the_command_is_in_sight(open_tab, site, scripts):
    tab = open_tab(java_script_enabled=scripts, viewport={"width": 375, "height": 600})
    tab.goto(f"{site}/missing?branch=release-1.0")
    tick(tab, RENAME)
    press(tab, CHECK)
    expect(tab.get_by_role("button", name=CHECK)).to_be_focused()
    expect(tab.locator("#command")).to_be_in_viewport()
    toolbar = tab.locator(".checking").bounding_box()
    assert toolbar["height"] < 60 and toolbar["y"] + toolbar["height"] <= tab.locator("#plan").bounding_box()["y"]


def test_ticking_and_checking_by_keys_alone(open_tab, site, backlog):
    tab = open_tab(viewport={"width": 375, "height": 400})
    tab.goto(f"{site}/missing?branch=release-1.0")
    tab.keyboard.type("jx")
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#command")).to_have_text(command_for(backlog, RENAME))
    expect(box(tab, RENAME)).to_be_focused()
    tab.wait_for_load_state()
    tab.keyboard.type("jjjjjj")
    for _ in range(6):
        tab.keyboard.press("k")
        assert tab.evaluate("""() => document.activeElement.getBoundingClientRect().top
            >= document.querySelector(".checking").getBoundingClientRect().bottom""")
    tab.keyboard.type("xc")
    expect(tab.get_by_role("alert")).to_contain_text("Choose at least one")


def test_the_key_that_checks_keeps_the_row_and_then_leads_to_the_command(open_tab, site, backlog):
    tab = open_tab(viewport={"width": 375, "height": 600})
    tab.goto(f"{site}/missing?branch=release-1.0")
    tab.keyboard.type("jxc")
    expect(tab.locator("#command")).to_have_text(command_for(backlog, RENAME))
    expect(box(tab, RENAME)).to_be_focused()
    tab.wait_for_load_state()
    tab.keyboard.press("c")
    expect(tab.get_by_role("button", name=CHECK)).to_be_focused()
    expect(tab.locator("#command")).to_be_in_viewport()


@pytest.mark.parametrize("fold", ["true", "false"])
def test_a_completion_counts_what_the_branch_lacks(open_tab, site, fold):
    tab = open_tab()
    tab.goto(f"{site}/missing?branch=release-1.0&fold={fold}")
    tab.get_by_label("Only changes that match").fill("bert")
    option = tab.get_by_role("option", name="berth").first
    count = option.locator("span").inner_text()
    option.click()
    press(tab, "List")
    expect(tab.locator("#listed")).to_contain_text(f"{count} of main")


def test_a_page_past_the_end_of_a_narrowed_list_is_the_first(app):
    assert WIDEN in visit(app.test_client(), "/missing", branch="release-1.0", q="widen", page=3).text


def test_a_mistyped_query_and_an_empty_choice_are_explained(app):
    page = visit(app.test_client(), "/missing", branch="release-1.0", q="kind:bgu")
    assert "0 changes" not in page.text and page.links["kind:bug"].endswith("q=kind:bug")
    assert "Choose at least one" in visit(app.test_client(), "/missing", 400, branch="release-1.0", check=1).text


@needs_merge_tree
def test_the_route_checks_on_request(app):
    result = app.test_client().get("/api/v1/missing?branch=release-1.0&q=rope&apply_check=true").json
    assert result["changes"][0]["applies"] is True
