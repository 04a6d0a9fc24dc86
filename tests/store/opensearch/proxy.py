"""A proxy on loopback in front of the real server. It can add TLS and a password, and spoil requests or replies."""

import http.client
import json
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit


class Request(NamedTuple):
    method: str
    path: str
    body: bytes
    authorization: str | None

    def is_for(self, index_part, action):
        return index_part in self.path and f"/{action}" in self.path


def error(status, kind):
    return status, {"error": {"type": kind, "reason": "a fault that the test injected"}, "status": status}


class Proxy(ThreadingHTTPServer):
    """Each request goes to `intercept`, which returns a status and a reply, or None to hang up."""

    def __init__(self, upstream, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self._upstream, self.intercept = urlsplit(upstream), self.forward
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()

    def forward(self, request):
        connection = http.client.HTTPConnection(self._upstream.netloc, timeout=120)
        try:
            connection.request(request.method, request.path, request.body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            return reply.status, json.load(reply)
        finally:
            connection.close()

    def spoil(self, index_part, action, fault, times=None):
        """Hands such requests to `fault`, all of them or the first few. Returns the list that collects them."""
        spoiled = []

        def intercept(request):
            if not request.is_for(index_part, action) or len(spoiled) == times:
                return self.forward(request)
            spoiled.append(request)
            return fault(request)

        self.intercept = intercept
        return spoiled

    def mend(self):
        self.intercept = self.forward


class _Handler(BaseHTTPRequestHandler):
    def _relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.intercept(Request(self.command, self.path, body, self.headers.get("Authorization")))
        if answer:
            status, reply = answer
            is_page = isinstance(reply, str)
            data = (reply if is_page else json.dumps(reply)).encode()
            with suppress(OSError):  # the client may have given up, or been killed
                self.send_response(status)
                self.send_header("Content-Type", "text/html" if is_page else "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = _relay

    def log_message(self, *arguments):
        pass


def make_certificate(path, subject, *signing):
    """Unless `signing` names another, it is also the file of its own authority."""
    options = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={path.stem}", *signing]
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(
        ["openssl", *options, "-addext", f"subjectAltName={subject}", *files], check=True, capture_output=True
    )
    return path
