"""Generates a history ten times the size of a repository, and compares the two. Then ten times the forks."""

import argparse
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import (
    add_commits,
    commitdex,
    folder_mebibytes,
    git,
    print_growth,
    scratch_clone,
    seconds,
    seconds_and_mebibytes,
    serving,
)

_RARE_WORD = "zanzibarite"
_FORKS, _FORK_COMMITS = 4, 2000


def copies(repository: Path, count: int) -> Iterator[bytes]:
    """The graph, messages, trees and tags, again and again, each copy on top of the last."""
    log = git(
        repository, "log", "--all", "--reverse", "--topo-order", "-z", "--format=%H %P%n%T%n%an <%ae>%n%at%n%ct%n%B"
    )
    commits = [entry.split(b"\n", 5) for entry in log.split(b"\0") if entry]
    places = {fields[0].split()[0]: place for place, fields in enumerate(commits, 1)}
    head = places[git(repository, "rev-parse", "HEAD").strip()]
    refs = {
        name.removesuffix(b"^{}"): commit
        for commit, name in map(bytes.split, git(repository, "show-ref", "-d").splitlines())
    }
    for copy in range(count):
        offset = copy * len(commits)
        for place, (hashes, tree, person, authored, committed, message) in enumerate(commits, 1):
            # Each copy has pull request numbers of its own.
            message = re.sub(
                rb"#([0-9]{1,6})\b", lambda found, copy=copy: b"#%d" % (int(found[1]) + copy * 10**6), message
            )
            if copy == 0 and place == head:
                message += b"\n" + _RARE_WORD.encode()
            parents = [offset + places[parent] for parent in hashes.split()[1:]] or [
                offset - len(commits) + head
            ] * bool(copy)
            yield b"reset refs/heads/scratch\ncommit refs/heads/scratch\nmark :%d\n" % (offset + place)
            yield b"author %s %d +0000\n" % (person, int(authored) + copy)
            yield b"committer %s %d +0000\ndata %d\n%s\n" % (person, int(committed) + copy, len(message), message)
            yield from (b"%s :%d\n" % (b"merge" if n else b"from", parent) for n, parent in enumerate(parents))
            yield b'M 040000 %s ""\n' % tree
        for name, commit in refs.items():
            if commit in places:
                renamed = re.sub(
                    rb"[0-9]+", lambda found, copy=copy: b"%d" % (int(found[0]) + 100 * copy), name, count=1
                )
                yield b"reset %s\nfrom :%d\n" % (renamed, offset + places[commit])
    yield b"reset refs/heads/main\nfrom :%d\n" % ((count - 1) * len(commits) + head)


class Built(NamedTuple):
    repository: Path
    index: Path
    queries: tuple[str, str]
    figures: list[float]


def build(repository: Path, count: int, scratch: Path) -> Built:
    generated, index = scratch / f"{count}.git", scratch / f"index-{count}"
    git(scratch, "init", "--quiet", "--bare", "--initial-branch=main", str(generated))
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (generated / "objects" / "info" / "alternates").write_bytes(objects)
    with subprocess.Popen(
        ["git", "-C", generated, "fast-import", "--quiet", "--force"], stdin=subprocess.PIPE
    ) as importer:
        assert importer.stdin
        importer.stdin.writelines(copies(repository, count))
    took, memory = seconds_and_mebibytes(index, "index", "--no-diffs", generated)
    queries = (_RARE_WORD, git(generated, "rev-parse", "main~20").decode()[:10])
    commits = int(git(generated, "rev-list", "--all", "--count"))
    return Built(generated, index, queries, [commits, took, memory, folder_mebibytes(index)])


def time_in_turns(pair: list[Built], searches: list[Callable[[str], object]]) -> None:
    """In turns, so that a slow minute of the machine falls on both alike."""
    for place in range(2):
        turns = [
            [seconds(search, built.queries[place]) for built, search in zip(pair, searches, strict=True)]
            for _ in range(21)
        ]
        for built, times in zip(pair, zip(*turns, strict=True), strict=True):
            built.figures.append(1000 * statistics.median(times))


def time_one_commit(pair: list[Built]) -> None:
    turns = []
    for turn in range(9):
        for built in pair:
            add_commits(built.repository, [b"Feed marmoset %d\n" % turn])
        turns.append([seconds(commitdex, built.index, "index") for built in pair])
    for built, times in zip(pair, zip(*turns, strict=True), strict=True):
        built.figures.append(1000 * statistics.median(times))


def forks(count: int, scratch: Path) -> list[float]:
    """Forks of one invented history share their commits, so each is linked with all the others."""
    origin, index = scratch / f"origin-{count}.git", scratch / f"forks-{count}"
    git(scratch, "init", "--quiet", "--bare", str(origin))
    add_commits(origin, (b"Take step %d of the plan (#%d)\n" % (step, step + 1) for step in range(_FORK_COMMITS)))
    every = [scratch_clone(origin, scratch / f"fork-{count}-{number}.git") for number in range(count)]
    built = seconds(commitdex, index, "index", "--no-diffs", *every)
    for fork in every:
        add_commits(fork, [f"Adapt it to {fork.name}\n".encode()])
    return [count, built, seconds(commitdex, index, "index"), seconds(commitdex, index, "rebuild")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    repository = parser.parse_args().repository.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        pair = [build(repository, count, Path(scratch)) for count in (1, 10)]
        time_in_turns(pair, [partial(commitdex, built.index, "search") for built in pair])
        with serving(pair[0].index) as search_small, serving(pair[1].index) as search_large:
            assert all(search_large(query)["total"] == 1 for query in pair[1].queries)
            time_in_turns(pair, [search_small, search_large])
        time_one_commit(pair)
        few, many = (forks(count, Path(scratch)) for count in (_FORKS, 10 * _FORKS))
    names = ["commits", "build (s)", "memory of the build, all processes (MiB)", "size (MiB)"]
    names += [f"{what}, {how} (ms)" for how in ("command", "served") for what in ("a rare word", "a hash")]
    names += ["a refresh after one commit (ms)"]
    print_growth(names, *(built.figures for built in pair))
    print_growth(["forks", "build (s)", "refresh with one new commit in each (s)", "rebuild (s)"], few, many)


if __name__ == "__main__":
    main()
