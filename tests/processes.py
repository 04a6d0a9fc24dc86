"""What the tests of running processes share."""

import fcntl
import http.client
import json
import os
import resource
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from indexer import Index, IndexUnavailableError

from .support import everything


def held_lock(folder):
    """Takes a writer's lock on an index. Closing the file gives it up."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    file = Path(folder, "commitdex.lock").open("a")  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def answers(folder):
    """All that an index says, read afresh; None where there is no index yet."""
    index = Index(folder)
    try:
        sources = index.sources()
    except IndexUnavailableError as error:
        assert error.state == "missing", error
        return None
    assert index.check() == []
    return sources, everything(index), sorted(everything(index, "ferry")), index.tags()


def read_manifest(folder):
    return json.loads(Path(folder, "commitdex.json").read_text())


def set_format(folder, number):
    Path(folder, "commitdex.json").write_text(json.dumps(read_manifest(folder) | {"format": number}))


def published_files(folder):
    manifest = read_manifest(folder)
    blobs = {blob["file"] for blobs in manifest["blobs"].values() for blob in blobs.values()}
    segments = (
        f"{each['name']}.{kind}" for each in manifest["segments"] for kind in ("seg", "terms") if kind in ("seg", *each)
    )
    return {manifest["toc"]["file"], *blobs, *segments}


def leftovers(folder):
    return set(os.listdir(folder)) - published_files(folder) - {"commitdex.json", "commitdex.lock", ".gitignore"}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def eventually(condition):
    """Polls until the condition gives something. The deadline only ends a test that would hang."""
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def capped(**caps):
    """For `preexec_fn`: capped(CPU=10) sets RLIMIT_CPU."""

    def apply():
        for name, value in caps.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return apply


class Served:
    """A running `commitdex serve`."""

    def __init__(self, process, log):
        self.process, self._log = process, log
        line = process.stdout.readline().decode()
        assert line.startswith("Serving on "), self.log
        self.url = urlsplit(line.split()[-1])

    @property
    def log(self):
        return self._log.read_text()

    def connect(self):
        return http.client.HTTPConnection(self.url.hostname, self.url.port, timeout=90)

    def get(self, path, **headers):
        connection = self.connect()
        try:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def total(self, query):
        status, body = self.get(f"{self.url.path}api/v1/search?{urlencode({'q': query})}")
        assert status == 200, body
        return json.loads(body)["total"]
