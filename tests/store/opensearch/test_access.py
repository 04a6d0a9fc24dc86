"""Reaching a cluster: its URL, TLS, credentials, and what is said when that fails."""

import base64
import logging
import socket
import ssl
import subprocess
import sys

import pytest

from indexer import Index, IndexUnavailableError
from webui.app import create_app

from ...support import EXAMPLE_LOG, Command, everything
from .proxy import Proxy, error, make_certificate

USER, PASSWORD = "lighthouse-keeper", "sésame:op/en"
TOKEN = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def failure(call, *arguments):
    with pytest.raises(IndexUnavailableError) as caught:
        call(*arguments)
    return caught.value


@pytest.fixture
def closed_port():
    """Bound, so that nothing else takes it, but not listening."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
def guarded(cluster, tmp_path, monkeypatch):
    certificate = make_certificate(tmp_path / "node.pem", "IP:127.0.0.1")
    monkeypatch.setenv("COMMITDEX_CLUSTER_CA", str(certificate))
    monkeypatch.setenv("COMMITDEX_CLUSTER_USER", USER)
    monkeypatch.setenv("COMMITDEX_CLUSTER_PASSWORD", PASSWORD)
    with Proxy(cluster.url, certificate) as proxy:
        proxy.intercept = lambda request: (
            proxy.forward(request) if request.authorization == f"Basic {TOKEN}" else (401, "Unauthorized")
        )
        yield proxy


def test_tls_and_a_password_work_and_are_never_logged(guarded, name, caplog):
    caplog.set_level(logging.DEBUG, "opensearch")
    caplog.set_level(logging.DEBUG)
    index = Index(f"{guarded.url}/{name}")
    assert index.add(EXAMPLE_LOG)["records"] == len(everything(index)) > 0
    shown = caplog.text + str(index.status()) + index.location
    assert "_bulk" in shown
    assert not any(secret in shown for secret in (USER, PASSWORD, TOKEN))


def test_a_wrong_password_names_the_variables(guarded, name, monkeypatch):
    monkeypatch.setenv("COMMITDEX_CLUSTER_PASSWORD", "not-this-one")
    said = Command(f"{guarded.url}/{name}")("status", status=2).stderr
    assert "$COMMITDEX_CLUSTER_PASSWORD" in said
    assert USER not in said and "not-this-one" not in said


def test_a_denial_does_not_repeat_the_user(guarded, name):
    guarded.intercept = lambda request: (403, {"error": {"type": "security_exception", "reason": f"not for {USER}"}})
    refusal = failure(Index(f"{guarded.url}/{name}").status)
    assert refusal.state == "unreachable"
    assert "denies" in str(refusal) and USER not in str(refusal)


def test_an_unknown_authority_gets_no_request(guarded, name, monkeypatch):
    monkeypatch.delenv("COMMITDEX_CLUSTER_CA")
    received = guarded.spoil("", "", guarded.forward)
    assert "$COMMITDEX_CLUSTER_CA" in str(failure(Index(f"{guarded.url}/{name}").status))
    assert received == []


def test_a_certificate_for_another_host_is_refused(cluster, name, tmp_path, monkeypatch):
    certificate = make_certificate(tmp_path / "other.pem", "DNS:other.invalid")
    monkeypatch.setenv("COMMITDEX_CLUSTER_CA", str(certificate))
    with Proxy(cluster.url, certificate) as proxy:
        assert "cannot be verified (IP address mismatch" in str(failure(Index(f"{proxy.url}/{name}").status))


def test_an_unreadable_authority_file_is_named(closed_port, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMITDEX_CLUSTER_CA", str(tmp_path / "absent.pem"))
    assert "absent.pem" in str(failure(Index, f"https://127.0.0.1:{closed_port}/history"))


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@{node}/history",
        "https://me:hunter2/#?@{node}/history",
        "https://{node}/history?token=hunter2",
        "https://{node}",
        "https://{node}/History",
        "https://{node}/_all",
        "https://{node}/his*",
        "https://{node}/one,two",
        "https://{node}99/history",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url, closed_port):
    said = str(failure(Index, url.format(node=f"127.0.0.1:{closed_port}")))
    assert "cluster's URL" in said and "hunter2" not in said


@pytest.mark.parametrize(("variable", "value"), [("SHARDS", "0"), ("REPLICAS", "-1"), ("TIMEOUT", "soon")])
def test_a_bad_number_names_its_variable(variable, value, closed_port, monkeypatch):
    monkeypatch.setenv(f"COMMITDEX_CLUSTER_{variable}", value)
    assert variable in str(failure(Index, f"http://127.0.0.1:{closed_port}/history"))


def test_a_cluster_that_is_down_is_a_clear_error_and_a_503(closed_port, monkeypatch):
    monkeypatch.setenv("COMMITDEX_CLUSTER_TIMEOUT", "1")
    url = f"http://127.0.0.1:{closed_port}/history"
    assert f"{url} cannot be reached" in Command(url)("index", EXAMPLE_LOG, status=2).stderr
    client = create_app(url).test_client()
    for path in ("/healthz", "/api/v1/search?q=ferry"):
        reply = client.get(path)
        assert reply.status_code == 503
        assert str(closed_port) not in reply.text


def test_another_node_is_tried_when_one_is_down(cluster, name, closed_port):
    scheme, _, node = cluster.url.partition("://")
    index = Index(f"{scheme}://127.0.0.1:{closed_port},{node}/{name}")
    assert index.add(EXAMPLE_LOG)["records"] == len(everything(index)) > 0


def test_a_cluster_may_sit_below_a_path(proxy, name):
    def below_a_path(request):
        if not request.path.startswith("/search/"):
            return error(404, "no_such_route")
        return proxy.forward(request._replace(path=request.path.removeprefix("/search")))

    proxy.intercept = below_a_path
    index = Index(f"{proxy.url}/search/{name}")
    assert index.add(EXAMPLE_LOG)["records"] == len(everything(index)) > 0


@pytest.mark.parametrize("status", [200, 404])
def test_a_web_page_is_not_taken_for_a_cluster(proxy, proxied, status):
    proxy.intercept = lambda request: (status, "<h1>Welcome</h1>")
    assert failure(proxied.status).state == "unreachable"


def run_without_the_client(*arguments):
    program = "import sys; sys.modules['opensearchpy'] = None; from indexer.cli import main; main()"
    return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)


def test_without_the_extra_the_error_gives_the_install_command(closed_port):
    done = run_without_the_client("status", "--index", f"http://127.0.0.1:{closed_port}/history")
    assert done.returncode == 2
    assert "pip install '.[opensearch]'" in done.stderr


def test_a_local_index_does_not_need_the_extra(tmp_path):
    assert run_without_the_client("index", "--index", tmp_path / "index", EXAMPLE_LOG).returncode == 0


def test_an_authority_with_no_key_usage_is_accepted_on_any_python(cluster, name, tmp_path, monkeypatch):
    def strict(**options):  # as Python is from 3.13
        context = default(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    authority, node, default = (
        make_certificate(tmp_path / "ca.pem", "DNS:ca"),
        tmp_path / "node.pem",
        ssl.create_default_context,
    )
    make_certificate(node, "IP:127.0.0.1", "-CA", authority, "-CAkey", authority.with_suffix(".key"))
    monkeypatch.setattr(ssl, "create_default_context", strict)
    monkeypatch.setenv("COMMITDEX_CLUSTER_CA", str(authority))
    with Proxy(cluster.url, node) as proxy:
        assert Index(f"{proxy.url}/{name}").add(EXAMPLE_LOG)["records"] > 0


def test_a_cluster_that_balances_three_zones_gets_a_range_of_replicas_that_it_takes(proxy, proxied):
    def balancing(request):
        if b"auto_expand_replicas" in request.body and b'"0-2"' not in request.body:
            reason = "expected max cap on auto expand to be a multiple of total awareness attributes [3];"
            return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}
        return proxy.forward(request)

    proxy.intercept = balancing
    assert proxied.add(EXAMPLE_LOG)["records"] > 0
