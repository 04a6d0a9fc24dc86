"""Replays a repository's last days, one pull a day, and then builds it anew. All times are processor times."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import commitdex, git, print_table, processor_seconds, scratch_clone

from indexer import Index

_DAY = 86_400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=40, help="of those on which the main line moved")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(arguments.repository, Path(scratch), arguments.days)


def run(real: Path, scratch: Path, days: int) -> None:
    clone, pulled, fresh = scratch_clone(real, scratch / "clone.git"), scratch / "pulled", scratch / "fresh"
    moments = map(int, git(real, "log", "--first-parent", "--format=%ct").split())
    first, *midnights = sorted({moment - moment % _DAY + _DAY for moment in moments})[-days - 1 :]
    turn_back(clone, real, first)
    commitdex(pulled, "index", clone)
    pulls, idle = [], []
    for midnight in midnights:
        turn_back(clone, real, midnight)
        pulls.append(cost(commitdex, pulled, "index"))
        idle.append(cost(commitdex, pulled, "index"))
    build = cost(commitdex, fresh, "index", clone)
    patches = cost(git, clone, "log", "--all", "--patch", "--unified=0")

    usual = statistics.median(idle)
    taken = {"a pull, median": statistics.median(pulls), "a pull, ninth decile": statistics.quantiles(pulls, n=10)[-1]}
    rows = [[name, f"{1000 * each:.0f} ms", f"{each / usual:.1f} of an idle refresh"] for name, each in taken.items()]
    rows.append(["a build with changed lines", f"{build:.1f} s", f"{build / patches:.1f} of `git log -p`"])
    rows.append(["records unlike a fresh build's", str(len(records_of(pulled) ^ records_of(fresh))), ""])
    print_table(["", "measured", "ratio"], rows)


def cost(work: Callable[..., object], *arguments: str | Path) -> float:
    before = processor_seconds()
    work(*arguments)
    return processor_seconds() - before


def turn_back(clone: Path, real: Path, moment: int) -> None:
    """Gives the clone the tags that had been made by then, and each branch's last commit before then."""
    commands = []
    listed = git(real, "for-each-ref", "--format=%(refname) %(objectname) %(creatordate:unix)").decode()
    for ref, target, *made in map(str.split, listed.splitlines()):
        if ref.startswith("refs/heads/"):
            then = git(real, "rev-list", "-1", "--first-parent", f"--until={moment}", ref).decode().strip()
        else:
            then = target if ref.startswith("refs/tags/") and made and int(made[0]) < moment else ""
        commands.append(f"update {ref} {then}\n" if then else f"delete {ref}\n")
    git(clone, "update-ref", "--stdin", stdin="".join(commands).encode())


def records_of(index: Path) -> set[str]:
    return set(map(repr, Index(index).records("", fold=False)))


if __name__ == "__main__":
    main()
