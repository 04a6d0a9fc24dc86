"""Hosts, prefixes, headers, and what HTTP must not reveal."""

import shutil

import pytest

from indexer import Index, SourceError
from webui.app import create_app

from .conftest import Page

PAGES = ["/", "/?q=ferry", "/?q=fery", "/commit/%2311", "/notes?range=v1.0.0..v1.1.0", "/help", "/nowhere"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost", 200),
        ("LOCALHOST:8000", 200),
        ("[::1]:8000", 200),
        ("[::1]", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("localhost:80@other.example", 400),
        ("", 400),
    ],
)
def test_only_allowed_hosts_are_answered(location, host, status):
    client = create_app(location, allowed_hosts=["localhost", "::1"]).test_client()
    for path in ("/healthz", "/help"):
        assert client.get(path, environ_overrides={"HTTP_HOST": host}).status_code == status


@pytest.mark.parametrize(
    ("options", "answered"),
    [
        ({}, ["localhost", "127.0.0.1:8000", "[::1]"]),
        ({"allowed_hosts": ["other.example"]}, ["other.example"]),
        ({"allowed_hosts": ["*"]}, ["localhost", "127.0.0.1:8000", "[::1]", "other.example"]),
        ({"allowed_hosts": []}, []),
    ],
)
def test_a_foreign_host_is_refused_unless_it_is_allowed(location, options, answered):
    client = create_app(location, **options).test_client()
    for host in ("localhost", "127.0.0.1:8000", "[::1]", "other.example"):
        assert client.get("/healthz", headers={"Host": host}).status_code == (200 if host in answered else 400)


@pytest.mark.parametrize(
    ("url_prefix", "script_name", "sent"),
    [("/history", "", "/history"), ("history/", "", ""), ("", "/history", ""), ("/history", "/history", "")],
)
def test_every_address_keeps_the_prefix(location, url_prefix, script_name, sent):
    client = create_app(location, url_prefix=url_prefix).test_client()

    def get(path):
        return client.get(sent + path, base_url=f"http://localhost{script_name}")

    for path in PAGES:
        response = get(path)
        assert response.status_code == (404 if path == "/nowhere" else 200)
        for _, attributes in Page(response.text).tags:
            for name in attributes.keys() & {"href", "src", "action", "data-suggest"}:
                assert attributes[name].startswith(("/history/", "#", "https://forge.example.org/"))
    assert get("/?q=%2311").location.startswith("/history/commit/")
    assert get("/notes?from=v1.0.0&to=v1.1.0").location == "/history/notes?range=v1.0.0..v1.1.0"
    assert get("/api/v1/openapi.json").json["servers"] == [{"url": "/history"}]
    for path in ("/feed.atom", "/opensearch.xml"):
        xml = get(path).text
        assert xml.count("http://localhost/") == xml.count("http://localhost/history/") > 0


@pytest.mark.parametrize("path", PAGES)
def test_pages_need_nothing_that_the_policy_forbids(client, path):
    response = client.get(path)
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for tag, attributes in Page(response.text).tags:
        assert tag != "style" and (tag != "script" or "src" in attributes)
        assert not [name for name in attributes if name == "style" or name.startswith("on")]


def test_a_missing_index_is_a_503_until_it_is_built(tmp_path, story, caplog):
    client = create_app(str(tmp_path / "index")).test_client()
    for path in ("/", "/?q=ferry", "/feed.atom", "/healthz", "/api/v1/search"):
        response = client.get(path)
        assert response.status_code == 503
        assert "no index yet" in response.text and str(tmp_path) not in response.text
    assert str(tmp_path) in caplog.text
    Index(tmp_path / "index").add(story.path)
    assert client.get("/healthz").status_code == 200


def test_a_failed_source_shows_without_its_path(repo, local_index, tmp_path):
    repo.commit("Moor the barge")
    local_index.add(repo.path)
    shutil.rmtree(repo.path)
    with pytest.raises(SourceError):
        local_index.refresh("harbour")
    client = create_app(local_index.location).test_client()
    for path in ("/", "/api/v1/status"):
        text = client.get(path).text
        assert "last update failed" in text and str(tmp_path) not in text


def test_the_credentials_of_a_remote_never_show(client):
    for path in (*PAGES, "/api/v1/status", "/api/v1/commits/%2311", "/feed.atom"):
        assert "hunter2" not in client.get(path).text


def test_an_unexpected_failure_is_logged_and_not_shown(client, monkeypatch, caplog):
    def fail(index):
        raise OSError("/private/folder")

    monkeypatch.setattr(Index, "status", fail)
    response = client.get("/api/v1/status")
    assert response.status_code == response.json["status"] == 500
    assert "/private/folder" in caplog.text and "/private/folder" not in response.text
