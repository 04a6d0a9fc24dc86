"""Writers that are killed, and writers that run at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from indexer import Index, IndexUnavailableError
from indexer.store.opensearch import claims

from ...support import EXAMPLE_LOG, Repo, everything, git


@contextmanager
def held_at(proxy, start, index_part, action, *, after=0):
    """Starts a writer, and holds it just after the server has carried out such a request. Yields what `start` gave."""
    reached, go_on, seen = threading.Event(), threading.Event(), []

    def hold(request):
        answer = proxy.forward(request)
        seen.append(request)
        if len(seen) > after:
            reached.set()
            go_on.wait(120)
        return answer

    proxy.spoil(index_part, action, hold, times=after + 1)
    started = start()
    try:
        assert reached.wait(120)
        yield started
    finally:
        go_on.set()


def kill_at(proxy, command, arguments, *request, after=0):
    with held_at(proxy, lambda: command.start(*arguments), *request, after=after) as process:
        process.kill()
        process.communicate()


def fresh(tmp_path, *sources):
    index = Index(tmp_path / "fresh")
    for source in sources:
        index.add(source)
    return index


def assert_same(one, other):
    assert everything(one) == everything(other)
    assert one.search("", limit=0) == other.search("", limit=0)


@pytest.fixture
def fork(story, tmp_path):
    git(tmp_path, "clone", "--quiet", story.path, "fork")
    return tmp_path / "fork"


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


# The catalog's first write marks the source, and its second holds the blobs.
@pytest.mark.parametrize(
    ("index_part", "action", "after"),
    [(".catalog", "_bulk", 0), (".records", "_bulk", 0), (".catalog", "_bulk", 1), (".records", "_refresh", 0)],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_the_next_run_completes_a_killed_one(
    index_part, action, after, is_first, proxy, proxied_command, direct, repo, tmp_path
):
    base, dropped = repo.commits(["Lay the keel", "Paint the hull"])
    if not is_first:
        direct.add(repo.path)
    rewritten = repo.commit("Tar the hull", parents=[base])
    kill_at(proxy, proxied_command, ["index", repo.path], index_part, action, after=after)
    assert "did not finish" in direct.check()[0]
    assert [record["title"] for record in direct.show(rewritten)] in ([], ["Tar the hull"])

    repo.commit("Raise the mast", parents=[base])  # so the killed run wrote a record that must go again
    direct.refresh("harbour")
    assert_same(direct, fresh(tmp_path, repo.path))
    assert direct.show(dropped) == direct.check() == []


def test_a_source_can_be_added_beside_a_killed_relative(proxy, proxied_command, direct, story, fork, tmp_path):
    kill_at(proxy, proxied_command, ["index", story.path], ".records", "_refresh")
    direct.add(fork)
    direct.refresh("harbour")
    assert_same(direct, fresh(tmp_path, story.path, fork))
    assert direct.check() == []


def test_a_killed_removal_can_be_run_again(proxy, proxied_command, direct, story, fork, tmp_path):
    direct.add(story.path)
    direct.add(fork)
    kill_at(proxy, proxied_command, ["remove", "fork"], ".records", "_bulk")
    direct.remove("fork")
    direct.refresh("harbour")
    assert_same(direct, fresh(tmp_path, story.path))
    assert direct.check() == []


def test_a_killed_rebuild_changes_nothing_and_is_cleared(proxy, proxied_command, direct, cluster, name, story):
    direct.add(story.path)
    before = everything(direct)
    kill_at(proxy, proxied_command, ["rebuild"], ".records-", "_refresh")
    assert (everything(direct), len(cluster.indexes(name))) == (before, 4)
    direct.rebuild()
    assert (everything(direct), len(cluster.indexes(name))) == (before, 3)  # the catalog, the records and the lines


def test_unrelated_sources_are_written_at_once(proxy, proxied, direct, story, reference, background):
    with held_at(proxy, lambda: background(proxied.add, story.path), ".records", "_bulk") as first:
        direct.add(EXAMPLE_LOG)
        assert direct.check() == []
    first.result()
    assert_same(direct, reference)


@pytest.mark.parametrize("action", ["_bulk", "_refresh"], ids=["unseen", "seen"])
def test_related_sources_written_at_once_are_linked(action, proxy, proxied, direct, story, fork, tmp_path, background):
    read = threading.Event()
    with held_at(proxy, lambda: background(proxied.add, story.path), ".records", action) as first:
        second = background(direct.add, fork, progress=lambda *step: read.set())
        assert read.wait(120)
        if action == "_bulk":
            second.result()
    assert first.result()["records"] == second.result()["records"]
    assert_same(direct, fresh(tmp_path, story.path, fork))


def test_the_writer_of_a_related_source_is_waited_for(
    proxy, proxied, direct, story, fork, tmp_path, background, monkeypatch
):
    monkeypatch.setattr(claims, "_WAIT_SECONDS", 0)
    direct.add(story.path)
    turned_away = threading.Semaphore(0)
    with held_at(proxy, lambda: background(proxied.add, fork), ".records", "_bulk") as first:
        proxy.spoil(".catalog", "claims", lambda request: turned_away.release() or proxy.forward(request))
        second = background(proxied.refresh, "harbour")
        assert all(turned_away.acquire(timeout=60) for _ in range(3))
    assert first.result()["records"] == second.result()["records"]
    assert_same(direct, fresh(tmp_path, story.path, fork))


def test_many_indexers_start_a_new_index_together(direct, story, fork, tmp_path, background):
    other = Repo(tmp_path / "other")
    other.commit("Chart the reef")
    sources = [story.path, fork, other.path, EXAMPLE_LOG]
    for running in [background(Index(direct.location).add, source) for source in sources]:
        running.result()
    assert_same(direct, fresh(tmp_path, *sources))
    assert direct.check() == []


@pytest.mark.parametrize(
    ("held", "second"),
    [
        (["index"], lambda index: index.refresh("harbour")),
        (["index"], lambda index: index.rebuild()),
        (["rebuild"], lambda index: index.add(EXAMPLE_LOG)),
    ],
    ids=["same source", "rebuild during an update", "update during a rebuild"],
)
def test_a_second_writer_is_told_who_holds_the_claim(held, second, proxy, proxied_command, direct, repo, monkeypatch):
    monkeypatch.setattr(claims, "_WAIT_SECONDS", 0.1)
    repo.commit("Lay the keel")
    direct.add(repo.path)
    repo.commit("Paint the hull")
    with held_at(proxy, lambda: proxied_command.start(*held), ".records", "_bulk") as process:
        with pytest.raises(IndexUnavailableError, match=f"locked by process {process.pid} on ") as caught:
            second(direct)
        assert caught.value.state == "locked"
        assert direct.search("keel")["total"] == 1
    process.communicate()
    assert process.returncode == 0


def change_leases(cluster, name, **fields):
    path = f"/{name}.catalog/_doc/claims"
    leases = cluster("GET", path)["_source"]["leases"]
    cluster("PUT", path, {"leases": {token: lease | fields for token, lease in leases.items()}})


def test_a_writer_whose_lease_ran_out_is_replaced_and_stops(proxy, proxied, direct, cluster, name, repo, background):
    repo.commit("Lay the keel")
    with held_at(proxy, lambda: background(proxied.add, repo.path), ".records", "_bulk") as first:
        change_leases(cluster, name, expires=0)
        repo.commit("Paint the hull")
        direct.add(repo.path)
    with pytest.raises(IndexUnavailableError, match="took over"):
        first.result()
    assert (direct.status()["records"], direct.check()) == (2, [])


def test_a_lease_from_another_host_is_respected(proxy, proxied_command, direct, cluster, name, story, monkeypatch):
    monkeypatch.setattr(claims, "_WAIT_SECONDS", 0.1)
    kill_at(proxy, proxied_command, ["index", story.path], ".records", "_bulk")
    change_leases(cluster, name, host="elsewhere")
    with pytest.raises(IndexUnavailableError, match="on elsewhere, writing harbour since"):
        direct.refresh("harbour")


def test_a_busy_writer_keeps_renewing_its_lease(proxy, proxied, story, monkeypatch):
    monkeypatch.setattr(claims, "_RENEW_SECONDS", 0.05)
    renewed, waits = threading.Event(), []

    def wait_for_a_renewal(*step):
        renewed.clear()
        waits.append(renewed.wait(60))

    def watch(request):
        if request.method == "PUT":
            renewed.set()
        return proxy.forward(request)

    proxy.spoil(".catalog", "claims", watch)
    proxied.add(story.path, diffs=False, progress=wait_for_a_renewal)  # no lease is held while lines are read
    assert waits and all(waits)
