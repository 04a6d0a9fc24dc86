"""One local index, with a test client, a running server and a browser on it."""

import os
import shutil
import threading
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from indexer import Index
from webui.app import create_app

from ..support import BANNER, note

PREFIX = "/history"
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Page(HTMLParser):
    """The tags, the text and the links of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self._pieces, self._link = [], {}, [], None
        self.feed(html)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "a":
            self._link = dict(attributes), len(self._pieces)

    def handle_data(self, data):
        self._pieces.append(data)

    def handle_endtag(self, tag):
        if tag == "a":
            attributes, start = self._link
            name = attributes.get("aria-label") or " ".join("".join(self._pieces[start:]).split())
            self.links[name] = attributes.get("href")


def visit(client, path, status=200, **arguments):
    response = client.get(path, query_string=arguments or None, follow_redirects=True)
    assert (response.status_code, response.mimetype) == (status, "text/html")
    return Page(response.text)


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()


@pytest.fixture(scope="session")
def location(story, tmp_path_factory):
    """The story, and a log of bodies whose records have no hash, author or date."""
    folder = tmp_path_factory.mktemp("web")
    log = folder / "logbook.txt"
    log.write_text(
        f"{BANNER}\n\nRepaint the buoys\n\n/sig network\n{note('Buoys are orange.')}\n\n{BANNER}\n\nOil the winch\n"
    )
    index = Index(folder / "index")
    index.add(story.path)
    index.add(log)
    return str(folder / "index")


@pytest.fixture(scope="session")
def client(location):
    return create_app(location).test_client()


@pytest.fixture(scope="session")
def site(location):
    """Under a prefix, so that a link or a script that forgets it fails in the browser."""
    with serving(create_app(location, url_prefix=PREFIX)) as origin:
        yield origin + PREFIX


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("The browser tests need chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


@pytest.fixture
def open_tab(browser, site):
    """Any script error, policy violation, failed load or request to another host fails the test."""
    contexts, faults = [], []

    def opened(**options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        tab = contexts[-1].new_page()
        tab.on("pageerror", faults.append)
        tab.on("dialog", faults.append)
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        tab.on("response", lambda got: got.status < 400 or got.request.is_navigation_request() or faults.append(got))
        return tab

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def tab(request, open_tab, site):
    opened = open_tab(viewport={"width": request.param, "height": 700})
    opened.goto(site)
    return opened
