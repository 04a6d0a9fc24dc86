"""Build, size, refresh and search of one repository, in Whoosh and on a cluster. The repository is not changed."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from failover import ask
from measure import QUERIES, add_commits, commitdex, median_seconds, print_table, scratch_clone, seconds

from indexer import Index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("url", help="a cluster with no password, such as the one that `.ci/opensearch start` prints")
    parser.add_argument("queries", nargs="*", default=QUERIES, help="the default ones suit Kubernetes")
    arguments = parser.parse_args()
    url, name = arguments.url.rstrip("/"), f"benchmark-{os.urandom(4).hex()}"
    with tempfile.TemporaryDirectory() as scratch:
        clone = scratch_clone(arguments.repository, Path(scratch, "clone.git"))
        try:
            compare(clone, [f"{scratch}/index", f"{url}/{name}"], arguments.queries)
        finally:
            ask(url, f"/{name}.records,{name}.catalog?ignore_unavailable=true", "DELETE")


def compare(repository: Path, locations: list[str], queries: list[str]) -> None:
    columns = [measure(repository, location, queries) for location in locations]
    local, remote = map(Index, locations)
    alike = sum(answer(local, query) == answer(remote, query) for query in queries)
    records = local.status()["records"]
    add_commits(repository, [b"Tune the benchmark, step %d\n" % step for step in range(100)])
    for location, column in zip(locations, columns, strict=True):
        column["Refresh with 100 new commits"] = f"{seconds(commitdex, location, 'index'):.1f} s"
    rows = ([what, *(column[what] for column in columns)] for what in columns[0])
    print_table([f"{records:,} commits", "Whoosh", "OpenSearch"], rows)
    print(f"The same total, facets and first page, in the same order: {alike} of {len(queries)} queries.")


def measure(repository: Path, location: str, queries: list[str]) -> dict[str, str]:
    build = seconds(commitdex, location, "index", repository)
    index = Index(location)
    # The first round warms both engines. The cluster's request cache then serves the facets, as it would in use.
    first = [seconds(index.search, query) for query in queries]
    warm = [median_seconds(9, index.search, query) for query in queries]
    commands = [median_seconds(3, commitdex, location, "search", query) for query in queries]
    export = seconds(lambda: sum(1 for _ in index.records(fold=False)))
    idle = median_seconds(3, commitdex, location, "index")
    return {
        "Build": f"{build:.0f} s",
        "Size": f"{index.status()['size'] / 2**20:.0f} MiB",
        "Search with facets, first time: median, worst": spread(first),
        "Search with facets, repeated: median, worst": spread(warm),
        "`search` command: median, worst": spread(commands),
        "Reading every record": f"{export:.0f} s",
        "Refresh with nothing new": f"{idle:.1f} s",
    }


def spread(times: list[float]) -> str:
    return f"{1000 * statistics.median(times):.0f} ms, {1000 * max(times):.0f} ms"


def answer(index: Index, query: str) -> tuple[object, ...]:
    result = index.search(query)
    return result["total"], result["facets"], [(hit["id"], hit["also"]) for hit in result["hits"] + result["near"]]


if __name__ == "__main__":
    main()
