"""Build, refresh and search times on one repository, beside its peers. The repository is not changed."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from math import nan
from pathlib import Path
from typing import NamedTuple

from measure import (
    COMMAND,
    ENVIRONMENT,
    QUERIES,
    add_commits,
    commitdex,
    folder_mebibytes,
    git,
    median_seconds,
    print_table,
    processor_seconds,
    scratch_clone,
    seconds,
    seconds_and_mebibytes,
    serving,
)
from peers import PEERS, commits

from indexer import Index


class Timed(NamedTuple):
    seconds: float
    share_of_git: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("queries", nargs="*", default=QUERIES, help="the default ones suit Kubernetes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = scratch_clone(arguments.repository, Path(scratch, "clone.git"))
        run(clone, Path(scratch), arguments.queries)


def run(repository: Path, scratch: Path, queries: list[str]) -> None:
    index = scratch / "commitdex"
    used = processor_seconds() - time.process_time()  # less our own, which only samples the memory
    build, build_memory = seconds_and_mebibytes(index, "index", repository)
    work = {"commitdex": processor_seconds() - time.process_time() - used}
    rows, builds, searches = [], {"commitdex": build}, {}
    opened = Index(index)
    searches["commitdex"] = [median_seconds(5, opened.search, query) for query in queries]
    for name, peer in PEERS.items():
        (scratch / name).mkdir()
        start, used = time.perf_counter(), processor_seconds()
        built = peer(repository, scratch / name)
        builds[name], work[name] = time.perf_counter() - start, processor_seconds() - used
        searches[name] = [median_seconds(5, built.search, query) for query in queries]
    for name, times in searches.items():
        size = f"{folder_mebibytes(scratch / name):.0f}"
        spread = (f"{1000 * pick(times):.1f}" for pick in (statistics.median, max))
        rows.append([name, f"{builds[name]:.1f}", f"{work[name]:.1f}", size, *spread])
    print_table(["", "build (s)", "its CPU time (s)", "size (MiB)", "search, median (ms)", "search, worst (ms)"], rows)

    grep = PEERS["git log --grep"](repository, scratch / "git log --grep").search

    def beside_git(query: str, work: Callable[..., object], *arguments: str | Path) -> Timed:
        """One right after the other, since the machine's speed drifts."""
        took = seconds(work, *arguments)
        return Timed(took, took / seconds(grep, query))

    # Whole paragraphs of real messages, with one word that is not in them.
    paragraphs = (body.strip().rpartition("\n\n")[2] for _, _, body in islice(commits(repository), 0, None, 97))
    sentences = [f"{text} yesterday" for text in paragraphs if 12 <= len(text.split()) <= 30 and ":" not in text][:20]
    commands = [_median([beside_git(query, commitdex, index, "search", query) for _ in range(3)]) for query in queries]
    with serving(index) as search:
        served = [beside_git(query, search, query) for query in queries]
        pasted = [beside_git(query, search, sentence) for query, sentence in zip(cycle(queries), sentences)]
        lineage = _has_and_missing(opened, search)
    idle = _median([beside_git(query, commitdex, index, "index") for query in queries])
    search_memory = max(seconds_and_mebibytes(index, "search", query, interval=0.002)[1] for query in queries)
    against_git = {
        "refresh with nothing new": idle,
        "`search` command, median": _median(commands),
        "`search` command, worst": max(commands),
        "served search, median": _median(served),
        "served search, worst": max(served),
        "served sentence, median": _median(pasted or [Timed(nan, nan)]),
    }
    rows = [["first build", f"{build:.1f} s", f"{build / builds['stock Whoosh']:.2f} of stock Whoosh"]]
    rows += [[name, f"{1000 * took:.0f} ms", f"{share:.3f} of git"] for name, (took, share) in against_git.items()]
    rows += [[name, f"{1000 * took:.0f} ms", ""] for name, took in lineage.items()]
    rows += _in_a_working_clone(repository, scratch / "working", lambda: seconds(grep, queries[0]))
    rows += _after_refreshes(repository, opened, index, queries, build)
    rows += [["memory of a build, all processes", f"{build_memory:.0f} MiB", ""]]
    rows += [["memory of a `search` command", f"{search_memory:.0f} MiB", ""]]
    print_table(["", "measured", "ratio"], rows)


