"""The docs and the OpenAPI document, held against the app."""

import re
import subprocess

import pytest

from ..support import BIN, ROOT


def routes(client):
    return [rule.rule for rule in client.application.url_map.iter_rules() if rule.endpoint != "static"]


def test_every_route_is_in_the_docs(client):
    manual = (ROOT / "docs" / "web.md").read_text()
    documented = set(re.findall(r"^\| `(/[^`?]*)", manual, re.MULTILINE))
    listed = re.search(r"Their names are (.*?)\.", manual, re.DOTALL)[1]
    documented |= {f"/api/v1/{name}" for name in re.findall("`(.*?)`", listed)}
    documented |= set(re.findall(r"`(/healthz|/api/v1/[\w.]+)`", manual))
    assert documented == {route.replace("<path:", "<") for route in routes(client)}


def test_every_json_route_is_in_the_openapi_document(client):
    served = {re.sub(r"<path:(\w+)>", r"{\1}", route) for route in routes(client) if re.match("/api/|/healthz", route)}
    assert client.get("/api/v1/openapi.json").json["paths"].keys() == served


@pytest.mark.slow
def test_the_running_app_keeps_to_its_openapi_document(site, tmp_path):
    # Random text names no commit or tag, so some requests are given real ones.
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.refs]\nvalues = ["#11", "#12", "#13", "#14"]\n'
        '[dictionaries.ranges]\nvalues = ["v1.0.0..v1.1.0", "v1.0.0..v1.0.1"]\n'
        '[parameters]\n"path.ref" = { dictionary = "refs", probability = 0.5 }\n'
        '"query.range" = { dictionary = "ranges", probability = 0.5 }\n'
    )
    # No schema can say which strings are valid queries, so a 400 for a well-typed request is in order.
    options = "--checks all --exclude-checks positive_data_acceptance --phases coverage,fuzzing -n 15 --seed 1"
    done = subprocess.run(
        [BIN / "schemathesis", "run", f"{site}/api/v1/openapi.json", "--url", site, *options.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
