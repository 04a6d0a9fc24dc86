"""A cluster is asked to expunge what a source has lost."""

import pytest

from ...support import titles
from .proxy import error


@pytest.fixture
def leaked(repo, proxied):
    repo.commits([f"Ordinary work {number}" for number in range(30)])
    repo.commit("Add the key", {"key.c": "swordfish\n"})
    proxied.add(repo.path, diffs=True)
    return repo


def test_only_a_loss_is_expunged(leaked, proxy, proxied, name):
    def merge(request):
        status, reply = proxy.forward(request)
        statuses.append(status)
        return status, reply

    statuses = []
    merges = proxy.spoil(name, "_forcemerge", merge)
    leaked.commit("Oil the winch")
    leaked.tag("v1.0.0", "main~5")
    proxied.refresh("harbour")
    assert merges == []
    leaked.git("update-ref", "refs/heads/main", "main~2")
    proxied.refresh("harbour")
    assert [request.path for request in merges] == [
        f"/{name}.records,{name}.catalog,{name}.lines/_forcemerge?only_expunge_deletes=true"
    ]
    assert titles(proxied, "diff:swordfish") == [] and proxied.check() == []
    proxied.remove("harbour")
    assert statuses == [200, 200]


@pytest.mark.parametrize("action", ["_settings", "_flush", "_forcemerge"])
def test_an_account_that_may_not_expunge_still_refreshes(leaked, proxy, proxied, action):
    refused = proxy.spoil(".catalog", action, lambda _: error(403, "security_exception"))
    leaked.git("update-ref", "refs/heads/main", "main~")
    assert proxied.refresh("harbour")["removed"] == 1
    assert refused and titles(proxied, "key") == []
