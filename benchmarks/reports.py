"""How high a bug report ranks its fix, whether a claimed fix is right, and how long the server takes.

CASES has a JSON object a line: `text` is a report, with its title on the first line, and `merge` is the hash of the
change that fixed it. That commit or any that it merged is a right answer.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from measure import commitdex, git, print_table, serving


class Outcome(NamedTuple):
    rank: int | None
    title_rank: int | None
    is_claimed: bool
    is_claimed_too_early: bool  # in the history from before the fix was begun
    seconds: float


def rank_in(results: Any, right: set[str]) -> int | None:
    hits = (results["hits"] + results["near"])[:10]
    return next((rank for rank, hit in enumerate(hits, 1) if hit["hash"] in right), None)


def try_report(get: Callable[..., Any], repository: Path, text: str, merge: str) -> Outcome:
    commits = git(repository, "log", "--format=%H %ct", merge, f"^{merge}^1").decode().split()
    right = set(commits[::2])
    begun = datetime.fromtimestamp(min(map(int, commits[1::2])), UTC)
    start = time.perf_counter()
    whole = get(text)
    seconds = time.perf_counter() - start
    title = get(text.splitlines()[0])
    early = get(f"{text}\nbefore:{begun:%Y-%m-%d}")
    return Outcome(rank_in(whole, right), rank_in(title, right), bool(whole["best"]), bool(early["best"]), seconds)


def mean_reciprocal(ranks: list[int | None]) -> str:
    return f"{statistics.mean(1 / rank if rank else 0 for rank in ranks):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--index", type=Path, help="an index of the repository, to save building one")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.cases.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        index = arguments.index or Path(scratch)
        if not arguments.index:
            commitdex(index, "index", arguments.repository)
        with serving(index) as get:
            outcomes = [try_report(get, arguments.repository, case["text"].strip(), case["merge"]) for case in cases]

    claims = [outcome for outcome in outcomes if outcome.is_claimed]
    figures = {
        "Reports": len(outcomes),
        "Whole report": mean_reciprocal([outcome.rank for outcome in outcomes]),
        "Title": mean_reciprocal([outcome.title_rank for outcome in outcomes]),
        "Claims": len(claims),
        "Right": sum(claim.rank == 1 for claim in claims),
        "Too early": sum(outcome.is_claimed_too_early for outcome in outcomes),
        "Served, median": f"{1000 * statistics.median(outcome.seconds for outcome in outcomes):.0f} ms",
    }
    print_table(list(figures), [list(map(str, figures.values()))])
    print("Ranks:", *(outcome.rank or "-" for outcome in outcomes))


if __name__ == "__main__":
    main()
