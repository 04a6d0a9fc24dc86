"""Reads a repository's changelogs as they stand at the end of each line."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from .. import limits
from ..conventions.versions import version
from ..git.objects import changed_files, files_in, present, read_files
from ..model.written import Changelogs, Written
from ..parse.changelogs.entries import entries_in
from ..parse.changelogs.names import NONE, is_changelog, is_the_projects_own, may_name_a_changelog, pathspecs
from ..parse.changelogs.releases import Part, parts_of
from ..types import Warn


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
    return Changelogs(state, list(_entries(_trusted_parts(folder, copies, choice, warn))))


def _trusted_parts(
    folder: Path, copies: Mapping[tuple[str, str], list[str]], choice: str | None, warn: Warn
) -> dict[tuple[str, str], Part]:
    """By path and release, the longest copy of each part: a line's own is whole, where the main line's may lag."""
    longest: dict[tuple[str, str], Part] = {}
    trusted = {path for path, _ in copies if choice or is_the_projects_own(path)}
    contents = read_files(folder, [blob for _, blob in copies], limits.CHANGELOG_BYTES)
    for (path, blob), data in zip(copies, contents, strict=True):
        if data is None:
            warn(f"{path} is over the limit of {limits.CHANGELOG_BYTES // limits.MIB} MiB for a changelog.")
            continue
        parts = parts_of(_decoded(data))
        if _keeps_step(parts, copies[path, blob]):
            trusted.add(path)
        for part in parts:
            key = path, part.version or part.text
            longest[key] = max(longest.get(key, part), part, key=lambda each: len(each.text))
    return {key: part for key, part in longest.items() if key[0] in trusted}


def _decoded(data: bytes) -> str:
    text = data.decode(json.detect_encoding(data), "replace").replace("\N{NO-BREAK SPACE}", " ")
    return "\n".join(text.splitlines()) + "\n"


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
