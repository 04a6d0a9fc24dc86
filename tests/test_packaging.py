"""Installed from a wheel, away from the checkout, the command and its pages work."""

import os
import shutil
import subprocess
import sys

from .support import EXAMPLE_LOG, ROOT

VISIT = """
import re, sys, webui.app
assert webui.__file__.startswith(sys.argv[1]), webui.__file__
client = webui.app.create_app().test_client()
page = client.get("/?q=ferry").text
assert "7c1f09a" in page
assets = re.findall(r'"(/static/[^"]+)"', page)
assert assets and {client.get(url).status_code for url in (*assets, "/help", "/api/v1/openapi.json")} == {200}
"""


def test_a_wheel_holds_all_that_is_needed(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("indexer", "webui"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    (source / "docs").mkdir()
    for name in ("pyproject.toml", "README.md", "docs/git-dex.1"):
        shutil.copy(ROOT / name, source / name)
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", site, source], check=True)
    shutil.rmtree(source)
    options = {"env": {**os.environ, "PYTHONPATH": str(site)}, "cwd": tmp_path, "check": True}
    subprocess.run([site / "bin" / "commitdex", "index", EXAMPLE_LOG], **options)
    subprocess.run([sys.executable, "-c", VISIT, site], **options)
    assert (site / "bin" / "git-dex").exists()
    # Git answers `git dex --help` with the manual page, which man finds beside the folders on PATH.
    assert (site / "share" / "man" / "man1" / "git-dex.1").exists()
