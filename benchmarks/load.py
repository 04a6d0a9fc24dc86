"""Loads a server on loopback with mixed queries while its index is updated. Prints a Markdown table.

    python benchmarks/load.py REPOSITORY

The repository is only read. New commits go to a scratch clone that borrows its objects, ten at a time, each with a
marker word. Any other query must keep its total throughout, and the marker's may only grow, by whole batches.
"""

import argparse
import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from indexer import Index

MARKER = "zzloadmarker"
BATCH = 10
DISTINCT_QUERIES = 400
PARTS = 5
COMMITDEX = [sys.executable, "-P", "-m", "indexer"]


class Answer(NamedTuple):
    seconds: float
    finished: float
    total: int | None  # None for an error
    is_wrong: bool
    memory: float


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=stdin.encode(), capture_output=True, check=True).stdout.decode(
        errors="replace"
    )


def mixed_queries(clone: Path, chance: random.Random) -> list[str]:
    """Drawn from the history's own subjects, so that common words are common queries."""
    commits = [line.split(" ", 1) for line in git(clone, "log", "--no-merges", "--format=%H %s").split("\n")[:-1]]
    usable = [(commit, words) for commit, subject in commits if len(words := re.findall("[a-z]{3,}", subject)) >= 2]
    shapes = ("{a}", "{a} {b}", '"{a} {b}"', "{a} OR {b}", "{a} -{b}", "{a}*", "{a} is:merge", "title:{a}", "{commit}")
    drawn = chance.choices(usable, k=DISTINCT_QUERIES)
    return [chance.choice(shapes).format(a=words[0], b=words[1], commit=commit[:10]) for commit, words in drawn]


def add_commits(clone: Path, number: int) -> None:
    # Dated and named so that no drawn query matches them.
    commit = f"commit refs/heads/load\ncommitter Q <q@example.org> {number + 1} +0000\ndata <<END\n{MARKER}\nEND\n"
    git(
        clone, "fast-import", "--quiet", stdin=commit + "from refs/heads/load^0\n" * bool(number) + commit * (BATCH - 1)
    )


def ask(port: int, query: str) -> int | None:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET", f"/api/v1/search?{urlencode({'q': query})}")
        response = connection.getresponse()
        return int(json.load(response)["total"]) if response.status == 200 else None
    except (OSError, ValueError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def memory_of(pid: int) -> float:
    """Resident MiB, less the mapped index files, which the kernel can drop. Linux only."""
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def load(port: int, pid: int, clone: Path, queries: list[str], totals: dict[str, int], clients: int) -> list[Answer]:
    seen, committed, done = 0, 0, threading.Event()
    lock = threading.Lock()

    def keep_committing() -> None:
        nonlocal committed
        while not done.wait(0.2):
            if seen == committed:
                committed += BATCH
                add_commits(clone, committed // BATCH - 1)

    def one(query: str) -> Answer:
        nonlocal seen
        at_least, started = seen, time.perf_counter()
        total = ask(port, query)
        finished = time.perf_counter()
        if query != MARKER or total is None:
            return Answer(finished - started, finished, total, total not in (None, totals[query]), memory_of(pid))
        with lock:
            seen = max(seen, total)
        is_wrong = total % BATCH != 0 or not at_least <= total <= committed
        return Answer(finished - started, finished, total, is_wrong, memory_of(pid))

    with ThreadPoolExecutor(1) as background, ThreadPoolExecutor(clients) as pool:
        committer = background.submit(keep_committing)
        try:
            return list(pool.map(one, queries))
        finally:
            done.set()
            committer.result()


def report(queries: list[str], answers: list[Answer]) -> bool:
    print("| Queries | Per second | Median | p95 | Slowest | Errors | Wrong totals | Updates so far | Memory |")
    print("|---|" + "---:|" * 8)
    size, updates = -(-len(answers) // PARTS), 0
    for start, end in [*((start, start + size) for start in range(0, len(answers), size)), (0, len(answers))]:
        part = answers[start:end]
        times = sorted(answer.seconds * 1000 for answer in part)
        span = max(answer.finished for answer in part) - min(answer.finished - answer.seconds for answer in part)
        marked = (answer.total or 0 for query, answer in zip(queries[:end], answers, strict=False) if query == MARKER)
        updates = max(marked, default=0) // BATCH
        faults = Counter("error" if answer.total is None else answer.is_wrong for answer in part)
        latencies = (statistics.median(times), times[len(times) * 95 // 100], times[-1])
        cells = [f"{start + 1:,} to {start + len(part):,}", f"{len(part) / span:.0f}"]
        cells += [*(f"{value:.0f} ms" for value in latencies), str(faults["error"]), str(faults[True]), str(updates)]
        print(f"| {' | '.join(cells)} | {max(answer.memory for answer in part):.0f} MiB |")
    return updates > 0 and all(answer.total is not None and not answer.is_wrong for answer in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--queries", type=int, default=5000)
    options, chance = parser.parse_args(), random.Random(1)
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        clone, folder = Path(scratch, "history.git"), Path(scratch, "index")
        git(Path(scratch), "clone", "--quiet", "--mirror", "--shared", str(options.repository.resolve()), str(clone))
        subprocess.run([*COMMITDEX, "index", "--index", str(folder), str(clone)], check=True)
        distinct, index = mixed_queries(clone, chance), Index(folder)
        totals = {query: index.search(query, facets=False)["total"] for query in {*distinct, MARKER}}
        queries = [MARKER if number % 20 == 19 else chance.choice(distinct) for number in range(options.queries)]
        serve = [*COMMITDEX, "serve", "--index", str(folder), "--port", "0", "--refresh", "1"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=log, text=True) as server:
            try:
                assert server.stdout
                port = int(server.stdout.readline().rpartition(":")[2].strip("/\n"))
                answers = load(port, server.pid, clone, queries, totals, options.clients)
            finally:
                server.terminate()
        print(f"{index.status()['records']:,} records, {options.clients} clients, a new connection for each query\n")
    if not report(queries, answers):
        sys.exit("There were errors or wrong totals, or no update was published during the run.")


if __name__ == "__main__":
    main()
