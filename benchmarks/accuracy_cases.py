"""Draws questions about a repository, with answers that only git and the files themselves give."""

import json
import random
import re
import subprocess
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from measure import git

_NO_PRODUCT = re.compile(
    r"(?i)(?<![a-z])(?:test|spec)|doc|example|bench|change|news|vendor|playground|^\.|\.(?:md|rst|txt|lock|sum)$"
)
_SOURCE = re.compile(r"\.(?:[ch]|cc|cpp|cs|go|java|[jt]sx?|kt|php|pyx?|rb|rs|scala)$")
_CODE_LINE = re.compile(r"[A-Za-z_].{19,}")
_PRINTED = re.compile(r'(?i:err|fail|warn|log|print|raise|panic)\w*\W.{0,40}?"((?:[A-Za-z:,.]+ |%[sd] ){4,}[\w%]+)"')
_MOST_TRIES = 6000


class Release(NamedTuple):
    numbers: tuple[int, ...]
    tag: str


class Has(NamedTuple):
    commit: str
    release: str
    has: bool
    upgrade: str | None = None


class Repository:
    def __init__(self, path: Path, pattern: str, seed: int) -> None:
        """The pattern matches the stable releases' tags, with a group for their numbers."""
        self.path, self._dice = path, random.Random(seed)
        matches = filter(None, (re.fullmatch(pattern, tag) for tag in self._words("tag")))
        self.releases = sorted(Release(tuple(map(int, re.findall("[0-9]+", m[1]))), m[0]) for m in matches)

    def first_releases(self, count: int) -> Iterator[tuple[str, str]]:
        """A commit, with the lowest of the releases that contain it."""
        commits = self._words("rev-list", *(release.tag for release in self.releases), f"^{self.releases[0].tag}")
        for commit in self._dice.sample(commits, min(count, len(commits))):
            containing = set(self._words("tag", "--contains", commit))
            yield commit, next(release.tag for release in self.releases if release.tag in containing)

    def changes_in_releases(self, count: int) -> list[Has]:
        """Commits of the main line against patch releases that do not contain them. The release's files decide."""
        present, absent = list[Has](), list[Has]()
        for commit, line in islice(self._commits_beside_lines(), _MOST_TRIES):
            if len(present) >= count and len(absent) >= count:
                break
            if not (added := self._added_lines(commit)):
                continue
            if (has := self._holds(line[-1], added)) and self._holds(line[0], added) is False:
                first = next(tag for tag in line if self._holds(tag, added))
                present.append(Has(commit, self._dice.choice([first, line[-1]]), True))
                if self._holds(before := line[line.index(first) - 1], added) is False and len(present) % 3 == 0:
                    absent.insert(0, Has(commit, before, False, first))
            elif has is False and len(absent) < count and not any(self._holds(tag, added) for tag in line[:-1]):
                absent.append(Has(commit, line[-1], False))
        return present[:count] + absent[:count]

    def fixes(self, databases: list[Path]) -> Iterator[Has]:
        """The commit that an advisory cites is in each version that it calls fixed, and not in the one before."""
        tags = {release.numbers: release.tag for release in self.releases}
        for advisory in (each for database in databases for each in _advisories(database)):
            links = (re.search("/commit/([0-9a-f]{40})", each["url"]) for each in advisory.get("references", ()))
            cited = {link[1] for link in links if link}
            if len(cited) != 1 or not cited <= self._commits or "withdrawn" in advisory:
                continue
            ranges = (each for affected in advisory["affected"] for each in affected.get("ranges", ()))
            fixed = {event.get("fixed", "") for each in ranges for event in each["events"]}
            for text in sorted(text for text in fixed if re.fullmatch(r"[0-9]+(?:\.[0-9]+)+", text)):
                if (numbers := tuple(map(int, text.split(".")))) in tags:
                    yield Has(min(cited), tags[numbers], True)
                    if before := tags.get((*numbers[:-1], numbers[-1] - 1)):
                        yield Has(min(cited), before, False)

    def log_lines(self, count: int) -> Iterator[tuple[str, str]]:
        """A line that the code prints, with its blanks filled, and the first commit to add its format string."""
        firsts, commit, path = dict[str, str](), "", ""
        patches = git(self.path, "log", "--reverse", "--no-merges", "-p", "-U0", "--format=commit %H", "HEAD")
        for line in patches.decode(errors="replace").split("\n"):
            commit = line[7:] if line.startswith("commit ") else commit
            path = line[6:] if line.startswith("+++ b/") else path
            if line[:1] == "+" and (found := _PRINTED.search(line[:300])):
                firsts.setdefault(found[1], commit if _is_source(path) else "")
        texts = sorted(text for text in firsts if firsts[text])
        for text in self._dice.sample(texts, min(count, len(texts))):
            yield f"Mar 4 04:17:04 node4 app[4252]: {text.replace('%s', 'alpha7').replace('%d', '42')}", firsts[text]

    def _commits_beside_lines(self) -> Iterator[tuple[str, list[str]]]:
        """In random order: a commit that the main line got while a line was kept up, and that line's releases."""
        lines: dict[tuple[int, ...], list[str]] = {}
        for release in self.releases:
            lines.setdefault(release.numbers[:2], []).append(release.tag)
        pairs = []
        for line in lines.values():
            if len(line) > 1 and all(not self._words("rev-list", "-1", f"{b}..{a}") for a, b in pairwise(line)):
                until = f"--until={self._words('log', '-1', '--format=%cI', line[-1])[0]}"
                pairs += [
                    (commit, line) for commit in self._words("rev-list", "--no-merges", until, f"{line[-1]}..HEAD")
                ]
        return iter(self._dice.sample(pairs, len(pairs)))

    def _added_lines(self, commit: str) -> dict[str, set[str]]:
        """By source file, the long lines that it did not have before. Nothing where they are too few or too many."""
        paths = git(self.path, "diff-tree", "-r", "--name-only", "--no-commit-id", commit).decode().splitlines()
        added = {}
        for path in filter(_is_source, paths) if len(paths) <= 10 else ():
            before, after = self._lines(f"{commit}^", path), self._lines(commit, path)
            if before is not None and after and (new := set(filter(_CODE_LINE.fullmatch, after - before))):
                added[path] = new
        return added if 2 <= sum(map(len, added.values())) <= 60 else {}

    def _holds(self, tag: str, added: dict[str, set[str]]) -> bool | None:
        """True for all of the lines, False for none, and None for anything between."""
        files = {path: self._lines(tag, path) for path in added}
        if None in files.values():
            return None
        found = {line in (files[path] or ()) for path, lines in added.items() for line in lines}
        return found.pop() if len(found) == 1 else None

    def _lines(self, revision: str, path: str) -> set[str] | None:
        try:
            text = git(self.path, "cat-file", "blob", f"{revision}:{path}").decode(errors="replace")
        except subprocess.CalledProcessError:
            return None
        return {line.strip() for line in text.split("\n")}

    @cached_property
    def _commits(self) -> set[str]:
        return set(self._words("rev-list", "--branches", "--tags", "--remotes"))

    def _words(self, *arguments: str) -> list[str]:
        return git(self.path, *arguments).decode().split()


def _is_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and not _NO_PRODUCT.search(path)


def _advisories(database: Path) -> Iterator[dict[str, Any]]:
    if database.is_dir():
        for path in sorted(database.rglob("*")):
            if path.suffix in (".json", ".yaml"):
                yield (json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_bytes())
        return
    with zipfile.ZipFile(database) as archive:
        documents = (json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(".json"))
        yield from (document for document in documents if "affected" in document)
