"""The real OpenSearch server, reached directly, to set a test up and to look behind the engine."""

import itertools
import json
import os
import urllib.request

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, url):
        self.url, self._prefix, self._numbers = url.rstrip("/"), f"test-{os.urandom(4).hex()}", itertools.count()

    def new_name(self):
        return f"{self._prefix}-{next(self._numbers):04}"

    def new_location(self):
        return f"{self.url}/{self.new_name()}"

    def __call__(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with DIRECT.open(request, timeout=120) as reply:
            return json.load(reply)

    def indexes(self, start):
        return sorted(self("GET", f"/{start}*/_alias"))

    def delete_indexes(self):
        # By name, since a cluster may refuse to delete by pattern.
        names = self.indexes(self._prefix)
        for start in range(0, len(names), 50):
            self("DELETE", "/" + ",".join(names[start : start + 50]))
