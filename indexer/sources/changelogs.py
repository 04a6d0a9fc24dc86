"""Reads a repository's changelogs: as they stand at the end of each line, and what each commit added to them."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from .. import limits
from ..conventions.versions import version
from ..git import process as git
from ..git.objects import changed_files, files_in, present, read_files
from ..git.patches import PATCH_MARK, PATCHES, path_of
from ..model.written import Changelogs, Written
from ..parse.changelogs.entries import entries_in
from ..parse.changelogs.names import NONE, is_changelog, is_the_projects_own, may_name_a_changelog, pathspecs
from ..parse.changelogs.outline import blocks_of
from ..parse.changelogs.releases import Part, announces_a_release, parts_of
from ..types import Warn

_HUNK = re.compile(r"^@@.*\n", re.MULTILINE)
_MOST_ADDED_BYTES = 16 * 1024
_MOST_ADDED_ENTRIES = 5  # a commit with more brings the changelog up to date for other commits


def added_lines(folder: Path, commits: Sequence[str], paths: Collection[str]) -> dict[str, list[list[str]]]:
    """By commit, pairs of path and text. Moved or reworded entries do not count, nor does any of a release's commit."""
    if not commits:
        return {}
    asked = (*PATCHES, "--no-renames", "--", *(f":(literal){path}" for path in sorted(paths)))
    output = git.stream(folder, *asked, stdin="".join(f"{commit}\n" for commit in commits))
    patches: dict[str, list[bytes]] = defaultdict(list)
    commit = ""
    for part in git.split(output, PATCH_MARK, _MOST_ADDED_BYTES):
        if part.startswith((b"a/", b'"a/')):
            patches[commit].append(part)
        else:
            commit = part.split()[0].decode()
    small = ((commit, own) for commit, own in patches.items() if sum(map(len, own)) <= _MOST_ADDED_BYTES)
    return {commit: added for commit, own in small if (added := _added(own))}


def _added(patches: list[bytes]) -> list[list[str]]:
    added, removed, count = [], set[str](), 0
    for patch in patches:
        path = path_of(patch[: patch.find(b"\n@@")])
        for hunk in _HUNK.split(patch.decode(errors="replace").replace("\r\n", "\n"))[1:]:
            come, gone = ("\n".join(line[1:] for line in hunk.split("\n") if line[:1] == sign) for sign in "+-")
            if announces_a_release(come):
                return []
            replaced = {block.lines[0] or str(block.lines) for block in blocks_of(gone) if block.is_bullet}
            removed |= replaced
            if path and not replaced and (blocks := [block for block in blocks_of(come) if block.is_bullet]):
                added.append((path, come, {block.lines[0] or str(block.lines) for block in blocks}))
                count += len(blocks)
    return [[path, text] for path, text, starts in added if not starts & removed and count <= _MOST_ADDED_ENTRIES]


def read_changelogs(
    folder: Path,
    ends: Mapping[str, Sequence[str]],
    choice: str | None,
    earlier: Changelogs,
    warn: Warn,
) -> Changelogs:
    """`ends` has the last commit of each line, the main line's first, with the releases that it is."""
    if choice == NONE or not ends:
        return Changelogs()
    copies = _copies(folder, ends, choice)
    there = present(folder, {blob for _, blob in copies})
    copies = {copy: releases for copy, releases in copies.items() if copy[1] in there}
    state = hashlib.sha256(json.dumps([choice, *copies.items()]).encode()).hexdigest()
    if state == earlier.state:
        return earlier
    longest: dict[tuple[str, str], Part] = {}
    trusted = {path for path, _ in copies if choice or is_the_projects_own(path)}
    for (path, blob), data in zip(
        copies, read_files(folder, [blob for _, blob in copies], limits.CHANGELOG_BYTES), strict=True
    ):
        if data is None:
            warn(f"{path} is over the limit of {limits.CHANGELOG_BYTES // limits.MIB} MiB for a changelog.")
            continue
        text = data.decode(json.detect_encoding(data), "replace")
        parts = parts_of("\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines()) + "\n")
        if _keeps_step(parts, copies[path, blob]):
            trusted.add(path)
        for part in parts:  # a line's own copy of a release's part is whole, where the main line's may lag
            key = path, part.version or part.text
            longest[key] = max(longest.get(key, part), part, key=lambda each: len(each.text))
    return Changelogs(state, list(_entries({key: part for key, part in longest.items() if key[0] in trusted})))


def _entries(parts: Mapping[tuple[str, str], Part]) -> Iterator[Written]:
    seen = set[tuple[str, str]]()  # a changelog that was renamed or split stands in several lines under several names
    for (path, _), part in parts.items():
        for entry in entries_in(part.text, path):
            if (part.version, entry.text) not in seen:
                seen.add((part.version, entry.text))
                yield entry._replace(version=part.version)


def _copies(folder: Path, ends: Mapping[str, Sequence[str]], choice: str | None) -> dict[tuple[str, str], list[str]]:
    """By path and blob, the releases that have the file so. Only the first tree is listed whole."""
    is_wanted = cache(partial(is_changelog, choice=choice))
    files = files_in(folder, next(iter(ends)))
    files = {path: blob for path, blob in files.items() if may_name_a_changelog(path, choice) and is_wanted(path)}
    steps = dict(changed_files(folder, {end: last for last, end in pairwise(ends)}, pathspecs(choice)))
    copies: dict[tuple[str, str], list[str]] = {}
    for end, releases in ends.items():
        files |= {file.path: file.new for file in steps.get(end, ()) if is_wanted(file.path)}
        for path, blob in files.items():
            if blob:
                copies.setdefault((path, blob), []).extend(releases)
    return copies


def _keeps_step(parts: list[Part], releases: Sequence[str]) -> bool:
    """Whether its newest part is of the line of a release that holds it, as a library's own changelog's is not."""
    newest = [version(part.version).numbers[:2] for part in parts if part.version][:1]
    return any(version(release).numbers[:2] in newest for release in releases)
