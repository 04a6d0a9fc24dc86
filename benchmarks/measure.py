"""What the benchmarks share: running the command and git, timing, memory, and printing tables."""

import json
import os
import resource
import socket
import statistics
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

COMMAND = str(Path(sys.executable).parent / "commitdex")
# Users' Python caches bytecode, and start-up times depend on it.
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
QUERIES = ("propagationPolicy", "kubelet", "fix", "rbac", "volume attach", "fix typo", "leader election timeout")


def git(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], input=stdin, capture_output=True, check=True).stdout


def commitdex(index: Path | str, *arguments: str | Path) -> None:
    done = subprocess.run([COMMAND, "--index", index, *arguments], env=ENVIRONMENT, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def processor_seconds() -> float:
    """Used so far by this process, and by its children that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def median_seconds(runs: int, work: Callable[..., object], *arguments: Any) -> float:
    return statistics.median(seconds(work, *arguments) for _ in range(runs))


def seconds_and_mebibytes(index: Path, *arguments: str | Path, interval: float = 0.1) -> tuple[float, float]:
    """Runs the command, and samples the resident memory of it and all its children. Linux only."""
    start, peak = time.perf_counter(), 0.0
    process = subprocess.Popen(
        [COMMAND, "--index", index, *arguments], env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, resident_mebibytes(process.pid))
        time.sleep(interval)
    if process.returncode > 1:
        raise SystemExit(f"commitdex {arguments} failed")
    return time.perf_counter() - start, peak


def resident_mebibytes(pid: int) -> float:
    with suppress(OSError):  # it has just ended
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = (
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        )
        # Between fork and exec, a child shows its parent's memory as its own.
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
        children = (child for child in children if Path(f"/proc/{child}/cmdline").read_bytes() != command)
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident_mebibytes, children))
    return 0.0


def folder_mebibytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def scratch_clone(repository: Path, folder: Path) -> Path:
    git(folder.parent, "clone", "--quiet", "--mirror", "--shared", str(repository.resolve()), str(folder))
    return folder


def add_commits(repository: Path, messages: Iterable[bytes]) -> None:
    """On top of HEAD. The repository must be a scratch clone."""
    branch, stream = git(repository, "symbolic-ref", "HEAD").strip(), b""
    is_empty = not git(repository, "for-each-ref", branch.decode())
    for message in messages:
        start = b"" if stream or is_empty else b"from %s^0\n" % branch
        stream += b"commit %s\ncommitter Benchmark <benchmark@example.org> %d +0000\n" % (branch, time.time())
        stream += b"data %d\n%s\n%s" % (len(message), message, start)
    git(repository, "fast-import", "--quiet", stdin=stream)


@contextmanager
def serving(index: Path | str) -> Iterator[Callable[..., Any]]:
    """Gives a function that asks over HTTP, on a new connection each time."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def search(query: str, route: str = "search", parameters: Iterable[tuple[str, str]] = ()) -> Any:
        asked = urllib.parse.urlencode([("q", query), *parameters])
        with direct.open(f"http://127.0.0.1:{port}/api/v1/{route}?{asked}", timeout=60) as reply:
            return json.load(reply)

    command = [COMMAND, "serve", "--index", str(index), "--port", str(port)]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                with suppress(OSError):
                    search("warm")
                    break
                time.sleep(0.1)
            yield search
        finally:
            server.terminate()


def print_growth(names: Sequence[str], once: Sequence[float], ten_times: Sequence[float]) -> None:
    rows = (
        [name, *(f"{value:,.0f}" if value >= 100 else f"{value:.1f}" for value in (one, ten)), f"{ten / one:.1f}"]
        for name, one, ten in zip(names, once, ten_times, strict=True)
    )
    print_table(["", "once", "ten times", "ratio"], rows)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
