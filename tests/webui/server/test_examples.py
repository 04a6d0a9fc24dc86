"""The files in examples/ run as they are, once their paths and ports are those of the test."""

import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack

import pytest

from ...processes import eventually
from ...store.opensearch.proxy import make_certificate
from ...support import BIN, ROOT, program

UNITS = ("commitdex.service", "commitdex-refresh.service", "commitdex-refresh.timer")


def example(name, replacements):
    text = (ROOT / "examples" / name).read_text()
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    return text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(tmp_path):
    for name in UNITS:
        (tmp_path / name).write_text(
            example(name, {"/opt/commitdex/bin/gunicorn": "/bin/true", "/opt/commitdex/bin": BIN})
        )
    done = subprocess.run(["systemd-analyze", "verify", *UNITS], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "commitdex" not in done.stderr, done.stderr


@pytest.mark.slow
def test_the_command_asks_gunicorn_behind_nginx_with_a_login(command, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", command.env["PATH"])
    inner, outer = free_port(), free_port()
    here = {
        "/opt/commitdex/bin/gunicorn": program("gunicorn"),
        "/opt/commitdex/bin": BIN,
        "/var/lib/commitdex/index": folder,
        "/etc/nginx": tmp_path,
        "tools.example.org": "127.0.0.1",
        ":8000": f":{inner}",
        "listen 443": f"listen 127.0.0.1:{outer}",
        "\\\n": "",
    }
    units = "".join(example(name, here) for name in UNITS)
    upgrade, gunicorn, refresh = map(shlex.split, re.findall(r"^ExecStart(?:Pre)?=(.*)", units, re.MULTILINE))
    certificate = make_certificate(tmp_path / "tools.pem", "IP:127.0.0.1")
    digest = subprocess.check_output(["openssl", "passwd", "-apr1", "p@ss/word"], text=True)
    (tmp_path / "history.htpasswd").write_text(f"ada:{digest}")
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}\n"
        f"http {{ access_log off; {folders}\n{example('nginx.conf', here)} }}"
    )
    subprocess.run(upgrade, check=True)
    with ExitStack() as running:
        for arguments in (gunicorn, [program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"]):
            running.callback(running.enter_context(subprocess.Popen(arguments, cwd=tmp_path)).terminate)
        eventually(lambda: is_listening(inner) and is_listening(outer))
        subprocess.run(refresh, check=True)
        site = f"127.0.0.1:{outer}/history"
        question = ("has", "#11", "--in", "1.0.1")
        assert "certificate" in command("--server", f"https://{site}", *question, status=2).stderr
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "wants a login" in command("--server", f"https://{site}", *question, status=2).stderr
        for asked in (question, ("search", "ferry")):
            assert command("--server", f"https://ada:p@ss/word@{site}", *asked).stdout == command(*asked).stdout
