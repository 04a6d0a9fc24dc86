"""Copying, rebuilding and checking an index on a cluster, and leaving other indexes alone."""

import os
import shutil

import pytest

from indexer import Index, IndexUnavailableError, QueryError, SourceError
from indexer.store import open_engine
from indexer.store.protocol import FORMAT, SourceInfo

from ...fixtures.make_format import FIXTURES, expected, observe, replay
from ...support import EXAMPLE_LOG, Command, everything
from .proxy import error
from .test_writers import kill_at


def state_of(call, *arguments):
    with pytest.raises(IndexUnavailableError) as caught:
        call(*arguments)
    return caught.value.state


def test_copy_goes_both_ways_without_the_sources(direct, story, tmp_path):
    sources = shutil.copytree(story.path, tmp_path / "sources" / "harbour").parent
    original = Command(tmp_path / "original")
    original("index", sources / "harbour", shutil.copy(EXAMPLE_LOG, sources))
    shutil.rmtree(sources)
    original("copy", direct.location)
    Command(direct.location)("copy", tmp_path / "back")
    wanted = Index(original.index)
    for copied in (direct, Index(tmp_path / "back")):
        assert everything(copied) == everything(wanted)
        assert copied.notes("v1.0.0..v1.1.0") == wanted.notes("v1.0.0..v1.1.0")
        assert copied.status()["sources"] == wanted.status()["sources"]


def test_copy_does_not_overwrite_an_index(direct, reference):
    direct.add(EXAMPLE_LOG)
    with pytest.raises(QueryError, match="holds an index already"):
        reference.copy_to(direct.location)
    assert list(direct.sources()) == ["invented-log"]


def test_a_first_source_that_fails_leaves_no_index(direct, tmp_path):
    (tmp_path / "broken.log.gz").write_bytes(b"\x1f\x8b is not gzip")
    with pytest.raises(SourceError):
        direct.add(tmp_path / "broken.log.gz")
    assert state_of(direct.status) == "missing"


@pytest.mark.parametrize("suffix", ["", ".catalog", ".records"])
def test_a_foreign_index_is_never_touched(suffix, cluster, name, direct):
    cluster("PUT", f"/{name}{suffix}/_doc/1?refresh=true", {"precious": True})
    assert state_of(direct.add, EXAMPLE_LOG) == "foreign"
    assert [hit["_source"] for hit in cluster("GET", f"/{name}{suffix}/_search")["hits"]["hits"]] == [
        {"precious": True}
    ]


def test_a_foreign_alias_is_never_moved(cluster, name, direct, reference):
    cluster("PUT", f"/{name}-theirs", {"aliases": {name: {}}})
    assert state_of(reference.copy_to, direct.location) == state_of(direct.status) == "foreign"
    assert cluster.indexes(name) == [f"{name}-theirs"]


def test_a_rebuild_clears_only_its_own_leftovers(cluster, name, direct):
    direct.add(EXAMPLE_LOG)
    cluster("PUT", f"/{name}.records-theirs")
    direct.rebuild()
    assert f"{name}.records-theirs" in cluster.indexes(name)
    assert f"{name}.records" not in cluster.indexes(name)


def test_shards_and_replicas_are_set_kept_and_changed(cluster, name, direct, monkeypatch):
    def copies():
        [found] = cluster("GET", f"/{name}/_settings").values()
        return found["settings"]["index"]["number_of_shards"], found["settings"]["index"]["number_of_replicas"]

    monkeypatch.setenv("COMMITDEX_CLUSTER_SHARDS", "3")
    monkeypatch.setenv("COMMITDEX_CLUSTER_REPLICAS", "2")
    Index(direct.location).add(EXAMPLE_LOG)
    assert copies() == ("3", "2")
    direct.rebuild()
    assert copies() == ("3", "2")
    monkeypatch.setenv("COMMITDEX_CLUSTER_SHARDS", "2")
    monkeypatch.setenv("COMMITDEX_CLUSTER_REPLICAS", "0")
    Index(direct.location).rebuild()
    assert copies() == ("2", "0")


def set_format(cluster, name, number):
    [found] = cluster("GET", f"/{name}/_mapping").values()
    cluster(
        "PUT",
        f"/{name}/_mapping",
        {"_meta": {"commitdex": found["mappings"]["_meta"]["commitdex"] | {"format": number}}},
    )


def test_a_newer_format_is_left_alone(cluster, name, direct):
    direct.add(EXAMPLE_LOG)
    set_format(cluster, name, FORMAT + 1)
    assert state_of(direct.rebuild) == state_of(direct.add, EXAMPLE_LOG) == "newer"


@pytest.fixture
def older(direct):
    replay(FIXTURES / "format-1.cluster.json.gz", direct.location)
    return expected()


