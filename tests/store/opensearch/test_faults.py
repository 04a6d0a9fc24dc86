"""A busy or failing cluster: what may pass is retried, and no answer is ever short."""

import threading

import pytest

from indexer import IndexUnavailableError

from ...support import EXAMPLE_LOG, everything
from .proxy import error


def rejecting_every_other_item(proxy, status, kind):
    """The rejected items really are kept from the server."""

    def fault(request):
        lines = request.body.splitlines(keepends=True)
        actions = [b"".join(lines[start : start + 2]) for start in range(0, len(lines), 2)]
        passed = b"".join(actions[1::2])
        done = iter(proxy.forward(request._replace(body=passed))[1]["items"] if passed else ())
        items = [next(done) if number % 2 else {"index": error(status, kind)[1]} for number in range(len(actions))]
        return 200, {"errors": True, "items": items}

    return fault


def losing_the_reply(proxy):
    def fault(request):
        proxy.forward(request)

    return fault


@pytest.mark.parametrize(
    "make_fault",
    [
        lambda proxy: lambda request: error(429, "rejected_execution_exception"),
        lambda proxy: lambda request: (502, "Bad Gateway"),
        lambda proxy: lambda request: None,
        losing_the_reply,
        lambda proxy: rejecting_every_other_item(proxy, 429, "rejected_execution_exception"),
        lambda proxy: rejecting_every_other_item(proxy, 503, "unavailable_shards_exception"),
    ],
    ids=["busy", "bad gateway", "hang-up", "lost reply", "busy items", "items of a lost shard"],
)
def test_a_bulk_write_is_retried(make_fault, proxy, proxied, story, reference):
    spoiled = proxy.spoil(".records", "_bulk", make_fault(proxy), times=3)
    proxied.add(story.path)
    assert len(spoiled) == 3
    assert everything(proxied) == everything(reference, "repo:harbour")


def test_only_the_failed_items_are_sent_again(proxy, proxied, story):
    spoiled = proxy.spoil(".records", "_bulk", rejecting_every_other_item(proxy, 429, "busy"), times=2)
    records = proxied.add(story.path)["records"]
    assert [request.body.count(b"\n") // 2 for request in spoiled] == [records, (records + 1) // 2]


def test_every_write_may_lose_its_first_reply(proxy, proxied, cluster, name, story, reference):
    answered = set()

    def intercept(request):
        answer, first = proxy.forward(request), (request.path, request.body) not in answered
        answered.add((request.path, request.body))
        is_lease = "/claims" in request.path  # each try has a new body, so only the first loses its reply
        is_write = request.method != "GET" and "search" not in request.path
        return None if first and is_write and (not is_lease or "op_type=create" in request.path) else answer

    proxy.intercept = intercept
    proxied.add(story.path)
    proxied.rebuild()
    assert everything(proxied) == everything(reference, "repo:harbour")
    assert len(cluster.indexes(name)) == 3  # the catalog, the records and the lines


def test_a_refused_item_fails_the_update_and_the_next_completes_it(proxy, proxied, story, reference):
    spoiled = proxy.spoil(".records", "_bulk", rejecting_every_other_item(proxy, 400, "mapper_parsing_exception"))
    with pytest.raises(IndexUnavailableError, match="mapper_parsing_exception") as caught:
        proxied.add(story.path)
    assert (caught.value.state, len(spoiled)) == ("unwritable", 1)
    assert "not finished" in proxied.status()["sources"][0]["error"]
    proxy.mend()
    proxied.refresh("harbour")
    assert everything(proxied) == everything(reference, "repo:harbour")


def test_a_writer_gives_up_on_a_cluster_that_stays_busy(proxy, direct, impatient, story):
    direct.add(EXAMPLE_LOG)
    proxy.spoil(".records", "_bulk", lambda request: error(429, "rejected_execution_exception"))
    with pytest.raises(IndexUnavailableError) as caught:
        impatient.add(story.path)
    assert caught.value.state == "unreachable"
    assert direct.refresh("harbour")["records"] == len(everything(direct, "repo:harbour")) > 0


def shortening(proxy, marks):
    def fault(request):
        status, reply = proxy.forward(request)
        for response in reply.get("responses", [reply]):
            response.update(marks, hits={"total": {"value": 0}, "hits": []})
        return status, reply

    return fault


@pytest.mark.parametrize("action", ["_search", "_msearch"])
@pytest.mark.parametrize(
    "marks",
    [
        {"timed_out": True},
        {"_shards": {"total": 2, "successful": 1, "failed": 1}},
        {"_shards": {"total": 2, "successful": 1, "failed": 0}},
    ],
    ids=["timed out", "failed shard", "absent shard"],
)
def test_a_partial_reply_is_retried_and_then_an_error(action, marks, proxy, direct, proxied, impatient, story):
    direct.add(story.path)
    spoiled = proxy.spoil(".records", action, shortening(proxy, marks), times=1)
    assert proxied.search("ferry") == direct.search("ferry")
    assert spoiled
    proxy.spoil(".records", action, shortening(proxy, marks))
    with pytest.raises(IndexUnavailableError) as caught:
        impatient.search("ferry")
    assert caught.value.state == "unreachable"


def test_a_request_that_is_never_answered_is_an_error(proxy, direct, impatient):
    direct.add(EXAMPLE_LOG)
    over = threading.Event()
    proxy.spoil("", "_mapping", lambda request: over.wait(60) and None)
    with pytest.raises(IndexUnavailableError, match="no answer in 1 s"):
        impatient.search("ferry")
    over.set()


def test_a_closed_index_is_an_error(cluster, name, direct):
    direct.add(EXAMPLE_LOG)
    cluster("POST", f"/{name}.records/_close")
    with pytest.raises(IndexUnavailableError, match="index_closed_exception"):
        direct.search("")


@pytest.mark.parametrize("change", [lambda index: index.rebuild(), lambda index: index.remove("invented-log")])
def test_a_search_starts_again_when_a_writer_overtakes_it(change, proxy, direct, proxied, story):
    direct.add(story.path)
    direct.add(EXAMPLE_LOG)
    overtaken = []

    def intercept(request):
        if b'["stored"]' in request.body and not overtaken:
            overtaken.append(change(direct))
        return proxy.forward(request)

    proxy.intercept = intercept
    assert proxied.search("", limit=100) == direct.search("", limit=100)
    assert overtaken
