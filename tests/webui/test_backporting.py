"""The backporter's page in a real Chromium, at desktop and phone width."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from webui.app import create_app

from ..reports.picks.conftest import build_backlog, needs_merge_tree, really_applies
from .conftest import serving, visit
from .test_browser import clipboard
from .test_jobs import shows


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


def tick(tab, title):
    tab.locator(".ticks li", has_text=title).get_by_role("checkbox").check()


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
    shows(tab, "2 ticked elsewhere")
    tab.get_by_role("button", name="Copy the command").click()
    assert really_applies(backlog, tmp_path / "work", clipboard(tab))


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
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
    expect(tab.get_by_text("1 ticked elsewhere")).to_be_visible()


def test_a_mistyped_query_and_an_empty_choice_are_explained(app):
    page = visit(app.test_client(), "/missing", branch="release-1.0", q="kind:bgu")
    assert "0 changes" not in page.text and page.links["kind:bug"].endswith("q=kind:bug")
    assert "Choose at least one" in visit(app.test_client(), "/missing", 400, branch="release-1.0", check=1).text


@needs_merge_tree
def test_the_route_checks_on_request(app):
    result = app.test_client().get("/api/v1/missing?branch=release-1.0&q=rope&apply_check=true").json
    assert result["changes"][0]["applies"] is True