def test_a_user_who_may_only_read_an_older_index_is_told_the_remedy(older, proxy, proxied, direct):
    proxy.intercept = lambda request: (
        error(403, "security_exception") if request.method == "PUT" else proxy.forward(request)
    )
    with pytest.raises(IndexUnavailableError, match="commitdex copy"):
        proxied.search("ferry")
    assert observe(direct) == older


@pytest.mark.parametrize("request_made", [(".records-", "_bulk"), (".catalog", "_bulk"), ("", "_aliases")])
def test_a_killed_upgrade_loses_nothing(older, proxy, proxied_command, direct, request_made):
    kill_at(proxy, proxied_command, ["search", "ferry"], *request_made)
    assert observe(direct) == older


def test_an_older_index_with_an_unfinished_source_is_upgraded_and_then_finished(older, cluster, name, direct):
    [hit] = cluster("GET", f"/{name}.catalog/_search?q=kind:source+AND+source:log")["hits"]["hits"]
    data = hit["_source"]["data"].replace('"incomplete": false', '"incomplete": true')
    cluster("PUT", f"/{name}.catalog/_doc/{hit['_id']}?refresh=true", hit["_source"] | {"data": data})
    assert observe(direct) == older
    [fault] = direct.check()
    assert "log did not finish" in fault
    direct.add(EXAMPLE_LOG, name="log")
    assert (direct.check(), observe(direct)) == ([], older)


def chunks(cluster, name):
    cluster("POST", f"/{name}.catalog/_refresh")
    return [hit["_id"] for hit in cluster("GET", f"/{name}.catalog/_search?q=kind:chunk&size=100")["hits"]["hits"]]


def test_replaced_blobs_do_not_pile_up(cluster, name, direct, repo):
    repo.commit("Lay the keel")
    direct.add(repo.path, diffs=False)
    first = chunks(cluster, name)
    for title in ("Paint the hull", "Step the mast"):
        repo.commit(title)
        direct.refresh("harbour")
        assert len(chunks(cluster, name)) == len(first) > 0
    direct.rebuild()
    assert len(chunks(cluster, name)) == len(first)
    direct.remove("harbour")
    assert chunks(cluster, name) == []


def test_a_large_blob_is_kept_in_chunks(cluster, name, direct):
    engine, data = open_engine(direct.location, named=True), os.urandom(5 << 20)
    with engine.writer() as writer:
        writer.claim(["large"])
        writer.save_source(SourceInfo("large", "file", "large.log"), {"table": data})
        writer.commit()
    assert engine.snapshot().blob("large", "table") == data
    assert len(chunks(cluster, name)) == 3


def test_check_finds_a_lost_record_and_its_remedy_works(cluster, name, direct, story):
    direct.add(story.path)
    assert direct.check() == []
    cluster("DELETE", f"/{name}/_doc/harbour:{story.named[11]}?refresh=true")
    [fault] = direct.check()
    assert "instead of" in fault and "commitdex remove harbour" in fault
    direct.remove("harbour")
    direct.add(story.path)
    assert direct.check() == []


def test_check_finds_lost_blobs(cluster, name, direct, story):
    direct.add(story.path)
    for chunk in chunks(cluster, name):
        cluster("DELETE", f"/{name}.catalog/_doc/{chunk}")
    faults = Index(direct.location).check()
    assert any("table" in fault and "commitdex rebuild" in fault for fault in faults)
    assert any("refs" in fault and "commitdex rebuild" in fault for fault in faults)
    assert state_of(Index(direct.location).tags) == "damaged"


def test_a_rebuild_drops_records_of_no_source(cluster, name, direct, story):
    direct.add(story.path)
    direct.add(EXAMPLE_LOG)
    query = {"query": {"term": {"source": "harbour"}}}
    cluster("POST", f"/{name}.catalog/_delete_by_query?refresh=true", query)
    [fault] = direct.check()
    assert "not a source" in fault
    direct.rebuild()
    assert direct.check() == []


def test_a_lost_catalog_is_damage_and_not_an_empty_index(cluster, name, direct):
    direct.add(EXAMPLE_LOG)
    cluster("DELETE", f"/{name}.catalog")
    assert state_of(direct.status) == state_of(direct.add, EXAMPLE_LOG) == "damaged"


def test_changed_lines_that_are_lost_are_an_error(cluster, name, direct, repo):
    repo.commit("Oil the winch", {"winch.c": "".join(f"oil({number});\n" for number in range(100))})
    direct.add(repo.path, diffs=True)
    lost = cluster("GET", f"/{name}.lines/_search")["hits"]["hits"][0]["_id"]
    cluster("DELETE", f"/{name}.lines/_doc/{lost}?refresh=true")
    assert state_of(direct.search, "diff:oil") == "damaged" and "commitdex rebuild" in direct.check()[0]
    direct.rebuild()
    assert direct.search("diff:oil")["hits"][0]["changed_line_count"] == 100
