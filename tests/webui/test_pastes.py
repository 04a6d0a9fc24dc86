"""A pasted report, on the page and in the API."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from indexer import Index, limits, wording
from webui.app import create_app
from webui.pastes import BODY_BYTES, LONGEST_IN_AN_ADDRESS

from ..reported import CODE_LINE, REPORT, VAGUE, build_reported
from .conftest import PREFIX, Page, serving, visit
from .test_browser import serious_faults, with_and_without_scripts


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pastes")
    Index(folder / "index").add(build_reported(folder / "harbour").path)
    return str(folder / "index")


@pytest.fixture(scope="module")
def client(location):
    return create_app(location).test_client()


@pytest.fixture(scope="module")
def site(location):
    with serving(create_app(location, url_prefix=PREFIX)) as origin:
        yield origin + PREFIX


def post(client, text, path="/", status=200, **fields):
    """As a browser does it."""
    response = client.post(path, data={"q": text.replace("\n", "\r\n"), **fields}, content_type="multipart/form-data")
    assert (response.status_code, response.mimetype) == (status, "text/html")
    return Page(response.text)


def carried(page):
    """The text that the page's buttons post."""
    start = next(place for place, (_, attributes) in enumerate(page.tags) if attributes.get("id") == "pasted")
    return page.tags[start + 1][1]["value"]


def buttons(page):
    return [attributes["formaction"] for _, attributes in page.tags if "formaction" in attributes]


def test_the_likely_fix_comes_with_its_release_and_its_reasons(client, location):
    page, result = post(client, REPORT, **{"in": "1.0.0"}), Index(location).search(REPORT, version="1.0.0")
    said = [
        "This is very likely the fix. 1.0.0 lacks it: upgrade to v1.0.1.",
        "Free the winch",
        "Other related changes",
    ]
    places = [page.text.index(each) for each in said]
    assert places == sorted(places)
    assert all(name in page.text for name in result["near"][0]["signals"])
    assert f"tests/test_winch.py{CODE_LINE}" in page.text and "blink" not in dict(page.tags)


def test_a_vague_report_claims_no_fix(client, location):
    page = post(client, VAGUE)
    assert wording.related(Index(location).search(VAGUE), None) in page.text and "Paint the lantern" in page.text
    assert "likely" not in page.text and "No record" not in page.text and "I run version" in page.text
    assert "No related change" in post(client, "Zebras juggle quietly\nOkapis yodel loudly").text


def test_a_trace_in_a_report_adds_its_frames_below_the_list(client):
    text = post(client, f'{REPORT}\n  File "/srv/harbour/winch.py", line 2, in rewind', **{"in": "1.0.0"}).text
    assert text.index("Why: ") < text.index("The frames of its stack trace") < text.index("harbour/winch.py:2")


@pytest.mark.parametrize("text", [REPORT, REPORT.replace("\n", " ") * 20, "绞盘卡住了。" * 80 + " winch jams"])
def test_no_address_or_title_holds_a_paste(client, text):
    response = client.post("/", data={"q": text})
    page = Page(response.text)
    assert len(response.text.partition("<title>")[2].partition("</title>")[0]) < 100
    addresses = [value for _, each in page.tags for name, value in each.items() if name.endswith(("href", "action"))]
    assert buttons(page) and [each for each in addresses if "q=" in each] == []


def test_filters_go_on_a_last_line_and_come_off_again(client):
    page = post(client, VAGUE, **{"in": "1.0.0"})
    narrowed = post(client, carried(page), next(each for each in buttons(page) if "Ada" in each))
    assert "Paint the lantern" in narrowed.text and "Free the winch" not in narrowed.text
    assert carried(narrowed) == carried(page) == f"{VAGUE}\n"
    remove = next(each for _, each in narrowed.tags if each.get("aria-label") == 'Remove author:"Ada Quill"')
    assert post(client, carried(narrowed), remove["formaction"]).text == page.text


def test_a_mistyped_filter_can_be_searched_as_text(client):
    page = post(client, f"{REPORT}\nafter:5s", status=400)
    assert "takes a date" in page.text and "Search for it as text" not in page.links
    assert "Free the winch" in post(client, carried(page)).text


def test_a_posted_query_is_sent_on_to_its_address(client):
    response = client.post("/", data={"q": "winch -rope\r\n", "in": "1.0.0", "sort": "oldest"})
    assert response.status_code == 303
    assert parse_qs(urlsplit(response.location).query) == {"q": ["winch -rope"], "in": ["1.0.0"], "sort": ["oldest"]}
    longest = "w" * LONGEST_IN_AN_ADDRESS
    assert [client.post("/", data={"q": text}).status_code for text in (longest, longest + "w")] == [303, 200]


