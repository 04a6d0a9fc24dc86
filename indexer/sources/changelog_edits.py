"""Reads the entries that each commit added to a changelog."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..git.patches import patches_of_paths, path_of
from ..parse.changelogs.plain import read_plain
from ..parse.changelogs.releases import announces_a_release
from ..parse.changelogs.tree import Item

_HUNK = re.compile(r"^@@.*\n", re.MULTILINE)
_MOST_ADDED_BYTES = 16 * 1024
_MOST_ADDED_ENTRIES = 5  # a commit with more brings the changelog up to date for other commits


def added_lines(folder: Path, commits: Sequence[str], paths: Collection[str]) -> dict[str, list[list[str]]]:
    """By commit, pairs of path and text. Moved or reworded entries do not count, nor does any of a release's commit."""
    if not commits:
        return {}
    patches: dict[str, list[bytes]] = defaultdict(list)
    for commit, patch in patches_of_paths(folder, commits, paths, context=0, most_bytes=_MOST_ADDED_BYTES):
        patches[commit].append(patch)
    small = ((commit, own) for commit, own in patches.items() if sum(map(len, own)) <= _MOST_ADDED_BYTES)
    return {commit: added for commit, own in small if (added := _new_entries(own))}


def _new_entries(patches: list[bytes]) -> list[list[str]]:
    additions: list[tuple[str, str, list[str]]] = []
    removed_bullets: set[str] = set()
    for path, added, removed in _hunks(patches):
        if announces_a_release(added):
            return []
        if replaced := _bullets(removed):
            removed_bullets.update(replaced)
        elif path and (bullets := _bullets(added)):
            additions.append((path, added, bullets))
    if sum(len(bullets) for _, _, bullets in additions) > _MOST_ADDED_ENTRIES:
        return []
    return [[path, text] for path, text, bullets in additions if removed_bullets.isdisjoint(bullets)]


def _hunks(patches: list[bytes]) -> Iterator[tuple[str | None, str, str]]:
    """Yields the path, the added text and the removed text of each hunk."""
    for patch in patches:
        path = path_of(patch)
        for hunk in _HUNK.split(patch.decode(errors="replace").replace("\r\n", "\n"))[1:]:
            yield path, _lines_with("+", hunk), _lines_with("-", hunk)


def _lines_with(sign: str, hunk: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n") if line.startswith(sign))


def _bullets(text: str) -> list[str]:
    return [repr(block) for block in read_plain(text) if isinstance(block, Item)] if text else []
