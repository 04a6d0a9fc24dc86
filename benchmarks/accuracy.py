"""How often the answers about a repository are right. The cases are drawn by rule; see accuracy_cases.py."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from accuracy_cases import Has, Repository
from measure import git, print_table

from indexer import Index, QueryError


class Report:
    def __init__(self) -> None:
        self.rows: list[list[str]] = []

    def add(self, question: str, cases: Sequence[Any], fault: Callable[[Any], object]) -> None:
        """`fault` gives the wrong answer to a case, or nothing where the answer is right."""
        misses = 0
        for case in cases:
            try:
                wrong = fault(case)
            except QueryError as error:
                wrong = str(error).partition("\n")[0]
            if wrong:
                misses += 1
                print(f"miss, {question}: {wrong} for {tuple(case)}")
        if cases:
            self.rows.append([question, f"{len(cases) - misses} of {len(cases)}", f"{1 - misses / len(cases):.1%}"])


def measure(repository: Repository, index: Index, count: int, databases: list[Path], *, diffs: bool) -> Report:
    def first_release(case: tuple[str, str]) -> str | None:
        got = next(story for story in index.show(case[0]) if story["hash"] == case[0])["first_stable"]
        is_same = got and len(set(git(repository.path, "rev-parse", f"{got}^0", f"{case[1]}^0").split())) == 1
        return None if is_same else f"got {got}"

    def has(case: Has) -> str | None:
        answer = index.has(case.commit, case.release)
        return None if answer["has"] == case.has else answer["reason"]

    def included(case: Has) -> str | None:
        total = index.search(f"hash:{case.commit} included:{case.release}", facets=False)["total"]
        return None if bool(total) == case.has else f"found {total}"

    def upgrade(case: Has) -> str | None:
        got = index.has(case.commit, case.release)["upgrade"]
        return None if got == case.upgrade else f"got {got}"

    def log_line(case: tuple[str, str]) -> str | None:
        added = [entry["added"]["hash"] for entry in index.search(case[0], facets=False)["code"][:3]]
        return None if case[1] in added else f"got {added}"

    report, changes = Report(), repository.changes_in_releases(count)
    fixes = list(dict.fromkeys(repository.fixes(databases)))
    report.add("fix, in the fixed version", [case for case in fixes if case.has], has)
    report.add("fix, not in the version before", [case for case in fixes if not case.has], has)
    for name, ask in (("has", has), ("included:", included)):
        report.add(f"{name} where present", [case for case in changes if case.has], ask)
        report.add(f"{name} where absent", [case for case in changes if not case.has], ask)
    report.add("smallest upgrade", [case for case in changes if case.upgrade], upgrade)
    report.add("first stable release", list(repository.first_releases(count)), first_release)
    report.add("log line", list(repository.log_lines(count)) if diffs else [], log_line)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="with all of its file contents, and HEAD on the main line")
    parser.add_argument("--advisories", type=Path, nargs="*", default=[], help="folders or zips of OSV files")
    parser.add_argument("--tags", default=r"v?([0-9]+(?:\.[0-9]+)+)", help="the stable releases, numbers in a group")
    parser.add_argument("--cases", type=int, default=100, help="of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--diffs", action="store_true", help="also paste log lines")
    parser.add_argument("--index", help="one to use, in place of building one")
    arguments = parser.parse_args()
    repository = Repository(arguments.repository, arguments.tags, arguments.seed)
    if not repository.releases:
        parser.error("no tag matches --tags")
    with tempfile.TemporaryDirectory() as scratch:
        index = Index(arguments.index or scratch)
        if not arguments.index:
            index.add(arguments.repository, diffs=arguments.diffs)
        report = measure(repository, index, arguments.cases, arguments.advisories, diffs=arguments.diffs)
    print_table(["Question", "Right", "Share"], report.rows)


if __name__ == "__main__":
    main()
