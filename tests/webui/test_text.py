"""Text stays text, in pages and in feeds."""

from xml.etree import ElementTree

import pytest

from indexer import limits
from webui.app import create_app
from webui.views.markdown import render
from webui.views.text import marked

from .conftest import Page, visit

ATOM = {"": "http://www.w3.org/2005/Atom"}


def test_a_hostile_message_shows_as_text(client, story):
    commit = visit(client, f"/commit/{story.named['hostile']}")
    for page in (commit, visit(client, "/", q="ping")):
        for text in ("<script>alert(1)</script>", "<pod-name>", "<node-name>"):
            assert text in page.text
        assert all(tags["src"].startswith("/static/") for tag, tags in page.tags if tag in ("img", "script"))
        assert not any("javascript:" in address for address in page.links.values())
    assert r"\x1b[31mred" in commit.text
    assert commit.links["[image: pixel]"] == "https://tracker.example.org/p.png"


def test_a_hostile_query_shows_as_text(client):
    page = visit(client, "/", q='"><img src=x> sig:<b>')
    assert [tags["src"] for tag, tags in page.tags if tag == "img"] == ["/static/icon.svg"]
    assert "sig:<b>" in page.text


def test_the_feed_is_well_formed_and_newest_first(client):
    feed = ElementTree.fromstring(client.get("/feed.atom").data)
    entries = feed.findall("entry", ATOM)
    assert entries[0].findtext("title", namespaces=ATOM).endswith("<script>alert(1)</script>")
    assert "<pod-name>" in entries[0].findtext("content", namespaces=ATOM)
    assert all(entry.findtext(name, namespaces=ATOM) for entry in entries for name in ("id", "updated", "author/name"))
    assert client.get(entries[-1].find("link", ATOM).get("href")).status_code == 200
    narrowed = ElementTree.fromstring(client.get("/feed.atom?q=buoys%00%EF%BF%BF").data)
    assert narrowed.findtext("title", namespaces=ATOM).startswith(r"buoys\x00\uffff")
    assert [title.text for title in narrowed.findall("entry/title", ATOM)] == ["Repaint the buoys"]


def test_a_backport_and_a_release_are_new_entries_of_the_feed(repo, index):
    def entries():
        index.add(repo.path)
        feed = ElementTree.fromstring(create_app(index.location).test_client().get("/feed.atom?q=winch").data)
        return {
            entry.findtext("id", namespaces=ATOM): entry.findtext("title", namespaces=ATOM)
            for entry in feed.findall("entry", ATOM)
        }

    repo.commit("Start")
    repo.tag("v1.0.0")
    repo.git("branch", "release-1.0")
    fix = repo.commit("Oil the winch")
    landed = entries()
    repo.commit(f"Grease it\n\n(cherry picked from commit {fix})", on="release-1.0")
    backported = entries()
    repo.tag("v1.0.1", "release-1.0")
    released = entries()
    assert [backported[new] for new in backported.keys() - landed] == ["Backported: Grease it"]
    assert [released[new] for new in released.keys() - backported] == ["Released in v1.0.1: Oil the winch"]


def test_a_browser_can_add_the_search(client):
    template = ElementTree.fromstring(client.get("/opensearch.xml").data).find("{*}Url").get("template")
    assert "Repaint the buoys" in visit(client, template.format(searchTerms="buoys")).links


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("(see https://a.example/x?y=1&z=2).", {"https://a.example/x?y=1&z=2": "https://a.example/x?y=1&z=2"}),
        ("Fixes #7, not `#8` or other/repo#9", {"#7": "https://forge.example/p/issues/7"}),
        ("[#7 https://a.example](https://b.example)", {"#7 https://a.example": "https://b.example"}),
        ("[![badge](https://a.example/b.png)](https://b.example)", {"[image: badge]": "https://b.example"}),
        ("[guide](../guide.md) ![x](data:image/png;base64,AA)", {"guide": None, "[image: x]": None}),
    ],
)
def test_links_in_markdown(text, links):
    assert Page(render(text, "https://forge.example/p")).links == links


@pytest.mark.parametrize(
    "text", ["<b>[*" * (limits.MESSAGE_BYTES // 5), f"{'|a' * 100}\n{'|-' * 100}" + "\na" * 600], ids=["long", "table"]
)
def test_a_costly_message_is_shown_without_being_parsed(text):
    page = Page(render(text))
    assert page.tags == [("pre", {})] and page.text.split() == text.split()


@pytest.mark.parametrize(
    ("text", "spans", "html"),
    [
        ("🚢 <ferry>", [[3, 8]], "🚢 &lt;<mark>ferry</mark>&gt;"),
        ("run `a <b>`", [[5, 6]], "run <code><mark>a</mark> &lt;b&gt;</code>"),
        ("`a` b", [[1, 5]], "`<mark>a` b</mark>"),
    ],
)
def test_marks_count_code_points_and_never_cross_code(text, spans, html):
    assert marked(text, spans) == html
