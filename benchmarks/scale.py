"""Generates a history ten times the size of a repository, and compares the two."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import commitdex, folder_mebibytes, git, median_seconds, print_table, seconds_and_mebibytes, serving

_RARE_WORD = "zanzibarite"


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


def measure(repository: Path, count: int, scratch: Path) -> list[float]:
    generated, index = scratch / f"{count}.git", scratch / f"index-{count}"
    git(scratch, "init", "--quiet", "--bare", "--initial-branch=main", str(generated))
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (generated / "objects" / "info" / "alternates").write_bytes(objects)
    with subprocess.Popen(
        ["git", "-C", generated, "fast-import", "--quiet", "--force"], stdin=subprocess.PIPE
    ) as importer:
        assert importer.stdin
        importer.stdin.writelines(copies(repository, count))
    build, memory = seconds_and_mebibytes(index, "index", generated)
    queries = (_RARE_WORD, git(generated, "rev-parse", "main~20").decode()[:10])
    commands = [1000 * median_seconds(9, commitdex, index, "search", query) for query in queries]
    with serving(index) as search:
        assert all(search(query)["total"] == 1 for query in queries)
        served = [1000 * median_seconds(21, search, query) for query in queries]
    commits = int(git(generated, "rev-list", "--all", "--count"))
    return [commits, build, memory, folder_mebibytes(index), *commands, *served]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    repository = parser.parse_args().repository.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(repository, count, Path(scratch)) for count in (1, 10))
    names = ["commits", "build (s)", "memory of the build, all processes (MiB)", "size (MiB)"]
    names += [f"{what}, {how} (ms)" for how in ("command", "served") for what in ("a rare word", "a hash")]
    shown = (
        [f"{value:,.0f}" if value >= 100 else f"{value:.1f}" for value in pair]
        for pair in zip(small, large, strict=True)
    )
    ratios = (f"{ten / one:.1f}" for one, ten in zip(small, large, strict=True))
    print_table(["", "once", "ten times", "ratio"], ([n, *v, r] for n, v, r in zip(names, shown, ratios, strict=True)))


if __name__ == "__main__":
    main()
