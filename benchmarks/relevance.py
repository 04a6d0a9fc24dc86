"""Mean reciprocal rank, over the first ten results, of the change that a query describes.

CASES has a JSON object a line: `merge` is a commit's hash; `keywords` and `sentence` are two queries for it.
The merge or any of its commits is a right answer. Error lines are taken from the repository's own messages, and
get other numbers, as they would on another day and host.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import git, print_table
from peers import PEERS, commits

from indexer import Index

Cases = list[tuple[str, set[str]]]  # a query, and the hashes that answer it

_ERROR_LINE = re.compile(r"(?:[EWF][0-9]{4} [0-9:.]+ |(?:error|panic|fatal)\b.{0,30}:)", re.IGNORECASE)
_MOST_ERROR_LINES = 200


def described(repository: Path, path: Path) -> dict[str, Cases]:
    kinds: dict[str, Cases] = {"keywords": [], "sentence": []}
    for case in map(json.loads, path.read_text().splitlines()):
        right = set(git(repository, "rev-list", case["merge"], f"^{case['merge']}^1").decode().split())
        for kind in kinds.keys() & case.keys():
            kinds[kind].append((case[kind], right))
    return kinds


def error_lines(repository: Path) -> Cases:
    dice, shapes, firsts = random.Random(1), dict[str, set[str]](), dict[str, str]()
    for commit, _, body in commits(repository):
        for line in map(str.strip, body.splitlines()):
            if _ERROR_LINE.match(line) and 8 <= len(line.split()) <= 60:
                shapes.setdefault(re.sub(r"[0-9\s]+", "0", line), set()).add(commit)
                firsts.setdefault(commit, line)
    lines = sorted(set(firsts.values()))
    return [
        (re.sub("[0-9]", lambda _: dice.choice("0123456789"), line), shapes[re.sub(r"[0-9\s]+", "0", line)])
        for line in dice.sample(lines, min(len(lines), _MOST_ERROR_LINES))
    ]


def score(search: Callable[[str], list[str]], cases: Cases) -> str:
    ranks = (next((1 / n for n, commit in enumerate(search(query), 1) if commit in right), 0) for query, right in cases)
    return f"{statistics.mean(ranks):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("cases", type=Path, nargs="?")
    arguments = parser.parse_args()
    kinds = described(arguments.repository, arguments.cases) if arguments.cases else {}
    kinds = {
        kind: cases for kind, cases in (kinds | {"error line": error_lines(arguments.repository)}).items() if cases
    }

    def ours(query: str) -> list[str]:
        results = index.search(query)
        return [hit["hash"] for hit in results["hits"] + results["near"]]

    with tempfile.TemporaryDirectory() as scratch:
        index = Index(Path(scratch, "commitdex"))
        index.add(arguments.repository)
        rows = [["commitdex", *(score(ours, cases) for cases in kinds.values())]]
        for name, peer in PEERS.items():
            Path(scratch, name).mkdir()
            search = partial(peer(arguments.repository, Path(scratch, name)).search, any_word=True)
            rows.append([name, *(score(search, cases) for cases in kinds.values())])
    print_table(["", *(f"{kind} ({len(cases)})" for kind, cases in kinds.items())], rows)


if __name__ == "__main__":
    main()
