"""Indexing and searching a repository's changed lines, beside git, and then ten times as many."""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import (
    commitdex,
    folder_mebibytes,
    git,
    median_seconds,
    print_growth,
    print_table,
    seconds,
    seconds_and_mebibytes,
    serving,
)

_QUERIES = (
    'diff:"Connection timed out"',
    "added:CURLOPT_PIPEWAIT",
    'removed:"conn->data"',
    "diff:/Curl_[a-z]+_cleanup/",
    'added:"failf(" path:lib/vtls',
    "diff:/[0-9]{4}-[0-9]{2}-[0-9]{2}T/",
)
_LOG_LINE = "12:04:17 curl: (28) Operation timed out after 5001 milliseconds with 0 bytes received"
_PATCHES = ("log", "--all", "--no-merges", "--patch", "--unified=0")


def beside_git(repository: Path, index: Path, queries: list[str], log_line: str) -> None:
    reading = seconds(git, repository, *_PATCHES)
    pickaxe = seconds(git, repository, "log", "--all", "--oneline", "-GConnection timed out")
    commitdex(index, "index", "--no-diffs", repository)
    before = folder_mebibytes(index)
    took, memory = seconds_and_mebibytes(index, "index", "--diffs", repository)
    commands = [median_seconds(3, commitdex, index, "search", query) for query in queries]
    with serving(index) as search:
        served, pasted = [seconds(search, query) for query in queries], seconds(search, log_line)
    searches = {
        "`search` command, median": statistics.median(commands),
        "`search` command, worst": max(commands),
        "served search, median": statistics.median(served),
        "served search, worst": max(served),
        "served log line": pasted,
    }
    rows = [["indexing the changed lines", f"{took:.1f} s", f"{took / reading:.2f} of `git log -p`"]]
    rows += [
        [name, f"{1000 * each:.0f} ms", f"1/{pickaxe / each:.0f} of `git log -G`"] for name, each in searches.items()
    ]
    rows += [["added size", f"{folder_mebibytes(index) - before:.0f} MiB", ""]]
    rows += [["memory, all processes", f"{memory:.0f} MiB", ""], ["`git log -G`", f"{pickaxe:.1f} s", ""]]
    print_table(["", "measured", "ratio"], rows)


def copies(additions: list[list[bytes]], count: int) -> Iterator[bytes]:
    """Each commit replaces one file with the lines that a real commit added. Each copy's lines are its own."""
    for copy in range(count):
        for place, lines in enumerate(additions):
            content, message = b"".join(b"%s %d\n" % (line, copy) for line in lines), b"Step %d.%d\n" % (copy, place)
            yield b"commit refs/heads/main\ncommitter Benchmark <benchmark@example.org> %d +0000\n" % (10**9 + place)
            yield b"data %d\n%sM 644 inline lib/vtls/lines.c\n" % (len(message), message)
            yield b"data %d\n%s\n" % (len(content), content)


def grown(additions: list[list[bytes]], count: int, scratch: Path, queries: list[str]) -> list[float]:
    generated, index = scratch / f"{count}.git", scratch / f"index-{count}"
    git(scratch, "init", "--quiet", "--bare", "--initial-branch=main", str(generated))
    with subprocess.Popen(["git", "-C", generated, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.writelines(copies(additions, count))
    took, memory = seconds_and_mebibytes(index, "index", "--diffs", generated)
    command = statistics.median(median_seconds(3, commitdex, index, "search", query) for query in queries)
    with serving(index) as search:
        served = statistics.median(median_seconds(3, search, query) for query in queries)
    return [count * len(additions), took, memory, folder_mebibytes(index), 1000 * command, 1000 * served]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("queries", nargs="*", default=_QUERIES, help="the default ones suit curl")
    parser.add_argument("--log-line", default=_LOG_LINE, help="a line that its code prints")
    arguments = parser.parse_args()
    repository = arguments.repository.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        beside_git(repository, Path(scratch, "index"), arguments.queries, arguments.log_line)
        additions = [
            [line[1:] for line in patch.split(b"\n") if line.startswith(b"+") and not line.startswith(b"+++ ")]
            for patch in git(repository, *_PATCHES, "--format=%x00").split(b"\0")[1:]
        ]
        once, ten_times = (grown(additions, count, Path(scratch), arguments.queries) for count in (1, 10))
    names = ["commits", "build (s)", "memory of the build, all processes (MiB)", "size (MiB)"]
    print_growth([*names, "`search` command, median (ms)", "served search, median (ms)"], once, ten_times)


if __name__ == "__main__":
    main()