def test_the_api_answers_a_post_as_it_does_a_get(client, location):
    expected = Index(location).search(REPORT, version="1.0.0", limit=2)
    assert client.post("/api/v1/search?limit=2", data={"q": REPORT, "in": "1.0.0"}).json == expected
    assert client.get("/api/v1/search", query_string={"q": REPORT, "in": "1.0.0", "limit": 2}).json == expected


@pytest.mark.parametrize("body", [{"json": {"q": REPORT}}, {"data": {"text": REPORT}}, {}])
def test_a_post_without_the_field_is_no_search_for_everything(client, body):
    response = client.post("/api/v1/search", **body)
    assert response.status_code == 400 and "field q" in response.json["error"]


def test_keyword_hits_are_explained_on_request(client):
    assert "signals" not in client.get("/api/v1/search?q=winch").json["hits"][0]
    assert client.get("/api/v1/search?q=winch&explain=true").json["hits"][0]["signals"]
    explained = visit(client, "/", q="winch", explain="true")
    assert 'Why: the word "winch"' in visit(client, explained.links["Newest"]).text


def test_the_limit_counts_characters_and_is_named(client):
    longest = (REPORT + "\n⚓🌊" * limits.PASTED_CHARACTERS)[: limits.PASTED_CHARACTERS - 1] + "."
    assert "Free the winch" in post(client, longest).text
    assert "over the limit of 100,000" in post(client, longest + ".", status=400).text
    assert "over the limit of 100,000" in post(client, "a" * (BODY_BYTES + 1), status=413).text
    refused = client.post("/api/v1/search", data={"q": "a" * (BODY_BYTES + 1)})
    assert refused.status_code == 413 and "over the limit of 100,000" in refused.json["error"]


def test_a_post_is_held_to_the_allowed_hosts(client):
    response = client.post("/api/v1/search", data={"q": REPORT}, headers={"Host": "other.example.org"})
    assert response.status_code == 400 and "host name" in response.json["error"]


def test_the_other_routes_that_take_a_query_survive_a_paste(client):
    assert "one line" in visit(client, "/feed.atom", 400, q=REPORT).text
    for path, more in (("suggest", {}), ("missing", {"branch": "v1.0.0"}), ("notes", {"range": "v1.0.1"})):
        for text in (REPORT, REPORT * 40):
            assert client.get(f"/api/v1/{path}", query_string={"q": text, **more}).status_code in (200, 400)


@with_and_without_scripts
def test_paste_search_and_narrow_on_a_phone(open_tab, site, scripts):
    tab, addresses = open_tab(java_script_enabled=scripts, viewport={"width": 375, "height": 700}), []
    tab.on("request", lambda request: addresses.append(request.url))
    tab.goto(site)
    box = tab.get_by_label("Search commits")
    one_line = box.bounding_box()["height"]
    box.focus()
    tab.keyboard.insert_text(REPORT)
    assert 3 * one_line < box.bounding_box()["height"] < 6 * one_line
    (box if scripts else tab.get_by_role("button", name="Search", exact=True)).press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text("The likely fix")
    expect(box).to_have_value(REPORT)
    tab.get_by_label("I run version").fill("1.0.0")
    tab.get_by_role("button", name="Mark results").click()
    expect(tab.get_by_text("upgrade to v1.0.1")).to_be_visible()
    tab.get_by_role("button", name="Zoë Example").first.click()
    expect(box).to_have_value(f'{REPORT}\n author:"Zoë Example"')
    tab.get_by_text("Why: ").first.click()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert not (scripts and serious_faults(tab))
    assert [address for address in addresses if "rope" in address] == []


def test_shift_and_enter_make_a_line_and_too_long_a_text_is_not_sent(open_tab, site):
    tab = open_tab()
    tab.goto(site)
    box = tab.get_by_label("Search commits")
    box.fill("winch")
    box.press("Shift+Enter")
    expect(box).to_have_value("winch\n")
    box.fill("a" * (limits.PASTED_CHARACTERS + 1))
    assert "over the limit" in box.evaluate("(box) => box.validationMessage")
    box.fill("winch")
    with tab.expect_request("**/?q=winch") as sent:
        box.press("Enter")
    assert sent.value.redirected_from is None