def _median(times: list[Timed]) -> Timed:
    return Timed(*map(statistics.median, zip(*times, strict=True)))


def _has_and_missing(opened: Index, ask: Callable[..., object]) -> dict[str, float]:
    """Of the newest backported changes, and the releases that they first shipped in."""
    changes = [each for each in opened.records("is:backported", sort="newest") if each["shipped_in"]][:40]
    releases = list(dict.fromkeys(each["shipped_in"][0] for each in changes))
    if not releases:
        return {}
    has = [seconds(ask, "", "has", [("ref", each["id"]), ("in", releases[-1])]) for each in changes]
    missing = [seconds(ask, "", "missing", [("branch", release)]) for release in releases]
    return {
        "served `has`, median": statistics.median(has),
        "served `missing`, median": statistics.median(missing),
        "served `missing`, worst": max(missing),
    }


def _in_a_working_clone(repository: Path, clone: Path, grep_seconds: Callable[[], float]) -> list[list[str]]:
    """The first command after each of a day's events, as the median of five days."""
    git(clone.parent, "clone", "--quiet", "--shared", "--no-checkout", str(repository), str(clone))
    main, times = git(clone, "symbolic-ref", "HEAD").decode().strip(), dict[str, list[Timed]]()

    def dex(*arguments: str) -> None:
        subprocess.run([COMMAND, *arguments], cwd=clone, env=ENVIRONMENT, check=True, capture_output=True)

    def first_after(event: str, *arguments: str) -> None:
        took = seconds(dex, *arguments)
        times.setdefault(f"in a clone, {event}", []).append(Timed(took, took / grep_seconds()))

    build = seconds(dex, "status")
    for day in range(5):
        add_commits(clone, [f"Feed the marmoset on day {day}".encode()])
        first_after("`search` after one commit", "search", "marmoset")
        add_commits(clone, [f"Walk the marmoset on day {day}".encode()])
        first_after("`has` after one commit", "has", "HEAD", "--in", "HEAD")
        git(clone, "branch", f"topic-{day}", "HEAD~")
        git(clone, "symbolic-ref", "HEAD", f"refs/heads/topic-{day}")
        first_after("`search` after a switch", "search", "marmoset")
        git(clone, "symbolic-ref", "HEAD", main)
        add_commits(clone, [f"Count marmoset {number} on day {day}".encode() for number in range(100)])
        git(clone, "update-ref", main.replace("heads", "remotes/origin"), "HEAD")
        first_after("`search` after 100 commits", "search", "marmoset")
        first_after("`search` with nothing new", "search", "marmoset")
    return [
        [event, f"{1000 * took:.0f} ms", f"{share:.2f} of git, {took / build:.3f} of a build"]
        for event, (took, share) in zip(times, map(_median, times.values()), strict=True)
    ]


def _after_refreshes(repository: Path, opened: Index, index: Path, queries: list[str], build: float) -> list[list[str]]:
    messages = (f"{title}\n{body}".encode() for _, title, body in commits(repository) if not title.startswith("Merge"))
    recycled = list(islice(messages, 1100))
    unchanged = Index(shutil.copytree(index, index.with_name("unchanged")))
    add_commits(repository, recycled[:100])
    hundred = seconds(commitdex, index, "index")
    for step in range(200):
        add_commits(repository, [recycled[(100 + 5 * step + place) % len(recycled)] for place in range(5)])
        opened.add(repository)
    # In turns, since the machine's speed drifts.
    turns = [[median_seconds(21, each.search, query) for each in (unchanged, opened)] for query in queries]
    before, after = map(statistics.mean, zip(*turns, strict=True))
    return [
        ["adding 100 commits that repeat old messages", f"{hundred:.2f} s", f"{hundred / build:.1%} of a build"],
        ["mean search after 200 refreshes of 5 commits", f"{1000 * after:.1f} ms", f"{after / before:.2f} of before"],
    ]


if __name__ == "__main__":
    main()
