"""What each threshold is worth: builds the index with it lower and higher, and counts what changes."""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from accuracy_cases import Has, Repository
from measure import print_table

import indexer.indexing.comparing
import indexer.indexing.update  # noqa: F401  (so that every module with a threshold is loaded)
from indexer import Index
from indexer.history.thresholds import DAY

TRIED: Mapping[str, tuple[float, float]] = {
    "EARLIEST_COPY": (0, 1000 * DAY),
    "LATEST_COPY": (30 * DAY, 9000 * DAY),
    "TELLING_WORDS": (1, 8),
    "ROUTINE_TITLE": (2, 50),
    "KEPT_WORDS": (0.3, 1),
    "RIVALS": (3, 96),
    "MOST_FILES": (10, 1000),
    "ESTABLISHED": (1, 30),
    "TELLING_CLOSERS": (0, 1),
    "MOST_NAMES": (1, 100),
    "HOLDS_FROM": (0.3, 1),
    "AS_BEFORE_UP_TO": (0, 0.55),
    "LONGEST_MARK": (1, 12),
}


@contextmanager
def moved(name: str, value: float) -> Iterator[None]:
    with ExitStack() as patches:
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("indexer.") and hasattr(module, name):
                patches.enter_context(patch.object(module, name, value))
        yield


def outcome(cases: Mapping[Path, list[Has]]) -> tuple[int, int, set[tuple[object, ...]]]:
    """The changes that were missed, those that were wrongly claimed, and what each record says."""
    missed, claimed, said = 0, 0, set[tuple[object, ...]]()
    for path, own in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            index = Index(scratch)
            index.add(path)
            said |= {(each["id"], each["pr"], each["person"], *each["shipped_in"]) for each in index.records("")}
            for case in own:
                is_found = index.search(f"hash:{case.commit} included:{case.release}", facets=False)["total"] > 0
                missed += case.has and not is_found
                claimed += is_found and not case.has
    return missed, claimed, said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+", help="with releases tagged as v1.2.3 or 1.2.3")
    parser.add_argument("--cases", type=int, default=100, help="of each kind, from each")
    arguments = parser.parse_args()
    drawn = (Repository(path, r"v?([0-9]+(?:\.[0-9]+)+)", 1) for path in arguments.repositories)
    cases = {each.path: each.changes_in_releases(arguments.cases) for each in drawn}
    missed, claimed, usual = outcome(cases)
    rows = [[f"as they are, {sum(map(len, cases.values()))} cases", "", str(missed), str(claimed), ""]]
    for name, values in TRIED.items():
        for value in values:
            with moved(name, value):
                missed, claimed, said = outcome(cases)
            rows.append([name, str(value), str(missed), str(claimed), str(len(said - usual))])
    print_table(["Threshold", "Moved to", "Missed", "Wrongly claimed", "Records that differ"], rows)


if __name__ == "__main__":
    main()
