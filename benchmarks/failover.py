"""Starts three nodes on loopback, kills one during indexing and one during searches, and looks for anything lost."""

import argparse
import json
import os
import signal
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

from measure import COMMAND, ENVIRONMENT, QUERIES, git, print_table

from indexer import CommitdexError, Index

NODE_SCRIPT = Path(__file__).resolve().parent.parent / ".ci" / "opensearch"
PORTS = (9401, 9402, 9403)
NAME = "failover"
LOCATION = f"http://{','.join(f'127.0.0.1:{port}' for port in PORTS)}/{NAME}"
SEARCH_SECONDS = 20
PATIENCE_SECONDS = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="one that takes some seconds to index")
    parser.add_argument("queries", nargs="*", default=QUERIES, help="the default ones suit Kubernetes")
    arguments = parser.parse_args()
    started: set[int] = set()
    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda port: (start(port), started.add(port)), PORTS))
        all_well = run(arguments.repository, arguments.queries)
    finally:
        for port in started:
            node("stop", port)
    raise SystemExit(0 if all_well else "Something was lost.")


def run(repository: Path, queries: list[str]) -> bool:
    commits = set(git(repository, "rev-list", "HEAD", "--branches", "--remotes", "--tags").decode().split())
    wait_until(is_green)
    victim, written, status = kill_while_indexing(repository, len(commits) // 4)
    index = Index(LOCATION)
    lost_indexing = commits - hashes(index)

    node("stop", victim)
    start(victim)  # with no data, so the others must fill it
    wait_until(is_green)
    right, wrong, failed, slowest = kill_while_searching(index, queries)
    lost_searching, faults = commits - hashes(index), index.check()
    print_table(
        ["Node killed", "What happened", f"Lost, of {len(commits):,} commits"],
        [
            [
                f"While indexing, after {written:,} records",
                f"`index` exited with {status}",
                str(len(lost_indexing)),
            ],
            [
                "While searching (the cluster manager)",
                f"{right:,} searches right, {wrong} wrong, {failed} errors; the slowest took {slowest:.1f} s",
                str(len(lost_searching)),
            ],
        ],
    )
    print(f"`check` found {len(faults)} faults.")
    return not (status or lost_indexing or wrong or lost_searching or faults)


def kill_while_indexing(repository: Path, after: int) -> tuple[int, int, int]:
    """Kills a node that holds a primary shard. Returns its port, the records written by then, and the exit status."""
    environment = ENVIRONMENT | {"COMMITDEX_CLUSTER_SHARDS": "3", "COMMITDEX_CLUSTER_REPLICAS": "1"}
    with subprocess.Popen([COMMAND, "index", "--index", LOCATION, repository], env=environment) as indexer:
        wait_until(lambda: indexer.poll() is not None or (records_written() >= after and is_green()))
        shards = ask_any(f"/_cat/shards/{NAME}?format=json")
        victim, written = port_of(next(shard["node"] for shard in shards if shard["prirep"] == "p")), records_written()
        if indexer.poll() is not None:
            raise SystemExit("Indexing ended before a node could be killed. Try a larger repository.")
        kill(victim)
    return victim, written, indexer.returncode


def kill_while_searching(index: Index, queries: list[str]) -> tuple[int, int, int, float]:
    """Returns how many answers were right, wrong and errors, and the longest wait."""
    wanted = {query: index.search(query) for query in queries}
    manager = port_of(ask_any("/_cat/cluster_manager?format=json")[0]["node"])
    killer = threading.Timer(SEARCH_SECONDS / 4, kill, [manager])
    killer.start()
    outcomes: list[bool | None] = []
    slowest, end = 0.0, time.monotonic() + SEARCH_SECONDS
    for query in cycle(queries):
        if (began := time.monotonic()) > end:
            break
        try:
            outcomes.append(index.search(query) == wanted[query])
        except CommitdexError:
            outcomes.append(None)
        slowest = max(slowest, time.monotonic() - began)
    killer.join()
    return outcomes.count(True), outcomes.count(False), outcomes.count(None), slowest


def hashes(index: Index) -> set[str]:
    return {record["hash"] for record in index.records(fold=False)}


def records_written() -> int:
    return int(ask_any(f"/{NAME}/_stats/indexing")["_all"]["primaries"].get("indexing", {}).get("index_total", 0))


def is_green() -> bool:
    health = ask_any("/_cluster/health")
    return (health["status"], health["number_of_nodes"], health["relocating_shards"]) == ("green", len(PORTS), 0)


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < end:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.5)
    raise SystemExit("The cluster did not get ready.")


def start(port: int) -> None:
    seeds = ",".join(f"127.0.0.1:{other + 100}" for other in PORTS)
    managers = ",".join(f"node-{other}" for other in PORTS)
    settings = [f"discovery.seed_hosts={seeds}", f"cluster.initial_cluster_manager_nodes={managers}"]
    node("start", port, f"cluster.name={NAME}", *settings)


def kill(port: int) -> None:
    os.kill(int(node("pid", port)), signal.SIGKILL)


def node(action: str, port: int, *settings: str) -> str:
    return subprocess.run(
        [NODE_SCRIPT, action, str(port), *settings], check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def port_of(node_name: str) -> int:
    return int(node_name.split()[0].removeprefix("node-"))


def ask_any(path: str) -> Any:
    """Asked only while every node is up."""
    return ask(f"http://127.0.0.1:{PORTS[0]}", path)


def ask(url: str, path: str, method: str = "GET") -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url + path, method=method), timeout=60) as reply:
        return json.load(reply)


if __name__ == "__main__":
    main()
